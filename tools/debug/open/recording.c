#include "debug/open/recording.h"

#include "host/base/file.h"
#include "host/base/schedule.h"
#include "host/base/text.h"
#include "host/options/front_end.h"
#include "host/report/view_command.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Size limits of traces, which are held in memory. The first is small so that the user does not wait long for
// a recording that may not have the step of interest.
#define FIRST_LIMIT "64M"
#define LATER_LIMIT "256M"

enum { EXIT_ERROR = 2, EXIT_UNSUPPORTED = 3 };

struct recording {
    const struct debug_session *session;
    bool is_first;
    struct words options;
    const char *path; // of the trace; NULL keeps it in memory
};

static bool has_word(const struct words *words, const char *word) {
    for (size_t i = 0; i < words->count && strcmp(words->items[i], "--") != 0; i++)
        if (!strcmp(words->items[i], word))
            return true;
    return false;
}

// Runs in the child process. The front end's standard input and output carry the user's commands and their
// results, so the child must not use them.
static _Noreturn void exec_gcnsim(const struct recording *recording, const char *program, char **words) {
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0) {
        perror("gcnsim: error: /dev/null");
        _exit(EXIT_ERROR);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    dup2(nothing, STDIN_FILENO);
    if (!recording->is_first)
        dup2(nothing, STDERR_FILENO);
    if (!recording->is_first || !has_word(&recording->session->command, "--json"))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    execv(program, words);
    fprintf(stderr, "gcnsim: error: cannot run '%s': %s\n", program, strerror(errno));
    _exit(EXIT_ERROR);
}

// Ctrl-C ends the run but not the front end, which then opens what was recorded.
static gcnsim_status run_gcnsim(const struct recording *recording, char **words, int *outcome,
                                gcnsim_error *error) {
    char program[PATH_MAX];
    struct sigaction ignore = {.sa_handler = SIG_IGN}, old;
    TRY(find_beside_program("gcnsim", program, error));
    share_picked_seed(); // each recording must go the same way
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL);
    sigaction(SIGINT, &ignore, &old);
    pid_t child = fork();
    if (child == 0)
        exec_gcnsim(recording, program, words);
    int failure = errno;
    while (child > 0 && waitpid(child, outcome, 0) < 0 && errno == EINTR)
        continue;
    sigaction(SIGINT, &old, NULL);
    return child > 0 ? GCNSIM_OK : refuse(error, "cannot run '%s': %s", program, strerror(failure));
}

static gcnsim_status run_command_words(const struct recording *recording, int *outcome, gcnsim_error *error) {
    const struct words *command = &recording->session->command;
    struct words words = {0};
    add_word(&words, "gcnsim");
    add_word(&words, "%s", command->items[0]);
    for (size_t i = 0; i < recording->options.count; i++)
        add_word(&words, "%s", recording->options.items[i]);
    for (size_t i = 1; i < command->count; i++)
        add_word(&words, "%s", command->items[i]);
    gcnsim_status status = run_gcnsim(recording, words.items, outcome, error);
    free_words(&words);
    return status;
}

static gcnsim_status explain_no_trace(const struct recording *recording, int outcome, gcnsim_error *error) {
    int code = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 0;
    if (WIFSIGNALED(outcome))
        return refuse(error, "the run was ended before it recorded anything: %s",
                      strsignal(WTERMSIG(outcome)));
    if (!recording->is_first)
        return refuse(error, "running '%s' again gave no such launch", recording->session->title);
    if (code != EXIT_ERROR && code != EXIT_UNSUPPORTED)
        return refuse(error, "'%s' made no launch to record", recording->session->title);
    *error = (gcnsim_error){""}; // the child has already printed the cause
    return code == EXIT_ERROR ? GCNSIM_ERROR : GCNSIM_UNSUPPORTED;
}

// Compares with the file's state before the run, since a trace of that name may be left from an earlier run.
static bool was_written(const char *path, const struct stat *before) {
    struct stat now;
    return stat(path, &now) == 0 && now.st_size &&
           (now.st_size != before->st_size ||
            memcmp(&now.st_mtim, &before->st_mtim, sizeof now.st_mtim) != 0);
}

static gcnsim_status record(struct recording *recording, gcnsim_trace **trace, gcnsim_error *error) {
    struct file file = CLOSED_FILE;
    struct stat before = {0};
    int outcome = 0;
    gcnsim_status status = recording->path ? GCNSIM_OK : create_memory_file(&file, error);
    char own_path[64];
    snprintf(own_path, sizeof own_path, "/proc/%d/fd/%d", getpid(), file.descriptor);
    const char *path = recording->path ? recording->path : own_path;
    add_word(&recording->options, "--trace=%s", path);
    stat(path, &before);
    if (setenv(DEBUGGER_VARIABLE, "1", true))
        exit_out_of_memory();
    if (!status)
        status = run_command_words(recording, &outcome, error);
    if (!status)
        status = was_written(path, &before) ? gcnsim_trace_open(path, trace, error)
                                            : explain_no_trace(recording, outcome, error);
    close_file(&file);
    free_words(&recording->options);
    return status;
}

gcnsim_status record_first(const struct debug_session *session, gcnsim_trace **trace, gcnsim_error *error) {
    const struct invocation *invocation = &session->invocation;
    struct recording recording = {
        .session = session, .is_first = true, .path = option_value(invocation, "--trace")};
    if (!recording.path)
        add_word(&recording.options, "--trace-limit=" FIRST_LIMIT);
    for (size_t i = 0; i < invocation->option_count; i++)
        if (starts_with(invocation->options[i].name, "--trace-"))
            add_word(&recording.options, "%s=%s", invocation->options[i].name, invocation->options[i].value);
    gcnsim_status status = record(&recording, trace, error);
    if (has_word(&session->command, "--json"))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    return status;
}

gcnsim_status record_again(const struct debug_session *session, const struct user_position *where,
                           uint64_t first_step, gcnsim_trace **trace, gcnsim_error *error) {
    const char *kernel = option_value(&session->invocation, "--trace-kernel");
    const char *limit = option_value(&session->invocation, "--trace-limit");
    struct recording recording = {.session = session};
    add_word(&recording.options, "--trace-limit=%s", limit ? limit : LATER_LIMIT);
    add_word(&recording.options, "--trace-from=%" PRIu64, first_step);
    if (kernel)
        add_word(&recording.options, "--trace-kernel=%s", kernel);
    if (where->launch)
        add_word(&recording.options, "--trace-launch=%" PRIu64, where->launch);
    if (where->has_workgroup)
        add_word(&recording.options, "--trace-group=%u,%u,%u", where->workgroup[0], where->workgroup[1],
                 where->workgroup[2]);
    return record(&recording, trace, error);
}
