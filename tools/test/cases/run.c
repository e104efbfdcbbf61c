#include "test/cases/run.h"

#include "host/base/failure.h"
#include "test/expect/compare.h"

#include <time.h>

gcnsim_status read_case_schedule(const struct test_case *test, gcnsim_schedule *schedule, bool *picks_seed,
                                 gcnsim_error *error) {
    const struct node *node = setting(test, "schedule");
    if (!node)
        return GCNSIM_OK;
    TRY(need_text(node, "'schedule'", error));
    return blame(node, parse_schedule(node->text, schedule, picks_seed, error), error);
}

static gcnsim_status choose_schedule(struct test_run *run, gcnsim_error *error) {
    gcnsim_schedule *schedule = &run->request.options.schedule;
    bool picks_seed = false;
    TRY(read_case_schedule(run->test, schedule, &picks_seed, error));
    if (run->options->has_schedule)
        *schedule = run->options->schedule;
    if (run->options->has_schedule || picks_seed)
        run->result.schedule = name_schedule(*schedule);
    return GCNSIM_OK;
}

static gcnsim_status prepare(struct test_run *run, gcnsim_error *error) {
    struct run_request *request = &run->request;
    // A test has one thread unless it is given more, so that it repeats exactly.
    request->options.threads = run->options->threads ? run->options->threads : 1;
    request->options.max_steps = run->options->max_steps;
    request->options.jit = run->options->jit;
    request->is_tallied_by_caller = true;
    TRY(choose_schedule(run, error));
    TRY(apply_case_checks(run->test, run->options->session, request, &run->checks, error));
    struct code_settings code = code_of_case(run->test);
    TRY(prepare_code(run->options->code, &code, run->target, &request->object, run->result.target, error));
    run->memory = (struct named_memory){
        .simulator = request->simulator, .object = request->object, .target = run->result.target};
    return map_blocks(&run->memory, setting_levels(run->test, "memory"), error);
}

static gcnsim_status execute(struct test_run *run, gcnsim_error *error) {
    struct tolerance tolerance;
    TRY(read_case_tolerance(run->test, &tolerance, error));
    TRY(prepare(run, error));
    TRY(run->test->kind->run(run, error));
    if (run->checks.is_strict && run->result.status == GCNSIM_OK && run->result.warnings &&
        *run->result.warnings)
        add_failure(&run->result, run->test->node, "there is a warning, and the test is strict");
    const struct node *own_tolerance = lookup(run->test->node, "tolerance");
    if (own_tolerance && tolerance.is_set && !run->has_compared_floats && run->result.status == GCNSIM_OK)
        return refuse_idle_tolerance(own_tolerance, error);
    return GCNSIM_OK;
}

gcnsim_status run_case(struct test_run *run, gcnsim_simulator *simulator) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run->request.simulator = simulator;
    if (!run->target)
        run->target = target_at(run->test, 0);
    name_target(run->target, NULL, run->result.target);
    gcnsim_error error = {""};
    gcnsim_status status = execute(run, &error);
    if (status != GCNSIM_OK) {
        run->result.status = status;
        run->result.message = copy_text(error.message);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    run->result.totals.seconds =
        (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    return run->result.status;
}

void release_test_run(struct test_run *run) {
    free_named_memory(&run->memory);
    free_suppressions(&run->checks.suppressions);
}

void free_test_run(struct test_run *run) {
    release_test_run(run);
    free_test_result(&run->result);
    free(run->trace_launches.items);
}
