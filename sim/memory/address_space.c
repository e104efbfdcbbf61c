#include "sim/memory/address_space.h"

#include "sim/memory/address_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Half of the addresses are given out with wide gaps, and the rest serve programs with thousands of buffers.
#define CROWDED_SPACING (UINT64_C(1) << 24)

void address_space_release(struct address_space *space) {
    free(space->regions);
}

static uint64_t take_addresses(struct address_space *space, uint64_t size) {
    uint64_t base = space->next_free ? space->next_free : ADDRESS_FIRST_ALLOCATION;
    if (base >= ADDRESS_LIMIT || size > ADDRESS_LIMIT - base)
        return 0;
    uint64_t spacing = base < ADDRESS_LIMIT / 2 ? ADDRESS_SPACING : CROWDED_SPACING;
    space->next_free = (base + size + spacing / 2 + spacing - 1) & ~(spacing - 1);
    return base;
}

uint64_t address_space_reserve(struct address_space *space, uint64_t size) {
    uint64_t base = take_addresses(space, size);
    while (base && address_space_overlap(space, base, space->next_free - base))
        base = take_addresses(space, size);
    return base;
}

static size_t count_starting_by(const struct address_space *space, uint64_t address) {
    size_t low = 0;
    size_t high = space->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (space->regions[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct region *address_space_overlap(const struct address_space *space, uint64_t base, uint64_t size) {
    size_t count = count_starting_by(space, base + (size ? size - 1 : 0));
    const struct region *last = count ? &space->regions[count - 1] : NULL;
    return last && (last->base >= base || region_holds(last, base, 1)) ? last : NULL;
}

bool address_space_map(struct address_space *space, struct region region, const char *label) {
    if (space->count == space->capacity) {
        size_t capacity = space->capacity ? 2 * space->capacity : 16;
        struct region *regions = reallocarray(space->regions, capacity, sizeof *regions);
        if (!regions)
            return false;
        space->regions = regions;
        space->capacity = capacity;
    }
    snprintf(region.label, sizeof region.label, "%s", label);
    size_t index = count_starting_by(space, region.base);
    memmove(&space->regions[index + 1], &space->regions[index], (space->count - index) * sizeof region);
    space->regions[index] = region;
    space->count++;
    space->version++;
    return true;
}

void address_space_unmap(struct address_space *space, uint64_t base) {
    size_t next = count_starting_by(space, base);
    if (!next || space->regions[next - 1].base != base)
        return;
    memmove(&space->regions[next - 1], &space->regions[next], (space->count - next) * sizeof *space->regions);
    space->count--;
    space->version++;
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
