// Follows waits and cache operations, to tell how far each write has travelled.
//
// order.h says whether a write comes before an access in another workgroup. For its value to arrive, two more
// things must happen. Before the writer's workgroup sets the flag, the write must be complete, and written
// back from L2 where there are several: the release. After the reader's workgroup has seen the flag, it must
// invalidate its caches: the acquire. All times here are group times.
#ifndef SIM_CHECK_RACE_FENCES_H
#define SIM_CHECK_RACE_FENCES_H

#include "sim/check/race/caches.h"
#include "sim/check/race/order.h"

enum { ISSUE_RING = 64, SEEN_FLAGS = 8 };

// What stood between a workgroup's last store and its flag.
enum write_back { WRITE_BACK_ABSENT, WRITE_BACK_NARROW, WRITE_BACK_IN_FLIGHT };

// The times up to which a wave's writes have got so far.
struct shared_progress {
    _Atomic uint32_t completed, written_back;
};

// What the other workgroups know of one workgroup's writes.
struct publication {
    _Atomic uint64_t channels; // of the flags that it set after a plain store
    // Its latest flag.
    _Atomic uint64_t flag_address;
    _Atomic uint32_t flag_pc, flag_time;
    _Atomic uint8_t flag_wave, write_back;
    struct {
        struct shared_progress released;
        struct shared_progress at_store; // as of its latest plain store, which may turn out to be a flag
    } waves[];
};

struct launch_fences {
    uint8_t *publications; // by workgroup, as the releases of the launch's order are
    size_t count, stride;
    bool has_several_l2, splits_workgroups;
};

struct wave_fences {
    uint32_t last_write, completed, written_back;
    uint32_t write_back_time, narrow_write_back_time; // the first is 0 unless one is in flight
    uint32_t acquire_time;                            // of the oldest atomic read in flight, or 0
    // Where workgroups are split: its writes that the other waves can load, and theirs that it can.
    uint32_t shared_until, invalidated_until;
    bool has_invalidated;                        // since the last grid-wide barrier
    uint32_t issued;                             // counts its vector memory instructions
    uint32_t issue_times[ISSUE_RING];            // of the latest of those
    uint32_t write_back_covers[MAX_GROUP_WAVES]; // for the one in flight
};

// Words that a wave has read atomically and tested.
struct seen_flag {
    uint64_t start, end;
    uint64_t launch_time;
};

struct group_fences {
    const struct launch_fences *launch;
    struct group_order *order;
    bool has_written, has_plain_store;
    bool has_writes_in_flight; // from before the last barrier
    bool has_news;             // for the publication's `at_store`
    unsigned flag_count;
    uint32_t flag_pc; // of the load of the latest flag
    struct seen_flag flags[SEEN_FLAGS];
    struct wave_fences waves[MAX_GROUP_WAVES];
};

// Returns false if memory runs out.
bool launch_fences_init(struct launch_fences *launch, const struct dispatch *dispatch, size_t count);
void launch_fences_release(struct launch_fences *launch);
void group_fences_start(struct group_fences *group, const struct launch_fences *launch,
                        struct group_order *order);

static inline struct publication *publication_of(const struct launch_fences *launch, uint32_t group) {
    return (struct publication *)(launch->publications + group % launch->count * launch->stride);
}

// The wave's latest memory instruction counts on vmcnt.
static inline void note_issue(struct group_fences *group, unsigned index, uint32_t time) {
    struct wave_fences *wave = &group->waves[index];
    wave->issue_times[wave->issued++ % ISSUE_RING] = time;
}

// Call this before a vector store or atomic is recorded. Returns the `in_flight` of its timestamp.
uint16_t note_vector_write(struct group_fences *group, unsigned index, bool is_plain);
// The wave has waited until at most `count` vector memory instructions are in flight.
void note_wait(struct group_fences *group, unsigned index, unsigned count);
void note_cache_operation(struct group_fences *group, struct timestamp now, enum cache_operation operation);
void fences_at_barrier(struct group_fences *group, const struct workgroup *workgroup);

// Call this before release_on, so that no reader finds a write ordered before it finds it published.
void publish_release(struct group_fences *group, struct timestamp now, uint64_t channels, uint64_t address,
                     uint32_t pc);
// The same for a release that only the wave's own workgroup can see.
void publish_within_group(struct group_fences *group, unsigned wave);
// The same before acquire_store, for a plain store of any workgroup that a wave of `group` reads atomically.
void publish_store(struct group_fences *group, struct timestamp store, uint64_t address, uint32_t pc);

// Call this after acquire_on. A vector load acquires nothing until it has been waited for.
void note_acquire(struct group_fences *group, struct timestamp now, bool is_vector);
// Notes that the wave has acquired from these words, and tests their value.
void note_flag(struct group_fences *group, unsigned wave, uint64_t start, uint64_t end, uint32_t pc);
// Call this after acquire_on, for a GWS barrier or semaphore.
void note_grid_barrier(struct group_fences *group, unsigned wave, uint32_t pc);

#endif
