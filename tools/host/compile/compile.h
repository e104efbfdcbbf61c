// Turning source into a code object: assembly in this process where it can be, and the rest with clang.
// What passes between the steps stays in memory.
#ifndef HOST_COMPILE_COMPILE_H
#define HOST_COMPILE_COMPILE_H

#include "host/base/file.h"
#include "host/compile/input.h"

// `source` is the mapped content of `path`. On success `code` is mapped, and the caller closes it.
gcnsim_status compile(const char *path, const struct file *source, const struct input_options *options,
                      struct file *code, gcnsim_error *error);

// The same for HIP under any name. If `source` is a stream, no file need have that name.
gcnsim_status compile_hip(const char *name, const struct file *source, const struct input_options *options,
                          struct file *code, gcnsim_error *error);

// The same for assembly under any name. The result is relocatable, even where clang makes it.
gcnsim_status assemble_source(const char *path, const struct file *source,
                              const struct input_options *options, struct file *code, gcnsim_error *error);

#endif
