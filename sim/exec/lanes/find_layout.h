// Works out the layout of an access's lanes with host vectors, or recognises the last one.
#ifndef SIM_EXEC_LANES_FIND_LAYOUT_H
#define SIM_EXEC_LANES_FIND_LAYOUT_H

#include "sim/exec/lanes/lanewise.h"
#include "sim/exec/lanes/vector_memory.h"
#include "sim/exec/worker.h"

// Keeps GCC from loading a row once for several branches, which spills it where a row takes eight registers.
#define FORGET_LOADS() __asm__ volatile("" ::: "memory")

// Whether any active lane of `row` is not `distance` above its lane of `pattern`.
INLINE bool strays_from(uint64_t lanes, const vu32 row[ROW_VECTORS], const vu32 pattern[ROW_VECTORS],
                        uint32_t distance) {
    if (lanes == ALL_LANES) {
        vu32 bits = {0};
        UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
            bits |= (row[i] - pattern[i]) ^ distance;
        return any_bit(bits);
    }
    FORGET_LOADS();
    vi32 agrees[ROW_VECTORS];
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        agrees[i] = row[i] - pattern[i] == distance;
    return lanes & ~wave_mask_of(agrees);
}

INLINE bool differs_from(uint64_t lanes, const vu32 row[ROW_VECTORS], uint32_t value) {
    static const vu32 zeros[ROW_VECTORS];
    return strays_from(lanes, row, zeros, value);
}

// Whether each host vector has at most one span of lanes. `joined` has the lanes that continue a span.
INLINE bool has_one_span_per_vector(uint64_t lanes, uint64_t joined) {
    const uint64_t vector_firsts = ALL_LANES / low_bits(VECTOR_LANES);
    uint64_t starts = lanes & (~joined | vector_firsts);
    if (__builtin_popcountll(starts) > ROW_VECTORS)
        return false;
    for (unsigned lane = 0; lane < WAVE_LANES; lane += VECTOR_LANES)
        if (__builtin_popcountll(bit_field(starts, lane, VECTOR_LANES)) > 1)
            return false;
    return true;
}

INLINE void find_order(struct lane_layout *layout, uint64_t follows, uint64_t repeats) {
    layout->order = has_one_span_per_vector(layout->lanes, follows)   ? LANES_FOLLOWING
                    : has_one_span_per_vector(layout->lanes, repeats) ? LANES_TOGETHER
                                                                      : LANES_SCATTERED;
    for (unsigned i = 0; layout->order != LANES_SCATTERED && i < ROW_VECTORS; i++) {
        uint64_t active = bit_field(layout->lanes, i * VECTOR_LANES, VECTOR_LANES);
        unsigned skipped = active ? first_lane(active) : 0;
        layout->vector_starts[i] = (int64_t)layout->offsets[i * VECTOR_LANES + skipped] -
                                   (layout->order == LANES_FOLLOWING ? skipped * layout->chunk : 0);
    }
}

// `offsets` has each lane's place from any origin. This moves the origin to the lowest, and returns that.
static __attribute__((noinline)) uint32_t describe_layout(struct lane_layout *layout) {
    vu32 *offsets = (vu32 *)layout->offsets, inverse = {0}, largest = {0}, bits = {0}, previous = {0};
    uint64_t lanes = layout->lanes, follows = 0, repeats = 0;
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        inverse = choose_lanes(lanes >> i * VECTOR_LANES, max_unsigned(inverse, ~offsets[i]), inverse);
    uint32_t lowest = ~largest_element(inverse);
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++) {
        vu32 own = offsets[i] = choose_lanes(lanes >> i * VECTOR_LANES, offsets[i] - lowest, splat(0));
        vu32 before = lanes_before(previous, own);
        follows |= (uint64_t)lane_mask_of(own - before == layout->chunk) << i * VECTOR_LANES;
        repeats |= (uint64_t)lane_mask_of(own == before) << i * VECTOR_LANES;
        largest = max_unsigned(largest, own);
        bits |= own;
        previous = own;
    }
    layout->largest = largest_element(largest);
    layout->any_bits = bits_of_all(bits);
    repeats &= lanes & lanes << 1;
    follows &= layout->largest > UINT32_MAX - MAX_TRANSFER_SIZE ? 0 : lanes & lanes << 1; // it might wrap
    layout->following = follows & ~(repeats << 1);
    layout->repeating = repeats & ~(layout->following << 1);
    find_order(layout, follows, repeats);
    return lowest;
}

// Makes `layout` that of these places plus `bias`, and returns the lowest. `first` is the place of the first
// active lane.
INLINE uint32_t find_layout(struct lane_layout *layout, const vu32 places[ROW_VECTORS], uint32_t bias,
                            uint32_t first, uint64_t lanes, uint32_t chunk) {
    if (layout->lanes == lanes && layout->chunk == chunk) {
        uint32_t distance = first - layout->offsets[first_lane(lanes)], lowest = distance + bias;
        if (!strays_from(lanes, places, (const vu32 *)layout->offsets, distance) &&
            lowest + layout->largest >= lowest)
            return lowest;
    }
    FORGET_LOADS();
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        ((vu32 *)layout->offsets)[i] = places[i] + bias;
    layout->lanes = lanes;
    layout->chunk = chunk;
    return describe_layout(layout);
}

// A quick test that shows most scattered layouts to be so, from two lanes of the first active vector.
INLINE bool is_surely_scattered(const uint32_t places[WAVE_LANES], uint64_t lanes, uint32_t chunk) {
    unsigned first = first_lane(lanes);
    unsigned last = last_lane(lanes & ALL_LANES >> (WAVE_LANES - 1 - (first | (VECTOR_LANES - 1))));
    uint32_t distance = places[last] - places[first];
    return distance && distance != (last - first) * chunk;
}

// Fills in just the offsets and lanes of a layout, which is all that moving scattered lanes takes. Returns
// false if an offset is above `highest` or has any of `odd_bits`.
INLINE bool list_offsets(struct lane_layout *layout, const vu32 places[ROW_VECTORS], uint32_t bias,
                         uint64_t lanes, uint32_t highest, uint32_t odd_bits) {
    vu32 *offsets = (vu32 *)layout->offsets, largest = splat(highest), bits = {0};
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++) {
        offsets[i] = choose_lanes(lanes >> i * VECTOR_LANES, places[i] + bias, splat(0));
        largest = max_unsigned(largest, offsets[i]);
        bits |= offsets[i];
    }
    layout->lanes = lanes;
    return !any_bit((largest ^ highest) | (bits & odd_bits));
}

#endif
