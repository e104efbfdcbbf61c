// A test file is loaded, run and reported in every form. Beside it lie the files that the examples need.
#include "test/report/report.h"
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
    if (status == GCNSIM_FINDINGS && run->result.totals.wave_instructions < MOST_STEPS)
        find_origins(run);
}

static void report(const struct suite *suite) {
    for (size_t i = 0; i < suite->entries.count; i++) {
        print_heading(sink(), &suite->entries.items[i]);
        print_explanation(sink(), &suite->entries.items[i], NULL);
    }
    print_junit(sink(), suite, NULL);
    json_t *json = json_object();
    add_suite_to_json(json, suite, NULL);
    assert(json_array_size(json_object_get(json, "tests")) == suite->entries.count);
    json_decref(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *paths[] = {"input.test.yaml", NULL};
    struct session session = {0};
    struct suite suite = {.options.session = &session, .code = EMPTY_CODE_STORE};
    gcnsim_error error = {""};
    write_file(*paths, data, size);
    if (succeeds(start_session(&session, &error), &error) &&
        succeeds(load_suite(&suite, paths, &(struct selection){0}, &error), &error)) {
        for (size_t i = 0; i < suite.entries.count && i < MOST_CASES; i++)
            if (suite.entries.items[i].run.test)
                run_entry(&suite.entries.items[i].run);
        report(&suite);
    }
    free_checking(&session.checking);
    free_suite(&suite);
    return 0;
}
