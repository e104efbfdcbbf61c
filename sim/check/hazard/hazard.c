// The hazard check: too few wait states between two instructions, along the path that a wave takes.
#include "sim/check/hazard/hazard.h"

#include "sim/check/checks.h"
#include "sim/check/mention.h"
#include "sim/exec/observe/finding_list.h"
#include "sim/loader/code_object.h"
#include "sim/support/error.h"

#include <stdio.h>
#include <stdlib.h>

// More than any rule's wait states.
enum { WINDOW = 32 };

// What the check has worked out about one instruction. Each mask has a bit for each rule of the target.
struct entry {
    uint64_t as_first, as_second;
    uint8_t wait_states; // that it provides
    uint8_t reach;       // the most wait states that a rule needs after it
    bool replaces_exec;  // SALU writes both halves
    struct hazard_facts facts;
};

struct recent {
    uint64_t as_first;
    uint64_t end, expiry; // on the wave's clock
    uint64_t pc;
    struct hazard_facts facts;
};

struct wave_window {
    uint64_t clock;            // in wait states
    unsigned oldest, next;     // these only grow, and are taken modulo the ring's size
    uint64_t open_rules;       // at least the rules that start with an instruction in the ring
    uint64_t exec_replaced_at; // when SALU last wrote both halves of EXEC
    uint32_t last_traits;
    uint32_t vskip; // before the s_setreg that is running
    struct clause clause;
    struct recent ring[WINDOW];
};

struct summary {
    uint64_t as_second; // of any instruction
    size_t count;
    unsigned exec_replaced_at; // from the start of the batch, or 0
    size_t first_lasting;      // the instructions before this one have expired by the end of the batch
    struct summarised {
        const struct entry *entry;
        uint64_t pc;
        unsigned start, end; // in wait states from the start of the batch
    } instructions[MAX_BATCH_LENGTH];
};

struct run {
    const struct hazard_rule *rules[MAX_RULES];
    unsigned rule_count;
    unsigned longest_nop;
    bool replays_clauses;
};

struct group {
    const struct run *run;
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

struct shortfall {
    const struct hazard_rule *rule;
    uint64_t pc;
    unsigned needed, missing;
    bool is_exec_replaced; // so the second does not depend on the first, as the manuals' rules assume
};

static bool is_warning(const struct shortfall *shortfall) {
    return shortfall->rule->is_warning || shortfall->is_exec_replaced;
}

static bool is_worse(const struct shortfall *a, const struct shortfall *b) {
    if (!b->rule || is_warning(a) != is_warning(b))
        return !b->rule || is_warning(b);
    return a->missing > b->missing;
}

// The second comes at `clock`, after an instruction with `last_traits`.
static void find_shortfall(const struct run *run, const struct recent *first, const struct entry *second,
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

static void report(const struct run *run, const struct instruction_event *event,
                   const struct shortfall *worst) {
    const char *name = worst->is_exec_replaced ? "exec-replaced" : worst->rule->name;
    struct finding_site site =
        site_of(event, is_warning(worst) ? WARNING_RULE("hazard", name) : ERROR_RULE("hazard", name), 0);
    // Unrolled code repeats one mistake, so all places that need the same s_nop make one finding.
    site.cause = CAUSE_IS_RULE + worst->missing;
    if (count_known_finding(site))
        return;
    char nops[48] = "";
    for (unsigned left = worst->missing; left;) {
        unsigned states = (unsigned)min_u64(left, run->longest_nop);
        size_t length = strlen(nops);
        snprintf(nops + length, sizeof nops - length, "%ss_nop %u", length ? " and " : "", states - 1);
        left -= states;
    }
    note_finding(
        site, "%u wait state%s missing after %s: %s %u when %s; put %s first", worst->missing,
        worst->missing == 1 ? " is" : "s are", cite_instruction(dispatch_of(event->wave), worst->pc).text,
        is_warning(worst) ? "LLVM leaves" : "hardware needs", worst->needed, worst->rule->reason, nops);
}

// Entries that the ring has overwritten have expired, since it is longer than any rule's wait.
static void drop_expired(struct wave_window *wave) {
    if (wave->next - wave->oldest > WINDOW)
        wave->oldest = wave->next - WINDOW;
    while (wave->oldest != wave->next && wave->ring[wave->oldest % WINDOW].expiry <= wave->clock)
        wave->oldest++;
}

// After an error the wave goes on as if it had waited, so that one missing s_nop is reported once.
static __attribute__((noinline)) void check_window(const struct run *run, struct wave_window *wave,
                                                   const struct entry *entry,
                                                   const struct instruction_event *event) {
    struct shortfall worst = {0};
    drop_expired(wave);
    wave->open_rules = 0;
    for (unsigned i = wave->oldest; i != wave->next; i++) {
        const struct recent *first = &wave->ring[i % WINDOW];
        wave->open_rules |= first->as_first;
        find_shortfall(run, first, entry, wave->clock, wave->last_traits, wave->exec_replaced_at, &worst);
    }
    if (!worst.rule)
        return;
    report(run, event, &worst);
    wave->clock += is_warning(&worst) ? 0 : worst.missing;
}

// MFMAs finish in order, so only the last to use some registers counts.
static __attribute__((noinline)) void supersede_matrices(struct wave_window *wave,
                                                         const struct hazard_facts *facts) {
    drop_expired(wave);
    for (unsigned i = wave->oldest; i != wave->next; i++) {
        struct hazard_facts *older = &wave->ring[i % WINDOW].facts;
        for (unsigned a = 0; older->traits & IS_MFMA && a < older->operand_count; a++)
            for (unsigned b = 0; b < facts->operand_count; b++)
                if (overlap(older->operands[a], facts->operands[b]))
                    older->operands[a].uses &= ~(facts->operands[b].uses & (VECTOR_RESULT | ACCUMULATOR));
    }
}

static inline struct recent as_recent(const struct entry *entry, uint64_t pc, uint64_t end) {
    return (struct recent){entry->as_first, end, end + entry->reach, pc, entry->facts};
}

static inline void add_recent(struct wave_window *wave, const struct entry *entry, uint64_t pc,
                              uint64_t end) {
    wave->open_rules |= entry->as_first;
    wave->ring[wave->next++ % WINDOW] = as_recent(entry, pc, end);
}

static inline __attribute__((always_inline)) void follow(const struct run *run, struct wave_window *wave,
                                                         const struct entry *entry,
                                                         const struct instruction_event *event) {
    if (entry->as_second & wave->open_rules)
        check_window(run, wave, entry, event);
    if (run->replays_clauses)
        follow_clause(&wave->clause, &entry->facts, event);
    wave->clock += entry->wait_states;
    wave->last_traits = entry->facts.traits;
    if (entry->replaces_exec)
        wave->exec_replaced_at = wave->clock;
    if (entry->as_first && entry->facts.traits & IS_MFMA)
        supersede_matrices(wave, &entry->facts);
    if (entry->as_first)
        add_recent(wave, entry, event->pc, wave->clock);
}

static void follow_instruction(void *state, const struct instruction_event *event) {
    struct group *group = state;
    follow(group->run, &group->waves[event->wave->index], event->note, event);
}

static void keep_vskip(void *state, const struct instruction_event *event) {
    struct group *group = state;
    group->waves[event->wave->index].vskip = event->wave->mode & MODE_VSKIP;
}

static void follow_setreg(void *state, const struct instruction_event *event) {
    struct group *group = state;
    struct wave_window *wave = &group->waves[event->wave->index];
    struct entry entry = *(const struct entry *)event->note;
    if ((event->wave->mode & MODE_VSKIP) != wave->vskip) {
        entry.facts.traits |= CHANGES_VSKIP;
        match_rules(group->run, &entry);
    }
    follow(group->run, wave, &entry, event);
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    struct entry *entry = note;
    entry->wait_states = (uint8_t)wait_states_of(run, event->instruction);
    entry->facts = hazard_facts_of(event);
    entry->replaces_exec = replaces_exec(&entry->facts);
    match_rules(run, entry);
    if (entry->facts.traits & IS_SETREG)
        return (struct instruction_hooks){keep_vskip, follow_setreg};
    return (struct instruction_hooks){.after = follow_instruction};
}

// Whether an instruction from `index` on comes too soon after `first`, if the batch starts at `clock`.
static bool falls_short(const struct run *run, const struct recent *first, const struct summary *summary,
                        size_t index, uint64_t clock, uint32_t last_traits) {
    struct shortfall worst = {0};
    for (; index < summary->count && clock + summary->instructions[index].start < first->expiry; index++) {
        const struct summarised *second = &summary->instructions[index];
        if (first->as_first & second->entry->as_second)
            find_shortfall(run, first, second->entry, clock + second->start, last_traits, 0, &worst);
        last_traits = second->entry->facts.traits;
    }
    return worst.rule;
}

// A summary ends before any hazard inside the batch, and before an instruction that changes the window in a
// special way.
static size_t summarize(void *run, const struct instruction_event *events, size_t count, void *room) {
    struct summary *summary = room;
    unsigned clock = 0;
    for (; summary->count < count; summary->count++) {
        const struct entry *entry = events[summary->count].note;
        if (entry->facts.traits & (IS_MFMA | IS_SETREG))
            break;
        summary->instructions[summary->count] =
            (struct summarised){entry, events[summary->count].pc, clock, clock + entry->wait_states};
        summary->as_second |= entry->as_second;
        clock += entry->wait_states;
        if (entry->replaces_exec)
            summary->exec_replaced_at = clock;
    }
    for (size_t i = 0; i < summary->count; i++) {
        const struct summarised *next = &summary->instructions[i];
        struct recent first = as_recent(next->entry, next->pc, next->end);
        if (falls_short(run, &first, summary, i + 1, 0, 0))
            return i + 1;
        summary->first_lasting += summary->first_lasting == i && first.expiry <= clock;
    }
    return summary->count;
}

static __attribute__((noinline)) bool starts_too_soon(const struct run *run, struct wave_window *wave,
                                                      const struct summary *summary) {
    drop_expired(wave);
    bool is_short = false;
    wave->open_rules = 0;
    for (unsigned i = wave->oldest; i != wave->next; i++) {
        const struct recent *first = &wave->ring[i % WINDOW];
        wave->open_rules |= first->as_first;
        is_short |= first->as_first & summary->as_second &&
                    falls_short(run, first, summary, 0, wave->clock, wave->last_traits);
    }
    return is_short;
}

static bool pass_batch(void *state, const struct wave *running, const void *room) {
    struct group *group = state;
    struct wave_window *wave = &group->waves[running->index];
    const struct summary *summary = room;
    if (summary->as_second & wave->open_rules && starts_too_soon(group->run, wave, summary))
        return false;
    const struct summarised *last = &summary->instructions[summary->count - 1];
    for (const struct summarised *next = &summary->instructions[summary->first_lasting]; next <= last; next++)
        if (next->entry->as_first)
            add_recent(wave, next->entry, next->pc, wave->clock + next->end);
    if (summary->exec_replaced_at)
        wave->exec_replaced_at = wave->clock + summary->exec_replaced_at;
    wave->clock += last->end;
    wave->last_traits = last->entry->facts.traits;
    if (wave->clause.kind)
        wave->clause = (struct clause){0};
    return true;
}

static bool start_group(void *run, const struct workgroup *workgroup, void **state) {
    struct group *group = malloc(sizeof *group + workgroup->wave_count * sizeof *group->waves);
    if (!group)
        return false;
    group->run = run;
    for (unsigned i = 0; i < workgroup->wave_count; i++)
        memset(&group->waves[i], 0, offsetof(struct wave_window, ring));
    *state = group;
    return true;
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    struct run *run = malloc(sizeof *run);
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
                                      .describe = describe,
                                      .note_size = sizeof(struct entry),
                                      .summarize = summarize,
                                      .pass_batch = pass_batch,
                                      .summary_size = sizeof(struct summary),
                                      .summary_keeps_notes = true,
                                      .end_group = free_group_state,
                                      .end_run = free_run_state,
                                      .takes_wave_accesses = true};
