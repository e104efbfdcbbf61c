// Finds LDS that is used while an earlier access to it is pending: the same wave's load into LDS, or any
// access that another wave did not wait for before its barrier. An access may stay pending across a barrier
// if nothing conflicts with it.
#include "sim/check/mention.h"
#include "sim/check/waitcnt/waitcnt.h"

#include <inttypes.h>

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

// An LDS instruction whose recording is put off. Nearly all are complete by the next barrier, and are never
// recorded.
struct lds_instruction {
    struct lds_use use;
    size_t count;
    struct wave_access accesses[MAX_WAVE_ACCESSES];
};

enum { RING_SIZE = 16 }; // more than lgkmcnt can count

// The accesses of one instruction that came too early, and that one wait would fix.
struct early_access {
    const struct lds_use *overtaken;
    uint64_t address, lanes;
    struct wait wait;
};

size_t lds_history_room(const struct dispatch *dispatch) {
    size_t rings =
        (size_t)count_group_waves(&dispatch->geometry) * RING_SIZE * sizeof(struct lds_instruction);
    return dispatch->lds_size ? rings + dispatch->lds_size / 4 * sizeof(struct lds_dword) : 0;
}

void lds_history_start(struct lds_history *history, const struct workgroup *group, void *room) {
    history->count = group->waves->lds_size / 4;
    history->set_aside = room;
    history->dwords = history->count
                          ? (struct lds_dword *)(history->set_aside + (size_t)group->wave_count * RING_SIZE)
                          : NULL;
    history->is_cleared = history->crossed_barrier = false;
    memset(history->waves, 0, group->wave_count * sizeof *history->waves);
}

static bool is_loading_into_lds(const struct wave_progress *wave) {
    return wave->last_load_into_lds > wave->now.done[QUEUE_VECTOR_MEMORY];
}

// Returns NULL for an access that reached no LDS.
static struct lds_dword *lds_dword_of(const struct lds_history *history, const gcnsim_access *access) {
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

// A finding is placed where the fix belongs. For another wave's access, that is at the other wave's barrier.
static void report(struct lds_history *history, const struct instruction_event *event,
                   const struct early_access *early) {
    const struct dispatch *dispatch = dispatch_of(event->wave);
    struct wave_progress *wave = &history->waves[early->overtaken->wave];
    bool is_own = early->overtaken->wave == event->wave->index;
    struct finding_site site =
        site_of(event, ERROR_RULE("waitcnt", is_own ? "lds-load" : "barrier"), is_own ? early->lanes : 0);
    struct mention overtaken = cite_instruction(dispatch, dispatch->code_base + early->overtaken->address);
    apply_wait(is_own ? &wave->now : &wave->at_barrier, early->wait);
    if (is_own) {
        site.cause = wave->last_load_pc; // one wait after that load fixes all early uses
        note_finding(site, "LDS at 0x%" PRIx64 " is used before %s is sure to be done with it; put %s first",
                     early->address, overtaken.text, print_wait(early->wait).text);
        return;
    }
    site.wave = &event->wave->group->waves[early->overtaken->wave];
    site.pc = wave->passed.pc;
    site.step = wave->passed.step;
    note_finding(site,
                 "the barrier does not wait for %s, and wave %u then uses LDS at 0x%" PRIx64 "; put %s first",
                 overtaken.text, event->wave->index, early->address, print_wait(early->wait).text);
}

static void check_accesses(struct lds_history *history, const struct instruction_event *event,
                           const struct lds_use *use) {
    struct early_access early = {.wait = no_wait()};
    for (size_t i = 0; i < event->access_count; i++) {
        const gcnsim_access *access = &event->accesses[i];
        const struct lds_dword *dword = lds_dword_of(history, access);
        if (dword)
            compare(history, &dword->write, use, access, &early);
        if (dword && access->is_write)
            compare(history, &dword->read, use, access, &early);
    }
    if (early.overtaken)
        report(history, event, &early);
}

static void record_access(struct lds_history *history, const gcnsim_access *access, struct lds_use use) {
    if (!history->is_cleared)
        memset(history->dwords, 0, history->count * sizeof *history->dwords);
    history->is_cleared = true;
    struct lds_dword *dword = lds_dword_of(history, access);
    if (!dword)
        return;
    struct lds_use *last = access->is_write ? &dword->write : &dword->read;
    use.bytes = bytes_of(access);
    if (access->size < 4 && last->number == use.number && last->wave == use.wave && last->queue == use.queue)
        use.bytes |= last->bytes;
    *last = use;
}

static void record_wave_access(struct lds_history *history, const struct wave_access *whole,
                               struct lds_use use) {
    gcnsim_access access = {
        .space = whole->space, .size = (uint8_t)piece_size_of(whole), .is_write = whole->kind != ACCESS_LOAD};
    FOR_EACH_LANE (lane, span_starts(whole)) {
        struct lane_span span = span_at(whole, lane);
        for (unsigned byte = 0; byte < span.size; byte += access.size) {
            access.address = whole->address + span.offset + byte;
            record_access(history, &access, use);
        }
    }
}

static struct lds_instruction *ring_entry(const struct lds_history *history, unsigned wave, uint64_t number) {
    return &history->set_aside[(size_t)wave * RING_SIZE + number % RING_SIZE];
}

// Records the deferred instructions that are still pending.
static void record_set_aside(struct lds_history *history, unsigned index) {
    struct wave_progress *wave = &history->waves[index];
    uint64_t first = max_u64(wave->first_set_aside, wave->now.done[QUEUE_LDS] + 1);
    for (uint64_t number = first; number <= wave->last_set_aside; number++) {
        const struct lds_instruction *kept = ring_entry(history, index, number);
        for (size_t i = 0; i < kept->count; i++)
            record_wave_access(history, &kept->accesses[i], kept->use);
    }
    wave->last_set_aside = 0;
}

static void set_aside(struct lds_history *history, const struct instruction_event *event,
                      struct lds_use use) {
    struct wave_progress *wave = &history->waves[use.wave];
    struct lds_instruction *kept = ring_entry(history, use.wave, use.number);
    kept->use = use;
    kept->count = event->wave_access_count;
    for (size_t i = 0; i < kept->count; i++)
        copy_spans(&kept->accesses[i], &event->wave_accesses[i]);
    if (!wave->last_set_aside)
        wave->first_set_aside = use.number;
    wave->last_set_aside = use.number;
}

void lds_history_pass_barrier(struct lds_history *history, const struct workgroup *group) {
    history->crossed_barrier = false;
    for (struct wave_progress *wave = history->waves; wave < history->waves + group->wave_count; wave++) {
        record_set_aside(history, (unsigned)(wave - history->waves));
        wave->at_barrier = wave->now;
        wave->passed = wave->reached;
        history->crossed_barrier |= is_busy(&wave->now, QUEUE_LDS) || is_busy(&wave->now, QUEUE_FLAT_LDS) ||
                                    is_loading_into_lds(wave);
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
    bool loads_into_lds = ticket.queue == QUEUE_VECTOR_MEMORY;
    bool needs_check = history->is_cleared && (history->crossed_barrier || is_loading_into_lds(wave));
    bool needs_record = history->count && (loads_into_lds || event->wave->group->wave_count > 1);
    if (!needs_check && !needs_record)
        return;
    if (!needs_check && ticket.queue == QUEUE_LDS && (event->wave_access_count || !event->access_count)) {
        set_aside(history, event, use);
        return;
    }
    struct instruction_event listed = with_access_list(event);
    record_set_aside(history, use.wave);
    if (needs_check)
        check_accesses(history, &listed, &use);
    if (loads_into_lds) {
        wave->last_load_into_lds = ticket.number;
        wave->last_load_pc = event->pc;
    }
    for (size_t i = 0; needs_record && i < listed.access_count; i++)
        record_access(history, &listed.accesses[i], use);
}
