#include "sim/flow/snapshot.h"

#include <string.h>

bool snapshot_add(struct snapshot *snapshot, const struct region *region, uint64_t address, size_t size) {
    struct snapshot_range *last =
        snapshot->ranges.count ? &snapshot->ranges.items[snapshot->ranges.count - 1] : NULL;
    if (!buffer_append(&snapshot->bytes, region->host + (address - region->base), size))
        return false;
    if (!last || last->region != region || last->address + last->size != address)
        return LIST_ADD(snapshot->ranges, ((struct snapshot_range){address, size, region}));
    last->size += size;
    return true;
}

bool snapshot_is_current(const struct snapshot *snapshot, const struct address_space *memory) {
    const uint8_t *copy = snapshot->bytes.bytes;
    for (size_t i = 0; i < snapshot->ranges.count; i++) {
        const struct snapshot_range *range = &snapshot->ranges.items[i];
        const struct region *region = address_space_find(memory, range->address);
        if (!region || region->writable || !region_holds(region, range->address, range->size) ||
            memcmp(copy, region->host + (range->address - region->base), range->size) != 0)
            return false;
        copy += range->size;
    }
    return true;
}

void snapshot_release(struct snapshot *snapshot) {
    free(snapshot->ranges.items);
    free(snapshot->bytes.bytes);
    *snapshot = (struct snapshot){0};
}
