// The format of a region's log, which region_log.c writes and log_replay.c reads.
//
// An entry is a code byte and then, as far as they are needed: a new difference, new lanes, new spans, and
// either a touch or the values of a store.
#ifndef SIM_CHECK_RACE_LOG_FORMAT_H
#define SIM_CHECK_RACE_LOG_FORMAT_H

#include "sim/check/race/region_log.h"

enum { KNOWN_DIFFERENCES = 63, DIFFERENCE_HASH_BITS = 10, LAYOUT_HASH_BITS = 4 };

// The low bits of a code byte are the index of a known difference, or NEW_DIFFERENCE.
enum { NEW_DIFFERENCE = KNOWN_DIFFERENCES, DIFFERENCE_MASK = 63, NEW_LANES = 64, NEW_SPANS = 128 };

// New spans are a byte of these bits, those masks, and the offsets.
enum { HAS_FOLLOWING = 1, HAS_REPEATING = 2 };

// What is logged as a difference from the entry before. Two dwords share a word, so that it is quick to
// subtract and compare.
enum {
    WORD_ADDRESS,
    WORD_ORIGIN,  // its lane size is 0 for a touch
    WORD_GROUP,   // and its time
    WORD_BARRIER, // its time, and the launch time
    WORD_RELEASE, // the wave's `released_until` and `fenced_until`
    WORD_COUNT,
};

struct header {
    uint64_t words[WORD_COUNT];
};

// How an instruction's lanes lay in its latest access. Fewer of those lanes, or all of them moved by one
// distance, still fit it.
struct layout {
    uint64_t lanes, following, repeating;
    uint64_t known;               // the lanes that have an offset
    uint32_t offsets[WAVE_LANES]; // from the smallest
};

// What the writer and a reader of the log both keep up to date.
struct context {
    struct header last;
    unsigned next_difference;
    struct header differences[KNOWN_DIFFERENCES];
    struct layout layouts[1 << LAYOUT_HASH_BITS];
};

struct chunk {
    struct chunk *next;
    const uint8_t *end; // of its entries, unless it is the last
    uint8_t bytes[];
};

struct region_log {
    uint8_t *end, *limit; // an entry may start before the limit
    struct chunk *first, *last;
    struct log_space *space;
    size_t allowance; // the bytes that it may still take
    size_t irregular_spans;
    struct header difference; // of the latest entry
    struct context context;
    uint8_t difference_by_hash[1 << DIFFERENCE_HASH_BITS];
};

static inline unsigned layout_index(uint32_t pc) {
    return (unsigned)(add_to_hash(0, pc / 4) >> (64 - LAYOUT_HASH_BITS));
}

static inline void set_lanes(struct layout *layout, uint64_t lanes) {
    layout->lanes = lanes;
    layout->following &= lanes & lanes << 1;
    layout->repeating &= lanes & lanes << 1;
}

static inline unsigned remember_difference(struct context *context, const struct header *difference) {
    unsigned index = context->next_difference;
    context->differences[index] = *difference;
    context->next_difference = (index + 1) % KNOWN_DIFFERENCES;
    return index;
}

#endif
