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

// Folds the halves of a full product together, so that every bit of the factors reaches the whole result.
static inline uint64_t mix_values(uint64_t hash, uint64_t first, uint64_t second) {
    __uint128_t product =
        (__uint128_t)(first ^ hash ^ UINT64_C(0xa5f1c3d7934e68b5)) * (second ^ UINT64_C(0xc96b2e1d57a8f39b));
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Hashes the contiguous bytes of a write. The result is odd.
static inline uint32_t hash_values(const uint8_t *values, size_t size) {
    uint64_t hash = 0;
#pragma GCC unroll 4
    for (; size >= 16; size -= 16, values += 16)
        hash = mix_values(hash, load_bytes(values, 8), load_bytes(values + 8, 8));
    for (; size >= 4; size -= 4, values += 4)
        hash = mix_values(hash, load_bytes(values, 4), 0);
    for (; size; size--, values++)
        hash = mix_values(hash, *values, 0);
    return (uint32_t)(hash >> 32) | 1;
}

#endif
