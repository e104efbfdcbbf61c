// Cuts a wave access into the parts that become touches, and sums up the values that a part stored.
#ifndef SIM_CHECK_RACE_PARTS_H
#define SIM_CHECK_RACE_PARTS_H

#include "sim/check/race/history.h"
#include "sim/exec/memory/wave_access.h"

// The part of a span that lies in one line.
struct line_part {
    struct lane_span span;
    uint32_t start, size; // within the span
    uint64_t address;
};

static inline struct line_part part_from(struct lane_span span, uint32_t start, uint64_t address) {
    uint32_t size = (uint32_t)min_u64(span.size - start, LINE_SIZE - address % LINE_SIZE);
    return (struct line_part){span, start, size, address};
}

// It needs the offsets only where a span starts.
#define FOR_EACH_PART(part, access)                                                                 \
    FOR_EACH_LANE (part##_lane, span_starts(access))                                                \
        for (struct line_part part = part_from(span_at(access, part##_lane), 0,                     \
                                               (access)->address + (access)->offsets[part##_lane]); \
             (part).size;                                                                           \
             (part) = part_from((part).span, (part).start + (part).size, (part).address + (part).size))

static inline uint64_t bytes_of_part(struct line_part part) {
    return UINT64_MAX >> (LINE_SIZE - part.size) << part.address % LINE_SIZE;
}

// The rotation brings the high bits, which a product does not spread, down to where the next product does.
static inline uint64_t mix_value(uint64_t hash, uint64_t value) {
    return add_to_hash(hash << 27 | hash >> 37, value);
}

// Hashes the contiguous bytes of a write. The result is odd.
static inline uint32_t hash_values(const uint8_t *values, size_t size) {
    uint64_t hash = 0;
    size_t at = 0;
#pragma GCC unroll 8
    for (; at + 8 <= size; at += 8)
        hash = mix_value(hash, load_bytes(values + at, 8));
    if (size & 4)
        hash = mix_value(hash, load_bytes(values + at, 4));
    for (at += size & 4; at < size; at++)
        hash = mix_value(hash, values[at]);
    return (uint32_t)(mix_value(hash, 0) >> 32) | 1;
}

#endif
