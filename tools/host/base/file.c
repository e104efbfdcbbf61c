#include "host/base/file.h"

#include "host/base/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// A stream is held in memory, and may never end.
enum { STREAM_LIMIT_MIB = 256 };

gcnsim_status create_memory_file(struct file *file, gcnsim_error *error) {
    *file = (struct file){.descriptor = memfd_create("gcnsim", MFD_CLOEXEC)};
    return file->descriptor < 0 ? refuse(error, "cannot make a file in memory: %s", strerror(errno))
                                : GCNSIM_OK;
}

static gcnsim_status read_stream(int stream, const char *path, struct file *file, gcnsim_error *error) {
    TRY(create_memory_file(file, error));
    file->is_stream = true;
    char chunk[65536];
    for (ssize_t size; (size = read(stream, chunk, sizeof chunk)) != 0;) {
        if (size < 0 || !write_fully(file->descriptor, chunk, (size_t)size))
            return refuse(error, "cannot read '%s': %s", path, strerror(errno));
        file->size += (size_t)size;
        if (file->size > (size_t)STREAM_LIMIT_MIB << 20)
            return refuse(error, "'%s' gives more than %d MiB, the limit for a pipe or a device; use a file",
                          path, STREAM_LIMIT_MIB);
    }
    return GCNSIM_OK;
}

gcnsim_status open_file(const char *path, struct file *file, gcnsim_error *error) {
    *file = CLOSED_FILE;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return refuse(error, "cannot open '%s': %s", path, strerror(errno));
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode)) {
        *file = (struct file){.descriptor = descriptor, .size = (size_t)facts.st_size};
        return GCNSIM_OK;
    }
    gcnsim_status status = read_stream(descriptor, path, file, error);
    close(descriptor);
    if (status != GCNSIM_OK)
        close_file(file);
    return status;
}

gcnsim_status map_file(struct file *file, gcnsim_error *error) {
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return refuse(error, "cannot read the file: %s", strerror(errno));
    file->size = (size_t)facts.st_size;
    const char *bytes = file->size ? mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, file->descriptor, 0) : "";
    if (bytes == MAP_FAILED)
        return refuse(error, "cannot read the file: %s", strerror(errno));
    file->bytes = bytes;
    file->is_mapped = file->size > 0;
    return GCNSIM_OK;
}

gcnsim_status read_file_at(const struct file *file, size_t offset, void *data, size_t size,
                           gcnsim_error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file->descriptor, (char *)data + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return refuse(error, "cannot read the file: %s", count ? strerror(errno) : "it is cut short");
        done += (size_t)count;
    }
    return GCNSIM_OK;
}

void close_file(struct file *file) {
    if (file->is_mapped)
        munmap((void *)file->bytes, file->size);
    if (file->descriptor >= 0)
        close(file->descriptor);
    *file = CLOSED_FILE;
}

bool write_fully(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

char *resolve_folder(const char *path) {
    const char *name = file_name(path);
    char *folder = name > path ? format_text("%.*s", (int)(name - path), path) : copy_text(".");
    char *real_folder = realpath(folder, NULL);
    char *resolved = real_folder ? format_text("%s/%s", real_folder, name) : NULL;
    free(folder);
    free(real_folder);
    return resolved;
}

bool names_same_file(const char *path, const char *other) {
    struct stat first, second;
    return path && other && stat(path, &first) == 0 && stat(other, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool has_ending(const char *path, const char *ending) {
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && !strcasecmp(path + length - ending_length, ending);
}

bool is_yaml_name(const char *path) {
    return has_ending(path, ".yaml") || has_ending(path, ".yml");
}

const char *glsl_stage_ending(const char *path) {
    static const char *const stages[] = {"comp", "vert", "frag", "geom",  "tesc",  "tese",  "mesh",
                                         "task", "rgen", "rint", "rahit", "rchit", "rmiss", "rcall"};
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        char ending[16], longer[16];
        snprintf(ending, sizeof ending, ".%s", stages[i]);
        snprintf(longer, sizeof longer, ".%s.glsl", stages[i]);
        if (has_ending(path, ending) || has_ending(path, longer))
            return stages[i];
    }
    return NULL;
}

bool is_spirv(const void *bytes, size_t size) {
    uint32_t first = size >= sizeof first ? (uint32_t)load_bytes(bytes, sizeof first) : 0;
    return first == SPIRV_MAGIC || first == __builtin_bswap32(SPIRV_MAGIC);
}

enum language language_of(const char *path) {
    if (glsl_stage_ending(path) || has_ending(path, ".glsl"))
        return SOURCE_GLSL;
    if (has_ending(path, ".cl"))
        return SOURCE_OPENCL;
    if (has_ending(path, ".hip"))
        return SOURCE_HIP;
    if (has_ending(path, ".ll"))
        return SOURCE_LLVM_IR;
    return has_ending(path, ".s") ? SOURCE_ASSEMBLY : NOT_SOURCE;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
