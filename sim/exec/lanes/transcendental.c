// The f32 and f16 functions that hardware only approximates. These are almost correctly rounded, and use no
// math library, so every host gives the same bits.
#define REAL_BITS 32
#include "sim/exec/lanes/approximation.h"
#include "sim/exec/lanes/half.h"

#define LN_2 0.6931471805599453
#define TWO_PI 6.283185307179586
#define SQRT_HALF_BITS 0x3f3504f3U

#define WIDEN(value) __builtin_convertvector(value, vf64x2)
#define NARROW(value) ((vbits) __builtin_convertvector(value, vf32))

// Only the sign of an excess counts. The factor keeps a small one from becoming zero.
INLINE vreal sign_of(vf64x2 excess) {
    return real(NARROW(excess * 0x1p700));
}

// Compiled division needs the nearest reciprocal of a number that is just below a power of two. Hardware
// gives it, so that one is never moved.
INLINE struct estimate reciprocal(vbits value) {
    vreal nearest = 1 / real(value);
    vreal excess = sign_of((1 - WIDEN(real(value)) * WIDEN(nearest)) * WIDEN(nearest));
    return (struct estimate){(vbits)nearest, real((vbits)excess & ~(vbits)is_just_below_power(value))};
}

INLINE struct estimate square_root_of(vbits value) {
    vreal nearest = root_f32(real(value));
    return (struct estimate){(vbits)nearest, sign_of(WIDEN(real(value)) - WIDEN(nearest) * WIDEN(nearest))};
}

// Root and division each round, so one Newton step takes their error out again.
INLINE struct estimate reciprocal_root(vbits value) {
    vreal guess = 1 / root_f32(real(value));
    vreal root = real(value) * guess;
    vreal root_error = fused_f32(real(value), guess, -root);
    vreal shortfall = fused_f32(-root_error, guess, fused_f32(-root, guess, (vreal){0} + 1));
    vbits refined = (vbits)fused_f32(guess * 0.5F, shortfall, guess);
    vreal nearest = real(pick(is_nan(refined), (vbits)guess, refined));
    // 1 - value * nearest^2, in parts that are each exact.
    vf64x2 product = WIDEN(real(value)) * WIDEN(nearest), upper = WIDEN(real(value) * nearest);
    return (struct estimate){(vbits)nearest,
                             sign_of(1 - upper * WIDEN(nearest) - (product - upper) * WIDEN(nearest))};
}

// The series below have more terms if `is_precise`, which an excess needs.

INLINE struct estimate power_of_two(vbits value, bool is_precise) {
    vbits limit = all(POWER_OF_TWO(7) | QUIET_BIT); // 192: past both overflow and underflow
    vreal x = real(min_unsigned(magnitude(value), limit) | (value & SIGN_BIT));
    vreal whole = whole_nearby_f32(x);
    vf64x2 t = WIDEN(x - whole) * LN_2;
    int terms = is_precise ? 13 : 10;
    vf64x2 rest = t * (1.0 / terms);
    UNROLLED_FOR (int term = terms - 1; term > 0; term--)
        rest = (rest + 1) * (t * (1.0 / term));
    vreal significand = real(NARROW(rest + 1));
    // In two halves, each of which is a normal f32.
    vi32 exponent = __builtin_convertvector(whole, vi32);
    vreal first = real((vbits)((exponent >> 1) + EXPONENT_BIAS) << FRACTION_BITS);
    vreal second = real((vbits)(exponent - (exponent >> 1) + EXPONENT_BIAS) << FRACTION_BITS);
    return (struct estimate){(vbits)(significand * first * second) | (vbits)is_nan(value),
                             sign_of(rest - (WIDEN(significand) - 1))};
}

// With the significand m near 1 and s = (m - 1) / (m + 1), ln m = 2 (s + s^3/3 + s^5/5 + ...).
INLINE struct estimate logarithm(vbits value, bool is_precise) {
    vi32 exponent = (vi32)(value - SQRT_HALF_BITS) >> FRACTION_BITS;
    vf64x2 significand = WIDEN(real(value - ((vbits)exponent << FRACTION_BITS)));
    vf64x2 s = (significand - 1) / (significand + 1);
    vf64x2 square = s * s;
    int last_power = is_precise ? 21 : 15;
    vf64x2 sum = square * (1.0 / last_power) + 1.0 / (last_power - 2);
    UNROLLED_FOR (int power = last_power - 4; power > 0; power -= 2)
        sum = sum * square + 1.0 / power;
    // By way of f32, since GCC 12 crashes on the direct conversion with AVX-512 at -O0.
    vf64x2 whole = WIDEN(__builtin_convertvector(exponent, vf32));
    vf64x2 fraction = sum * s * (2 / LN_2);
    vbits nearest = NARROW(fraction + whole);
    vreal excess = sign_of(fraction - (WIDEN(real(nearest)) - whole));
    nearest = pick(is_below(value, INFINITY_BITS), nearest, value) | (vbits)(real(value) < 0);
    return (struct estimate){pick(is_zero(value), all(SIGN_BIT | INFINITY_BITS), nearest), excess};
}

// The sine of a quarter turn or less, given as the sum of two parts.
INLINE struct estimate sine_series(vreal turns, vreal more_turns, bool is_precise) {
    vf64x2 angle = (WIDEN(turns) + WIDEN(more_turns)) * TWO_PI;
    vf64x2 square = angle * angle;
    int last_power = is_precise ? 21 : 17;
    vf64x2 sum = 1 - square * (1.0 / ((last_power - 1) * last_power));
    UNROLLED_FOR (int power = last_power - 2; power > 1; power -= 2)
        sum = 1 - sum * (square * (1.0 / ((power - 1) * power)));
    vbits nearest = NARROW(sum * angle);
    // Near its peak the sine is too flat for the series to tell, but it gets to 1 only at a quarter turn.
    vsigned is_peak = magnitude(nearest) == POWER_OF_TWO(0);
    vsigned is_quarter = (more_turns - 0.25F + turns == 0) | (more_turns + 0.25F + turns == 0);
    vbits excess = (vbits)sign_of(sum * angle - WIDEN(real(nearest)));
    return (struct estimate){nearest, real(pick(is_peak, (nearest ^ SIGN_BIT) & ~(vbits)is_quarter, excess))};
}

// The argument counts whole turns, so reducing it is exact.
INLINE vbits within_half_turn(vbits turns) {
    return (vbits)(real(turns) - whole_nearby_f32(real(turns)));
}

INLINE struct estimate sine(vbits turns, bool is_precise) {
    vbits reduced = within_half_turn(turns), sign = reduced & SIGN_BIT;
    vreal size = real(magnitude(reduced));
    struct estimate result =
        sine_series(real(pick(size > 0.25F, (vbits)(0.5F - size), (vbits)size)), (vreal){0}, is_precise);
    return (struct estimate){
        pick(is_zero(result.nearest), turns & (vbits)is_zero(turns), result.nearest | sign),
        real((vbits)result.excess ^ sign)};
}

INLINE struct estimate cosine(vbits turns, bool is_precise) {
    return sine_series(-real(magnitude(within_half_turn(turns))), (vreal){0} + 0.25F, is_precise);
}

// Before gfx9, an argument of more than 256 turns is treated as zero.
INLINE vbits within_old_domain(vbits turns) {
    return turns & (vbits)(is_below(turns, POWER_OF_TWO(8) + 1) | ~is_below(turns, INFINITY_BITS));
}

// Far enough to leave f16's range on either side, but not f32's.
INLINE vbits within_half_range(vbits exponent) {
    vbits limit = (vbits)((vreal){0} + (float)HALF_EXCESSIVE_EXPONENT);
    vsigned is_beyond = (real(magnitude(exponent)) > real(limit)) & ~is_infinite(exponent);
    return pick(is_beyond, limit | (exponent & SIGN_BIT), exponent);
}

// With FP16_OVFL, the infinity that an argument of zero gives counts as an overflow.
INLINE struct estimate with_finite_pole(struct estimate estimate, vbits argument, uint32_t mode) {
    if (mode & MODE_FP16_OVERFLOW)
        estimate.nearest = pick(is_zero(argument), infinity_to_largest(estimate.nearest), estimate.nearest);
    return estimate;
}

// Gives an f32 from which rounding to nearest makes the right f16. Moving an inexact result to its odd
// neighbour keeps it from being rounded twice.
INLINE vbits for_half(struct estimate estimate, gcnsim_approximation approximation) {
    vsigned is_moved = has_exponent(estimate.nearest) & (magnitude(estimate.nearest) < INFINITY_BITS - 1);
    vsigned is_inward = (vsigned)(estimate.nearest ^ (vbits)estimate.excess) >> 31;
    vsigned is_inexact = is_moved & ((estimate.excess < 0) | (estimate.excess > 0));
    vbits odd = pick(is_inexact, (estimate.nearest + (vbits)is_inward) | 1, estimate.nearest);
    if (approximation == GCNSIM_APPROXIMATE_NEAREST)
        return odd;
    vreal last_place =
        real(max_unsigned(odd & INFINITY_BITS, all(POWER_OF_TWO(HALF_LOWEST_EXPONENT)))) * 0x1p-10F;
    vreal places = real(odd) / last_place;
    places = approximation == GCNSIM_APPROXIMATE_LOW ? whole_below_f32(places) : whole_above_f32(places);
    return pick(is_moved, (vbits)(places * last_place), odd);
}

INLINE vbits infinity_to_zero(vbits value) {
    return pick(is_infinite(value), value & SIGN_BIT, value);
}

// Defines a handler from an expression in `a` and `side`. The usual side gets code of its own, which leaves
// out the excess.
#define FUNCTION(name, shape, value)                                                               \
    INLINE vbits name##_on(vbits a, gcnsim_approximation side) {                                   \
        return value;                                                                              \
    }                                                                                              \
    LANEWISE(name##_nearest, 1, DWORD | NAN_1 | (shape), name##_on(a, GCNSIM_APPROXIMATE_NEAREST)) \
    LANEWISE(name##_aside, 1, DWORD | NAN_1 | LONG, name##_on(a, in->immediate))                   \
    static struct op *name(struct wave *wave, struct op *op) {                                     \
        return (op->immediate ? name##_aside : name##_nearest)(wave, op);                          \
    }

#define HALF_FUNCTION(name, estimate) \
    LANEWISE(name, 1, DWORD | NAN_1 | LONG, for_half(estimate, in->immediate))

INLINE vbits on_side(struct estimate estimate, gcnsim_approximation side) {
    return side == GCNSIM_APPROXIMATE_NEAREST ? estimate.nearest : neighbour(estimate, side, 1);
}

// These flush denormals whatever MODE says.
FUNCTION(rcp, 0, flushed(on_side(reciprocal(flushed(a)), side)))
FUNCTION(rsq, 0, on_side(reciprocal_root(flushed(a)), side))
FUNCTION(square_root, 0, on_side(square_root_of(flushed(a)), side))
FUNCTION(exp_base_2, LONG, flushed(on_side(power_of_two(flushed(a), side), side)))
FUNCTION(log_base_2, LONG, on_side(logarithm(flushed(a), side), side))

FUNCTION(sin_anywhere, LONG, on_side(sine(a, side), side))
FUNCTION(cos_anywhere, LONG, on_side(cosine(a, side), side))
FUNCTION(sin_near_zero, LONG, sin_anywhere_on(within_old_domain(a), side))
FUNCTION(cos_near_zero, LONG, cos_anywhere_on(within_old_domain(a), side))
BY_GENERATION(sin_turns, sin_near_zero, ISA_GFX9, sin_anywhere)
BY_GENERATION(cos_turns, cos_near_zero, ISA_GFX9, cos_anywhere)

// gfx6 and gfx7 have forms that never give an infinity.
FUNCTION(rcp_clamp, LONG, infinity_to_largest(rcp_on(a, side)))
FUNCTION(rsq_clamp, LONG, infinity_to_largest(rsq_on(a, side)))
FUNCTION(log_clamp, LONG, infinity_to_largest(log_base_2_on(a, side)))
FUNCTION(rcp_legacy, LONG, infinity_to_zero(rcp_on(a, side)))
FUNCTION(rsq_legacy, LONG, infinity_to_zero(rsq_on(a, side)))

// Compilers use each of these two alone where IEEE's result is due, so they have no other side.
LANEWISE(rcp_half, 1, DWORD | NAN_1 | LONG,
         for_half(with_finite_pole(reciprocal(a), a, in->mode), GCNSIM_APPROXIMATE_NEAREST))
LANEWISE(sqrt_half, 1, DWORD | NAN_1 | LONG, for_half(square_root_of(a), GCNSIM_APPROXIMATE_NEAREST))

HALF_FUNCTION(rsq_half, with_finite_pole(reciprocal_root(a), a, in->mode))
HALF_FUNCTION(exp_half, power_of_two(within_half_range(a), true))
HALF_FUNCTION(log_half, with_finite_pole(logarithm(a, true), a, in->mode))
HALF_FUNCTION(sin_half_anywhere, sine(a, true))
HALF_FUNCTION(cos_half_anywhere, cosine(a, true))
HALF_FUNCTION(sin_half_near_zero, sine(within_old_domain(a), true))
HALF_FUNCTION(cos_half_near_zero, cosine(within_old_domain(a), true))
BY_GENERATION(sin_half, sin_half_near_zero, ISA_GFX9, sin_half_anywhere)
BY_GENERATION(cos_half, cos_half_near_zero, ISA_GFX9, cos_half_anywhere)

enum { BY_MODE = SEM_APPROXIMATE | SEM_FUNCTION, FLUSHING = BY_MODE | SEM_NEVER_FLUSHES };

static const struct semantics rows[] = {
    SEMANTICS(OP_V_RCP_F32, rcp, .flags = FLUSHING),
    SEMANTICS(OP_V_RCP_IFLAG_F32, rcp, .flags = FLUSHING),
    SEMANTICS(OP_V_RSQ_F32, rsq, .flags = FLUSHING),
    SEMANTICS(OP_V_SQRT_F32, square_root, .flags = FLUSHING),
    SEMANTICS(OP_V_EXP_F32, exp_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_LOG_F32, log_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_EXP_LEGACY_F32, exp_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_LOG_LEGACY_F32, log_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_SIN_F32, sin_turns, .flags = BY_MODE),
    SEMANTICS(OP_V_COS_F32, cos_turns, .flags = BY_MODE),
    SEMANTICS(OP_V_RCP_CLAMP_F32, rcp_clamp, .flags = FLUSHING),
    SEMANTICS(OP_V_RSQ_CLAMP_F32, rsq_clamp, .flags = FLUSHING),
    SEMANTICS(OP_V_LOG_CLAMP_F32, log_clamp, .flags = FLUSHING),
    SEMANTICS(OP_V_RCP_LEGACY_F32, rcp_legacy, .flags = FLUSHING),
    SEMANTICS(OP_V_RSQ_LEGACY_F32, rsq_legacy, .flags = FLUSHING),

    SEMANTICS(OP_V_RCP_F16, rcp_half, .flags = BY_MODE),
    SEMANTICS(OP_V_RSQ_F16, rsq_half, .flags = BY_MODE),
    SEMANTICS(OP_V_SQRT_F16, sqrt_half, .flags = BY_MODE),
    SEMANTICS(OP_V_EXP_F16, exp_half, .flags = BY_MODE),
    SEMANTICS(OP_V_LOG_F16, log_half, .flags = BY_MODE),
    SEMANTICS(OP_V_SIN_F16, sin_half, .flags = BY_MODE),
    SEMANTICS(OP_V_COS_F16, cos_half, .flags = BY_MODE),
};

DEFINE_LANE_TABLE(transcendental, rows);
