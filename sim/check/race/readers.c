#include "sim/check/race/readers.h"

#include "sim/support/pages.h"

// A count's low bits are those of the last workgroup that it counted.
enum { GROUP_BITS = 5, GROUP_MASK = (1 << GROUP_BITS) - 1, FEWEST_SPANS = 4096 };

// The latest range counts towards the common one if it covers most of that. It replaces one that is much
// shorter, or a shorter one that has had enough readers. Workgroups count only in ascending order, so none
// counts twice.
void start_read_range(struct readers *readers, uint64_t start, uint64_t end, uint32_t group) {
    struct read_range *latest = &readers->latest, *common = &readers->common;
    uint64_t low = max_u64(latest->start, common->start), high = min_u64(latest->end, common->end);
    uint64_t size = common->end - common->start;
    bool has_enough = common->readers >= ENOUGH_READERS;
    if (latest->end - latest->start > (has_enough ? size : 2 * size))
        *common = *latest;
    else if (!has_enough && latest->group > common->group && high > low && 2 * (high - low) > size)
        *common = (struct read_range){low, high, latest->group, common->readers + 1};
    *latest = (struct read_range){start, end, group, 1};
}

void consider_counting(struct readers *readers, const struct wave_access *access, uint32_t group,
                       size_t logged_spans) {
    readers->newest_group = group;
    if (logged_spans < FEWEST_SPANS || access->size & (access->size - 1))
        return;
    size_t elements = access->region->size >> first_lane(access->size), words = elements / 64 + 1;
    if (logged_spans < elements)
        return;
    readers->size = words * sizeof(uint64_t) + elements;
    readers->has_enough = pages_allocate_small(readers->size);
    readers->counts = readers->has_enough ? (uint8_t *)(readers->has_enough + words) : NULL;
    readers->element_size = access->size;
    readers->elements_left = elements;
}

void readers_release(struct readers *readers) {
    pages_free_small(readers->has_enough, readers->size);
}

static void count_reader(struct readers *readers, size_t element, uint32_t group) {
    unsigned old = readers->counts[element];
    // A branch here would wait for each cache miss in turn.
    unsigned is_another = (unsigned)(old == 0) | (((old ^ group) & GROUP_MASK) != 0),
             count = (old >> GROUP_BITS) + is_another;
    readers->counts[element] = (uint8_t)(count << GROUP_BITS | (group & GROUP_MASK));
    readers->elements_left -= is_another & (count == ENOUGH_READERS);
    readers->has_enough[element / 64] |= (uint64_t)(count >= ENOUGH_READERS) << element % 64;
}

uint64_t count_readers(struct readers *readers, const struct wave_access *access, uint32_t group) {
    uint64_t start = access->address - access->region->base, needless = 0;
    if (access->size != readers->element_size || start & (access->size - 1))
        return access->lanes;
    unsigned shift = first_lane(access->size);
    uint64_t single_lanes = span_starts(access) & ~((access->following | access->repeating) >> 1);
    uint32_t offset_bits = 0;
    FOR_EACH_LANE (lane, single_lanes) {
        size_t element = (start + access->offsets[lane]) >> shift;
        offset_bits |= access->offsets[lane];
        needless |= (readers->has_enough[element / 64] >> element % 64 & 1) << lane;
    }
    if (offset_bits & (access->size - 1))
        return access->lanes;
    // Workgroups may take turns, so only the newest counts. None can then be counted twice.
    readers->newest_group = (uint32_t)max_u64(readers->newest_group, group);
    FOR_EACH_LANE (lane, group == readers->newest_group ? single_lanes & ~needless : 0)
        count_reader(readers, (start + access->offsets[lane]) >> shift, group);
    return access->lanes & ~needless;
}
