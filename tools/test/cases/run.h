// Running one case on one target.
//
//     struct test_run run = {.test = test, .target = target, .options = &options};
//     run_case(&run, simulator);    // then read run.result
//     gcnsim_simulator_destroy(simulator);
//     free_test_run(&run);
#ifndef TEST_CASES_RUN_H
#define TEST_CASES_RUN_H

#include "host/session/session.h"
#include "test/cases/result.h"
#include "test/test_file.h"

struct test_options {
    struct session *session; // of the command, and already started
    struct code_store *code;
    unsigned threads;   // for each launch; 0 stands for 1
    uint64_t max_steps; // unless it is 0, it replaces that of the case
    gcnsim_jit jit;
    gcnsim_schedule schedule; // replaces that of the case, if `has_schedule`
    bool has_schedule;
};

// The checks that a case and the command ask for together.
struct case_checks {
    struct suppressions suppressions; // empty if the case has none of its own
    bool are_on, is_strict;
};

struct test_run {
    // The caller sets these, and the rest is zero.
    const struct test_case *test;
    const char *target; // or NULL for the case's first
    const struct test_options *options;
    bool is_rerun; // so its findings have been counted already

    struct test_result result;

    struct run_request request; // what all runs of the case share, for each to start from
    struct named_memory memory;
    struct case_checks checks;
    const struct node *launch_node; // where findings are reported, if not at the case
    unsigned launch;                // how many launches or waves have been judged
    LIST(uint64_t) trace_launches;  // the number of each in the trace, if there is one
    bool has_compared_floats;
};

// Sets the simulator's checks, and leaves its other observers alone. The simulator must be new, and must not
// run anything once the run is freed. The status is that of the result.
gcnsim_status run_case(struct test_run *run, gcnsim_simulator *simulator);

// Runs a failed case again, to fill in which instruction last wrote each wrong value.
void find_origins(struct test_run *run);

// Adds the result to the session's trace, if there is one.
void trace_verdict(const struct test_run *run);

// Frees all but the result.
void release_test_run(struct test_run *run);
void free_test_run(struct test_run *run);

// Gives the request's simulator the checks that the case and the session ask for, and the request the case's
// suppressions and step limit. A limit that the request already has stays. The caller frees the suppressions.
gcnsim_status apply_case_checks(const struct test_case *test, const struct session *session,
                                struct run_request *request, struct case_checks *checks, gcnsim_error *error);

// Leaves the schedule alone if the case has none. `picks_seed` is as for parse_schedule.
gcnsim_status read_case_schedule(const struct test_case *test, gcnsim_schedule *schedule, bool *picks_seed,
                                 gcnsim_error *error);

// Compares how a run ended with `expect`, which may be NULL, and adds the run to the tally. `error` holds the
// library's message. Unless the run was stopped unexpectedly, `compare` then gets each entry of `expect` that
// is about neither the ending nor named memory.
gcnsim_status judge(struct test_run *run, const struct node *expect, const struct run_result *outcome,
                    entry_visitor *compare, void *context, gcnsim_error *error);

#endif
