#include "host/session/shared_results.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/session/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The settings' strings follow it. Each process maps it at another address, so pointers hold offsets.
struct shared_memory {
    size_t own_size; // differs between versions of gcnsim
    struct shared_results results;
    struct exec_settings settings;
};

enum { MOST_TEXTS = 16 + MAX_SUPPRESSION_FILES };

// Lists the settings' string fields, and ends the list with NULL.
static void list_texts(struct exec_settings *settings, const char **texts[MOST_TEXTS]) {
    struct session_options *session = &settings->session;
    const char **const fixed[] = {&settings->target,           &settings->save_path,
                                  &settings->save_kernel,      &settings->view_command,
                                  &settings->journal_path,     &session->checks.list,
                                  &session->checks.draft_path, &session->trace.path,
                                  &session->trace.kernel,      &session->profile.callgrind_path,
                                  &session->profile.lcov_path};
    size_t count = sizeof fixed / sizeof *fixed;
    memcpy((void *)texts, (const void *)fixed, sizeof fixed);
    for (size_t i = 0; i < session->checks.suppression_path_count; i++)
        texts[count++] = &session->checks.suppression_paths[i];
    texts[count] = NULL;
}

// The file has no name, so it cannot be left behind. Other processes open it through this one's descriptor.
gcnsim_status create_shared_results(const struct exec_settings *settings, struct shared_results **results,
                                    gcnsim_error *error) {
    struct file file;
    TRY(create_memory_file(&file, error));
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file.descriptor);
    struct shared_memory start = {sizeof start, .settings = *settings}, *memory = MAP_FAILED;
    const char **texts[MOST_TEXTS];
    list_texts(&start.settings, texts);
    bool is_written = write_fully(file.descriptor, &start, sizeof start);
    for (size_t i = 0; texts[i]; i++) {
        const char *text = *texts[i];
        *texts[i] = text ? (const char *)lseek(file.descriptor, 0, SEEK_CUR) : NULL;
        is_written = is_written && (!text || write_fully(file.descriptor, text, strlen(text) + 1));
    }
    if (is_written)
        memory = mmap(NULL, sizeof start, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0);
    if (memory == MAP_FAILED || setenv(SHARED_RESULTS_VARIABLE, path, true))
        return refuse(error, "cannot share memory with the program: %s", strerror(errno));
    memory->settings = start.settings;
    *results = &memory->results;
    return GCNSIM_OK;
}

gcnsim_status open_shared_results(struct exec_settings *settings, struct shared_results **results,
                                  gcnsim_error *error) {
    const char *path = getenv(SHARED_RESULTS_VARIABLE);
    if (!path)
        return GCNSIM_OK;
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return refuse(error, "cannot report to 'gcnsim exec' through %s: %s", path, strerror(errno));
    off_t size = lseek(file, 0, SEEK_END);
    struct shared_memory *memory = MAP_FAILED;
    if (size >= (off_t)sizeof *memory)
        memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory == MAP_FAILED || memory->own_size != sizeof *memory)
        return refuse(error, "%s does not lead to a running 'gcnsim exec' of this version",
                      SHARED_RESULTS_VARIABLE);
    const char **texts[MOST_TEXTS];
    *settings = memory->settings;
    list_texts(settings, texts);
    for (size_t i = 0; texts[i]; i++)
        *texts[i] = *texts[i] ? (const char *)memory + (uintptr_t)*texts[i] : NULL;
    *results = &memory->results;
    memory->results.processes++;
    return GCNSIM_OK;
}
