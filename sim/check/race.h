// The state of the race check.
#ifndef SIM_CHECK_RACE_H
#define SIM_CHECK_RACE_H

#include "sim/check/group_pool.h"
#include "sim/check/race_history.h"

#include <pthread.h>

enum { REGION_BUCKETS = 256, REMEMBERED_LOADS = 512 };

struct region_lines {
    const struct region *region;
    struct line *lines; // NULL if there was no memory for them
    struct region_lines *next;
};

struct race_thread {
    // Odd from just before a store or atomic until it is recorded.
    alignas(64) _Atomic uint32_t store_sequence;
    alignas(64) bool holds_atomics_lock;
    struct allotment allotment;
    const struct region_lines *last_region;
    uint64_t loads[REMEMBERED_LOADS]; // a PC, plus 1 if the load there polls
};

struct race_run {
    const struct dispatch *dispatch;
    struct launch_order order;
    struct history history;
    struct group_pool groups;
    struct race_thread *threads;
    unsigned thread_count;
    pthread_mutex_t atomics_lock, regions_lock;
    _Atomic(struct region_lines *) regions[REGION_BUCKETS];
    atomic_bool has_said_full;
};

struct race_group {
    struct race_run *run;
    struct race_thread *thread;
    struct group_order order;
    uint64_t lock_channels; // the words that it may hold as locks, which a plain store gives back
    struct history lds;     // since the last barrier
    struct allotment lds_allotment;
    struct line lds_lines[]; // and then the entries
};

// race_access.c

// Records the accesses of an instruction, and reports those that race.
void check_accesses(struct race_group *group, const struct instruction_event *event);

// race.c

// The line of a global address, or NULL where nothing can race.
struct line *global_line(struct race_group *group, uint64_t address);
// Waits until the stores that other threads have made are recorded, since the wave may have seen them.
void wait_for_stores(const struct race_group *group);

#endif
