// What watches a simulator's runs on a user's behalf. Every tool that runs code sets it up through here.
#ifndef HOST_SESSION_INSTRUMENTS_H
#define HOST_SESSION_INSTRUMENTS_H

#include "host/session/checking.h"
#include "host/session/profiling.h"
#include "host/session/tracing.h"

struct instrument_options {
    struct check_options checks;
    struct trace_options trace;
    struct profile_options profile;
};

struct instruments {
    struct instrument_options options;
    const char *title; // what a trace calls the runs of the next simulator, or NULL
    gcnsim_recorder *recorder;
    struct profiling profiling;
    struct checking checking;
};

// The caller has set the options, and the rest starts as zero. It is called for each simulator, from any
// thread; but with a trace no two of those may run at once.
gcnsim_status start_instruments(struct instruments *instruments, gcnsim_simulator *simulator,
                                gcnsim_error *error);

// Completes the files, the profile and the tally of findings, whether or not the simulators still exist.
// `status` is how the work has gone; the result is that, or GCNSIM_ERROR for a file that could not be
// written.
gcnsim_status finish_instruments(struct instruments *instruments, gcnsim_status status, gcnsim_error *error);

#endif
