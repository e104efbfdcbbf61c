// The loader's interface to the rest of the library.
#ifndef SIM_LOADER_CODE_OBJECT_H
#define SIM_LOADER_CODE_OBJECT_H

#include "isa/descriptor.h"
#include "isa/target.h"

#include <gcnsim/code_object.h>

// Hidden arguments that a launch fills in. The loader leaves out any other, which then reads as zero.
enum hidden_kind {
    HIDDEN_GLOBAL_OFFSET_X,
    HIDDEN_GLOBAL_OFFSET_Y,
    HIDDEN_GLOBAL_OFFSET_Z,
    HIDDEN_BLOCK_COUNT_X,
    HIDDEN_BLOCK_COUNT_Y,
    HIDDEN_BLOCK_COUNT_Z,
    HIDDEN_GROUP_SIZE_X,
    HIDDEN_GROUP_SIZE_Y,
    HIDDEN_GROUP_SIZE_Z,
    HIDDEN_REMAINDER_X,
    HIDDEN_REMAINDER_Y,
    HIDDEN_REMAINDER_Z,
    HIDDEN_GRID_DIMS,
    HIDDEN_DYNAMIC_LDS_SIZE,
    HIDDEN_PRIVATE_BASE,
    HIDDEN_SHARED_BASE,
    HIDDEN_QUEUE_PTR,
    HIDDEN_PRINTF_BUFFER,
    HIDDEN_HOSTCALL_BUFFER,
    HIDDEN_HEAP,
    HIDDEN_DEFAULT_QUEUE,
    HIDDEN_COMPLETION_ACTION,
    HIDDEN_MULTIGRID_SYNC,
};

struct hidden_argument {
    enum hidden_kind kind;
    uint32_t offset, size; // inside the kernarg segment; at most 8 bytes
};

// What the metadata says that a kernel needs, or zeros. A launch goes by the descriptor.
struct stated_resources {
    uint32_t lds_size, scratch_size, sgpr_count, vgpr_count;
};

struct gcnsim_kernel {
    // Every parameter lies inside info.kernarg_size. Read a parameter's name, type and read_only through
    // gcnsim_kernel_describe(), which completes them on first use.
    gcnsim_kernel_info info;
    const gcnsim_code_object *object;
    struct descriptor descriptor; // made from amd_kernel_code_t for version 2
    uint64_t descriptor_address;
    struct stated_resources stated;
    const struct hidden_argument *hidden;
    size_t hidden_count;
    // The compiler gathers the constructors of a file's variables into one kernel, and the destructors too.
    bool is_constructor, is_destructor;
};

// A part of the loaded image. Parts are in address order and do not overlap.
struct image_part {
    uint64_t address, size;
    bool writable, executable;
    const char *name; // such as ".rodata"
};

struct image_layout {
    uint64_t size; // from the file's address 0
    const struct image_part *parts;
    size_t part_count;
    uint64_t code_size; // of the executable parts
};

struct variable {
    uint64_t address, size; // in the image
    const char *name;       // its symbol
};

// A retained object stays in memory after it is closed, so that no later object can be mistaken for it by its
// pointer. Each retain needs a release.
void code_object_retain(const gcnsim_code_object *object);
void code_object_release(const gcnsim_code_object *object);
// Keeps the object open until gcnsim_code_object_close is called on the result as well.
gcnsim_code_object *code_object_reopen(const gcnsim_code_object *object);
bool code_object_is_closed(const gcnsim_code_object *object);

const struct isa_target *code_object_target(const gcnsim_code_object *object);
unsigned code_object_version(const gcnsim_code_object *object);

// Returns false if the target has no SRAM ECC, or if the file was built with it off.
bool code_object_uses_sram_ecc(const gcnsim_code_object *object);
// Whether it was built for xnack+, and so runs only where page faults repeat instructions.
bool code_object_needs_xnack(const gcnsim_code_object *object);

const struct image_layout *code_object_image_layout(const gcnsim_code_object *object);

// Debug information is read when it is first needed, by calls that cannot fail. This says whether lines,
// names or types have gone missing there because memory ran out.
bool code_object_ran_out_of_memory(const gcnsim_code_object *object);

// The kernel's parameters, and those of its variables in LDS whose address is certain. NULL without debug
// information.
const struct gcnsim_scope *kernel_launch_scope(const gcnsim_kernel *kernel);

// These take the names that gcnsim_find_kernel takes. Addresses are relative to the image.
gcnsim_status code_object_find_function(const gcnsim_code_object *object, const char *name, uint64_t *address,
                                        const char **plain, gcnsim_error *error);

gcnsim_status code_object_find_variable(const gcnsim_code_object *object, const char *name, uint64_t *address,
                                        uint64_t *size, gcnsim_error *error);

// The global variables in address order. Of those that overlap, only the first is listed.
const struct variable *code_object_variables(const gcnsim_code_object *object, size_t *count);

bool code_object_has_function(const gcnsim_code_object *object, const char *symbol);

// The symbol of the function that starts at an address, or NULL.
const char *code_object_function_starting_at(const gcnsim_code_object *object, uint64_t address);

// Fills zeroed memory of the layout's size with the image, relocated to run at `base`.
gcnsim_status code_object_place(const gcnsim_code_object *object, uint64_t base, uint8_t *image,
                                gcnsim_error *error);

// Does the same for memory from mmap, but may replace its pages with shared copy-on-write ones.
gcnsim_status code_object_place_in_pages(const gcnsim_code_object *object, uint64_t base, uint8_t *pages,
                                         gcnsim_error *error);

#endif
