// Writes a region's log.
#include "sim/check/race/log_format.h"
#include "sim/check/race/parts.h"

#include <stdlib.h>

// A log is bounded. Once a buffer has been read many times, further reads are redundant and so cheap to
// record directly.
enum { CHUNK_SIZE = 16 << 10, LARGEST_ENTRY = 1024, LOG_BYTES_PER_BYTE = 32, LEAST_ALLOWANCE = 1 << 20 };

struct region_log *region_log_create(const struct region *region, struct log_space *space) {
    struct region_log *log = calloc(1, sizeof *log);
    if (!log)
        return NULL;
    log->space = space;
    log->allowance = max_u64(region->size * LOG_BYTES_PER_BYTE, LEAST_ALLOWANCE);
    return log;
}

size_t count_irregular_spans(const struct region_log *log) {
    return log->irregular_spans;
}

static inline uint64_t join(uint32_t low, uint32_t high) {
    return low | (uint64_t)high << 32;
}

static inline void put(uint8_t **end, uint64_t value, size_t size) {
    store_bytes(*end, value, size);
    *end += size;
}

static __attribute__((noinline)) bool add_chunk(struct region_log *log) {
    struct chunk *chunk = log->allowance >= CHUNK_SIZE ? log_space_take(log->space, CHUNK_SIZE) : NULL;
    log->allowance = chunk ? log->allowance - CHUNK_SIZE : 0;
    if (!chunk)
        return false;
    if (log->last)
        log->last->end = log->end;
    *(log->last ? &log->last->next : &log->first) = chunk;
    log->last = chunk;
    log->end = chunk->bytes;
    log->limit = (uint8_t *)chunk + CHUNK_SIZE - LARGEST_ENTRY;
    return true;
}

static inline bool make_room(struct region_log *log) {
    return (uintptr_t)log->end < (uintptr_t)log->limit || add_chunk(log);
}

// Writes the code byte, a mask of the difference's dwords that are not zero, and then those.
static __attribute__((noinline)) void put_difference(struct region_log *log, uint8_t *index) {
    uint8_t *end = log->end + 1 + sizeof(uint16_t);
    unsigned mask = 0;
    for (unsigned i = 0; i < 2 * WORD_COUNT; i++) {
        uint32_t dword = (uint32_t)(log->difference.words[i / 2] >> i % 2 * 32);
        store_bytes(end, dword, sizeof dword);
        end += dword ? sizeof dword : 0;
        mask |= (unsigned)(dword != 0) << i;
    }
    store_bytes(log->end, NEW_DIFFERENCE | mask << 8, 1 + sizeof(uint16_t));
    log->end = end;
    *index = (uint8_t)remember_difference(&log->context, &log->difference);
}

static inline struct header header_of(uint64_t address, const struct group_order *order, log_origin origin) {
    const struct wave_order *wave = &order->waves[wave_of_origin(origin)];
    return (struct header){{
        [WORD_ADDRESS] = address,
        [WORD_ORIGIN] = origin,
        [WORD_GROUP] = join(order->time, order->index),
        [WORD_BARRIER] = join(order->barrier_time, launch_time_of(order)),
        [WORD_RELEASE] = join(wave->released_until, wave->fenced_until),
    }};
}

// Starts an entry with the code byte, but for its flags, and any new difference.
static inline __attribute__((always_inline)) void put_header(struct region_log *log, struct header header) {
    struct context *context = &log->context;
    uint64_t sum = 0, mismatch = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < WORD_COUNT; i++) {
        uint64_t difference = header.words[i] - context->last.words[i];
        context->last.words[i] = header.words[i];
        log->difference.words[i] = difference;
        sum += difference;
    }
    uint8_t *index = &log->difference_by_hash[add_to_hash(0, sum) >> (64 - DIFFERENCE_HASH_BITS)];
    const struct header *known = &context->differences[*index];
#pragma GCC unroll 8
    for (unsigned i = 0; i < WORD_COUNT; i++)
        mismatch |= log->difference.words[i] ^ known->words[i];
    if (mismatch)
        put_difference(log, index);
    else
        *log->end++ = *index;
}

// Returns a bit for each of 32 lanes whose offsets are not `distance` apart. The compiler vectorises this.
static inline uint32_t find_moved(const uint32_t *offsets, const uint32_t *known, uint32_t distance) {
    static const uint32_t bits[32] = {1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,
                                      1U << 7,  1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13,
                                      1U << 14, 1U << 15, 1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20,
                                      1U << 21, 1U << 22, 1U << 23, 1U << 24, 1U << 25, 1U << 26, 1U << 27,
                                      1U << 28, 1U << 29, 1U << 30, 1U << 31};
    uint32_t moved = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < 32; i++)
        moved |= -(uint32_t)(offsets[i] - known[i] != distance) & bits[i];
    return moved;
}

// Offsets are compared modulo 2^32, which is exact while both sets span less than half of that.
static bool has_same_offsets(const struct layout *layout, const struct wave_access *access, uint64_t starts) {
    enum { FEW_SPANS = 8 };
    if (access->largest - access->smallest > INT32_MAX)
        return false;
    uint32_t distance = access->offsets[first_lane(starts)] - layout->offsets[first_lane(starts)];
    bool looks_scattered = starts & starts >> 1 & starts >> 2;
    for (unsigned i = 0; !looks_scattered && i < FEW_SPANS; i++) {
        starts &= starts - 1;
        if (!starts)
            return true;
        if (access->offsets[first_lane(starts)] - layout->offsets[first_lane(starts)] != distance)
            return false;
    }
    return !(starts & join(find_moved(access->offsets, layout->offsets, distance),
                           find_moved(access->offsets + 32, layout->offsets + 32, distance)));
}

static inline bool fits_layout(const struct layout *layout, const struct wave_access *access,
                               uint64_t starts) {
    return !((starts & ~layout->known) | (access->following ^ layout->following) |
             (access->repeating ^ layout->repeating)) &&
           (!(starts & (starts - 1)) || has_same_offsets(layout, access, starts));
}

static void put_spans(struct region_log *log, struct layout *layout, const struct wave_access *access,
                      uint64_t starts) {
    uint8_t *end = log->end;
    uint32_t smallest = access->smallest;
    layout->known = access->largest - smallest > INT32_MAX ? 0 : starts;
    layout->following = access->following;
    layout->repeating = access->repeating;
    put(&end, (access->following ? HAS_FOLLOWING : 0) | (access->repeating ? HAS_REPEATING : 0), 1);
    if (access->following)
        put(&end, access->following, sizeof(uint64_t));
    if (access->repeating)
        put(&end, access->repeating, sizeof(uint64_t));
    const uint8_t *first = end;
    FOR_EACH_LANE (lane, starts)
        put(&end, layout->offsets[lane] = access->offsets[lane] - smallest, sizeof(uint32_t));
    log->irregular_spans += (size_t)(end - first) / sizeof(uint32_t);
    log->end = end;
}

// Most stores differ in their first bytes.
static inline bool are_equal(const uint8_t *a, const uint8_t *b, size_t size) {
    if (size >= 4 ? load_bytes(a, 4) != load_bytes(b, 4) : *a != *b)
        return false;
    return !memcmp(a, b, size);
}

// A hash is always odd, so its lowest bit is free to say whether the part changed anything.
static inline __attribute__((always_inline)) uint32_t sum_up(const uint8_t *values, const uint8_t *old,
                                                             size_t size) {
    return hash_values(values, size) - are_equal(values, old, size);
}

// Scattered lanes mostly store a dword each.
static uint32_t sum_up_part(const uint8_t *values, const uint8_t *old, size_t size) {
    return size == sizeof(uint32_t) ? sum_up(values, old, sizeof(uint32_t)) : sum_up(values, old, size);
}

// The parts are those of FOR_EACH_PART.
static inline void put_span_values(uint8_t **end, const uint8_t *values, const uint8_t *old, size_t size,
                                   uint64_t address) {
    size_t at = min_u64(size, -address % LINE_SIZE);
    if (at)
        put(end, sum_up_part(values, old, at), sizeof(uint32_t));
    for (; at + LINE_SIZE <= size; at += LINE_SIZE)
        put(end, sum_up(values + at, old + at, LINE_SIZE), sizeof(uint32_t));
    if (at < size)
        put(end, sum_up_part(values + at, old + at, size - at), sizeof(uint32_t));
}

static __attribute__((noinline)) void put_values(struct region_log *log, const struct wave_access *access) {
    uint8_t *end = log->end;
    FOR_EACH_LANE (lane, span_starts(access)) {
        size_t offset = access->offsets[lane], lanes = 1 + first_lane(~(access->following >> lane >> 1));
        put_span_values(&end, access->host + offset, access->replaced + lane * access->size,
                        lanes * access->size, access->address + offset);
    }
    log->end = end;
}

// Where the layout's offset 0 lies, for an access that fits it.
static inline uint64_t base_in_layout(const struct layout *layout, const struct wave_access *access,
                                      uint64_t starts) {
    return access->address + access->offsets[first_lane(starts)] - layout->offsets[first_lane(starts)];
}

static __attribute__((noinline)) void put_new_layout(struct region_log *log, const struct wave_access *access,
                                                     uint64_t lanes, const struct group_order *order,
                                                     log_origin origin) {
    struct layout *layout = &log->context.layouts[layout_index((uint32_t)origin)];
    uint8_t *code = log->end;
    uint64_t starts = lanes & span_starts(access);
    bool has_new_lanes = lanes != layout->lanes;
    set_lanes(layout, lanes);
    bool fits = has_new_lanes && fits_layout(layout, access, starts);
    put_header(log,
               header_of(fits ? base_in_layout(layout, access, starts) : access->address + access->smallest,
                         order, origin));
    *code |= (has_new_lanes ? NEW_LANES : 0) | (fits ? 0 : NEW_SPANS);
    if (has_new_lanes)
        put(&log->end, lanes, sizeof lanes);
    if (!fits)
        put_spans(log, layout, access, starts);
}

bool log_wave(struct region_log *log, const struct wave_access *access, uint64_t lanes,
              const struct group_order *order, log_origin origin) {
    if (!make_room(log))
        return false;
    const struct layout *layout = &log->context.layouts[layout_index((uint32_t)origin)];
    uint64_t starts = lanes & ~(access->following | access->repeating);
    origin |= (uint64_t)access->size << ORIGIN_LANE_SIZE;
    if (lanes == layout->lanes && fits_layout(layout, access, starts))
        put_header(log, header_of(base_in_layout(layout, access, starts), order, origin));
    else
        put_new_layout(log, access, lanes, order, origin);
    if (origin >> ORIGIN_IS_WRITE & 1)
        put_values(log, access);
    return true;
}

bool log_touch(struct region_log *log, uint64_t address, const struct touch *touch,
               const struct group_order *order) {
    if (!make_room(log))
        return false;
    put_header(log, header_of(address, order, origin_in_wave(0, touch->timestamp.wave, 0)));
    memcpy(log->end, touch, sizeof *touch);
    log->end += sizeof *touch;
    return true;
}
