#include "sim/exec/scalar_float.h"

#define REAL_BITS 32
#include "sim/exec/lanes/half.h"

#include <fenv.h>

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
    volatile double x = float_value(a, bits);
    volatile double sum;
    int rounding = fegetround();
    fesetround(direction);
    if (bits == 64)
        sum = fma(x, float_value(b, bits), float_value(c, bits));
    else
        sum = fmaf((float)x, float_from_bits(b), float_from_bits(c));
    fesetround(rounding);
    return sum;
}

// The result has fewer bits than the sum. So any number strictly between the sum rounded down and rounded
// up, such as their mean, rounds as the exact sum would.
uint64_t fma_scaled_down(uint64_t a, uint64_t b, uint64_t c, unsigned bits, int scale) {
    long double below = fma_towards(FE_DOWNWARD, a, b, c, bits);
    long double above = fma_towards(FE_UPWARD, a, b, c, bits);
    long double sum = below == above ? fma_towards(fegetround(), a, b, c, bits) : (below + above) / 2;
    long double result = ldexpl(sum, -scale);
    return bits == 64 ? bits_from_double((double)result) : bits_from_float((float)result);
}
