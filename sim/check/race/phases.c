#include "sim/check/race/race.h"
#include "sim/support/list.h"

enum { FEWEST_LDS_ACCESSES = 1024, LONGEST_PHASE = 16384 };

// A search through the code of a phase.
struct search {
    const struct dispatch *dispatch;
    LIST(uint64_t) pending;
    struct hash_map seen; // the addresses that were ever pending
    size_t length;
    unsigned uses;
};

static unsigned lds_uses_of(const struct instruction *instruction) {
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    if (loads_into_lds(instruction))
        return PHASE_ANYTHING;
    switch (operation->family) {
    case FAMILY_SMEM:
    case FAMILY_BUFFER:
    case FAMILY_GLOBAL:
    case FAMILY_SCRATCH:
    case FAMILY_IMAGE: return 0;
    case FAMILY_DS:
    case FAMILY_FLAT: break;
    default: return PHASE_READS; // an interpolation, or the operand lds_direct
    }
    if (operation->op_class == CLASS_LANE_EXCHANGE)
        return 0;
    if (operation->access.kind == ACCESS_LOAD)
        return PHASE_READS;
    // An atomic that has no data in a register loads it from LDS.
    bool has_data = instruction->operands[ROLE_DATA0].kind != OPERAND_NONE;
    return operation->access.kind == ACCESS_ATOMIC && has_data ? PHASE_UPDATES : PHASE_ANYTHING;
}

static unsigned uses_of(const struct dispatch *dispatch, const struct instruction *instruction, uint64_t pc) {
    enum isa_class op_class = isa_class(instruction->opcode);
    if (op_class == CLASS_JUMP || op_class == CLASS_CALL || op_class == CLASS_FORK ||
        instruction->opcode == OP_S_CBRANCH_JOIN)
        return PHASE_ANYTHING;
    if (!may_access_memory(instruction))
        return 0;
    struct race_note note = {.pc = (uint32_t)(pc - dispatch->code_base)};
    classify_accesses(dispatch, instruction, &note);
    bool polls = !note.is_store && note.load_kinds[IN_GLOBAL] == TOUCH_POLL;
    return lds_uses_of(instruction) | (polls || note.is_returning_atomic ? PHASE_ACQUIRES : 0);
}

static void add_pending(struct search *search, uint64_t pc) {
    if (!hash_map_find(&search->seen, pc, NULL, NULL) &&
        !(hash_map_put(&search->seen, pc, NULL, NULL, search) && LIST_ADD(search->pending, pc)))
        search->uses = PHASE_ANYTHING;
}

static bool may_skip_something(unsigned uses) {
    return only_reads_lds(uses) || only_updates_lds(uses);
}

// Code that the kernel could overwrite proves nothing.
static bool decode_fixed_code(const struct dispatch *dispatch, uint64_t pc, struct instruction *instruction) {
    return decode_at(dispatch, pc, instruction) && !address_space_find(dispatch->memory, pc)->writable;
}

// Follows the code up to the next branch, or to the end of the phase.
static void follow_block(struct search *search, uint64_t pc) {
    struct instruction instruction;
    for (uint64_t target; may_skip_something(search->uses); pc += instruction.size) {
        if (++search->length > LONGEST_PHASE || !decode_fixed_code(search->dispatch, pc, &instruction)) {
            search->uses = PHASE_ANYTHING;
            return;
        }
        if (instruction.opcode == OP_S_BARRIER || instruction.opcode == OP_S_ENDPGM)
            return;
        search->uses |= uses_of(search->dispatch, &instruction, pc);
        if (instruction_branch_target(&instruction, pc, &target)) {
            add_pending(search, target);
            if (instruction.opcode != OP_S_BRANCH)
                add_pending(search, pc + instruction.size);
            return;
        }
    }
}

static __attribute__((noinline)) unsigned search_phase(const struct dispatch *dispatch, uint64_t pc) {
    struct search search = {.dispatch = dispatch};
    add_pending(&search, pc);
    while (search.pending.count)
        follow_block(&search, search.pending.items[--search.pending.count]);
    free(search.pending.items);
    free(search.seen.entries);
    return may_skip_something(search.uses) ? search.uses : PHASE_ANYTHING;
}

// The map's items point into `labels`, and their place there is the set of uses.
static unsigned uses_from(struct phases *phases, const struct dispatch *dispatch, uint64_t pc) {
    const char *label = hash_map_find(&phases->by_pc, pc, NULL, NULL);
    if (label)
        return (unsigned)(label - phases->labels);
    unsigned uses = search_phase(dispatch, pc);
    hash_map_put(&phases->by_pc, pc, NULL, NULL, &phases->labels[uses]); // or else it is searched again
    return uses;
}

unsigned uses_of_next_phase(struct phases *phases, const struct workgroup *group) {
    if (phases->lds_accesses < FEWEST_LDS_ACCESSES)
        return PHASE_ANYTHING;
    unsigned uses = 0;
    uint64_t last_pc = UINT64_MAX;
    for (const struct wave *wave = group->waves;
         uses != PHASE_ANYTHING && wave < group->waves + group->wave_count; wave++) {
        if (wave->event == EVENT_END || wave->pc == last_pc)
            continue;
        last_pc = wave->pc;
        uses |= uses_from(phases, dispatch_of(wave), wave->pc);
    }
    return uses;
}

void phases_release(struct phases *phases) {
    free(phases->by_pc.entries);
}
