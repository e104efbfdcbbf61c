// Offers the accesses of an instruction to the backlog of LDS and the logs of global memory, which take those
// that cannot race with any before them. The rest go to the history.
#include "sim/check/race/race.h"

static void report_full_record(struct race_run *run) {
    if (run->history.is_full && !run->has_reported_full && !atomic_exchange(&run->has_reported_full, true))
        note_run_finding(run->dispatch, WARNING_RULE("limit", "race-record"),
                         "the race check's record of global accesses is full or out of memory, so it may "
                         "have missed races among the later ones; a smaller launch avoids that");
}

// Takes the wave accesses from `done` on, a list of accesses, or a cache operation.
static __attribute__((noinline)) void follow_the_rest(struct race_group *group,
                                                      const struct instruction_event *event, size_t done,
                                                      uint16_t in_flight) {
    const struct race_note *note = event->note;
    struct timestamp now = timestamp_of(&group->order, event->wave->index);
    now.in_flight = in_flight;
    if (event->access_count || event->wave_access_count)
        check_accesses(group, event, now, done);
    else
        note_cache_operation(&group->fences, now, note->cache_operation);
    report_full_record(group->run);
}

static inline bool defer_lds_access(struct race_group *group, const struct wave_access *access, unsigned wave,
                                    uint32_t pc) {
    if (group->order.wave_count == 1)
        return true;
    group->thread->phases.lds_accesses++;
    return backlog_add(&group->backlog, access, wave, access->kind == ACCESS_LOAD ? TOUCH_READ : TOUCH_WRITE,
                       group->order.time, pc);
}

void follow_plain_lds_accesses(struct race_group *group, const struct instruction_event *event) {
    const struct race_note *note = event->note;
    for (size_t i = 0; i < event->wave_access_count; i++) {
        if (!defer_lds_access(group, &event->wave_accesses[i], event->wave->index, note->pc)) {
            follow_the_rest(group, event, i, 0);
            return;
        }
    }
}

void follow_plain_global_access(struct race_group *group, const struct instruction_event *event) {
    const struct race_note *note = event->note;
    unsigned wave = event->wave->index;
    uint16_t in_flight = note->is_vector_write ? note_vector_write(&group->fences, wave, true) : 0;
    if (!defer_wave_access(group, event->wave_accesses, origin_in_wave(note->origin, wave, in_flight)))
        follow_the_rest(group, event, 0, in_flight);
    if (note->is_store)
        finish_store(group);
}

// Takes the atomics of a phase that has no other use of LDS. Returns false for all else.
static bool skip_lds_atomic(struct race_group *group, const struct instruction_event *event) {
    const struct wave_access *access = event->wave_accesses;
    unsigned wave = event->wave->index;
    if (event->wave_access_count != 1 || access->space != GCNSIM_SPACE_LDS || access->kind != ACCESS_ATOMIC)
        return false;
    group->thread->phases.lds_accesses++;
    if (!only_updates_lds(group->phase_uses) || group->order.wave_count == 1)
        return false;
    publish_within_group(&group->fences, wave);
    release_on(&group->order, wave, 0, false);
    return true;
}

void follow_other_accesses(struct race_group *group, const struct instruction_event *event) {
    const struct race_note *note = event->note;
    uint16_t in_flight = 0;
    if (note->is_vector_write && (event->access_count || event->wave_access_count))
        in_flight = note_vector_write(&group->fences, event->wave->index,
                                      note->store_kinds[IN_GLOBAL] == TOUCH_WRITE);
    if (!skip_lds_atomic(group, event))
        follow_the_rest(group, event, 0, in_flight);
    finish_store(group);
}
