// The reports of several runs, added up.
#ifndef HOST_SESSION_TOTALS_H
#define HOST_SESSION_TOTALS_H

#include "host/base/allocate.h"
#include "host/session/request.h"

#include <jansson.h>

// It starts as zeros.
struct run_totals {
    uint64_t wave_instructions;
    double seconds;
    struct words approximate; // opcodes, each once
    json_t *findings;         // NULL before the first run
};

void add_to_totals(struct run_totals *totals, const struct run_result *result);

// Sets a key for each field.
void add_totals_to_json(json_t *json, const struct run_totals *totals);
void free_totals(struct run_totals *totals);

#endif
