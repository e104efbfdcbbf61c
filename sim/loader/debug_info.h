// DWARF, read on first use. Damaged DWARF only means that less is known. Callers hold the object's lock.
#ifndef SIM_LOADER_DEBUG_INFO_H
#define SIM_LOADER_DEBUG_INFO_H

#include "sim/loader/object.h"

#include <elfutils/libdw.h>

// Fills in the file, the directory and the line, if they are known.
void debug_find_line(const gcnsim_code_object *object, uint64_t address, gcnsim_location *location);
bool debug_find_function(const gcnsim_code_object *object, uint64_t address, Dwarf_Die *function);
void debug_info_free(struct debug_info *info);

// Fills what the parameters lack from the function's own, if it has as many.
void debug_describe_parameters(struct pool *pool, Dwarf_Die *function, gcnsim_parameter *parameters,
                               size_t count);

#endif
