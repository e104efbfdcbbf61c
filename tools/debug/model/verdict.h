// How the test case ended that a run belongs to, and which of its values were wrong.
#ifndef DEBUG_MODEL_VERDICT_H
#define DEBUG_MODEL_VERDICT_H

#include "debug/model/location.h"

#include <jansson.h>
#include <stdio.h>

struct wrong_value {
    const char *at, *expected, *actual; // such as "lane 3", "2.5" and "nan"
    enum { WRONG_ELSEWHERE, WRONG_LOCATION, WRONG_EXPORT, WRONG_PIXEL } kind;
    struct location location;
    uint64_t actual_bits;
    uint64_t item; // of an export, with its `target` and `channel`
    uint32_t target, channel;
    uint32_t x, y; // of a pixel
};

struct test_failure {
    uint32_t line;
    const char *message;
    const char *detail; // whole lines, as `gcnsim test` prints them; may be empty
    uint64_t launch;    // that was judged, or 0
    size_t first_value, value_count;
    // The finding's step, or the last write to the first wrong value. `step` is 0 if there is none.
    struct {
        uint64_t launch, step;
        uint32_t workgroup[3], wave, lane;
    } position;
};

// It starts as zeros. Texts may hold any bytes.
struct verdict {
    bool is_known, has_passed;
    const char *file;
    const char *message; // why the case could not be run to its end; may be empty
    LIST(struct test_failure) failures;
    LIST(struct wrong_value) values;
    json_t *json;                // owns the texts
    uint64_t first_run, end_run; // the runs of its case
};

// For a run that is no test, and in a trace that does not say, the verdict is not known. Going through
// a trace's runs with one `verdict` reads each case's only once.
void read_verdict(gcnsim_trace *trace, uint64_t run, struct verdict *verdict);
void free_verdict(struct verdict *verdict);

// That of the cursor's run. It is valid until the cursor leaves the test case.
const struct verdict *debugger_verdict(struct debugger *debugger);

static inline bool has_failed(const struct verdict *verdict) {
    return verdict->is_known && !verdict->has_passed;
}

// "test passed" or "test failed", or "" if it is not known.
const char *verdict_text(const struct verdict *verdict);

// Ends a line with the run's status and its verdict, but never says "ok" of a failed test. `cut_short` stands
// for the status if the trace has none.
void print_outcome(FILE *stream, const gcnsim_trace_run *run, const struct verdict *verdict,
                   const char *cut_short);

// The wrong value that a location holds at the cursor, given its present bits; or NULL.
const struct wrong_value *wrong_value_in(struct debugger *debugger, const struct location *location,
                                         uint64_t bits);

// The same for a channel that the cursor's lane exports.
const struct wrong_value *wrong_export(struct debugger *debugger, unsigned target, unsigned channel);

#endif
