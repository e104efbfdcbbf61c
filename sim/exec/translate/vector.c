// Vector ALU instructions: the handler, the rounding mode around it, and packed math.
#include "sim/exec/translate/vector.h"

static unsigned comparison_for(const struct translator *translator) {
    switch (operand_in(translator, ROLE_SRC0)->type) {
    case TYPE_I16:
    case TYPE_I32: return MICRO_COMPARE_I32;
    case TYPE_F16:
    case TYPE_F32: return MICRO_COMPARE_F32;
    case TYPE_U64: return MICRO_COMPARE_U64;
    case TYPE_I64: return MICRO_COMPARE_I64;
    case TYPE_F64: return MICRO_COMPARE_F64;
    default: return MICRO_COMPARE_U32;
    }
}

// A comparison that holds for NaNs is the inverse of one that does not.
static bool is_inverted(const struct isa_operation *operation) {
    return operation->is_comparison && operation->outcomes & OUTCOME_UNORDERED;
}

static const struct semantics *comparison_semantics(const struct translator *translator) {
    unsigned outcomes = translator->operation->outcomes;
    unsigned ordered = (is_inverted(translator->operation) ? ~outcomes : outcomes) % OUTCOME_UNORDERED;
    return semantics_of(translator, comparison_for(translator) + ordered);
}

// Narrowing conversions, like f16 and f64 arithmetic, round by the f64 field.
static enum rounding rounding_for(const struct vector_instruction *vector) {
    const struct translator *translator = vector->translator;
    enum isa_type result = element_type(operand_in(translator, ROLE_DST)->type);
    enum isa_type source = element_type(operand_in(translator, ROLE_SRC0)->type);
    if (vector->flags & SEM_ROUNDS_TO_ZERO)
        return ROUND_TOWARD_ZERO;
    if (vector->flags & SEM_ROUNDS_TO_A_SIDE &&
        is_approximate_on(translator->dispatch->target, vector->flags))
        return rounding_to_side(translator, ROUND_NEAREST_EVEN);
    if (vector->flags & (SEM_APPROXIMATE | SEM_ROUNDS_TO_NEAREST) || result == TYPE_NONE ||
        !(is_float(result) || is_float(source)))
        return ROUND_NEAREST_EVEN;
    bool is_single = result == TYPE_F32 ? source != TYPE_F64 : !is_float(result) && source == TYPE_F32;
    return translator->mode >> (is_single ? MODE_ROUND_F32_SHIFT : MODE_ROUND_F64_SHIFT) & 3;
}

static void emit_handler(struct vector_instruction *vector, const struct op_info *info, unsigned dst,
                         unsigned element) {
    struct translator *translator = vector->translator;
    struct source sources[MAX_SOURCES];
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        sources[i] = prepare_source(vector, i, element);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        sources[i].is_narrow = operand_in(translator, ROLE_SRC0 + i)->dwords < 2 &&
                               !is_64_bit(operand_in(translator, ROLE_SRC0 + i)->type);
    bool is_reversed = vector->flags & SEM_REVERSED || translator->operation->effects & EFFECT_REVERSED;
    struct op *op = emit(translator, info);
    for (unsigned i = 0; i < MAX_SOURCES; i++)
        op->sources[is_reversed && i < 2 ? 1 - i : i] = sources[i];
    op->sources[FLAG_SOURCE] = vector->mask_source;
    op->dst = (uint16_t)dst;
    op->mask_dst = (uint16_t)destination_of(operand_in(translator, ROLE_MASK_DST));
    op->lanes = (uint16_t)vector->lanes;
    op->immediate = vector->flags & SEM_FUNCTION
                        ? translator->dispatch->approximation
                        : modifier(translator, MOD_BITOP3) | is_inverted(translator->operation);
}

static void emit_packed(struct vector_instruction *vector, const struct op_info *info) {
    struct translator *translator = vector->translator;
    enum isa_type type = element_type(operand_in(translator, ROLE_DST)->type);
    unsigned results = temporary_rows(translator, 2);
    for (unsigned element = 0; element < 2; element++) {
        unsigned slot = results + element * WAVE_LANES;
        unsigned rows_in_use = translator->temporary_rows;
        if (has_source_per_element(translator->instruction))
            emit_into(translator, slot, OP_V_MOV_B32, prepare_source(vector, element, 0), constant(0),
                      constant(0));
        else
            emit_handler(vector, info, slot, element);
        finish_value(vector, slot, type);
        translator->temporary_rows = rows_in_use;
    }
    emit_into(translator, results, type == TYPE_F32 ? OP_V_MOV_B64 : OP_V_PACK_B32_F16, in_slot(results),
              in_slot(results + WAVE_LANES), constant(0));
    deliver_result(vector, results, TYPE_U32);
}

static void emit_plain(struct vector_instruction *vector, const struct op_info *info) {
    struct translator *translator = vector->translator;
    const struct operand *dst = operand_in(translator, ROLE_DST);
    if (dst->kind != OPERAND_VGPR && dst->kind != OPERAND_AGPR) {
        emit_handler(vector, info, destination_of(dst), 0);
        return;
    }
    unsigned slot = temporary_rows(translator, dst->dwords);
    emit_handler(vector, info, slot, 0);
    finish_value(vector, slot, dst->type);
    deliver_result(vector, slot, dst->type);
}

void translate_vector(struct translator *translator, const struct semantics *semantics) {
    if (!semantics)
        semantics = comparison_semantics(translator);
    struct vector_instruction vector = {.translator = translator, .flags = semantics->flags};
    if (!fetch_sources(&vector))
        return;
    bool saturates = modifier(translator, MOD_CLAMP) && semantics->saturating;
    const struct op_info *info = saturates ? semantics->saturating : semantics->info;
    emit_rounding(translator, rounding_for(&vector));
    if (is_packed(translator->instruction))
        emit_packed(&vector, info);
    else
        emit_plain(&vector, info);
    simplify_last_op(translator);
    emit_rounding(translator, ROUND_NEAREST_EVEN);
    if (translator->operation->implicit_writes & IMPLICIT_EXEC)
        emit_into(translator, REG_EXEC, OP_S_MOV_B64,
                  in_slot(destination_of(operand_in(translator, ROLE_MASK_DST))), constant(0), constant(0));
}
