// The rules of a float format, written once. The including file sets REAL_BITS to 32 or 64.
// Values are passed as their bits.
#ifndef SIM_EXEC_LANES_REAL_H
#define SIM_EXEC_LANES_REAL_H

#include "sim/exec/lanes/lanewise.h"
#include "sim/exec/worker.h"

#if REAL_BITS == 32
typedef vf32 vreal;
typedef vu32 vbits;
typedef vi32 vsigned;
typedef uint32_t real_bits;
#define REAL_NAME(name) name##_f32
#define REAL_RESULT DWORD
#define REALWISE LANEWISE
#define REALWISE_WITH_MASK LANEWISE_WITH_MASK
enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127 };
#else
typedef vf64 vreal;
typedef vu64 vbits;
typedef vi64 vsigned;
typedef uint64_t real_bits;
#define REAL_NAME(name) name##_f64
#define REAL_RESULT QWORD
#define REALWISE LANEWISE64
#define REALWISE_WITH_MASK LANEWISE64_WITH_MASK
enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };
#endif

#define SIGN_BIT ((real_bits)1 << (REAL_BITS - 1))
#define SMALLEST_NORMAL ((real_bits)1 << FRACTION_BITS)
#define QUIET_BIT (SMALLEST_NORMAL >> 1)
#define INFINITY_BITS (SIGN_BIT - SMALLEST_NORMAL)
#define DEFAULT_NAN (SIGN_BIT | INFINITY_BITS | QUIET_BIT)
#define POWER_OF_TWO(exponent) ((real_bits)((exponent) + EXPONENT_BIAS) << FRACTION_BITS)

// Defines an opcode that is `older` on the targets before generation `first`, and `newer` from there on.
#define BY_GENERATION(name, older, first, newer) \
    CHOICE(name, dispatch->target->generation < (first), older, newer)

INLINE vreal real(vbits value) {
    return (vreal)value;
}

INLINE vbits all(real_bits value) {
    return (vbits){0} + value;
}

INLINE vbits pick(vsigned condition, vbits if_set, vbits if_clear) {
    return (vbits)choose((vi32)condition, (vu32)if_set, (vu32)if_clear);
}

INLINE vbits magnitude(vbits value) {
    return value & ~SIGN_BIT;
}

INLINE vsigned is_below(vbits value, real_bits limit) {
    return (vsigned)magnitude(value) < (vsigned)all(limit);
}

INLINE vsigned is_zero(vbits value) {
    return magnitude(value) == 0;
}

INLINE vsigned is_infinite(vbits value) {
    return magnitude(value) == INFINITY_BITS;
}

// Whether it is finite and not zero.
INLINE vsigned has_exponent(vbits value) {
    return ~is_zero(value) & is_below(value, INFINITY_BITS);
}

INLINE vsigned is_nan(vbits value) {
    return REAL_NAME(unordered)(real(value), real(value));
}

INLINE vsigned is_signalling(vbits value) {
    return is_nan(value) & ((value & QUIET_BIT) == 0);
}

INLINE vbits quieted(vbits value) {
    return value | ((vbits)is_nan(value) & QUIET_BIT);
}

INLINE vbits flushed(vbits value) {
#ifdef HOST_HAS_EXPONENT_INSTRUCTIONS
    return REAL_NAME(host_flushed)(real(value));
#else
    return value & ~((vbits)((value & INFINITY_BITS) == 0) >> 1);
#endif
}

INLINE vbits infinity_to_largest(vbits value) {
    return value + (vbits)is_infinite(value);
}

INLINE vsigned biased_exponent(vbits value) {
    return (vsigned)(magnitude(value) >> FRACTION_BITS);
}

INLINE vbits fused(vbits a, vbits b, vbits c) {
    return (vbits)REAL_NAME(fused)(real(a), real(b), real(c));
}

INLINE vbits times(vbits a, vbits b) {
    return (vbits)(real(a) * real(b));
}

INLINE vsigned limited(vsigned value, int low, int high) {
    vbits at_most_high = pick(value > high, all((real_bits)high), (vbits)value);
    return (vsigned)pick(value < low, all((real_bits)low), at_most_high);
}

INLINE vbits times_power(vbits value, vsigned exponent) {
    return times(value, ((vbits)exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

// These are C's ldexp, and the two results of its frexp.
#ifdef HOST_HAS_EXPONENT_INSTRUCTIONS
INLINE vbits scaled(vbits value, vsigned exponent) {
    return REAL_NAME(host_scaled)(real(value), (vbits)exponent);
}

INLINE vbits mantissa_of(vbits value) {
    return REAL_NAME(host_mantissa_of)(real(value));
}

INLINE vsigned exponent_of(vbits value) {
    return (vsigned)REAL_NAME(host_exponent_of)(real(value));
}
#else
// Each step down stays a whole significand above the denormals, so that only the last step can round.
INLINE vbits scaled(vbits value, vsigned exponent) {
    enum { LOWEST = 1 - EXPONENT_BIAS, STEP_DOWN = LOWEST + FRACTION_BITS + 1 };
    if (!any_bit((vu32)((exponent < LOWEST) | (exponent > EXPONENT_BIAS))))
        return times_power(value, exponent);
    for (unsigned i = 0; i < 2; i++) {
        vsigned step = ((exponent > EXPONENT_BIAS) & EXPONENT_BIAS) | ((exponent < LOWEST) & STEP_DOWN);
        value = times_power(value, step);
        exponent -= step;
    }
    return times_power(value, limited(exponent, LOWEST, EXPONENT_BIAS));
}

// How far a denormal is scaled up to become normal.
INLINE vsigned normalising_shift(vbits value) {
    return is_below(value, SMALLEST_NORMAL) & FRACTION_BITS;
}

INLINE vbits mantissa_of(vbits value) {
    vbits normal = times_power(value, normalising_shift(value));
    return pick(has_exponent(value), (normal & ~INFINITY_BITS) | POWER_OF_TWO(-1), value);
}

INLINE vsigned exponent_of(vbits value) {
    vsigned shift = normalising_shift(value);
    return has_exponent(value) & (biased_exponent(times_power(value, shift)) - shift - (EXPONENT_BIAS - 1));
}
#endif

// A tiny negative number would give 1, which hardware turns into the number below it.
INLINE vbits fraction_of(vbits value, real_bits below_one) {
    vbits fraction = (vbits)(real(value) - REAL_NAME(whole_below)(real(value)));
    return pick(real(fraction) > real(all(below_one)), all(below_one), fraction);
}

#endif
