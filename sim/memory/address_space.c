#include "sim/memory/address_space.h"

#include "sim/memory/address_map.h"
#include "sim/support/list.h"
#include "sim/support/pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The first buffers get wide gaps between them. From FIRST_CROWDED on, the gaps are narrow and addresses are
// reused, for programs with thousands of buffers.
#define FIRST_CROWDED (UINT64_C(1) << 46)
#define CROWDED_SPACING (UINT64_C(1) << 24)

enum { FREED_REMEMBERED = 4096 };

static void free_marks(struct address_space *space, const struct region *region) {
    space->pool_count -= region->pool && !region->pool->is_heap;
    pool_destroy(region->pool);
    definedness_destroy(region->definedness);
}

void address_space_release(struct address_space *space) {
    for (size_t i = 0; i < space->count; i++) {
        free_marks(space, &space->regions[i]);
        if (space->regions[i].owner == OWNER_SIMULATOR)
            pages_free(space->regions[i].host, space->regions[i].size);
    }
    free(space->storage);
    free(space->freed);
}

static uint64_t take_addresses(struct address_space *space, uint64_t size) {
    uint64_t base = space->next_free ? space->next_free : ADDRESS_FIRST_ALLOCATION;
    if (base >= ADDRESS_LIMIT || size > ADDRESS_LIMIT - base)
        return 0;
    uint64_t spacing = base < FIRST_CROWDED ? ADDRESS_SPACING : CROWDED_SPACING;
    space->next_free = (base + size + spacing / 2 + spacing - 1) & ~(spacing - 1);
    return base;
}

static uint64_t take_unmapped_addresses(struct address_space *space, uint64_t size) {
    uint64_t base = take_addresses(space, size);
    while (base && address_space_overlap(space, base, space->next_free - base))
        base = take_addresses(space, size);
    return base;
}

uint64_t address_space_reserve(struct address_space *space, uint64_t size) {
    uint64_t base = take_unmapped_addresses(space, size);
    if (base || space->next_free < FIRST_CROWDED)
        return base;
    space->next_free = FIRST_CROWDED;
    return take_unmapped_addresses(space, size);
}

static size_t count_starting_by(const struct address_space *space, uint64_t address) {
    return count_below(space->regions, space->count, sizeof *space->regions,
                       address + (address < UINT64_MAX));
}

const struct region *address_space_overlap(const struct address_space *space, uint64_t base, uint64_t size) {
    size_t count = count_starting_by(space, base + (size ? size - 1 : 0));
    const struct region *last = count ? &space->regions[count - 1] : NULL;
    return last && (last->base >= base || region_holds(last, base, 1)) ? last : NULL;
}

// Reallocating the storage invalidates all translated code, so the regions are only re-centred if they can
// be.
static bool make_room_at_both_ends(struct address_space *space) {
    size_t count = space->count, capacity = space->capacity;
    struct region *storage = space->storage;
    if (space->regions != storage && space->regions + count != storage + capacity)
        return true;
    if (capacity < count + count / 2 + 16) {
        capacity = 2 * count + 32;
        storage = reallocarray(NULL, capacity, sizeof *storage);
        if (!storage)
            return false;
    }
    size_t first = (capacity - count) / 2;
    if (count)
        memmove(storage + first, space->regions, count * sizeof *storage);
    memset(storage, 0, first * sizeof *storage);
    memset(storage + first + count, 0, (capacity - first - count) * sizeof *storage);
    if (storage != space->storage) {
        free(space->storage);
        space->version++;
    }
    space->storage = storage;
    space->regions = storage + first;
    space->capacity = capacity;
    return true;
}

// A kernel's plain accesses are plain host accesses, so ThreadSanitizer would report every kernel that polls
// or races as a bug in gcnsim.
static void hide_from_tsan(const struct region *region) {
#ifdef __SANITIZE_THREAD__
    void AnnotateBenignRaceSized(const char *file, int line, const void *start, size_t size, const char *why);
    AnnotateBenignRaceSized(__FILE__, __LINE__, region->host, region->size, "guest memory");
#else
    (void)region;
#endif
}

// Moves whichever side of the array is shorter. Launches map their segments at the front, and new buffers
// come at the back.
bool address_space_map(struct address_space *space, struct region region, const char *label) {
    if (!make_room_at_both_ends(space))
        return false;
    hide_from_tsan(&region);
    snprintf(region.label, sizeof region.label, "%s", label);
    size_t index = count_starting_by(space, region.base);
    if (index < space->count / 2) {
        space->regions--;
        memmove(space->regions, space->regions + 1, index * sizeof region);
    } else {
        memmove(&space->regions[index + 1], &space->regions[index], (space->count - index) * sizeof region);
    }
    space->regions[index] = region;
    space->count++;
    return true;
}

void address_space_unmap(struct address_space *space, uint64_t base) {
    size_t next = count_starting_by(space, base);
    if (!next || space->regions[next - 1].base != base)
        return;
    struct region *regions = space->regions;
    free_marks(space, &regions[next - 1]);
    if (next <= space->count / 2) {
        memmove(regions + 1, regions, (next - 1) * sizeof *regions);
        *space->regions++ = (struct region){0};
    } else {
        memmove(&regions[next - 1], &regions[next], (space->count - next) * sizeof *regions);
        regions[space->count - 1] = (struct region){0};
    }
    space->count--;
}

static void release_buffer(struct address_space *space, const struct region *region) {
    if (!space->freed)
        space->freed = calloc(FREED_REMEMBERED, sizeof *space->freed);
    if (space->freed)
        space->freed[space->freed_count++ % FREED_REMEMBERED] = *region;
    if (region->owner == OWNER_SIMULATOR)
        pages_free(region->host, region->size);
}

void address_space_free(struct address_space *space, const struct region *region) {
    release_buffer(space, region);
    address_space_unmap(space, region->base);
}

void address_space_free_all(struct address_space *space, const uint64_t *addresses, size_t count) {
    size_t kept = 0, next = 0;
    for (size_t i = 0; i < space->count; i++) {
        struct region region = space->regions[i];
        space->regions[i] = (struct region){0};
        while (next < count && addresses[next] < region.base)
            next++;
        if (next < count && addresses[next] == region.base && region.owner != OWNER_OTHER) {
            release_buffer(space, &region);
            free_marks(space, &region);
        } else {
            space->regions[kept++] = region;
        }
    }
    space->count = kept;
}

const struct region *address_space_find_freed(const struct address_space *space, uint64_t address) {
    for (size_t age = 1; age <= space->freed_count && age <= FREED_REMEMBERED; age++) {
        const struct region *freed = &space->freed[(space->freed_count - age) % FREED_REMEMBERED];
        if (address == freed->base || region_holds(freed, address, 1))
            return freed;
    }
    return NULL;
}

const struct region *address_space_find(const struct address_space *space, uint64_t address) {
    size_t next = count_starting_by(space, address);
    return next && region_holds(&space->regions[next - 1], address, 1) ? &space->regions[next - 1] : NULL;
}

const struct region *address_space_nearest(const struct address_space *space, uint64_t address) {
    size_t next = count_starting_by(space, address);
    const struct region *nearest = NULL;
    uint64_t distance = ADDRESS_SPACING / 2;
    if (next) {
        const struct region *below = &space->regions[next - 1];
        if (address - below->base < below->size + distance) {
            nearest = below;
            distance = region_holds(below, address, 1) ? 0 : address - below->base - below->size;
        }
    }
    if (next < space->count && space->regions[next].base - address < distance)
        nearest = &space->regions[next];
    return nearest;
}
