// gcnsim exec: runs a program against the stand-in for libamdhip64, and judges the kernels that it launched.
#include "cli/exec_process.h"
#include "cli/view_invocation.h"
#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/output.h"
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/options/command.h"
#include "host/options/instrument_options.h"
#include "host/options/launch_options.h"
#include "host/options/output_options.h"
#include "host/session/shared_results.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct command_option options[] = {
    {"--target", "gfxNNN", "the device's processor (default: one that the program has code for)"},
    INSTRUMENT_OPTIONS,
    {"--save-test", "FILE", "save one launch, with its memory, as a file for 'gcnsim test'"},
    {"--save-kernel", "NAME", "save a launch of this kernel, by mangled or plain name"},
    {"--save-launch", "N", "save this launch, counting from 1 those that --save-kernel lets through"},
    SIMULATION_OPTIONS,
    {0},
};

// The runtime reads the options again, but a mistake should not wait for the program's first launch.
static gcnsim_status check_options(const struct invocation *invocation, gcnsim_error *error) {
    const char *target = option_value(invocation, "--target");
    const char *launch = option_value(invocation, "--save-launch");
    gcnsim_launch_options launch_options;
    struct instruments instruments = {0};
    uint64_t number;
    if (target)
        TRY(gcnsim_check_target(target, error));
    if (launch && parse_count(launch, 1, UINT64_MAX, &number, error))
        return refuse(error, "--save-launch: %s", error->message);
    if ((launch || option_value(invocation, "--save-kernel")) && !option_value(invocation, "--save-test"))
        return refuse(error, "--save-kernel and --save-launch need --save-test FILE");
    TRY(read_launch_options(invocation, &launch_options, error));
    TRY(read_instrument_options(invocation, &instruments.options, error));
    gcnsim_simulator *simulator;
    TRY(gcnsim_simulator_create(&simulator, error));
    gcnsim_status status = start_instruments(&instruments, simulator, error);
    gcnsim_simulator_destroy(simulator);
    free_checking(&instruments.checking);
    instruments.options = (struct instrument_options){0}; // or it would say that no launch fits them
    return finish_instruments(&instruments, status, error);
}

static gcnsim_status check_writable(const char *path, gcnsim_error *error) {
    struct output output;
    gcnsim_status status = prepare_output(path, &output, error);
    free_output(&output);
    return status;
}

// The program may change its folder, and close what it inherits.
static gcnsim_status copy_option(const struct given_option *given, struct ledger_option *copy,
                                 gcnsim_error *error) {
    static const char descriptors[] = "/dev/fd/";
    char prefix[PATH_MAX] = "";
    const char *value = given->value;
    // This process writes the suppressions, for all that it starts.
    copy->names_file = output_path(given) && strcmp(given->name, "--write-suppressions") != 0;
    bool is_path = output_path(given) || !strcmp(given->name, "--suppress");
    if (copy->names_file && access(value, W_OK) != 0)
        TRY(check_writable(value, error));
    if (is_path && !strncmp(value, descriptors, strlen(descriptors))) {
        snprintf(prefix, sizeof prefix, "/proc/%d/fd", getpid());
        value += strlen(descriptors);
    } else if (is_path && *value != '/' && !getcwd(prefix, sizeof prefix)) {
        return refuse(error, "%s: cannot find the current folder: %s", given->name, strerror(errno));
    }
    snprintf(copy->name, sizeof copy->name, "%s", given->name);
    int length = snprintf(copy->value, sizeof copy->value, "%s%s%s", prefix, *prefix ? "/" : "", value);
    return length < (int)sizeof copy->value ? GCNSIM_OK
                                            : refuse(error, "%s: the value is too long", given->name);
}

// It has no name, so that nothing can be left behind. Other processes open it through this one's descriptor.
static struct ledger *create_ledger(gcnsim_error *error) {
    struct file file;
    if (create_memory_file(&file, error))
        return NULL;
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file.descriptor);
    struct ledger *ledger =
        ftruncate(file.descriptor, sizeof *ledger)
            ? MAP_FAILED
            : mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0);
    if (ledger != MAP_FAILED && !setenv(LEDGER_VARIABLE, path, true))
        return ledger;
    refuse(error, "cannot share memory with the program: %s", strerror(errno));
    return NULL;
}

static gcnsim_status fill_ledger(const struct invocation *invocation, struct ledger *ledger,
                                 gcnsim_error *error) {
    if (invocation->option_count > LEDGER_OPTION_COUNT)
        return refuse(error, "exec takes at most %d options", LEDGER_OPTION_COUNT);
    for (size_t i = 0; i < invocation->option_count; i++)
        TRY(copy_option(&invocation->options[i], &ledger->options[ledger->option_count++], error));
    char *view_command = quote_view_invocation(invocation);
    if (view_command && strlen(view_command) < sizeof ledger->view_command)
        memcpy(ledger->view_command, view_command, strlen(view_command));
    free(view_command);
    return GCNSIM_OK;
}

static gcnsim_status open_tallies(struct ledger *ledger, struct file *tallies, gcnsim_error *error) {
    TRY(create_memory_file(tallies, error));
    snprintf(ledger->tally_path, sizeof ledger->tally_path, "/proc/%d/fd/%d", getpid(), tallies->descriptor);
    return GCNSIM_OK;
}

// A test runner may have hidden what the program's processes printed.
static gcnsim_status sum_up(struct checking *checking, struct file *tallies, gcnsim_error *error) {
    TRY(map_file(tallies, error));
    for (const char *line = tallies->bytes, *end = line + tallies->size, *newline;
         (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1)
        add_to_tally(checking, json_loadb(line, (size_t)(newline - line), 0, NULL));
    print_tallied_approximations(stderr, checking);
    size_t warnings = tally_count(checking, "warnings");
    if (warnings)
        fprintf(stderr, "gcnsim: the launches gave %zu warning%s\n", warnings, plural(warnings));
    print_suppressed_count(stderr, "gcnsim: ", checking, "\n");
    return finish_checking(checking, NULL, error);
}

static void remark_on_run(const struct invocation *invocation, const struct ledger *ledger, int outcome) {
    const char *traced_kernel = option_value(invocation, "--trace-kernel");
    bool has_files = false;
    for (unsigned i = 0; i < ledger->option_count; i++)
        has_files |= ledger->options[i].names_file;
    if (!ledger->processes)
        print_safely(stderr, "gcnsim: warning: '%s' never loaded libamdhip64, so nothing was simulated\n",
                     invocation->file);
    else if (has_files && !ledger->launches)
        fputs("gcnsim: warning: no kernel was launched, so no file was written\n", stderr);
    else if (traced_kernel && !ledger->tracing_processes)
        print_safely(stderr,
                     "gcnsim: warning: no trace was written, since no launch fits --trace-kernel %s\n",
                     traced_kernel);
    if (ledger->processes && WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGSEGV)
        fputs("gcnsim: note: the program crashed in host code. Unlike some devices, gcnsim does not let host "
              "code follow a pointer from hipMalloc\n",
              stderr);
}

static gcnsim_status judge(const struct invocation *invocation, const struct ledger *ledger, int outcome,
                           gcnsim_error *error) {
    unsigned long long launches = ledger->launches, failed = ledger->failed_launches;
    bool lacks_test =
        option_value(invocation, "--save-test") && !ledger->saving_processes && !ledger->met_error;
    remark_on_run(invocation, ledger, outcome);
    if (lacks_test)
        fprintf(stderr,
                "gcnsim: error: no test was saved, since none of the %llu launches was the one asked for\n",
                launches);
    *error = (gcnsim_error){""};
    if (failed) {
        fprintf(stderr, "gcnsim: %llu of %llu launch%s failed\n", failed, launches,
                launches == 1 ? "" : "es");
        return GCNSIM_FAULT;
    }
    if (ledger->met_unsupported_code)
        return GCNSIM_UNSUPPORTED;
    if (ledger->met_error || lacks_test)
        return GCNSIM_ERROR;
    if (outcome)
        end_as_program_did(outcome);
    return GCNSIM_OK;
}

static gcnsim_status run_checked(const struct invocation *invocation, struct ledger *ledger, int *outcome,
                                 gcnsim_error *error) {
    struct instrument_options options_given;
    struct checking checking = {0};
    struct file tallies = CLOSED_FILE;
    bool has_failed =
        read_instrument_options(invocation, &options_given, error) ||
        start_checking(&checking, &options_given.checks, error) || open_tallies(ledger, &tallies, error) ||
        run_hip_program(invocation->files, ledger, outcome, error) || sum_up(&checking, &tallies, error);
    close_file(&tallies);
    free_checking(&checking);
    return has_failed ? GCNSIM_ERROR : GCNSIM_OK;
}

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    if (!invocation->file)
        return refuse(error, "no program given; usage: gcnsim exec %s", exec_command.usage);
    TRY(check_options(invocation, error));
    struct ledger *ledger = create_ledger(error);
    if (!ledger)
        return GCNSIM_ERROR;
    int outcome = 0;
    TRY(fill_ledger(invocation, ledger, error));
    TRY(run_checked(invocation, ledger, &outcome, error));
    return judge(invocation, ledger, outcome, error);
}

const struct command exec_command = {
    .name = "exec",
    .summary = "run a HIP program on the simulator",
    .usage = "[options] -- PROGRAM [ARGS...]",
    .options = options,
    .details =
        "The program, and any that it starts, gets gcnsim's libamdhip64 in place of ROCm's.\n"
        "\n"
        "Exit status: 1 if a kernel faulted, trapped, reached the step limit or failed a check; else 3 if\n"
        "there was code that gcnsim cannot execute; else 2 if gcnsim itself failed; else the program's.\n"
        "\n"
        "Examples:\n"
        "  gcnsim exec -- ./my_tests\n"
        "  gcnsim exec --target gfx90a -- ctest --output-on-failure\n"
        "  gcnsim exec --save-test sort.test.yaml --save-launch 12 -- ./my_tests\n",
    .file_is_optional = true,
    .takes_many_files = true,
    .execute = execute,
};
