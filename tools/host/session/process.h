// The session of a process that `gcnsim exec` started, for the stand-ins for HIP and for the Vulkan driver.
// It has the checks, trace and profile that the command asks for, and reports each result to the command.
#ifndef HOST_SESSION_PROCESS_H
#define HOST_SESSION_PROCESS_H

#include "host/session/shared_results.h"

#include <sys/types.h>

struct seen_finding {
    const gcnsim_code_object *object;
    const char *check, *rule;
    uint64_t pc;
    gcnsim_severity severity;
    uint64_t times;
};

// It starts as zeros.
struct process {
    struct exec_settings settings;
    struct shared_results *shared; // points to `own_results` without `gcnsim exec`
    struct shared_results own_results;
    unsigned long long launches;
    unsigned number; // among the processes that launch, from 1
    bool has_files;  // a trace or a profile is being written, and needs every code object until the end

    bool has_accepted_trap; // in the last launch

    struct session session;
    const char *pending_trace; // the trace starts with the first launch that it wants
    pid_t last_launcher;
    LIST(struct seen_finding) seen;

    pid_t reporter;       // the process that the three fields below belong to; a forked child starts afresh
    json_t *reported;     // the keys of the findings that are in the journal
    gcnsim_status status; // the worst so far
    bool lacked_call;
};

// `process` must last until the process ends. If that had a failure and would exit with 0, it exits with the
// status that `gcnsim exec` would, so that a test runner between the two sees the failure.
gcnsim_status start_process(struct process *process, gcnsim_error *error);

// Starts the session and the trace if they are due, and counts the launch.
gcnsim_status begin_launch(struct process *process, const struct run_request *request, gcnsim_error *error);

// Runs the request, and tells `gcnsim exec` how it ended. Returns `result->status`. A trap that a suppression
// accepts keeps its status, but fails nothing.
gcnsim_status run_in_process(struct process *process, const struct run_request *request,
                             struct run_result *result, gcnsim_error *error);

// A program may repeat a launch thousands of times, so each finding is printed only once. One that stops the
// launch is printed a few times, since the program sees each of those as an error.
bool should_print_finding(struct process *process, const gcnsim_code_object *object,
                          const gcnsim_finding *finding, bool is_stop);
void forget_findings(struct process *process, const gcnsim_code_object *object);

// For a finding of the last launch.
void print_launch_view_command(const struct process *process, const gcnsim_finding *finding);

// Prints a failure that is no finding, and has `gcnsim exec` exit with the code for its status.
void report_failure(struct process *process, gcnsim_status status, const gcnsim_error *error);

// Warns, once for each name, of a function that is not implemented.
void report_missing_call(struct process *process, const char *name);

// Reports a finding about the program's calls, which belongs to no launch. Returns whether it was printed: it
// is neither suppressed nor a repetition. `message` says where the calls are, if `site` has no file.
bool report_call_finding(struct process *process, gcnsim_simulator *simulator,
                         const gcnsim_finding_site *site, gcnsim_severity severity, const char *message);

// Writes the profile and closes the trace. The checks stay in force, since another thread may still launch.
void finish_process(struct process *process);
void end_process_if_interrupted(struct process *process);

// Each process writes files of its own: the second adds ".2" to their names. A descriptor, such as the
// debugger gives, is for the first alone. The path may be NULL, and the new one lasts as long as the process.
const char *numbered_path(const char *path, unsigned number);

#endif
