#include "sim/trace/coding.h"

#include "sim/trace/format.h"

enum { MAX_NUMBER_SIZE = 10, MORE = 0x80 };

const uint32_t zero_column[GCNSIM_LANES] = {0};

void put_number(struct byte_buffer *out, uint64_t number) {
    if (!buffer_reserve(out, MAX_NUMBER_SIZE))
        return;
    for (; number >= MORE; number >>= 7)
        out->bytes[out->size++] = (uint8_t)(number | MORE);
    out->bytes[out->size++] = (uint8_t)number;
}

void put_signed(struct byte_buffer *out, uint64_t difference) {
    put_number(out, difference << 1 ^ -(difference >> 63));
}

void put_text(struct byte_buffer *out, const char *text) {
    buffer_append(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

// When this is inlined for a whole row, its loops have a constant count and the compiler vectorises them.
static inline __attribute__((always_inline)) void code_column(struct byte_buffer *out, const uint32_t *values,
                                                              const uint32_t *known, unsigned count) {
    uint32_t changed = 0, off_line = 0, stride = count > 1 ? values[1] - values[0] : 0, on_line = values[0];
    for (unsigned i = 0; i < count; i++, on_line += stride) {
        changed += values[i] != known[i];
        off_line |= values[i] ^ on_line;
    }
    uint32_t dwords[GCNSIM_LANES];
    if (!changed) {
        put_number(out, COLUMN_SAME);
    } else if (!off_line) {
        put_number(out, COLUMN_AFFINE);
        put_signed(out, (uint64_t)(int32_t)(values[0] - known[0]));
        put_signed(out, (uint64_t)(int32_t)stride);
    } else if (changed <= count / 2) {
        uint64_t mask = 0;
        for (unsigned i = 0, kept = 0; i < count; i++) {
            dwords[kept] = values[i];
            kept += values[i] != known[i];
            mask |= (uint64_t)(values[i] != known[i]) << i;
        }
        put_number(out, COLUMN_SOME);
        put_number(out, mask);
        buffer_append(out, dwords, changed * sizeof *dwords);
    } else {
        uint32_t shifted[GCNSIM_LANES + 1];
        shifted[0] = 0;
        memcpy(shifted + 1, values, count * sizeof *values);
        for (unsigned i = 0; i < count; i++)
            dwords[i] = values[i] - shifted[i];
        put_number(out, COLUMN_DELTAS);
        buffer_append(out, dwords, count * sizeof *dwords);
    }
}

void put_column(struct byte_buffer *out, const uint32_t *values, const uint32_t *known, unsigned count) {
    if (count == GCNSIM_LANES)
        code_column(out, values, known, GCNSIM_LANES);
    else
        code_column(out, values, known, count);
}

void put_encoded(struct byte_buffer *out, const struct byte_buffer *other) {
    buffer_append(out, other->bytes, other->size);
    out->is_out_of_memory |= other->is_out_of_memory;
}

void put_record(struct byte_buffer *out, unsigned kind, struct byte_buffer *body) {
    put_number(out, kind);
    put_number(out, body->size);
    put_encoded(out, body);
    body->size = 0;
}

struct span get_bytes(struct decoder *in, uint64_t size) {
    if (!require(in, size <= bytes_left(in)))
        return (struct span){in->at, 0};
    in->at += size;
    return (struct span){in->at - size, size};
}

uint64_t get_number(struct decoder *in) {
    uint64_t number = 0;
    for (unsigned shift = 0; require(in, shift < 64 && in->at < in->end); shift += 7) {
        uint8_t byte = *in->at++;
        number |= (uint64_t)(byte & ~MORE) << shift;
        if (byte < MORE)
            return number;
    }
    return 0;
}

uint64_t get_at_most(struct decoder *in, uint64_t most) {
    uint64_t number = get_number(in);
    return require(in, number <= most) ? number : 0;
}

uint64_t get_below(struct decoder *in, uint64_t limit) {
    uint64_t number = get_number(in);
    return require(in, number < limit) ? number : 0;
}

uint64_t get_signed(struct decoder *in) {
    uint64_t number = get_number(in);
    return number >> 1 ^ -(number & 1);
}

const char *get_text(struct decoder *in) {
    const uint8_t *end = bytes_left(in) ? memchr(in->at, '\0', bytes_left(in)) : NULL;
    return require(in, end) ? (const char *)get_bytes(in, (size_t)(end + 1 - in->at)).bytes : "";
}

static uint32_t dword_at(struct span dwords, size_t index) {
    return (uint32_t)load_bytes(dwords.bytes + 4 * index, 4);
}

void get_column(struct decoder *in, uint32_t *values, const uint32_t *known, unsigned count) {
    uint64_t coding = get_at_most(in, COLUMN_SOME);
    memcpy(values, known, count * sizeof *values);
    if (coding == COLUMN_AFFINE) {
        uint32_t first = known[0] + (uint32_t)get_signed(in), stride = (uint32_t)get_signed(in);
        for (unsigned i = 0; i < count; i++)
            values[i] = first + i * stride;
    } else if (coding == COLUMN_DELTAS) {
        struct span dwords = get_bytes(in, count * sizeof *values);
        for (uint32_t i = 0, sum = 0; i < dwords.size / 4; i++)
            values[i] = sum += dword_at(dwords, i);
    } else if (coding == COLUMN_SOME) {
        uint64_t mask = get_at_most(in, UINT64_MAX >> (GCNSIM_LANES - count));
        struct span dwords = get_bytes(in, (size_t)__builtin_popcountll(mask) * sizeof *values);
        for (size_t i = 0; i < dwords.size / 4; i++, mask &= mask - 1)
            values[__builtin_ctzll(mask)] = dword_at(dwords, i);
    }
}

struct decoder get_record(struct decoder *in, uint64_t *kind) {
    *kind = get_number(in);
    struct decoder body = decoder_of(get_bytes(in, get_number(in)));
    require(&body, !in->is_bad);
    return body;
}
