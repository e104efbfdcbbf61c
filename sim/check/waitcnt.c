// The waitcnt check: registers that are used while a memory operation may still be writing or reading them.
#include "sim/check/waitcnt.h"

#include "sim/check/citation.h"
#include "sim/check/memo.h"
#include "sim/error.h"
#include "sim/exec/finding_list.h"

#include <stdlib.h>

// More than the counters can count. Beyond it the oldest claim is forgotten.
enum { MAX_CLAIMS = 192 };

enum { FIRST_POSITION_EXPORT = 12, FIRST_PARAMETER_EXPORT = 32 };

// A quick test for overlap: two words for scalar registers, and two that vector registers share.
struct register_filter {
    uint64_t words[4];
};

// Registers that an operation has yet to write, or to read.
struct claim {
    struct footprint footprint;
    struct ticket ticket;  // the end of the operation
    struct ticket reading; // for registers that it reads: the end of that. Otherwise the same.
    uint64_t pc;
    bool is_source;
};

struct wave_claims {
    struct register_filter results, sources;
    unsigned count;
    struct claim claims[MAX_CLAIMS];
};

enum action { ACTION_NONE, ACTION_ISSUE, ACTION_WAIT, ACTION_BARRIER, ACTION_END };

struct entry {
    struct memo_key key;
    struct register_filter used, written;
    uint8_t action;
    uint8_t queue, source_queue; // of ACTION_ISSUE; either may be QUEUE_NONE
    bool is_vector, is_flat, uses_lds;
    struct wait wait;
};

struct run {
    struct memos memos;
    struct wait limits;
};

struct group {
    struct entry *memo;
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
    entry->action = ACTION_ISSUE;
}

static void describe(const struct instruction_event *event, struct entry *entry) {
    const struct instruction *instruction = event->instruction;
    enum isa_family family = isa_operation(instruction->opcode)->family;
    *entry = (struct entry){.key = memo_key_of(event),
                            .is_vector = family != FAMILY_SALU && family != FAMILY_SMEM};
    for (unsigned i = 0; i < event->uses->writes.count; i++)
        add_to_filter(&entry->written, event->uses->writes.registers[i]);
    entry->used = entry->written;
    for (unsigned i = 0; i < event->uses->reads.count; i++)
        add_to_filter(&entry->used, event->uses->reads.registers[i]);
    choose_queues(event, entry);
    switch (instruction->opcode) {
    case OP_S_WAITCNT:
        entry->action = ACTION_WAIT;
        entry->wait =
            decode_wait(dispatch_of(event->wave)->target, (uint32_t)instruction->operands[ROLE_SRC0].value);
        break;
    case OP_S_BARRIER: entry->action = ACTION_BARRIER; break;
    case OP_S_ENDPGM: entry->action = ACTION_END; break;
    default: break;
    }
}

static bool is_settled(const struct claim *claim, const struct progress *progress) {
    return is_done(progress, claim->ticket) || is_done(progress, claim->reading);
}

static void add_claim(struct wave_claims *wave, const struct claim *claim) {
    if (wave->count == MAX_CLAIMS)
        memmove(wave->claims, wave->claims + 1, --wave->count * sizeof *wave->claims);
    wave->claims[wave->count++] = *claim;
    add_to_filter(claim->is_source ? &wave->sources : &wave->results, claim->footprint.reg);
}

static void drop_settled_claims(struct wave_claims *wave, const struct progress *progress) {
    unsigned count = wave->count;
    wave->count = 0;
    wave->results = wave->sources = (struct register_filter){0};
    for (unsigned i = 0; i < count; i++)
        if (!is_settled(&wave->claims[i], progress))
            add_claim(wave, &wave->claims[i]);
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

static void report(const struct instruction_event *event, const struct conflict *conflict) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct finding_site site = site_of(event, "waitcnt", GCNSIM_SEVERITY_ERROR, conflict->lanes);
    if (count_known_finding(site))
        return;
    gcnsim_register_name name = gcnsim_name_register(dispatch->target->name, conflict->reg);
    note_finding(site, "%s is %s while %s may still be %s it; put %s first", name.text,
                 conflict->is_write ? "overwritten" : "read",
                 cite_instruction(dispatch, conflict->claim->pc).text,
                 conflict->claim->is_source ? "reading" : "loading", print_wait(conflict->wait).text);
}

// The lanes of a flat instruction that went to LDS.
static uint64_t lanes_in_lds(const struct instruction_event *event) {
    uint64_t lanes = 0;
    for (size_t i = 0; i < event->access_count; i++)
        lanes |= (uint64_t)(event->accesses[i].space == GCNSIM_SPACE_LDS) << event->accesses[i].lane;
    return lanes;
}

// After a finding the wave goes on as if it had waited, so that one missing wait is not reported at every
// use.
static void check_registers(struct wave_claims *wave, struct progress *progress, const struct entry *entry,
                            const struct instruction_event *event) {
    const struct register_uses *uses = event->uses;
    struct conflict conflict = {.wait = no_wait()};
    for (unsigned i = 0; i < uses->reads.count; i++)
        if (uses->reads.roles[i] != ROLE_DST || entry->action != ACTION_ISSUE)
            find_conflicts(wave, progress, read_footprint(event, i), false, QUEUE_NONE, &conflict);
    enum queue queue = entry->is_flat && lanes_in_lds(event) ? QUEUE_FLAT_LDS : entry->queue;
    for (unsigned i = 0; i < uses->writes.count; i++)
        find_conflicts(wave, progress, write_footprint(event, i), true, queue, &conflict);
    if (!conflict.claim)
        return;
    report(event, &conflict);
    apply_wait(progress, conflict.wait);
    drop_settled_claims(wave, progress);
}

static void claim_results(struct wave_claims *wave, const struct instruction_event *event,
                          struct ticket ticket, uint64_t lanes) {
    for (unsigned i = 0; i < event->uses->writes.count; i++) {
        struct claim claim = {write_footprint(event, i), ticket, ticket, event->pc, false};
        claim.footprint.lanes &= lanes;
        add_claim(wave, &claim);
    }
}

// A store reads only its data late. Exports and GDS read all their VGPRs late, and EXEC too.
static void claim_sources(struct wave_claims *wave, const struct instruction_event *event,
                          struct ticket ticket, struct ticket reading) {
    const struct register_list *reads = &event->uses->reads;
    for (unsigned i = 0; i < reads->count; i++) {
        gcnsim_register reg = reads->registers[i];
        bool is_late = reading.queue == QUEUE_STORE_DATA ? reads->roles[i] == ROLE_DATA0
                                                         : has_lanes(reg) || reg.first == REG_EXEC;
        if (is_late)
            add_claim(wave, &(struct claim){read_footprint(event, i), ticket, reading, event->pc, true});
    }
}

static void issue_operation(struct group *group, const struct entry *entry,
                            const struct instruction_event *event) {
    struct wave_claims *wave = &group->waves[event->wave->index];
    struct progress *progress = &group->lds.waves[event->wave->index].now;
    if (wave->count > MAX_CLAIMS - MAX_REGISTER_USES)
        drop_settled_claims(wave, progress);
    uint64_t flat_lds_lanes = entry->is_flat ? lanes_in_lds(event) : 0;
    struct ticket ticket = {0};
    if (flat_lds_lanes) {
        ticket = issue(progress, QUEUE_FLAT_LDS, group->limits);
        claim_results(wave, event, ticket, flat_lds_lanes);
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
        claim_results(wave, event, ticket, ~flat_lds_lanes);
    }
    if (entry->uses_lds)
        follow_lds_accesses(&group->lds, event, ticket);
    if (entry->source_queue != QUEUE_NONE) {
        struct ticket reading = issue(progress, entry->source_queue, group->limits);
        claim_sources(wave, event, ticket.number ? ticket : reading, reading);
    }
}

// Where a flat instruction goes is known only once it has run.
static void after(void *state, const struct instruction_event *event) {
    struct group *group = state;
    struct entry *entry = &group->memo[memo_index(event)];
    if (!memo_holds(&entry->key, event))
        describe(event, entry);
    if (event->wave->mode & MODE_VSKIP && entry->is_vector)
        return;
    struct wave_claims *wave = &group->waves[event->wave->index];
    struct wave_progress *progress = &group->lds.waves[event->wave->index];
    if (in_both(&entry->used, &wave->results) | in_both(&entry->written, &wave->sources))
        check_registers(wave, &progress->now, entry, event);
    switch (entry->action) {
    case ACTION_ISSUE: issue_operation(group, entry, event); break;
    case ACTION_WAIT:
    case ACTION_END: // its counts are all zero
        apply_wait(&progress->now, entry->wait);
        drop_settled_claims(wave, &progress->now);
        break;
    case ACTION_BARRIER:
        progress->barrier_pc = event->pc;
        progress->barrier_step = event->step;
        break;
    default: break;
    }
}

static void pass_barrier(void *state, const struct workgroup *workgroup) {
    lds_history_pass_barrier(&((struct group *)state)->lds, workgroup);
}

static bool start_group(void *context, const struct workgroup *workgroup, void **state) {
    struct run *run = context;
    struct entry *memo = memo_table(&run->memos, workgroup, sizeof *memo);
    struct group *group = memo ? malloc(sizeof *group + workgroup->wave_count * sizeof *group->waves) : NULL;
    if (!group || !lds_history_create(&group->lds, workgroup)) {
        free(group);
        return false;
    }
    group->memo = memo;
    group->limits = run->limits;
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

static gcnsim_status start_run(void *context, const struct dispatch *dispatch, void **state,
                               gcnsim_error *error) {
    (void)context;
    struct run *run = memo_create_run(dispatch, sizeof *run);
    if (!run)
        return fail_no_memory(error);
    run->limits = decode_wait(dispatch->target, UINT16_MAX);
    *state = run;
    return GCNSIM_OK;
}

const struct observer waitcnt_check = {.start_run = start_run,
                                       .start_group = start_group,
                                       .after = after,
                                       .pass_barrier = pass_barrier,
                                       .end_group = end_group,
                                       .end_run = memo_end_run};
