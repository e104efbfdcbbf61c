// A session's checks: which are on, which findings are suppressed, and a tally of what its runs found.
#ifndef HOST_SESSION_CHECKING_H
#define HOST_SESSION_CHECKING_H

#include "host/session/request.h"
#include "host/session/suppressions.h"

#include <stdio.h>

enum { MAX_SUPPRESSION_FILES = 32 };

struct check_options {
    const char *list; // as gcnsim_set_checks takes it; NULL if the user gave none, and empty for --no-check
    bool is_strict;
    const char *suppression_paths[MAX_SUPPRESSION_FILES];
    size_t suppression_path_count;
    const char *draft_path; // for --write-suppressions, or NULL
};

static inline bool has_no_checks(const struct check_options *options) {
    return options->list && !*options->list;
}

// It starts as zeros.
struct checking {
    const struct check_options *options; // NULL until it is started
    struct suppressions suppressions;
    json_t *tally;
};

// Reads the suppression files, and finds any mistake in the options, which must outlive `checking`.
gcnsim_status start_checking(struct checking *checking, const struct check_options *options,
                             gcnsim_error *error);

gcnsim_status apply_checking(const struct checking *checking, gcnsim_simulator *simulator,
                             gcnsim_error *error);

// Returns what the run adds to the tally, or NULL. It is JSON, so that another process can send it.
// `is_expected` may be NULL; otherwise it marks the findings that a test asks for, which do not count.
json_t *tally_of_run(const struct checking *checking, const struct run_result *run, const bool *is_expected);

// The same for one finding that belongs to no run. `suppression` is the index of the one that accepts it, or
// SIZE_MAX.
json_t *tally_of_finding(const struct checking *checking, const gcnsim_finding_site *site,
                         gcnsim_severity severity, size_t suppression);

// Takes ownership of `tally`, which may be NULL. Any thread may call it.
void add_to_tally(struct checking *checking, json_t *tally);

// `what` is "warnings" or "suppressed".
size_t tally_count(const struct checking *checking, const char *what);

// Such as "2 findings suppressed", between `before` and `after`. It prints nothing if there were none.
void print_suppressed_count(FILE *stream, const char *before, const struct checking *checking,
                            const char *after);

// A line that names the approximate opcodes of all runs, if there are any.
void print_tallied_approximations(FILE *stream, const struct checking *checking);

// Reports the suppressions that matched nothing, and writes the file of --write-suppressions.
// `json`, unless NULL, gets the keys "suppressed" and "unused_suppressions".
gcnsim_status finish_checking(struct checking *checking, json_t *json, gcnsim_error *error);

void free_checking(struct checking *checking);

#endif
