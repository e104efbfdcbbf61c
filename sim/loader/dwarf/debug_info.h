// Reads DWARF on first use. Damaged DWARF is no error; it only gives less information. Call the debug_
// functions only from within use_debug_info.
#ifndef SIM_LOADER_DWARF_DEBUG_INFO_H
#define SIM_LOADER_DWARF_DEBUG_INFO_H

#include "sim/loader/object.h"

#include <elfutils/libdw.h>
#include <gcnsim/debug_info.h>

// Calls `use` with the object's lock held, unless memory has run out in such a call. `use` returns whether it
// found all that it sought.
void use_debug_info(const gcnsim_code_object *object,
                    bool (*use)(const gcnsim_code_object *object, void *context), void *context);

// Fills in the file, the directory and the line, and returns whether they are known.
bool debug_find_line(const gcnsim_code_object *object, uint64_t address, gcnsim_location *location);
// An instruction that the optimiser has merged from several places in the source has no column.
bool debug_has_column(const gcnsim_code_object *object, uint64_t address);
bool debug_find_function(const gcnsim_code_object *object, uint64_t address, Dwarf_Die *function);
bool debug_is_from_triton(const gcnsim_code_object *object, uint64_t address);
void debug_info_free(struct debug_info *info);

// Fills in the names and types that the parameters lack, if the function has the same number of parameters.
void debug_describe_parameters(struct arena *arena, Dwarf_Die *function, gcnsim_parameter *parameters,
                               size_t count);

#endif
