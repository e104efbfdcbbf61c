// Compares the results of two traces, and explains the first difference.
#ifndef DEBUG_DIFF_DIFF_H
#define DEBUG_DIFF_DIFF_H

#include "host/data/tolerance.h"

#include <jansson.h>

enum { SIDES = 2 };

struct diff_options {
    const char *paths[SIDES];
    uint64_t launches[SIDES]; // the one to compare on each side, or zeros for all
    struct tolerance tolerance;
    const char *const *types; // "TYPE" or "NAME=TYPE", and then NULL
    size_t why_limit;         // how many instructions to follow back
};

// Prints the report, or adds it to `json` if that is not NULL. Returns GCNSIM_FINDINGS if the results differ,
// or if the traces lack some of them.
gcnsim_status diff_traces(const struct diff_options *options, json_t *json, gcnsim_error *error);

#endif
