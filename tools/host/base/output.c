#include "host/base/output.h"

#include "host/base/failure.h"
#include "host/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gcnsim_status refuse_output(const struct output *output, int cause, gcnsim_error *error) {
    return refuse(error, "cannot write '%s': %s", output->path, strerror(cause));
}

static void unlink_path(void *path) {
    unlink(path);
}

static void forget_temporary(struct output *output) {
    remove_cleanup(output->temporary);
    free(output->temporary);
    output->temporary = NULL;
}

// Returns a descriptor, or -1 with errno set.
static int create_temporary(struct output *output) {
    int folder_length = (int)(file_name(output->destination) - output->destination);
    output->temporary = format_text("%.*s.gcnsim-XXXXXX", folder_length, output->destination);
    add_cleanup(unlink_path, output->temporary);
    int descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (descriptor < 0)
        forget_temporary(output);
    return descriptor;
}

static void remove_temporary(struct output *output) {
    if (output->temporary) {
        unlink(output->temporary);
        forget_temporary(output);
    }
}

bool names_standard_output(const char *path) {
    struct stat facts, standard;
    return stat(path, &facts) == 0 && !S_ISCHR(facts.st_mode) && fstat(STDOUT_FILENO, &standard) == 0 &&
           standard.st_dev == facts.st_dev && standard.st_ino == facts.st_ino;
}

bool names_same_output(const char *path, const char *other) {
    if (access(path, F_OK) == 0)
        return names_same_file(path, other);
    char *first = resolve_folder(path), *second = resolve_folder(other);
    bool is_same = first && second && !strcmp(first, second);
    free(first);
    free(second);
    return is_same;
}

gcnsim_status prepare_output(const char *path, struct output *output, gcnsim_error *error) {
    *output = (struct output){.path = path};
    struct stat facts;
    if (stat(path, &facts) == 0) {
        if (S_ISDIR(facts.st_mode))
            return refuse_output(output, EISDIR, error);
        output->is_standard_output = names_standard_output(path);
        if (!output->is_standard_output && access(path, W_OK) != 0)
            return refuse_output(output, errno, error);
        if (output->is_standard_output || !S_ISREG(facts.st_mode))
            return GCNSIM_OK;
        output->mode = facts.st_mode & 0777;
        output->destination = realpath(path, NULL);
    } else if (errno != ENOENT) {
        return refuse_output(output, errno, error);
    } else if (lstat(path, &facts) == 0) {
        return refuse(error, "cannot write '%s': it is a link to a file that does not exist", path);
    } else {
        mode_t mask = umask(0);
        umask(mask);
        output->mode = 0666 & ~mask;
        output->destination = resolve_folder(path);
    }
    int trial = output->destination ? create_temporary(output) : -1;
    if (trial < 0)
        return refuse_output(output, errno, error);
    close(trial);
    remove_temporary(output);
    return GCNSIM_OK;
}

// Closes the descriptor, which may be -1 from a call that has just failed.
static gcnsim_status write_content(const struct output *output, int descriptor, gcnsim_error *error) {
    if (descriptor < 0)
        return refuse_output(output, errno, error);
    // Some file systems have no modes, which is no reason to lose the result.
    if (output->destination)
        (void)fchmod(descriptor, output->mode);
    bool written = write_fully(descriptor, output->parts[0].data, output->parts[0].size) &&
                   write_fully(descriptor, output->parts[1].data, output->parts[1].size);
    int cause = errno;
    if (close(descriptor) != 0)
        return refuse_output(output, errno, error);
    return written ? GCNSIM_OK : refuse_output(output, cause, error);
}

gcnsim_status stage_output(struct output *output, gcnsim_error *error) {
    if (!output->destination)
        return refuse(error, "cannot write '%s': it is not a regular file", output->path);
    return write_content(output, create_temporary(output), error);
}

static gcnsim_status replace_files(struct output *outputs, size_t count, gcnsim_error *error) {
    for (size_t i = 0; i < count; i++)
        if (outputs[i].destination && !outputs[i].temporary)
            TRY(stage_output(&outputs[i], error));
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].destination && rename(outputs[i].temporary, outputs[i].destination) != 0)
            return refuse_output(&outputs[i], errno, error);
        if (outputs[i].temporary)
            forget_temporary(&outputs[i]);
    }
    return GCNSIM_OK;
}

gcnsim_status write_outputs(struct output *outputs, size_t count, gcnsim_error *error) {
    // Streams are written first: they may block, so Ctrl-C must still work.
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].is_standard_output)
            TRY(write_content(&outputs[i], dup(STDOUT_FILENO), error));
        else if (!outputs[i].destination)
            TRY(write_content(&outputs[i], open(outputs[i].path, O_WRONLY | O_CLOEXEC), error));
    }
    // Signals are blocked until no temporary file is left.
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    gcnsim_status status = replace_files(outputs, count, error);
    for (size_t i = 0; i < count; i++)
        remove_temporary(&outputs[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

void free_output(struct output *output) {
    remove_temporary(output);
    free(output->destination);
    output->destination = NULL;
}
