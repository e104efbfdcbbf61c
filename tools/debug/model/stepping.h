// Breakpoints, watchpoints, and stepping and running in both directions.
#ifndef DEBUG_MODEL_STEPPING_H
#define DEBUG_MODEL_STEPPING_H

#include "debug/model/listing.h"
#include "debug/model/source/value.h"

// A breakpoint or a watchpoint. They share one series of numbers, from 1.
struct breakpoint {
    unsigned number;
    bool is_enabled;
    uint64_t hits;
    bool is_watchpoint;
    struct code_addresses addresses;
    char *function; // the breakpoint applies in every run that has this function at its first address
    struct location location;
    uint64_t wave; // whose registers, or whose workgroup's LDS or scratch, are watched
    // A breakpoint's condition, or what a watchpoint was set on; or NULL. Unless that lies in memory that
    // lanes share, it is evaluated anew in `frame` and in the location's lane.
    char *expression;
    const gcnsim_variable *variable; // that the expression means, or NULL
    struct frame frame;
};

static inline bool watches_expression(const struct breakpoint *point) {
    return point->is_watchpoint && point->expression && !point->location.is_memory;
}

// The returned pointers are valid until a breakpoint or a watchpoint is added or deleted.
struct breakpoint *add_breakpoint(struct debugger *debugger, const struct code_addresses *addresses);
struct breakpoint *add_watchpoint(struct debugger *debugger, const struct location *location);
// The breakpoint stops only where the condition holds in an active lane. `condition` may be NULL.
gcnsim_status add_breakpoint_if(struct debugger *debugger, const struct code_addresses *addresses,
                                const char *condition, struct breakpoint **added, gcnsim_error *error);
struct breakpoint *add_prepared_watchpoint(struct debugger *debugger, const struct breakpoint *watch);
struct breakpoint *breakpoint_at(const struct debugger *debugger, size_t index); // NULL past the last
struct breakpoint *find_breakpoint(const struct debugger *debugger, unsigned number);
struct breakpoint *breakpoint_on(const struct debugger *debugger, uint64_t address); // in the cursor's run
bool delete_breakpoint(struct debugger *debugger, unsigned number);

// Describes a watchpoint on an expression in a frame and in the cursor's lane, without adding it. It points
// to `text`. `variable` may be NULL.
gcnsim_status prepare_watchpoint(struct debugger *debugger, const struct frame *frame, char *text,
                                 const gcnsim_variable *variable, struct breakpoint *watch,
                                 gcnsim_error *error);
// An empty condition removes the one that the breakpoint has.
gcnsim_status set_condition(struct debugger *debugger, struct breakpoint *point, const char *condition,
                            gcnsim_error *error);
// Cuts "if CONDITION" off the text, and returns the condition; NULL if there is none.
const char *cut_condition(char *text);

// A change of a value stops the cursor just after its instruction when going forward, and just before it when
// going backward, as in gdb. Every other reason stops the cursor just before its instruction.
enum stop_reason {
    STOP_ARRIVED, // it took the steps asked for, or got to the line or the address
    STOP_START,   // of the wave, or of what was recorded of it
    STOP_END,
    STOP_INTERRUPTED, // the cursor has not moved
    STOP_NOT_FOUND,   // the cursor has not moved
    STOP_BREAKPOINT,
    STOP_WATCHPOINT, // a change
    STOP_FINDING,
    STOP_EXEC, // a change
    STOP_BARRIER,
    STOP_NAN,   // a change: a float instruction gave a lane a NaN; the cursor takes that lane
    STOP_WRITE, // a change, even to the same value
};

enum { CHANGE_TEXT_SIZE = 400 };

struct stop {
    enum stop_reason reason;
    unsigned number;               // of the breakpoint or the watchpoint
    const gcnsim_finding *finding; // the first at this step
    bool changed_wave;
    // These describe a change: the instruction, the first dword that changed (or all of EXEC or of an f64),
    // its values, and for a vector register every lane that changed.
    uint64_t pc;
    struct location location;
    uint64_t before, after, lanes;
    char change[CHANGE_TEXT_SIZE]; // of a watched expression, such as "total 5 -> 8"; it replaces the above
    enum absence
        absence; // why a breakpoint's condition is not available; otherwise `lanes` are where it holds
};

// These stay in the cursor's wave, and stop early at breakpoints, watchpoints and findings.
gcnsim_status debugger_step(struct debugger *debugger, gcnsim_trace_direction direction, uint64_t count,
                            struct stop *stop, gcnsim_error *error);

enum line_move {
    LINE_OVER, // to another line of the selected frame, or of a caller
    LINE_INTO, // to another line of the user's own code, also in a function that is called
    LINE_OUT,  // until the selected frame has returned, or backward to its call
};

// Steps to the first instruction of a source line, or by one instruction if there is no source.
gcnsim_status debugger_step_line(struct debugger *debugger, gcnsim_trace_direction direction,
                                 enum line_move move, struct stop *stop, gcnsim_error *error);

// Runs to a breakpoint, a watchpoint or a finding, in the cursor's wave and then in the later or earlier
// waves. If there is none, the cursor goes to the end or the start of its own wave. A watchpoint on memory
// sees the writes of every wave.
gcnsim_status debugger_continue(struct debugger *debugger, gcnsim_trace_direction direction,
                                struct stop *stop, gcnsim_error *error);

// A search does not look at the step that it starts from. This does, and counts a hit of any breakpoint
// there.
bool stops_at_cursor(struct debugger *debugger, struct stop *stop);

// What debugger_run_to looks for. Findings, NaNs and addresses are looked for in other waves too.
struct goal {
    enum { GOAL_FINDING, GOAL_EXEC, GOAL_BARRIER, GOAL_NAN, GOAL_WRITE, GOAL_ADDRESS } kind;
    struct location location;        // of GOAL_WRITE; backward, that finds the writer of a value
    struct code_addresses addresses; // of GOAL_ADDRESS
    const struct breakpoint *watch;  // a prepared watchpoint with the same location, or NULL
};

// Runs to the goal, and ignores breakpoints and watchpoints.
gcnsim_status debugger_run_to(struct debugger *debugger, gcnsim_trace_direction direction,
                              const struct goal *goal, struct stop *stop, gcnsim_error *error);

// Looks in the cursor's own wave first, forward and then backward, and only then in the others.
gcnsim_status debugger_run_to_nearest(struct debugger *debugger, const struct goal *goal, struct stop *stop,
                                      gcnsim_error *error);

enum { STOP_TEXT_SIZE = 600 };

// One line, such as "Watchpoint 2: v3[37] 0x00000001 -> 0x00000002 (1 -> 2)". Empty for STOP_ARRIVED.
void describe_stop(struct debugger *debugger, const struct stop *stop, char text[STOP_TEXT_SIZE]);

#endif
