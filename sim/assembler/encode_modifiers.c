// Checks the written modifiers against a form, and supplies the defaults of the others.
#include "isa/names.h"
#include "isa/spelling.h"
#include "sim/assembler/statement.h"
#include "sim/support/bits.h"

#include <stdio.h>

enum { DST_UNUSED_PRESERVE = 2, ALL_ROWS_OR_BANKS = 15 };

static bool is_list_of_bits(enum modifier modifier) {
    return modifier == MOD_OP_SEL || modifier == MOD_OP_SEL_HI || modifier == MOD_NEG ||
           modifier == MOD_NEG_HI;
}

static bool is_signed_offset(const struct encoder *encoder) {
    const struct isa_operation *operation = encoder->variant.operation;
    return operation->family == FAMILY_GLOBAL || operation->family == FAMILY_SCRATCH;
}

// Some names stand for a modifier's bits only on certain operations.
static bool has_right_name(const struct encoder *encoder, const struct written_modifier *written) {
    const struct isa_variant *variant = &encoder->variant;
    const struct isa_operation *operation = variant->operation;
    switch (written->modifier) {
    case MOD_OFFSET0:
        if (variant->layout->encoding == ENCODING_FLAT)
            return variant->set.target->generation >= ISA_GFX9
                       ? !word_is(written->name, FIRST_OFFSET_NAME)
                       : word_is(written->name, "offset") && !written->value;
        return word_is(written->name, isa_takes(operation, MOD_OFFSET1) ? FIRST_OFFSET_NAME : "offset");
    case MOD_BLGP: return word_is(written->name, "neg") == isa_blgp_is_neg(&variant->set, operation);
    case MOD_NEG: return isa_takes(operation, MOD_NEG_HI);
    case MOD_OP_SEL: return word_is(written->name, "fi") == !!(operation->flags & OP_SEL_IS_LANE_CONTROL);
    case MOD_DST_SEL:
    case MOD_DST_UNUSED: return operation->operands[0].dwords && !(operation->flags & SDWA_WITHOUT_DST_SEL);
    case MOD_SRC0_SEL: return operation->operands[0].dwords;
    default: return true;
    }
}

static bool refuse_modifier(struct encoder *encoder, const struct written_modifier *written) {
    const struct statement *statement = encoder->statement;
    bool wants_pair = written->modifier == MOD_OFFSET0 && isa_takes(statement->operation, MOD_OFFSET1);
    return error_at(encoder->assembler, written->name.start, "%.*s takes no '%.*s' on %s%s",
                    QUOTE(statement->mnemonic), QUOTE(written->name), target_name(encoder->assembler),
                    wants_pair ? "; expected offset0 and offset1" : "");
}

// Bits that the encoding has no room for are dropped, as LLVM drops them.
static void choose_bit_list(struct encoder *encoder, const struct written_modifier *written, uint32_t mask) {
    const struct isa_variant *variant = &encoder->variant;
    uint32_t bits = (uint32_t)written->value, kept = bits & mask;
    if (variant->layout->encoding == ENCODING_VOP3) {
        unsigned place = isa_op_sel_destination_place(variant->operation);
        kept = bits & ((mask & (uint32_t)low_bits(place)) | (uint32_t)(low_bits(place) + 1));
        encoder->modifiers[written->modifier] =
            (int32_t)((kept & low_bits(place)) | (kept > low_bits(place)) << 3);
    } else {
        kept &= (uint32_t)low_bits(isa_bits_width(isa_field_bits(variant, written->modifier)));
        encoder->modifiers[written->modifier] = (int32_t)kept;
    }
    if (kept != bits)
        warn_at(encoder->assembler, written->name.start, "%.*s[%d] cannot be encoded in %.*s, and is dropped",
                QUOTE(written->name), __builtin_ctz(bits & ~kept), QUOTE(encoder->statement->mnemonic));
}

static bool check_value(struct encoder *encoder, const struct written_modifier *written) {
    const struct isa_variant *variant = &encoder->variant;
    unsigned width = isa_bits_width(isa_field_bits(variant, written->modifier));
    int64_t least = 0;
    if (written->modifier == MOD_OFFSET0) {
        if (variant->operation->family == FAMILY_SMEM)
            return true; // checked beside the operand that it adds to
        if (isa_takes(variant->operation, MOD_OFFSET1))
            width = isa_bits_width(isa_field_bits(variant, FIELD_FIRST_OFFSET));
        width -= variant->layout->encoding == ENCODING_FLAT;
        least = is_signed_offset(encoder) ? -(INT64_C(1) << width) : 0;
    }
    char name[16];
    snprintf(name, sizeof name, "%.*s", QUOTE(written->name));
    return check_range(encoder->assembler, written->name.start, name, least, (int64_t)low_bits(width),
                       written->value);
}

static bool choose_modifier(struct encoder *encoder, const struct written_modifier *written) {
    const struct isa_variant *variant = &encoder->variant;
    enum modifier modifier = written->modifier;
    bool is_lane_control = variant->operation->flags & OP_SEL_IS_LANE_CONTROL &&
                           (modifier == MOD_BOUND_CTRL || modifier == MOD_OP_SEL);
    uint32_t mask = isa_modifier_mask(variant, is_lane_control ? MOD_OP_SEL : modifier);
    if (!mask || !has_right_name(encoder, written))
        return refuse_modifier(encoder, written);
    // SP3 writes bound_ctrl:0 for the bit that is set, and LLVM takes both.
    int64_t value = modifier == MOD_BOUND_CTRL ? 1 : written->value;
    if (is_lane_control)
        encoder->modifiers[MOD_OP_SEL] |=
            (int32_t)value * (modifier == MOD_OP_SEL ? LANE_CONTROL_FI : LANE_CONTROL_BOUND_CTRL);
    else if (is_list_of_bits(modifier))
        choose_bit_list(encoder, written, mask);
    else if (check_value(encoder, written))
        encoder->modifiers[modifier] = (int32_t)value;
    else
        return false;
    return true;
}

static void set_default(struct encoder *encoder, enum modifier modifier, int32_t value) {
    if (isa_modifier_mask(&encoder->variant, modifier))
        encoder->modifiers[modifier] = value;
}

static void choose_defaults(struct encoder *encoder) {
    const struct isa_operation *operation = encoder->variant.operation;
    bool is_sp3 = encoder->statement->is_sp3;
    set_default(encoder, MOD_DMASK, is_sp3);
    if (operation->operands[0].dwords) {
        set_default(encoder, MOD_DST_SEL, SDWA_SELECT_DWORD);
        set_default(encoder, MOD_DST_UNUSED,
                    operation->flags & SDWA_WITHOUT_DST_SEL || is_sp3 ? 0 : DST_UNUSED_PRESERVE);
        set_default(encoder, MOD_SRC0_SEL, SDWA_SELECT_DWORD);
        set_default(encoder, MOD_SRC1_SEL, SDWA_SELECT_DWORD);
    }
    set_default(encoder, MOD_ROW_MASK, ALL_ROWS_OR_BANKS);
    set_default(encoder, MOD_BANK_MASK, ALL_ROWS_OR_BANKS);
    set_default(encoder, MOD_DATA_FORMAT, DEFAULT_DATA_FORMAT);
    if (!isa_takes(operation, MOD_ABS) && operation->family != FAMILY_MATRIX)
        set_default(encoder, MOD_OP_SEL_HI, 7);
}

bool choose_modifiers(struct encoder *encoder) {
    const struct statement *statement = encoder->statement;
    choose_defaults(encoder);
    for (unsigned i = 0; i < statement->modifier_count; i++)
        if (!choose_modifier(encoder, &statement->modifiers[i]))
            return false;
    if (encoder->variant.extension == EXTENSION_DPP && !written_modifier(statement, MOD_DPP_CTRL))
        return error_at(encoder->assembler, statement->end,
                        "expected a DPP control, such as row_shr:1 or quad_perm:[1,0,3,2]");
    for (uint64_t required = statement->operation->required_modifiers; required; required &= required - 1) {
        enum modifier modifier = (enum modifier)__builtin_ctzll(required);
        if (!encoder->modifiers[modifier])
            return error_at(
                encoder->assembler, statement->end, "expected '%s', which this instruction always has",
                isa_modifier_name(&encoder->variant.set, encoder->variant.layout->encoding, modifier));
    }
    return true;
}

void encode_modifiers(struct encoder *encoder) {
    const struct isa_variant *variant = &encoder->variant;
    // The op_sel_hi bits of absent sources are set.
    if (variant->layout->encoding == ENCODING_VOP3P && variant->operation->family != FAMILY_MATRIX)
        encoder->modifiers[MOD_OP_SEL_HI] |= (int32_t)(7 & ~isa_modifier_mask(variant, MOD_OP_SEL_HI));
    // Fields overlap, so one that is zero must not be written.
    for (enum modifier modifier = 0; modifier < MOD_COUNT; modifier++)
        if (encoder->modifiers[modifier])
            set_field(encoder, modifier, (uint32_t)encoder->modifiers[modifier]);
}
