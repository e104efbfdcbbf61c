// Memory for a check's state of each workgroup. Each thread reuses the states of its earlier workgroups.
#ifndef SIM_CHECK_GROUP_POOL_H
#define SIM_CHECK_GROUP_POOL_H

#include "sim/exec/worker.h"

struct group_pool {
    size_t state_size;
    unsigned thread_count;
    struct spare_list *spares; // for each thread
    bool uses_heap;            // which is quicker for a small launch, but leaves a new state undefined
};

// Returns false if memory runs out.
bool group_pool_init(struct group_pool *pool, const struct dispatch *dispatch, size_t state_size);
// Every state must have been given back.
void group_pool_release(struct group_pool *pool);

// Returns a state as its last user left it, or else fresh zeroed pages. Returns NULL if memory runs out.
void *group_pool_take(struct group_pool *pool, const struct workgroup *group);
void group_pool_give_back(struct group_pool *pool, const struct workgroup *group, void *state);

// Returns the zeroed state of a run, whose first member is a pool that uses the heap, or NULL if memory runs
// out.
void *create_pooled_run(size_t size, const struct dispatch *dispatch, size_t state_size);
// The end_run hook for such a state.
void end_pooled_run(void *run, gcnsim_status status, const gcnsim_report *report);

#endif
