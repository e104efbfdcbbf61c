// Memory for a check's state of each workgroup. A thread hands it on from one workgroup to the next.
#ifndef SIM_CHECK_GROUP_POOL_H
#define SIM_CHECK_GROUP_POOL_H

#include "sim/exec/worker.h"

struct group_pool {
    size_t state_size;
    unsigned thread_count;
    struct pooled_state **spares; // a list for each thread
};

// Returns false without memory.
bool group_pool_init(struct group_pool *pool, const struct dispatch *dispatch, size_t state_size);
// Every state must have been given back.
void group_pool_release(struct group_pool *pool);

// A state as its last user left it, or else zeros that cost nothing until they are touched.
// Returns NULL without memory.
void *group_pool_take(struct group_pool *pool, const struct workgroup *group);
void group_pool_give_back(struct group_pool *pool, const struct workgroup *group, void *state);

#endif
