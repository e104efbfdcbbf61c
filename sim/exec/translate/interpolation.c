// v_interp: parameters from LDS, and one multiply-add with a barycentric coordinate.
#include "sim/exec/ops/interpolate.h"
#include "sim/exec/translate/vector.h"

static struct op *emit_parameter(struct translator *translator, unsigned dst, uint64_t parameter) {
    struct op *op =
        emit_into(translator, dst, OP_V_INTERP_MOV_F32, constant(parameter),
                  constant(modifier(translator, MOD_ATTRIBUTE)), constant(modifier(translator, MOD_CHANNEL)));
    op->lanes = REG_EXEC;
    return op;
}

// The f16 forms are those that take `high`, which picks the half.
static bool has_halves(const struct translator *translator) {
    return isa_takes(translator->operation, MOD_HIGH);
}

static struct source as_f32(struct translator *translator, struct source value) {
    if (!has_halves(translator))
        return value;
    struct op *op = emit_into(translator, temporary_rows(translator, 1), MICRO_WIDEN_F16, value, constant(0),
                              constant(0));
    op->immediate = 16 * modifier(translator, MOD_HIGH);
    return in_slot(op->dst);
}

static struct source parameter_as_f32(struct translator *translator, enum parameter parameter) {
    return as_f32(translator,
                  in_slot(emit_parameter(translator, temporary_rows(translator, 1), parameter)->dst));
}

// op_sel does nothing to the sources here, so only their signs change.
static struct source signed_source(struct translator *translator, unsigned index, struct source value) {
    uint32_t abs = (modifier(translator, MOD_ABS) >> index & 1) << 31;
    uint32_t neg = (modifier(translator, MOD_NEG) >> index & 1) << 31;
    if (!abs && !neg)
        return value;
    return in_slot(emit_into(translator, temporary_rows(translator, 1), MICRO_CHANGE_SIGN, value,
                             constant(~abs), constant(neg))
                       ->dst);
}

static struct source addend_of(struct translator *translator) {
    const struct operand *operand = operand_in(translator, ROLE_SRC2);
    if (operand->kind == OPERAND_NONE)
        return parameter_as_f32(translator, PARAMETER_P0);
    struct source value = source_of(translator, operand);
    return signed_source(translator, 2,
                         translator->instruction->opcode == OP_V_INTERP_P1LV_F16 ? as_f32(translator, value)
                                                                                 : value);
}

void translate_interpolation(struct translator *translator, const struct semantics *semantics) {
    enum isa_opcode opcode = translator->instruction->opcode;
    const struct operand *dst = operand_in(translator, ROLE_DST);
    struct vector_instruction vector = {
        .translator = translator, .flags = semantics->flags, .lanes = REG_EXEC};
    struct source first = source_of(translator, operand_in(translator, ROLE_SRC0));
    unsigned result = temporary_rows(translator, 1);
    if (opcode == OP_V_INTERP_MOV_F32) {
        vector.flags |= SEM_NEVER_FLUSHES;
        emit_parameter(translator, result, first.constant);
        finish_value(&vector, result, TYPE_F32);
        deliver_result(&vector, result, TYPE_F32);
        return;
    }
    bool is_second_step = opcode == OP_V_INTERP_P2_F32 || dst->type == TYPE_F16;
    struct source slope = parameter_as_f32(translator, is_second_step ? PARAMETER_P20 : PARAMETER_P10);
    struct source coordinate = signed_source(translator, 0, first);
    struct source addend = addend_of(translator);
    enum rounding rounding =
        translator->mode >> (has_halves(translator) ? MODE_ROUND_F64_SHIFT : MODE_ROUND_F32_SHIFT) & 3;
    emit_rounding(translator, rounding_to_side(translator, rounding));
    emit_into(translator, result, OP_V_MAD_F32, slope, coordinate, addend);
    finish_value(&vector, result, dst->type);
    deliver_result(&vector, result, dst->type);
    emit_rounding(translator, ROUND_NEAREST_EVEN);
}
