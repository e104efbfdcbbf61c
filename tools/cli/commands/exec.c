// gcnsim exec: runs a HIP or Vulkan program on the simulator, and judges what it launched.
#include "cli/commands.h"
#include "cli/options/options.h"
#include "cli/options/view_invocation.h"
#include "cli/run/exec_report.h"
#include "cli/run/program.h"
#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/output.h"
#include "host/base/text.h"
#include "host/session/journal.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct command_option options[] = {
    {"--target", "gfxNNN",
     "the device's processor (default: one that the program has code for, else gfx900)"},
    {"--json", "FILE", "write each process's findings as JSON"},
    {"--junit", "FILE", "write them as JUnit XML, with a test for each process"},
    SESSION_OPTIONS,
    {"--save-test", "FILE", "save one launch, with its memory, as a file for 'gcnsim test'"},
    {"--save-kernel", "NAME", "save a launch of this kernel, by mangled or plain name"},
    {"--save-launch", "N", "save this launch, counting from 1 those that --save-kernel lets through"},
    SIMULATION_OPTIONS,
    {0},
};

static const char *const report_options[] = {"--json", "--junit"};

struct execution {
    const struct invocation *invocation;
    struct exec_settings settings;
    struct words texts;     // owns the settings' strings that are not the options' own
    struct session session; // runs nothing, but sums up the findings of the program's processes
    struct file journal;
    json_t *json; // the report, with the "processes" of the journal
    struct shared_results *shared;
    int outcome; // of the program, as waitpid gives it
};

static gcnsim_status read_settings(const struct invocation *invocation, struct exec_settings *settings,
                                   gcnsim_error *error) {
    enum { MAX_OPTIONS = 256 };
    if (invocation->option_count > MAX_OPTIONS)
        return refuse(error, "exec takes at most %d options", MAX_OPTIONS);
    settings->target = option_value(invocation, "--target");
    settings->save_path = option_value(invocation, "--save-test");
    settings->save_kernel = option_value(invocation, "--save-kernel");
    settings->save_launch = 1;
    if (settings->target)
        TRY(gcnsim_check_target(settings->target, error));
    TRY(read_number_option(invocation, "--save-launch", 1, UINT64_MAX, &settings->save_launch, error));
    if ((settings->save_kernel || option_value(invocation, "--save-launch")) && !settings->save_path)
        return refuse(error, "--save-kernel and --save-launch need --save-test FILE");
    TRY(read_launch_options(invocation, &settings->launch, error));
    return read_session_options(invocation, &settings->session, error);
}

static gcnsim_status check_writable(const char *path, gcnsim_error *error) {
    struct output output;
    gcnsim_status status = prepare_output(path, &output, error);
    free_output(&output);
    return status;
}

// The program may change its folder, and close the descriptors that it inherits. `*path` may be NULL.
static gcnsim_status make_absolute(const char **path, struct words *texts, gcnsim_error *error) {
    static const char descriptors[] = "/dev/fd/";
    char folder[PATH_MAX];
    if (*path && starts_with(*path, descriptors))
        add_word(texts, "/proc/%d/fd/%s", getpid(), *path + strlen(descriptors));
    else if (!*path || **path == '/')
        return GCNSIM_OK;
    else if (getcwd(folder, sizeof folder))
        add_word(texts, "%s/%s", folder, *path);
    else
        return refuse(error, "%s: cannot find the current folder: %s", *path, strerror(errno));
    *path = texts->items[texts->count - 1];
    return GCNSIM_OK;
}

// A file that cannot be written is reported now, and not at the program's first launch.
static gcnsim_status resolve_paths(struct exec_settings *settings, struct words *texts, gcnsim_error *error) {
    struct session_options *session = &settings->session;
    const char **outputs[] = {&session->trace.path, &session->profile.callgrind_path,
                              &session->profile.lcov_path, &settings->save_path};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        if (*outputs[i] && access(*outputs[i], W_OK) != 0)
            TRY(check_writable(*outputs[i], error));
        TRY(make_absolute(outputs[i], texts, error));
    }
    for (size_t i = 0; i < session->checks.suppression_path_count; i++)
        TRY(make_absolute(&session->checks.suppression_paths[i], texts, error));
    return make_absolute(&session->checks.draft_path, texts, error);
}

static gcnsim_status share_settings(struct execution *execution, gcnsim_error *error) {
    struct exec_settings settings = execution->settings;
    TRY(resolve_paths(&settings, &execution->texts, error));
    TRY(create_memory_file(&execution->journal, error));
    char journal_path[64], *view_command = quote_view_invocation(execution->invocation);
    snprintf(journal_path, sizeof journal_path, "/proc/%d/fd/%d", getpid(), execution->journal.descriptor);
    settings.journal_path = journal_path;
    settings.view_command = view_command;
    gcnsim_status status = create_shared_results(&settings, &execution->shared, error);
    free(view_command);
    return status;
}

// Prints a summary of all launches, since a test runner may have hidden what its processes printed.
static gcnsim_status print_summary(struct execution *execution, gcnsim_error *error) {
    struct checking *checking = &execution->session.checking;
    TRY(map_file(&execution->journal, error));
    json_t *processes = read_journal(&execution->journal, checking);
    json_object_set_new(execution->json, "processes", processes);
    print_exec_findings(stderr, processes);
    print_tallied_approximations(stderr, checking);
    size_t warnings = tally_count(checking, "warnings");
    if (warnings)
        fprintf(stderr, "gcnsim: the launches gave %zu warning%s\n", warnings, plural(warnings));
    print_suppressed_count(stderr, "gcnsim: ", checking, "\n");
    return GCNSIM_OK;
}

static void warn_of_outcome(const struct execution *execution) {
    const struct shared_results *shared = execution->shared;
    const struct session_options *session = &execution->settings.session;
    const char *traced_kernel = session->trace.kernel;
    bool has_files = session->trace.path || session->profile.callgrind_path || session->profile.lcov_path ||
                     execution->settings.save_path;
    if (!shared->processes)
        print_safely(
            stderr,
            "gcnsim: warning: '%s' never loaded libamdhip64 or a Vulkan driver, so nothing was simulated\n",
            execution->invocation->file);
    else if (has_files && !shared->launches)
        fputs("gcnsim: warning: no kernel was launched, so no file was written\n", stderr);
    else if (traced_kernel && !shared->tracing_processes)
        print_safely(stderr,
                     "gcnsim: warning: no trace was written, since no launch fits --trace-kernel %s\n",
                     traced_kernel);
    if (shared->processes > shared->vulkan_processes && WIFSIGNALED(execution->outcome) &&
        WTERMSIG(execution->outcome) == SIGSEGV)
        fputs("gcnsim: note: the program crashed in host code. Unlike some devices, gcnsim does not let host "
              "code follow a pointer from hipMalloc\n",
              stderr);
}

static gcnsim_status judge(const struct execution *execution, gcnsim_error *error) {
    const struct shared_results *shared = execution->shared;
    unsigned long long launches = shared->launches, failed = shared->failed_launches;
    bool lacks_test = execution->settings.save_path && !shared->saving_processes && !shared->met_error;
    warn_of_outcome(execution);
    if (lacks_test)
        fprintf(stderr,
                "gcnsim: error: no test was saved, since none of the %llu launches was the one asked for\n",
                launches);
    *error = (gcnsim_error){""};
    if (failed)
        fprintf(stderr, "gcnsim: %llu of %llu launch%s failed\n", failed, launches,
                launches == 1 ? "" : "es");
    if (shared->met_failing_finding)
        return GCNSIM_FINDINGS;
    if (shared->met_unsupported_code || (shared->met_missing_call && !execution->outcome))
        return GCNSIM_UNSUPPORTED;
    return shared->met_error || lacks_test ? GCNSIM_ERROR : GCNSIM_OK;
}

static void print_json(FILE *stream, const struct execution *execution, gcnsim_status status) {
    bool has_signal = WIFSIGNALED(execution->outcome);
    json_t *json = json_pack("{s:s, s:i, s:I, s:I}", "status", gcnsim_status_name(status),
                             has_signal ? "signal" : "exit_code",
                             has_signal ? WTERMSIG(execution->outcome) : WEXITSTATUS(execution->outcome),
                             "launches", (json_int_t)execution->shared->launches, "failed_launches",
                             (json_int_t)execution->shared->failed_launches);
    json_object_update(json, execution->json);
    json_dumpf(json, stream, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    fputc('\n', stream);
    json_decref(json);
}

// The report must not look like a pass if the command fails for a reason that no process has recorded.
static void print_junit(FILE *stream, const struct execution *execution, gcnsim_status status) {
    const json_t *processes = json_object_get(execution->json, "processes"), *process;
    bool is_explained = false;
    size_t index;
    json_array_foreach (processes, index, process)
        is_explained |= strcmp(json_string_value(json_object_get(process, "status")), "ok") != 0;
    const char *problem = execution->outcome ? "the program failed"
                          : status           ? "gcnsim exec failed; see its log"
                                             : NULL;
    print_exec_junit(stream, processes, execution->invocation->file, is_explained ? NULL : problem);
}

static gcnsim_status write_report(const struct execution *execution, const char *option,
                                  gcnsim_status verdict,
                                  void (*print)(FILE *, const struct execution *, gcnsim_status),
                                  gcnsim_error *error) {
    const char *path = option_value(execution->invocation, option);
    if (!path)
        return GCNSIM_OK;
    struct output output;
    char *text = NULL;
    gcnsim_status status = prepare_output(path, &output, error);
    FILE *stream = open_text_stream(&text, &output.parts[0].size);
    print(stream, execution, verdict);
    fclose(stream);
    output.parts[0].data = text;
    if (status == GCNSIM_OK)
        status = write_outputs(&output, 1, error);
    free_output(&output);
    free(text);
    return status;
}

static gcnsim_status conclude(const struct execution *execution, gcnsim_error *error) {
    gcnsim_status verdict = judge(execution, error);
    TRY(write_report(execution, "--json", verdict, print_json, error));
    TRY(write_report(execution, "--junit", verdict, print_junit, error));
    return verdict;
}

static gcnsim_status run_program(struct execution *execution, gcnsim_error *error) {
    struct session *session = &execution->session;
    TRY(read_settings(execution->invocation, &execution->settings, error));
    session->options.checks = execution->settings.session.checks;
    session->options.profile = execution->settings.session.profile;
    for (size_t i = 0; i < COUNT_OF(report_options); i++)
        if (option_value(execution->invocation, report_options[i]))
            TRY(check_writable(option_value(execution->invocation, report_options[i]), error));
    TRY(start_session(session, error));
    TRY(share_settings(execution, error));
    TRY(run_simulated_program(execution->invocation->files, execution->shared, &execution->outcome, error));
    return print_summary(execution, error);
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    if (!invocation->file)
        return refuse(error, "no program given; usage: gcnsim exec %s", exec_command.usage);
    struct execution execution = {.invocation = invocation, .journal = CLOSED_FILE, .json = json_object()};
    gcnsim_status status = run_program(&execution, error);
    status = finish_session(&execution.session, status, execution.json, error);
    if (status == GCNSIM_OK)
        status = conclude(&execution, error);
    close_file(&execution.journal);
    free_words(&execution.texts);
    json_decref(execution.json);
    if (status == GCNSIM_OK && execution.outcome)
        end_as_program_did(execution.outcome);
    return status;
}

const struct command exec_command = {
    .name = "exec",
    .summary = "run a HIP or Vulkan compute program on the simulator",
    .usage = "[options] -- PROGRAM [ARGS...]",
    .options = options,
    .details =
        "The program, and any that it starts, gets gcnsim's libamdhip64 in place of ROCm's, and\n"
        "Mesa's RADV on the simulator as its only Vulkan driver.\n"
        "\n"
        "Exit status: 1 if a kernel faulted, trapped, reached the step limit or failed a check; else 3 if\n"
        "there was code that gcnsim cannot execute, or a process exited with 0 after a call that is not\n"
        "implemented; else 2 if gcnsim itself failed; else the program's. Each process that had such a\n"
        "failure exits with that status too, in place of 0.\n"
        "\n"
        "Examples:\n"
        "  gcnsim exec -- ./my_tests\n"
        "  gcnsim exec --target gfx90a --junit kernels.xml -- ctest --output-on-failure\n"
        "  gcnsim exec --save-test sort.test.yaml --save-launch 12 -- ./my_tests\n",
    .file_is_optional = true,
    .takes_many_files = true,
    .execute = execute,
};
