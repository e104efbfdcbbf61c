#include "sim/exec/ops/scalar_float.h"

#define REAL_BITS 32
#include "sim/exec/lanes/half.h"

#include <fenv.h>
#include <float.h>

static unsigned fraction_bits(unsigned bits) {
    return bits == 64 ? 52 : bits == 32 ? 23 : 10;
}

static uint64_t infinity_bits(unsigned bits) {
    return low_bits(bits - 1) & ~low_bits(fraction_bits(bits));
}

double float_value(uint64_t value, unsigned bits) {
    if (bits == 64)
        return double_from_bits(value);
    return float_from_bits(bits == 32 ? value : widened_half(splat((uint32_t)value))[0]);
}

uint64_t float_rounded(double value, unsigned bits) {
    if (bits == 64)
        return bits_from_double(value);
    uint32_t single = bits_from_float((float)value);
    return bits == 32 ? single : narrowed_to_half(splat(single), 0)[0];
}

uint64_t float_flushed(uint64_t value, unsigned bits) {
    return value & infinity_bits(bits) ? value : value & ~low_bits(bits - 1);
}

bool float_is_nan(uint64_t value, unsigned bits) {
    return (value & low_bits(bits - 1)) > infinity_bits(bits);
}

uint64_t nan_result(const uint64_t *sources, unsigned count, unsigned bits) {
    uint64_t quiet = UINT64_C(1) << (fraction_bits(bits) - 1);
    for (unsigned i = 0; i < count; i++)
        if (float_is_nan(sources[i], bits))
            return (sources[i] & low_bits(bits)) | quiet;
    return low_bits(bits) & ~(quiet - 1);
}

uint16_t bf16_rounded(uint32_t value) {
    if (float_is_nan(value, 32))
        return (uint16_t)((value | QUIET_BIT) >> 16);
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

// A long double has the range for any such sum, and bits to spare. So of the two next to an inexact sum, the
// odd one rounds as the sum would.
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
