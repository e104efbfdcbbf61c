// Breakpoints, watchpoints, and stepping and running in both directions.
#ifndef DEBUG_MODEL_STEPPING_H
#define DEBUG_MODEL_STEPPING_H

#include "debug/model/listing.h"
#include "debug/model/location.h"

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
};

// The returned pointers are valid until a breakpoint or a watchpoint is added or deleted.
struct breakpoint *add_breakpoint(struct debugger *debugger, const struct code_addresses *addresses);
struct breakpoint *add_watchpoint(struct debugger *debugger, const struct location *location);
struct breakpoint *breakpoint_at(const struct debugger *debugger, size_t index); // NULL past the last
struct breakpoint *find_breakpoint(const struct debugger *debugger, unsigned number);
struct breakpoint *breakpoint_on(const struct debugger *debugger, uint64_t address); // in the cursor's run
bool delete_breakpoint(struct debugger *debugger, unsigned number);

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
};

// These stay in the cursor's wave, and stop early at breakpoints, watchpoints and findings.
gcnsim_status debugger_step(struct debugger *debugger, gcnsim_trace_direction direction, uint64_t count,
                            struct stop *stop, gcnsim_error *error);
// Steps to the first instruction of another source line, or by one instruction if there is no source.
gcnsim_status debugger_step_line(struct debugger *debugger, gcnsim_trace_direction direction,
                                 struct stop *stop, gcnsim_error *error);

// Runs to a breakpoint, a watchpoint or a finding, in the cursor's wave and then in the later or earlier
// waves. If there is none, the cursor goes to the end or the start of its own wave. A watchpoint on memory
// sees the writes of every wave.
gcnsim_status debugger_continue(struct debugger *debugger, gcnsim_trace_direction direction,
                                struct stop *stop, gcnsim_error *error);

// What debugger_run_to looks for. Findings, NaNs and addresses are looked for in other waves too.
struct goal {
    enum { GOAL_FINDING, GOAL_EXEC, GOAL_BARRIER, GOAL_NAN, GOAL_WRITE, GOAL_ADDRESS } kind;
    struct location location;        // of GOAL_WRITE; backward, that finds the writer of a value
    struct code_addresses addresses; // of GOAL_ADDRESS
};

// Runs to the goal, and ignores breakpoints and watchpoints.
gcnsim_status debugger_run_to(struct debugger *debugger, gcnsim_trace_direction direction,
                              const struct goal *goal, struct stop *stop, gcnsim_error *error);

// Looks in the cursor's own wave first, forward and then backward, and only then in the others.
gcnsim_status debugger_run_to_nearest(struct debugger *debugger, const struct goal *goal, struct stop *stop,
                                      gcnsim_error *error);

enum { STOP_TEXT_SIZE = 480 };

// One line, such as "Watchpoint 2: v3[37] 0x00000001 -> 0x00000002 (1 -> 2)". Empty for STOP_ARRIVED.
void describe_stop(const struct debugger *debugger, const struct stop *stop, char text[STOP_TEXT_SIZE]);

#endif
