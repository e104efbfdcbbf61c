// LDS that is used while an earlier access to it is on its way: a load into LDS of the same wave, or anything
// that another wave did not wait for before its barrier. An access may cross a barrier if nobody minds.
#include "sim/check/citation.h"
#include "sim/check/waitcnt.h"

#include <inttypes.h>
#include <stdlib.h>

struct lds_use {
    uint64_t number;  // with `queue`, its ticket
    uint32_t address; // of the instruction, in the code object
    uint8_t queue, wave;
    uint8_t bytes; // a bit for each byte of the dword
    bool is_atomic;
};

struct lds_dword {
    struct lds_use write, read;
};

// The accesses of one instruction that came too early, as far as one wait mends them.
struct early_access {
    const struct lds_use *overtaken;
    uint64_t address, lanes;
    struct wait wait;
};

bool lds_history_create(struct lds_history *history, const struct workgroup *group) {
    history->count = group->waves->lds_size / 4;
    history->dwords = history->count ? malloc(history->count * sizeof *history->dwords) : NULL;
    history->is_cleared = history->crossed_barrier = false;
    memset(history->waves, 0, group->wave_count * sizeof *history->waves);
    return history->dwords || !history->count;
}

void lds_history_destroy(struct lds_history *history) {
    free(history->dwords);
}

static bool is_loading_into_lds(const struct wave_progress *wave) {
    return wave->last_load_into_lds > wave->now.done[QUEUE_VECTOR_MEMORY];
}

static bool is_busy(const struct progress *progress, enum queue queue) {
    return progress->issued[queue] > progress->done[queue];
}

void lds_history_pass_barrier(struct lds_history *history, const struct workgroup *group) {
    history->crossed_barrier = false;
    for (struct wave_progress *wave = history->waves; wave < history->waves + group->wave_count; wave++) {
        wave->at_barrier = wave->now;
        history->crossed_barrier |= is_busy(&wave->now, QUEUE_LDS) || is_busy(&wave->now, QUEUE_FLAT_LDS) ||
                                    is_loading_into_lds(wave);
    }
}

// Returns NULL for an access that reached no LDS.
static struct lds_dword *dword_of(const struct lds_history *history, const gcnsim_access *access) {
    bool is_in_lds =
        access->space == GCNSIM_SPACE_LDS && !access->is_dropped && access->address / 4 < history->count;
    return is_in_lds ? &history->dwords[access->address / 4] : NULL;
}

static uint8_t bytes_of(const gcnsim_access *access) {
    return (uint8_t)(low_bits(access->size) << access->address % 4 & 0xf);
}

// The counters that fail to prove the earlier use done in time for this one, or NULL if all is well.
static const struct progress *unproven_by(const struct lds_history *history, const struct lds_use *earlier,
                                          const struct lds_use *use) {
    const struct wave_progress *wave = &history->waves[earlier->wave];
    struct ticket ticket = {earlier->number, earlier->queue};
    if (earlier->wave == use->wave) {
        bool may_overtake = earlier->queue == QUEUE_VECTOR_MEMORY && use->queue != QUEUE_VECTOR_MEMORY;
        return may_overtake && !is_done(&wave->now, ticket) ? &wave->now : NULL;
    }
    // With no barrier between the two, it is a race.
    if (ticket.number > wave->at_barrier.issued[ticket.queue] || is_done(&wave->at_barrier, ticket))
        return NULL;
    return earlier->is_atomic && use->is_atomic ? NULL : &wave->at_barrier;
}

static void compare(const struct lds_history *history, const struct lds_use *earlier,
                    const struct lds_use *use, const gcnsim_access *access, struct early_access *early) {
    if (!(earlier->bytes & bytes_of(access)) || (early->overtaken && early->overtaken->wave != earlier->wave))
        return;
    const struct progress *progress = unproven_by(history, earlier, use);
    if (!progress)
        return;
    early->lanes |= lane_bit(access->lane);
    if (extend_wait(&early->wait, progress, (struct ticket){earlier->number, earlier->queue})) {
        early->overtaken = earlier;
        early->address = access->address;
    }
}

// A finding goes where its mend does, which for another wave's access is that wave's barrier.
static void report(struct lds_history *history, const struct instruction_event *event,
                   const struct early_access *early) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct wave_progress *wave = &history->waves[early->overtaken->wave];
    bool is_own = early->overtaken->wave == event->wave->index;
    struct finding_site site = site_of(event, "waitcnt", GCNSIM_SEVERITY_ERROR, is_own ? early->lanes : 0);
    struct citation overtaken = cite_instruction(dispatch, dispatch->code_base + early->overtaken->address);
    apply_wait(is_own ? &wave->now : &wave->at_barrier, early->wait);
    if (is_own) {
        note_finding(site, "LDS at 0x%" PRIx64 " is used before %s is sure to be done with it; put %s first",
                     early->address, overtaken.text, print_wait(early->wait).text);
        return;
    }
    site.wave = &event->wave->group->waves[early->overtaken->wave];
    site.pc = wave->barrier_pc;
    site.step = wave->barrier_step;
    note_finding(site,
                 "the barrier does not wait for %s, and wave %u then uses LDS at 0x%" PRIx64 "; put %s first",
                 overtaken.text, event->wave->index, early->address, print_wait(early->wait).text);
}

static void check_accesses(struct lds_history *history, const struct instruction_event *event,
                           const struct lds_use *use) {
    struct early_access early = {.wait = no_wait()};
    for (size_t i = 0; i < event->access_count; i++) {
        const gcnsim_access *access = &event->accesses[i];
        const struct lds_dword *dword = dword_of(history, access);
        if (dword)
            compare(history, &dword->write, use, access, &early);
        if (dword && access->is_write)
            compare(history, &dword->read, use, access, &early);
    }
    if (early.overtaken)
        report(history, event, &early);
}

static void record_accesses(struct lds_history *history, const struct instruction_event *event,
                            struct lds_use use) {
    if (!history->is_cleared)
        memset(history->dwords, 0, history->count * sizeof *history->dwords);
    history->is_cleared = true;
    for (size_t i = 0; i < event->access_count; i++) {
        const gcnsim_access *access = &event->accesses[i];
        struct lds_dword *dword = dword_of(history, access);
        if (!dword)
            continue;
        struct lds_use *last = access->is_write ? &dword->write : &dword->read;
        uint8_t bytes = bytes_of(access);
        if (access->size < 4 && last->number == use.number && last->wave == use.wave &&
            last->queue == use.queue)
            bytes |= last->bytes;
        *last = use;
        last->bytes = bytes;
    }
}

void follow_lds_accesses(struct lds_history *history, const struct instruction_event *event,
                         struct ticket ticket) {
    struct wave_progress *wave = &history->waves[event->wave->index];
    struct lds_use use = {.number = ticket.number,
                          .address = (uint32_t)(event->pc - dispatch_of(event->wave)->code_base),
                          .queue = (uint8_t)ticket.queue,
                          .wave = (uint8_t)event->wave->index,
                          .is_atomic =
                              isa_operation(event->instruction->opcode)->access.kind == ACCESS_ATOMIC};
    if (history->is_cleared && (history->crossed_barrier || is_loading_into_lds(wave)))
        check_accesses(history, event, &use);
    bool loads_into_lds = ticket.queue == QUEUE_VECTOR_MEMORY;
    if (loads_into_lds)
        wave->last_load_into_lds = ticket.number;
    if (history->count && (loads_into_lds || event->wave->group->wave_count > 1))
        record_accesses(history, event, use);
}
