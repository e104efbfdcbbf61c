// Encodes and decodes the numbers, text and columns of dwords in a trace. A failure is recorded in the buffer
// or the decoder, and the caller checks once at the end.
#ifndef SIM_TRACE_CODING_H
#define SIM_TRACE_CODING_H

#include "sim/support/arena.h"
#include "sim/support/byte_buffer.h"
#include "sim/support/list.h"
#include "sim/support/span.h"

void put_number(struct byte_buffer *out, uint64_t number);
void put_signed(struct byte_buffer *out, uint64_t difference);
// NULL is written as the empty text.
void put_text(struct byte_buffer *out, const char *text);
// Writes up to 64 dwords, coded against the same number of `known` dwords that the reader already has.
void put_column(struct byte_buffer *out, const uint32_t *values, const uint32_t *known, unsigned count);
// Appends `body` with its kind and size, so that a reader can skip it, and empties it.
void put_record(struct byte_buffer *out, unsigned kind, struct byte_buffer *body);
void put_encoded(struct byte_buffer *out, const struct byte_buffer *other);

struct decoder {
    const uint8_t *at, *end;
    bool is_bad; // from then on there is nothing left, and all reads give zeros
};

static inline struct decoder decoder_of(struct span span) {
    return (struct decoder){span.bytes, span.bytes + span.size, false};
}

static inline size_t bytes_left(const struct decoder *in) {
    return (size_t)(in->end - in->at);
}

// Marks the input as bad unless the condition holds, and returns whether it is still good.
static inline bool require(struct decoder *in, bool condition) {
    if (!condition) {
        in->is_bad = true;
        in->at = in->end;
    }
    return !in->is_bad;
}

struct span get_bytes(struct decoder *in, uint64_t size);
uint64_t get_number(struct decoder *in);
uint64_t get_at_most(struct decoder *in, uint64_t most);
uint64_t get_below(struct decoder *in, uint64_t limit);
uint64_t get_signed(struct decoder *in);
// The result points into the input.
const char *get_text(struct decoder *in);
void get_column(struct decoder *in, uint32_t *values, const uint32_t *known, unsigned count);
struct decoder get_record(struct decoder *in, uint64_t *kind);

extern const uint32_t zero_column[64];

#endif
