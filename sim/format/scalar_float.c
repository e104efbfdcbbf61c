#include "sim/format/scalar_float.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static unsigned fraction_bits(unsigned bits) {
    return bits == 64 ? 52 : bits == 32 ? 23 : 10;
}

static uint64_t infinity_bits(unsigned bits) {
    return low_bits(bits - 1) & ~low_bits(fraction_bits(bits));
}

static float widened_half(uint32_t half) {
    uint32_t exponent = half >> 10 & 31, fraction = half & 0x3ff;
    uint32_t magnitude = exponent ? (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | fraction << 13
                                  : bits_from_float((float)fraction * 0x1p-24F);
    return float_from_bits(magnitude | (half & 0x8000) << 16);
}

// This is lanes/half.h's method for one value. Adding a number whose last bit is worth an f16's makes the
// host round there, and scaling up and down again overflows where an f16 does.
static uint32_t narrowed_to_half(float value) {
    uint32_t bits = bits_from_float(value), sign = bits >> 16 & 0x8000;
    if (isnan(value))
        return sign | (bits >> 13 & 0x7fff) | 0x200;
    uint64_t power =
        min_u64(max_u64(bits & infinity_bits(32), bits_from_float(0x1p-14F)), bits_from_float(0x1p16F));
    float rounder = copysignf(float_from_bits(power) * 0x1p13F, value);
    float rounded = fabsf((value + rounder - rounder) * 0x1p112F * 0x1p-112F);
    if (rounded < 0x1p-14F)
        return sign | (uint32_t)(rounded * 0x1p24F);
    return sign | (uint32_t)min_u64((bits_from_float(rounded) >> 13) - ((127 - 15) << 10), infinity_bits(16));
}

double float_value(uint64_t value, unsigned bits) {
    return bits == 64   ? double_from_bits(value)
           : bits == 32 ? float_from_bits(value)
                        : widened_half((uint32_t)value);
}

uint64_t float_rounded(double value, unsigned bits) {
    if (bits == 64)
        return bits_from_double(value);
    return bits == 32 ? bits_from_float((float)value) : narrowed_to_half((float)value);
}

uint64_t float_flushed(uint64_t value, unsigned bits) {
    return value & infinity_bits(bits) ? value : value & ~low_bits(bits - 1);
}

bool float_is_nan(uint64_t value, unsigned bits) {
    return (value & low_bits(bits - 1)) > infinity_bits(bits);
}

static uint64_t quiet_bit(unsigned bits) {
    return UINT64_C(1) << (fraction_bits(bits) - 1);
}

uint64_t first_nan(const uint64_t *sources, unsigned count, unsigned bits) {
    for (unsigned i = 0; i < count; i++)
        if (float_is_nan(sources[i], bits))
            return sources[i] & low_bits(bits);
    return low_bits(bits) & ~(quiet_bit(bits) - 1);
}

uint64_t nan_result(const uint64_t *sources, unsigned count, unsigned bits) {
    return first_nan(sources, count, bits) | quiet_bit(bits);
}

uint64_t nan_of_fma(const uint64_t sources[3], unsigned bits) {
    return first_nan(sources, isnan(float_value(sources[0], bits) * float_value(sources[1], bits)) ? 2 : 3,
                     bits);
}

uint16_t bf16_rounded(uint32_t value) {
    if (float_is_nan(value, 32))
        return (uint16_t)(nan_result((uint64_t[]){value}, 1, 32) >> 16);
    return (uint16_t)((value + 0x7fff + (value >> 16 & 1)) >> 16);
}

// The volatiles keep the compiler from moving the arithmetic across the change of mode.
static long double fma_towards(int direction, uint64_t a, uint64_t b, uint64_t c, unsigned bits) {
    volatile long double x = float_value(a, bits);
    int rounding = fegetround();
    fesetround(direction);
    volatile long double sum = fmal(x, float_value(b, bits), float_value(c, bits));
    fesetround(rounding);
    return sum;
}

// This rounds to odd. A long double has the range for any such sum and bits to spare, so of the two values
// next to an inexact sum, the odd one rounds to the narrower type as the exact sum would.
uint64_t fma_scaled(uint64_t a, uint64_t b, uint64_t c, unsigned bits, int scale) {
    long double sum = fma_towards(fegetround(), a, b, c, bits);
    int exponent;
    if (fmodl(ldexpl(frexpl(sum, &exponent), LDBL_MANT_DIG), 2) == 0) {
        long double below = fma_towards(FE_DOWNWARD, a, b, c, bits);
        long double above = fma_towards(FE_UPWARD, a, b, c, bits);
        if (below != above)
            sum = sum == below ? above : below;
    }
    long double result = ldexpl(sum, scale);
    return bits == 64 ? bits_from_double((double)result) : bits_from_float((float)result);
}
