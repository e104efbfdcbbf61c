// Typed values in one lane: where their bytes are, and how to read them.
#ifndef DEBUG_MODEL_SOURCE_VALUE_H
#define DEBUG_MODEL_SOURCE_VALUE_H

#include "debug/model/location.h"
#include "debug/model/source/frames.h"
#include "sim/support/arena.h"

// Why a value cannot be given.
enum absence {
    PRESENT,
    ABSENT_OPTIMISED_OUT,
    ABSENT_NOT_SET,
    ABSENT_LANE_OFF,
    ABSENT_UNRECORDED,
    ABSENT_BAD_ADDRESS,
    ABSENT_OUT_OF_BOUNDS,
    ABSENT_UNKNOWN_LOCATION,
    ABSENT_DIVISION_BY_ZERO,
};

// Some bits of an object. Optimised code may keep each part of a variable somewhere else.
struct value_piece {
    enum { PIECE_ABSENT, PIECE_CONSTANT, PIECE_REGISTER, PIECE_MEMORY } kind;
    uint64_t start, size; // in bits, within the object
    enum absence absence;
    uint64_t bits; // of a constant
    gcnsim_register reg;
    uint32_t lane;
    gcnsim_pointer_space space; // generic stands for global memory
    uint64_t address;
    uint64_t first_step; // a store to private memory before this step was to an earlier frame
};

struct typed_value {
    const gcnsim_source_type *type;
    const struct value_piece *pieces; // of the whole object that this is a part of
    size_t piece_count;
    uint64_t start;    // in bits
    uint32_t bit_size; // of a bit field, or 0
    bool is_untyped;   // a register or raw memory, whose bits may be read as a float
    bool stands_for_x; // an id of three dimensions, which in arithmetic means its first
};

// Where values are read. All values that come from it last until close_evaluator.
struct evaluator {
    struct debugger *debugger;
    gcnsim_trace_position position; // for memory; the step is 0 where only names and types are wanted
    struct frame frame;
    uint32_t lane;
    gcnsim_trace_wave wave;
    const gcnsim_trace_run *run;
    gcnsim_trace_debug_info info;
    struct arena arena;

    // What the evaluations so far have depended on.
    LIST(struct location) reads;
    uint64_t first_pc, end_pc; // the variables stay where they are while the frame is between these
    bool uses_variables;
    const char *launched; // a parameter that is optimised out, for which the launch's argument stood in
    bool uses_every_lane; // a vector register was named without a lane
};

struct evaluator open_evaluator(struct debugger *debugger, gcnsim_trace_position position,
                                const struct frame *frame, uint32_t lane);
// Uses the cursor's position and lane, and the selected frame.
struct evaluator open_evaluator_at_cursor(struct debugger *debugger);
void close_evaluator(struct evaluator *evaluator);

void *allocate_for(struct evaluator *evaluator, size_t count, size_t item_size);

static inline bool is_real(const gcnsim_source_type *type) {
    return type->kind == GCNSIM_KIND_FLOAT || type->kind == GCNSIM_KIND_BFLOAT;
}

static inline bool is_scalar(const gcnsim_source_type *type) {
    return type->kind != GCNSIM_KIND_OPAQUE && type->kind < GCNSIM_KIND_ARRAY && type->size &&
           type->size <= sizeof(uint64_t);
}

static inline bool has_elements(const gcnsim_source_type *type) {
    return type->kind == GCNSIM_KIND_ARRAY || type->kind == GCNSIM_KIND_VECTOR;
}

static inline bool has_members(const gcnsim_source_type *type) {
    return type->kind == GCNSIM_KIND_STRUCT || type->kind == GCNSIM_KIND_UNION;
}

// The type of C with this kind and size, or NULL.
const gcnsim_source_type *basic_type(gcnsim_type_kind kind, uint64_t size);
// Takes the names of C and OpenCL C, such as "unsigned char" and "uint". NULL for any other.
const gcnsim_source_type *basic_type_named(const char *name);
// Converts both ways. There is no gcnsim_type for most kinds, and no source type for GCNSIM_TYPE_UNKNOWN.
gcnsim_type number_type_of(const gcnsim_source_type *type);
const gcnsim_source_type *source_type_of(gcnsim_type type);
const gcnsim_source_type *pointer_to(struct evaluator *evaluator, const gcnsim_source_type *element,
                                     gcnsim_pointer_space space);
const gcnsim_source_type *array_of(struct evaluator *evaluator, const gcnsim_source_type *element,
                                   uint64_t count);

// The piece is made to cover the whole value.
struct typed_value value_in(struct evaluator *evaluator, const gcnsim_source_type *type,
                            struct value_piece piece);
struct typed_value constant_value(struct evaluator *evaluator, const gcnsim_source_type *type, uint64_t bits);
struct typed_value absent_value(struct evaluator *evaluator, const gcnsim_source_type *type,
                                enum absence absence);
// A generic address in an aperture leads to LDS or private memory.
struct typed_value memory_value(struct evaluator *evaluator, const gcnsim_source_type *type,
                                gcnsim_pointer_space space, uint64_t address);
// Consecutive registers, a dword in each.
struct typed_value value_in_registers(struct evaluator *evaluator, const gcnsim_source_type *type,
                                      gcnsim_register reg, uint32_t lane);

struct typed_value element_of(struct typed_value value, uint64_t index);
struct typed_value member_of(struct typed_value value, const gcnsim_member *member);
// What a pointer or a reference leads to. It must not point to void.
struct typed_value target_of(struct evaluator *evaluator, struct typed_value pointer);
// The target if the value is a reference, or else the value.
struct typed_value follow_reference(struct evaluator *evaluator, struct typed_value value);

// Reads a scalar. Signed integers are extended to 64 bits.
enum absence read_scalar(struct evaluator *evaluator, struct typed_value value, uint64_t *bits);
double real_of(const gcnsim_source_type *type, uint64_t bits);
uint64_t bits_of_real(const gcnsim_source_type *type, double number);

// Returns false unless the value lies in memory as a whole.
bool find_value_address(struct typed_value value, gcnsim_pointer_space *space, uint64_t *address);

// Finds the register or the memory that holds up to a dword of the value, from the byte at `offset`. Returns
// how many bytes that is, or 0 if they are a constant or absent.
size_t find_part(const struct evaluator *evaluator, struct typed_value value, uint64_t offset,
                 struct location *location);

// What the function has just returned. Returns false if the calling convention does not put it in registers.
bool find_result(struct evaluator *evaluator, const gcnsim_source_type *type, struct typed_value *value);

#endif
