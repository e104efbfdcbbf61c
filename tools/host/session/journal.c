#include "host/session/journal.h"

#include "host/base/failure.h"
#include "sim/support/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

// Each line is one write to a file that is open for appending, so lines of several processes never mix.
gcnsim_status write_to_journal(const char *path, const char *key, json_t *value, gcnsim_error *error) {
    json_t *line = json_pack("{s:i, s:f, s:o}", "pid", getpid(), "time", clock_seconds(), key, value);
    char *text = must_exist(json_dumps(line, JSON_COMPACT));
    gcnsim_status status = GCNSIM_OK;
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0 || writev(file, (struct iovec[]){{text, strlen(text)}, {"\n", 1}}, 2) < 0)
        status = refuse(error, "cannot send the findings to 'gcnsim exec': %s", strerror(errno));
    if (file >= 0)
        close(file);
    free(text);
    json_decref(line);
    return status;
}

static int rank(gcnsim_status status) {
    return status == GCNSIM_OK ? 0 : status == GCNSIM_ERROR ? 1 : status == GCNSIM_UNSUPPORTED ? 2 : 3;
}

gcnsim_status worse_status(gcnsim_status a, gcnsim_status b) {
    return rank(b) > rank(a) ? b : a;
}

static gcnsim_status status_in(const json_t *object) {
    const char *name = json_string_value(json_object_get(object, "status"));
    for (gcnsim_status status = GCNSIM_OK; name && status <= GCNSIM_INTERRUPTED; status++)
        if (!strcmp(name, gcnsim_status_name(status)))
            return status;
    return GCNSIM_OK;
}

// `start` is the process's first line.
static void add_to_process(json_t *start, const json_t *line) {
    json_t *process = json_object_get(start, "process"), *finding = json_object_get(line, "finding");
    double seconds =
        json_real_value(json_object_get(line, "time")) - json_real_value(json_object_get(start, "time"));
    json_object_set_new(process, "seconds", json_real(seconds));
    json_object_update(process, json_object_get(line, "end"));
    if (!finding)
        return;
    gcnsim_status status = worse_status(status_in(process), status_in(finding));
    json_object_set_new(process, "status", json_string(gcnsim_status_name(status)));
    json_array_append(json_object_get(process, "findings"), finding);
}

json_t *read_journal(const struct file *journal, struct checking *checking) {
    json_t *processes = json_array(), *starts = json_object();
    for (const char *text = journal->bytes, *end = text + journal->size, *newline;
         (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1) {
        json_t *line = json_loadb(text, (size_t)(newline - text), 0, NULL);
        json_t *command = json_object_get(line, "command");
        char pid[24];
        snprintf(pid, sizeof pid, "%lld", (long long)json_integer_value(json_object_get(line, "pid")));
        if (command) {
            json_t *process = json_pack("{s:O, s:s, s:[]}", "command", command, "status", "ok", "findings");
            json_array_append_new(processes, process);
            json_object_set(line, "process", process);
            json_object_set(starts, pid, line);
        }
        add_to_tally(checking, json_incref(json_object_get(line, "tally")));
        if (json_object_get(starts, pid))
            add_to_process(json_object_get(starts, pid), line);
        json_decref(line);
    }
    json_decref(starts);
    return processes;
}
