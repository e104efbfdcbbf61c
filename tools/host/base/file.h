// Reading the files that users name.
#ifndef HOST_BASE_FILE_H
#define HOST_BASE_FILE_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stddef.h>

struct file {
    int descriptor;
    size_t size;
    bool is_stream;    // a pipe or a device, whose content was read ahead
    const char *bytes; // after map_file
    bool is_mapped;
};

#define CLOSED_FILE ((struct file){.descriptor = -1, .bytes = ""})

gcnsim_status open_file(const char *path, struct file *file, gcnsim_error *error);

// An empty file that has no name, and so cannot be left behind.
gcnsim_status create_memory_file(struct file *file, gcnsim_error *error);

// Sets `bytes` and `size` to the file's whole content as it is now.
gcnsim_status map_file(struct file *file, gcnsim_error *error);

gcnsim_status read_file_at(const struct file *file, size_t offset, void *data, size_t size,
                           gcnsim_error *error);

// Does nothing to a closed file.
void close_file(struct file *file);

// False, with errno set, if not all of it could be written.
bool write_fully(int descriptor, const void *data, size_t size);

// As realpath, but the last name is kept as it is, so it may be a link or not exist yet.
char *resolve_folder(const char *path);

// Whether both name one regular file, so that writing to the one would destroy the other. Either may be NULL.
bool names_same_file(const char *path, const char *other);

// In any letter case.
bool has_ending(const char *path, const char *ending);

bool is_yaml_name(const char *path);

// What follows the last slash.
const char *file_name(const char *path);

#endif
