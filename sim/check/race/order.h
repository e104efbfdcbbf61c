// The happens-before order of accesses, from program order, barriers and atomics.
//
// Every atomic that changes a word releases what its wave has done, and every atomic that returns a value
// acquires. The waves of a workgroup have vector clocks. Two shortcuts bound the memory: addresses are hashed
// to 64 channels, and for other workgroups each one keeps only how far it has released. Both can only add
// order, so they may hide a race but never raise a false alarm.
#ifndef SIM_CHECK_RACE_ORDER_H
#define SIM_CHECK_RACE_ORDER_H

#include "sim/exec/dispatch.h"
#include "sim/support/hash_map.h"

#include <stdatomic.h>

enum { CHANNEL_COUNT = 64 };

#define ALL_CHANNELS UINT64_MAX

// Grid-wide barriers and semaphores count as one word that no memory has.
enum { GWS_ADDRESS };

// When an access was made, and by whom.
struct timestamp {
    uint32_t group;
    uint32_t group_time;  // counts the workgroup's memory instructions
    uint32_t launch_time; // counts the launch's releases
    uint8_t wave;
    // These two are in group time, and saturate.
    uint8_t extension; // how much later the last access was made that shares this timestamp
    uint16_t
        in_flight; // of a write: how long before it the wave's writes were last complete, or 0 if they are
};

// What a workgroup has released to the others.
struct releases {
    _Atomic uint32_t until[MAX_GROUP_WAVES]; // for each wave, the group time up to which it has released
    _Atomic uint32_t first;                  // the launch time just after its first release
    _Atomic uint64_t channels;
};

struct launch_order {
    struct releases *releases; // by workgroup; in a huge grid several share one
    size_t release_count;
    _Atomic uint64_t carried[CHANNEL_COUNT]; // for each channel, those that its releasers had acquired
    alignas(64) _Atomic uint64_t time;
};

// What other workgroups released on these channels before this launch time.
struct acquisition {
    uint64_t channels, time;
};

// How far a wave has got with an acquisition. Order needs only the first stage; fences.h has the others.
enum acquire_stage {
    STAGE_READ,
    STAGE_AWAITED,        // the atomic read has returned
    STAGE_VISIBLE,        // the vector caches were then invalidated
    STAGE_SCALAR_VISIBLE, // the scalar cache was
    STAGE_IN_OWN_L1,      // the wave itself invalidated L1; this does not pass to other waves
    STAGE_COUNT,
};

struct wave_order {
    uint32_t known[MAX_GROUP_WAVES]; // its vector clock: a group time for each wave
    uint32_t released_until;
    uint32_t fenced_until;      // its last write that it waited for, with no load in between
    uint64_t released_channels; // since the last barrier
    bool has_acquired;          // from its own workgroup, since the last barrier
    struct acquisition remote[STAGE_COUNT];
};

struct group_order {
    struct launch_order *launch;
    uint32_t index, wave_count;
    uint32_t time;
    bool has_synchronised; // some wave has released or acquired
    uint32_t barrier_time;
    struct wave_order waves[MAX_GROUP_WAVES];
};

// Returns false if memory runs out.
bool launch_order_init(struct launch_order *launch, uint64_t group_count);
void launch_order_release(struct launch_order *launch);
void group_order_start(struct group_order *group, struct launch_order *launch, uint64_t index,
                       unsigned wave_count);

// Once a clock has run out, everything counts as ordered by the next barrier or release.
static inline uint32_t saturated(uint64_t time) {
    return (uint32_t)min_u64(time, UINT32_MAX - 1);
}

// Call this for each memory instruction.
static inline void advance_clock(struct group_order *group) {
    group->time += group->time < UINT32_MAX - 1;
}

static inline uint32_t launch_time_of(const struct group_order *group) {
    return saturated(atomic_load_explicit(&group->launch->time, memory_order_relaxed));
}

// The timestamp of the workgroup's latest memory instruction, which is the wave's.
static inline struct timestamp timestamp_of(const struct group_order *group, unsigned wave) {
    return (struct timestamp){group->index, group->time, launch_time_of(group), (uint8_t)wave, 0, 0};
}

static inline void raise_to(_Atomic uint32_t *time, uint32_t least) {
    uint32_t old = *time;
    while (old < least && !atomic_compare_exchange_weak(time, &old, least))
        continue;
}

static inline void add_channels(_Atomic uint64_t *channels, uint64_t more) {
    if (more & ~*channels)
        *channels |= more;
}

// Whether the wave has acquired from another workgroup.
static inline bool has_remote(const struct wave_order *wave) {
    return wave->remote[STAGE_READ].channels;
}

void order_at_barrier(struct group_order *group);
// `channels` has the channel_of bit of each word. `is_global` says that other workgroups can see those words.
void release_on(struct group_order *group, unsigned wave, uint64_t channels, bool is_global);
void acquire_on(struct group_order *group, unsigned wave, uint64_t channels, bool is_global);
// Before gfx942 an atomic store is a plain store, so it shows as a release only when a wave polls for it.
void acquire_store(struct group_order *group, unsigned wave, struct timestamp store);

bool was_released_to(const struct launch_order *launch, struct acquisition acquired,
                     struct timestamp foreign);

// Whether an earlier access happens before the wave's next one.
static inline bool is_ordered(const struct group_order *group, unsigned wave, struct timestamp earlier) {
    if (earlier.group != group->index)
        return has_remote(&group->waves[wave]) &&
               was_released_to(group->launch, group->waves[wave].remote[STAGE_READ], earlier);
    return earlier.wave == wave || earlier.group_time <= group->barrier_time ||
           earlier.group_time <= group->waves[wave].known[earlier.wave];
}

static inline uint64_t channel_of(uint64_t address) {
    return UINT64_C(1) << (add_to_hash(0, address / 4) >> 58);
}

#endif
