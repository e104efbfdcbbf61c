// gcnsim test: runs test files.
#include "cli/commands.h"
#include "cli/options/options.h"
#include "host/base/failure.h"
#include "host/base/interruption.h"
#include "host/base/number.h"
#include "host/base/output.h"
#include "test/report/report.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 1024 };

struct testing {
    const struct invocation *invocation;
    struct session session;
    struct suite suite;
    struct selection selection;
    struct words rerun_options; // those that can change a result
    struct output junit;
    uint64_t jobs;
    FILE *stream; // for people; NULL with --json
};

static gcnsim_status read_shard(const char *text, struct selection *selection, gcnsim_error *error) {
    if (!text)
        return GCNSIM_OK;
    char index[32];
    const char *slash = strchr(text, '/');
    snprintf(index, sizeof index, "%.*s", (int)strcspn(text, "/"), text);
    if (!slash || parse_count(slash + 1, 1, UINT32_MAX, &selection->shard_count, error) != GCNSIM_OK ||
        parse_count(index, 1, selection->shard_count, &selection->shard, error) != GCNSIM_OK)
        return refuse(error, "--shard %s: give I/N with I from 1 to N, such as 2/4", text);
    return GCNSIM_OK;
}

static uint64_t count_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

static void gather_rerun_options(struct testing *testing) {
    static const char *const names[] = {"--check",     "--no-check", "--strict",      "--suppress", "--clang",
                                        "--max-steps", "--threads",  "--approximate", "--jit"};
    const struct invocation *invocation = testing->invocation;
    for (size_t i = 0; i < invocation->option_count; i++) {
        const struct given_option *option = &invocation->options[i];
        for (size_t j = 0; j < sizeof names / sizeof *names; j++)
            if (!strcmp(option->name, names[j]))
                add_word(&testing->rerun_options, "%s%s%s", names[j], *option->value ? "=" : "",
                         option->value);
    }
    for (size_t i = 0; i < testing->suite.code.options.compiler_flag_count; i++)
        add_word(&testing->rerun_options, "%s", testing->suite.code.options.compiler_flags[i]);
}

static gcnsim_status read_options(struct testing *testing, gcnsim_error *error) {
    const struct invocation *invocation = testing->invocation;
    struct suite *suite = &testing->suite;
    gcnsim_launch_options launch;
    TRY(read_launch_options(invocation, &launch, error));
    suite->code.options = read_input_options(invocation);
    TRY(read_session_options(invocation, &testing->session.options, error));
    suite->options = (struct test_options){&testing->session,
                                           .threads = launch.threads,
                                           .max_steps = launch.max_steps,
                                           .jit = launch.jit,
                                           .schedule = launch.schedule,
                                           .has_schedule = option_value(invocation, "--schedule")};
    testing->selection = (struct selection){.filter = option_value(invocation, "--filter"),
                                            .case_name = option_value(invocation, "--case"),
                                            .target = suite->code.options.target};
    TRY(read_shard(option_value(invocation, "--shard"), &testing->selection, error));
    testing->jobs = count_cores();
    TRY(read_number_option(invocation, "--jobs", 1, MOST_JOBS, &testing->jobs, error));
    if (suite->code.options.target)
        TRY(gcnsim_check_target(suite->code.options.target, error));
    gather_rerun_options(testing);
    return start_session(&testing->session, error);
}

static gcnsim_status prepare_junit(struct testing *testing, gcnsim_error *error) {
    const char *path = option_value(testing->invocation, "--junit");
    if (!path)
        return GCNSIM_OK;
    TRY(prepare_output(path, &testing->junit, error));
    if (testing->junit.is_standard_output)
        testing->stream = stderr;
    return GCNSIM_OK;
}

static const char *const *rerun_options(const struct testing *testing) {
    return (const char *const *)testing->rerun_options.items;
}

static gcnsim_status write_junit(struct testing *testing, gcnsim_error *error) {
    char *xml = NULL;
    FILE *text = open_text_stream(&xml, &testing->junit.parts[0].size);
    print_junit(text, &testing->suite, rerun_options(testing));
    fclose(text);
    testing->junit.parts[0].data = xml;
    gcnsim_status status = write_outputs(&testing->junit, 1, error);
    free(xml);
    return status;
}

static void show_entry(void *context, const struct suite_entry *entry) {
    const struct testing *testing = context;
    const struct test_result *result = &entry->run.result;
    bool is_quiet = option_value(testing->invocation, "--quiet") != NULL;
    if (!testing->stream || (is_quiet && result->status == GCNSIM_OK && !result->warnings))
        return;
    print_heading(testing->stream, entry);
    print_explanation(testing->stream, entry, rerun_options(testing));
    fflush(testing->stream);
}

// main repeats the first error, or the first thing that is unsupported, on standard error.
static gcnsim_status conclude(const struct suite *suite, gcnsim_error *error) {
    gcnsim_status status = suite_status(suite);
    *error = (gcnsim_error){""};
    for (size_t i = 0; i < suite->entries.count && !error->message[0]; i++) {
        const struct test_result *result = &suite->entries.items[i].run.result;
        const json_t *stop =
            json_array_get(result->totals.findings, json_array_size(result->totals.findings) - 1);
        if (result->status == status && result->message)
            refuse(error, "%s", result->message);
        else if (result->status == status && status == GCNSIM_UNSUPPORTED && stop)
            refuse(error, "%s: %s", suite->entries.items[i].path,
                   json_string_value(json_object_get(stop, "message")));
    }
    return status;
}

// A selection that matches nothing is no error here: the list is empty.
static gcnsim_status list_tests(struct testing *testing, gcnsim_error *error) {
    struct suite *suite = &testing->suite;
    if (load_suite(suite, testing->invocation->files, &testing->selection, error) != GCNSIM_OK &&
        !suite->files)
        return GCNSIM_ERROR;
    for (size_t i = 0; i < suite->entries.count; i++)
        if (!suite->entries.items[i].run.test)
            return refuse(error, "%s", suite->entries.items[i].run.result.message);
    if (testing->stream)
        print_test_list(testing->stream, suite);
    else
        add_test_list_to_json(testing->invocation->json, suite);
    return GCNSIM_OK;
}

static gcnsim_status run_tests(struct testing *testing, gcnsim_error *error) {
    TRY(read_options(testing, error));
    if (option_value(testing->invocation, "--list"))
        return list_tests(testing, error);
    TRY(prepare_junit(testing, error));
    defer_interruption();
    TRY(load_suite(&testing->suite, testing->invocation->files, &testing->selection, error));
    run_suite(&testing->suite, (unsigned)testing->jobs, show_entry, testing);
    if (testing->stream)
        print_summary(testing->stream, &testing->suite);
    else
        add_suite_to_json(testing->invocation->json, &testing->suite, rerun_options(testing));
    if (testing->junit.path)
        TRY(write_junit(testing, error));
    return conclude(&testing->suite, error);
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    struct testing testing = {
        .invocation = invocation, .suite.code = EMPTY_CODE_STORE, .stream = invocation->json ? NULL : stdout};
    gcnsim_status status = run_tests(&testing, error);
    status = finish_session(&testing.session, status, invocation->json, error);
    free_input_options(&testing.suite.code.options);
    free_suite(&testing.suite);
    free_output(&testing.junit);
    free_words(&testing.rerun_options);
    return status;
}

static const struct command_option options[] = {
    {"--filter", "TEXT", "run only the cases with this in their name"},
    {"--case", "NAME", "run only the case of this name"},
    {"--shard", "I/N", "run every Nth test, starting with the Ith; I counts from 1"},
    {"--list", NULL, "name the chosen tests, and run none"},
    {"--jobs", "N", "tests to run at once (default: one per core); the output is the same"},
    {"--junit", "FILE", "write the results as JUnit XML too"},
    {"--quiet", NULL, "leave out the tests that pass"},
    {"--max-steps", "N", "instructions that a wave may run, whatever the files say; 0 lifts the limit"},
    {"--threads", "N", "host threads for each launch (default 1, with which a run repeats exactly)"},
    JIT_OPTION,
    SCHEDULE_OPTION,
    SESSION_OPTIONS,
    INPUT_OPTIONS,
    JSON_OPTION,
    {0},
};

const struct command test_command = {
    .name = "test",
    .summary = "run test files",
    .usage = "PATH... [options]",
    .options = options,
    .details =
        "A PATH is a test file, or a folder with *.test.yaml files anywhere below it. Each case is one test\n"
        "for each of its targets. --target keeps the tests for one, and sets it for cases that name none.\n"
        "\n"
        "A test file:\n"
        "  target: [gfx803, gfx900]\n"
        "  asm: |\n"
        "    v_add_f32 v2, v0, v1\n"
        "  cases:\n"
        "    - name: adds in each lane\n"
        "      given: {v0: [1.0, 2.0], v1: 0.5}\n"
        "      expect: {v2: [1.5, 2.5]}\n"
        "\n"
        "Exit status: 0 all passed; 1 a test failed; 2 bad usage, a bad test file or no tests;\n"
        "3 a test needs what gcnsim cannot execute.\n"
        "\n"
        "Examples:\n"
        "  gcnsim test kernels\n"
        "  gcnsim test add.test.yaml --filter lane --target gfx900 --strict\n"
        "  gcnsim test tests --shard 2/4 --junit results.xml\n",
    .takes_many_files = true,
    .execute = execute,
};
