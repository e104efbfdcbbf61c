// What the readers of DWARF share. All of it needs the object's lock, as use_debug_info takes it.
#ifndef SIM_LOADER_DWARF_INTERNAL_H
#define SIM_LOADER_DWARF_INTERNAL_H

#include "sim/loader/dwarf/debug_info.h"
#include "sim/support/hash_map.h"

#include <dwarf.h>

enum { MAX_SCOPE_DEPTH = 200 };

// The DWARF of one module.
struct debug_info {
    Dwarf *dwarf; // NULL if the module has none
    LIST(struct scope) scopes;
    size_t budget;       // damaged DWARF can describe far more entries and ranges than it has bytes
    struct arena *arena; // holds all that is described
    uint64_t bias;       // from an address in the DWARF to one in the image
    // What has been described so far, by the offset of its entry. Files are keyed by the address of their
    // name.
    struct hash_map types, functions, units, files;
    struct hash_map
        copies; // the out-of-line copy of each inlined function, by the offset of its abstract entry
    // Lists under construction. They are kept here so that a jump out of memory does not leak them.
    LIST(gcnsim_variable) variables;
    LIST(gcnsim_variable_location) locations;
    LIST(gcnsim_code_range) ranges;
    LIST(uint64_t) ids;
    LIST(const gcnsim_scope *) scope_by_dword;
};

#define FOR_EACH_CHILD(info, child, parent)                                                       \
    for (int child##_end = dwarf_child(parent, &(child)); !child##_end && take_from_budget(info); \
         child##_end = dwarf_siblingof(&(child), &(child)))

#define PUSH_OR_JUMP(list, item) (LIST_ADD(list, item) ? (void)0 : jump_out_of_memory())

// debug_info.c

// Leaves use_debug_info, which notes that memory has run out.
__attribute__((noreturn)) void jump_out_of_memory(void);
bool take_from_budget(struct debug_info *info);
// These jump if memory runs out.
void *debug_allocate(struct debug_info *info, size_t count, size_t item_size);
void *debug_copy(struct debug_info *info, const void *items, size_t count, size_t item_size);
__attribute__((format(printf, 2, 3))) char *debug_format(struct debug_info *info, const char *format, ...);
void remember(struct hash_map *map, uint64_t key, void *item);

// The DWARF of the module that holds an address of the image, or NULL.
struct debug_info *debug_info_at(const gcnsim_code_object *object, uint64_t address);

// These also look at the entry's abstract origin and its declaration.
bool follow_attribute(Dwarf_Die *die, unsigned name, Dwarf_Die *result);
Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name); // 0 if there is none
const char *text_attribute(Dwarf_Die *die, unsigned name);  // empty if there is none

// The major version of the clang that made the entry, or 0 for another compiler.
unsigned clang_version(Dwarf_Die *die);

// The line that the line table has for an address of the DWARF.
gcnsim_source_line line_at(struct debug_info *info, Dwarf_Die *unit, uint64_t address);
// The line that a pair of attributes gives, such as DW_AT_call_file and DW_AT_call_line.
gcnsim_source_line line_attribute(struct debug_info *info, Dwarf_Die *die, unsigned file, unsigned line);

// types.c

// The type that an entry's DW_AT_type names; NULL for void.
const gcnsim_source_type *type_of(struct debug_info *info, Dwarf_Die *die);
gcnsim_pointer_space space_numbered(Dwarf_Die *die, uint64_t dwarf_space);

// variables.c

// Returns false for an entry that is no named variable, parameter or template constant.
bool describe_variable(struct debug_info *info, Dwarf_Die *die, gcnsim_variable *variable);
uint64_t variable_id(Dwarf_Die *variable);
bool is_located_in_lds(Dwarf_Die *variable);

// scopes.c

#define KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_"

// Lists the entries that may hold a function's static variables: its own, its abstract one, and that of its
// out-of-line copy. Returns how many there are.
size_t list_entries_of(struct debug_info *info, Dwarf_Die *function, Dwarf_Die entries[3]);
bool is_optimised(Dwarf_Die *function);
// Moves the list of variables under construction to the scope.
void keep_variables(struct debug_info *info, gcnsim_scope *scope);

#endif
