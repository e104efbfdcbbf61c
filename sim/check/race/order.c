#include "sim/check/race/order.h"

#include "sim/support/pages.h"

enum { MAX_RELEASE_RECORDS = 1 << 20 };

bool launch_order_init(struct launch_order *launch, uint64_t group_count) {
    launch->release_count = min_u64(group_count, MAX_RELEASE_RECORDS);
    launch->releases = pages_allocate(launch->release_count * sizeof *launch->releases, PAGES_SPARSE);
    return launch->releases;
}

void launch_order_release(struct launch_order *launch) {
    pages_free(launch->releases, launch->release_count * sizeof *launch->releases);
}

void group_order_start(struct group_order *group, struct launch_order *launch, uint64_t index,
                       unsigned wave_count) {
    group->launch = launch;
    group->index = (uint32_t)index;
    group->time = group->barrier_time = 0;
    group->wave_count = wave_count;
    group->has_synchronised = false;
    memset(group->waves, 0, wave_count * sizeof *group->waves);
}

static struct releases *releases_of(const struct launch_order *launch, uint32_t group) {
    return &launch->releases[group % launch->release_count];
}

static void add_acquisition(struct acquisition *acquired, struct acquisition more) {
    acquired->channels |= more.channels;
    acquired->time = max_u64(acquired->time, more.time);
}

static void acquire_remote(struct wave_order *wave, uint64_t channels, uint64_t time) {
    add_acquisition(&wave->remote[STAGE_READ], (struct acquisition){channels, time});
}

static void inherit_remote(struct wave_order *wave, const struct wave_order *other) {
    if (!has_remote(other))
        return;
    for (enum acquire_stage stage = 0; stage < STAGE_IN_OWN_L1; stage++)
        add_acquisition(&wave->remote[stage], other->remote[stage == STAGE_AWAITED ? STAGE_READ : stage]);
}

static void acquire_from(struct group_order *group, unsigned wave, unsigned other, uint32_t until) {
    struct wave_order *acquirer = &group->waves[wave];
    const struct wave_order *releaser = &group->waves[other];
    for (unsigned i = 0; i < MAX_GROUP_WAVES; i++)
        acquirer->known[i] = (uint32_t)max_u64(acquirer->known[i], releaser->known[i]);
    acquirer->known[other] = (uint32_t)max_u64(acquirer->known[other], until);
    acquirer->has_acquired = true;
    inherit_remote(acquirer, releaser);
}

void order_at_barrier(struct group_order *group) {
    struct wave_order *first = group->waves, *end = first + group->wave_count;
    group->barrier_time = group->time;
    if (!group->has_synchronised)
        return;
    for (const struct wave_order *wave = first; wave < end; wave++)
        inherit_remote(first, wave);
    for (struct wave_order *wave = first; wave < end; wave++) {
        inherit_remote(wave, first);
        wave->released_channels = 0;
        wave->has_acquired = false;
    }
}

void release_on(struct group_order *group, unsigned wave, uint64_t channels, bool is_global) {
    struct wave_order *releaser = &group->waves[wave];
    struct launch_order *launch = group->launch;
    group->has_synchronised = true;
    releaser->released_until = group->time;
    releaser->released_channels |= channels;
    if (!is_global)
        return;
    struct releases *releases = releases_of(launch, group->index);
    for (unsigned i = 0; i < group->wave_count; i++)
        raise_to(&releases->until[i],
                 i == wave ? group->time : (uint32_t)max_u64(group->barrier_time, releaser->known[i]));
    add_channels(&releases->channels, channels);
    FOR_EACH_LANE (channel, has_remote(releaser) ? channels : 0)
        add_channels(&launch->carried[channel], releaser->remote[STAGE_READ].channels);
    uint32_t none = 0;
    atomic_compare_exchange_strong(&releases->first, &none, saturated(++launch->time));
}

void acquire_on(struct group_order *group, unsigned wave, uint64_t channels, bool is_global) {
    group->has_synchronised = true;
    for (unsigned other = 0; other < group->wave_count; other++)
        if (other != wave && group->waves[other].released_channels & channels)
            acquire_from(group, wave, other, group->waves[other].released_until);
    uint64_t time = is_global ? group->launch->time : 0;
    if (!time)
        return;
    uint64_t carried = 0;
    FOR_EACH_LANE (channel, channels)
        carried |= group->launch->carried[channel];
    acquire_remote(&group->waves[wave], channels | carried, time);
}

// The storing wave's clock at the time of the store is not kept, so everything before the store counts as
// released.
void acquire_store(struct group_order *group, unsigned wave, struct timestamp store) {
    group->has_synchronised = true;
    if (store.group == group->index) {
        acquire_from(group, wave, store.wave, store.group_time);
        return;
    }
    struct releases *releases = releases_of(group->launch, store.group);
    for (unsigned i = 0; i < MAX_GROUP_WAVES; i++)
        raise_to(&releases->until[i], store.group_time);
    add_channels(&releases->channels, ALL_CHANNELS);
    if (releases->first != 1)
        releases->first = 1;
    acquire_remote(&group->waves[wave], ALL_CHANNELS, store.launch_time + UINT64_C(1));
}

bool was_released_to(const struct launch_order *launch, struct acquisition acquired,
                     struct timestamp foreign) {
    struct releases *releases = releases_of(launch, foreign.group);
    return foreign.launch_time < acquired.time && releases->channels & acquired.channels &&
           foreign.group_time <= releases->until[foreign.wave] && releases->first <= acquired.time;
}
