// What the compiler's options mean for each kind of input.
#ifndef HOST_COMPILE_FLAGS_H
#define HOST_COMPILE_FLAGS_H

#include "host/base/allocate.h"
#include "host/base/file.h"
#include "host/compile/input.h"

#include <gcnsim/assembler.h>

// Whether the name ends in .S, so that -D is for the preprocessor.
bool is_preprocessed(const char *path);

// The symbols that -D defines in assembly, less those that a later -U removes. It starts as zeros.
struct defined_symbols {
    LIST(gcnsim_assembly_symbol);
};

gcnsim_status read_defined_symbols(const struct input_options *options, struct defined_symbols *symbols,
                                   gcnsim_error *error);
void free_defined_symbols(struct defined_symbols *symbols);

// Prints a warning for each option that means nothing for this input. NOT_SOURCE stands for machine code.
void warn_of_unused_flags(const char *path, enum language language, bool is_by_clang,
                          const struct input_options *options);

#endif
