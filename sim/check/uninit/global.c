// Follows undefined bytes of global memory, in the regions whose writes are tracked. Unlike the shadows of
// LDS and scratch, these outlast the launch, and have no room for single bits or for origins.
#include "sim/check/uninit/memory.h"

#include <gcnsim/marks.h>

// An origin's number holds the region's index and then the offset. An offset that is too large for the rest
// of the bits loses its low ones, and the highest bit of the rest says so.
static unsigned offset_bits(const struct address_space *memory) {
    unsigned bits = ORIGIN_NUMBER_BITS - 1;
    for (size_t count = memory->count; count && bits; count >>= 1)
        bits--;
    return bits;
}

static unsigned coarse_shift(const struct region *region, unsigned bits) {
    return 64 - (unsigned)__builtin_clzll(region->size >> bits | 1);
}

static uint32_t number_of(const struct address_space *memory, const struct region *region, uint64_t offset) {
    unsigned bits = offset_bits(memory);
    if (offset >> bits)
        offset = offset >> coarse_shift(region, bits) | UINT64_C(1) << bits;
    return (uint32_t)((uint64_t)(region - memory->regions) << (bits + 1) | offset);
}

struct global_place global_place_of(const struct address_space *memory, struct origin origin) {
    unsigned bits = offset_bits(memory);
    size_t index = origin.number >> bits >> 1;
    uint64_t coarse_flag = UINT64_C(1) << bits;
    // The caller of a bare wave may have unmapped buffers since.
    if (index >= memory->count)
        return (struct global_place){0};
    struct global_place place = {&memory->regions[index], origin.number & (coarse_flag - 1),
                                 !(origin.number & coarse_flag)};
    if (!place.is_exact)
        place.offset <<= coarse_shift(place.region, bits);
    return place;
}

// An atomic has already changed the memory, so it is judged by the value that it found.
static void notice_host_writes(const struct region *region, const gcnsim_access *access) {
    uint64_t offset = access->address - region->base, end = offset + access->size;
    if (!access->is_write)
        define_changed_dwords(region->definedness, region->host, offset, end);
    else if ((uint32_t)access->value_before != GCNSIM_POISON)
        set_defined(region->definedness, offset, end, true);
}

struct tracked read_global(const struct tracker *tracker, const struct region *region,
                           const gcnsim_access *access) {
    struct tracked read = {.bits.value = access->value_before};
    uint64_t offset = access->address - region->base, end = offset + access->size;
    if (region->definedness->is_host_mapped)
        notice_host_writes(region, access);
    for (uint64_t at = offset; (at = find_byte(region->definedness, at, end, false)) < end; at++)
        read.bits.undefined |= UINT64_C(0xff) << 8 * (at - offset);
    if (read.bits.undefined)
        read.origin = origin_at(tracker, ORIGIN_GLOBAL,
                                number_of(dispatch_of(tracker->event->wave)->memory, region,
                                          offset + first_lane(read.bits.undefined) / 8));
    return read;
}

// A byte with any defined bit counts as written, so that setting a bit field gives no false finding later.
void write_global(const struct region *region, const gcnsim_access *access, uint64_t undefined) {
    uint64_t offset = access->address - region->base;
    if (!undefined)
        set_defined(region->definedness, offset, offset + access->size, true);
    for (unsigned byte = 0; undefined && byte < access->size; byte++)
        set_defined(region->definedness, offset + byte, offset + byte + 1,
                    bit_field(undefined, 8 * byte, 8) != 0xff);
}

static bool move_defined_bytes(struct definedness *map, uint64_t begin, uint64_t size, bool is_store) {
    if (!is_store)
        return find_byte(map, begin, begin + size, false) == begin + size;
    set_defined(map, begin, begin + size, true);
    return true;
}

bool move_defined_global_wave(const struct wave_access *access) {
    enum { SHORT_RANGE = 2048 };
    struct definedness *map = access->region->definedness;
    uint64_t start = access->address - access->region->base, size = end_offset_of(access) - access->smallest;
    uint64_t starts = span_starts(access);
    if (map->is_host_mapped && access->kind == ACCESS_LOAD && size <= SHORT_RANGE)
        define_changed_dwords(map, access->region->host, start + access->smallest,
                              start + access->smallest + size);
    // One look at the whole range is cheaper than one for each lane.
    if (starts & (starts - 1) && size <= SHORT_RANGE &&
        move_defined_bytes(map, start + access->smallest, size, false))
        return true;
    FOR_EACH_LANE (lane, starts) {
        struct lane_span span = span_at(access, lane);
        if (!move_defined_bytes(map, start + span.offset, span.size, access->kind == ACCESS_STORE))
            return false;
    }
    return true;
}

bool move_defined_globals(const struct tracker *tracker) {
    const struct instruction_event *event = tracker->event;
    enum isa_access_kind kind = isa_operation(event->instruction->opcode)->access.kind;
    const struct region *region = NULL;
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        if (!is_global(tracker, access))
            continue;
        if (!region || !region_holds(region, access->address, 1))
            region = region_of(tracker, access);
        if (region && !is_all_defined(region->definedness) &&
            !move_defined_bytes(region->definedness, access->address - region->base, access->size,
                                access->is_write && kind == ACCESS_STORE))
            return false;
    }
    return true;
}
