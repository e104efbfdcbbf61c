#include "cli/run/program.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/installation.h"
#include "host/session/environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void set_variable(const char *name, const char *value) {
    if (setenv(name, value, true))
        exit_out_of_memory();
}

static void prepend_to_variable(const char *name, const char *item) {
    const char *rest = getenv(name);
    if (rest && strstr(rest, item))
        return;
    char *value = format_text("%s%s%s", item, rest && *rest ? ":" : "", rest ? rest : "");
    set_variable(name, value);
    free(value);
}

// A runtime that was built with ASan or TSan needs its library to come first in the program.
static void preload_sanitizer(void) {
    Dl_info library;
    void *function = dlsym(RTLD_DEFAULT, "__asan_init");
    if (!function)
        function = dlsym(RTLD_DEFAULT, "__tsan_init");
    if (function && dladdr(function, &library) && strstr(library.dli_fname, ".so"))
        prepend_to_variable("LD_PRELOAD", library.dli_fname);
}

// The variables that will name the file hold lists with colons between the paths.
static gcnsim_status find_for_variable(const char *build_folder, const char *name, char path[PATH_MAX],
                                       gcnsim_error *error) {
    if (find_installed(build_folder, name, path, error) != GCNSIM_OK)
        return refuse(error, "gcnsim's runtime is not installed: %s", error->message);
    return strchr(path, ':')
               ? refuse(error, "the dynamic linker cannot take '%s', since the path has a colon", path)
               : GCNSIM_OK;
}

static gcnsim_status redirect_hip(gcnsim_error *error) {
    char path[PATH_MAX];
    TRY(find_for_variable("hip", "redirect.so", path, error));
    prepend_to_variable("LD_AUDIT", path);
    // With LD_AUDIT, glibc sets thread-local storage aside before it knows what libraries need.
    prepend_to_variable("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=8192");
    path[file_name(path) - path] = '\0';
    set_variable(FOLDER_VARIABLE, path);
    return GCNSIM_OK;
}

// Makes gcnsim's driver the only one. Mesa's layer that orders devices, and its presentation through DRI3,
// would ask the display server for a real GPU.
static gcnsim_status redirect_vulkan(gcnsim_error *error) {
    static const char *const other_drivers[] = {"VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT",
                                                "VK_LOADER_DRIVERS_DISABLE"};
    char path[PATH_MAX];
    TRY(find_for_variable("vulkan", "vulkan_icd.json", path, error));
    set_variable("VK_DRIVER_FILES", path);
    set_variable("VK_ICD_FILENAMES", path);
    for (size_t i = 0; i < COUNT_OF(other_drivers); i++)
        unsetenv(other_drivers[i]);

    set_variable("NODEVICE_SELECT", "1");
    set_variable("MESA_VK_WSI_DEBUG", "sw");
    return GCNSIM_OK;
}

static _Noreturn void become_program(char **words, const sigset_t *mask, struct shared_results *shared) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(words[0], words);
    shared->start_failure = errno;
    _exit(EXIT_FAILURE);
}

// A signal that a process sends here is meant for the program. One from the terminal has reached it already.
static gcnsim_status run_to_end(char **words, struct shared_results *shared, int *outcome,
                                gcnsim_error *error) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t signals, mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &mask);
    pid_t child = fork();
    if (child == 0)
        become_program(words, &mask, shared);
    if (child < 0)
        shared->start_failure = errno;
    for (siginfo_t received; child > 0 && waitpid(child, outcome, WNOHANG) == 0;)
        if (sigwaitinfo(&signals, &received) > 0 && received.si_signo != SIGCHLD && received.si_code <= 0)
            kill(child, received.si_signo);
    if (shared->start_failure)
        return refuse(error, "cannot run '%s': %s", words[0], strerror(shared->start_failure));
    return GCNSIM_OK;
}

gcnsim_status run_simulated_program(char **words, struct shared_results *shared, int *outcome,
                                    gcnsim_error *error) {
    TRY(redirect_hip(error));
    TRY(redirect_vulkan(error));
    preload_sanitizer();
    return run_to_end(words, shared, outcome, error);
}

_Noreturn void end_as_program_did(int outcome) {
    if (WIFSIGNALED(outcome)) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, WTERMSIG(outcome));
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); // the program's core dump is the one to keep
        signal(WTERMSIG(outcome), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        raise(WTERMSIG(outcome));
    }
    exit(WIFSIGNALED(outcome) ? 128 + WTERMSIG(outcome) : WEXITSTATUS(outcome));
}
