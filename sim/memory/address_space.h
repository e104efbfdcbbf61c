// Guest memory: a map from ranges of guest addresses to host memory.
#ifndef SIM_MEMORY_ADDRESS_SPACE_H
#define SIM_MEMORY_ADDRESS_SPACE_H

#include "sim/memory/definedness.h"
#include "sim/memory/pool.h"

#include <gcnsim/simulator.h>
#include <stdbool.h>

// Who owns a region's host memory. OWNER_OTHER is for all that is not a user's buffer, such as code.
enum region_owner { OWNER_OTHER, OWNER_CALLER, OWNER_SIMULATOR };

struct region {
    uint64_t base, size;
    uint8_t *host;
    bool writable, executable;
    enum region_owner owner;
    gcnsim_type element_type;
    gcnsim_range written;
    uint64_t written_in;  // the number of the launch that `written` belongs to
    const uint8_t *given; // of a shader's table: for each byte, whether it was given a value
    // The marks that the checks read. The region owns both pointers.
    struct definedness *definedness; // NULL if all of it counts as written
    struct pool *pool;               // NULL if it is not cut into blocks
    bool has_fine_grain;             // it is fine-grained, except in `coarse`
    gcnsim_range coarse;
    bool is_uncached;
    char label[96];
};

// Mapping and unmapping move the regions in memory, so neither may happen while a kernel runs. Translated
// code keeps pointers to regions. As long as `version` is unchanged, such a pointer is safe to read, though
// it may now show another region or an empty one, and no code has been unloaded.
struct address_space {
    struct region *regions; // in address order
    size_t count;
    // The array that holds `regions`. It has spare room at both ends, so that inserting near either end is
    // cheap.
    struct region *storage;
    size_t capacity;
    uint64_t launch; // how many launches have started
    uint64_t next_free;
    uint64_t version;
    struct region *freed; // a ring of the last buffers that were freed, for messages
    size_t freed_count;
    size_t pool_count; // of the buffers that have a pool
};

void address_space_release(struct address_space *space);

// Returns the base of `size` unmapped addresses that were not given out recently, or 0 if none are left.
uint64_t address_space_reserve(struct address_space *space, uint64_t size);

// Returns a region that overlaps the range, or NULL.
const struct region *address_space_overlap(const struct address_space *space, uint64_t base, uint64_t size);

// Adds a copy of the region and its label. It must overlap no other. Returns false if memory runs out.
bool address_space_map(struct address_space *space, struct region region, const char *label);
void address_space_unmap(struct address_space *space, uint64_t base);

// Unmaps a buffer, frees its memory if that is the simulator's, and remembers what it was.
void address_space_free(struct address_space *space, const struct region *region);
// The same for the buffers that start at these addresses, which are in ascending order.
void address_space_free_all(struct address_space *space, const uint64_t *addresses, size_t count);
// The buffer that held the address until it was freed, or NULL.
const struct region *address_space_find_freed(const struct address_space *space, uint64_t address);

// The region that holds the address, or NULL.
const struct region *address_space_find(const struct address_space *space, uint64_t address);

// The region that a wild address was most likely meant for, or NULL if it is far from all.
const struct region *address_space_nearest(const struct address_space *space, uint64_t address);

static inline bool region_holds(const struct region *region, uint64_t address, uint64_t size) {
    uint64_t offset = address - region->base;
    return offset < region->size && size <= region->size - offset;
}

// Whether kernels cannot write to it, and all of it has a value. No check has anything to say of reading it.
static inline bool is_constant_region(const struct region *region) {
    return !region->writable && !region->definedness && !region->given;
}

// Whether another thread of the host may write to it while a kernel runs. That is so for memory which has the
// same address on both sides, such as HIP's pinned and managed memory.
static inline bool host_may_write(const struct region *region) {
    return region->base == (uintptr_t)region->host;
}

// Returns the range of the region that the last launch wrote.
static inline gcnsim_range region_written(const struct address_space *space, const struct region *region) {
    return region->written_in == space->launch ? region->written : (gcnsim_range){0, 0};
}

static inline void range_include(gcnsim_range *range, size_t begin, size_t end) {
    if (range->begin == range->end || begin < range->begin)
        range->begin = begin;
    if (end > range->end)
        range->end = end;
}

#endif
