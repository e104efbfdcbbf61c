// Opening a code object by its path.
#include "sim/support/error.h"

#include <fcntl.h>
#include <gcnsim/code_object.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static gcnsim_status open_descriptor(int file, const char *target, gcnsim_code_object **object,
                                     gcnsim_error *error) {
    struct stat facts;
    if (file < 0 || fstat(file, &facts) != 0)
        return fail(error, GCNSIM_ERROR, "%m");
    if (!S_ISREG(facts.st_mode) || !facts.st_size)
        return fail(error, GCNSIM_ERROR, "it is empty, or no regular file");
    void *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return fail(error, GCNSIM_ERROR, "%m");
    gcnsim_status status = gcnsim_code_object_open(bytes, (size_t)facts.st_size, target, object, error);
    munmap(bytes, (size_t)facts.st_size);
    return status;
}

gcnsim_status gcnsim_code_object_open_file(const char *path, const char *target, gcnsim_code_object **object,
                                           gcnsim_error *error) {
    gcnsim_error cause;
    *object = NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    gcnsim_status status = open_descriptor(file, target, object, &cause);
    if (file >= 0)
        close(file);
    return status ? fail(error, status, "%.200s: %s", path, cause.message) : GCNSIM_OK;
}
