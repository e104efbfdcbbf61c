#include "sim/effects/parts.h"

#include "isa/element.h"
#include "sim/effects/image_address.h"
#include "sim/support/bits.h"

enum { SDWA_WORD_0 = 4 };
enum { SDWA_PAD, SDWA_SIGN_EXTEND, SDWA_PRESERVE };
enum { OP_SEL_DESTINATION = 3 };

static struct part sdwa_part(const struct instruction *instruction, enum modifier which) {
    unsigned select = (unsigned)instruction->modifiers[which];
    if (select < SDWA_WORD_0)
        return (struct part){8 * select, 8};
    return select < SDWA_SELECT_DWORD ? (struct part){16 * (select - SDWA_WORD_0), 16} : (struct part){0, 32};
}

struct part sdwa_source_part(const struct instruction *instruction, unsigned index) {
    if (instruction->extension != EXTENSION_SDWA || index > 1)
        return (struct part){0, 64};
    return sdwa_part(instruction, index ? MOD_SRC1_SEL : MOD_SRC0_SEL);
}

// In a small-float conversion, the low two bits of op_sel pick a byte or a half of src0.
static struct part converted_part(const struct instruction *instruction) {
    unsigned bits = conversion_source_bits(&isa_operation(instruction->opcode)->conversion);
    return (struct part){(unsigned)instruction->modifiers[MOD_OP_SEL] % 4 * bits % 32, bits < 64 ? bits : 64};
}

struct part source_part(const struct instruction *instruction, unsigned index, unsigned element) {
    const struct operand *operand = &instruction->operands[ROLE_SRC0 + index];
    enum isa_class op_class = isa_class(instruction->opcode);
    unsigned width = element_width(operand);
    bool is_high = modifier_bit(instruction, MOD_OP_SEL, index);
    if (op_class == CLASS_SMALL_FLOAT && index == 0)
        return converted_part(instruction);
    if (op_class == CLASS_MIXED && !modifier_bit(instruction, MOD_OP_SEL_HI, index))
        return (struct part){0, 32};
    if (element_type(operand->type) == operand->type)
        is_high = width == 16 && (is_high || instruction->modifiers[MOD_HIGH]);
    else if (instruction->encoding != ENCODING_VOP3P)
        is_high = element;
    else if (element && !has_source_per_element(instruction))
        is_high = modifier_bit(instruction, MOD_OP_SEL_HI, index);
    return (struct part){is_high ? width : 0, width};
}

uint64_t bits_in_operand(const struct instruction *instruction, unsigned index, struct part part,
                         uint64_t bits) {
    struct part outer = sdwa_source_part(instruction, index);
    bits = (bits & low_bits(part.width)) << part.shift % 64;
    if (modifier_bit(instruction, MOD_SEXT, index) && bits & ~low_bits(outer.width))
        bits |= UINT64_C(1) << (outer.width - 1);
    return (bits & low_bits(outer.width)) << outer.shift;
}

uint64_t source_bits(const struct instruction *instruction, unsigned index) {
    return bits_in_operand(instruction, index, source_part(instruction, index, 0), UINT64_MAX) |
           bits_in_operand(instruction, index, source_part(instruction, index, 1), UINT64_MAX);
}

struct placement result_placement(const struct isa_target *target, const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    const struct placement whole = {.part = {0, 32}};
    if (operation->op_class == CLASS_SMALL_FLOAT) {
        // The high two bits of op_sel count bytes.
        struct part part = {(unsigned)instruction->modifiers[MOD_OP_SEL] / 4 * 8,
                            conversion_result_bits(&operation->conversion)};
        return part.width < 32 ? (struct placement){part, .keeps_rest = true} : whole;
    }
    bool is_sdwa = instruction->extension == EXTENSION_SDWA;
    if (is_sdwa && instruction->modifiers[MOD_DST_SEL] < SDWA_SELECT_DWORD) {
        int32_t unused = instruction->modifiers[MOD_DST_UNUSED];
        return (struct placement){sdwa_part(instruction, MOD_DST_SEL), unused == SDWA_PRESERVE,
                                  unused == SDWA_SIGN_EXTEND};
    }
    if (!is_16_bit(instruction->operands[ROLE_DST].type))
        return whole;
    bool is_high =
        operation->effects & EFFECT_WRITES_HIGH ||
        (instruction->encoding == ENCODING_VOP3 && modifier_bit(instruction, MOD_OP_SEL, OP_SEL_DESTINATION));
    bool keeps_half = operation->effects & EFFECT_KEEPS_HALF && target->generation >= ISA_GFX9 && !is_sdwa;
    return (struct placement){{16 * is_high, 16}, .keeps_rest = is_high || keeps_half};
}

bool loads_half(const struct isa_target *target, const struct instruction *instruction, unsigned dword) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    bool is_image = operation->family == FAMILY_IMAGE;
    bool is_d16 = operation->access.flags & ACCESS_D16 || instruction->modifiers[MOD_D16];
    if (!is_d16 || operation->access.kind == ACCESS_STORE)
        return false;
    if (!is_image && !(operation->access.flags & ACCESS_FORMAT))
        return true;
    unsigned components = is_image ? image_components(instruction) : operation->access.size;
    return !isa_has(target, FEATURE_UNPACKED_D16) && components == 2 * dword + 1;
}
