// What a compiler's debug information says of the source: scopes, variables and types. It comes from a code
// object or from a trace, and lasts as long as that does.
#ifndef GCNSIM_DEBUG_INFO_H
#define GCNSIM_DEBUG_INFO_H

#include <gcnsim/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gcnsim_type_kind {
    GCNSIM_KIND_OPAQUE, // a function, or a type that is only declared
    GCNSIM_KIND_SIGNED,
    GCNSIM_KIND_UNSIGNED,
    GCNSIM_KIND_FLOAT,
    GCNSIM_KIND_BFLOAT,
    GCNSIM_KIND_BOOL,
    GCNSIM_KIND_ENUM,
    GCNSIM_KIND_POINTER,
    GCNSIM_KIND_REFERENCE,
    GCNSIM_KIND_ARRAY,
    GCNSIM_KIND_VECTOR,
    GCNSIM_KIND_STRUCT,
    GCNSIM_KIND_UNION,
} gcnsim_type_kind;

typedef enum gcnsim_pointer_space {
    GCNSIM_POINTER_GENERIC, // also a pointer to global or constant memory
    GCNSIM_POINTER_LDS,
    GCNSIM_POINTER_GDS,
    GCNSIM_POINTER_PRIVATE,
} gcnsim_pointer_space;

typedef struct gcnsim_source_type gcnsim_source_type;

// A member of a struct or a union, or a constant of an enum.
typedef struct gcnsim_member {
    const char *name;               // empty for a base class, or for an anonymous struct or union
    const gcnsim_source_type *type; // NULL in an enum
    uint64_t value;                 // the offset in bits, or the constant
    uint32_t bit_size;              // of a bit field, or 0
} gcnsim_member;

// Typedefs and qualifiers are resolved. In damaged input a type may contain itself.
struct gcnsim_source_type {
    gcnsim_type_kind kind;
    const char *name; // may be empty
    uint64_t size;
    const gcnsim_source_type *element; // what it holds or points to, or an enum's integer type; NULL for void
    uint64_t count;                    // of an array or a vector
    gcnsim_pointer_space space;
    const gcnsim_member *members;
    size_t member_count;
};

typedef struct gcnsim_source_file {
    const char *name, *directory;             // as in gcnsim_location; a trace has no directory
    bool is_own;                              // it is the user's, and not a library's header
    const struct gcnsim_trace_source *source; // in a trace that has its text, or NULL
} gcnsim_source_file;

typedef struct gcnsim_source_line {
    const gcnsim_source_file *file; // NULL if the line is unknown
    uint32_t number;
} gcnsim_source_line;

// One operation of a DWARF expression. Addresses are resolved to DW_OP_addr, DW_OP_convert has a number of
// bits and whether they are signed, and the address space that clang appends is left out.
typedef struct gcnsim_location_step {
    uint8_t code;
    uint64_t operands[2];
} gcnsim_location_step;

// Where a variable is while the code from `start` up to `end` runs.
typedef struct gcnsim_variable_location {
    uint64_t start, end;
    const gcnsim_location_step *steps;
    size_t step_count;
} gcnsim_variable_location;

typedef enum gcnsim_variable_kind {
    GCNSIM_VARIABLE_LOCAL,
    GCNSIM_VARIABLE_PARAMETER,
    GCNSIM_VARIABLE_STATIC,   // in global memory or LDS
    GCNSIM_VARIABLE_CONSTANT, // a template's parameter
} gcnsim_variable_kind;

typedef struct gcnsim_variable {
    const char *name;
    const gcnsim_source_type *type;
    gcnsim_variable_kind kind;
    uint32_t line;
    // If the compiler has dropped its block, it is listed with the enclosing scope, and this is the last line
    // that the block can reach. Otherwise 0.
    uint32_t last_line;
    uint64_t id; // the same wherever one variable is described
    const gcnsim_variable_location *locations;
    size_t location_count;
    uint64_t offset; // in a launch scope: in the kernarg segment for a parameter, and otherwise in LDS
} gcnsim_variable;

typedef enum gcnsim_scope_kind {
    GCNSIM_SCOPE_UNIT, // a source file's global variables
    GCNSIM_SCOPE_FUNCTION,
    GCNSIM_SCOPE_INLINED,
    GCNSIM_SCOPE_BLOCK,
    GCNSIM_SCOPE_LAUNCH, // a kernel's arguments and its variables in LDS
} gcnsim_scope_kind;

typedef struct gcnsim_scope {
    gcnsim_scope_kind kind;
    const struct gcnsim_scope *parent; // NULL for a unit or a launch
    const gcnsim_variable *variables;
    size_t variable_count;
    // The rest describe a function, inlined or not.
    const char *name;
    const gcnsim_source_type *result; // NULL for void
    gcnsim_source_line call;          // of an inlined function
    bool is_own;                      // it is defined in one of the user's files
    bool is_kernel_body;              // clang wraps an OpenCL kernel in a function of the same name
    bool is_optimised;
    uint32_t frame_register; // the SGPR that holds the frame's base, or 0 for a base of zero
} gcnsim_scope;

// Instructions that share a scope and a line. The line is the innermost, even in a library's header.
typedef struct gcnsim_code_range {
    uint64_t start, end;
    const gcnsim_scope *scope;
    gcnsim_source_line line;
    bool is_prologue;
} gcnsim_code_range;

// One level of a call stack.
typedef struct gcnsim_frame {
    const char *name; // or NULL
    uint64_t pc;
    gcnsim_source_line line;
    const gcnsim_scope *function, *scope; // NULL without debug information
} gcnsim_frame;

// NULL where there is no debug information.
const gcnsim_code_range *gcnsim_describe_address(const gcnsim_code_object *object, uint64_t address);

// Searches ranges that are sorted by address. NULL if none has the address.
const gcnsim_code_range *gcnsim_find_code_range(const gcnsim_code_range *ranges, size_t count,
                                                uint64_t address);

// The innermost frame at an address of the range.
gcnsim_frame gcnsim_frame_at(const gcnsim_code_range *range, uint64_t pc);

// Steps from an inlined frame to the one that it is inlined in. Returns false for any other frame.
bool gcnsim_leave_inlined_frame(gcnsim_frame *frame);

// Whether the frame is in one of the user's files, and not in a library.
static inline bool gcnsim_is_own_frame(const gcnsim_frame *frame) {
    return frame->line.file ? frame->line.file->is_own : frame->function && frame->function->is_own;
}

// Whether `outer` is only clang's wrapper around the OpenCL kernel in `inner`.
bool gcnsim_is_kernel_wrapper(const gcnsim_frame *inner, const gcnsim_frame *outer);

// Gives a finding's call stack, innermost first, with inlined frames. Returns how many frames were stored.
size_t gcnsim_list_frames(const gcnsim_code_object *object, const gcnsim_finding *finding,
                          gcnsim_frame *frames, size_t capacity);

// Names the innermost part of a variable that holds `size` bytes at `offset`, such as "tile[3].x". Returns
// the part's type.
const gcnsim_source_type *gcnsim_name_part(const gcnsim_variable *variable, uint64_t offset, uint64_t size,
                                           char name[GCNSIM_PART_NAME_SIZE]);

// The variable of a launch scope that holds this byte of LDS, or NULL. `launch` may be NULL.
const gcnsim_variable *gcnsim_find_lds_variable(const gcnsim_scope *launch, uint64_t address);

#ifdef __cplusplus
}
#endif

#endif
