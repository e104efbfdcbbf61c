#include "sim/exec/translate/translator.h"
#include "sim/memory/address_map.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

struct op *emit(struct translator *translator, const struct op_info *info) {
    assert(translator->op_count < MAX_BLOCK_OPS);
    struct op *op = &translator->ops[translator->op_count++];
    *op = blank_op(variant_for(info, translator->dispatch), translator->pc, translator->step);
    return op;
}

const struct semantics *semantics_of(const struct translator *translator, unsigned operation) {
    return cached_semantics(&translator->worker->semantics, translator->dispatch->simd, operation);
}

struct op *emit_operation(struct translator *translator, unsigned operation) {
    const struct semantics *semantics = semantics_of(translator, operation);
    assert(semantics && semantics->info);
    translator->is_finished |= (semantics->flags & SEM_LEAVES_BLOCK) != 0;
    return emit(translator, semantics->info);
}

struct op *emit_into(struct translator *translator, unsigned dst, unsigned operation, struct source a,
                     struct source b, struct source c) {
    struct op *op = emit_operation(translator, operation);
    op->dst = (uint16_t)dst;
    op->lanes = SLOT_ALL_LANES;
    op->sources[0] = a;
    op->sources[1] = b;
    op->sources[2] = c;
    return op;
}

struct source emit_row(struct translator *translator, unsigned operation, struct source a, struct source b) {
    return in_slot(emit_into(translator, temporary_rows(translator, 1), operation, a, b, constant(0))->dst);
}

struct source emit_scalar(struct translator *translator, unsigned operation, struct source a,
                          struct source b) {
    return in_slot(emit_into(translator, temporary_scalar(translator), operation, a, b, constant(0))->dst);
}

void emit_insert(struct translator *translator, unsigned dst, struct source value, unsigned shift,
                 unsigned width, struct source rest) {
    struct op *op = emit_into(translator, dst, MICRO_INSERT, value, rest, constant(low_bits(width) << shift));
    op->immediate = shift;
    op->lanes = REG_EXEC;
}

void emit_rounding(struct translator *translator, enum rounding rounding) {
    if (rounding != translator->rounding)
        emit_operation(translator, MICRO_SET_ROUNDING)->immediate = rounding;
    translator->rounding = rounding;
}

unsigned temporary_rows(struct translator *translator, unsigned count) {
    translator->temporary_rows += count;
    assert(translator->temporary_rows <= TEMPORARY_ROW_COUNT);
    return SLOT_FIRST_TEMPORARY_ROW + (translator->temporary_rows - count) * WAVE_LANES;
}

unsigned temporary_scalar(struct translator *translator) {
    unsigned slot = SLOT_FIRST_TEMPORARY + 2 * translator->temporary_scalars++;
    assert(slot + 2 <= SLOT_VECTOR_LANES);
    return slot;
}

const void *keep(struct translator *translator, const void *bytes, size_t size) {
    void *copy = code_cache_allocate(translator->cache, size);
    translator->is_out_of_memory |= !copy;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

// A special source of one dword, with zero above it.
static struct source computed_source(struct translator *translator, unsigned operation, struct source from) {
    struct source result = emit_scalar(translator, OP_S_MOV_B64, constant(0), constant(0));
    emit_into(translator, result.slot, operation, from, constant(0), constant(0));
    return result;
}

static struct source special_source(struct translator *translator, unsigned code) {
    switch (code) {
    case SRC_SHARED_BASE: return constant(APERTURE_SHARED);
    case SRC_SHARED_LIMIT: return constant(APERTURE_SHARED + UINT32_MAX);
    case SRC_PRIVATE_BASE: return constant(APERTURE_PRIVATE);
    case SRC_PRIVATE_LIMIT: return constant(APERTURE_PRIVATE + UINT32_MAX);
    case SRC_SCC: return in_slot(SLOT_SCC);
    case SRC_VCCZ: return computed_source(translator, MICRO_SCALAR_IS_ZERO, in_slot(REG_VCC));
    case SRC_EXECZ: return computed_source(translator, MICRO_SCALAR_IS_ZERO, in_slot(REG_EXEC));
    case SRC_LDS_DIRECT: return computed_source(translator, MICRO_READ_LDS_DIRECT, constant(0));
    default:
        emit_unsupported(translator, "primitive-ordered pixel shading is not modelled");
        return constant(0);
    }
}

struct source source_of(struct translator *translator, const struct operand *operand) {
    switch (operand->kind) {
    case OPERAND_NONE: return constant(0);
    case OPERAND_CONSTANT: return constant(operand->value);
    case OPERAND_SPECIAL: return special_source(translator, operand->index);
    default: return in_slot(operand_slot(operand));
    }
}

unsigned destination_of(const struct operand *operand) {
    bool is_register =
        operand->kind == OPERAND_SCALAR || operand->kind == OPERAND_VGPR || operand->kind == OPERAND_AGPR;
    return is_register ? operand_slot(operand) : SLOT_DISCARD;
}

struct op_finding {
    struct rule rule;
    char message[sizeof((gcnsim_finding *)0)->message];
};

static struct op *stop(struct wave *wave, struct op *op) {
    return stop_wave(wave, op, (gcnsim_status)op->immediate, op->finding->rule, read_pair(wave, REG_EXEC),
                     "%s", op->finding->message);
}

void emit_stop(struct translator *translator, gcnsim_status status, struct rule rule, const char *format,
               ...) {
    struct op_finding finding = {.rule = rule};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.message, sizeof finding.message, format, arguments);
    va_end(arguments);
    static const struct op_info info = {.run = stop};
    struct op *op = emit(translator, &info);
    op->immediate = status;
    op->finding = keep(translator, &finding, sizeof finding);
    translator->is_finished = true;
    if (!translator->ops_to_stop)
        translator->ops_to_stop = translator->op_count;
}

void emit_unsupported(struct translator *translator, const char *why) {
    emit_stop(translator, GCNSIM_UNSUPPORTED, UNSUPPORTED_RULE, "gcnsim cannot execute %s: %s",
              isa_mnemonic(translator->dispatch->target, translator->instruction->opcode), why);
}

void emit_note_if_approximate(struct translator *translator, const struct semantics *semantics) {
    enum isa_opcode opcode = translator->instruction->opcode;
    if (is_approximate_on(translator->dispatch->target, semantics->flags))
        emit_operation(translator, MICRO_NOTE_APPROXIMATE)->immediate = opcode;
}
