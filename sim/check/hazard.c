// The hazard check: too few wait states between two instructions, along the path that a wave takes.
#include "sim/check/hazard.h"

#include "sim/check/citation.h"
#include "sim/check/memo.h"
#include "sim/error.h"
#include "sim/exec/finding_list.h"
#include "sim/loader/code_object.h"

#include <stdio.h>
#include <stdlib.h>

// More than any rule's wait states.
enum { WINDOW = 32 };

// What a rule is to an instruction, as a bit for each rule of the target.
struct entry {
    struct memo_key key;
    uint64_t as_first, as_second;
    uint8_t wait_states; // that it provides
    uint8_t reach;       // the most that one of its rules as the first needs
    struct hazard_facts facts;
};

struct recent {
    uint64_t as_first;
    uint64_t end, expiry; // on the wave's clock
    uint64_t pc;
    struct hazard_facts facts;
};

struct wave_window {
    uint64_t clock;        // in wait states
    unsigned oldest, next; // they count on for ever, and wrap around the ring
    uint32_t last_traits;
    uint32_t vskip;
    struct clause clause;
    struct recent ring[WINDOW];
};

struct run {
    struct memos memos;
    const struct hazard_rule *rules[MAX_RULES];
    unsigned rule_count;
    unsigned longest_nop;
    bool replays_clauses;
};

struct group {
    const struct run *run;
    struct entry *memo;
    struct wave_window waves[];
};

static bool fits(const struct hazard_facts *facts, struct hazard_side side) {
    unsigned uses = 0;
    for (unsigned i = 0; i < facts->operand_count; i++)
        uses |= facts->operands[i].uses;
    return facts->traits & side.traits && (!side.uses || uses & side.uses);
}

static void match_rules(const struct run *run, struct entry *entry) {
    for (unsigned i = 0; i < run->rule_count; i++) {
        const struct hazard_rule *rule = run->rules[i];
        unsigned needed = rule->wait_states[entry->facts.pass_class];
        entry->as_second |= (uint64_t)fits(&entry->facts, rule->second) << i;
        if (needed && fits(&entry->facts, rule->first)) {
            entry->as_first |= UINT64_C(1) << i;
            entry->reach = (uint8_t)max_u64(entry->reach, needed);
        }
    }
}

// Compilers pad each function by itself, and leave the rest to the time that a call or a return takes.
static unsigned wait_states_of(const struct run *run, const struct instruction *instruction) {
    switch (instruction->opcode) {
    case OP_S_NOP: return (unsigned)(instruction->operands[ROLE_SRC0].value % run->longest_nop) + 1;
    case OP_S_SETPC_B64:
    case OP_S_SWAPPC_B64:
    case OP_S_CALL_B64: return WINDOW;
    default: return 1;
    }
}

static void describe(const struct run *run, const struct instruction_event *event, struct entry *entry) {
    *entry = (struct entry){.key = memo_key_of(event),
                            .wait_states = (uint8_t)wait_states_of(run, event->instruction),
                            .facts = hazard_facts_of(event)};
    match_rules(run, entry);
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

static bool applies(const struct hazard_rule *rule, const struct wave_window *wave,
                    const struct recent *first, const struct hazard_facts *second) {
    uint32_t between = wave->clock > first->end ? wave->last_traits : 0;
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

struct shortfall {
    const struct hazard_rule *rule;
    uint64_t pc;
    unsigned needed, missing;
};

static bool is_worse(const struct shortfall *a, const struct shortfall *b) {
    if (!b->rule || a->rule->is_warning != b->rule->is_warning)
        return !b->rule || b->rule->is_warning;
    return a->missing > b->missing;
}

static void report(const struct run *run, const struct instruction_event *event,
                   const struct shortfall *worst) {
    bool is_warning = worst->rule->is_warning;
    struct finding_site site =
        site_of(event, "hazard", is_warning ? GCNSIM_SEVERITY_WARNING : GCNSIM_SEVERITY_ERROR, 0);
    if (count_known_finding(site))
        return;
    char nops[48] = "";
    for (unsigned left = worst->missing; left;) {
        unsigned states = (unsigned)min_u64(left, run->longest_nop);
        size_t length = strlen(nops);
        snprintf(nops + length, sizeof nops - length, "%ss_nop %u", length ? " and " : "", states - 1);
        left -= states;
    }
    note_finding(site, "%u wait state%s missing after %s: %s %u when %s; put %s first", worst->missing,
                 worst->missing == 1 ? " is" : "s are",
                 cite_instruction(dispatch_of(event->wave), worst->pc).text,
                 is_warning ? "LLVM leaves" : "hardware needs", worst->needed, worst->rule->reason, nops);
}

// After an error the wave goes on as if it had waited, so that one missing s_nop is reported once.
static void check_window(const struct run *run, struct wave_window *wave, const struct entry *entry,
                         const struct instruction_event *event) {
    struct shortfall worst = {0};
    for (unsigned i = wave->oldest; i != wave->next; i++) {
        const struct recent *first = &wave->ring[i % WINDOW];
        uint64_t passed = wave->clock - first->end;
        for (uint64_t rules = first->as_first & entry->as_second; rules; rules &= rules - 1) {
            const struct hazard_rule *rule = run->rules[__builtin_ctzll(rules)];
            unsigned needed = rule->wait_states[first->facts.pass_class];
            if (passed >= needed || !applies(rule, wave, first, &entry->facts))
                continue;
            struct shortfall found = {rule, first->pc, needed, needed - (unsigned)passed};
            if (is_worse(&found, &worst))
                worst = found;
        }
    }
    if (!worst.rule)
        return;
    report(run, event, &worst);
    wave->clock += worst.rule->is_warning ? 0 : worst.missing;
}

// MFMAs finish in order, so only the last to use some registers counts.
static void supersede_matrices(struct wave_window *wave, const struct hazard_facts *facts) {
    for (unsigned i = wave->oldest; i != wave->next; i++) {
        struct hazard_facts *older = &wave->ring[i % WINDOW].facts;
        for (unsigned a = 0; older->traits & IS_MFMA && a < older->operand_count; a++)
            for (unsigned b = 0; b < facts->operand_count; b++)
                if (overlap(older->operands[a], facts->operands[b]))
                    older->operands[a].uses &= ~(facts->operands[b].uses & (VECTOR_RESULT | ACCUMULATOR));
    }
}

static void remember(struct wave_window *wave, const struct entry *entry, uint64_t pc) {
    if (entry->facts.traits & IS_MFMA)
        supersede_matrices(wave, &entry->facts);
    wave->ring[wave->next++ % WINDOW] =
        (struct recent){entry->as_first, wave->clock, wave->clock + entry->reach, pc, entry->facts};
}

static void follow(const struct run *run, struct wave_window *wave, const struct entry *entry,
                   const struct instruction_event *event) {
    while (wave->oldest != wave->next && wave->ring[wave->oldest % WINDOW].expiry <= wave->clock)
        wave->oldest++;
    if (entry->as_second)
        check_window(run, wave, entry, event);
    if (run->replays_clauses)
        follow_clause(&wave->clause, &entry->facts, event);
    wave->clock += entry->wait_states;
    wave->last_traits = entry->facts.traits;
    if (entry->as_first)
        remember(wave, entry, event->pc);
}

static void after(void *state, const struct instruction_event *event) {
    struct group *group = state;
    struct wave_window *wave = &group->waves[event->wave->index];
    struct entry *entry = &group->memo[memo_index(event)];
    if (!memo_holds(&entry->key, event))
        describe(group->run, event, entry);
    uint32_t vskip = event->wave->mode & MODE_VSKIP;
    if (vskip != wave->vskip && entry->facts.traits & IS_SETREG) {
        entry->key.form = NULL; // next time it may change nothing
        entry->facts.traits |= CHANGES_VSKIP;
        match_rules(group->run, entry);
    }
    wave->vskip = vskip;
    follow(group->run, wave, entry, event);
}

static bool start_group(void *context, const struct workgroup *workgroup, void **state) {
    struct run *run = context;
    struct entry *memo = memo_table(&run->memos, workgroup, sizeof *memo);
    struct group *group = memo ? malloc(sizeof *group + workgroup->wave_count * sizeof *group->waves) : NULL;
    if (!group)
        return false;
    group->run = run;
    group->memo = memo;
    for (unsigned i = 0; i < workgroup->wave_count; i++)
        memset(&group->waves[i], 0, offsetof(struct wave_window, ring));
    *state = group;
    return true;
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    struct run *run = memo_create_run(dispatch, sizeof *run);
    if (!run)
        return fail_no_memory(error);
    run->rule_count = select_hazard_rules(dispatch->target, run->rules);
    run->longest_nop = dispatch->target->generation >= ISA_GFX8 ? 16 : 8;
    run->replays_clauses = code_object_needs_xnack(dispatch->object);
    *state = run;
    return GCNSIM_OK;
}

const struct observer hazard_check = {.start_run = start_run,
                                      .start_group = start_group,
                                      .after = after,
                                      .end_group = free_group_state,
                                      .end_run = memo_end_run};
