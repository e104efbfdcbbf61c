// The f32 and f16 functions that hardware only approximates. These are almost correctly rounded, and use no
// math library, so every host gives the same bits.
#define REAL_BITS 32
#include "sim/exec/lanes/half.h"

#define LN_2 0.6931471805599453
#define TWO_PI 6.283185307179586
#define SQRT_HALF_BITS 0x3f3504f3U

#define WIDEN(value) __builtin_convertvector(value, vf64x2)
#define NARROW(value) ((vbits) __builtin_convertvector(value, vf32))

INLINE vbits reciprocal(vbits value) {
    return flushed((vbits)(1 / real(value)));
}

// Root and division each round, so one Newton step takes their error out again.
INLINE vbits reciprocal_root(vbits value) {
    vreal guess = 1 / root_f32(real(value));
    vreal root = real(value) * guess;
    vreal root_error = fused_f32(real(value), guess, -root);
    vreal shortfall = fused_f32(-root_error, guess, fused_f32(-root, guess, (vreal){0} + 1));
    vbits refined = (vbits)fused_f32(guess * 0.5F, shortfall, guess);
    return pick(is_nan(refined), (vbits)guess, refined);
}

INLINE vbits power_of_two(vbits value) {
    vbits limit = all(POWER_OF_TWO(7) | QUIET_BIT); // 192: past both overflow and underflow
    vreal x = real(min_unsigned(magnitude(value), limit) | (value & SIGN_BIT));
    vreal whole = whole_nearby_f32(x);
    vf64x2 t = WIDEN(x - whole) * LN_2;
    vf64x2 sum = t * (1.0 / 10) + 1;
    UNROLLED_FOR (int term = 9; term > 0; term--)
        sum = sum * (t * (1.0 / term)) + 1;
    // In two halves, each of which is a normal f32.
    vi32 exponent = __builtin_convertvector(whole, vi32);
    vreal first = real((vbits)((exponent >> 1) + EXPONENT_BIAS) << FRACTION_BITS);
    vreal second = real((vbits)(exponent - (exponent >> 1) + EXPONENT_BIAS) << FRACTION_BITS);
    return (vbits)(real(NARROW(sum)) * first * second) | (vbits)is_nan(value);
}

// With the significand m near 1 and s = (m - 1) / (m + 1), ln m = 2 (s + s^3/3 + s^5/5 + ...).
INLINE vbits logarithm(vbits value) {
    vi32 exponent = (vi32)(value - SQRT_HALF_BITS) >> FRACTION_BITS;
    vf64x2 significand = WIDEN(real(value - ((vbits)exponent << FRACTION_BITS)));
    vf64x2 s = (significand - 1) / (significand + 1);
    vf64x2 square = s * s;
    vf64x2 sum = square * (1.0 / 15) + 1.0 / 13;
    UNROLLED_FOR (int power = 11; power > 0; power -= 2)
        sum = sum * square + 1.0 / power;
    // By way of f32, since GCC 12 crashes on the direct conversion with AVX-512 at -O0.
    vf64x2 whole = WIDEN(__builtin_convertvector(exponent, vf32));
    vbits result = NARROW(sum * s * (2 / LN_2) + whole);
    result = pick(is_below(value, INFINITY_BITS), result, value) | (vbits)(real(value) < 0);
    return pick(is_zero(value), all(SIGN_BIT | INFINITY_BITS), result);
}

// The sine of a quarter turn or less, given as the sum of two parts.
INLINE vbits sine_series(vreal turns, vreal more_turns) {
    vf64x2 angle = (WIDEN(turns) + WIDEN(more_turns)) * TWO_PI;
    vf64x2 square = angle * angle;
    vf64x2 sum = 1 - square * (1.0 / (16 * 17));
    UNROLLED_FOR (int power = 15; power > 1; power -= 2)
        sum = 1 - sum * (square * (1.0 / ((power - 1) * power)));
    return NARROW(sum * angle);
}

// The argument counts whole turns, so reducing it is exact.
INLINE vbits within_half_turn(vbits turns) {
    return (vbits)(real(turns) - whole_nearby_f32(real(turns)));
}

INLINE vbits sine(vbits turns) {
    vbits reduced = within_half_turn(turns);
    vreal size = real(magnitude(reduced));
    vbits result = sine_series(real(pick(size > 0.25F, (vbits)(0.5F - size), (vbits)size)), (vreal){0});
    return pick(is_zero(result), turns & (vbits)is_zero(turns), result | (reduced & SIGN_BIT));
}

INLINE vbits cosine(vbits turns) {
    return sine_series(-real(magnitude(within_half_turn(turns))), (vreal){0} + 0.25F);
}

// Before gfx9, an argument of more than 256 turns is treated as zero.
INLINE vbits within_old_domain(vbits turns) {
    return turns & (vbits)(is_below(turns, POWER_OF_TWO(8) + 1) | ~is_below(turns, INFINITY_BITS));
}

INLINE vbits within_half_range(vbits exponent) {
    vreal limit = (vreal){0} + (float)HALF_EXCESSIVE_EXPONENT;
    return pick((real(exponent) > limit) & ~is_infinite(exponent), (vbits)limit, exponent);
}

INLINE vbits infinity_to_zero(vbits value) {
    return pick(is_infinite(value), value & SIGN_BIT, value);
}

// The f32 forms flush denormals whatever MODE says. No f16 is denormal as an f32.
LANEWISE(rcp, 1, DWORD | NAN_1, reciprocal(flushed(a)))
LANEWISE(rsq, 1, DWORD | NAN_1, reciprocal_root(flushed(a)))
LANEWISE(square_root, 1, DWORD | NAN_1, root_f32(real(flushed(a))))
LANEWISE(exp_base_2, 1, DWORD | NAN_1 | LONG, flushed(power_of_two(a)))
LANEWISE(log_base_2, 1, DWORD | NAN_1 | LONG, logarithm(flushed(a)))

LANEWISE(exp_half, 1, DWORD | NAN_1 | LONG, power_of_two(within_half_range(a)))
LANEWISE(sin_anywhere, 1, DWORD | NAN_1 | LONG, sine(a))
LANEWISE(cos_anywhere, 1, DWORD | NAN_1 | LONG, cosine(a))
LANEWISE(sin_near_zero, 1, DWORD | NAN_1 | LONG, sine(within_old_domain(a)))
LANEWISE(cos_near_zero, 1, DWORD | NAN_1 | LONG, cosine(within_old_domain(a)))
BY_GENERATION(sin_turns, sin_near_zero, ISA_GFX9, sin_anywhere)
BY_GENERATION(cos_turns, cos_near_zero, ISA_GFX9, cos_anywhere)

// gfx6 and gfx7 have forms that never give an infinity.
LANEWISE(rcp_clamp, 1, DWORD | NAN_1 | LONG, infinity_to_largest(reciprocal(flushed(a))))
LANEWISE(rsq_clamp, 1, DWORD | NAN_1 | LONG, infinity_to_largest(reciprocal_root(flushed(a))))
LANEWISE(log_clamp, 1, DWORD | NAN_1 | LONG, infinity_to_largest(logarithm(flushed(a))))
LANEWISE(rcp_legacy, 1, DWORD | NAN_1 | LONG, infinity_to_zero(reciprocal(flushed(a))))
LANEWISE(rsq_legacy, 1, DWORD | NAN_1 | LONG, infinity_to_zero(reciprocal_root(flushed(a))))

enum { FLUSHING = SEM_APPROXIMATE | SEM_NEVER_FLUSHES };

static const struct semantics rows[] = {
    SEMANTICS(OP_V_RCP_F32, rcp, .flags = FLUSHING),
    SEMANTICS(OP_V_RCP_IFLAG_F32, rcp, .flags = FLUSHING),
    SEMANTICS(OP_V_RSQ_F32, rsq, .flags = FLUSHING),
    SEMANTICS(OP_V_SQRT_F32, square_root, .flags = FLUSHING),
    SEMANTICS(OP_V_EXP_F32, exp_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_LOG_F32, log_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_EXP_LEGACY_F32, exp_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_LOG_LEGACY_F32, log_base_2, .flags = FLUSHING),
    SEMANTICS(OP_V_SIN_F32, sin_turns, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_COS_F32, cos_turns, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_RCP_CLAMP_F32, rcp_clamp, .flags = FLUSHING),
    SEMANTICS(OP_V_RSQ_CLAMP_F32, rsq_clamp, .flags = FLUSHING),
    SEMANTICS(OP_V_LOG_CLAMP_F32, log_clamp, .flags = FLUSHING),
    SEMANTICS(OP_V_RCP_LEGACY_F32, rcp_legacy, .flags = FLUSHING),
    SEMANTICS(OP_V_RSQ_LEGACY_F32, rsq_legacy, .flags = FLUSHING),

    SEMANTICS(OP_V_RCP_F16, rcp, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_RSQ_F16, rsq, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_SQRT_F16, square_root, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_EXP_F16, exp_half, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_LOG_F16, log_base_2, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_SIN_F16, sin_turns, .flags = SEM_APPROXIMATE),
    SEMANTICS(OP_V_COS_F16, cos_turns, .flags = SEM_APPROXIMATE),
};

DEFINE_LANE_TABLE(transcendental, rows);
