// A debug session: a trace and a debugger on it, opened from a front end's command line. If the file is not a
// trace, gcnsim runs and records it, and records it again when the user moves to a part that the trace lacks.
#ifndef DEBUG_OPEN_SESSION_H
#define DEBUG_OPEN_SESSION_H

#include "debug/model/location.h"
#include "host/base/allocate.h"
#include "host/options/command.h"

#define LAST_STEP UINT64_MAX

// A position as users name it. Unlike a gcnsim_trace_position, it means the same in every recording.
struct user_position {
    uint64_t launch; // as gcnsim_trace_run numbers it; 0 picks the launch that fits best
    bool has_workgroup;
    uint32_t workgroup[3];
    uint32_t wave;
    uint64_t step; // 0 for the first that is recorded, or LAST_STEP
};

// The value that a move was about, if there is one.
struct subject {
    bool is_set;
    struct location location;
};

struct debug_session {
    struct invocation invocation; // the front end's own options
    const char *title;            // the file that the user named
    struct debugger *debugger;
    struct subject subject;   // of the option --pixel
    uint64_t recording_count; // incremented whenever the debugger gets a new trace

    // The arguments of the gcnsim command that records. It is empty if the user named a trace file.
    struct words command;
    gcnsim_trace *trace;
};

// The body of a front end's main(): opens the session that `argv` names, calls `use`, prints any error and
// returns the exit code. `command` lists the front end's own options, CURSOR_OPTIONS and RECORDING_OPTIONS.
int run_front_end(const struct command *command, char **argv,
                  gcnsim_status (*use)(struct debug_session *session, gcnsim_error *error));

static inline bool can_record_again(const struct debug_session *session) {
    return session->command.count > 0;
}

static inline uint32_t groups_along(const gcnsim_trace_run *run, unsigned axis) {
    return (run->geometry.grid[axis] - 1) / run->geometry.block[axis] + 1;
}

struct user_position position_of_cursor(const struct cursor *cursor);
struct user_position position_of_finding(const gcnsim_trace_run *run, const gcnsim_finding *finding);

// Reads X[,Y[,Z]], or a step as N or "end".
gcnsim_status parse_workgroup(const char *text, struct user_position *where, gcnsim_error *error);
gcnsim_status parse_step(const char *text, struct user_position *where, gcnsim_error *error);

// Refuses an index past the last wave of the workgroup that `member` is in.
gcnsim_status check_wave_index(uint64_t index, const gcnsim_trace_wave *member, gcnsim_error *error);

// Moves the cursor, and records again if the trace lacks the position. A new recording takes as long as the
// run, invalidates every pointer into the old trace, and deletes the watchpoints that are not on global
// memory. After a failure the trace and the cursor are unchanged.
gcnsim_status go_to_position(struct debug_session *session, struct user_position where, gcnsim_error *error);

#endif
