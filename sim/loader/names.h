// Names of kernels and of types.
#ifndef SIM_LOADER_NAMES_H
#define SIM_LOADER_NAMES_H

#include "sim/support/arena.h"

#include <gcnsim/code_object.h>

enum { MAX_NAME_LENGTH = 65536 };

// Returns the demangled name without its parameters, or the symbol itself if it cannot be demangled.
const char *plain_name(struct arena *arena, const char *symbol);

// Takes the type, and whether a pointee is const, from a spelling such as "float4*" or "short const*".
void apply_type_name(gcnsim_parameter *parameter, const char *text);

// Sets the type, unless a value of the parameter's size cannot have it.
void apply_type(gcnsim_parameter *parameter, gcnsim_type type, uint64_t components);

// Fills in the types that the parameters lack from a mangled symbol, if it has the same number of parameters.
void apply_signature(struct arena *arena, const char *symbol, gcnsim_parameter *parameters, size_t count);

#endif
