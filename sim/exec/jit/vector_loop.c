// Collects ops into a vector loop, and follows their results from op to op.
#include "sim/exec/jit/vector_loop.h"

bool find_operand(const struct op *op, enum operand_register where, struct source *source) {
    if (where == REGISTER_FLAG) {
        *source = op->sources[FLAG_SOURCE];
        return op->info->shape & TAKES_FLAG;
    }
    bool is_high = where >= REGISTER_HIGH;
    unsigned index = where - (is_high ? REGISTER_HIGH : REGISTER_LOW);
    *source = dword_of(op->sources[index], is_high);
    return index < op->info->source_count &&
           (!is_high || (op->info->source_dwords == 2 && !op->sources[index].is_narrow));
}

static bool writes_mask(const struct op *op) {
    return op->info->shape & MASK && !(op->info->shape & CARRIES_ON) && op->mask_dst != SLOT_DISCARD;
}

// Masks are told apart by their first slots, so they must not overlap in part.
bool may_be_in_loop(const struct op *op) {
    for (const struct op *end = op + ops_in_unit(op); op < end; op++)
        if (op->info->kind != KIND_LANEWISE || !is_usable(op->info->stencil) || op->mask_dst % 2 ||
            op->sources[FLAG_SOURCE].slot % 2)
            return false;
    return true;
}

// A temporary is filled for all lanes only because that is quicker in the interpreter.
static bool needs_only_exec(const struct op *op) {
    return op->lanes == SLOT_ALL_LANES && is_temporary_row(op->dst) && !writes_mask(op);
}

static bool covers_exec(unsigned lanes) {
    return lanes == REG_EXEC || lanes == SLOT_ALL_LANES || lanes == SLOT_ZERO;
}

static bool has_same_lanes(const struct vector_loop *loop, const struct op *op) {
    if (needs_only_exec(op))
        return covers_exec(loop->lanes);
    return loop->lanes == SLOT_ZERO ? covers_exec(op->lanes) : loop->lanes == op->lanes;
}

// A mask is complete only after the loop. Until then it can be read as a flag, but not as a number.
static bool needs_whole_mask(const struct vector_loop *loop, const struct op *op) {
    struct source source;
    for (enum operand_register where = 0; where < OPERAND_REGISTER_COUNT; where++)
        if (where != REGISTER_FLAG && find_operand(op, where, &source) &&
            has_slot(&loop->uses.writes, source.slot))
            return true;
    return has_slot(&loop->uses.writes, loop->lanes) || has_slot(&loop->uses.writes, op->lanes);
}

static bool is_stale(const struct written_slot *written, unsigned step) {
    return is_temporary_row(written->slot) && written->step != step;
}

// All results that may still be needed must fit in the cache registers.
bool loop_has_room(const struct vector_loop *loop, const struct glue *glue, const struct op *op) {
    size_t count = ops_in_unit(op), values = count > 1 ? 2 : 0, masks = 0;
    for (const struct written_slot *written = loop->written; written < loop->written + loop->written_count;
         written++) {
        values += !is_stale(written, op->step);
        masks += written->slot < SCALAR_SLOT_COUNT;
    }
    return loop->op_count + count <= MAX_LOOP_OPS &&
           OPERAND_REGISTER_COUNT + values <= glue->register_count && masks < MAX_PARTIAL_MASKS &&
           has_same_lanes(loop, op) && !needs_whole_mask(loop, op) && !needs_whole_mask(loop, op + count - 1);
}

static struct written_slot *find_written(struct vector_loop *loop, unsigned slot) {
    for (struct written_slot *written = loop->written; written < loop->written + loop->written_count;
         written++)
        if (written->slot == slot)
            return written;
    return NULL;
}

static void drop_stale_temporaries(struct vector_loop *loop, unsigned step) {
    size_t kept = 0;
    for (size_t i = 0; i < loop->written_count; i++)
        if (!is_stale(&loop->written[i], step))
            loop->written[kept++] = loop->written[i];
    loop->written_count = kept;
}

// If the op passes a NaN on, testing its result will do for both.
static bool passes_nan_on(const struct op *op, enum operand_register where, const struct value *value) {
    bool is_f64 = op->info->source_dwords == 2;
    return op->info->shape & KEEPS_NANS && value->is_half_of_f64 == is_f64 &&
           (where >= REGISTER_HIGH) == is_f64;
}

static void read_operands(struct vector_loop *loop, struct loop_op *added) {
    struct loop_op *previous = added > loop->ops ? added - 1 : NULL;
    for (enum operand_register where = 0; where < OPERAND_REGISTER_COUNT; where++) {
        struct source source;
        if (!find_operand(added->op, where, &source))
            continue;
        const struct written_slot *written = find_written(loop, source.slot);
        bool takes_carry = where == REGISTER_FLAG && previous && previous->op->info->shape & CARRIES_ON;
        struct value *value = takes_carry ? &previous->results[1] : written ? written->value : NULL;
        if (!value) {
            loop->is_loaded[source.slot / WAVE_LANES] |= source.is_row;
            continue;
        }
        added->operands[where] = value;
        value->last_reader = loop->op_count;
        value->needs_nan_test &= !passes_nan_on(added->op, where, value);
    }
}

static void write_slot(struct vector_loop *loop, unsigned slot, const struct op *op, struct value *value) {
    struct written_slot *written = find_written(loop, slot);
    *(written ? written : &loop->written[loop->written_count++]) =
        (struct written_slot){slot, op->step, value};
}

static void add_op(struct vector_loop *loop, const struct op *op) {
    struct loop_op *added = &loop->ops[loop->op_count];
    unsigned dwords = result_dwords(op->info);
    *added = (struct loop_op){.op = op};
    for (unsigned i = 0; i < MAX_OP_RESULTS; i++)
        added->results[i] = (struct value){.last_reader = loop->op_count, .slot = SLOT_DISCARD};
    drop_stale_temporaries(loop, op->step);
    read_operands(loop, added);
    for (unsigned dword = 0; dword < dwords; dword++)
        write_slot(loop, op->dst + dword * WAVE_LANES, op, &added->results[dword]);
    if (writes_mask(op))
        write_slot(loop, op->mask_dst, op, &added->results[dwords]);
    if (op->info->shape & NAN_3) {
        loop->may_make_nans = added->results[dwords - 1].needs_nan_test = true;
        added->results[dwords - 1].is_half_of_f64 = dwords == 2;
    }
    if (!needs_only_exec(op))
        loop->lanes = op->lanes;
    add_scalar_uses(&loop->uses, op);
    loop->op_count++;
}

void add_to_loop(struct vector_loop *loop, const struct op *op) {
    for (size_t i = 0; i < ops_in_unit(op); i++)
        add_op(loop, op + i);
}

void clear_loop(struct vector_loop *loop) {
    memset(loop, 0, offsetof(struct vector_loop, written));
    loop->lanes = SLOT_ZERO;
}

void close_loop(struct vector_loop *loop, unsigned step) {
    drop_stale_temporaries(loop, step);
    for (const struct written_slot *written = loop->written; written < loop->written + loop->written_count;
         written++) {
        written->value->slot = written->slot;
        if (loop->may_make_nans && loop->is_loaded[written->slot / WAVE_LANES])
            written->value->last_reader = MAX_LOOP_OPS;
    }
    if (loop->lanes == SLOT_ZERO)
        loop->lanes = SLOT_ALL_LANES;
}
