// From a front end's command line to a debugger with its cursor in place. A file that is no trace is recorded
// by running gcnsim on it, and is recorded again when the cursor is sent where the trace does not reach.
#ifndef DEBUG_OPEN_SESSION_H
#define DEBUG_OPEN_SESSION_H

#include "debug/model/debugger.h"
#include "host/base/allocate.h"
#include "host/options/command.h"

#define LAST_STEP UINT64_MAX

// A position as users name it, which means the same in every recording.
struct spot {
    uint64_t launch; // as gcnsim_trace_run numbers it; 0 for the likeliest
    bool has_workgroup;
    uint32_t workgroup[3];
    uint32_t wave;
    uint64_t step; // 0 for the first that is recorded, or LAST_STEP
};

struct opening {
    struct invocation invocation; // the front end's own options
    const char *title;            // the file that the user named
    struct debugger *debugger;
    uint64_t recording_count; // it grows when the debugger gets a new trace

    // What follows "gcnsim" in the command that records; none for a trace file.
    struct words command;
    gcnsim_trace *trace;
};

// A front end's main(). It opens what the words name and calls `use`, prints any error, and gives the exit
// code. The command's options are its own, CURSOR_OPTIONS and RECORDING_OPTIONS.
int run_front_end(const struct command *command, char **argv,
                  gcnsim_status (*use)(struct opening *opening, gcnsim_error *error));

static inline bool can_record_again(const struct opening *opening) {
    return opening->command.count > 0;
}

static inline uint32_t groups_along(const gcnsim_trace_run *run, unsigned axis) {
    return (run->geometry.grid[axis] - 1) / run->geometry.block[axis] + 1;
}

struct spot spot_of_cursor(const struct cursor *cursor);
struct spot spot_of_finding(const gcnsim_trace_run *run, const gcnsim_finding *finding);

// Reads X[,Y[,Z]], or a step as N or "end".
gcnsim_status parse_workgroup(const char *text, struct spot *spot, gcnsim_error *error);
gcnsim_status parse_step(const char *text, struct spot *spot, gcnsim_error *error);

// Refuses an index past the last wave of the workgroup that `member` is in.
gcnsim_status check_wave_index(uint64_t index, const gcnsim_trace_wave *member, gcnsim_error *error);

// Recording again takes as long as the run. Then all that points into the old trace is void, and of the
// watchpoints only those on global memory stay. A failure leaves the trace and the cursor as they were.
gcnsim_status go_to_spot(struct opening *opening, struct spot spot, gcnsim_error *error);

#endif
