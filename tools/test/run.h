// Running one case on one target.
//
//     struct test_run run = {.test = test, .target = target, .options = &options, .code = &store};
//     run_case(&run, simulator);    // then read run.result
//     gcnsim_simulator_destroy(simulator);
//     free_test_run(&run);
#ifndef TEST_RUN_H
#define TEST_RUN_H

#include "host/session/instruments.h"
#include "test/code_store.h"
#include "test/result.h"

struct test_options {
    struct checking *checking; // of the command, and already started
    unsigned threads;          // for each launch; 0 stands for 1
    uint64_t max_steps;        // unless it is 0, it replaces that of the case
};

struct test_run {
    // The caller sets these, and the rest is zero.
    const struct test_case *test;
    const char *target; // or NULL for the case's first
    const struct test_options *options;
    struct code_store *code;
    bool is_rerun; // so its findings have been counted already

    struct test_result result;

    gcnsim_simulator *simulator;
    const gcnsim_code_object *object; // after open_code
    uint64_t max_steps;               // as gcnsim_launch_options takes it
    const struct node *launch_node;   // where findings are reported, if not at the case
    unsigned launch;                  // how many launches or waves have been judged
    struct suppressions suppressions; // the command's and the case's, if the case has any
    bool has_checks, is_strict, has_compared_floats;
    gcnsim_simulator *storage; // runs nothing, but owns the host memory that the case needs
    struct memory_block *blocks;
    size_t block_count;
};

// Sets the simulator's checks, and leaves its other observers alone. The simulator must be new, and must not
// run anything once the run is freed. The status is that of the result.
gcnsim_status run_case(struct test_run *run, gcnsim_simulator *simulator);

// Runs a failed case again, to fill in which instruction last wrote each wrong value.
void find_origins(struct test_run *run);

// Frees all but the result.
void release_test_run(struct test_run *run);
void free_test_run(struct test_run *run);

// The rest is for the kinds of case.

// Sets `object`.
gcnsim_status open_code(struct test_run *run, gcnsim_error *error);

// Turns on the checks, suppressions and strictness that the case and the command ask for.
gcnsim_status set_case_checks(struct test_run *run, gcnsim_error *error);

// Adds a launch, a draw or a wave to the command's tally. `is_expected` is as in `struct checked_run`.
void count_case_run(const struct test_run *run, const gcnsim_code_object *object, gcnsim_status status,
                    const gcnsim_report *report, const bool *is_expected);

// Holds how a launch or a wave ended against `expect`, which may be NULL. `status` and `error` are as the
// library gave them. If the ending is no surprise, it then gives `compare` each entry of `expect` that
// is about neither the ending nor named memory.
gcnsim_status judge(struct test_run *run, const struct node *expect, gcnsim_status status,
                    const gcnsim_report *report, entry_visitor *compare, void *context, gcnsim_error *error);

#endif
