// A range of bytes that something else owns.
#ifndef SIM_SUPPORT_SPAN_H
#define SIM_SUPPORT_SPAN_H

#include "sim/support/bits.h"

#include <stdbool.h>

struct span {
    const uint8_t *bytes;
    size_t size;
};

// Whether `size` bytes at `offset` lie within `limit` bytes. It cannot overflow.
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t limit) {
    return offset <= limit && size <= limit - offset;
}

static inline bool span_starts_with(struct span span, const char *text) {
    return span.size >= strlen(text) && memcmp(span.bytes, text, strlen(text)) == 0;
}

static inline struct span span_after(struct span span, size_t count) {
    return (struct span){span.bytes + count, span.size - count};
}

#endif
