// Floats of 16, 32 and 64 bits for ALU references, under the MODE of the round at hand. Arithmetic is done in
// long double, and rounded here by counting last places.
#ifndef TESTS_SIM_FLOAT_REFERENCE_H
#define TESTS_SIM_FLOAT_REFERENCE_H

#include "tests/sim/alu_cases.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= DBL_MANT_DIG + 2, "rounding to odd needs two spare bits");

// A float with its width, so that a NaN keeps its payload.
struct number {
    uint64_t bits;
    unsigned width;
    bool is_tiny; // an f16 result that is below the normal range if it is rounded to 11 significant bits
};

static inline uint64_t sign_bit(unsigned width) {
    return lane_bit(width - 1);
}

static inline uint64_t quiet_bit(unsigned width) {
    return lane_bit(fraction_width(width) - 1);
}

static inline uint64_t infinity_of(unsigned width) {
    return sign_bit(width) - 2 * quiet_bit(width);
}

static inline struct number number(uint64_t bits, unsigned width) {
    return (struct number){bits & low_bits(width), width, false};
}

static inline struct number default_nan(unsigned width) {
    return number(sign_bit(width) | infinity_of(width) | quiet_bit(width), width);
}

static inline int exponent_field(struct number x) {
    return (int)((x.bits & infinity_of(x.width)) >> fraction_width(x.width));
}

static inline bool is_nan(struct number x) {
    return (x.bits & ~sign_bit(x.width)) > infinity_of(x.width);
}

static inline bool is_signalling(struct number x) {
    return is_nan(x) && !(x.bits & quiet_bit(x.width));
}

static inline long double value(struct number x) {
    unsigned width = fraction_width(x.width);
    int exponent = exponent_field(x);
    long double size = ldexpl((x.bits & low_bits(width)) + (exponent ? lane_bit(width) : 0),
                              (exponent ? exponent : 1) - (int)(exponent_bias(x.width) + width));
    if ((x.bits & infinity_of(x.width)) == infinity_of(x.width))
        size = is_nan(x) ? NAN : INFINITY;
    return x.bits & sign_bit(x.width) ? -size : size;
}

static inline struct number flushed(struct number x) {
    return exponent_field(x) && !x.is_tiny ? x : number(x.bits & sign_bit(x.width), x.width);
}

// A NaN, quieted, with as much of its payload as fits.
static inline struct number quieted_to(struct number x, unsigned width) {
    uint64_t payload = x.bits << (64 - fraction_width(x.width)) >> (64 - fraction_width(width));
    return number(x.bits >> (x.width - 1) << (width - 1) | infinity_of(width) | quiet_bit(width) | payload,
                  width);
}

static inline struct number quieted(struct number x) {
    return is_nan(x) ? quieted_to(x, x.width) : x;
}

// A NaN that passes through arithmetic. Only IEEE mode quiets it, or the loss of all its payload.
static inline struct number passed_to(struct number x, unsigned width) {
    struct number result = quieted_to(x, width);
    if (is_signalling(x) && !(current.mode & MODE_IEEE) && result.bits & (quiet_bit(width) - 1))
        result.bits ^= quiet_bit(width);
    return result;
}

static inline enum rounding rounding_of(unsigned width) {
    return current.mode >> (width == 32 ? MODE_ROUND_F32_SHIFT : MODE_ROUND_F64_SHIFT) & 3;
}

// Before gfx8, f16 has no denormal mode.
static inline bool keeps(unsigned width, unsigned which) {
    return (width == 16 && is_before(ISA_GFX8)) ||
           current.mode >> (width == 32 ? MODE_DENORMAL_F32_SHIFT : MODE_DENORMAL_F64_SHIFT) & which;
}

static inline struct number input(uint64_t bits, unsigned width) {
    return keeps(width, DENORMAL_INPUTS_KEPT) ? number(bits, width) : flushed(number(bits, width));
}

static inline uint64_t output(struct number x) {
    return (keeps(x.width, DENORMAL_OUTPUTS_KEPT) ? x : flushed(x)).bits;
}

static inline long double whole(long double x, enum rounding rounding) {
    return (long double[]){rintl(x), ceill(x), floorl(x), truncl(x)}[rounding];
}

static inline struct number rounded_by(long double x, unsigned width, enum rounding rounding) {
    uint64_t sign = signbit(x) ? sign_bit(width) : 0;
    if (isnan(x))
        return default_nan(width);
    if (isinf(x) || x == 0)
        return number(sign | (x == 0 ? 0 : infinity_of(width)), width);
    int bias = (int)exponent_bias(width);
    int exponent = (int)greater(ilogbl(x), 1 - bias);
    uint64_t steps = (uint64_t)fabsl(whole(ldexpl(x, (int)fraction_width(width) - exponent), rounding));
    wide size = ((wide)(exponent + bias - 1) << fraction_width(width)) + steps;
    bool stays_finite = rounding == ROUND_TOWARD_ZERO || rounding == (sign ? ROUND_UP : ROUND_DOWN) ||
                        (width == 16 && current.mode & MODE_FP16_OVERFLOW);
    struct number result = number(sign | (uint64_t)lesser(size, infinity_of(width) - stays_finite), width);
    result.is_tiny = width == 16 && fabsl(whole(ldexpl(x, 25), rounding)) < 2048;
    return result;
}

static inline struct number rounded(long double x, unsigned width) {
    return rounded_by(x, width, rounding_of(width));
}

static inline struct number converted_by(struct number x, unsigned width, enum rounding rounding) {
    return is_nan(x) ? quieted_to(x, width) : rounded_by(value(x), width, rounding);
}

static inline struct number converted(struct number x, unsigned width) {
    return converted_by(x, width, rounding_of(width));
}

// x * y + z, rounded to odd: rounding that to fewer bits gives what rounding the exact value would.
// `rounding` decides only the sign of a zero.
static inline long double exact_fma(long double x, long double y, long double z, enum rounding rounding) {
    static long double (*volatile const multiply_add)(long double, long double, long double) = fmal;
    fesetround(FE_DOWNWARD);
    long double below = multiply_add(x, y, z);
    fesetround(FE_UPWARD);
    long double above = multiply_add(x, y, z);
    fesetround(FE_TONEAREST);
    if (below == above || isnan(below))
        return rounding == ROUND_DOWN ? below : above;
    int exponent;
    return fmodl(ldexpl(frexpl(below, &exponent), LDBL_MANT_DIG), 2) != 0 ? below : above;
}

// The result of an operation on x, y and z. The first NaN among them wins.
static inline struct number result_of(long double result, struct number x, struct number y, struct number z) {
    struct number first = is_nan(x) ? x : is_nan(y) ? y : z;
    return is_nan(first) ? passed_to(first, x.width) : rounded(result, x.width);
}

static inline struct number unary(long double result, struct number x) {
    return result_of(result, x, x, x);
}

// Zero times infinity makes a new NaN, whatever z is.
static inline struct number fma_result(long double result, struct number x, struct number y,
                                       struct number z) {
    return result_of(result, x, y, isnan(value(x) * value(y)) ? y : z);
}

static inline struct number fused(struct number x, struct number y, struct number z) {
    return fma_result(exact_fma(value(x), value(y), value(z), rounding_of(x.width)), x, y, z);
}

static inline struct number sum(struct number x, int sign, struct number y) {
    y.bits ^= sign < 0 ? sign_bit(y.width) : 0;
    return result_of(exact_fma(1, value(y), value(x), rounding_of(x.width)), x, y, y);
}

static inline struct number product(struct number x, struct number y) {
    long double zero = copysignl(0, value(x) * value(y));
    return result_of(exact_fma(value(x), value(y), zero, ROUND_UP), x, y, y);
}

static inline struct number clamped(struct number x) {
    if (is_nan(x))
        return current.mode & MODE_DX10_CLAMP ? number(0, x.width) : x;
    return value(x) <= 0 ? number(0, x.width) : value(x) > 1 ? rounded(1, x.width) : x;
}

static inline struct number with_omod(struct number x, long double factor) {
    if (current.mode & MODE_IEEE || keeps(x.width, DENORMAL_OUTPUTS_KEPT))
        return x;
    long double scaled = value(flushed(x)) * factor;
    long double smallest_normal = value(number(2 * quiet_bit(x.width), x.width));
    return unary(fabsl(scaled) < smallest_normal ? 0 : scaled, x);
}

// The sources as `width`-bit floats, with the input denormal mode applied.
#define X input(S0, width)
#define Y input(S1, width)
#define Z input(S2, width)

#define FOR_EACH_WIDTH for (unsigned width = is_before(ISA_GFX8) ? 32 : 16; width <= 64; width *= 2)

#endif
