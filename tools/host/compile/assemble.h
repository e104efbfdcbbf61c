// Assembling a user's file in this process.
#ifndef HOST_COMPILE_ASSEMBLE_H
#define HOST_COMPILE_ASSEMBLE_H

#include "host/base/file.h"

#include <gcnsim/assembler.h>
#include <stdio.h>

// Prints as compilers do: the position and the message, then the source line with a caret under the column.
void print_diagnostic(FILE *stream, const char *path, const gcnsim_diagnostic *diagnostic);

// On success `code` is a mapped relocatable object, which the caller closes. Errors and warnings go to
// standard error. GCNSIM_UNSUPPORTED prints nothing, and leaves in `error` what it is that needs clang.
gcnsim_status assemble_file(const char *path, const struct file *source, const char *target,
                            struct file *code, gcnsim_error *error);

#endif
