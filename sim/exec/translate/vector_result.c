// Results: omod, clamp, denormals, 16-bit types, and which part of the destination they go to.
#include "sim/exec/translate/vector.h"

#include <float.h>

#define SMALLEST_NORMAL_F16 0x1p-14F

static unsigned denormal_field(const struct translator *translator, enum isa_type type) {
    return translator->mode >> (type == TYPE_F32 ? MODE_DENORMAL_F32_SHIFT : MODE_DENORMAL_F64_SHIFT) & 3;
}

bool flushes_denormals(const struct vector_instruction *vector, enum isa_type type, unsigned kept) {
    enum isa_generation generation = vector->translator->dispatch->target->generation;
    if (!is_float(type) || vector->flags & SEM_NEVER_FLUSHES)
        return false;
    if (vector->flags & SEM_ALWAYS_FLUSHES)
        return true;
    if ((vector->flags & SEM_FLUSHES_FROM_GFX9 && generation < ISA_GFX9) ||
        (type == TYPE_F16 && generation < ISA_GFX8))
        return false;
    if (vector->flags & SEM_KEEPS_INPUT_DENORMALS && kept == DENORMAL_INPUTS_KEPT)
        return false;
    return !(denormal_field(vector->translator, type) & kept);
}

static void step(const struct vector_instruction *vector, unsigned slot, unsigned operation, uint64_t b,
                 uint64_t c) {
    emit_into(vector->translator, slot, operation, in_slot(slot), constant(b), constant(c));
}

static void narrow_result(const struct vector_instruction *vector, unsigned slot) {
    bool flushes = flushes_denormals(vector, TYPE_F16, DENORMAL_OUTPUTS_KEPT);
    step(vector, slot, flushes ? MICRO_NARROW_AND_FLUSH_F16 : MICRO_NARROW_F16, 0, 0);
}

// omod does nothing in IEEE mode, or while denormal results are kept.
static uint32_t omod_in_effect(const struct translator *translator, enum isa_type type) {
    bool is_off = translator->mode & MODE_IEEE || denormal_field(translator, type) & DENORMAL_OUTPUTS_KEPT;
    return is_off ? 0 : modifier(translator, MOD_OMOD);
}

// omod scales the result after it has been rounded.
static void apply_omod(const struct vector_instruction *vector, unsigned slot, enum isa_type type) {
    static const float factors[] = {1, 2, 4, 0.5F};
    uint32_t omod = omod_in_effect(vector->translator, type);
    if (!omod)
        return;
    if (type == TYPE_F16) {
        narrow_result(vector, slot);
        step(vector, slot, MICRO_WIDEN_F16, 0, 0);
    }
    if (type == TYPE_F64)
        step(vector, slot, MICRO_OMOD_F64, bits_from_double(factors[omod]), bits_from_double(DBL_MIN));
    else
        step(vector, slot, MICRO_OMOD_F32, bits_from_float(factors[omod]),
             bits_from_float(type == TYPE_F16 ? SMALLEST_NORMAL_F16 : FLT_MIN));
}

static void flush_result(const struct vector_instruction *vector, unsigned slot, enum isa_type type) {
    if (flushes_denormals(vector, type, DENORMAL_OUTPUTS_KEPT))
        step(vector, slot, flush_operation(type), 0, 0);
}

static void finish_float(const struct vector_instruction *vector, unsigned slot, enum isa_type type) {
    apply_omod(vector, slot, type);
    if (modifier(vector->translator, MOD_CLAMP))
        step(vector, slot, type == TYPE_F64 ? MICRO_CLAMP_F64 : MICRO_CLAMP_F32, 0, 0);
    if (type == TYPE_F16)
        narrow_result(vector, slot);
    else
        flush_result(vector, slot, type);
}

// Two f16 that the handler has already packed.
static void finish_halves(const struct vector_instruction *vector, unsigned slot) {
    struct translator *translator = vector->translator;
    if (!modifier(translator, MOD_CLAMP) && !omod_in_effect(translator, TYPE_F16)) {
        flush_result(vector, slot, TYPE_F16);
        return;
    }
    unsigned high = temporary_rows(translator, 1);
    emit_into(translator, high, MICRO_WIDEN_F16, in_slot(slot), constant(0), constant(0))->immediate = 16;
    step(vector, slot, MICRO_WIDEN_F16, 0, 0);
    finish_float(vector, high, TYPE_F16);
    finish_float(vector, slot, TYPE_F16);
    emit_into(translator, slot, OP_V_PACK_B32_F16, in_slot(slot), in_slot(high), constant(0));
}

// The clamp bit means nothing to an operation that cannot overflow, such as a shift.
static bool saturates(const struct vector_instruction *vector) {
    const struct translator *translator = vector->translator;
    return vector->flags & SEM_SATURATES ||
           (modifier(translator, MOD_CLAMP) &&
            semantics_of(translator, translator->instruction->opcode)->saturating);
}

void finish_value(struct vector_instruction *vector, unsigned slot, enum isa_type type) {
    if (is_float(type))
        finish_float(vector, slot, type);
    else if (type == TYPE_V2F16)
        finish_halves(vector, slot);
    else if (is_16_bit(type) && saturates(vector))
        step(vector, slot, type == TYPE_I16 ? MICRO_SATURATE_I16 : MICRO_SATURATE_U16, 0, 0);
}

static void place_in_dword(const struct vector_instruction *vector, unsigned slot, enum isa_type type,
                           unsigned dst) {
    struct translator *translator = vector->translator;
    struct placement placement = result_placement(translator->dispatch->target, translator->instruction);
    struct part part = placement.part;
    if (placement.extends_sign) {
        step(vector, slot, OP_V_BFE_I32, 0, part.width);
        part.width = 32 - part.shift;
    }
    bool is_in_place =
        part.width == 32 || (type == TYPE_F16 && part.width == 16 && !part.shift && !placement.keeps_rest);
    if (!is_in_place)
        emit_insert(translator, slot, in_slot(slot), part.shift, part.width,
                    placement.keeps_rest ? in_slot(dst) : constant(0));
}

void deliver_result(struct vector_instruction *vector, unsigned slot, enum isa_type type) {
    struct translator *translator = vector->translator;
    unsigned dst = destination_of(operand_in(translator, ROLE_DST));
    place_in_dword(vector, slot, type, dst);
    if (translator->operation->effects & EFFECT_INDEXES_RESULT)
        emit_into(translator, dst, MICRO_WRITE_INDEXED, in_slot(slot), constant(0), constant(0));
    // The last step writes the destination instead of the temporary.
    struct op *last = &translator->ops[translator->op_count - 1];
    last->dst = (uint16_t)dst;
    last->lanes = (uint16_t)vector->lanes;
}
