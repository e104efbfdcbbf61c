// Pairs the written operands with the operation's, and puts them in their fields.
#include "isa/constants.h"
#include "isa/names.h"
#include "sim/assembler/statement.h"
#include "sim/support/bits.h"

#include <stdio.h>

static bool is_vector(const struct written_operand *operand) {
    return operand->kind == WRITTEN_VGPR || operand->kind == WRITTEN_AGPR;
}

static bool is_vcc(const struct written_operand *operand) {
    return operand->kind == WRITTEN_SCALAR && operand->index == REG_VCC && operand->dwords == 2;
}

static bool has_base(const struct encoder *encoder) {
    const struct written_operand *base = encoder->operands[ROLE_BASE];
    return encoder->variant.layout->encoding != ENCODING_FLAT || (base && base->kind != WRITTEN_OFF);
}

static unsigned dwords_of(const struct encoder *encoder, const struct isa_operand *spec) {
    return isa_operand_dwords(&encoder->variant, spec, encoder->modifiers, has_base(encoder));
}

// A result that the modifiers do not ask for is left out of the text.
static bool is_in_text(const struct encoder *encoder, const struct isa_operand *spec) {
    return !(spec->flags & IS_HIDDEN) && (spec->role != ROLE_DST || dwords_of(encoder, spec));
}

static bool is_optional(const struct encoder *encoder, const struct isa_operand *spec) {
    // VCC may be left out where nothing else can be meant. On gfx8 a carry must be written, because gfx9's
    // v_add_u32 has none.
    if (spec->type == TYPE_LANE_MASK)
        return !isa_field_bits(&encoder->variant, spec->field) && !encoder->variant.extension &&
               !(spec->field != FIELD_DST && isa_operand_in_role(encoder->variant.operation, ROLE_MASK_DST) &&
                 isa_in(&encoder->variant.set, GROUP_GFX8));
    return spec->syntax == SYNTAX_OPTIONAL ||
           (spec->role == ROLE_OFFSET && encoder->variant.operation->family == FAMILY_SMEM);
}

static bool report_count(struct encoder *encoder, unsigned wanted) {
    const struct statement *statement = encoder->statement;
    const struct isa_operation *operation = statement->operation;
    unsigned given = statement->operand_count;
    char hint[64] = "";
    if (operation->access.kind == ACCESS_ATOMIC && operation->operands[0].role == ROLE_DST &&
        isa_takes(operation, MOD_GLC))
        snprintf(hint, sizeof hint, "; an atomic has a destination with %s, and none without",
                 isa_modifier_name(&encoder->variant.set, ENCODING_FLAT, MOD_GLC));
    return error_at(encoder->assembler,
                    given > wanted ? statement->operands[wanted].text.start : statement->end,
                    "expected %u operand%s, not %u%s", wanted, wanted == 1 ? "" : "s", given, hint);
}

static bool pair_operands(struct encoder *encoder) {
    const struct statement *statement = encoder->statement;
    unsigned wanted = 0, optional = 0, next = 0;
    for (const struct isa_operand *spec = statement->operation->operands; spec->dwords; spec++) {
        wanted += is_in_text(encoder, spec);
        optional += is_in_text(encoder, spec) && is_optional(encoder, spec);
    }
    bool is_short = optional == 1 && statement->operand_count + 1 == wanted;
    if (statement->operand_count != wanted && !is_short)
        return report_count(encoder, wanted);
    for (const struct isa_operand *spec = statement->operation->operands; spec->dwords; spec++)
        if (is_in_text(encoder, spec) && !(is_short && is_optional(encoder, spec)))
            encoder->operands[spec->role] = &statement->operands[next++];
    return true;
}

// What the operation allows, less what the form's field is too narrow for.
static unsigned allowed_in(const struct encoder *encoder, const struct isa_operand *spec) {
    const struct isa_variant *variant = &encoder->variant;
    const struct isa_target *target = variant->set.target;
    unsigned allowed = spec->allowed, vectors = allowed & (ALLOW_VGPR | ALLOW_AGPR);
    bool is_matrix = variant->operation->family == FAMILY_MATRIX;
    bool is_factor = is_matrix && (spec->role == ROLE_SRC0 || spec->role == ROLE_SRC1);
    if (vectors == (ALLOW_VGPR | ALLOW_AGPR) && !is_factor && !isa_has(target, FEATURE_UNIFIED_VGPR_FILE))
        return is_matrix ? ALLOW_AGPR : ALLOW_VGPR;
    if (encoder->statement->opcode == OP_V_ACCVGPR_WRITE_B32 && spec->role == ROLE_SRC0 &&
        !isa_has(target, FEATURE_CDNA2))
        return ALLOW_VGPR | ALLOW_INLINE;
    const struct isa_bits *bits = isa_field_bits(variant, spec->field);
    // Seven bits cannot name a special source.
    bool is_register_only =
        variant->operation->family == FAMILY_SALU && !(allowed & ALLOW_INLINE) && spec->dwords > 1;
    if (bits && (isa_bits_width(bits) < 8 || is_register_only))
        allowed &= ~ALLOW_SPECIAL;
    if (variant->operation->family == FAMILY_GLOBAL)
        allowed &= ~ALLOW_EXEC;
    if (!vectors || (bits && isa_bits_width(bits) > 8))
        return allowed;
    bool may_be_scalar = isa_is_source(spec->role) && isa_field_bits(variant, FIELD_SRC0_IS_SCALAR);
    return may_be_scalar ? allowed & ~ALLOW_LDS_DIRECT : vectors;
}

static bool refuse_operand(struct encoder *encoder, const struct written_operand *operand, unsigned allowed,
                           unsigned dwords) {
    static const struct {
        unsigned bit;
        const char *one, *several;
    } kinds[] = {{ALLOW_VGPR, "a VGPR", "VGPRs"},
                 {ALLOW_AGPR, "an AGPR", "AGPRs"},
                 {ALLOW_SGPR, "an SGPR", "SGPRs"},
                 {ALLOW_INLINE, "a constant", NULL}};
    char wanted[96] = "";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t used = strlen(wanted);
        const char *joint = used ? " or " : "";
        if (allowed & kinds[i].bit && dwords > 1 && kinds[i].several)
            snprintf(wanted + used, sizeof wanted - used, "%s%u %s", joint, dwords, kinds[i].several);
        else if (allowed & kinds[i].bit)
            snprintf(wanted + used, sizeof wanted - used, "%s%s", joint, kinds[i].one);
    }
    return error_at(encoder->assembler, operand->text.start, "expected %s, not '%.*s'",
                    dwords ? wanted : "'off'", QUOTE(operand->text));
}

static bool encode_source_modifier(struct encoder *encoder, const struct isa_operand *spec,
                                   const struct written_operand *operand, enum modifier modifier,
                                   const char *name) {
    const struct isa_variant *variant = &encoder->variant;
    bool is_source = spec->field >= FIELD_SRC0 && spec->field <= FIELD_SRC2 && spec->syntax == SYNTAX_SOURCE;
    uint32_t bit = is_source ? 1U << (spec->field - FIELD_SRC0) : 0;
    if (bit && modifier != MOD_SEXT && is_constant(operand) && folds_signs(encoder) &&
        isa_is_float(spec->type))
        return true;
    bool is_packed = isa_takes(variant->operation, MOD_NEG_HI);
    if (is_packed || !(isa_modifier_mask(variant, modifier) & bit))
        return error_at(encoder->assembler, operand->text.start, "this operand of %.*s takes no %s%s",
                        QUOTE(encoder->statement->mnemonic), name,
                        is_packed && modifier == MOD_NEG ? "; expected neg_lo and neg_hi" : "");
    encoder->modifiers[modifier] |= (int32_t)bit;
    return true;
}

static bool encode_source_modifiers(struct encoder *encoder, const struct isa_operand *spec,
                                    const struct written_operand *operand) {
    return (!operand->abs || encode_source_modifier(encoder, spec, operand, MOD_ABS, "abs")) &&
           (!operand->neg || encode_source_modifier(encoder, spec, operand, MOD_NEG, "neg")) &&
           (!operand->sext || encode_source_modifier(encoder, spec, operand, MOD_SEXT, "sext"));
}

static bool has_right_size(const struct encoder *encoder, const struct isa_operand *spec,
                           const struct written_operand *operand, unsigned dwords) {
    // SP3 writes the most registers that an address or an image's data could have.
    bool is_image = encoder->variant.operation->family == FAMILY_IMAGE;
    if (encoder->statement->is_sp3 && is_vector(operand) && (is_image || spec->role == ROLE_ADDRESS))
        return operand->dwords >= dwords;
    // An image's address is as long as its dimensions need, and the encoding does not say.
    if (is_image && spec->role == ROLE_ADDRESS)
        return operand->dwords >= dwords && operand->dwords <= (encoder->operands[ROLE_SAMPLER] ? 16U : 4U);
    if (operand->range && isa_register_kind(operand->range) == ALLOW_SPECIAL)
        return dwords <= 2;
    return operand->dwords == dwords;
}

// Up to LLVM 11, an offset from a scalar base had to be written as a pair of VGPRs.
static bool is_old_global_offset(const struct encoder *encoder, const struct isa_operand *spec,
                                 const struct written_operand *operand) {
    return encoder->variant.operation->family == FAMILY_GLOBAL && spec->role == ROLE_ADDRESS &&
           has_base(encoder) && operand->kind == WRITTEN_VGPR && operand->dwords == 2;
}

static bool check_register(struct encoder *encoder, const struct isa_operand *spec,
                           const struct written_operand *operand, unsigned dwords) {
    unsigned allowed = allowed_in(encoder, spec);
    unsigned kind = operand->range                  ? isa_register_kind(operand->range)
                    : operand->kind == WRITTEN_VGPR ? ALLOW_VGPR
                                                    : ALLOW_AGPR;
    if (operand->kind == WRITTEN_OFF || is_constant(operand) || !(allowed & kind) ||
        !has_right_size(encoder, spec, operand, dwords))
        return refuse_operand(encoder, operand, allowed, dwords);
    if (encoder->variant.operation->family == FAMILY_SCRATCH && operand->range && operand->index == NO_BASE)
        return refuse_operand(encoder, operand, allowed, dwords); // its code means `off`
    unsigned number = operand->index, alignment = 1;
    if (operand->range) {
        number -= operand->range->first;
        alignment = isa_scalar_alignment(operand->dwords);
    } else if (isa_has(encoder->variant.set.target, FEATURE_ALIGNED_VGPRS)) {
        bool is_gws_data = spec->role == ROLE_DATA0 && spec->field == FIELD_ADDRESS;
        alignment = operand->dwords > 1 || is_gws_data ? 2 : 1;
    }
    return number % alignment == 0 ||
           error_at(encoder->assembler, operand->text.start,
                    "'%.*s' is misaligned; on %s it must start at a multiple of %u", QUOTE(operand->text),
                    target_name(encoder->assembler), alignment);
}

// One bit chooses the register file for all of an instruction's data.
static bool encode_register_file(struct encoder *encoder, const struct isa_operand *spec,
                                 const struct written_operand *operand) {
    if (!(spec->allowed & ALLOW_VGPR) || !(spec->allowed & ALLOW_AGPR))
        return true;
    unsigned field = spec->field == FIELD_SRC0   ? FIELD_SRC0_IS_AGPR
                     : spec->field == FIELD_SRC1 ? FIELD_SRC1_IS_AGPR
                                                 : FIELD_DATA_IS_AGPR;
    if (field == FIELD_DATA_IS_AGPR) {
        const struct written_operand *first = encoder->first_data;
        if (first && first->kind != operand->kind)
            return error_at(encoder->assembler, operand->text.start,
                            "'%.*s' and '%.*s' must both be VGPRs or both AGPRs", QUOTE(first->text),
                            QUOTE(operand->text));
        encoder->first_data = operand;
    }
    if (operand->kind == WRITTEN_AGPR)
        set_field(encoder, field, 1);
    return true;
}

static bool encode_immediate(struct encoder *encoder, const struct isa_operand *spec,
                             const struct written_operand *operand) {
    struct assembler *assembler = encoder->assembler;
    const char *at = operand->text.start;
    if (!is_constant(operand) ||
        ((operand->kind == WRITTEN_FLOAT || operand->lit) && spec->field != FIELD_LITERAL))
        return error_at(assembler, at, "expected a number, not '%.*s'", QUOTE(operand->text));
    unsigned code;
    if (spec->field == FIELD_LITERAL)
        return encode_constant(encoder, spec, operand, &code);
    if (spec->syntax == SYNTAX_BRANCH || (spec->field == FIELD_IMMEDIATE && operand->value.pending)) {
        encoder->late_immediate = operand;
        encoder->is_branch = spec->syntax == SYNTAX_BRANCH;
        return true;
    }
    struct value value = operand->value;
    int64_t most = (int64_t)low_bits(isa_bits_width(isa_field_bits(&encoder->variant, spec->field)));
    bool may_be_negative =
        spec->field == FIELD_IMMEDIATE &&
        (spec->type == TYPE_I32 || spec->syntax == SYNTAX_NUMBER || spec->syntax == SYNTAX_WAIT_COUNTS);
    if (!resolve_number(assembler, at, &value) ||
        !check_range(assembler, at, "the immediate", may_be_negative ? INT16_MIN : 0, most, value.number))
        return false;
    set_field(encoder, spec->field, (uint32_t)value.number);
    return true;
}

// The offset counts dwords before gfx8, and bytes from then on.
static bool encode_scalar_immediate(struct encoder *encoder, const struct isa_operand *spec, const char *at,
                                    int64_t offset) {
    const struct isa_operation *operation = encoder->variant.operation;
    enum isa_generation generation = encoder->variant.set.target->generation;
    bool is_buffer = isa_operand_in_role(operation, ROLE_BASE)->dwords == 4;
    int64_t most = generation == ISA_GFX6 ? UINT8_MAX : generation == ISA_GFX7 ? UINT32_MAX : 0xfffff;
    if (!check_range(encoder->assembler, at, "the offset",
                     generation == ISA_GFX9 && !is_buffer ? -most - 1 : 0, most, offset))
        return false;
    bool is_literal = generation == ISA_GFX7 && offset > UINT8_MAX;
    encoder->modifiers[MOD_IMMEDIATE_OFFSET] = !is_literal;
    encoder->modifiers[MOD_OFFSET0] = is_literal ? SRC_LITERAL : (int32_t)offset;
    return !is_literal || use_literal(encoder, spec, encoder->operands[ROLE_OFFSET], number_value(offset));
}

static bool encode_scalar_offset(struct encoder *encoder, const struct isa_operand *spec,
                                 const struct written_operand *operand) {
    const struct written_modifier *added = written_modifier(encoder->statement, MOD_OFFSET0);
    bool is_register = operand && operand->kind != WRITTEN_INTEGER;
    if (added && (!is_register || !isa_field_bits(&encoder->variant, MOD_SCALAR_OFFSET)))
        return error_at(encoder->assembler, added->name.start,
                        "a scalar access takes 'offset:' only after an offset register, from gfx9 on");
    if (!is_register) {
        struct value value = operand ? operand->value : number_value(0);
        const char *at = operand ? operand->text.start : encoder->statement->end;
        return resolve_number(encoder->assembler, at, &value) &&
               encode_scalar_immediate(encoder, spec, at, value.number);
    }
    if (!check_register(encoder, spec, operand, 1))
        return false;
    if (operand->index >= SCALAR_REGISTER_COUNT && encoder->variant.set.era == ERA_NEW)
        return refuse_operand(encoder, operand, ALLOW_SGPR, 1);
    if (!added) {
        encoder->modifiers[MOD_OFFSET0] = (int32_t)operand->index;
        return true;
    }
    encoder->modifiers[MOD_SCALAR_OFFSET] = 1;
    set_field(encoder, FIELD_OFFSET, operand->index);
    return encode_scalar_immediate(encoder, spec, added->name.start, added->value);
}

// A compressed export has two registers, each written twice.
static bool encode_exported(struct encoder *encoder, const struct isa_operand *spec,
                            const struct written_operand *operand) {
    unsigned component = spec->role - ROLE_SRC0, is_compressed = (unsigned)encoder->modifiers[MOD_COMPRESSED];
    if (operand->kind == WRITTEN_OFF)
        return true;
    if (!check_register(encoder, spec, operand, 1))
        return false;
    if (is_compressed && component % 2) {
        const struct written_operand *first = encoder->operands[spec->role - 1];
        if (first->kind != operand->kind || first->index != operand->index)
            warn_at(encoder->assembler, operand->text.start,
                    "compr exports the first and the third operand, so '%.*s' is dropped",
                    QUOTE(operand->text));
        return true;
    }
    encoder->modifiers[MOD_EXPORT_ENABLE] |= (is_compressed ? 3 : 1) << component;
    set_field(encoder, FIELD_SRC0 + (component >> is_compressed), operand->index);
    return true;
}

static bool encode_absent(struct encoder *encoder, const struct isa_operand *spec,
                          const struct written_operand *operand) {
    // SP3 names a VGPR even where a buffer access has no use for one.
    if (encoder->statement->is_sp3 && operand->kind == WRITTEN_VGPR &&
        encoder->variant.operation->family == FAMILY_BUFFER)
        set_field(encoder, spec->field, operand->index);
    else if (operand->kind != WRITTEN_OFF)
        return error_at(encoder->assembler, operand->text.start, "expected 'off', not '%.*s'; %s",
                        QUOTE(operand->text),
                        encoder->variant.operation->family == FAMILY_BUFFER
                            ? "an address needs offen, idxen or addr64"
                            : "on this target, a scratch address is in a VGPR or in an SGPR, not in both");
    if (spec->role == ROLE_BASE)
        set_field(encoder, FIELD_BASE, NO_BASE);
    return true;
}

static bool encode_operand(struct encoder *encoder, const struct isa_operand *spec,
                           const struct written_operand *operand) {
    const struct isa_variant *variant = &encoder->variant;
    if (spec->syntax != SYNTAX_SOURCE)
        return encode_immediate(encoder, spec, operand);
    if (variant->operation->family == FAMILY_EXPORT)
        return encode_exported(encoder, spec, operand);
    if (!isa_field_bits(variant, spec->field))
        return is_vcc(operand) || error_at(encoder->assembler, operand->text.start,
                                           "expected vcc, the only mask that this encoding has, not '%.*s'",
                                           QUOTE(operand->text));
    unsigned dwords = dwords_of(encoder, spec), code = operand->index;
    if (spec->role == ROLE_ADDRESS && isa_field_bits(variant, FIELD_HAS_ADDRESS)) {
        dwords = operand->kind != WRITTEN_OFF;
        set_field(encoder, FIELD_HAS_ADDRESS, dwords);
    }
    if (!dwords)
        return encode_absent(encoder, spec, operand);
    if (is_old_global_offset(encoder, spec, operand)) {
        if (encoder->assembler->version != 2 && !encoder->statement->is_sp3 &&
            !encoder->assembler->has_seen_offset_pair)
            warn_at(encoder->assembler, operand->text.start,
                    "beside a scalar base the offset has 32 bits, so only v%u is read; later lines like this "
                    "get no warning",
                    code);
        encoder->assembler->has_seen_offset_pair = true;
        dwords = operand->dwords;
    }
    bool takes_constant = allowed_in(encoder, spec) & ALLOW_INLINE && spec->type != TYPE_LANE_MASK;
    if (!(is_constant(operand) && takes_constant ? encode_constant(encoder, spec, operand, &code)
                                                 : check_register(encoder, spec, operand, dwords)))
        return false;
    if (spec->role == ROLE_MASK_DST && variant->extension) {
        if (is_vcc(operand))
            return true;
        set_field(encoder, FIELD_HAS_MASK_DST, 1);
    }
    set_field(encoder, spec->field, is_vector(operand) ? SRC_VGPR0 + code : code);
    if (is_vector(operand))
        return encode_register_file(encoder, spec, operand);
    if (spec->field == FIELD_SRC0 || spec->field == FIELD_SRC1)
        set_field(encoder, spec->field == FIELD_SRC0 ? FIELD_SRC0_IS_SCALAR : FIELD_SRC1_IS_SCALAR, 1);
    return true;
}

bool encode_operands(struct encoder *encoder) {
    const struct isa_operation *operation = encoder->variant.operation;
    if (!pair_operands(encoder))
        return false;
    for (const struct isa_operand *spec = operation->operands; spec->dwords; spec++) {
        const struct written_operand *operand = encoder->operands[spec->role];
        if (operand && !encode_source_modifiers(encoder, spec, operand))
            return false;
        if (spec->role == ROLE_OFFSET && operation->family == FAMILY_SMEM
                ? !encode_scalar_offset(encoder, spec, operand)
                : operand && !encode_operand(encoder, spec, operand))
            return false;
    }
    return true;
}
