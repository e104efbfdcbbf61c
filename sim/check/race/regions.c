#include "sim/check/memory_checks.h"
#include "sim/check/race/race.h"

#include <stdlib.h>

// A thread claims its first reads of an unwritten region, in case their workgroups update it in place. After
// this many accesses and lines, it takes the region for an input.
enum { CLAIM_BUDGET = OWN_LINES / 2 };

static size_t size_of_lines(const struct region *region) {
    return (region->size / LINE_SIZE + 2) * sizeof(struct line);
}

// Returns NULL if memory runs out.
static struct region_state *add_region(struct race_run *run, const struct region *region) {
    size_t size = sizeof(struct region_state) + run->thread_count * sizeof(struct thread_log);
    struct region_state *state = aligned_alloc(alignof(struct region_state), size);
    if (!state)
        return NULL;
    memset(state, 0, size);
    state->region = region;
    state->lines = pages_allocate(size_of_lines(region), PAGES_SPARSE);
    bool may_log = state->lines && !belongs_to_runtime(region->base) &&
                   region_claims_init(&state->claims, region, run->history.needs_locks);
    state->stage = may_log ? REGION_UNWRITTEN : REGION_RECORDED;
    state->next = run->newest_region;
    run->newest_region = state;
    return state;
}

void release_regions(struct race_run *run) {
    for (struct region_state *state = run->newest_region, *next; state; state = next) {
        next = state->next;
        for (unsigned i = 0; i < run->thread_count; i++) {
            free(state->threads[i].log);
            readers_release(&state->threads[i].readers);
        }
        region_claims_release(&state->claims);
        pages_free(state->lines, size_of_lines(state->region));
        free(state);
    }
}

static __attribute__((noinline)) struct region_state *add_region_once(struct race_run *run, size_t index) {
    pthread_mutex_lock(&run->regions_lock);
    struct region_state *state = run->regions[index];
    if (!state)
        state = run->regions[index] = add_region(run, &run->first_region[index]);
    pthread_mutex_unlock(&run->regions_lock);
    if (!state || !state->lines)
        run->history.is_full = true;
    return state;
}

static inline struct region_state *state_of_writable(struct race_run *run, const struct region *region) {
    size_t index = (size_t)(region - run->first_region);
    struct region_state *state = run->regions[index];
    return state ? state : add_region_once(run, index);
}

struct region_state *state_of_region(struct race_run *run, const struct region *region) {
    struct region_state *state = region && region->writable ? state_of_writable(run, region) : NULL;
    return state && state->lines ? state : NULL;
}

struct region_state *state_at(struct race_group *group, uint64_t address) {
    const struct region *region = group->thread->last_region;
    if (!region || !region_holds(region, address, 1))
        region = group->thread->last_region = address_space_find(group->run->dispatch->memory, address);
    return belongs_to_runtime(address) ? NULL : state_of_region(group->run, region);
}

// Changing the stage

struct late_claims {
    const struct region_claims *claims;
    struct claimant claimant;
    bool has_failed;
};

static void claim_logged_read(void *context, const struct logged_access *logged) {
    struct late_claims *late = context;
    late->has_failed |=
        logged->access ? !claim_access(late->claims, &late->claimant, logged->access)
                       : !claim_bytes(late->claims, &late->claimant, logged->address, logged->touch.bytes);
}

// Returns false if memory runs out.
static bool claim_logged_reads(struct race_group *group, struct region_state *state) {
    struct late_claims late = {&state->claims, {.blocks = &group->thread->blocks}, false};
    for (unsigned i = 0; i < group->run->thread_count; i++)
        if (state->threads[i].has_unclaimed_reads && state->threads[i].log)
            replay_log(state->threads[i].log, claim_logged_read, &late);
    return !late.has_failed;
}

// The stage that follows when a thread asks for `wanted`. Another thread may have changed it meanwhile.
static enum region_stage next_stage(enum region_stage stage, enum region_stage wanted) {
    return stage == REGION_UNWRITTEN || stage == wanted ? wanted : REGION_RECORDED;
}

static __attribute__((noinline)) void change_stage(struct race_group *group, struct region_state *state,
                                                   enum region_stage wanted) {
    struct thread_log *first = state->threads, *end = first + group->run->thread_count;
    for (struct thread_log *thread = first; thread < end; thread++)
        spin_lock(&thread->is_locked, true);
    enum region_stage stage = state->stage, next = next_stage(stage, wanted);
    if (next != stage && next == REGION_CLAIMED && !claim_logged_reads(group, state))
        next = REGION_RECORDED;
    for (struct thread_log *thread = first; next != stage && next == REGION_RECORDED && thread < end;
         thread++)
        if (thread->log)
            record_log(group, state, thread->log);
    state->stage = next;
    for (struct thread_log *thread = first; thread < end; thread++)
        spin_unlock(&thread->is_locked);
}

void prepare_region(struct race_group *group, struct region_state *state, enum touch_kind kind) {
    enum region_stage stage = state->stage;
    if (stage == REGION_RECORDED || (kind == TOUCH_POLL && stage != REGION_CLAIMED))
        return;
    enum region_stage wanted = kind == TOUCH_READ ? REGION_PARTLY_LOGGED : REGION_RECORDED;
    if (stage != wanted)
        change_stage(group, state, wanted);
}

// Logging

// The log has no room for the clocks of a wave that has acquired. They matter only where the wave meets the
// access of another, so it may still log what it can claim exclusively.
static inline bool has_clocks(const struct race_group *group, unsigned wave) {
    const struct wave_order *order = &group->order.waves[wave];
    return group->order.has_synchronised && (order->has_acquired || has_remote(order));
}

// The waves of a split workgroup need fences between them, so its writes are not logged.
static inline bool may_defer(const struct race_group *group, const struct region_state *state, unsigned wave,
                             bool is_write) {
    return is_write ? !group->run->fences.splits_workgroups
                    : !has_clocks(group, wave) || state->stage == REGION_CLAIMED;
}

// Returns this thread's log, locked, or NULL if the region takes no such access in its log.
static inline __attribute__((always_inline)) struct thread_log *
open_log(struct race_group *group, struct region_state *state, bool is_write) {
    if (is_write && state->stage == REGION_UNWRITTEN)
        change_stage(group, state, REGION_CLAIMED);
    if (state->stage == REGION_RECORDED)
        return NULL;
    struct thread_log *thread = &state->threads[group->thread_index];
    spin_lock(&thread->is_locked, group->run->history.needs_locks);
    if (!thread->log)
        thread->log = region_log_create(state->region, &group->run->log_space);
    if (thread->log && (is_write ? state->stage == REGION_CLAIMED : state->stage != REGION_RECORDED))
        return thread;
    spin_unlock(&thread->is_locked);
    return NULL;
}

static inline bool needs_claim(const struct region_state *state, const struct thread_log *thread) {
    enum region_stage stage = state->stage;
    return stage == REGION_CLAIMED || (stage == REGION_UNWRITTEN && thread->claim_cost < CLAIM_BUDGET);
}

static inline struct claimant claimant_of(struct race_group *group, unsigned wave, bool is_write) {
    return (struct claimant){&group->thread->blocks,
                             &group->own_lines,
                             group->order.barrier_time,
                             wave,
                             is_write,
                             is_write || has_clocks(group, wave)};
}

static inline bool claim_and_log(struct race_group *group, const struct region_state *state,
                                 struct thread_log *thread, const struct wave_access *access,
                                 log_origin origin) {
    struct claimant claimant = claimant_of(group, wave_of_origin(origin), access->kind == ACCESS_STORE);
    uint32_t lines_before = group->own_lines.count;
    bool is_claimed = claim_access(&state->claims, &claimant, access);
    thread->claim_cost += 1 + group->own_lines.count - lines_before;
    return is_claimed && log_wave(thread->log, access, access->lanes, &group->order, origin);
}

static __attribute__((noinline)) bool log_gather(struct race_group *group, const struct region_state *state,
                                                 struct thread_log *thread, const struct wave_access *access,
                                                 log_origin origin) {
    struct readers *readers = &thread->readers;
    uint64_t lanes = access->lanes;
    if (readers->counts)
        lanes = count_readers(readers, access, group->order.index);
    else if (group->order.index != readers->newest_group)
        consider_counting(readers, access, group->order.index, count_irregular_spans(thread->log));
    if (readers->counts && !readers->elements_left) {
        uint64_t base = state->region->base, size = state->region->size;
        group->thread->well_read =
            (struct well_read){base, base + size - size % readers->element_size, state};
    }
    return !lanes || log_wave(thread->log, access, lanes, &group->order, origin);
}

static inline bool log_unclaimed_read(struct race_group *group, const struct region_state *state,
                                      struct thread_log *thread, const struct wave_access *access,
                                      log_origin origin) {
    uint64_t starts = span_starts(access);
    thread->has_unclaimed_reads = true;
    if (starts & (starts - 1))
        return log_gather(group, state, thread, access, origin);
    if (count_range_readers(&thread->readers, access, group->order.index))
        group->thread->well_read =
            (struct well_read){thread->readers.common.start, thread->readers.common.end, state};
    return log_wave(thread->log, access, access->lanes, &group->order, origin);
}

bool defer_wave_access(struct race_group *group, const struct wave_access *access, log_origin origin) {
    bool is_write = access->kind == ACCESS_STORE;
    struct region_state *state = state_of_writable(group->run, access->region);
    struct thread_log *thread = state && may_defer(group, state, wave_of_origin(origin), is_write)
                                    ? open_log(group, state, is_write)
                                    : NULL;
    if (!thread)
        return false;
    bool is_logged = needs_claim(state, thread) ? claim_and_log(group, state, thread, access, origin)
                                                : log_unclaimed_read(group, state, thread, access, origin);
    spin_unlock(&thread->is_locked);
    return is_logged;
}

// A touch takes as much room in a log as in the history, where repeated reads take none. So the reads of an
// unwritten region are only claimed.
bool defer_touch(struct race_group *group, struct region_state *state, uint64_t address,
                 const struct touch *touch) {
    bool is_write = touch->kind == TOUCH_WRITE;
    unsigned wave = touch->timestamp.wave;
    struct thread_log *thread =
        may_defer(group, state, wave, is_write) ? open_log(group, state, is_write) : NULL;
    if (!thread) {
        prepare_region(group, state, touch->kind);
        return false;
    }
    struct claimant claimant = claimant_of(group, wave, is_write);
    bool is_unwritten = state->stage == REGION_UNWRITTEN;
    bool is_claimed =
        needs_claim(state, thread) && claim_bytes(&state->claims, &claimant, address, touch->bytes);
    bool is_logged = is_claimed && !is_unwritten && log_touch(thread->log, address, touch, &group->order);
    thread->claim_cost++;
    spin_unlock(&thread->is_locked);
    if (!is_logged && !(is_claimed && is_unwritten))
        prepare_region(group, state, touch->kind);
    return is_logged;
}
