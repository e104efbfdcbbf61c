#include "sim/exec/jit/slot_set.h"
#include "sim/exec/jit/specialiser.h"
#include "sim/exec/memory/access.h"

const struct op_info *info_of(const struct specialiser *specialiser, unsigned operation) {
    struct worker *worker = specialiser->wave->worker;
    return cached_semantics(&worker->semantics, worker->dispatch->simd, operation)->info;
}

struct op *add_copy(struct specialiser *specialiser, const struct op *op) {
    specialiser->has_failed |= !list_add(&specialiser->ops.items, &specialiser->discarded, sizeof *op);
    struct op *copy = specialiser->has_failed ? &specialiser->discarded
                                              : &specialiser->ops.items[specialiser->ops.count - 1];
    copy_op(copy, op);
    return copy;
}

struct op *add_new_op(struct specialiser *specialiser, const struct op_info *info) {
    struct op op = blank_op(info, original_op(specialiser)->pc, original_op(specialiser)->step);
    op.lanes = SLOT_ALL_LANES;
    return add_copy(specialiser, &op);
}

static void give_fallback(struct specialiser *specialiser, struct op *guard, struct assumptions allowed) {
    const struct affine_state *affine = &specialiser->affine;
    specialiser->has_guards = true;
    if (!specialiser->data)
        return;
    struct fallback *fallback = guard->fallback =
        code_cache_allocate(specialiser->data, sizeof *fallback + affine->row_count * sizeof *fallback->rows);
    specialiser->has_failed |= !fallback;
    if (!fallback)
        return;
    *fallback = (struct fallback){specialiser->block, &specialiser->block->ops[specialiser->index],
                                  .allowed = allowed};
    for (const struct affine_row *row = affine->rows; row < affine->rows + affine->row_count; row++)
        if (row->is_pending)
            fallback->rows[fallback->row_count++] =
                (struct pending_row){row->slot, row->value.stride, row->value.base};
}

void guard_affine_op(struct specialiser *specialiser, struct op *op) {
    give_fallback(specialiser, op, (struct assumptions){UINT16_MAX, (uint16_t)specialiser->index});
}

bool assume_all_lanes(struct specialiser *specialiser) {
    if (specialiser->lanes == LANES_UNKNOWN && specialiser->index < specialiser->block->allowed.all_lanes) {
        give_fallback(specialiser, add_new_op(specialiser, &all_lanes_guard),
                      (struct assumptions){(uint16_t)specialiser->index, UINT16_MAX});
        specialiser->lanes = LANES_ALL;
    }
    return specialiser->lanes == LANES_ALL;
}

static void note_scalar_writes(struct specialiser *specialiser, const struct slot_set *writes) {
    struct affine_state *affine = &specialiser->affine;
    if (has_slot(writes, REG_EXEC) || has_slot(writes, REG_EXEC + 1))
        specialiser->lanes = LANES_UNKNOWN;
    affine->has_carry &= !has_slot(writes, affine->carry_slot) && !has_slot(writes, affine->carry_slot + 1);
}

static void materialise_source(struct specialiser *specialiser, struct source source, unsigned dwords) {
    if (source.is_row)
        materialise(specialiser, source.slot, dwords);
}

// The op overwrites `dwords` rows, but maybe only in some lanes.
static void prepare_result(struct specialiser *specialiser, const struct op *op, unsigned dwords,
                           bool is_whole) {
    if (op->dst < SCALAR_SLOT_COUNT)
        return;
    if (!is_whole)
        materialise(specialiser, op->dst, dwords);
    forget_rows(&specialiser->affine, op->dst, dwords);
}

// Nothing may come between the ops of a unit.
static void keep_lanewise(struct specialiser *specialiser, const struct op *first) {
    const struct op *end = first + ops_in_unit(first);
    bool is_whole =
        first->lanes == SLOT_ALL_LANES || (first->lanes == REG_EXEC && assume_all_lanes(specialiser));
    struct scalar_uses uses = {0};
    for (const struct op *op = first; op < end; op++) {
        for (unsigned i = 0; i < op->info->source_count; i++)
            materialise_source(specialiser, op->sources[i],
                               op->sources[i].is_narrow ? 1 : op->info->source_dwords);
        prepare_result(specialiser, op, result_dwords(op->info), is_whole);
        add_scalar_uses(&uses, op);
    }
    for (const struct op *op = first; op < end; op++)
        add_copy(specialiser, op)->lanes = is_whole ? SLOT_ALL_LANES : op->lanes;
    note_scalar_writes(specialiser, &uses.writes);
}

static void keep_access(struct specialiser *specialiser, const struct op *op) {
    const struct access *access = op->access;
    unsigned dwords = dwords_of_access(access);
    materialise_source(specialiser, op->sources[ADDRESS_SOURCE],
                       access->has_wide_address || access->has_index ? 2 : 1);
    materialise_source(specialiser, op->sources[DATA_SOURCE], dwords);
    materialise_source(specialiser, access->second_data, dwords);
    prepare_result(specialiser, op, dwords, false);
    add_copy(specialiser, op);
}

static void keep_scalar(struct specialiser *specialiser, const struct op *op) {
    struct scalar_uses uses = {0};
    if (op->info->kind == KIND_SCALAR)
        add_scalar_uses(&uses, op);
    else
        add_slots(&uses.writes, op->dst, dwords_of_access(op->access));
    for (size_t i = 0; i < ops_in_unit(op); i++)
        add_copy(specialiser, op + i);
    note_scalar_writes(specialiser, &uses.writes);
}

// Once a wave has ended or faulted, only the caller of a bare wave can still read its rows.
static bool may_show_all_rows(const struct specialiser *specialiser, const struct op *op) {
    switch (op->info->kind) {
    case KIND_LANEWISE:
    case KIND_SCALAR: return false;
    case KIND_ACCESS:
    case KIND_SCALAR_LOAD:
    case KIND_END: return op->info->shape & HAS_HOOKS || dispatch_of(specialiser->wave)->is_bare_wave;
    default: return true;
    }
}

static void rewrite_op(struct specialiser *specialiser, const struct op *op) {
    forget_temporaries(&specialiser->affine, op->step);
    if (may_show_all_rows(specialiser, op))
        materialise_all(specialiser);
    switch (op->info->kind) {
    case KIND_LANEWISE:
        if (!rewrite_arithmetic(specialiser))
            keep_lanewise(specialiser, op);
        return;
    case KIND_ACCESS:
        if (!rewrite_access(specialiser))
            keep_access(specialiser, op);
        return;
    case KIND_SCALAR:
    case KIND_SCALAR_LOAD: keep_scalar(specialiser, op); return;
    case KIND_OPAQUE:
        forget_all_rows(&specialiser->affine);
        specialiser->lanes = LANES_UNKNOWN;
        break;
    default: break;
    }
    add_copy(specialiser, op);
}

// The caller frees `ops.items`.
static void run_pass(struct specialiser *specialiser, const struct wave *wave, struct block *block,
                     struct code_cache *data, struct op_set wanted) {
    *specialiser = (struct specialiser){wave, block, data, .affine.wanted = wanted};
    specialiser->lanes = read_pair(wave, REG_EXEC) == ALL_LANES ? LANES_UNKNOWN : LANES_PARTIAL;
    for (; specialiser->index < block->op_count; specialiser->index += ops_in_unit(original_op(specialiser)))
        rewrite_op(specialiser, original_op(specialiser));
}

// Scalar ops gain little by themselves, so the second pass rewrites only those that lead to a range.
struct op *specialise(const struct wave *wave, struct block *block, struct code_cache *data,
                      size_t *op_count) {
    struct specialiser specialiser;
    struct op_set all;
    memset(&all, 0xff, sizeof all);
    run_pass(&specialiser, wave, block, NULL, all);
    free(specialiser.ops.items);
    *op_count = block->op_count;
    if (!specialiser.has_guards)
        return block->ops;
    run_pass(&specialiser, wave, block, data, specialiser.affine.useful);
    *op_count = specialiser.ops.count;
    bool is_whole = specialiser.ops.items && !specialiser.has_failed;
    struct op *ops = is_whole ? code_cache_allocate(data, *op_count * sizeof *ops) : NULL;
    if (ops)
        memcpy(ops, specialiser.ops.items, *op_count * sizeof *ops);
    free(specialiser.ops.items);
    return ops;
}
