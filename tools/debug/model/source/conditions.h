// Expressions that a search evaluates as it goes: the conditions of breakpoints, and watched expressions.
// All of these read the trace, which invalidates any step read from it.
#ifndef DEBUG_MODEL_SOURCE_CONDITIONS_H
#define DEBUG_MODEL_SOURCE_CONDITIONS_H

#include "debug/model/stepping.h"

// Tests a condition in every active lane, as a wave arrives at a breakpoint. Returns whether to stop, and
// then fills in the stop's lanes or its absence. It may move `position` on within the source line.
bool meets_condition(struct debugger *debugger, const char *condition, gcnsim_trace_position *position,
                     struct stop *stop);

// What a search knows of one watched expression. It starts as zeros.
struct watch_state {
    bool has_started;
    char *text; // the last value that was available, or NULL
    // The value stays as it is until one of these changes.
    LIST(struct location) reads;
    uint64_t first_pc, end_pc;
    size_t activation;
    bool is_prologue;
};

void free_watch_state(struct watch_state *state);

// Tests the next step of a search that began at the cursor, and describes a change in `stop`.
bool changes_expression(struct debugger *debugger, const struct breakpoint *watchpoint,
                        struct watch_state *state, gcnsim_trace_direction direction,
                        gcnsim_trace_position position, struct stop *stop);

#endif
