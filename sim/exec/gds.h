// The global data share and its synchronisation resources, which all waves of a dispatch see.
#ifndef SIM_EXEC_GDS_H
#define SIM_EXEC_GDS_H

#include "sim/exec/op.h"

#include <pthread.h>
#include <stdatomic.h>

enum { GDS_SIZE = 64 << 10, GWS_RESOURCE_COUNT = 64 };

struct gws_resource {
    uint32_t counter;
    uint32_t waiting;  // at a semaphore
    uint64_t releases; // of a barrier
    bool is_initialised;
};

struct gds {
    pthread_mutex_t lock;            // guards the resources, and the counts of threads
    atomic_uint_fast64_t changes;    // to any resource
    unsigned threads, stuck_threads; // at work; and of those, how many have found all their waves blocked
    uint64_t stuck_at;               // the number of changes at which they did
    struct gws_resource resources[GWS_RESOURCE_COUNT];
    alignas(16) uint8_t bytes[GDS_SIZE];
};

// Runs a ds_gws_* instruction.
op_handler run_gws;

// A thread says when it starts and stops running waves.
void gws_count_thread(struct gds *gds, int change);

// A thread has tried all its waves in vain, since there were `changes`. `last_stuck` is its own, and starts
// at 0. Returns whether every thread is in that position, so that no wave will ever go on.
bool gws_is_deadlocked(struct gds *gds, uint64_t changes, uint64_t *last_stuck);

// Ends the run with a finding at the instruction that the wave waits at.
void stop_in_deadlock(struct wave *wave);

#endif
