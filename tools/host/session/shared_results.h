// Memory that `gcnsim exec` shares with every process that it starts. The processes read their settings from
// it, and record each result in it at once, so that nothing is lost if one crashes or ignores an error.
#ifndef HOST_SESSION_SHARED_RESULTS_H
#define HOST_SESSION_SHARED_RESULTS_H

#include "host/session/session.h"

#include <stdatomic.h>

// Zero is the default for every field. Paths are absolute, since a program may change its folder.
// A new string needs a line in list_texts.
struct exec_settings {
    const char *target;
    struct session_options session;
    gcnsim_launch_options launch; // the stack size, step limit, threads, schedule and SIMD level
    const char *save_path, *save_kernel;
    uint64_t save_launch;     // counts from 1
    const char *view_command; // for print_view_command
    const char *journal_path; // see journal.h
};

struct shared_results {
    atomic_uint processes;           // that loaded the runtime
    atomic_uint vulkan_processes;    // for which that was the Vulkan driver
    atomic_uint launching_processes; // that launched a kernel
    atomic_uint tracing_processes;   // that launched a kernel which --trace-kernel lets through
    atomic_uint saving_processes;    // that saved a test, or tried to
    atomic_ullong launches;
    atomic_ullong failed_launches;   // that faulted, or in which a check found an error
    atomic_bool met_failing_finding; // in a launch or outside one
    atomic_bool met_unsupported_code;
    atomic_bool met_missing_call; // a function that the stand-in lacks
    atomic_bool met_error;        // of gcnsim's own, such as a file that could not be written
    int start_failure;            // errno, if the program could not be started
};

// Creates the memory, and names it in the environment. It lasts as long as the process.
gcnsim_status create_shared_results(const struct exec_settings *settings, struct shared_results **results,
                                    gcnsim_error *error);

// Changes neither result if the process was not started by `gcnsim exec`.
gcnsim_status open_shared_results(struct exec_settings *settings, struct shared_results **results,
                                  gcnsim_error *error);

#endif
