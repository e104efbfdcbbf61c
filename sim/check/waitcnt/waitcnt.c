// The waitcnt check: registers that are used while a memory operation may still be writing or reading them.
#include "sim/check/checks.h"
#include "sim/check/group_pool.h"
#include "sim/check/mention.h"
#include "sim/check/waitcnt/claims.h"
#include "sim/exec/observe/finding_list.h"
#include "sim/support/error.h"

// A wait, if any, and the registers of the instructions from there to the next.
struct segment {
    struct register_filter used, written;
    struct wait wait;
    bool waits;
};

enum { MAX_SEGMENTS = 4 };

struct summary {
    size_t last_segment;
    size_t barrier_step; // from 1, if the batch ends with a barrier
    uint64_t barrier_pc;
    struct segment segments[MAX_SEGMENTS];
};

struct group {
    struct group_pool *pool;
    struct wait limits;
    struct lds_history lds;
    struct wave_claims waves[];
};

// One missing wait shows at the first use of each operation that was in flight, so they all share a cause.
static uint64_t share_cause(struct wave_claims *wave, const struct claim *early) {
    uint64_t cause = early->cause ? early->cause : early->pc;
    for (struct claim *claim = wave->claims; claim < wave->claims + wave->count; claim++)
        if (!claim->cause && claim->reading.queue == early->reading.queue)
            claim->cause = cause;
    return cause;
}

static void report(const struct instruction_event *event, const struct conflict *conflict, uint64_t cause) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct finding_site site = site_of(
        event, ERROR_RULE("waitcnt", conflict->is_write ? "overwrite" : "early-read"), conflict->lanes);
    site.cause = cause;
    if (count_known_finding(site))
        return;
    gcnsim_register_name name = mention_register(event, conflict->reg);
    note_finding(site, "%s is %s while %s may still be %s it; put %s first", name.text,
                 conflict->is_write ? "overwritten" : "read",
                 cite_instruction(dispatch, conflict->claim->pc).text,
                 conflict->claim->is_source ? "reading" : "loading", print_wait(conflict->wait).text);
}

// The lanes of a flat instruction that went to LDS.
static uint64_t lanes_in_lds(const struct instruction_event *event) {
    if (event->wave_access_count)
        return event->wave_accesses->space == GCNSIM_SPACE_LDS ? event->wave_accesses->lanes : 0;
    uint64_t lanes = 0;
    for (size_t i = 0; i < event->access_count; i++)
        lanes |= (uint64_t)(event->accesses[i].space == GCNSIM_SPACE_LDS) << event->accesses[i].lane;
    return lanes;
}

// After a finding the wave goes on as if it had waited, so that one missing wait is not reported at every
// use.
static __attribute__((noinline)) void check_registers(struct wave_claims *wave, struct progress *progress,
                                                      const struct entry *entry,
                                                      const struct instruction_event *event) {
    struct conflict conflict = find_conflict(dispatch_of(event->wave), wave, progress, event,
                                             entry->may_go_to_lds && lanes_in_lds(event));
    if (!conflict.claim)
        return;
    report(event, &conflict, share_cause(wave, conflict.claim));
    apply_wait(progress, conflict.wait);
    drop_settled_claims(wave, progress);
}

static inline void check_instruction(void *state, const struct instruction_event *event) {
    struct group *group = state;
    const struct entry *entry = event->note;
    struct wave_claims *wave = &group->waves[event->wave->index];
    if (may_conflict(wave, &entry->used, &entry->written))
        check_registers(wave, &group->lds.waves[event->wave->index].now, entry, event);
}

// Where a flat instruction goes is known only once it has run.
static void issue_operation(void *state, const struct instruction_event *event) {
    struct group *group = state;
    const struct entry *entry = event->note;
    check_instruction(group, event);
    issue_and_claim(&group->waves[event->wave->index], &group->lds.waves[event->wave->index].now,
                    group->limits, event, entry->may_go_to_lds ? lanes_in_lds(event) : 0, &group->lds);
}

static void wait_for(struct group *group, unsigned wave, struct wait wait) {
    struct progress *progress = &group->lds.waves[wave].now;
    apply_wait(progress, wait);
    if (group->waves[wave].count)
        drop_settled_claims(&group->waves[wave], progress);
}

static void follow_wait(void *state, const struct instruction_event *event) {
    const struct entry *entry = event->note;
    wait_for(state, event->wave->index, entry->wait);
}

static void note_barrier(struct group *group, unsigned wave, uint64_t pc, uint64_t step) {
    group->lds.waves[wave].reached = (struct barrier_visit){pc, step};
}

static void reach_barrier(void *state, const struct instruction_event *event) {
    note_barrier(state, event->wave->index, event->pc, event->step);
}

static instruction_hook *choose_hook(const struct instruction_event *event, const struct entry *entry) {
    enum isa_opcode opcode = event->instruction->opcode;
    if (event->wave->mode & MODE_VSKIP && !isa_is_scalar(isa_operation(opcode)))
        return NULL;
    if (entry->waits)
        return follow_wait;
    if (opcode == OP_S_BARRIER)
        return reach_barrier;
    return entry->is_operation ? issue_operation : check_instruction;
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run;
    struct entry *entry = note;
    describe_for_waits(dispatch_of(event->wave), event, entry);
    return (struct instruction_hooks){.after = choose_hook(event, entry)};
}

static size_t summarize(void *run, const struct instruction_event *events, size_t count, void *room) {
    (void)run;
    struct summary *summary = room;
    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = events[i].note;
        if (entry->is_operation || (entry->waits && summary->last_segment + 1 == MAX_SEGMENTS))
            return i;
        summary->last_segment += entry->waits && i;
        struct segment *segment = &summary->segments[summary->last_segment];
        if (entry->waits)
            *segment = (struct segment){.wait = entry->wait, .waits = true};
        merge_filter(&segment->used, &entry->used);
        merge_filter(&segment->written, &entry->written);
        if (events[i].instruction->opcode == OP_S_BARRIER) {
            summary->barrier_step = i + 1;
            summary->barrier_pc = events[i].pc;
        }
    }
    return count;
}

// It is safe to give up after applying a wait: nothing before the wait conflicts, and applying it twice
// changes nothing.
static bool pass_batch(void *state, const struct wave *wave, const void *room) {
    struct group *group = state;
    const struct summary *summary = room;
    for (size_t i = 0; i <= summary->last_segment; i++) {
        const struct segment *segment = &summary->segments[i];
        if (segment->waits)
            wait_for(group, wave->index, segment->wait);
        if (may_conflict(&group->waves[wave->index], &segment->used, &segment->written))
            return false;
    }
    if (summary->barrier_step)
        note_barrier(group, wave->index, summary->barrier_pc, wave->steps + summary->barrier_step);
    return true;
}

static void pass_barrier(void *state, const struct workgroup *workgroup) {
    lds_history_pass_barrier(&((struct group *)state)->lds, workgroup);
}

// In a workgroup's state, the claims of all waves are followed by the room for its LDS history.
static size_t lds_room_offset(const struct dispatch *dispatch) {
    size_t size = sizeof(struct group) + count_group_waves(&dispatch->geometry) * sizeof(struct wave_claims);
    return round_up(size, alignof(struct wave_access));
}

static bool start_group(void *run, const struct workgroup *workgroup, void **state) {
    const struct dispatch *dispatch = dispatch_of(workgroup->waves);
    struct group *group = group_pool_take(run, workgroup);
    if (!group)
        return false;
    group->pool = run;
    group->limits = decode_wait(dispatch->target, UINT16_MAX);
    lds_history_start(&group->lds, workgroup, (uint8_t *)group + lds_room_offset(dispatch));
    for (unsigned i = 0; i < workgroup->wave_count; i++)
        memset(&group->waves[i], 0, offsetof(struct wave_claims, claims));
    *state = group;
    return true;
}

static void end_group(void *state, const struct workgroup *workgroup) {
    group_pool_give_back(((struct group *)state)->pool, workgroup, state);
}

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **run,
                               gcnsim_error *error) {
    (void)context;
    *run = create_pooled_run(sizeof(struct group_pool), dispatch,
                             lds_room_offset(dispatch) + lds_history_room(dispatch));
    return *run ? GCNSIM_OK : fail_no_memory(error);
}

const struct observer waitcnt_check = {.start_run = start_run,
                                       .prove = prove_waits,
                                       .start_group = start_group,
                                       .describe = describe,
                                       .note_size = sizeof(struct entry),
                                       .summarize = summarize,
                                       .pass_batch = pass_batch,
                                       .summary_size = sizeof(struct summary),
                                       .pass_barrier = pass_barrier,
                                       .end_group = end_group,
                                       .end_run = end_pooled_run,
                                       .takes_wave_accesses = true};
