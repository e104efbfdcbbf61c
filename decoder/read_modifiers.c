// Reads an instruction's modifiers, and refuses bits and values that have no meaning.
#include "decoder/reader.h"
#include "isa/names.h"
#include "isa/registers.h"

// Reads some bits of a field, and marks them as understood. Bits that nothing claims make the instruction
// invalid.
static inline uint32_t claim(struct reader *reader, unsigned field, uint32_t mask) {
    const struct isa_bits *bits = isa_field_bits(&reader->variant, field);
    if (!bits)
        return 0;
    uint32_t value = isa_bits_get(bits, reader->unclaimed);
    if (value & mask)
        isa_bits_set(bits, reader->unclaimed, value & ~mask);
    return value & mask;
}

static void claim_operands(struct reader *reader) {
    for (const struct isa_operand *operand = reader->variant.operation->operands; operand->dwords; operand++)
        claim(reader, operand->field, UINT32_MAX);
    if (reader->variant.operation->family == FAMILY_MATRIX) {
        claim(reader, FIELD_SRC0_IS_AGPR, 1);
        claim(reader, FIELD_SRC1_IS_AGPR, 1);
        claim(reader, FIELD_DATA_IS_AGPR, 1);
    }
}

// LLVM leaves these out of its text. What the hardware makes of them is not documented.
static void claim_dropped_bits(struct reader *reader) {
    const struct isa_operation *operation = reader->variant.operation;
    enum encoding encoding = reader->variant.layout->encoding;
    if (operation->family == FAMILY_INTERP && isa_takes(operation, MOD_OP_SEL))
        claim(reader, MOD_OP_SEL, UINT32_MAX); // its bits for the sources have no effect
    if (encoding == ENCODING_VOP3P)
        claim(reader, MOD_OP_SEL_HI, UINT32_MAX); // assemblers set the bits of absent sources
    if (encoding == ENCODING_VOP3 && claim(reader, MOD_OP_SEL, UINT32_MAX))
        reader->flaw = "op_sel is set where the operation has none";
    if (operation->flags & LLVM_DROPS_SIGN_BITS) {
        bool has_third = isa_operand_in_role(operation, ROLE_SRC2) || operation->flags & FOUR_OP_SELS;
        uint32_t sources = has_third ? 7 : 3;
        if (claim(reader, MOD_ABS, sources) | claim(reader, MOD_NEG, sources))
            reader->flaw = "abs or neg is set on a source that takes neither";
    }
    if (operation->family == FAMILY_MATRIX && claim(reader, MOD_CLAMP, 1))
        reader->flaw = "this target accumulates only in AGPRs, and has no bit to choose them";
    if (encoding == ENCODING_DS && !isa_has(reader->variant.set.target, FEATURE_GDS) &&
        operation->modifiers && claim(reader, MOD_GDS, 1))
        reader->flaw = "this target has no GDS";
}

static const char *check_unclaimed_bits(struct reader *reader) {
    const struct isa_variant *variant = &reader->variant;
    if (variant->operation->flags & IGNORES_UNUSED_FIELDS)
        return NULL;
    for (unsigned modifier = 0; modifier < MOD_COUNT; modifier++)
        if (claim(reader, modifier, UINT32_MAX))
            return "a modifier is set that the operation does not take";
    if (!variant->layout->unused_operands_are_zero)
        return NULL;
    for (unsigned field = FIELD_DST; field <= FIELD_IMMEDIATE; field++)
        if (claim(reader, field, UINT32_MAX))
            return "an operand is given that the operation does not have";
    return NULL;
}

static int32_t sign_extend(int32_t value, unsigned bits) {
    int32_t sign = 1 << (bits - 1);
    return (value ^ sign) - sign;
}

static const char *resolve_scalar_offset(struct reader *reader, int32_t *modifiers) {
    enum isa_generation generation = reader->variant.set.target->generation;
    int32_t field = modifiers[MOD_OFFSET0];
    modifiers[MOD_OFFSET0] = 0;
    reader->offset_code = modifiers[MOD_SCALAR_OFFSET] ? (int)read_field(reader, FIELD_OFFSET) : -1;
    if (modifiers[MOD_IMMEDIATE_OFFSET]) {
        if (generation <= ISA_GFX7)
            modifiers[MOD_OFFSET0] = 4 * field;
        else
            modifiers[MOD_OFFSET0] = generation == ISA_GFX8 ? field & 0xfffff : sign_extend(field, 21);
    } else if (generation == ISA_GFX7 && field == SRC_LITERAL) {
        const char *error = read_literal(reader);
        uint32_t dwords = reader->instruction->literal;
        if (dwords > INT32_MAX / 4)
            reader->flaw = "an offset of 2 GiB or more is not supported";
        modifiers[MOD_OFFSET0] = (int32_t)(4 * dwords);
        return error;
    } else if (!modifiers[MOD_SCALAR_OFFSET]) {
        reader->offset_code = generation <= ISA_GFX7 ? field : field & 0x7f;
    }
    return NULL;
}

static void check_flat_offset(struct reader *reader, int32_t offset) {
    if (reader->variant.set.target->generation < ISA_GFX9 && offset)
        reader->flaw = "flat instructions have no offset on this target";
    else if (offset >> 12)
        reader->flaw = "a flat offset has 12 bits";
}

static const char *check_sdwa(const struct reader *reader, const int32_t *modifiers) {
    if (modifiers[MOD_DST_SEL] > SDWA_SELECT_DWORD || modifiers[MOD_SRC0_SEL] > SDWA_SELECT_DWORD ||
        modifiers[MOD_SRC1_SEL] > SDWA_SELECT_DWORD ||
        !isa_dst_unused_name((unsigned)modifiers[MOD_DST_UNUSED]))
        return "an SDWA selection is reserved";
    if (reader->variant.operation->flags & SDWA_WITHOUT_DST_SEL &&
        modifiers[MOD_DST_SEL] != SDWA_SELECT_DWORD)
        return "the operation has no dst_sel";
    if (!isa_operand_in_role(reader->variant.operation, ROLE_SRC1) &&
        read_field(reader, FIELD_SRC1_IS_SCALAR))
        return "the operation has no second source";
    return NULL;
}

static const char *check_dpp(struct reader *reader, const int32_t *modifiers) {
    const struct isa_dpp_control *control =
        isa_dpp_control_of(&reader->variant.set, (unsigned)modifiers[MOD_DPP_CTRL]);
    if (!control)
        return "the DPP control is reserved";
    if (isa_has_wide_operand(reader->variant.operation) && !control->moves_64_bits)
        reader->flaw = "DPP on a 64-bit operation takes only row_newbcast, from gfx90a on";
    return NULL;
}

// Puts values in the form that instruction.h promises.
static const char *interpret_modifiers(struct reader *reader) {
    const struct isa_operation *operation = reader->variant.operation;
    int32_t *modifiers = reader->instruction->modifiers;
    if (reader->variant.extension)
        return reader->variant.extension == EXTENSION_SDWA ? check_sdwa(reader, modifiers)
                                                           : check_dpp(reader, modifiers);
    switch (operation->family) {
    case FAMILY_SMEM: return resolve_scalar_offset(reader, modifiers);
    case FAMILY_FLAT: check_flat_offset(reader, modifiers[MOD_OFFSET0]); break;
    case FAMILY_GLOBAL:
    case FAMILY_SCRATCH: modifiers[MOD_OFFSET0] = sign_extend(modifiers[MOD_OFFSET0], 13); break;
    case FAMILY_BUFFER:
        if (modifiers[MOD_ADDR64] && (modifiers[MOD_OFFEN] || modifiers[MOD_IDXEN]))
            return "addr64 cannot go with offen or idxen";
        return modifiers[MOD_LDS] && modifiers[MOD_TFE] ? "lds cannot go with tfe" : NULL;
    case FAMILY_DS:
        if (isa_takes(operation, MOD_OFFSET1)) {
            modifiers[MOD_OFFSET0] = (int32_t)read_field(reader, FIELD_FIRST_OFFSET);
            modifiers[MOD_OFFSET1] = (int32_t)read_field(reader, MOD_OFFSET1);
        }
        break;
    case FAMILY_INTERP: // SRC0 is in the second source field
        modifiers[MOD_ABS] = (modifiers[MOD_ABS] & 4) | (modifiers[MOD_ABS] >> 1 & 1);
        modifiers[MOD_NEG] = (modifiers[MOD_NEG] & 4) | (modifiers[MOD_NEG] >> 1 & 1);
        break;
    case FAMILY_EXPORT:
        if (!isa_export_target_of((unsigned)modifiers[MOD_EXPORT_TARGET]))
            reader->flaw = "the export target is reserved";
        break;
    default: break;
    }
    return NULL;
}

const char *read_modifiers(struct reader *reader) {
    const struct isa_variant *variant = &reader->variant;
    int32_t *modifiers = reader->instruction->modifiers;
    claim_operands(reader);
    for (enum modifier modifier = 0; modifier < MOD_COUNT; modifier++) {
        if (isa_field_bits(variant, modifier))
            modifiers[modifier] = (int32_t)claim(reader, modifier, isa_modifier_mask(variant, modifier));
        if (variant->operation->required_modifiers >> modifier & 1 && !modifiers[modifier])
            return "a modifier is missing that the operation needs";
    }
    claim_dropped_bits(reader);
    const char *error = check_unclaimed_bits(reader);
    return error ? error : interpret_modifiers(reader);
}
