// --profile, --callgrind and --lcov: one profile for a whole command, and its reports.
#ifndef HOST_SESSION_PROFILING_H
#define HOST_SESSION_PROFILING_H

#include "host/base/output.h"

#include <gcnsim/profile.h>
#include <jansson.h>
#include <stdio.h>

// As the user gave them; NULL for an option that was not given.
struct profile_options {
    const char *rows; // of each table that --profile prints; "" for the default
    const char *callgrind_path, *lcov_path;
    json_t *json; // the object that --json prints, or NULL
};

enum { PROFILE_FILE_COUNT = 2 };

// It starts as zeros.
struct profiling {
    gcnsim_profile *profile; // NULL until it starts, and without any of the options
    uint64_t row_limit;      // 0 without --profile
    struct output files[PROFILE_FILE_COUNT];
};

// Checks the options and that the files can be written. A second call does nothing.
gcnsim_status start_profiling(struct profiling *profiling, const struct profile_options *options,
                              gcnsim_error *error);

// Writes the files, and the report: into `json`, or on standard error if that is NULL. Frees everything.
gcnsim_status finish_profiling(struct profiling *profiling, json_t *json, gcnsim_error *error);

#endif
