// Refuses instructions that can be encoded, but that hardware cannot run.
#include "isa/names.h"
#include "sim/assembler/statement.h"

// A vector instruction reads at most one scalar value: an SGPR range, a literal, or VCC or M0 where implied.
struct bus_user {
    unsigned code, dwords;
    struct word name;
};

static struct bus_user implied_bus_user(const struct encoder *encoder) {
    const struct isa_operation *operation = encoder->variant.operation;
    if (operation->implicit_reads & IMPLICIT_M0)
        return (struct bus_user){REG_M0, 1, {"m0", 2}};
    for (const struct isa_operand *spec = operation->operands; spec->dwords; spec++)
        if (spec->type == TYPE_LANE_MASK && spec->flags & IS_READ &&
            !isa_field_bits(&encoder->variant, spec->field))
            return (struct bus_user){REG_VCC, 2, {"vcc", 3}};
    return (struct bus_user){0};
}

static bool check_constant_bus(struct encoder *encoder) {
    struct bus_user first = implied_bus_user(encoder);
    for (enum operand_role role = ROLE_SRC0; role <= ROLE_SRC4; role++) {
        const struct written_operand *operand = encoder->operands[role];
        bool is_literal = encoder->literal_roles >> role & 1;
        if (!operand ||
            (!is_literal && (operand->kind != WRITTEN_SCALAR || operand->index == SRC_LDS_DIRECT)))
            continue;
        if (encoder->statement->opcode == OP_V_WRITELANE_B32 && role == ROLE_SRC1 && operand->index == REG_M0)
            continue;
        struct bus_user user = {is_literal ? SRC_LITERAL : operand->index, is_literal ? 1 : operand->dwords,
                                operand->text};
        if (first.dwords && (first.code != user.code || first.dwords != user.dwords))
            return error_at(
                encoder->assembler, operand->text.start,
                "too many scalar sources: the constant bus carries one SGPR or literal, and '%.*s' is "
                "already on it",
                QUOTE(first.name));
        first = user;
    }
    return true;
}

static bool check_lds_direct(struct encoder *encoder) {
    bool swaps_sources = encoder->variant.operation->effects & EFFECT_REVERSED;
    for (enum operand_role role = ROLE_SRC0; role <= ROLE_SRC4; role++) {
        const struct written_operand *operand = encoder->operands[role];
        if (operand && operand->range && operand->index == SRC_LDS_DIRECT &&
            (role != ROLE_SRC0 || swaps_sources))
            return error_at(
                encoder->assembler, operand->text.start,
                "lds_direct can only be the first source, of an operation that does not reverse its sources");
    }
    return true;
}

static const char *place_of(const struct encoder *encoder, enum modifier modifier) {
    const struct written_modifier *written = written_modifier(encoder->statement, modifier);
    return written ? written->name.start : encoder->statement->end;
}

static bool check_image(struct encoder *encoder) {
    const struct isa_operation *operation = encoder->variant.operation;
    int32_t dmask = encoder->modifiers[MOD_DMASK];
    if (operation->image_traits & TRAIT_GATHER && __builtin_popcount((unsigned)dmask) != 1)
        return error_at(encoder->assembler, place_of(encoder, MOD_DMASK),
                        "a gather's dmask must have exactly one bit set");
    if (operation->access.kind != ACCESS_ATOMIC)
        return true;
    bool compares = operation->access.atomic == ATOMIC_CMPSWAP || operation->access.atomic == ATOMIC_FCMPSWAP;
    return dmask == 3 || dmask == (compares ? 15 : 1) ||
           error_at(encoder->assembler, place_of(encoder, MOD_DMASK), "this atomic's dmask must be %s",
                    compares ? "0x3 or 0xf" : "0x1 or 0x3");
}

static bool check_wide_dpp(struct encoder *encoder) {
    const struct isa_variant *variant = &encoder->variant;
    if (variant->extension != EXTENSION_DPP || !isa_has(variant->set.target, FEATURE_CDNA2) ||
        !isa_has_wide_operand(variant->operation))
        return true;
    return isa_dpp_control_of(&variant->set, (unsigned)encoder->modifiers[MOD_DPP_CTRL])->moves_64_bits ||
           error_at(encoder->assembler, place_of(encoder, MOD_DPP_CTRL),
                    "DPP on a 64-bit operation takes only row_newbcast");
}

// A product of more than four registers is written while its accumulator is still being read.
static bool check_accumulator(struct encoder *encoder) {
    const struct written_operand *result = encoder->operands[ROLE_DST], *sum = encoder->operands[ROLE_SRC2];
    bool overlaps = sum->kind == result->kind && sum->dwords == result->dwords &&
                    sum->index != result->index && sum->index < result->index + result->dwords &&
                    result->index < sum->index + sum->dwords;
    return !overlaps || result->dwords <= 4 ||
           error_at(encoder->assembler, sum->text.start,
                    "the accumulator must be the destination itself, or not overlap it");
}

bool check_restrictions(struct encoder *encoder) {
    const struct isa_operation *operation = encoder->variant.operation;
    switch (operation->family) {
    case FAMILY_VALU:
        return check_constant_bus(encoder) && check_lds_direct(encoder) && check_wide_dpp(encoder);
    case FAMILY_MATRIX: return check_constant_bus(encoder) && check_accumulator(encoder);
    case FAMILY_IMAGE: return check_image(encoder);
    case FAMILY_BUFFER:
        return !encoder->modifiers[MOD_TFE] || operation->access.kind != ACCESS_STORE ||
               error_at(encoder->assembler, place_of(encoder, MOD_TFE), "tfe has no meaning for a store");
    default: return true;
    }
}
