// Which bits of its operands an instruction reads and writes, by their types, op_sel, SDWA and d16.
#ifndef SIM_EFFECTS_PARTS_H
#define SIM_EFFECTS_PARTS_H

#include "decoder/instruction.h"
#include "isa/variant.h"

// A run of bits in an operand.
struct part {
    unsigned shift, width;
};

static inline bool is_float(enum isa_type type) {
    return type == TYPE_F16 || type == TYPE_F32 || type == TYPE_F64;
}

static inline bool is_16_bit(enum isa_type type) {
    return type == TYPE_U16 || type == TYPE_I16 || type == TYPE_F16 || type == TYPE_BF16;
}

static inline bool is_64_bit(enum isa_type type) {
    return type == TYPE_U64 || type == TYPE_I64 || type == TYPE_F64;
}

// The type of a packed operand's elements; any other type is its own.
static inline enum isa_type element_type(enum isa_type type) {
    switch (type) {
    case TYPE_V2U16: return TYPE_U16;
    case TYPE_V2I16: return TYPE_I16;
    case TYPE_V2F16: return TYPE_F16;
    case TYPE_V2BF16: return TYPE_BF16;
    case TYPE_V2F32: return TYPE_F32;
    default: return type;
    }
}

// The width of one element of an operand. An operand of more than two dwords counts as 64 bits.
static inline unsigned element_width(const struct operand *operand) {
    enum isa_type type = element_type(operand->type);
    return is_16_bit(type) ? 16 : is_64_bit(type) || (type == TYPE_DWORDS && operand->dwords > 1) ? 64 : 32;
}

static inline bool is_packed(const struct instruction *instruction) {
    return isa_operation(instruction->opcode)->effects & EFFECT_PACKED;
}

// A source is narrowed in two steps: SDWA picks a part of it, and op_sel a part of that. `index` is 0 for
// src0.

// The first step. Its width is 64 if SDWA does not apply.
struct part sdwa_source_part(const struct instruction *instruction, unsigned index);
// The second step. `element` is 0 or 1, and counts only for a source of a packed type.
struct part source_part(const struct instruction *instruction, unsigned index, unsigned element);
// Undoes both steps: turns bits of the value that `part` gave into bits of the operand.
uint64_t bits_in_operand(const struct instruction *instruction, unsigned index, struct part part,
                         uint64_t bits);
// All the bits that an ALU instruction reads of the first two dwords of a source.
uint64_t source_bits(const struct instruction *instruction, unsigned index);

// v_pk_mov_b32 takes each element from a source of its own. Any other packed operation reads all for each.
static inline bool has_source_per_element(const struct instruction *instruction) {
    return instruction->opcode == OP_V_PK_MOV_B32;
}

// Where a vector ALU result goes in its register. The width is 32 for a result of whole dwords.
struct placement {
    struct part part;
    bool keeps_rest;   // otherwise the other bits become zero
    bool extends_sign; // into the bits above the part
};

struct placement result_placement(const struct isa_target *target, const struct instruction *instruction);

// Where 16-bit memory data lies in its register.
static inline unsigned d16_shift(const struct isa_access *access) {
    return access->flags & ACCESS_D16_HI ? 16 : 0;
}

// Whether a load writes only half of this dword of its result. With SRAM ECC the other half becomes zero;
// otherwise it is kept.
bool loads_half(const struct isa_target *target, const struct instruction *instruction, unsigned dword);

#endif
