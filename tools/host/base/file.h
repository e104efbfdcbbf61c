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

// As realpath, but the last component is not resolved, so it may be a link or not exist yet. The caller frees
// the result, which is NULL, with errno set, if the folder cannot be resolved.
char *resolve_folder(const char *path);

// Whether both name one regular file, so that writing to the one would destroy the other. Either may be NULL.
bool names_same_file(const char *path, const char *other);

// Whether the path ends so, in any letter case.
bool has_ending(const char *path, const char *ending);

bool is_yaml_name(const char *path);

enum language { NOT_SOURCE, SOURCE_OPENCL, SOURCE_HIP, SOURCE_LLVM_IR, SOURCE_ASSEMBLY, SOURCE_GLSL };

// The language that the ending of a file's name stands for.
enum language language_of(const char *path);

// The stage that the name of a GLSL file gives, such as "frag" for a.frag or a.frag.glsl; or NULL.
const char *glsl_stage_ending(const char *path);

#define SPIRV_MAGIC 0x07230203U

// Whether the bytes begin as SPIR-V does, in either byte order.
bool is_spirv(const void *bytes, size_t size);

// What follows the last slash.
const char *file_name(const char *path);

#endif
