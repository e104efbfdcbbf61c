// Stepping and running in both directions, and what makes that stop.
#ifndef DEBUG_MODEL_MOTION_H
#define DEBUG_MODEL_MOTION_H

#include "debug/model/listing.h"
#include "debug/model/place.h"

// A breakpoint or a watchpoint. They share one series of numbers, from 1.
struct breakpoint {
    unsigned number;
    bool is_enabled;
    uint64_t hits;
    bool is_watchpoint;
    struct code_addresses addresses;
    char *function; // that has the first address; it holds in every run that has the same function there
    struct place place;
    uint64_t wave; // whose registers, or whose workgroup's LDS or scratch, are watched
};

// What these give lasts until one is added or deleted.
gcnsim_status add_breakpoint(struct debugger *debugger, const struct code_addresses *addresses,
                             struct breakpoint **added, gcnsim_error *error);
gcnsim_status add_watchpoint(struct debugger *debugger, const struct place *place, struct breakpoint **added,
                             gcnsim_error *error);
struct breakpoint *breakpoint_at(const struct debugger *debugger, size_t index); // NULL past the last
struct breakpoint *find_breakpoint(const struct debugger *debugger, unsigned number);
struct breakpoint *breakpoint_on(const struct debugger *debugger, uint64_t address); // in the cursor's run
bool delete_breakpoint(struct debugger *debugger, unsigned number);

// Going forward, a change stops the cursor just after its instruction; going backward, just before, as in
// gdb. All else stops it just before its instruction.
enum stop_reason {
    STOP_ARRIVED, // it took the steps asked for, or got to the line or the address
    STOP_START,   // of the wave, or of what was recorded of it
    STOP_END,
    STOP_INTERRUPTED, // the cursor has not moved
    STOP_NOT_FOUND,   // nor here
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
    // Of a change: its instruction, the first dword that it changed (all of EXEC; all of an f64), and for a
    // register with lanes, all lanes in which it did.
    uint64_t pc;
    struct place place;
    uint64_t before, after, lanes;
};

// These stay in the cursor's wave, and stop early at breakpoints, watchpoints and findings.
gcnsim_status debugger_step(struct debugger *debugger, gcnsim_trace_direction direction, uint64_t count,
                            struct stop *stop, gcnsim_error *error);
// To the first instruction of another source line; one instruction where there is no source.
gcnsim_status debugger_step_line(struct debugger *debugger, gcnsim_trace_direction direction,
                                 struct stop *stop, gcnsim_error *error);

// To a breakpoint, a watchpoint or a finding. If the cursor's wave has none left, the search goes on through
// the later or the earlier waves, and if those have none, the cursor goes to the end or the start of its own.
// A watchpoint on memory sees the writes of every wave.
gcnsim_status debugger_continue(struct debugger *debugger, gcnsim_trace_direction direction,
                                struct stop *stop, gcnsim_error *error);

// What debugger_run_to looks for. Findings, NaNs and addresses are looked for in other waves too.
struct goal {
    enum { GOAL_FINDING, GOAL_EXEC, GOAL_BARRIER, GOAL_NAN, GOAL_WRITE, GOAL_ADDRESS } kind;
    struct place place;              // of GOAL_WRITE; backward, that finds the writer of a value
    struct code_addresses addresses; // of GOAL_ADDRESS
};

// Passes over breakpoints and watchpoints.
gcnsim_status debugger_run_to(struct debugger *debugger, gcnsim_trace_direction direction,
                              const struct goal *goal, struct stop *stop, gcnsim_error *error);

// Looks in the cursor's own wave first, forward and then backward, and only then in the others.
gcnsim_status debugger_run_to_nearest(struct debugger *debugger, const struct goal *goal, struct stop *stop,
                                      gcnsim_error *error);

enum { STOP_TEXT_SIZE = 480 };

// One line, such as "Watchpoint 2: v3[37] 0x00000001 -> 0x00000002 (1 -> 2)". Empty for STOP_ARRIVED.
void describe_stop(const struct debugger *debugger, const struct stop *stop, char text[STOP_TEXT_SIZE]);

#endif
