#include "host/compile/input.h"

#include "host/base/failure.h"
#include "host/compile/compile.h"
#include "host/compile/flags.h"

#include <gcnsim/shader.h>
#include <gcnsim/trace.h>
#include <string.h>

static gcnsim_status open_content(const char *path, struct file *file, const struct input_options *options,
                                  gcnsim_code_object **object, gcnsim_error *error) {
    TRY(map_file(file, error));
    if (!file->size)
        return refuse(error, "the file is empty");
    if (gcnsim_is_binary(file->bytes, file->size)) {
        warn_of_unused_flags(path, NOT_SOURCE, false, options);
        return gcnsim_code_object_open(file->bytes, file->size, options->target, object, error);
    }
    if (is_spirv(file->bytes, file->size) || language_of(path) == SOURCE_GLSL)
        return refuse(
            error, "this is GLSL or SPIR-V, which needs a regular file and cannot stand beside machine code");
    if (is_yaml_name(path))
        return refuse(error, "this is no code; 'gcnsim test' runs test files");
    if (gcnsim_is_trace(file->bytes, file->size))
        return refuse(error, "this is a trace; 'gcnsim debug', 'view' and 'trace' read those");
    // Every program has a zero byte, in its s_endpgm if nowhere else, and no text has.
    bool may_be_code = language_of(path) == NOT_SOURCE && memchr(file->bytes, 0, file->size);
    if (may_be_code && options->target) {
        warn_of_unused_flags(path, NOT_SOURCE, false, options);
        return gcnsim_code_object_from_code(file->bytes, file->size, options->target, object, error);
    }
    if (language_of(path) == NOT_SOURCE)
        return refuse(error,
                      "this is not a code object, an offload bundle or a host binary, and its name does not "
                      "end in .cl, .hip, .ll, .s, .comp, .vert or .frag as that of source does%s",
                      may_be_code ? "; raw code needs a target" : "");
    struct file code;
    TRY(compile(path, file, options, &code, error));
    gcnsim_status status = gcnsim_code_object_open(code.bytes, code.size, NULL, object, error);
    close_file(&code);
    return status;
}

gcnsim_status open_input_bytes(const char *name, const void *bytes, size_t size,
                               const struct input_options *options, gcnsim_code_object **object,
                               gcnsim_error *error) {
    struct file file;
    TRY(create_memory_file(&file, error));
    file.is_stream = true;
    gcnsim_status status = write_fully(file.descriptor, bytes, size)
                               ? open_content(name, &file, options, object, error)
                               : refuse(error, "out of memory for a copy of it");
    close_file(&file);
    if (status != GCNSIM_OK)
        refuse(error, "%s: %s", name, error->message);
    return status;
}

gcnsim_status open_input(const char *path, const struct input_options *options, gcnsim_code_object **object,
                         gcnsim_error *error) {
    struct file file;
    TRY(open_file(path, &file, error));
    gcnsim_status status = open_content(path, &file, options, object, error);
    close_file(&file);
    if (status != GCNSIM_OK)
        refuse(error, "%s: %s", path, error->message);
    return status;
}
