// Lets the threads of a dispatch agree that none of them can go on.
#ifndef SIM_EXEC_SCHEDULE_STALL_H
#define SIM_EXEC_SCHEDULE_STALL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct stall_detector {
    atomic_uint_fast64_t changes;    // counts whatever may let a waiting wave go on
    pthread_mutex_t lock;            // guards the rest
    unsigned threads, stuck_threads; // at work; and of those, how many have tried all their waves in vain
    uint64_t stuck_at;               // the number of changes at which they did
};

// A thread says when it starts and stops running waves.
void stall_count_thread(struct stall_detector *stall, int change);

// A thread has tried all its waves in vain, since there were `changes`. `last_stuck` is its own, and starts
// at 0. Returns whether every thread is in that position.
bool stall_is_total(struct stall_detector *stall, uint64_t changes, uint64_t *last_stuck);

#endif
