#include "test/run.h"

#include "host/base/failure.h"
#include "test/compare.h"
#include "test/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void name_target(struct test_result *result, const char *target) {
    snprintf(result->target, sizeof result->target, "%s", target);
    for (char *letter = result->target; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
}

gcnsim_status open_code(struct test_run *run, gcnsim_error *error) {
    TRY(find_code(run->code, run->test, run->target, &run->object, error));
    if (!run->target)
        name_target(&run->result, gcnsim_code_object_target(run->object));
    return GCNSIM_OK;
}

static gcnsim_status read_max_steps(struct test_run *run, gcnsim_error *error) {
    uint64_t steps = GCNSIM_DEFAULT_MAX_STEPS;
    TRY(read_count(setting(run->test, "max_steps"), 0, UINT64_MAX, &steps, error));
    run->max_steps = run->options->max_steps ? run->options->max_steps : steps ? steps : UINT64_MAX;
    return GCNSIM_OK;
}

static gcnsim_status execute(struct test_run *run, gcnsim_error *error) {
    struct tolerance tolerance;
    TRY(read_case_tolerance(run->test, &tolerance, error));
    TRY(read_max_steps(run, error));
    TRY(set_case_checks(run, error));
    TRY(gcnsim_simulator_create(&run->storage, error));
    TRY(map_blocks(run, error));
    TRY(run->test->kind->run(run, error));
    if (run->is_strict && run->result.status == GCNSIM_OK && run->result.warnings && *run->result.warnings)
        add_failure(&run->result, run->test->node, "there is a warning, and the test is strict");
    const struct node *own_tolerance = lookup(run->test->node, "tolerance");
    if (own_tolerance && tolerance.is_set && !run->has_compared_floats && run->result.status == GCNSIM_OK)
        return refuse_idle_tolerance(own_tolerance, error);
    return GCNSIM_OK;
}

gcnsim_status run_case(struct test_run *run, gcnsim_simulator *simulator) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run->simulator = simulator;
    if (!run->target)
        run->target = target_at(run->test, 0);
    if (run->target)
        name_target(&run->result, run->target);
    gcnsim_error error = {""};
    gcnsim_status status = execute(run, &error);
    if (status != GCNSIM_OK) {
        run->result.status = status;
        run->result.message = strdup(error.message);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    run->result.seconds = (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    return run->result.status;
}

void release_test_run(struct test_run *run) {
    gcnsim_simulator_destroy(run->storage);
    free(run->blocks);
    free_suppressions(&run->suppressions);
    run->storage = run->simulator = NULL;
    run->blocks = NULL;
    run->block_count = 0;
}

void free_test_run(struct test_run *run) {
    release_test_run(run);
    free_test_result(&run->result);
}
