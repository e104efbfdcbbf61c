#include "sim/check/hazard/window.h"

static bool fits(uint32_t traits, unsigned uses, struct hazard_side side) {
    return traits & side.traits && (!side.uses || uses & side.uses);
}

void match_rules(const struct run *run, struct entry *entry) {
    unsigned uses = 0;
    for (unsigned i = 0; i < entry->facts.operand_count; i++)
        uses |= entry->facts.operands[i].uses;
    for (unsigned i = 0; i < run->rule_count; i++) {
        const struct hazard_rule *rule = run->rules[i];
        unsigned needed = rule->wait_states[entry->facts.pass_class];
        entry->as_second |= (uint64_t)fits(entry->facts.traits, uses, rule->second) << i;
        if (needed && fits(entry->facts.traits, uses, rule->first)) {
            entry->as_first |= UINT64_C(1) << i;
            entry->reach = (uint8_t)max_u64(entry->reach, needed);
        }
    }
}

// Compilers pad each function by itself, and leave the rest to the time that a call or a return takes.
static unsigned wait_states_of(const struct run *run, const struct instruction *instruction) {
    if (instruction->opcode == OP_S_NOP)
        return (unsigned)(instruction->operands[ROLE_SRC0].value % run->longest_nop) + 1;
    enum isa_class op_class = isa_class(instruction->opcode);
    return op_class == CLASS_JUMP || op_class == CLASS_CALL ? WINDOW : 1;
}

static bool replaces_exec(const struct hazard_facts *facts) {
    for (const struct hazard_operand *operand = facts->operands;
         facts->traits & IS_SALU && operand < facts->operands + facts->operand_count; operand++)
        if (operand->uses & SCALAR_RESULT && operand->first == REG_EXEC && operand->end == REG_EXEC + 2)
            return true;
    return false;
}

struct entry describe_for_hazards(const struct run *run, const struct instruction *instruction,
                                  const struct register_uses *uses) {
    struct entry entry = {.wait_states = (uint8_t)wait_states_of(run, instruction),
                          .facts = hazard_facts_of(run->target, instruction, uses)};
    entry.replaces_exec = replaces_exec(&entry.facts);
    match_rules(run, &entry);
    return entry;
}

static bool overlap(struct hazard_operand a, struct hazard_operand b) {
    return a.first < b.end && b.first < a.end;
}

static bool shares_registers(const struct hazard_rule *rule, const struct hazard_facts *first,
                             const struct hazard_facts *second) {
    for (const struct hazard_operand *a = first->operands; a < first->operands + first->operand_count; a++) {
        for (unsigned i = 0; a->uses & rule->first.uses && i < second->operand_count; i++) {
            const struct hazard_operand *b = &second->operands[i];
            if (!(b->uses & rule->second.uses) || !overlap(*a, *b))
                continue;
            bool is_same = a->first == b->first && a->end == b->end;
            if (rule->condition != (is_same ? IF_OTHER_RANGE : IF_SAME_RANGE))
                return true;
        }
    }
    return !rule->first.uses;
}

// `between` has the traits of the instruction before the second, unless that is the first.
static bool applies(const struct hazard_rule *rule, const struct recent *first, uint32_t between,
                    const struct hazard_facts *second) {
    bool holds = true;
    switch (rule->condition) {
    case IF_SAME_OPCODE: holds = first->facts.opcode == second->opcode; break;
    case IF_OTHER_OPCODE: holds = first->facts.opcode != second->opcode; break;
    case IF_DGEMM_BETWEEN: holds = between & IS_DGEMM; break;
    case IF_AGPR_MOVE_BETWEEN: holds = between & (IS_AGPR_READ | IS_AGPR_WRITE); break;
    default: break;
    }
    return holds && shares_registers(rule, &first->facts, second);
}

static bool is_worse(const struct shortfall *a, const struct shortfall *b) {
    if (!b->rule || is_warning(a) != is_warning(b))
        return !b->rule || is_warning(b);
    return a->missing > b->missing;
}

void find_shortfall(const struct run *run, const struct recent *first, const struct entry *second,
                    uint64_t clock, uint32_t last_traits, uint64_t exec_replaced_at,
                    struct shortfall *worst) {
    uint64_t passed = clock - first->end;
    for (uint64_t rules = first->as_first & second->as_second; rules; rules &= rules - 1) {
        const struct hazard_rule *rule = run->rules[__builtin_ctzll(rules)];
        unsigned needed = rule->wait_states[first->facts.pass_class];
        if (passed >= needed || !applies(rule, first, passed ? last_traits : 0, &second->facts))
            continue;
        struct shortfall found = {rule, first->pc, needed, needed - (unsigned)passed,
                                  rule->second.uses == IMPLIED_EXEC && exec_replaced_at > first->end};
        if (is_worse(&found, worst))
            *worst = found;
    }
}

struct shortfall worst_shortfall(const struct run *run, struct wave_window *wave, const struct entry *entry) {
    struct shortfall worst = {0};
    drop_expired(wave);
    wave->open_rules = 0;
    for (unsigned i = wave->oldest; i != wave->next; i++) {
        const struct recent *first = &wave->ring[i % WINDOW];
        wave->open_rules |= first->as_first;
        find_shortfall(run, first, entry, wave->clock, wave->last_traits, wave->exec_replaced_at, &worst);
    }
    return worst;
}

void supersede_matrices(struct wave_window *wave, const struct hazard_facts *facts) {
    drop_expired(wave);
    for (unsigned i = wave->oldest; i != wave->next; i++) {
        struct hazard_facts *older = &wave->ring[i % WINDOW].facts;
        for (unsigned a = 0; older->traits & IS_MFMA && a < older->operand_count; a++)
            for (unsigned b = 0; b < facts->operand_count; b++)
                if (overlap(older->operands[a], facts->operands[b]))
                    older->operands[a].uses &= ~(facts->operands[b].uses & (VECTOR_RESULT | ACCUMULATOR));
    }
}
