#include "sim/check/race/fences.h"

#include "sim/exec/worker.h"
#include "sim/support/pages.h"

bool launch_fences_init(struct launch_fences *launch, const struct dispatch *dispatch, size_t count) {
    struct publication *first;
    launch->count = count;
    launch->stride = sizeof *first + count_group_waves(&dispatch->geometry) * sizeof *first->waves;
    launch->has_several_l2 = has_several_l2(dispatch->target);
    launch->splits_workgroups = splits_workgroups(dispatch);
    launch->publications = pages_allocate(count * launch->stride, PAGES_SPARSE);
    return launch->publications;
}

void launch_fences_release(struct launch_fences *launch) {
    pages_free(launch->publications, launch->count * launch->stride);
}

void group_fences_start(struct group_fences *group, const struct launch_fences *launch,
                        struct group_order *order) {
    memset(group, 0, offsetof(struct group_fences, flags));
    group->launch = launch;
    group->order = order;
    for (unsigned i = 0; i < order->wave_count; i++)
        memset(&group->waves[i], 0, offsetof(struct wave_fences, issue_times));
}

static void advance(uint32_t *time, uint32_t least) {
    if (*time < least)
        *time = least;
}

// The time up to which the accesses of `other` come before the next one of `wave`.
static uint32_t ordered_until(const struct group_order *order, unsigned wave, unsigned other) {
    return other == wave ? order->time
                         : (uint32_t)max_u64(order->barrier_time, order->waves[wave].known[other]);
}

static void share_progress(struct shared_progress *shared, const struct wave_fences *wave) {
    raise_to(&shared->completed, wave->completed);
    raise_to(&shared->written_back, wave->written_back);
}

static __attribute__((noinline)) void share_news(struct group_fences *group) {
    struct publication *publication = publication_of(group->launch, group->order->index);
    for (unsigned i = 0; i < group->order->wave_count; i++)
        if (group->waves[i].last_write)
            share_progress(&publication->waves[i].at_store, &group->waves[i]);
    group->has_news = false;
}

uint16_t note_vector_write(struct group_fences *group, unsigned index, bool is_plain) {
    struct wave_fences *wave = &group->waves[index];
    if (group->has_news)
        share_news(group);
    bool is_complete = wave->last_write <= wave->completed;
    wave->last_write = group->order->time;
    group->has_written = true;
    group->has_plain_store |= is_plain;
    return is_complete ? 0 : (uint16_t)min_u64(wave->last_write - wave->completed, UINT16_MAX);
}

// A compute unit keeps its vector memory instructions in order, so a wait also covers the writes of other
// waves that come before it. Compilers rely on this: only the wave that sets the flag needs a fence.
static void complete_other_waves(struct group_fences *group, unsigned wave) {
    uint32_t completed = group->waves[wave].completed;
    for (unsigned i = 0; i < group->order->wave_count; i++)
        advance(&group->waves[i].completed,
                (uint32_t)min_u64(completed, ordered_until(group->order, wave, i)));
    group->has_writes_in_flight &= completed < group->order->barrier_time;
    group->has_news = true;
}

static void finish_write_back(struct group_fences *group, struct wave_fences *wave) {
    for (unsigned i = 0; i < group->order->wave_count; i++) {
        advance(&group->waves[i].written_back, wave->write_back_covers[i]);
        advance(&group->waves[i].completed, wave->write_back_covers[i]);
    }
    wave->write_back_time = 0;
    group->has_news = true;
}

// Does the rare part of a wait.
static __attribute__((noinline)) void finish_operations(struct group_fences *group, unsigned index) {
    struct wave_fences *wave = &group->waves[index];
    struct wave_order *order = &group->order->waves[index];
    if (wave->acquire_time && wave->acquire_time <= wave->completed) {
        order->remote[STAGE_AWAITED] = order->remote[STAGE_READ];
        wave->acquire_time = wave->completed < group->order->time ? wave->completed + 1 : 0;
    }
    if (wave->write_back_time && wave->write_back_time <= wave->completed)
        finish_write_back(group, wave);
    // With several L2 caches, no compiler relies on one wave's wait for another's writes.
    if ((group->has_writes_in_flight || order->has_acquired) && !group->launch->has_several_l2 &&
        !group->launch->splits_workgroups)
        complete_other_waves(group, index);
}

void note_wait(struct group_fences *group, unsigned index, unsigned count) {
    struct wave_fences *wave = &group->waves[index];
    struct wave_order *order = &group->order->waves[index];
    if (!count) {
        if (wave->last_write > wave->completed &&
            wave->last_write == wave->issue_times[(wave->issued - 1) % ISSUE_RING])
            order->fenced_until = wave->last_write;
        wave->completed = group->order->time;
    } else if (count <= wave->issued) {
        advance(&wave->completed, wave->issue_times[(wave->issued - count) % ISSUE_RING] - 1);
    }
    if (wave->acquire_time | wave->write_back_time | group->has_writes_in_flight | order->has_acquired)
        finish_operations(group, index);
}

// On another compute unit, only a write that is complete has reached L2.
static void start_write_back(struct group_fences *group, struct timestamp now) {
    struct wave_fences *wave = &group->waves[now.wave];
    for (unsigned i = 0; i < group->order->wave_count; i++) {
        uint32_t until = ordered_until(group->order, now.wave, i);
        bool is_elsewhere = group->launch->splits_workgroups && i != now.wave;
        wave->write_back_covers[i] =
            is_elsewhere ? (uint32_t)min_u64(until, group->waves[i].shared_until) : until;
    }
    if (!wave->write_back_time)
        wave->write_back_time = now.group_time;
}

static void invalidate(struct group_fences *group, unsigned index, bool is_narrow) {
    struct wave_fences *wave = &group->waves[index];
    struct wave_order *order = &group->order->waves[index];
    order->remote[STAGE_IN_OWN_L1] = order->remote[STAGE_AWAITED];
    wave->invalidated_until = order->has_acquired ? group->order->time : group->order->barrier_time;
    if (is_narrow)
        return;
    order->remote[STAGE_VISIBLE] = order->remote[STAGE_AWAITED];
    wave->has_invalidated = true;
}

void note_cache_operation(struct group_fences *group, struct timestamp now, enum cache_operation operation) {
    struct wave_order *order = &group->order->waves[now.wave];
    switch (operation) {
    case CACHE_WRITE_BACK: start_write_back(group, now); break;
    case CACHE_NARROW_WRITE_BACK: group->waves[now.wave].narrow_write_back_time = now.group_time; break;
    case CACHE_INVALIDATE:
    case CACHE_NARROW_INVALIDATE: invalidate(group, now.wave, operation == CACHE_NARROW_INVALIDATE); break;
    case CACHE_SCALAR_INVALIDATE: order->remote[STAGE_SCALAR_VISIBLE] = order->remote[STAGE_AWAITED]; break;
    case CACHE_NONE: break;
    }
}

void fences_at_barrier(struct group_fences *group, const struct workgroup *workgroup) {
    if (!group->has_written)
        return;
    for (unsigned i = 0; i < workgroup->wave_count; i++) {
        struct wave_fences *wave = &group->waves[i];
        if (workgroup->waves[i].event == EVENT_END) // hardware ends a wave only once it is idle
            wave->completed = group->order->time;
        wave->shared_until = wave->completed;
        group->has_writes_in_flight |= wave->last_write > wave->completed;
    }
    group->has_news = true;
}

void publish_within_group(struct group_fences *group, unsigned wave) {
    group->waves[wave].shared_until = group->waves[wave].completed;
}

static enum write_back write_back_state(const struct group_fences *group) {
    enum write_back state = WRITE_BACK_ABSENT;
    for (const struct wave_fences *wave = group->waves; wave < group->waves + group->order->wave_count;
         wave++) {
        if (wave->write_back_time)
            return WRITE_BACK_IN_FLIGHT;
        if (wave->narrow_write_back_time)
            state = WRITE_BACK_NARROW;
    }
    return state;
}

static void publish_flag(struct publication *publication, struct timestamp flag, uint64_t address,
                         uint32_t pc, enum write_back write_back) {
    atomic_store_explicit(&publication->flag_address, address, memory_order_relaxed);
    atomic_store_explicit(&publication->flag_pc, pc, memory_order_relaxed);
    atomic_store_explicit(&publication->flag_wave, flag.wave, memory_order_relaxed);
    atomic_store_explicit(&publication->write_back, (uint8_t)write_back, memory_order_relaxed);
    atomic_store_explicit(&publication->flag_time, flag.group_time, memory_order_release);
}

void publish_release(struct group_fences *group, struct timestamp now, uint64_t channels, uint64_t address,
                     uint32_t pc) {
    struct publication *publication = publication_of(group->launch, now.group);
    publish_within_group(group, now.wave);
    for (unsigned i = 0; i < group->order->wave_count; i++)
        share_progress(&publication->waves[i].released, &group->waves[i]);
    if (group->has_plain_store)
        add_channels(&publication->channels, channels);
    publish_flag(publication, now, address, pc,
                 group->launch->has_several_l2 ? write_back_state(group) : WRITE_BACK_ABSENT);
}

void publish_store(struct group_fences *group, struct timestamp store, uint64_t address, uint32_t pc) {
    uint32_t completed = store.group_time - (uint32_t)max_u64(store.in_flight, 1);
    if (store.group == group->order->index) {
        advance(&group->waves[store.wave].shared_until, completed);
        return;
    }
    const struct launch_fences *launch = group->launch;
    struct publication *publication = publication_of(launch, store.group);
    size_t wave_count = (launch->stride - sizeof *publication) / sizeof *publication->waves;
    for (unsigned i = 0; i < wave_count; i++) {
        struct shared_progress *released = &publication->waves[i].released;
        const struct shared_progress *at_store = &publication->waves[i].at_store;
        raise_to(&released->completed, i == store.wave ? completed : at_store->completed);
        raise_to(&released->written_back, at_store->written_back);
    }
    add_channels(&publication->channels, ALL_CHANNELS);
    if (store.group_time > publication->flag_time)
        publish_flag(publication, store, address, pc, WRITE_BACK_ABSENT);
}

void note_acquire(struct group_fences *group, struct timestamp now, bool is_vector) {
    struct wave_order *order = &group->order->waves[now.wave];
    struct wave_fences *wave = &group->waves[now.wave];
    group->has_news |= group->has_written && order->has_acquired;
    if (!is_vector)
        order->remote[STAGE_AWAITED] = order->remote[STAGE_READ];
    else if (!wave->acquire_time)
        wave->acquire_time = now.group_time;
}

void note_flag(struct group_fences *group, unsigned wave, uint64_t start, uint64_t end, uint32_t pc) {
    struct seen_flag *flag = group->flags, *last = flag + min_u64(group->flag_count, SEEN_FLAGS);
    while (flag < last && (flag->start != start || flag->end != end))
        flag++;
    if (flag == last)
        flag = &group->flags[group->flag_count++ % SEEN_FLAGS];
    *flag = (struct seen_flag){start, end, group->order->waves[wave].remote[STAGE_READ].time};
    group->flag_pc = pc;
}

// All workgroups take part in a grid-wide barrier, so no cache is refilled while they wait. An invalidation
// before the barrier is then as good as one after it, and ROCm's device library has long had only that one.
void note_grid_barrier(struct group_fences *group, unsigned wave, uint32_t pc) {
    struct acquisition *own = group->order->waves[wave].remote;
    own[STAGE_AWAITED] = own[STAGE_READ];
    note_flag(group, wave, GWS_ADDRESS, GWS_ADDRESS + 1, pc);
    for (unsigned i = 0; i < group->order->wave_count; i++) {
        if (!group->waves[i].has_invalidated)
            continue;
        own[STAGE_VISIBLE] = group->order->waves[i].remote[STAGE_IN_OWN_L1] = own[STAGE_READ];
        group->waves[i].invalidated_until = group->order->time;
        group->waves[i].has_invalidated = false;
    }
}
