// Small integer helpers. Guest and host are both little-endian.
#ifndef SIM_SUPPORT_BITS_H
#define SIM_SUPPORT_BITS_H

#include "isa/count_of.h"

#include <stdint.h>
#include <string.h>

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// `width` may be 0 to 64 and beyond.
static inline uint64_t low_bits(unsigned width) {
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline uint64_t bit_field(uint64_t value, unsigned first, unsigned width) {
    return value >> first & low_bits(width);
}

// `width` is 1 to 64.
static inline int64_t sign_extend(uint64_t value, unsigned width) {
    unsigned above = (64 - width) % 64;
    return (int64_t)(value << above) >> above;
}

static inline uint64_t reverse_bits(uint64_t value) {
    value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(value);
}

static inline uint64_t load_bytes(const void *from, size_t size) {
    uint64_t value = 0;
    memcpy(&value, from, size);
    return value;
}

static inline void store_bytes(void *to, uint64_t value, size_t size) {
    memcpy(to, &value, size);
}

static inline float float_from_bits(uint64_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double double_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_from_float(float value) {
    return (uint32_t)load_bytes(&value, sizeof value);
}

static inline uint64_t bits_from_double(double value) {
    return load_bytes(&value, sizeof value);
}

#endif
