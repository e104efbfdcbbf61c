// The number formats by their definitions, in plain double arithmetic, for the tests' references.
#ifndef TESTS_SIM_TEST_MATRIX_FORMATS_H
#define TESTS_SIM_TEST_MATRIX_FORMATS_H

#include "tests/sim/machine.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>

struct number_format {
    const char *name; // as in mnemonics
    unsigned bits, fraction_bits;
    int bias;
    double largest; // codes above it are not finite
    bool has_infinity, is_fnuz;
};

// gfx942 has the FNUZ formats of 8 bits, and gfx950 those of the Open Compute Project.
static inline struct number_format format_named(const char *name) {
    static const struct number_format formats[] = {
        {"fp8", 8, 3, 8, 240, false, true},
        {"bf8", 8, 2, 16, 57344, false, true},
        {"fp8", 8, 3, 7, 448, false, false},
        {"bf8", 8, 2, 15, 57344, true, false},
        {"fp6", 6, 3, 1, 7.5, false, false},
        {"bf6", 6, 2, 3, 28, false, false},
        {"fp4", 4, 1, 1, 6, false, false},
        {"f16", 16, 10, 15, 65504, true, false},
        {"bf16", 16, 7, 127, 0x1.fep127, true, false},
        {"f32", 32, 23, 127, 0x1.fffffep127, true, false},
        {"xf32", 32, 23, 127, 0x1.fffffep127, true, false},
        {"f64", 64, 52, 1023, 0x1.fffffffffffffp1023, true, false},
        {"i8", 8, 0, 0, 127, false, false},
    };
    size_t i = strcmp(machine_setup.target->name, "gfx942") == 0 ? 0 : 2;
    while (i < COUNT_OF(formats) - 1 && strncmp(name, formats[i].name, strlen(formats[i].name)) != 0)
        i++;
    assert_memory_equal(name, formats[i].name, strlen(formats[i].name));
    return formats[i];
}

static inline double value_of(const struct number_format *format, uint64_t code) {
    assert(format->bits > 0 && format->bits <= 64);
    if (!format->fraction_bits)
        return (double)sign_extend(code, format->bits);
    bool is_negative = code >> (format->bits - 1) & 1;
    int exponent = (int)bit_field(code, format->fraction_bits, format->bits - 1 - format->fraction_bits);
    double fraction = ldexp((double)bit_field(code, 0, format->fraction_bits), -(int)format->fraction_bits);
    double value =
        exponent ? ldexp(1 + fraction, exponent - format->bias) : ldexp(fraction, 1 - format->bias);
    if (value > format->largest)
        value = format->has_infinity && fraction == 0 ? INFINITY : NAN;
    if (format->is_fnuz && is_negative && value == 0)
        value = NAN;
    return is_negative ? -value : value;
}

// A lane's registers are one little-endian row of elements.
static inline uint64_t get_element(uint32_t (*rows)[WAVE_LANES], unsigned lane, unsigned index,
                                   unsigned bits) {
    uint64_t code = 0;
    for (unsigned done = 0, at = index * bits; done < bits; done += 32 - at % 32, at += 32 - at % 32)
        code |= (uint64_t)(rows[at / 32][lane] >> at % 32) << done;
    return code & low_bits(bits);
}

static inline void set_element(uint32_t (*rows)[WAVE_LANES], unsigned lane, unsigned index, unsigned bits,
                               uint64_t code) {
    assert(bits <= 64);
    for (unsigned done = 0, at = index * bits; done < bits; done += 32 - at % 32, at += 32 - at % 32) {
        uint32_t mask = (uint32_t)(low_bits(bits - done) << at % 32);
        rows[at / 32][lane] = (rows[at / 32][lane] & ~mask) | ((uint32_t)(code >> done << at % 32) & mask);
    }
}

static inline uint32_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

#endif
