// Lets the threads of a dispatch agree that none of them can go on.
#ifndef SIM_EXEC_SCHEDULE_STALL_H
#define SIM_EXEC_SCHEDULE_STALL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct stall_detector {
    atomic_uint_fast64_t changes;    // counts the events that may let a waiting wave go on
    pthread_mutex_t lock;            // guards the rest
    unsigned threads, stuck_threads; // those running waves, and those of them that are stuck
    uint64_t stuck_at;               // the value of `changes` at which they got stuck
};

// Each thread passes 1 when it starts running waves, and -1 when it stops.
void stall_count_thread(struct stall_detector *stall, int change);

// Records that none of this thread's waves could go on since the counter read `changes`. `last_stuck` belongs
// to the thread and starts at 0. Returns whether every thread is stuck at that same count.
bool stall_is_total(struct stall_detector *stall, uint64_t changes, uint64_t *last_stuck);

#endif
