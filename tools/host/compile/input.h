// From the FILE that a user names to a code object.
#ifndef HOST_COMPILE_INPUT_H
#define HOST_COMPILE_INPUT_H

#include <gcnsim/code_object.h>
#include <stdio.h>

struct input_options {
    const char *target; // or NULL
    const char *clang;  // or NULL for the newest on PATH
    const char *const *compiler_flags;
    size_t compiler_flag_count;
    FILE *messages; // for the compiler's; NULL for standard error
};

// Binaries are recognised by content. Source is recognised by its ending, and compiled; the compiler's own
// messages go to standard error.
gcnsim_status open_input(const char *path, const struct input_options *options, gcnsim_code_object **object,
                         gcnsim_error *error);

// The same for content that is in no file. `name` stands for its path.
gcnsim_status open_input_bytes(const char *name, const void *bytes, size_t size,
                               const struct input_options *options, gcnsim_code_object **object,
                               gcnsim_error *error);

#endif
