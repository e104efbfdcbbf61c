// A test file is loaded, run and reported in every form. Beside it lie the files that the examples need.
#include "test/report.h"
#include "tests/fuzz/harness.h"

enum { MOST_CASES = 6, MOST_STEPS = 1000 };

static void run_entry(struct test_run *run) {
    gcnsim_simulator *simulator;
    gcnsim_error error;
    if (gcnsim_simulator_create(&simulator, &error))
        return;
    limit_steps(simulator, MOST_STEPS);
    gcnsim_status status = run_case(run, simulator);
    gcnsim_simulator_destroy(simulator);
    release_test_run(run);
    if (status == GCNSIM_FINDINGS && run->result.wave_instructions < MOST_STEPS)
        find_origins(run);
}

static void report(const struct suite *suite) {
    gcnsim_error error = {""};
    for (size_t i = 0; i < suite->entry_count; i++) {
        print_heading(sink(), &suite->entries[i]);
        print_explanation(sink(), &suite->entries[i], NULL);
    }
    succeeds(print_junit(sink(), suite, NULL, &error), &error);
    json_t *json = json_object();
    add_suite_to_json(json, suite, NULL);
    assert(json_array_size(json_object_get(json, "tests")) == suite->entry_count);
    json_decref(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *paths[] = {"input.test.yaml", NULL};
    struct suite suite = {.code = EMPTY_CODE_STORE};
    gcnsim_error error = {""};
    write_file(*paths, data, size);
    suite.options.checking = &suite.instruments.checking;
    if (succeeds(start_checking(suite.options.checking, &suite.instruments.options.checks, &error), &error) &&
        succeeds(load_suite(&suite, paths, &(struct selection){0}, &error), &error)) {
        for (size_t i = 0; i < suite.entry_count && i < MOST_CASES; i++)
            if (suite.entries[i].run.test)
                run_entry(&suite.entries[i].run);
        report(&suite);
    }
    free_checking(suite.options.checking);
    free_suite(&suite);
    return 0;
}
