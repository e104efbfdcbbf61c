// --profile, --callgrind and --lcov: one profile for a whole command, and its reports.
#ifndef HOST_SESSION_PROFILING_H
#define HOST_SESSION_PROFILING_H

#include "host/base/output.h"

#include <gcnsim/profile.h>
#include <jansson.h>

struct profile_options {
    uint64_t row_limit;                     // of each table in the report; 0 for no report
    const char *callgrind_path, *lcov_path; // or NULL
};

enum { PROFILE_FILE_COUNT = 2 };

// It starts as zeros.
struct profiling {
    gcnsim_profile *profile; // NULL until it starts, and without any of the options
    struct output files[PROFILE_FILE_COUNT];
};

// Makes sure that the files can be written.
gcnsim_status start_profiling(struct profiling *profiling, const struct profile_options *options,
                              gcnsim_error *error);

// Writes the files, and the report: into `json`, or on standard error if that is NULL. Frees everything.
gcnsim_status finish_profiling(struct profiling *profiling, uint64_t row_limit, json_t *json,
                               gcnsim_error *error);

#endif
