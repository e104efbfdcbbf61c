// The caller's marks on its buffers, which the checks read.
#include "sim/device/simulator.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"
#include "sim/support/pages.h"

#include <gcnsim/marks.h>
#include <inttypes.h>

// A range of one buffer. `region` is NULL if the addresses are no such range.
struct part {
    struct region *region;
    uint64_t begin, end;
};

static struct part part_at(const gcnsim_simulator *simulator, uint64_t address, size_t size) {
    const struct address_space *memory = &simulator->memory;
    const struct region *region = address_space_find(memory, address);
    if (!region || !region->writable || !region_holds(region, address, size))
        return (struct part){0};
    return (struct part){&memory->regions[region - memory->regions], address - region->base,
                         address - region->base + size};
}

static struct definedness *map_of(struct part part) {
    return part.region ? part.region->definedness : NULL;
}

// As part_at, for a caller that is about to read the range's definedness.
static struct part current_part_at(const gcnsim_simulator *simulator, uint64_t address, size_t size) {
    struct part part = part_at(simulator, address, size);
    if (map_of(part) && map_of(part)->is_host_mapped)
        define_changed_dwords(map_of(part), part.region->host, part.begin, part.end);
    return part;
}

static gcnsim_status refuse_range(uint64_t address, size_t size, gcnsim_error *error) {
    return fail(error, GCNSIM_ERROR, "the %zu bytes at 0x%" PRIx64 " do not lie within one buffer", size,
                address);
}

gcnsim_status gcnsim_mark_undefined(gcnsim_simulator *simulator, uint64_t address, size_t size,
                                    unsigned flags, gcnsim_error *error) {
    struct part part = part_at(simulator, address, size);
    struct region *region = part.region;
    if (!region)
        return size ? refuse_range(address, size, error) : GCNSIM_OK;
    if (!(flags & (GCNSIM_KEEP_CONTENTS | GCNSIM_ONLY_POISON))) {
        if (region->owner != OWNER_SIMULATOR || size < region->size)
            fill_with_dword(region->host, part.begin, part.end, GCNSIM_POISON);
        else if (!pages_fill(region->host, size, GCNSIM_POISON))
            return fail_no_memory(error);
    }
    if (!simulator->checks.has_uninit)
        return GCNSIM_OK;
    if (!region->definedness)
        region->definedness = definedness_create(region->size);
    if (!region->definedness)
        return fail_no_memory(error);
    region->definedness->is_device_only = flags & GCNSIM_DEVICE_ONLY;
    region->definedness->is_host_mapped = flags & GCNSIM_HOST_MAPPED;
    reset_defined(region->definedness, part.begin, part.end, false);
    if (flags & GCNSIM_ONLY_POISON)
        define_changed_dwords(region->definedness, region->host, part.begin, part.end);
    return GCNSIM_OK;
}

void gcnsim_mark_defined(gcnsim_simulator *simulator, uint64_t address, size_t size) {
    struct part part = part_at(simulator, address, size);
    if (map_of(part))
        reset_defined(map_of(part), part.begin, part.end, true);
}

static void copy_runs(struct definedness *to, uint64_t to_begin, const struct definedness *from,
                      uint64_t begin, uint64_t end) {
    bool is_defined = true;
    for (uint64_t at = begin, next; at < end; at = next, is_defined = !is_defined) {
        next = find_byte(from, at, end, !is_defined);
        if (next > at)
            reset_defined(to, to_begin + (at - begin), to_begin + (next - begin), is_defined);
    }
}

void gcnsim_mark_copied(gcnsim_simulator *simulator, uint64_t to, uint64_t from, size_t size) {
    struct part target = part_at(simulator, to, size), source = current_part_at(simulator, from, size);
    if (!map_of(target) || is_all_defined(map_of(source))) {
        gcnsim_mark_defined(simulator, to, size);
        return;
    }
    // A copy onto its own later part goes backwards, in steps that do not overlap.
    uint64_t step = to > from ? to - from : size;
    for (uint64_t left = size, count; left; left -= count) {
        count = min_u64(left, step);
        copy_runs(map_of(target), target.begin + left - count, map_of(source), source.begin + left - count,
                  source.begin + left);
    }
}

void gcnsim_mark_changed(gcnsim_simulator *simulator, uint64_t address, size_t size) {
    struct part part = part_at(simulator, address, size);
    if (map_of(part))
        define_changed_dwords(map_of(part), part.region->host, part.begin, part.end);
}

gcnsim_range gcnsim_find_undefined(const gcnsim_simulator *simulator, uint64_t address, size_t size) {
    struct part part = current_part_at(simulator, address, size);
    if (!map_of(part))
        return (gcnsim_range){size, size};
    uint64_t begin = find_byte(map_of(part), part.begin, part.end, false);
    return (gcnsim_range){begin - part.begin, find_byte(map_of(part), begin, part.end, true) - part.begin};
}

static gcnsim_status mark_in_pool(gcnsim_simulator *simulator, struct pool_block block, gcnsim_error *error) {
    struct region *region = part_at(simulator, block.start, block.size).region;
    if (!block.size)
        return GCNSIM_OK;
    if (!region || region->owner == OWNER_OTHER)
        return refuse_range(block.start, block.size, error);
    if (!region->pool) {
        region->pool = pool_create(false);
        simulator->memory.pool_count += region->pool != NULL;
    }
    if (!region->pool)
        return fail_no_memory(error);
    struct pool_block old = pool_find(region->pool, block.start, 1);
    if (block.state == BLOCK_UNUSED && old.state == BLOCK_LIVE && old.start == block.start &&
        old.size <= block.size) {
        if (!pool_put(region->pool, block))
            return fail_no_memory(error);
        block = (struct pool_block){.start = old.start, .size = old.size, .state = BLOCK_FREED};
    }
    return pool_put(region->pool, block) ? GCNSIM_OK : fail_no_memory(error);
}

gcnsim_status gcnsim_mark_unused(gcnsim_simulator *simulator, uint64_t address, size_t size,
                                 gcnsim_error *error) {
    TRY(mark_in_pool(simulator, (struct pool_block){.start = address, .size = size, .state = BLOCK_UNUSED},
                     error));
    gcnsim_mark_defined(simulator, address, size); // so that a stray load gives one finding, not two
    return GCNSIM_OK;
}

gcnsim_status gcnsim_mark_block(gcnsim_simulator *simulator, uint64_t address, size_t size,
                                gcnsim_error *error) {
    return mark_in_pool(simulator, (struct pool_block){.start = address, .size = size, .state = BLOCK_LIVE},
                        error);
}

// A region keeps one range that is not fine-grained. Where that cannot be exact, it errs on the large side.
void gcnsim_mark_fine_grained(gcnsim_simulator *simulator, uint64_t address, size_t size,
                              bool is_fine_grained) {
    enum { PAGE = 4096 };
    struct region *region = part_at(simulator, address, size).region;
    if (!region || !size)
        return;
    uint64_t begin = max_u64(address / PAGE * PAGE, region->base) - region->base;
    uint64_t end = min_u64(round_up(address + size, PAGE) - region->base, region->size);
    if (!region->has_fine_grain)
        region->coarse = (gcnsim_range){0, region->size};
    region->has_fine_grain = true;
    gcnsim_range *coarse = &region->coarse;
    if (!is_fine_grained)
        range_include(coarse, begin, end);
    else if (begin <= coarse->begin)
        coarse->begin = min_u64(max_u64(coarse->begin, end), coarse->end);
    else if (end >= coarse->end)
        coarse->end = min_u64(coarse->end, begin);
    if (coarse->begin >= coarse->end)
        *coarse = (gcnsim_range){0, 0};
}

void gcnsim_mark_uncached(gcnsim_simulator *simulator, uint64_t address) {
    struct region *region = part_at(simulator, address, 1).region;
    if (region)
        region->is_uncached = true;
}
