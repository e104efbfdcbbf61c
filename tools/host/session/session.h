// A session runs code for a front end, with the checks, suppressions, trace and profile that the user chose.
// It lasts for a whole command, and may serve many simulators:
//
//     struct session session = {.options = options};
//     start_session(&session, error);
//     attach_session(&session, simulator, NULL, error);      // once for each simulator
//     run_in_session(&session, &request, &result, error);    // once for each run
//     status = finish_session(&session, status, json, error);
#ifndef HOST_SESSION_SESSION_H
#define HOST_SESSION_SESSION_H

#include "host/base/output.h"
#include "host/report/approximation.h"
#include "host/session/checking.h"
#include "host/session/tracing.h"

#include <gcnsim/profile.h>

struct profile_options {
    uint64_t row_limit;                     // of each table in the report; 0 for no report
    const char *callgrind_path, *lcov_path; // or NULL
};

// Zero is the default for every field.
struct session_options {
    gcnsim_approximation approximation;
    struct check_options checks;
    struct trace_options trace;
    struct profile_options profile;
};

struct session {
    struct session_options options;
    struct checking checking;
    gcnsim_profile *profile; // NULL without any of its options
    struct output callgrind, lcov;
    gcnsim_recorder *recorder; // NULL without a trace
};

// Reads the suppression files, and makes sure that the profile's files can be written.
gcnsim_status start_session(struct session *session, gcnsim_error *error);

// `title` names the simulator's runs in the trace, and may be NULL. Any thread may attach a simulator, but
// with a trace only one simulator may run at a time.
gcnsim_status attach_session(struct session *session, gcnsim_simulator *simulator, const char *title,
                             gcnsim_error *error);

// Runs the request so that Ctrl-C can stop it, and adds its findings to the tally. Returns `result->status`.
gcnsim_status run_in_session(struct session *session, const struct run_request *request,
                             struct run_result *result, gcnsim_error *error);

// The parts of start_session and attach_session that concern the profile and the trace, for a front end that
// records each run apart.
gcnsim_status start_recording(struct session *session, gcnsim_error *error);
gcnsim_status attach_recording(struct session *session, gcnsim_simulator *simulator, const char *title,
                               gcnsim_error *error);

// Writes the profile and closes the trace. The checks stay in force. `json` is as for finish_session.
gcnsim_status finish_recording(struct session *session, json_t *json, gcnsim_error *error);

// Also reports on the suppressions, and frees the session, whether or not it started. Reports go into `json`,
// or to standard error if that is NULL. Returns `status`, or GCNSIM_ERROR if a file could not be written.
gcnsim_status finish_session(struct session *session, gcnsim_status status, json_t *json,
                             gcnsim_error *error);

#endif
