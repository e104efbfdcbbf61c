// The waitcnt check: registers that are used while a memory operation may still be writing or reading them.
#include "sim/check/waitcnt/waitcnt.h"

#include "sim/check/checks.h"
#include "sim/check/mention.h"
#include "sim/exec/observe/finding_list.h"

#include <assert.h>
#include <stdlib.h>

// More than the counters can count. If a wave has more claims, the oldest is forgotten.
enum { MAX_CLAIMS = 192 };

enum { FIRST_POSITION_EXPORT = 12, FIRST_PARAMETER_EXPORT = 32 };

// A quick test for overlap: two words for scalar registers, and two that vector registers share.
struct register_filter {
    uint64_t words[4];
};

// Registers that an operation has yet to write, or to read.
struct claim {
    struct footprint footprint;
    struct register_filter filter;
    struct ticket ticket;  // the end of the operation
    struct ticket reading; // for registers that it reads: the end of that. Otherwise the same.
    uint64_t pc;
    bool is_source;
    uint64_t cause; // that of an earlier finding whose fix would settle this claim too, or 0
};

struct wave_claims {
    struct register_filter results, sources;
    unsigned count;
    struct claim claims[MAX_CLAIMS];
};

// What the check has worked out about one instruction.
struct entry {
    struct register_filter used, written;
    struct wait wait;
    bool waits;
    bool is_operation;           // one that a counter counts
    uint8_t queue, source_queue; // either may be QUEUE_NONE
    bool is_flat, uses_lds;
    struct footprint result; // an operation has at most one; the count is 0 without it
};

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
    struct wait limits;
    struct lds_history lds;
    struct wave_claims waves[];
};

static void add_to_filter(struct register_filter *filter, gcnsim_register reg) {
    if (!has_lanes(reg) && reg.file != GCNSIM_FILE_SCALAR)
        return;
    for (unsigned number = reg.first; number < reg.first + reg.count; number++)
        filter->words[2 * has_lanes(reg) + number / 64 % 2] |= UINT64_C(1) << number % 64;
}

static uint64_t in_both(const struct register_filter *a, const struct register_filter *b) {
    uint64_t common = 0;
    for (unsigned i = 0; i < COUNT_OF(a->words); i++)
        common |= a->words[i] & b->words[i];
    return common;
}

static enum queue export_queue(int32_t target) {
    return target >= FIRST_PARAMETER_EXPORT  ? QUEUE_PARAMETER_EXPORT
           : target >= FIRST_POSITION_EXPORT ? QUEUE_POSITION_EXPORT
                                             : QUEUE_COLOUR_EXPORT;
}

static void choose_queues(const struct instruction_event *event, struct entry *entry) {
    const struct instruction *instruction = event->instruction;
    const struct isa_operation *operation = isa_operation(instruction->opcode);
    bool is_gds = instruction->modifiers[MOD_GDS];
    entry->queue = entry->source_queue = QUEUE_NONE;
    switch (operation->family) {
    case FAMILY_SALU:
    case FAMILY_VALU:
    case FAMILY_MATRIX:
    case FAMILY_INTERP: return;
    case FAMILY_SMEM: entry->queue = QUEUE_SCALAR_MEMORY; break;
    case FAMILY_EXPORT: entry->source_queue = export_queue(instruction->modifiers[MOD_EXPORT_TARGET]); break;
    case FAMILY_DS:
        entry->queue = is_gds ? QUEUE_GDS : QUEUE_LDS;
        entry->source_queue = is_gds ? QUEUE_GDS_DATA : QUEUE_NONE;
        entry->uses_lds = !is_gds;
        break;
    default:
        entry->queue = QUEUE_VECTOR_MEMORY;
        entry->is_flat = operation->family == FAMILY_FLAT;
        entry->uses_lds = instruction->modifiers[MOD_LDS] || operation->access.flags & ACCESS_TO_LDS;
        if (dispatch_of(event->wave)->target->generation == ISA_GFX6 &&
            instruction->operands[ROLE_DATA0].kind)
            entry->source_queue = QUEUE_STORE_DATA;
    }
    entry->is_operation = true;
}

static bool is_settled(const struct claim *claim, const struct progress *progress) {
    return is_done(progress, claim->ticket) || is_done(progress, claim->reading);
}

static void merge_filter(struct register_filter *all, const struct register_filter *more) {
    for (unsigned i = 0; i < COUNT_OF(all->words); i++)
        all->words[i] |= more->words[i];
}

static void add_to_filters(struct wave_claims *wave, const struct claim *claim) {
    merge_filter(claim->is_source ? &wave->sources : &wave->results, &claim->filter);
}

static inline bool may_conflict(const struct wave_claims *wave, const struct register_filter *used,
                                const struct register_filter *written) {
    return wave->count && in_both(used, &wave->results) | in_both(written, &wave->sources);
}

static inline void add_claim(struct wave_claims *wave, struct claim claim) {
    if (wave->count == MAX_CLAIMS)
        memmove(wave->claims, wave->claims + 1, --wave->count * sizeof *wave->claims);
    wave->claims[wave->count++] = claim;
    add_to_filters(wave, &claim);
}

static void drop_settled_claims(struct wave_claims *wave, const struct progress *progress) {
    unsigned kept = 0;
    wave->results = wave->sources = (struct register_filter){0};
    for (unsigned i = 0; i < wave->count; i++) {
        if (is_settled(&wave->claims[i], progress))
            continue;
        add_to_filters(wave, &wave->claims[i]);
        wave->claims[kept++] = wave->claims[i];
    }
    wave->count = kept;
}

// The uses of one instruction that come too early. The claim is the one that needs the strictest wait.
struct conflict {
    const struct claim *claim;
    gcnsim_register reg;
    uint64_t lanes;
    bool is_write;
    struct wait wait;
};

// `queue` is the one through which the instruction writes, if any.
static void find_conflicts(const struct wave_claims *wave, const struct progress *progress,
                           struct footprint use, bool is_write, enum queue queue, struct conflict *conflict) {
    for (const struct claim *claim = wave->claims; claim < wave->claims + wave->count; claim++) {
        gcnsim_register claimed = claim->footprint.reg;
        unsigned first = (unsigned)max_u64(claimed.first, use.reg.first);
        unsigned end = (unsigned)min_u64(claimed.first + claimed.count, use.reg.first + use.reg.count);
        uint64_t lanes = claim->footprint.lanes & use.lanes;
        if (claimed.file != use.reg.file || first >= end || !lanes || !(claim->footprint.halves & use.halves))
            continue;
        bool comes_after = claim->ticket.queue == queue && keeps_order(queue);
        if (comes_after || (claim->is_source && !is_write) || is_settled(claim, progress))
            continue;
        conflict->lanes |= has_lanes(claimed) ? lanes : 0;
        if (extend_wait(&conflict->wait, progress, claim->reading)) {
            conflict->claim = claim;
            conflict->reg = (gcnsim_register){claimed.file, (uint16_t)first, (uint16_t)(end - first)};
            conflict->is_write = is_write;
        }
    }
}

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
    const struct register_uses *uses = event->uses;
    struct conflict conflict = {.wait = no_wait()};
    for (unsigned i = 0; i < uses->reads.count; i++)
        if (uses->reads.roles[i] != ROLE_DST || !entry->is_operation)
            find_conflicts(wave, progress, read_footprint(event, i), false, QUEUE_NONE, &conflict);
    enum queue queue = entry->is_flat && lanes_in_lds(event) ? QUEUE_FLAT_LDS : entry->queue;
    for (unsigned i = 0; i < uses->writes.count; i++)
        find_conflicts(wave, progress, write_footprint(event, i), true, queue, &conflict);
    if (!conflict.claim)
        return;
    report(event, &conflict, share_cause(wave, conflict.claim));
    apply_wait(progress, conflict.wait);
    drop_settled_claims(wave, progress);
}

static void claim_result(struct wave_claims *wave, const struct instruction_event *event,
                         struct ticket ticket, uint64_t lanes) {
    const struct entry *entry = event->note;
    struct footprint result = entry->result;
    result.lanes = has_lanes(result.reg) ? event->exec & lanes : lanes;
    if (result.reg.count)
        add_claim(wave, (struct claim){result, entry->written, ticket, ticket, event->pc, false, 0});
}

// A store reads only its data late. Exports and GDS read all their VGPRs late, and EXEC too.
static void claim_sources(struct wave_claims *wave, const struct instruction_event *event,
                          struct ticket ticket, struct ticket reading) {
    const struct register_list *reads = &event->uses->reads;
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register reg = reads->registers[i];
        bool is_late = reading.queue == QUEUE_STORE_DATA ? reads->roles[i] == ROLE_DATA0
                                                         : has_lanes(reg) || reg.first == REG_EXEC;
        if (!is_late)
            continue;
        struct register_filter filter = {0};
        add_to_filter(&filter, reg);
        add_claim(wave,
                  (struct claim){read_footprint(event, i), filter, ticket, reading, event->pc, true, 0});
    }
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
    struct wave_claims *wave = &group->waves[event->wave->index];
    struct progress *progress = &group->lds.waves[event->wave->index].now;
    if (wave->count > MAX_CLAIMS - MAX_REGISTER_USES)
        drop_settled_claims(wave, progress);
    uint64_t flat_lds_lanes = entry->is_flat ? lanes_in_lds(event) : 0;
    struct ticket ticket = {0};
    if (flat_lds_lanes) {
        ticket = issue(progress, QUEUE_FLAT_LDS, group->limits);
        claim_result(wave, event, ticket, flat_lds_lanes);
        follow_lds_accesses(&group->lds, event, ticket);
        if (flat_lds_lanes == event->exec) {
            pass_through(progress, COUNTER_VM, group->limits);
            return;
        }
    } else if (entry->is_flat) {
        pass_through(progress, COUNTER_LGKM, group->limits);
    }
    if (entry->queue != QUEUE_NONE) {
        ticket = issue(progress, entry->queue, group->limits);
        claim_result(wave, event, ticket, ~flat_lds_lanes);
    }
    if (entry->uses_lds)
        follow_lds_accesses(&group->lds, event, ticket);
    if (entry->source_queue != QUEUE_NONE) {
        struct ticket reading = issue(progress, entry->source_queue, group->limits);
        claim_sources(wave, event, ticket.number ? ticket : reading, reading);
    }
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

static instruction_hook *choose_hook(const struct instruction_event *event, struct entry *entry) {
    const struct instruction *instruction = event->instruction;
    enum isa_family family = isa_operation(instruction->opcode)->family;
    if (event->wave->mode & MODE_VSKIP && family != FAMILY_SALU && family != FAMILY_SMEM)
        return NULL;
    switch (instruction->opcode) {
    case OP_S_WAITCNT:
        entry->wait =
            decode_wait(dispatch_of(event->wave)->target, (uint32_t)instruction->operands[ROLE_SRC0].value);
        return follow_wait;
    case OP_S_ENDPGM: return follow_wait; // its counts are all zero
    case OP_S_BARRIER: return reach_barrier;
    default: return entry->is_operation ? issue_operation : check_instruction;
    }
}

static struct instruction_hooks describe(void *run, const struct instruction_event *event, void *note) {
    (void)run;
    struct entry *entry = note;
    const struct register_uses *uses = event->uses;
    for (unsigned i = 0; i < uses->writes.count; i++)
        add_to_filter(&entry->written, uses->writes.registers[i]);
    entry->used = entry->written;
    for (unsigned i = 0; i < uses->reads.count; i++)
        add_to_filter(&entry->used, uses->reads.registers[i]);
    choose_queues(event, entry);
    assert(!entry->is_operation || uses->writes.count <= 1);
    if (entry->is_operation && uses->writes.count)
        entry->result = write_footprint(event, 0);
    instruction_hook *hook = choose_hook(event, entry);
    entry->waits = hook == follow_wait;
    return (struct instruction_hooks){.after = hook};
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

static bool start_group(void *run, const struct workgroup *workgroup, void **state) {
    (void)run;
    struct group *group = malloc(sizeof *group + workgroup->wave_count * sizeof *group->waves);
    if (!group || !lds_history_create(&group->lds, workgroup)) {
        free(group);
        return false;
    }
    group->limits = decode_wait(dispatch_of(workgroup->waves)->target, UINT16_MAX);
    for (unsigned i = 0; i < workgroup->wave_count; i++)
        memset(&group->waves[i], 0, offsetof(struct wave_claims, claims));
    *state = group;
    return true;
}

static void end_group(void *state, const struct workgroup *workgroup) {
    (void)workgroup;
    lds_history_destroy(&((struct group *)state)->lds);
    free(state);
}

const struct observer waitcnt_check = {.start_group = start_group,
                                       .describe = describe,
                                       .note_size = sizeof(struct entry),
                                       .summarize = summarize,
                                       .pass_batch = pass_batch,
                                       .summary_size = sizeof(struct summary),
                                       .pass_barrier = pass_barrier,
                                       .end_group = end_group,
                                       .takes_wave_accesses = true};
