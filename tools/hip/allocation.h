// The memory that a program has allocated or registered, and the variables of its loaded code.
//
// The simulator's own map cannot change while a kernel runs, and removing one buffer from it moves all later
// ones. So it follows this list late, at update_memory_map.
#ifndef HIP_ALLOCATION_H
#define HIP_ALLOCATION_H

#include "hip/caller.h"
#include "hip/runtime.h"

enum allocation_kind {
    DEVICE_MEMORY,
    // These three have the same address for the host and for kernels.
    PINNED_MEMORY,
    MANAGED_MEMORY,
    REGISTERED_MEMORY,
    VARIABLE_MEMORY, // part of a code object
};

struct allocation {
    gcnsim_buffer buffer;
    enum allocation_kind kind;
    unsigned flags;
    unsigned long long number; // counts from 1; 0 for a variable
    char label[80];            // such as "device allocation #3"
    struct caller made, freed;
    bool is_internal;      // the program cannot free it, and it outlasts hipDeviceReset
    bool syncs_operations; // copies and fills without "Async" wait, even where they need not

    // In a stream's order, memory comes and goes later than the calls that ask for that.
    bool is_taken;   // as far as the calls go
    bool is_active;  // as far as the commands that have run go; kernels can use it
    bool is_freeing; // hipFreeAsync was called, and its command has not run
    bool is_mapped, was_used_unmapped;
    struct pool *pool;         // or NULL
    unsigned graph_references; // from the nodes that allocate it anew in each launch
    bool has_free_node;

    struct history *history;          // for the stream check; may be NULL
    struct page_advice *advice;       // for each page; may be NULL
    LIST(gcnsim_range) registrations; // of host addresses; registered memory is the union of these
};

static inline bool is_host_visible(const struct allocation *allocation) {
    return allocation->kind != DEVICE_MEMORY && allocation->kind != VARIABLE_MEMORY;
}

// `registered` is the program's own memory for REGISTERED_MEMORY, and otherwise NULL.
hipError_t add_allocation(enum allocation_kind kind, size_t size, unsigned flags, void *registered,
                          struct allocation **added);
// Does nothing if it is empty, or another name for one that is known.
void add_variable(const char *name, gcnsim_buffer variable);
void remove_allocation(struct allocation *allocation, const struct caller *caller);
void remove_all_allocations(void);

// As remove_allocation, but a graph's memory stays at its address, out of the reach of kernels.
void free_allocation(struct allocation *allocation, const struct caller *caller);
void activate_allocation(struct allocation *allocation);
void retain_graph_memory(const void *pointer);
void release_graph_memory(const void *pointer);

// No kernel may be running.
void update_memory_map(void);

// Returns an allocation that overlaps the range, or NULL.
struct allocation *find_allocation(const void *pointer, size_t size);

// Returns the recently freed allocation that held the address, or NULL.
const struct allocation *find_freed_allocation(const void *pointer);

// Finds the allocation, or other memory of the device, that holds the address. Returns its label, or NULL.
const char *find_device_memory(const void *pointer, gcnsim_buffer *buffer);
bool is_known_to_device(const void *pointer);

// Whether the address is of the kind that hipMalloc gives, and so cannot be the host's.
bool is_device_address(const void *pointer);

bool has_host_visible_memory(void);
size_t total_device_memory(void);
size_t free_device_memory(void);

// If an allocation starts or started at the address, prints where it was made and freed.
void print_allocation_history(uint64_t address);

#endif
