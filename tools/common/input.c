#include "common/input.h"

#include "common/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

gcnsim_status open_input(const char *path, const struct input_options *options, gcnsim_code_object **object,
                         gcnsim_error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (file < 0 || fstat(file, &facts))
        return refuse(error, "cannot open '%s': %s", path, strerror(errno));
    size_t size = (size_t)facts.st_size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return refuse(error, "cannot read '%s': it is empty, or not a file", path);
    gcnsim_status status = gcnsim_code_object_open(bytes, size, options->target, object, error);
    munmap(bytes, size);
    if (status != GCNSIM_OK)
        refuse(error, "%s: %s", path, error->message);
    return status;
}
