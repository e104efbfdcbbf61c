// Assembling a user's file in this process.
#ifndef HOST_COMPILE_ASSEMBLE_H
#define HOST_COMPILE_ASSEMBLE_H

#include "host/base/file.h"
#include "host/compile/input.h"

#include <gcnsim/assembler.h>
#include <stdio.h>

// Prints as compilers do: the position and the message, then the source line with a caret under the column.
// Notes follow for the macros and includes that led there.
void print_diagnostic(FILE *stream, const gcnsim_diagnostic *diagnostic);

// gcnsim_assemble, with the target, -D and -I from `input`, and with included files read from the disk.
gcnsim_status assemble_text(const char *text, size_t text_size, gcnsim_assembly_options options,
                            const struct input_options *input, uint8_t **bytes, size_t *size,
                            gcnsim_error *error);

// What assembly that gave GCNSIM_UNSUPPORTED asks of clang.
struct clang_need {
    gcnsim_assembler_need kind;
    const char *processor;
};

// On success `code` is a mapped relocatable object, which the caller closes. Errors and warnings go to
// standard error. GCNSIM_UNSUPPORTED prints nothing, and leaves its cause in `error`.
gcnsim_status assemble_file(const char *path, const struct file *source, const struct input_options *input,
                            struct file *code, struct clang_need *need, gcnsim_error *error);

#endif
