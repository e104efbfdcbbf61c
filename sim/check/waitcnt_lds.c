// LDS that is used while a write to it is on its way: a load into LDS of the same wave, or any write that
// another wave did not wait for before its barrier. A write may cross a barrier if nobody needs it yet.
#include "sim/check/citation.h"
#include "sim/check/waitcnt.h"

#include <inttypes.h>
#include <stdlib.h>

struct lds_write {
    uint64_t number;  // with `queue`, its ticket
    uint32_t address; // of the instruction, in the code object
    uint8_t queue, wave;
    uint8_t bytes; // a bit for each byte of the dword
    bool is_atomic;
};

// The accesses of one instruction that came too early, as far as one wait mends them.
struct early_access {
    const struct lds_write *write;
    uint64_t address, lanes;
    struct wait wait;
};

bool lds_writes_create(struct lds_writes *writes, const struct workgroup *group) {
    writes->count = group->waves->lds_size / 4;
    writes->dwords = writes->count ? malloc(writes->count * sizeof *writes->dwords) : NULL;
    writes->is_cleared = writes->crossed_barrier = false;
    memset(writes->waves, 0, group->wave_count * sizeof *writes->waves);
    return writes->dwords || !writes->count;
}

void lds_writes_destroy(struct lds_writes *writes) {
    free(writes->dwords);
}

static bool is_loading_into_lds(const struct wave_progress *wave) {
    return wave->last_load_into_lds > wave->now.done[QUEUE_VECTOR_MEMORY];
}

static bool is_busy(const struct progress *progress, enum queue queue) {
    return progress->issued[queue] > progress->done[queue];
}

void lds_writes_pass_barrier(struct lds_writes *writes, const struct workgroup *group) {
    writes->crossed_barrier = false;
    for (struct wave_progress *wave = writes->waves; wave < writes->waves + group->wave_count; wave++) {
        wave->at_barrier = wave->now;
        writes->crossed_barrier |=
            is_busy(&wave->now, QUEUE_LDS) || is_busy(&wave->now, QUEUE_FLAT_LDS) || is_loading_into_lds(wave);
    }
}

// Returns NULL for an access that reached no LDS.
static struct lds_write *dword_of(const struct lds_writes *writes, const gcnsim_access *access) {
    bool is_in_lds = access->space == GCNSIM_SPACE_LDS && !access->is_dropped && access->address / 4 < writes->count;
    return is_in_lds ? &writes->dwords[access->address / 4] : NULL;
}

static uint8_t bytes_of(const gcnsim_access *access) {
    return (uint8_t)(low_bits(access->size) << access->address % 4 & 0xf);
}

// The counters that fail to prove the write done for this access, or NULL if all is well.
static const struct progress *unproven_by(const struct lds_writes *writes, const struct lds_write *write,
                                          const struct instruction_event *event, enum queue queue) {
    const struct wave_progress *writer = &writes->waves[write->wave];
    struct ticket ticket = {write->number, write->queue};
    if (write->wave == event->wave->index) {
        bool may_overtake = ticket.queue == QUEUE_VECTOR_MEMORY && queue != QUEUE_VECTOR_MEMORY;
        return may_overtake && !is_done(&writer->now, ticket) ? &writer->now : NULL;
    }
    // With no barrier between the two, it is a race.
    if (ticket.number > writer->at_barrier.issued[ticket.queue] || is_done(&writer->at_barrier, ticket))
        return NULL;
    bool commute = write->is_atomic && isa_operation(event->instruction->opcode)->access.kind == ACCESS_ATOMIC;
    return commute ? NULL : &writer->at_barrier;
}

static void report(struct lds_writes *writes, const struct instruction_event *event,
                   const struct early_access *early) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct citation write = cite_instruction(dispatch, dispatch->code_base + early->write->address);
    struct wave_progress *writer = &writes->waves[early->write->wave];
    struct finding_site site = site_of(event, "waitcnt", GCNSIM_SEVERITY_ERROR, early->lanes);
    if (early->write->wave == event->wave->index) {
        note_finding(site, "LDS at 0x%" PRIx64 " is used while %s may still be loading it; put %s first",
                     early->address, write.text, print_wait(early->wait).text);
        apply_wait(&writer->now, early->wait);
        return;
    }
    site.wave = &event->wave->group->waves[early->write->wave];
    site.pc = writer->barrier_pc;
    site.step = writer->barrier_step;
    site.lanes = 0;
    note_finding(site,
                 "the barrier does not wait for %s, and wave %u then uses LDS at 0x%" PRIx64 "; put %s first",
                 write.text, event->wave->index, early->address, print_wait(early->wait).text);
    apply_wait(&writer->at_barrier, early->wait);
}

static void check_accesses(struct lds_writes *writes, const struct instruction_event *event, enum queue queue) {
    struct early_access early = {.wait = no_wait()};
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count; access++) {
        const struct lds_write *write = dword_of(writes, access);
        if (!write || !(write->bytes & bytes_of(access)) || (early.write && early.write->wave != write->wave))
            continue;
        const struct progress *progress = unproven_by(writes, write, event, queue);
        if (!progress)
            continue;
        early.lanes |= lane_bit(access->lane);
        if (extend_wait(&early.wait, progress, (struct ticket){write->number, write->queue})) {
            early.write = write;
            early.address = access->address;
        }
    }
    if (early.write)
        report(writes, event, &early);
}

static void record_writes(struct lds_writes *writes, const struct instruction_event *event, struct ticket ticket,
                          bool is_atomic) {
    if (!writes->is_cleared)
        memset(writes->dwords, 0, writes->count * sizeof *writes->dwords);
    writes->is_cleared = true;
    struct lds_write write = {.number = ticket.number,
                              .address = (uint32_t)(event->pc - dispatch_of(event->wave)->code_base),
                              .queue = (uint8_t)ticket.queue,
                              .wave = (uint8_t)event->wave->index,
                              .is_atomic = is_atomic};
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count; access++) {
        struct lds_write *dword = access->is_write ? dword_of(writes, access) : NULL;
        if (!dword)
            continue;
        bool is_same = dword->number == write.number && dword->wave == write.wave && dword->queue == write.queue;
        write.bytes = bytes_of(access) | (is_same ? dword->bytes : 0);
        *dword = write;
    }
}

void follow_lds_accesses(struct lds_writes *writes, const struct instruction_event *event, struct ticket ticket) {
    struct wave_progress *wave = &writes->waves[event->wave->index];
    if (writes->is_cleared && (writes->crossed_barrier || is_loading_into_lds(wave)))
        check_accesses(writes, event, ticket.queue);
    enum isa_access_kind kind = isa_operation(event->instruction->opcode)->access.kind;
    bool loads_into_lds = ticket.queue == QUEUE_VECTOR_MEMORY;
    if (loads_into_lds)
        wave->last_load_into_lds = ticket.number;
    if (writes->count && (loads_into_lds || (kind != ACCESS_LOAD && event->wave->group->wave_count > 1)))
        record_writes(writes, event, ticket, kind == ACCESS_ATOMIC);
}
