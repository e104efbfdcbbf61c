// Turns operand fields into registers and constants.
#include "decoder/reader.h"
#include "isa/constants.h"
#include "isa/registers.h"

static const char not_allowed[] = "an operand is of a kind that cannot stand there";

static bool is_agpr(const struct reader *reader, const struct isa_operand *spec) {
    if (!(spec->allowed & ALLOW_AGPR) || !(spec->allowed & ALLOW_VGPR))
        return spec->allowed & ALLOW_AGPR;
    if (spec->field == FIELD_SRC0 || spec->field == FIELD_SRC1)
        return read_field(reader, spec->field == FIELD_SRC0 ? FIELD_SRC0_IS_AGPR : FIELD_SRC1_IS_AGPR);
    // Before gfx90a unified the register files, matrices accumulated only in AGPRs.
    if (!isa_has(reader->variant.set.target, FEATURE_UNIFIED_VGPR_FILE))
        return reader->variant.operation->family == FAMILY_MATRIX;
    return read_field(reader, FIELD_DATA_IS_AGPR);
}

static const char *read_vector_register(const struct reader *reader, const struct isa_operand *spec,
                                        unsigned index, struct operand *operand) {
    if (!(spec->allowed & (ALLOW_VGPR | ALLOW_AGPR)))
        return not_allowed;
    operand->kind = is_agpr(reader, spec) ? OPERAND_AGPR : OPERAND_VGPR;
    operand->index = (uint16_t)index;
    if (index + operand->dwords > VGPR_COUNT)
        return "a range of vector registers runs past the last one";
    if (operand->dwords > 1 && index % 2 && isa_has(reader->variant.set.target, FEATURE_ALIGNED_VGPRS))
        return "a range of vector registers must start at an even number on this target";
    return NULL;
}

static const char *check_scalar_range(struct reader *reader, const struct isa_register_range *range,
                                      unsigned code, unsigned dwords) {
    if (range->first >= SCALAR_REGISTER_COUNT || range->first == REG_NULL)
        return dwords > (range->first == SRC_LDS_DIRECT ? 1U : 2U) ? not_allowed : NULL;
    unsigned number = code - range->first;
    if (number % isa_scalar_alignment(dwords))
        return "a range of scalar registers is misaligned";
    if (number + dwords <= range->count)
        return NULL;
    const char *too_long = "a range of scalar registers runs past the last one";
    if (range->first != 0 || code + dwords > REG_VCC)
        return too_long;
    reader->flaw = too_long; // LLVM counts SGPRs as far as later targets have them
    return NULL;
}

static const char *read_scalar_register(struct reader *reader, const struct isa_operand *spec, unsigned code,
                                        struct operand *operand) {
    const struct isa_register_range *range = isa_register_range_of(&reader->variant.set, code);
    if (!range)
        return "an operand code is reserved";
    if (!(spec->allowed & isa_register_kind(range)))
        return not_allowed;
    operand->kind = code < SCALAR_REGISTER_COUNT ? OPERAND_SCALAR : OPERAND_SPECIAL;
    if (!isa_in(&reader->variant.set, range->group))
        reader->flaw = "an operand is a register that this target lacks";
    if (operand->kind == OPERAND_SPECIAL && operand->is_written)
        reader->flaw = "the destination cannot be written";
    if (code == SRC_LDS_DIRECT && spec->field != FIELD_SRC0)
        reader->flaw = "only the first source can be src_lds_direct";
    return check_scalar_range(reader, range, code, operand->dwords);
}

static enum isa_type constant_type(const struct reader *reader, const struct isa_operand *spec) {
    const struct isa_operation *operation = reader->variant.operation;
    if (spec->type == TYPE_DWORDS)
        return isa_spelling_type(spec);
    // A source of v_mad_mix and v_fma_mix is an f32 unless its op_sel_hi bit is set.
    if (operation->op_class == CLASS_MIXED && spec->role >= ROLE_SRC0 &&
        !modifier_bit(reader->instruction, MOD_OP_SEL_HI, spec->role - ROLE_SRC0))
        return TYPE_F32;
    if (spec->type == TYPE_F16 && reader->variant.set.era == ERA_OLD)
        return TYPE_F32; // constants of 16 bits came with gfx8
    // The exponent of v_ldexp_f16 and the mask of v_cmp_class_f16 get the constants of the f16 beside them.
    const struct isa_operand *first = isa_operand_in_role(operation, ROLE_SRC0);
    bool is_beside_f16 = first && first->type == TYPE_F16 && isa_source_count(operation) == 2;
    return is_beside_f16 && !isa_is_float(spec->type) ? TYPE_F16 : spec->type;
}

static const char *read_coded(struct reader *reader, const struct isa_operand *spec, unsigned code,
                              struct operand *operand) {
    if (code >= SRC_VGPR0)
        return read_vector_register(reader, spec, code - SRC_VGPR0, operand);
    operand->index = (uint16_t)code;
    if (code == SRC_LITERAL) {
        const char *error = spec->allowed & ALLOW_LITERAL ? read_literal(reader) : not_allowed;
        operand->kind = OPERAND_CONSTANT;
        operand->value = isa_literal_value(reader->instruction->literal, spec->type);
        return error;
    }
    if (!isa_is_inline_constant(reader->variant.set.target, code))
        return read_scalar_register(reader, spec, code, operand);
    operand->kind = OPERAND_CONSTANT;
    operand->value = isa_inline_value(code, constant_type(reader, spec));
    return spec->allowed & ALLOW_INLINE ? NULL : not_allowed;
}

static const char *read_immediate(struct reader *reader, const struct isa_operand *spec,
                                  struct operand *operand) {
    operand->kind = OPERAND_CONSTANT;
    if (spec->field == FIELD_LITERAL) {
        const char *error = read_literal(reader);
        operand->index = SRC_LITERAL;
        operand->value = reader->instruction->literal;
        return error;
    }
    uint32_t value = read_field(reader, spec->field);
    operand->value = spec->type == TYPE_I32 ? (uint32_t)(int16_t)value : value;
    if (spec->syntax == SYNTAX_PARAMETER && value > 2)
        reader->flaw = "the interpolation parameter is reserved";
    return NULL;
}

// A field too narrow for every operand code holds a vector register's number, if the operand can be one.
static unsigned operand_code(const struct reader *reader, const struct isa_operand *spec) {
    const struct isa_variant *variant = &reader->variant;
    const struct isa_bits *bits = isa_field_bits(variant, spec->field);
    bool is_default_mask =
        spec->role == ROLE_MASK_DST && variant->extension && !read_field(reader, FIELD_HAS_MASK_DST);
    if (!bits || is_default_mask)
        return REG_VCC;
    unsigned value = isa_bits_get(bits, reader->words);
    bool is_scalar = !(spec->allowed & (ALLOW_VGPR | ALLOW_AGPR)) ||
                     (spec->field == FIELD_SRC0 && read_field(reader, FIELD_SRC0_IS_SCALAR)) ||
                     (spec->field == FIELD_SRC1 && read_field(reader, FIELD_SRC1_IS_SCALAR));
    return is_scalar || isa_bits_width(bits) > 8 ? value : SRC_VGPR0 + value;
}

static unsigned operand_dwords(const struct reader *reader, const struct isa_operand *spec) {
    const struct isa_variant *variant = &reader->variant;
    if (spec->role == ROLE_OFFSET && variant->operation->family == FAMILY_SMEM)
        return reader->offset_code >= 0;
    if (spec->role == ROLE_ADDRESS && isa_field_bits(variant, FIELD_HAS_ADDRESS))
        return read_field(reader, FIELD_HAS_ADDRESS);
    bool has_base = variant->layout->encoding != ENCODING_FLAT || read_field(reader, FIELD_BASE) != NO_BASE;
    return isa_operand_dwords(variant, spec, reader->instruction->modifiers, has_base);
}

static const char *read_operand(struct reader *reader, const struct isa_operand *spec) {
    const struct isa_variant *variant = &reader->variant;
    unsigned dwords = operand_dwords(reader, spec);
    if (!dwords)
        return NULL;
    struct operand *operand = &reader->instruction->operands[spec->role];
    *operand = (struct operand){.type = spec->type,
                                .dwords = (uint8_t)dwords,
                                .is_read = spec->flags & IS_READ,
                                .is_written = spec->flags & IS_WRITTEN};
    if (spec->syntax != SYNTAX_SOURCE)
        return read_immediate(reader, spec, operand);
    if (spec->role == ROLE_OFFSET && variant->operation->family == FAMILY_SMEM)
        return read_coded(reader, spec, (unsigned)reader->offset_code, operand);
    return read_coded(reader, spec, operand_code(reader, spec), operand);
}

const char *read_operands(struct reader *reader) {
    for (const struct isa_operand *spec = reader->variant.operation->operands; spec->dwords; spec++) {
        const char *error = read_operand(reader, spec);
        if (error)
            return error;
    }
    return NULL;
}
