#include "sim/check/waitcnt/claims.h"

#include <assert.h>

enum { FIRST_POSITION_EXPORT = 12, FIRST_PARAMETER_EXPORT = 32 };

void add_to_filter(struct register_filter *filter, gcnsim_register reg) {
    if (!has_lanes(reg) && reg.file != GCNSIM_FILE_SCALAR)
        return;
    for (unsigned number = reg.first; number < reg.first + reg.count; number++)
        filter->words[2 * has_lanes(reg) + number / 64 % 2] |= UINT64_C(1) << number % 64;
}

static enum queue export_queue(int32_t target) {
    return target >= FIRST_PARAMETER_EXPORT  ? QUEUE_PARAMETER_EXPORT
           : target >= FIRST_POSITION_EXPORT ? QUEUE_POSITION_EXPORT
                                             : QUEUE_COLOUR_EXPORT;
}

static void choose_queues(const struct dispatch *dispatch, const struct instruction *instruction,
                          struct entry *entry) {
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
        entry->may_go_to_lds = entry->is_flat && dispatch->lds_size;
        entry->uses_lds = instruction->modifiers[MOD_LDS] || operation->access.flags & ACCESS_TO_LDS;
        if (dispatch->target->generation == ISA_GFX6 && instruction->operands[ROLE_DATA0].kind)
            entry->source_queue = QUEUE_STORE_DATA;
    }
    entry->is_operation = true;
}

void describe_for_waits(const struct dispatch *dispatch, const struct instruction_event *event,
                        struct entry *entry) {
    const struct instruction *instruction = event->instruction;
    const struct register_uses *uses = event->uses;
    for (unsigned i = 0; i < uses->writes.count; i++)
        add_to_filter(&entry->written, uses->writes.registers[i]);
    entry->used = entry->written;
    for (unsigned i = 0; i < uses->reads.count; i++)
        add_to_filter(&entry->used, uses->reads.registers[i]);
    choose_queues(dispatch, instruction, entry);
    assert(!entry->is_operation || uses->writes.count <= 1);
    if (entry->is_operation && uses->writes.count)
        entry->result = write_footprint(dispatch, event, 0);
    if (instruction->opcode == OP_S_WAITCNT)
        entry->wait = decode_wait(dispatch->target, (uint32_t)instruction->operands[ROLE_SRC0].value);
    // The counts of s_endpgm are all zero.
    entry->waits = instruction->opcode == OP_S_WAITCNT || instruction->opcode == OP_S_ENDPGM;
}

static bool is_settled(const struct claim *claim, const struct progress *progress) {
    return is_done(progress, claim->ticket) || is_done(progress, claim->reading);
}

void drop_settled_claims(struct wave_claims *wave, const struct progress *progress) {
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

struct conflict find_conflict(const struct dispatch *dispatch, const struct wave_claims *wave,
                              const struct progress *progress, const struct instruction_event *event,
                              bool reaches_lds) {
    const struct entry *entry = event->note;
    const struct register_uses *uses = event->uses;
    struct conflict conflict = {.wait = no_wait()};
    for (unsigned i = 0; i < uses->reads.count; i++)
        if (uses->reads.roles[i] != ROLE_DST || !entry->is_operation)
            find_conflicts(wave, progress, read_footprint(event, i), false, QUEUE_NONE, &conflict);
    enum queue queue = reaches_lds ? QUEUE_FLAT_LDS : entry->queue;
    for (unsigned i = 0; i < uses->writes.count; i++)
        find_conflicts(wave, progress, write_footprint(dispatch, event, i), true, queue, &conflict);
    return conflict;
}

static void claim_result(struct wave_claims *wave, const struct instruction_event *event,
                         struct ticket ticket, uint64_t lanes) {
    const struct entry *entry = event->note;
    struct footprint result = entry->result;
    result.lanes = has_lanes(result.reg) ? event->exec & lanes : lanes;
    if (result.reg.count)
        add_claim(wave, (struct claim){result, entry->written, ticket, ticket, event->pc, false, 0, {0}});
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
                  (struct claim){read_footprint(event, i), filter, ticket, reading, event->pc, true, 0, {0}});
    }
}

void issue_and_claim(struct wave_claims *wave, struct progress *progress, struct wait limits,
                     const struct instruction_event *event, uint64_t flat_lds_lanes,
                     struct lds_history *history) {
    const struct entry *entry = event->note;
    if (wave->count > MAX_CLAIMS - MAX_REGISTER_USES)
        drop_settled_claims(wave, progress);
    struct ticket ticket = {0};
    if (flat_lds_lanes) {
        ticket = issue(progress, QUEUE_FLAT_LDS, limits);
        claim_result(wave, event, ticket, flat_lds_lanes);
        if (history)
            follow_lds_accesses(history, event, ticket);
        if (flat_lds_lanes == event->exec) {
            pass_through(progress, COUNTER_VM, limits);
            return;
        }
    } else if (entry->is_flat) {
        pass_through(progress, COUNTER_LGKM, limits);
    }
    if (entry->queue != QUEUE_NONE) {
        ticket = issue(progress, entry->queue, limits);
        claim_result(wave, event, ticket, ~flat_lds_lanes);
    }
    if (entry->uses_lds && history)
        follow_lds_accesses(history, event, ticket);
    if (entry->source_queue != QUEUE_NONE) {
        struct ticket reading = issue(progress, entry->source_queue, limits);
        claim_sources(wave, event, ticket.number ? ticket : reading, reading);
    }
}
