#include "sim/check/race/polling.h"

#include "decoder/decoder.h"
#include "sim/check/race/caches.h"
#include "sim/check/race/register_marks.h"
#include "sim/exec/worker.h"

enum { MAX_LOOP_LENGTH = 24 };

// The instructions of a loop, starting with the load.
struct loop {
    unsigned length;
    struct instruction instructions[MAX_LOOP_LENGTH];
};

// Cache invalidations have no operands, and do not count as accesses.
static bool may_be_in_loop(const struct instruction *instruction) {
    enum isa_opcode opcode = instruction->opcode;
    const struct isa_operation *operation = isa_operation(opcode);
    return operation->access.kind == ACCESS_NONE && operation->family != FAMILY_IMAGE &&
           opcode != OP_S_BARRIER && opcode != OP_S_ENDPGM && operation->op_class != CLASS_JUMP &&
           operation->op_class != CLASS_CALL;
}

// Follows the code from the load until it returns there. It takes unconditional branches, and those that lead
// back to the load or before it.
static bool find_loop(const struct dispatch *dispatch, uint64_t load, struct loop *loop) {
    uint64_t pc = load;
    for (loop->length = 0; loop->length < MAX_LOOP_LENGTH;) {
        struct instruction *instruction = &loop->instructions[loop->length++];
        if (!decode_at(dispatch, pc, instruction) || (pc != load && !may_be_in_loop(instruction)))
            return false;
        uint64_t target;
        bool is_taken = instruction_branch_target(instruction, pc, &target) &&
                        (instruction->opcode == OP_S_BRANCH || (pc > load && target <= load));
        pc = is_taken ? target : pc + instruction->size;
        if (pc == load)
            return true;
    }
    return false;
}

// Marks the registers that may differ from one iteration to the next.
static void follow(const struct isa_target *target, const struct instruction *instruction,
                   struct register_marks *variation) {
    struct register_uses uses;
    list_register_uses(target, instruction, &uses);
    bool is_move = isa_class(instruction->opcode) == CLASS_MOVE;
    set_marks(variation, &uses.writes, !is_move || any_marked(variation, &uses.reads));
}

static bool is_in_polling_loop(const struct dispatch *dispatch, uint64_t pc, unsigned *cache_operations) {
    struct loop loop;
    if (!find_loop(dispatch, pc, &loop))
        return false;
    // A second pass finds the copies of registers that change later in the loop.
    struct register_marks variation = {0};
    for (unsigned i = 0; i < 2 * loop.length; i++)
        follow(dispatch->target, &loop.instructions[i % loop.length], &variation);
    struct register_uses load;
    list_register_uses(dispatch->target, loop.instructions, &load);
    if (any_marked(&variation, &load.reads))
        return false;
    for (unsigned i = 0; cache_operations && i < loop.length; i++)
        *cache_operations |= 1U << cache_operation_of(&loop.instructions[i]);
    return true;
}

static bool has_same_address(const struct instruction *a, const struct instruction *b) {
    static const enum operand_role roles[] = {ROLE_ADDRESS, ROLE_BASE, ROLE_OFFSET, ROLE_SAMPLER};
    bool is_same = a->modifiers[MOD_OFFSET0] == b->modifiers[MOD_OFFSET0];
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        const struct operand *x = &a->operands[roles[i]], *y = &b->operands[roles[i]];
        is_same &= x->kind == y->kind && x->index == y->index && x->value == y->value;
    }
    return is_same;
}

static bool reads_same_place(const struct instruction *a, const struct instruction *b) {
    return a->opcode == b->opcode && !memcmp(a->modifiers, b->modifiers, sizeof a->modifiers) &&
           has_same_address(a, b);
}

// Compilers peel the first iteration off a loop, so a polling load may stand just before its loop.
static bool precedes_polling_loop(const struct dispatch *dispatch, uint64_t pc, unsigned *cache_operations) {
    struct instruction first, next;
    struct register_uses first_uses, next_uses;
    if (!decode_at(dispatch, pc, &first))
        return false;
    list_register_uses(dispatch->target, &first, &first_uses);
    struct register_marks changed = {0};
    set_marks(&changed, &first_uses.writes, true);
    pc += first.size;
    for (unsigned i = 0; i < MAX_LOOP_LENGTH && decode_at(dispatch, pc, &next); i++) {
        if (!may_be_in_loop(&next))
            return reads_same_place(&first, &next) && !any_marked(&changed, &first_uses.reads) &&
                   is_in_polling_loop(dispatch, pc, cache_operations);
        list_register_uses(dispatch->target, &next, &next_uses);
        set_marks(&changed, &next_uses.writes, true);
        if (next.opcode != OP_S_BRANCH || !instruction_branch_target(&next, pc, &pc))
            pc += next.size;
    }
    return false;
}

bool is_polling_load(const struct dispatch *dispatch, uint64_t pc, unsigned *cache_operations) {
    return is_in_polling_loop(dispatch, pc, cache_operations) ||
           precedes_polling_loop(dispatch, pc, cache_operations);
}

bool is_load_of_update(const struct dispatch *dispatch, uint64_t pc) {
    struct instruction load, next;
    struct register_uses load_uses, uses;
    if (!decode_at(dispatch, pc, &load))
        return false;
    list_register_uses(dispatch->target, &load, &load_uses);
    struct register_marks loaded = {0}, changed = {0};
    set_marks(&loaded, &load_uses.writes, true);
    set_marks(&changed, &load_uses.writes, true);
    pc += load.size;
    for (unsigned i = 0; i < MAX_LOOP_LENGTH && decode_at(dispatch, pc, &next); i++, pc += next.size) {
        const struct isa_operation *operation = isa_operation(next.opcode);
        list_register_uses(dispatch->target, &next, &uses);
        if (operation->access.kind == ACCESS_STORE)
            return sends_marked_data(&loaded, &uses.reads) && has_same_address(&load, &next) &&
                   !any_marked(&changed, &load_uses.reads);
        bool uses_value = any_marked(&loaded, &uses.reads);
        uint64_t target;
        if ((uses_value && operation->is_comparison) || instruction_branch_target(&next, pc, &target) ||
            next.opcode == OP_S_ENDPGM)
            return false;
        set_marks(&loaded, &uses.writes, uses_value);
        set_marks(&changed, &uses.writes, true);
    }
    return false;
}
