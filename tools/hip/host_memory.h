// The host's memory behind allocations.
#ifndef HIP_HOST_MEMORY_H
#define HIP_HOST_MEMORY_H

#include "hip/allocation.h"

// Returns NULL if there is none left.
void *take_host_memory(const struct allocation *allocation);

// Fills device memory with the poison pattern. Returns false if memory runs out.
bool poison_allocation(const struct allocation *allocation);

// Frees the memory, and remembers the allocation for find_freed_allocation.
void retire_host_memory(const struct allocation *allocation);

// The most recently freed allocation that started at the address, or NULL.
const struct allocation *find_freed_at(uint64_t address);

int compare_ranges(const void *first, const void *second);

#endif
