// The memory that a program has allocated or registered.
#ifndef HIP_ALLOCATION_H
#define HIP_ALLOCATION_H

#include "hip/caller.h"
#include "hip/runtime.h"

// All but device memory has the same address for the host and for kernels.
enum allocation_kind { DEVICE_MEMORY, PINNED_MEMORY, MANAGED_MEMORY, REGISTERED_MEMORY };

struct allocation {
    gcnsim_buffer buffer;
    enum allocation_kind kind;
    unsigned flags;
    unsigned long long number; // counts from 1
    char label[48];            // such as "device allocation #3"
    struct caller made, freed;
    bool is_variable; // a __managed__ one, which outlasts hipDeviceReset
};

// `registered` is the program's own memory for REGISTERED_MEMORY, and otherwise NULL.
hipError_t add_allocation(enum allocation_kind kind, size_t size, unsigned flags, void *registered,
                          struct allocation **added);
void remove_allocation(struct allocation *allocation);
void remove_all_allocations(void);

// Fills new memory with the poison pattern. Returns false if memory runs out.
bool poison_allocation(const struct allocation *allocation);

// Returns an allocation that overlaps the range, or NULL.
struct allocation *find_allocation(const void *pointer, size_t size);

// Returns the recently freed allocation that held the address, or NULL.
const struct allocation *find_freed_allocation(const void *pointer);

// Whether the address is of the kind that hipMalloc gives, and so cannot be the host's.
bool is_device_address(const void *pointer);

size_t total_device_memory(void);
size_t free_device_memory(void);

// If an allocation starts or started at the address, prints where it was made and freed.
void print_allocation_history(uint64_t address);

#endif
