// The code of a vector loop, and which host register holds each of its values.
#include "sim/exec/jit/evex.h"
#include "sim/exec/jit/vector_loop.h"

#include <assert.h>

// A value, for one vector of a pass.
struct holding {
    const struct value *value; // NULL in a free register
    unsigned vector;
};

struct allocator {
    struct patcher *patcher;
    const struct glue *glue;
    const struct vector_loop *loop;
    struct holding holds[MAX_REGISTERS];
    size_t pasted[MAX_PASS_VECTORS]; // how many ops have been, for each vector
};

static bool are_same(struct holding a, struct holding b) {
    return a.value == b.value && a.vector == b.vector;
}

// Returns MAX_REGISTERS if no register from `first` on holds it.
static unsigned find_register(const struct allocator *allocator, struct holding held, unsigned first) {
    while (first < MAX_REGISTERS && !are_same(allocator->holds[first], held))
        first++;
    return first;
}

// The op that is being pasted counts as done.
static bool is_needed_later(const struct allocator *allocator, struct holding held) {
    return held.value && held.value->last_reader >= allocator->pasted[held.vector];
}

// A value that is stored in its row at once can be loaded from there again.
static bool can_reload(const struct value *value) {
    return value->slot >= SCALAR_SLOT_COUNT && value->last_reader < MAX_LOOP_OPS;
}

// If there is no free register, a value that can be reloaded gives way.
static void keep_in_cache(struct allocator *allocator, unsigned from) {
    unsigned count = allocator->glue->register_count;
    if (find_register(allocator, allocator->holds[from], OPERAND_REGISTER_COUNT) < MAX_REGISTERS)
        return;
    unsigned to = find_register(allocator, (struct holding){0}, OPERAND_REGISTER_COUNT);
    if (to >= count && can_reload(allocator->holds[from].value))
        return;
    if (to >= count)
        for (to = OPERAND_REGISTER_COUNT; to < count && !can_reload(allocator->holds[to].value); to++)
            continue;
    assert(to < count);
    PASTE(allocator->patcher, allocator->glue->to_cache[to][from]);
    allocator->holds[to] = allocator->holds[from];
}

static unsigned register_of(const struct allocator *allocator, struct holding held) {
    unsigned where = find_register(allocator, held, 0);
    assert(where < MAX_REGISTERS);
    return where;
}

static uint64_t offset_in_pass(const struct allocator *allocator, unsigned slot, unsigned vector) {
    return offset_of_slot(slot < SCALAR_SLOT_COUNT ? slot : slot + vector * allocator->glue->vector_lanes);
}

// What the loop has not written is loaded each time, which costs no more than a move.
static void load_operand(struct allocator *allocator, struct source source, unsigned vector,
                         enum operand_register to) {
    const struct glue *glue = allocator->glue;
    const struct stencil *load = to == REGISTER_FLAG        ? glue->in_vector[vector].load_flag
                                 : source.is_row            ? glue->load_row[to]
                                 : source.slot == SLOT_ZERO ? glue->load_constant[to]
                                                            : glue->load_scalar[to];
    PASTE(allocator->patcher, load, [HOLE_SOURCE_0] = offset_in_pass(allocator, source.slot, vector),
          [HOLE_CONSTANT_0] = source.constant);
    allocator->holds[to] = (struct holding){0};
}

static bool is_operand_below(const struct loop_op *op, unsigned vector, enum operand_register where,
                             struct holding held) {
    for (enum operand_register below = 0; held.value && below < where; below++)
        if (are_same(held, (struct holding){op->operands[below], vector}))
            return true;
    return false;
}

// Going downwards, the last result usually moves straight from the first register to where it is needed.
static void place_operands(struct allocator *allocator, const struct loop_op *op, unsigned vector) {
    for (enum operand_register where = OPERAND_REGISTER_COUNT; where-- > 0;) {
        struct holding wanted = {op->operands[where], vector}, held = allocator->holds[where];
        struct source source;
        if (!find_operand(op->op, where, &source) || (wanted.value && are_same(held, wanted)))
            continue;
        if (is_needed_later(allocator, held) || is_operand_below(op, vector, where, held))
            keep_in_cache(allocator, where);
        if (!wanted.value ||
            (can_reload(wanted.value) && find_register(allocator, wanted, 0) == MAX_REGISTERS)) {
            load_operand(allocator, source, vector, where);
            continue;
        }
        PASTE(allocator->patcher, allocator->glue->to_operand[register_of(allocator, wanted)][where]);
        allocator->holds[where] = wanted;
    }
}

// The op is about to overwrite every operand register.
static void vacate_operands(struct allocator *allocator) {
    for (unsigned where = allocator->glue->register_count; where-- > 0;) {
        bool is_needed = is_needed_later(allocator, allocator->holds[where]);
        if (is_needed && where < OPERAND_REGISTER_COUNT)
            keep_in_cache(allocator, where);
        if (!is_needed || where < OPERAND_REGISTER_COUNT)
            allocator->holds[where] = (struct holding){0};
    }
}

// Returns how many lane masks the loop writes, and gives their slots in the order of the wave's partial
// masks.
static size_t list_masks(const struct vector_loop *loop, unsigned slots[MAX_PARTIAL_MASKS]) {
    size_t count = 0;
    for (size_t i = 0; i < loop->written_count; i++)
        if (loop->written[i].slot < SCALAR_SLOT_COUNT)
            slots[count++] = loop->written[i].slot;
    return count;
}

static size_t index_of_mask(const struct vector_loop *loop, unsigned slot) {
    unsigned slots[MAX_PARTIAL_MASKS];
    size_t index = 0, count = list_masks(loop, slots);
    while (index < count && slots[index] != slot)
        index++;
    return index;
}

static uint64_t offset_of_partial_mask(size_t index) {
    return offsetof(struct wave, partial_masks) + index * sizeof(uint64_t);
}

static void store_value(struct allocator *allocator, struct holding held) {
    const struct vector_glue *glue = &allocator->glue->in_vector[held.vector];
    unsigned slot = held.value->slot, from = register_of(allocator, held);
    if (slot < SCALAR_SLOT_COUNT) {
        size_t index = index_of_mask(allocator->loop, slot);
        PASTE(allocator->patcher, index ? glue->collect_mask[from] : glue->collect_first_mask[from],
              [HOLE_SOURCE_0] = offset_of_partial_mask(index));
        return;
    }
    PASTE(allocator->patcher,
          allocator->loop->lanes == SLOT_ALL_LANES ? allocator->glue->store_row[from] : glue->blend_row[from],
          [HOLE_DESTINATION] = offset_in_pass(allocator, slot, held.vector));
}

// If all lanes are on, it does not matter which of them has made a NaN.
static void take_result(struct allocator *allocator, struct holding result, unsigned where) {
    unsigned vector = allocator->loop->lanes == SLOT_ALL_LANES ? 0 : result.vector;
    allocator->holds[where] = result;
    if (result.value->needs_nan_test)
        PASTE(allocator->patcher, allocator->glue->in_vector[vector].note_nans[where]);
    if (result.value->slot != SLOT_DISCARD && result.value->last_reader < MAX_LOOP_OPS)
        store_value(allocator, result);
}

static void paste_on_operands(struct allocator *allocator, const struct loop_op *op, unsigned vector) {
    const struct op_info *info = op->op->info;
    unsigned dwords = result_dwords(info);
    uint32_t immediate = op->op->immediate;
    place_operands(allocator, op, vector);
    vacate_operands(allocator);
    PASTE(allocator->patcher, info->stencil, [HOLE_IMMEDIATE] = immediate,
          [HOLE_CONSTANT_0] = (uint64_t)vector * allocator->glue->vector_lanes,
          [HOLE_CONSTANT_1] = 32 - immediate);
    if (!dwords && immediate)
        PASTE(allocator->patcher, allocator->glue->invert);
    for (unsigned i = 0; i < dwords + (info->shape & MASK ? 1 : 0); i++)
        take_result(allocator, (struct holding){&op->results[i], vector}, i);
}

// The fields must name the op's sources, which rules out instructions in which a field is no register. Only
// with three sources is the first in `reg`. With two, an immediate might be the count of a shift, whose `reg`
// is opcode.
static bool is_one_instruction(const struct op_info *info, struct evex *instruction) {
    if ((info->shape & (DWORD | QWORD | MASK | TAKES_FLAG)) != DWORD || info->source_dwords != 1 ||
        !decode_evex(info->stencil, instruction) || instruction->reg != 0)
        return false;
    uint32_t named = 1U << instruction->vvvv | 1U << instruction->rm;
    return info->source_count == 3
               ? named == (1U << 1 | 1U << 2) && instruction->may_read_reg
               : info->source_count == 2 && named == (1U << 0 | 1U << 1) && !instruction->has_immediate;
}

// Returns a register that holds a source. No value stays in those for high dwords, so it may be loaded there.
static unsigned fetch_source(struct allocator *allocator, const struct loop_op *op, unsigned vector,
                             unsigned index) {
    const struct value *value = op->operands[index];
    unsigned where = value ? find_register(allocator, (struct holding){value, vector}, 0) : MAX_REGISTERS;
    if (where == MAX_REGISTERS)
        load_operand(allocator, dword_of(op->op->sources[index], 0), vector, where = REGISTER_HIGH + index);
    return where;
}

// The result takes the cache register of a first source that is used up, or else a free one.
static unsigned place_for_result(const struct allocator *allocator, struct holding first) {
    bool is_used_up = first.value && !is_needed_later(allocator, first);
    unsigned where = is_used_up ? find_register(allocator, first, OPERAND_REGISTER_COUNT) : MAX_REGISTERS;
    return where < MAX_REGISTERS ? where
                                 : find_register(allocator, (struct holding){0}, OPERAND_REGISTER_COUNT);
}

// Runs an op of one instruction on its sources where they are. Returns false, having done nothing, if it
// cannot.
static bool paste_in_place(struct allocator *allocator, const struct loop_op *op, unsigned vector) {
    const struct glue *glue = allocator->glue;
    struct evex instruction, move;
    unsigned to = place_for_result(allocator, (struct holding){op->operands[0], vector}),
             hosts[MAX_SOURCES] = {0};
    if (to >= glue->register_count || !is_one_instruction(op->op->info, &instruction) ||
        !decode_evex(glue->to_operand[1][0], &move) || move.rm != 1)
        return false;
    for (unsigned i = 0; i < op->op->info->source_count; i++)
        hosts[i] = glue->host_register[fetch_source(allocator, op, vector, i)];
    instruction.reg = move.reg = glue->host_register[to];
    instruction.vvvv = hosts[instruction.vvvv];
    instruction.rm = hosts[instruction.rm];
    move.rm = hosts[0];
    if (instruction.may_read_reg && move.rm != move.reg)
        paste_evex(allocator->patcher, move);
    paste_evex(allocator->patcher, instruction);
    take_result(allocator, (struct holding){op->results, vector}, to);
    for (unsigned where = 0; where < glue->register_count; where++)
        if (!is_needed_later(allocator, allocator->holds[where]))
            allocator->holds[where] = (struct holding){0};
    return true;
}

static void paste_next_op(struct allocator *allocator, unsigned vector) {
    const struct loop_op *op = &allocator->loop->ops[allocator->pasted[vector]++];
    if (!paste_in_place(allocator, op, vector))
        paste_on_operands(allocator, op, vector);
}

// What the interpreter needs to finish a loop.
struct loop_record {
    size_t mask_count, op_count;
    unsigned masks[MAX_PARTIAL_MASKS]; // their slots
    const struct op *ops[];
};

static void interpret_rest(struct wave *wave, const struct loop_record *loop, uint64_t lanes) {
    write_pair(wave, SLOT_VECTOR_LANES, lanes);
    for (size_t next = 0; next < loop->op_count;) {
        struct op unit[3];
        size_t count = ops_in_unit(loop->ops[next]);
        for (size_t i = 0; i < count; i++) {
            copy_op(&unit[i], loop->ops[next++]);
            unit[i].lanes = SLOT_VECTOR_LANES;
        }
        unit[count].run = return_to_caller.run;
        unit->run(wave, unit);
    }
    for (size_t i = 0; i < loop->mask_count; i++) {
        write_pair(wave, loop->masks[i], read_pair(wave, loop->masks[i]) | (wave->partial_masks[i] & ~lanes));
        wave->partial_masks[i] = 0;
    }
}

static void paste_nan_test(struct compiler *compiler, const struct vector_loop *loop, size_t end) {
    struct loop_record *record =
        allocate_data(compiler, sizeof *record + loop->op_count * sizeof(struct op *));
    if (!record)
        return;
    record->mask_count = list_masks(loop, record->masks);
    record->op_count = loop->op_count;
    for (size_t i = 0; i < loop->op_count; i++)
        record->ops[i] = loop->ops[i].op;
    size_t start = new_label(&compiler->patcher);
    PASTE(&compiler->patcher, compiler->glue->jump_at_nan, [HOLE_TARGET] = start);
    add_detour(compiler, (struct detour){start, end, compiler->glue->interpret_rest,
                                         (uintptr_t)interpret_rest, record});
}

// The vectors take turns as in A B C C B A, so that at each turn an op finds its first source in place.
static void paste_pass(struct compiler *compiler, const struct vector_loop *loop, unsigned vectors,
                       size_t end) {
    struct allocator allocator = {&compiler->patcher, compiler->glue, .loop = loop};
    if (loop->may_make_nans)
        PASTE(&compiler->patcher, compiler->glue->forget_nans);
    for (size_t i = 0; i < loop->op_count * vectors; i++)
        paste_next_op(&allocator, i / vectors % 2 ? vectors - 1 - i % vectors : i % vectors);
    if (loop->may_make_nans)
        paste_nan_test(compiler, loop, end);
    for (size_t i = 0; i < loop->written_count * vectors; i++)
        if (loop->written[i / vectors].value->last_reader == MAX_LOOP_OPS)
            store_value(&allocator, (struct holding){loop->written[i / vectors].value, i % vectors});
}

// Counts those that must stay in registers.
static size_t most_live_values(const struct vector_loop *loop) {
    size_t live = 0, most = 0, dying[MAX_LOOP_OPS + 1] = {0};
    for (size_t i = 0; i < loop->op_count; i++) {
        for (const struct value *result = loop->ops[i].results;
             result < loop->ops[i].results + MAX_OP_RESULTS; result++) {
            dying[result->last_reader] += !can_reload(result);
            live += !can_reload(result);
        }
        live -= dying[i];
        most = max_u64(most, live);
    }
    return most;
}

// A long chain of ops on one vector keeps the host waiting for each result, and more vectors fill that time.
// Where lanes may be idle, skipping them gains more, and so does smaller code in a long block.
static unsigned vectors_in_pass(const struct vector_loop *loop, const struct compiler *compiler) {
    enum { LONG_BLOCK = 96 };
    const struct glue *glue = compiler->glue;
    unsigned vectors =
        loop->lanes == SLOT_ALL_LANES && compiler->op_count < LONG_BLOCK ? MAX_PASS_VECTORS : 2;
    size_t live = most_live_values(loop);
    while (vectors > 1 && OPERAND_REGISTER_COUNT + vectors * live > glue->register_count)
        vectors /= 2;
    return vectors;
}

void paste_loop(struct compiler *compiler, const struct vector_loop *loop) {
    struct patcher *patcher = &compiler->patcher;
    const struct glue *glue = compiler->glue;
    unsigned vectors = vectors_in_pass(loop, compiler), masks[MAX_PARTIAL_MASKS];
    size_t top = new_label(patcher), next = new_label(patcher), end = new_label(patcher);
    PASTE(patcher, glue->start_loop, [HOLE_SOURCE_0] = offset_of_slot(loop->lanes));
    place_label(patcher, top);
    if (loop->lanes != SLOT_ALL_LANES)
        PASTE(patcher, glue->skip_idle_pass[vectors - 1], [HOLE_TARGET] = next);
    paste_pass(compiler, loop, vectors, end);
    place_label(patcher, next);
    if (vectors * glue->vector_lanes < WAVE_LANES)
        PASTE(patcher, glue->next_pass[vectors - 1], [HOLE_TARGET] = top);
    for (size_t i = 0, count = list_masks(loop, masks); i < count; i++)
        PASTE(patcher, i ? glue->commit_mask : glue->commit_first_mask,
              [HOLE_SOURCE_0] = offset_of_partial_mask(i), [HOLE_DESTINATION] = offset_of_slot(masks[i]));
    place_label(patcher, end);
}
