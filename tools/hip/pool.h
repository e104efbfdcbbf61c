// Memory pools, and allocation in a stream's order.
#ifndef HIP_POOL_H
#define HIP_POOL_H

#include "hip/allocation.h"
#include "hip/queue/work.h"

// Says whether the program has the allocation, and keeps the figures of its pool, if it has one.
void set_taken(struct allocation *allocation, bool is_taken);
void leave_pool(struct allocation *allocation);

// Each pool gives up what it holds beyond its threshold, as it does when the program synchronises.
void release_cached_memory(void);

bool is_pool_on_device(const struct hip_pool_properties *properties);

// For a node of a graph, which gets one reference to the memory.
hipError_t prepare_graph_allocation(struct work *work, size_t size);

// memory.c

// Finds the allocation that starts at the pointer, if the program may free it.
hipError_t find_freeable(const void *pointer, struct allocation **allocation);

// It takes NULL too.
hipError_t free_after_all_work(const void *pointer);

#endif
