// The handlers that f32 and f64 have in common. REAL_BITS says which of the two they are compiled for.
#ifndef SIM_EXEC_LANES_REAL_OPERATIONS_H
#define SIM_EXEC_LANES_REAL_OPERATIONS_H

#include "sim/exec/lanes/real.h"
#include "sim/format/scalar_float.h"

// The minimum or maximum of two numbers, neither of which is a NaN. -0 ranks below +0: the two orders
// of the sources give different results only for those.
INLINE vbits ordered_extreme(vbits a, vbits b, bool is_max) {
    if (is_max)
        return (vbits)REAL_NAME(greater)(real(a), real(b)) & (vbits)REAL_NAME(greater)(real(b), real(a));
    return (vbits)REAL_NAME(lesser)(real(a), real(b)) | (vbits)REAL_NAME(lesser)(real(b), real(a));
}

// A quiet NaN loses to the other input. In IEEE mode a signalling one wins, quieted.
INLINE vbits extreme(vbits a, vbits b, bool is_max, uint32_t mode) {
    vbits result = ordered_extreme(a, b, is_max);
    if (!any_bit((vu32)REAL_NAME(unordered)(real(a), real(b))))
        return result;
    result = pick(is_nan(a), b, pick(is_nan(b), a, result));
    if (mode & MODE_IEEE)
        result = pick(is_signalling(a), a | QUIET_BIT, pick(is_signalling(b), b | QUIET_BIT, result));
    return result;
}

INLINE vbits clamped(vbits value, uint32_t mode) {
    vbits one = all(POWER_OF_TWO(0));
    vbits inside = (vbits)REAL_NAME(lesser)(REAL_NAME(greater)(real(value), (vreal){0}), real(one));
    return mode & MODE_DX10_CLAMP ? inside : pick(is_nan(value), value, inside);
}

// An output modifier flushes the denormals of the result's type, and turns -0 into +0.
INLINE vbits output_modified(vbits value, vbits factor, vbits smallest_normal) {
    vbits product = times(value, factor);
    vsigned is_tiny = ((vsigned)magnitude(value) < (vsigned)smallest_normal) |
                      ((vsigned)magnitude(product) < (vsigned)smallest_normal);
    return product & ~(vbits)is_tiny;
}

INLINE vsigned int32_source(vbits value) {
    return (vsigned)(value << (REAL_BITS - 32)) >> (REAL_BITS - 32);
}

// Division scales its inputs by 2^DIVISION_SCALE to keep clear of overflow and denormals. Where it scales
// only one, the flag tells v_div_fmas to scale the quotient back.
enum {
    DIVISION_SCALE = REAL_BITS * 2,
    EXTREME_QUOTIENT = (EXPONENT_BIAS + 1) / 4 * 3,
    TINY_NUMERATOR = FRACTION_BITS + 1, // with the manuals' 23 for f32, the remainder can underflow
};

INLINE vsigned exponent_gap(vbits denominator, vbits numerator) {
    return biased_exponent(numerator) - biased_exponent(denominator);
}

// Whether in every lane both are so near to 1 that the division has no special case.
INLINE bool is_plain_division(vbits denominator, vbits numerator) {
    enum { REACH = (EXPONENT_BIAS + 1) / 4 };
    _Static_assert(2 * REACH <= EXTREME_QUOTIENT && EXPONENT_BIAS - REACH > TINY_NUMERATOR, "none is scaled");
    // From 2^-REACH up to 2^REACH, this leaves the top two bits of the exponent clear.
    vbits offsets = (denominator - POWER_OF_TWO(-REACH)) | (numerator - POWER_OF_TWO(-REACH));
    return !any_bit((vu32)(offsets & (SIGN_BIT >> 1 | SIGN_BIT >> 2)));
}

INLINE vsigned quotient_is_extreme(vbits denominator, vbits numerator) {
    if (is_plain_division(denominator, numerator))
        return (vsigned){0};
    vsigned gap = exponent_gap(denominator, numerator);
    return ~is_zero(denominator) & ~is_zero(numerator) &
           ((gap >= EXTREME_QUOTIENT) | (gap <= -EXTREME_QUOTIENT));
}

INLINE vbits division_input(vbits value, vbits denominator, vbits numerator) {
    if (is_plain_division(denominator, numerator))
        return value;
    vsigned gap = exponent_gap(denominator, numerator);
    vsigned is_denominator = real(value) == real(denominator);
    vsigned huge_quotient = gap >= EXTREME_QUOTIENT;
    vsigned tiny_quotient = gap <= -EXTREME_QUOTIENT;
    vsigned huge_denominator = biased_exponent(denominator) >= 2 * EXPONENT_BIAS - 1;
    vsigned tiny_input = (biased_exponent(denominator) == 0) | (biased_exponent(numerator) <= TINY_NUMERATOR);
    vbits up = pick(tiny_quotient, (vbits)(real(value) == real(numerator)), (vbits)tiny_input);
    up = pick(huge_quotient, (vbits)is_denominator, up & ~(vbits)huge_denominator);
    vsigned down = huge_denominator & (is_denominator | ~tiny_quotient);
    vbits result = times_power(value, ((vsigned)up & DIVISION_SCALE) | (down & -DIVISION_SCALE));
    return pick(is_zero(denominator) | is_zero(numerator), all(DEFAULT_NAN),
                pick(is_nan(value), value, result));
}

// Scaling the rounded sum is wrong where it or the result is denormal or overflows; those lanes are done
// apart.
INLINE vbits fused_and_scaled(vbits a, vbits b, vbits c, vsigned flag) {
    vbits sum = fused(a, b, c);
    if (!any_bit((vu32)flag))
        return sum;
    vsigned down = flag & is_below(c, POWER_OF_TWO(1));
    vsigned scale = (flag & ~down & DIVISION_SCALE) | (down & -DIVISION_SCALE);
    vbits result = times_power(sum, scale);
    vsigned delicate = flag & (is_below(sum, POWER_OF_TWO(DIVISION_SCALE + 1 - EXPONENT_BIAS) + 1) |
                               (down & ~is_below(sum, INFINITY_BITS - 1)));
#ifdef MAKING_STENCILS
    result |= (vbits)delicate; // a stencil cannot call, but a NaN hands the vector to the interpreter
#else
    BY_ELEMENT(result, i,
               delicate[i] ? (real_bits)fma_scaled(a[i], b[i], c[i], REAL_BITS, (int)scale[i]) : result[i]);
#endif
    return result;
}

// An estimate that is not finite means overflow, and a great gap between the exponents means underflow. Both
// are made by a product, which the host rounds as MODE says. An f16 overflows later, when it is narrowed.
INLINE vbits signed_quotient(vbits quotient, vbits denominator, vbits numerator, bool is_half) {
    vbits sign = (denominator ^ numerator) & SIGN_BIT, result = magnitude(quotient) | sign;
    vsigned underflows = exponent_gap(denominator, numerator) < -(EXPONENT_BIAS + FRACTION_BITS);
    vsigned is_outside = underflows | ~is_below(quotient, INFINITY_BITS);
    if (!any_bit((vu32)is_outside))
        return result;
    vbits factor = pick(underflows, all(SMALLEST_NORMAL), all(POWER_OF_TWO(is_half ? 32 : EXPONENT_BIAS)));
    return pick(is_outside, times(factor | sign, factor), result);
}

INLINE vbits division_result(vbits quotient, vbits denominator, vbits numerator, bool is_half) {
    if (is_plain_division(denominator, numerator) && !any_bit((vu32)~is_below(quotient, INFINITY_BITS)))
        return magnitude(quotient) | ((denominator ^ numerator) & SIGN_BIT);
    vbits result = magnitude(signed_quotient(quotient, denominator, numerator, is_half));
    result &= ~(vbits)(is_infinite(denominator) | is_zero(numerator));
    result = pick(is_zero(denominator) | is_infinite(numerator), all(INFINITY_BITS), result);
    result |= (denominator ^ numerator) & SIGN_BIT;
    vsigned invalid =
        (is_zero(denominator) & is_zero(numerator)) | (is_infinite(denominator) & is_infinite(numerator));
    result = pick(is_nan(denominator), denominator | QUIET_BIT, pick(invalid, all(DEFAULT_NAN), result));
    return pick(is_nan(numerator), numerator | QUIET_BIT, result);
}

REALWISE(flush, 1, REAL_RESULT, flushed(a))
REALWISE(clamp, 1, REAL_RESULT | LONG, clamped(a, in->mode))
REALWISE(omod, 3, REAL_RESULT | NAN_1 | LONG, output_modified(a, b, c))
REALWISE(add, 2, REAL_RESULT | NAN_2 | KEEPS_NANS, real(a) + real(b))
REALWISE(mul, 2, REAL_RESULT | NAN_2 | KEEPS_NANS, real(a) * real(b))
REALWISE(fused_mad, 3, REAL_RESULT | NAN_3 | KEEPS_NANS | FUSES | TAKES_SCALARS, fused(a, b, c))
REALWISE(min, 2, REAL_RESULT | LONG, extreme(a, b, false, in->mode))
REALWISE(max, 2, REAL_RESULT | LONG, extreme(a, b, true, in->mode))
REALWISE(to_floor, 1, REAL_RESULT | NAN_1, REAL_NAME(whole_below)(real(a)))
REALWISE(to_ceiling, 1, REAL_RESULT | NAN_1, REAL_NAME(whole_above)(real(a)))
REALWISE(round_to_zero, 1, REAL_RESULT | NAN_1, REAL_NAME(whole_part)(real(a)))
REALWISE(round_to_even, 1, REAL_RESULT | NAN_1, REAL_NAME(whole_nearby)(real(a)))
REALWISE(fract, 1, REAL_RESULT | NAN_1 | LONG, fraction_of(a, POWER_OF_TWO(0) - 1))
REALWISE(load_exponent, 2, REAL_RESULT | NAN_1 | LONG, scaled(a, int32_source(b)))
REALWISE(mantissa, 1, REAL_RESULT | NAN_1 | LONG, mantissa_of(a))
REALWISE(binary_exponent, 1, DWORD | LONG, exponent_of(a))
// gfx6 has a NaN for the mantissa of an infinity, and -1 for the exponent of what is not finite.
REALWISE(mantissa_gfx6, 1, REAL_RESULT | NAN_1 | LONG, pick(is_infinite(a), all(DEFAULT_NAN), mantissa_of(a)))
REALWISE(binary_exponent_gfx6, 1, DWORD | LONG, exponent_of(a) | ~is_below(a, INFINITY_BITS))
BY_GENERATION(frexp_mantissa, mantissa_gfx6, ISA_GFX7, mantissa)
BY_GENERATION(frexp_exponent, binary_exponent_gfx6, ISA_GFX7, binary_exponent)
REALWISE_WITH_MASK(div_scale, 3, REAL_RESULT | MASK | LONG, division_input(a, b, c),
                   quotient_is_extreme(b, c))
REALWISE(div_fmas, 3, REAL_RESULT | TAKES_FLAG | NAN_3 | FUSES | LONG, fused_and_scaled(a, b, c, flag))
REALWISE(div_fixup, 3, REAL_RESULT | LONG, division_result(a, b, c, false))

#endif
