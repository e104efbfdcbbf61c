// The result of one case on one target.
#ifndef TEST_CASES_RESULT_H
#define TEST_CASES_RESULT_H

#include "host/base/schedule.h"
#include "host/session/totals.h"
#include "host/settings/code_store.h"
#include "host/settings/pattern.h"

#include <gcnsim/observer.h>
#include <jansson.h>
#include <stdio.h>

struct position {
    unsigned launch; // from 0, among those of the case
    uint32_t workgroup[3], wave;
    uint64_t step; // 0 if there is no position
    uint32_t lane;
};

struct failure {
    unsigned line;
    char *message;            // one line, which may hold any bytes
    char *detail;             // whole lines that are safe to print; or NULL
    json_t *values;           // the first wrong ones; or NULL
    json_t *wrong_values;     // the same with their places, as a trace has them; or NULL
    unsigned launch;          // that was judged, from 0
    struct site site;         // of the first of them
    char *site_name;          // such as "lane 3"; or NULL
    struct position position; // of a finding, or of the last write to the site
    char *origin;             // the same in words; or NULL
};

struct test_result {
    // GCNSIM_OK if it passed. GCNSIM_ERROR if the case is written wrongly, GCNSIM_UNSUPPORTED if it cannot
    // be run, and otherwise it failed: with GCNSIM_FINDINGS, unless the code was stopped.
    gcnsim_status status;
    char *message;                 // the cause of an error
    char target[TARGET_NAME_SIZE]; // empty if neither the case nor any code said
    struct schedule_name schedule; // for a command that repeats the run; empty if the file says it all
    LIST(struct failure) failures;
    char *warnings; // lines that are safe to print, as are `notes`; or NULL
    char *notes;    // what may explain a failure, such as the text of printf
    // Sets, as the keys of objects; or NULL. Each text is kept once, however many launches repeat it.
    json_t *assumptions;      // such as "block = 64"
    json_t *setup_warnings;   // those of `warnings` that are not findings
    struct run_totals totals; // its time is that of the whole case, with compiling
};

__attribute__((format(printf, 3, 4))) struct failure *
add_failure(struct test_result *result, const struct node *node, const char *format, ...);

__attribute__((format(printf, 2, 3))) void add_assumption(struct test_result *result, const char *format,
                                                          ...);

// For a warning about how the case is set up. `line` has no newline.
void add_warning(struct test_result *result, const char *line);

void free_test_result(struct test_result *result);

#endif
