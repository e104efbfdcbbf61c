#include "host/compile/toolchain.h"

#include "host/base/failure.h"
#include "host/base/interruption.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_CLANG_FOR_LIBRARIES = 15, FIRST_CLANG_WITH_VERSION_5_OBJECTS = 18 };

// Returns 0 or an errno value.
static int spawn(char *const *words, const struct file *input, const struct program_result *result,
                 pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input) {
        lseek(input->descriptor, 0, SEEK_SET);
        posix_spawn_file_actions_adddup2(&actions, input->descriptor, STDIN_FILENO);
    } else {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    posix_spawn_file_actions_adddup2(&actions, result->output.descriptor, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, result->messages.descriptor, STDERR_FILENO);
    // While SIGCHLD is ignored, the exit status is lost. A handler is the host program's own, and stays.
    struct sigaction current;
    if (sigaction(SIGCHLD, NULL, &current) == 0 && current.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
    int cause = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static pid_t wait_for(pid_t child, int *outcome) {
    siginfo_t ignored;
    begin_interruptible_wait(child);
    waitid(P_PID, (id_t)child, &ignored, WEXITED | WNOWAIT);
    end_interruptible_wait(child);
    return waitpid(child, outcome, 0);
}

gcnsim_status run_program(const struct words *words, const struct file *input, struct program_result *result,
                          gcnsim_error *error) {
    *result = NO_PROGRAM_RESULT;
    TRY(create_memory_file(&result->output, error));
    TRY(create_memory_file(&result->messages, error));
    pid_t child;
    int outcome, cause = spawn(words->items, input, result, &child);
    if (cause || wait_for(child, &outcome) < 0)
        return refuse(error, "cannot run '%s': %s", words->items[0], strerror(cause ? cause : errno));
    result->succeeded = WIFEXITED(outcome) && WEXITSTATUS(outcome) == 0;
    TRY(map_file(&result->output, error));
    return map_file(&result->messages, error);
}

void free_program_result(struct program_result *result) {
    close_file(&result->output);
    close_file(&result->messages);
}

static gcnsim_status ask_version(struct clang *clang, gcnsim_error *error) {
    struct words words = {0};
    add_word(&words, "%s", clang->program);
    add_word(&words, "-dumpversion");
    struct program_result result;
    gcnsim_status status = run_program(&words, NULL, &result, error);
    if (status == GCNSIM_OK) {
        char text[8] = "";
        memcpy(text, result.output.bytes, min_u64(result.output.size, sizeof text - 1));
        clang->version = (int)strtol(text, NULL, 10);
    }
    free_program_result(&result);
    free_words(&words);
    return status;
}

// N for "clang-N", else 0.
static int version_in_name(const char *name) {
    static const char prefix[] = "clang-";
    if (strncmp(name, prefix, strlen(prefix)) != 0 || !isdigit((unsigned char)name[strlen(prefix)]))
        return 0;
    char *end;
    long version = strtol(name + strlen(prefix), &end, 10);
    return *end || version > INT_MAX ? 0 : (int)version;
}

static void find_newer_clang_in(const char *folder, struct clang *newest) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int version = version_in_name(entry->d_name);
        if (version <= newest->version)
            continue;
        struct clang candidate = {.version = version};
        snprintf(candidate.program, sizeof candidate.program, "%s/%s", folder, entry->d_name);
        if (access(candidate.program, X_OK) == 0)
            *newest = candidate;
    }
    closedir(listing);
}

gcnsim_status find_clang(const char *chosen, struct clang *clang, gcnsim_error *error) {
    *clang = (struct clang){.program = "clang"};
    if (chosen) {
        snprintf(clang->program, sizeof clang->program, "%s", chosen);
        return ask_version(clang, error);
    }
    const char *path = getenv("PATH");
    char *folders = copy_text(path ? path : "/usr/bin");
    bool has_plain_clang = ask_version(clang, error) == GCNSIM_OK;
    for (char *rest = folders; rest;)
        find_newer_clang_in(strsep(&rest, ":"), clang);
    free(folders);
    if (!has_plain_clang && !clang->version)
        return refuse(
            error, "source needs clang, and there is none on PATH; install clang-22 and lld-22, or name one "
                   "with --clang");
    return GCNSIM_OK;
}

static bool has_library(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s.bc", folder, name) < (int)sizeof path &&
           access(path, R_OK) == 0;
}

static gcnsim_status find_library_folder(char folder[PATH_MAX], gcnsim_error *error) {
    const char *chosen = getenv("HIP_DEVICE_LIB_PATH"); // clang's own variable for this folder
    if (chosen && *chosen) {
        snprintf(folder, PATH_MAX, "%s", chosen);
        return has_library(folder, "opencl")
                   ? GCNSIM_OK
                   : refuse(error,
                            "HIP_DEVICE_LIB_PATH is '%s', which does not hold the device libraries "
                            "(opencl.bc); unset it to use those of rocm-device-libs",
                            chosen);
    }
    glob_t found;
    glob("{/usr/lib/*,/usr/lib,/usr/lib64,/usr/lib/llvm-*/lib/clang/*,/opt/rocm}/amdgcn/bitcode/opencl.bc",
         GLOB_BRACE, NULL, &found);
    const char *library = found.gl_pathc ? found.gl_pathv[0] : NULL;
    gcnsim_status status = GCNSIM_OK;
    if (library)
        snprintf(folder, PATH_MAX, "%.*s", (int)(file_name(library) - library - 1), library);
    else
        status = refuse(error,
                        "source needs the device libraries, which were not found; install rocm-device-libs, "
                        "or set HIP_DEVICE_LIB_PATH to the folder of opencl.bc");
    globfree(&found);
    return status;
}

// Device libraries that are older than a processor lack its version file, so a close relative's is used.
static const char *fallback_isa_version(const char *processor) {
    static const char *const relatives[][2] = {
        {"gfx942", "940"}, {"gfx950", "940"}, {"gfx9-4-generic", "940"}, {"gfx9-generic", "900"}};
    for (size_t i = 0; i < COUNT_OF(relatives); i++)
        if (!strcmp(processor, relatives[i][0]))
            return relatives[i][1];
    return "";
}

gcnsim_status add_device_libraries(struct words *words, const struct clang *clang, const char *processor,
                                   bool for_hip, bool for_version_4, gcnsim_error *error) {
    if (clang->version < FIRST_CLANG_FOR_LIBRARIES)
        return refuse(
            error,
            "'%s' is too old for the device libraries, or is not clang (its version is %d); install "
            "clang-22 and lld-22, or name a newer one with --clang",
            clang->program, clang->version);
    char folder[PATH_MAX], isa[64];
    TRY(find_library_folder(folder, error));
    snprintf(isa, sizeof isa, "oclc_isa_version_%s", processor + strlen("gfx"));
    if (!has_library(folder, isa))
        snprintf(isa, sizeof isa, "oclc_isa_version_%s", fallback_isa_version(processor));
    if (!has_library(folder, isa))
        return refuse(error, "the device libraries in '%s' do not cover %s", folder, processor);

    const char *abi = for_version_4 || clang->version < FIRST_CLANG_WITH_VERSION_5_OBJECTS
                          ? "oclc_abi_version_400"
                          : "oclc_abi_version_500";
    const char *names[] = {for_hip ? "hip" : "opencl",
                           "ocml",
                           "ockl",
                           for_hip ? "oclc_correctly_rounded_sqrt_on" : "oclc_correctly_rounded_sqrt_off",
                           "oclc_daz_opt_off",
                           "oclc_finite_only_off",
                           "oclc_unsafe_math_off",
                           "oclc_wavefrontsize64_on",
                           isa,
                           abi};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!has_library(folder, names[i]))
            continue; // later releases have fewer of the oclc switches
        add_word(words, "-Xclang");
        add_word(words, "-mlink-builtin-bitcode");
        add_word(words, "-Xclang");
        add_word(words, "%s/%s.bc", folder, names[i]);
    }
    return GCNSIM_OK;
}
