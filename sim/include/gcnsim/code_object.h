// A code object as read from a file: its kernels, their arguments, and its source lines.
// Addresses are the file's own, as a disassembly shows them. Strings live as long as the code object.
#ifndef GCNSIM_CODE_OBJECT_H
#define GCNSIM_CODE_OBJECT_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gcnsim_code_object gcnsim_code_object;
typedef struct gcnsim_kernel gcnsim_kernel;

typedef enum gcnsim_parameter_kind {
    GCNSIM_PARAMETER_VALUE,
    GCNSIM_PARAMETER_BUFFER,
    GCNSIM_PARAMETER_LOCAL, // a pointer to dynamic LDS
    GCNSIM_PARAMETER_IMAGE,
    GCNSIM_PARAMETER_SAMPLER,
    GCNSIM_PARAMETER_OTHER, // a pipe or a queue
} gcnsim_parameter_kind;

typedef enum gcnsim_type {
    GCNSIM_TYPE_UNKNOWN,
    GCNSIM_TYPE_U8,
    GCNSIM_TYPE_I8,
    GCNSIM_TYPE_U16,
    GCNSIM_TYPE_I16,
    GCNSIM_TYPE_U32,
    GCNSIM_TYPE_I32,
    GCNSIM_TYPE_U64,
    GCNSIM_TYPE_I64,
    GCNSIM_TYPE_F16,
    GCNSIM_TYPE_F32,
    GCNSIM_TYPE_F64,
    GCNSIM_TYPE_BF16,
    GCNSIM_TYPE_FP8_OCP,  // E4M3, with no infinity
    GCNSIM_TYPE_BF8_OCP,  // E5M2
    GCNSIM_TYPE_FP8_FNUZ, // E4M3 with a bias of 8, no infinity, and NaN in place of -0
    GCNSIM_TYPE_BF8_FNUZ, // E5M2 with a bias of 16, likewise
} gcnsim_type;

// An argument that the caller supplies. The launch fills in hidden arguments itself.
typedef struct gcnsim_parameter {
    gcnsim_parameter_kind kind;
    const char *name;       // or NULL
    const char *type_name;  // as the source spells it, or NULL
    gcnsim_type type;       // of the value or of what it points to; of one component, for a vector
    uint32_t components;    // 4 for float4; 1 for a scalar or an unknown type
    uint32_t offset, size;  // in the kernarg segment
    uint32_t pointee_align; // of a local pointer
    bool read_only;
} gcnsim_parameter;

typedef struct gcnsim_kernel_info {
    const char *name;       // the symbol
    const char *plain_name; // demangled, without its parameter list
    uint64_t entry;
    bool has_metadata; // without it there are no parameters, and the launch packs what it is given
    const gcnsim_parameter *parameters;
    size_t parameter_count;
    uint32_t kernarg_size;
    uint32_t lds_size;
    uint32_t scratch_size; // per work-item
    bool uses_dynamic_stack;
    uint32_t required_block[3];                // zeros if the kernel takes any
    uint32_t max_block_size;                   // in work-items
    bool uniform_blocks;                       // the grid must be a multiple of the block
    const gcnsim_parameter *hidden_parameters; // what the launch fills in, named as the metadata does
    size_t hidden_parameter_count;
} gcnsim_kernel_info;

typedef struct gcnsim_location {
    const char *function; // or NULL
    uint64_t function_offset;
    const char *file; // or NULL
    uint32_t line;
    const char *directory; // where the compiler ran, which a relative `file` starts from
} gcnsim_location;

typedef struct gcnsim_file_info {
    const char *target_id; // what the code was built for, with any features: "gfx90a:xnack-"
    unsigned version;      // of the code-object format; 0 if the file is not for HSA
    bool is_relocatable;
    const char *const *bundled_targets; // all that a bundle or a host binary offers
    size_t bundled_target_count;
    const char *const *undefined_symbols; // code that refers to one can be listed, but not launched
    size_t undefined_symbol_count;
} gcnsim_file_info;

// Reads a code object, an offload bundle or a host binary, and keeps its own copy of what it needs.
// `target` may be NULL; it picks from a bundle, and must otherwise be the file's.
gcnsim_status gcnsim_code_object_open(const void *bytes, size_t size, const char *target,
                                      gcnsim_code_object **object, gcnsim_error *error);
gcnsim_status gcnsim_code_object_open_file(const char *path, const char *target, gcnsim_code_object **object,
                                           gcnsim_error *error);
// An object may be closed before the simulators that ran it, and its bare waves go on working. A simulator
// frees the object's code and variables when it next loads another object. `object` may be NULL.
void gcnsim_code_object_close(gcnsim_code_object *object);

// Whether the bytes begin like a code object, an offload bundle or a host binary.
bool gcnsim_is_binary(const void *bytes, size_t size);

// The processors that gcnsim simulates, from index 0; NULL after the last.
const char *gcnsim_target_at(size_t index);

// GCNSIM_UNSUPPORTED for a real processor that gcnsim does not simulate, GCNSIM_ERROR for an unknown name.
gcnsim_status gcnsim_check_target(const char *target, gcnsim_error *error);
// Whether both name one processor that is simulated, with no feature on in one and off in the other.
bool gcnsim_targets_agree(const char *one, const char *other);

const char *gcnsim_code_object_target(const gcnsim_code_object *object);
const gcnsim_file_info *gcnsim_code_object_describe(const gcnsim_code_object *object);
size_t gcnsim_kernel_count(const gcnsim_code_object *object);
const gcnsim_kernel *gcnsim_kernel_at(const gcnsim_code_object *object, size_t index);

// Finds a kernel by its mangled or plain name; NULL asks for the only one. Returns GCNSIM_UNSUPPORTED if the
// file has no kernels. The kernel lasts as long as the code object.
gcnsim_status gcnsim_find_kernel(const gcnsim_code_object *object, const char *name,
                                 const gcnsim_kernel **kernel, gcnsim_error *error);
const gcnsim_kernel_info *gcnsim_kernel_describe(const gcnsim_kernel *kernel);

// Finds the function and source line of an address. In code that was inlined from a library's header, the
// line is that of the user's own call.
gcnsim_location gcnsim_locate(const gcnsim_code_object *object, uint64_t address);

#ifdef __cplusplus
}
#endif

#endif
