// f16 values are worked on as f32. These convert, by the current rounding mode.
#ifndef SIM_EXEC_LANES_HALF_H
#define SIM_EXEC_LANES_HALF_H

#include "sim/exec/lanes/real.h"

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_QUIET_BIT = 0x200,
    HALF_LOWEST_EXPONENT = -14,
    HALF_BIAS_GAP = EXPONENT_BIAS - 15,
    HALF_MISSING_BITS = FRACTION_BITS - 10,
    // Scaling by this takes any f16 out of f16's range but not out of f32's, so FP16_OVFL can tell overflow
    // from infinity.
    HALF_EXCESSIVE_EXPONENT = 64,
};

// Takes bits 15:0. A signalling NaN stays signalling.
INLINE vbits widened_half(vu32 half) {
#ifdef AVX
    vbits wide = host_widened_half(half);
    return wide ^ ((vbits)is_nan(wide) & ~half << HALF_MISSING_BITS & QUIET_BIT);
#else
    vu32 exponent = half & HALF_INFINITY;
    vbits normal = ((half & ~HALF_SIGN & 0xffff) << HALF_MISSING_BITS) + (HALF_BIAS_GAP << FRACTION_BITS);
    vbits denormal = (vbits)(real(normal + SMALLEST_NORMAL) - real(all(POWER_OF_TWO(HALF_LOWEST_EXPONENT))));
    vbits value = pick(exponent == 0, magnitude(denormal),
                       normal | ((vu32)(exponent == HALF_INFINITY) & INFINITY_BITS));
    return value | (half & HALF_SIGN) << 16;
#endif
}

// Adding a number whose last bit has the weight of the f16's last bit makes the host round there. Scaling up
// and down again then overflows where f16 does, to infinity or the largest number, by the rounding mode.
INLINE vbits rounded_to_half(vbits value) {
    vbits exponent = max_unsigned(min_unsigned(value & INFINITY_BITS, all(POWER_OF_TWO(16))),
                                  all(POWER_OF_TWO(HALF_LOWEST_EXPONENT)));
    vreal rounder = real((exponent + (HALF_MISSING_BITS << FRACTION_BITS)) | (value & SIGN_BIT));
    vbits rounded = (vbits)(real(value) + rounder - rounder);
    rounded = times(times(rounded, all(POWER_OF_TWO(HALF_BIAS_GAP))), all(POWER_OF_TWO(-HALF_BIAS_GAP)));
    return (magnitude(rounded) >> HALF_MISSING_BITS << HALF_MISSING_BITS) | (value & SIGN_BIT);
}

// Flushes what would be below f16's smallest normal number if it were rounded with the precision of a normal
// one. Doubling it gives it that precision.
INLINE vbits flushed_before_narrowing(vbits value) {
    vbits doubled = rounded_to_half(times(value, all(POWER_OF_TWO(1))));
    vsigned is_tiny = is_below(doubled, POWER_OF_TWO(HALF_LOWEST_EXPONENT + 1));
    return pick(is_tiny, value & SIGN_BIT, value);
}

INLINE vu32 narrowed_to_half(vbits value, uint32_t mode) {
#ifdef AVX
    if (!(mode & MODE_FP16_OVERFLOW))
        return host_narrowed_to_half(value);
#endif
    vbits rounded = magnitude(rounded_to_half(value));
    vu32 normal = (rounded - (HALF_BIAS_GAP << FRACTION_BITS)) >> HALF_MISSING_BITS;
    vu32 denormal = (vbits)(real(rounded) + 0.5F) - POWER_OF_TWO(-1);
    vu32 half = pick(is_below(rounded, POWER_OF_TWO(HALF_LOWEST_EXPONENT)), denormal,
                     min_unsigned(normal, all(HALF_INFINITY)));
    if (mode & MODE_FP16_OVERFLOW)
        half += (vu32)((half == HALF_INFINITY) & ~is_infinite(value));
    half = pick(is_nan(value), (value >> HALF_MISSING_BITS & 0x7fff) | HALF_QUIET_BIT, half);
    return half | (value >> 16 & HALF_SIGN);
}

INLINE vu32 flushed_half(vu32 half) {
    return half & ~((vu32)((half & HALF_INFINITY) == 0) & (HALF_SIGN - 1));
}

#endif
