// Seeded operands for ALU tests: edge values, values near them, and plain random bits.
#ifndef TESTS_SIM_ALU_VALUES_H
#define TESTS_SIM_ALU_VALUES_H

#include "tests/sim/machine.h"

#include <stdlib.h>

static uint64_t random_state;

static inline unsigned test_effort(void) {
    const char *effort = getenv("GCNSIM_TEST_EFFORT");
    return effort ? (unsigned)max_u64(strtoul(effort, NULL, 10), 1) : 1;
}

static inline void seed_values(const char *seed) {
    for (random_state = 0; *seed; seed++)
        random_state = random_state * 131 + (uint8_t)*seed;
}

// SplitMix64.
static inline uint64_t random_bits(void) {
    uint64_t value = random_state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static inline unsigned random_below(unsigned limit) {
    return (unsigned)(random_bits() % limit);
}

static inline unsigned fraction_width(unsigned bits) {
    return bits == 16 ? 10 : bits == 32 ? 23 : 52;
}

static inline unsigned exponent_bias(unsigned bits) {
    return (unsigned)low_bits(bits - fraction_width(bits) - 2);
}

static inline uint64_t integer_value(unsigned bits) {
    uint64_t value = random_bits();
    switch (random_below(8)) {
    case 0: return (uint64_t)random_below(5) - 2;
    case 1: return lane_bit(bits - 1) + random_below(5) - 2;
    case 2: return (lane_bit(random_below(bits)) + random_below(3) - 1) ^ -(value & 1);
    case 3: return (uint64_t)random_below(360) - 180;
    case 4: return value >> random_below(64);
    case 5: return value & (random_below(2) ? 0x0f0f0f0f : 0x7f003f); // byte selectors, or a field's place
    default: return value;
    }
}

// Short fractions make ties and exact results.
static inline uint64_t float_value_bits(unsigned bits) {
    unsigned width = fraction_width(bits);
    unsigned bias = exponent_bias(bits);
    uint64_t fraction = random_bits();
    switch (random_below(8)) {
    case 0:
    case 1: fraction = 0; break;
    case 2: fraction = (uint64_t)random_below(5) - 2; break;
    case 3:
    case 4: fraction <<= random_below(width); break;
    }
    unsigned exponent = random_below(2 * bias + 2);
    switch (random_below(12)) {
    case 0: exponent = 0; break;
    case 1: exponent = random_below(4); break;
    case 2: exponent = 2 * bias + 1 - random_below(2) * random_below(3); break;
    case 3: exponent = bias + random_below(bits == 16 ? 16 : 34); break;
    case 4: exponent = bias - random_below(bits == 16 ? 15 : bits == 32 ? 27 : 152); break;
    case 5:
    case 6:
    case 7:
    case 8: exponent = bias - 3 + random_below(7); break;
    }
    return (uint64_t)random_below(2) << (bits - 1) | (uint64_t)exponent << width |
           (fraction & low_bits(width));
}

static inline uint64_t two_values(uint64_t generate(unsigned), unsigned bits) {
    uint64_t low = generate(bits) & low_bits(bits);
    return low | generate(bits) << bits;
}

static inline uint64_t value_of_type(enum isa_type type) {
    switch (type) {
    case TYPE_F16: return random_below(8) ? two_values(float_value_bits, 16) : float_value_bits(32);
    case TYPE_V2F16: return two_values(float_value_bits, 16);
    case TYPE_V2BF16: return float_value_bits(32) >> 16 << 16 | (random_bits() & 0x83ff) | 0x3c00;
    case TYPE_F32: return float_value_bits(32);
    case TYPE_V2F32: return two_values(float_value_bits, 32);
    case TYPE_F64: return float_value_bits(64);
    case TYPE_U64:
    case TYPE_I64: return random_below(4) ? integer_value(64) : two_values(integer_value, 32);
    case TYPE_U32:
    case TYPE_I32: return random_below(6) ? integer_value(32) : two_values(integer_value, 16);
    default: return two_values(integer_value, 16);
    }
}

// The same value, its neighbour, or its opposite.
static inline uint64_t value_near(uint64_t value, enum isa_type type) {
    switch (random_below(4)) {
    case 0: return value + random_below(3) - 1;
    case 1:
        if (type == TYPE_F16 || type == TYPE_V2F16)
            return value ^ 0x80008000;
        return type == TYPE_F32 ? value ^ lane_bit(31) : type == TYPE_F64 ? value ^ lane_bit(63) : ~value;
    default: return value;
    }
}

#endif
