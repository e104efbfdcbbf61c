// The hazard check: too few wait states between two instructions, along the path that a wave takes.
#include "sim/check/checks.h"
#include "sim/check/hazard/window.h"
#include "sim/check/mention.h"
#include "sim/exec/observe/finding_list.h"
#include "sim/loader/code_object.h"
#include "sim/support/error.h"

#include <stdio.h>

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

struct group {
    struct run *run;
    struct wave_window waves[];
};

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

// After an error the wave goes on as if it had waited, so that one missing s_nop is reported once.
static __attribute__((noinline)) void check_window(const struct run *run, struct wave_window *wave,
                                                   const struct entry *entry,
                                                   const struct instruction_event *event) {
    struct shortfall worst = worst_shortfall(run, wave, entry);
    if (!worst.rule)
        return;
    report(run, event, &worst);
    wave->clock += is_warning(&worst) ? 0 : worst.missing;
}

static inline __attribute__((always_inline)) void follow(const struct run *run, struct wave_window *wave,
                                                         const struct entry *entry,
                                                         const struct instruction_event *event) {
    if (entry->as_second & wave->open_rules)
        check_window(run, wave, entry, event);
    if (run->replays_clauses)
        follow_clause(&wave->clause, &entry->facts, event);
    advance_window(wave, entry, event->pc);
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
    *entry = describe_for_hazards(run, event->instruction, event->uses);
    if (entry->facts.traits & IS_SETREG)
        return (struct instruction_hooks){.before = keep_vskip, .after = follow_setreg};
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
    struct group *group = group_pool_take(run, workgroup);
    if (!group)
        return false;
    group->run = run;
    for (unsigned i = 0; i < workgroup->wave_count; i++)
        memset(&group->waves[i], 0, offsetof(struct wave_window, ring));
    *state = group;
    return true;
}

static void end_group(void *state, const struct workgroup *workgroup) {
    group_pool_give_back(&((struct group *)state)->run->pool, workgroup, state);
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    size_t group_size =
        sizeof(struct group) + count_group_waves(&dispatch->geometry) * sizeof(struct wave_window);
    struct run *run = create_pooled_run(sizeof *run, dispatch, group_size);
    if (!run)
        return fail_no_memory(error);
    run->target = dispatch->target;
    run->rule_count = select_hazard_rules(dispatch->target, run->rules);
    run->longest_nop = dispatch->target->generation >= ISA_GFX8 ? 16 : 8;
    run->replays_clauses = code_object_needs_xnack(dispatch->object);
    *state = run;
    return GCNSIM_OK;
}

const struct observer hazard_check = {.start_run = start_run,
                                      .prove = prove_wait_states,
                                      .start_group = start_group,
                                      .describe = describe,
                                      .note_size = sizeof(struct entry),
                                      .summarize = summarize,
                                      .pass_batch = pass_batch,
                                      .summary_size = sizeof(struct summary),
                                      .summary_keeps_notes = true,
                                      .end_group = end_group,
                                      .end_run = end_pooled_run,
                                      .takes_wave_accesses = true};
