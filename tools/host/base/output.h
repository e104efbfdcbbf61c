// Output files, which are written completely or not at all. Each is written to a temporary file, and the
// files are renamed once all of them are complete.
#ifndef HOST_BASE_OUTPUT_H
#define HOST_BASE_OUTPUT_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct output {
    const char *path; // as the user gave it
    struct {
        const void *data;
        size_t size;
    } parts[2]; // the content; set any time before write_outputs

    char *destination; // the absolute path, with links followed; NULL for a stream
    char *temporary;
    mode_t mode;
    bool is_standard_output;
};

// A terminal or /dev/null does not count, since nothing reads it as one document.
bool names_standard_output(const char *path);

// Whether both lead to one regular file, which need not exist yet.
bool names_same_output(const char *path, const char *other);

// Finds out, before the work that makes the content, whether the file can be written. It changes nothing.
gcnsim_status prepare_output(const char *path, struct output *output, gcnsim_error *error);

// Writes a regular file's content to its temporary file now, so that the caller need not keep the content
// until write_outputs.
gcnsim_status stage_output(struct output *output, gcnsim_error *error);

gcnsim_status write_outputs(struct output *outputs, size_t count, gcnsim_error *error);
void free_output(struct output *output);

#endif
