#include "isa/variant.h"

#include "isa/constants.h"

enum { OP_SEL_DST = 1 << 3 };

unsigned isa_source_count(const struct isa_operation *operation) {
    unsigned count = 0;
    for (const struct isa_operand *operand = operation->operands; operand->dwords; operand++)
        count += isa_is_source(operand->role) && !(operand->flags & IS_HIDDEN);
    return count;
}

bool isa_has_wide_operand(const struct isa_operation *operation) {
    for (const struct isa_operand *operand = operation->operands; operand->dwords; operand++)
        if (operand->dwords > 1 && operand->type != TYPE_LANE_MASK)
            return true;
    return false;
}

static bool has_sdwa(const struct isa_variant *variant) {
    unsigned flags = variant->operation->flags;
    if (flags & NO_SDWA || (flags & NO_SDWA_AFTER_GFX8 && variant->set.target->generation > ISA_GFX8))
        return false;
    return flags & SDWA_WITHOUT_DST_SEL || !isa_has_wide_operand(variant->operation);
}

static bool has_dpp(const struct isa_variant *variant) {
    if (variant->operation->flags & NO_DPP)
        return false;
    const struct isa_operand *source = isa_operand_in_role(variant->operation, ROLE_SRC0);
    return !source || source->dwords == 1 ||
           (isa_has(variant->set.target, FEATURE_CDNA2) && variant->layout->encoding != ENCODING_VOPC);
}

bool isa_extend_variant(struct isa_variant *variant, enum extension extension) {
    enum encoding encoding = variant->layout->encoding;
    if (encoding != ENCODING_VOP1 && encoding != ENCODING_VOP2 && encoding != ENCODING_VOPC)
        return false;
    if (!(extension == EXTENSION_SDWA ? has_sdwa(variant) : has_dpp(variant)))
        return false;
    enum isa_format sdwa = encoding == ENCODING_VOPC ? FORMAT_SDWA_COMPARE : FORMAT_SDWA;
    variant->extension_layout = isa_layout(&variant->set, extension == EXTENSION_SDWA ? sdwa : FORMAT_DPP);
    if (variant->extension_layout)
        variant->extension = extension;
    return variant->extension_layout != NULL;
}

// A bit for each source field that holds a value, rather than a lane mask or an immediate.
static uint32_t source_fields(const struct isa_operation *operation, bool only_with_sign_bit) {
    uint32_t mask = 0;
    for (const struct isa_operand *operand = operation->operands; operand->dwords; operand++) {
        if (operand->field < FIELD_SRC0 || operand->field > FIELD_SRC2 || operand->type == TYPE_LANE_MASK)
            continue;
        if (!only_with_sign_bit || isa_is_float(operand->type) || operand->flags & IS_SIGN_MAGNITUDE)
            mask |= 1U << (operand->field - FIELD_SRC0);
    }
    return mask;
}

static uint32_t all_if(bool condition) {
    return condition ? UINT32_MAX : 0;
}

static bool has_float_result(const struct isa_operation *operation) {
    return isa_is_float(operation->operands[0].type);
}

static uint32_t extension_mask(const struct isa_variant *variant, enum modifier modifier) {
    const struct isa_operation *operation = variant->operation;
    bool is_packed_sdwa = variant->extension == EXTENSION_SDWA && operation->operands[0].type == TYPE_V2F16;
    switch (modifier) {
    case MOD_ABS:
    case MOD_NEG: return is_packed_sdwa ? 0 : source_fields(operation, true);
    case MOD_SEXT: return source_fields(operation, false) & ~source_fields(operation, true);
    case MOD_OMOD: return all_if(has_float_result(operation));
    case MOD_SRC1_SEL: return all_if(source_fields(operation, false) & 2);
    default: return UINT32_MAX;
    }
}

static uint32_t op_sel_mask(const struct isa_variant *variant) {
    const struct isa_operation *operation = variant->operation;
    if (operation->family == FAMILY_MATRIX)
        return UINT32_MAX;
    uint32_t sources = operation->flags & FOUR_OP_SELS ? 7 : source_fields(operation, false);
    if (operation->family == FAMILY_INTERP)
        sources = 5; // as LLVM has it
    if (variant->layout->encoding == ENCODING_VOP3P)
        return sources;
    return operation->flags & OP_SEL_IS_LANE_CONTROL ? 3 : sources | OP_SEL_DST;
}

// gfx908's float atomics cannot return, and CDNA 2's buffer_wbl2 has no scope.
static bool has_glc(const struct isa_variant *variant) {
    const struct isa_operation *operation = variant->operation;
    enum isa_atomic atomic = operation->access.atomic;
    if (operation->access.kind == ACCESS_ATOMIC && (atomic == ATOMIC_FADD || atomic == ATOMIC_PK_ADD_F16))
        return isa_has(variant->set.target, FEATURE_CDNA2);
    return operation->operands[0].dwords || isa_has(variant->set.target, FEATURE_CDNA3);
}

// Integer operations and comparisons got clamp with gfx8, and v_alignbit_b32 got it together with op_sel.
static bool has_clamp(const struct isa_variant *variant) {
    const struct isa_operation *operation = variant->operation;
    if (variant->set.target->generation >= ISA_GFX8)
        return variant->set.target->generation > ISA_GFX8 || !isa_takes(operation, MOD_OP_SEL);
    return !operation->is_comparison && (has_float_result(operation) || source_fields(operation, true));
}

uint32_t isa_modifier_mask(const struct isa_variant *variant, enum modifier modifier) {
    const struct isa_operation *operation = variant->operation;
    const struct isa_target *target = variant->set.target;
    if (!isa_field_bits(variant, modifier))
        return 0;
    if (variant->extension)
        return extension_mask(variant, modifier);
    if (!isa_takes(operation, modifier))
        return 0;
    switch (modifier) {
    case MOD_ABS:
    case MOD_NEG: return source_fields(operation, variant->layout->encoding != ENCODING_VOP3P);
    case MOD_NEG_HI: return source_fields(operation, false);
    case MOD_OP_SEL:
    case MOD_OP_SEL_HI: return op_sel_mask(variant);
    case MOD_CLAMP: return all_if(has_clamp(variant));
    case MOD_GLC: return all_if(has_glc(variant));
    case MOD_SC1: return all_if(operation->operands[0].dwords || isa_has(target, FEATURE_CDNA3));
    case MOD_LDS: return all_if(operation->access.size <= 4 || isa_has(target, FEATURE_CDNA4));
    case MOD_GDS: return all_if(isa_has(target, FEATURE_GDS) || operation->required_modifiers);
    default: return UINT32_MAX;
    }
}

static unsigned address_dwords(const struct isa_variant *variant, const struct isa_operand *operand,
                               const int32_t modifiers[MOD_COUNT], bool has_base) {
    switch (variant->operation->family) {
    case FAMILY_BUFFER:
        return (unsigned)(modifiers[MOD_OFFEN] + modifiers[MOD_IDXEN] + 2 * modifiers[MOD_ADDR64]);
    case FAMILY_GLOBAL: return has_base ? 1 : 2;
    case FAMILY_SCRATCH: return !has_base || isa_field_bits(variant, FIELD_HAS_ADDRESS);
    default: return operand->dwords;
    }
}

static unsigned image_components(const struct isa_operation *operation, const struct isa_operand *operand,
                                 unsigned dmask) {
    unsigned count = operation->image_traits & TRAIT_GATHER ? 4 : (unsigned)__builtin_popcount(dmask);
    bool compares = operation->access.atomic == ATOMIC_CMPSWAP || operation->access.atomic == ATOMIC_FCMPSWAP;
    if (compares && operand->role == ROLE_DST)
        count /= 2;
    return count ? count : 1;
}

static unsigned data_dwords(const struct isa_variant *variant, const struct isa_operand *operand,
                            const int32_t modifiers[MOD_COUNT]) {
    const struct isa_operation *operation = variant->operation;
    bool returns_on_request = operation->access.kind == ACCESS_ATOMIC && isa_takes(operation, MOD_GLC);
    if (operand->role == ROLE_DST && (modifiers[MOD_LDS] || (returns_on_request && !modifiers[MOD_GLC])))
        return 0;
    unsigned dwords = operand->dwords;
    if (operation->family == FAMILY_IMAGE)
        dwords = image_components(operation, operand, (unsigned)modifiers[MOD_DMASK]);
    bool has_halves = modifiers[MOD_D16] || operation->access.flags & ACCESS_D16;
    if (has_halves && !isa_has(variant->set.target, FEATURE_UNPACKED_D16))
        dwords = (dwords + 1) / 2;
    return dwords + (unsigned)modifiers[MOD_TFE];
}

// fp8 and bf8, then fp6 and bf6, then fp4.
static unsigned matrix_format_dwords(int32_t format) {
    static const uint8_t dwords[8] = {8, 8, 6, 6, 4, 8, 8, 8};
    return dwords[format & 7];
}

// A compressed export has two registers of two components each.
static bool is_exported(unsigned source, const int32_t modifiers[MOD_COUNT]) {
    unsigned components = modifiers[MOD_COMPRESSED] ? 3U << 2 * source : 1U << source;
    return (unsigned)modifiers[MOD_EXPORT_ENABLE] & components;
}

unsigned isa_operand_dwords(const struct isa_variant *variant, const struct isa_operand *operand,
                            const int32_t modifiers[MOD_COUNT], bool has_base) {
    const struct isa_operation *operation = variant->operation;
    if (operation->family == FAMILY_EXPORT)
        return is_exported(operand->role - ROLE_SRC0, modifiers);
    switch (operand->role) {
    case ROLE_ADDRESS: return address_dwords(variant, operand, modifiers, has_base);
    case ROLE_BASE: return has_base ? operand->dwords : 0;
    case ROLE_DST:
    case ROLE_DATA0: return data_dwords(variant, operand, modifiers);
    case ROLE_SRC0:
    case ROLE_SRC1:
        if (operation->flags & MATRIX_HAS_FORMATS)
            return matrix_format_dwords(modifiers[operand->role == ROLE_SRC0 ? MOD_CBSZ : MOD_BLGP]);
        return operand->dwords;
    default: return operand->dwords;
    }
}
