// The number formats of the matrix instructions and their conversions. Values are worked on as f32, which
// holds each of them exactly.
#ifndef SIM_EXEC_LANES_SMALL_FLOAT_H
#define SIM_EXEC_LANES_SMALL_FLOAT_H

#define REAL_BITS 32
#include "isa/element.h"
#include "sim/exec/lanes/half.h"

// The element that starts at a given bit of each lane's registers; the bits above it are unspecified. `rows`
// points into the first register.
INLINE vu32 packed_element(const vu32 *rows, unsigned first_bit, unsigned bits) {
    const vu32 *row = rows + first_bit / 32 * ROW_VECTORS;
    unsigned shift = first_bit % 32;
    if (bits & (bits - 1) && shift + bits > 32)
        return *row >> shift | row[ROW_VECTORS] << (32 - shift);
    return *row >> shift;
}

INLINE vbits widened_small_float(vu32 code, struct element_format format) {
    uint32_t sign = sign_code(format);
    vi32 size = (vi32)(code & (sign - 1));
    vu32 normal = ((vu32)size << (FRACTION_BITS - format.fraction_bits)) + POWER_OF_TWO(-format.bias);
    vreal denormal =
        __builtin_convertvector(size, vf32) * real(all(POWER_OF_TWO(1 - format.bias - format.fraction_bits)));
    vbits value = pick(size < 1 << format.fraction_bits, (vbits)denormal, normal);
    int32_t largest = (int32_t)largest_code(format);
    if (format.specials == SPECIALS_IEEE)
        value = pick(size == ++largest, all(INFINITY_BITS), value);
    value |= (code & sign) << (32 - format.bits);
    if (format.specials == SPECIALS_MINUS_ZERO_IS_NAN)
        return pick(value == SIGN_BIT, all(DEFAULT_NAN), value);
    return pick(size > largest, all(DEFAULT_NAN), value);
}

// Takes the low bits of `code`.
INLINE vbits widened_element(vu32 code, enum element element) {
    switch (element) {
    case ELEMENT_F32: return code;
    case ELEMENT_XF32: return code >> HALF_MISSING_BITS << HALF_MISSING_BITS;
    case ELEMENT_F16: return widened_half(code);
    case ELEMENT_BF16: return code << 16;
    case ELEMENT_I8: return (vbits) __builtin_convertvector((vi32)(code << 24) >> 24, vf32);
    default: return widened_small_float(code, format_of(element));
    }
}

// A scale is an exponent alone, biased as in an f32.
enum { SCALE_OF_ONE = EXPONENT_BIAS, SCALE_NAN = 0xff };

#endif
