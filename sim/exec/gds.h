// The global data share and its synchronisation resources, which all waves of a dispatch see.
#ifndef SIM_EXEC_GDS_H
#define SIM_EXEC_GDS_H

#include "sim/exec/op.h"

#include <pthread.h>

enum { GDS_SIZE = 64 << 10, GWS_RESOURCE_COUNT = 64 };

struct gws_resource {
    uint32_t counter;
    uint32_t waiting;  // waves that wait at a semaphore
    uint64_t releases; // how often a barrier has opened
    bool is_initialised;
};

struct gds {
    pthread_mutex_t lock; // guards the resources
    struct gws_resource resources[GWS_RESOURCE_COUNT];
    alignas(16) uint8_t bytes[GDS_SIZE];
};

// Runs a ds_gws_* instruction.
op_handler run_gws;

// Ends the run with a finding at the instruction that the wave waits at.
void stop_in_deadlock(struct wave *wave);

#endif
