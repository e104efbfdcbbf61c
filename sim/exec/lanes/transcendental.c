// The f32 and f16 functions that hardware only approximates. These are almost correctly rounded, and use no
// math library, so every host gives the same bits.
#define REAL_BITS 32
#include "sim/exec/lanes/approximation.h"
#include "sim/exec/lanes/by_table.h"
#include "sim/exec/lanes/half.h"

#define TWO_PI 6.283185307179586
#define TWO_OVER_LN_2 2.8853900817779268
#define SQRT_HALF_BITS 0x3f3504f3U

// What needs f64 is done twice, for the lower and the upper half of the lanes.
#define LOWER(value) f64_from_half_of(value, false)
#define UPPER(value) f64_from_half_of(value, true)

// Only the sign of an excess counts. The factor keeps a small one from becoming zero.
INLINE vreal sign_of(vf64 lower_excess, vf64 upper_excess) {
    return f32_from_halves(lower_excess * 0x1p700, upper_excess * 0x1p700);
}

// Compiled division needs the nearest reciprocal of a number that is just below a power of two. Hardware
// gives it, so that one is never moved.
INLINE struct estimate reciprocal(vbits value) {
    vreal nearest = 1 / real(value);
    vbits excess = fused(value ^ SIGN_BIT, (vbits)nearest, all(POWER_OF_TWO(0))) ^ (value & SIGN_BIT);
    return (struct estimate){(vbits)nearest, real(excess & ~(vbits)is_just_below_power(value))};
}

INLINE struct estimate square_root_of(vbits value) {
    vreal x = real(value), nearest = root_f32(x);
    return (struct estimate){(vbits)nearest, sign_of(LOWER(x) - LOWER(nearest) * LOWER(nearest),
                                                     UPPER(x) - UPPER(nearest) * UPPER(nearest))};
}

// For a normal number whose half is normal too. This leaves the host's multipliers free.
INLINE vreal halved(vreal value) {
    return real((vbits)value - SMALLEST_NORMAL);
}

// 1 - x * guess^2, in parts that are each exact. `root` is the product x * guess as an f32.
INLINE vf64 root_shortfall(vf64 x, vf64 guess, vf64 root) {
    return 1 - root * guess - (x * guess - root) * guess;
}

// The last Newton step allows for the rounding of its own product, so it takes a guess that is a few places
// off to the nearest number.
INLINE struct estimate reciprocal_root(vbits value) {
    vreal x = real(value), one = real(all(POWER_OF_TWO(0)));
    vreal rough = rough_reciprocal_root_f32(x);
#ifdef HOST_ESTIMATES_ROOTS
    // A step falls a little short. Aiming one place higher puts the closest ties on the right side.
    vreal guess =
        fused_f32(halved(rough), fused_f32(-(x * rough), rough, real(all(POWER_OF_TWO(0) + 1))), rough);
#else
    vreal guess = rough;
#endif
    vreal root = x * guess;
    vreal shortfall = fused_f32(-fused_f32(x, guess, -root), guess, fused_f32(-root, guess, one));
    vbits refined = (vbits)fused_f32(halved(guess), shortfall, guess);
    vreal nearest = real(pick(is_nan((vbits)(x * rough)), (vbits)rough, refined));
    return (struct estimate){(vbits)nearest,
                             sign_of(root_shortfall(LOWER(x), LOWER(nearest), LOWER(x * nearest)),
                                     root_shortfall(UPPER(x), UPPER(nearest), UPPER(x * nearest)))};
}

// The sum of terms[i] * x^i. The even and the odd terms are summed apart, which halves the latency.
INLINE vf64 polynomial(vf64 x, const double *terms, int count) {
    vf64 square = x * x, sums[2];
    sums[(count - 1) % 2] = splat_f64(terms[count - 1]);
    sums[count % 2] = splat_f64(terms[count - 2]);
    _Pragma("GCC unroll 16") for (int i = count - 3; i >= 0; i--) sums[i % 2] =
        multiply_add(sums[i % 2], square, splat_f64(terms[i]));
    return multiply_add(sums[1], x, sums[0]);
}

// The series below have more terms if `is_precise`, which an excess needs.

// 2^x - 1, for x of at most a half.
INLINE vf64 power_series(vf64 x, bool is_precise) {
    // (ln 2)^n / n!, from n = 1.
    static const double terms[] = {0.6931471805599453,     0.24022650695910072,    0.05550410866482158,
                                   0.009618129107628477,   0.0013333558146428443,  0.0001540353039338161,
                                   1.5252733804059841e-05, 1.321548679014431e-06,  1.01780860092397e-07,
                                   7.054911620801123e-09,  4.4455382718708116e-10, 2.5678435993488206e-11,
                                   1.3691488853904128e-12};
    return x * (is_precise ? polynomial(x, terms, 13) : polynomial(x, terms, 10));
}

INLINE struct estimate power_of_two(vbits value, bool is_precise) {
#ifdef HOST_HAS_TABLES
    struct attempt attempt = power_by_table(real(value));
    if (!is_precise && __builtin_expect(attempt.is_certain, true))
        return (struct estimate){.nearest = (vbits)attempt.nearest};
#endif
    vreal limit = real(all(POWER_OF_TWO(7) | QUIET_BIT)); // 192: past both overflow and underflow
    vreal x = lesser_f32(limit, greater_f32(-limit, real(value)));
    vreal whole = whole_nearby_f32(x);
    vf64 lower = power_series(LOWER(x - whole), is_precise),
         upper = power_series(UPPER(x - whole), is_precise);
    vreal significand = f32_from_halves(lower + 1, upper + 1);
    return (struct estimate){(vbits)times_power_of_two(significand, whole),
                             sign_of(lower - (LOWER(significand) - 1), upper - (UPPER(significand) - 1))};
}

// With m near 1 and s = (m - 1) / (m + 1), ln m = 2 (s + s^3/3 + s^5/5 + ...). This gives log2 m.
INLINE vf64 logarithm_series(vf64 m, bool is_precise) {
    static const double terms[] = {TWO_OVER_LN_2,      TWO_OVER_LN_2 / 3,  TWO_OVER_LN_2 / 5,
                                   TWO_OVER_LN_2 / 7,  TWO_OVER_LN_2 / 9,  TWO_OVER_LN_2 / 11,
                                   TWO_OVER_LN_2 / 13, TWO_OVER_LN_2 / 15, TWO_OVER_LN_2 / 17,
                                   TWO_OVER_LN_2 / 19, TWO_OVER_LN_2 / 21};
    vf64 s = (m - 1) / (m + 1);
    return s * (is_precise ? polynomial(s * s, terms, 11) : polynomial(s * s, terms, 8));
}

INLINE struct estimate logarithm(vbits value, bool is_precise) {
#ifdef HOST_HAS_TABLES
    struct attempt attempt = logarithm_by_table(real(value));
    if (!is_precise && __builtin_expect(attempt.is_certain, true))
        return (struct estimate){.nearest = (vbits)attempt.nearest};
#endif
    vi32 exponent = (vi32)(value - SQRT_HALF_BITS) >> FRACTION_BITS;
    vreal significand = real(value - ((vbits)exponent << FRACTION_BITS));
    vreal whole = __builtin_convertvector(exponent, vf32);
    vf64 lower = logarithm_series(LOWER(significand), is_precise);
    vf64 upper = logarithm_series(UPPER(significand), is_precise);
    vreal sum = f32_from_halves(lower + LOWER(whole), upper + UPPER(whole));
    vreal excess = sign_of(lower - (LOWER(sum) - LOWER(whole)), upper - (UPPER(sum) - UPPER(whole)));
    vbits special = pick(is_zero(value), all(SIGN_BIT | INFINITY_BITS), value | (vbits)(real(value) < 0));
    return (struct estimate){pick(value - 1 < INFINITY_BITS - 1, (vbits)sum, special), excess};
}

// One cosine is within an f64's last place of an f32, so the sign of its excess depends on each rounding
// here. This is therefore the same at every level.
INLINE vf64 precise_sine_series(vf64 turns) {
    vf64 angle = turns * TWO_PI, square = angle * angle, sum = splat_f64(1);
    UNROLLED_FOR (int power = 21; power > 1; power -= 2)
        sum = 1 - sum * (square * (1.0 / ((power - 1) * power)));
    return sum * angle;
}

INLINE vf64 sine_series(vf64 turns, bool is_precise) {
    // (2 pi)^n / n! for odd n, with alternating signs.
    static const double terms[] = {6.283185307179586,  -41.34170224039976,  81.60524927607506,
                                   -76.70585975306139, 42.058693944897655,  -15.09464257682299,
                                   3.819952584848282,  -0.7181223017785006, 0.10422916220813984};
    if (is_precise)
        return precise_sine_series(turns);
    return turns * polynomial(turns * turns, terms, 9);
}

// The sine of a quarter turn or less.
INLINE struct estimate small_sine(vf64 lower_turns, vf64 upper_turns, bool is_precise) {
    vf64 lower = sine_series(lower_turns, is_precise), upper = sine_series(upper_turns, is_precise);
    vbits nearest = (vbits)f32_from_halves(lower, upper);
    vbits excess = (vbits)sign_of(lower - LOWER(real(nearest)), upper - UPPER(real(nearest)));
    return (struct estimate){nearest, real(excess)};
}

// Near its peak the sine is too flat for the series to tell the excess, but it gets to 1 only at the peak.
INLINE struct estimate with_flat_peak(struct estimate estimate, vsigned is_at_peak) {
    vbits inward = (estimate.nearest ^ SIGN_BIT) & ~(vbits)is_at_peak;
    estimate.excess =
        real(pick(magnitude(estimate.nearest) == POWER_OF_TWO(0), inward, (vbits)estimate.excess));
    return estimate;
}

// The argument counts whole turns, so reducing it is exact.
INLINE vbits within_half_turn(vbits turns) {
    return (vbits)(real(turns) - whole_nearby_f32(real(turns)));
}

INLINE struct estimate sine(vbits turns, bool is_precise) {
    vbits reduced = within_half_turn(turns), sign = reduced & SIGN_BIT;
    vreal size = real(magnitude(reduced));
    size = lesser_f32(0.5F - size, size);
    struct estimate result = with_flat_peak(small_sine(LOWER(size), UPPER(size), is_precise), size == 0.25F);
    return (struct estimate){pick(size == 0, turns & (vbits)is_zero(turns), result.nearest | sign),
                             real((vbits)result.excess ^ sign)};
}

INLINE struct estimate cosine(vbits turns, bool is_precise) {
    vreal size = real(magnitude(within_half_turn(turns)));
    return with_flat_peak(small_sine(0.25 - LOWER(size), 0.25 - UPPER(size), is_precise),
                          (size == 0) | (size == 0.5F));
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

// Defines an opcode from an expression in `a` and `side`. The usual side gets code of its own, which leaves
// out the excess.
#define FUNCTION(name, shape, value)                                             \
    INLINE vbits name##_on(vbits a, gcnsim_approximation side) {                 \
        return value;                                                            \
    }                                                                            \
    LANEWISE(name##_nearest, 1, DWORD | NAN_1 | KEEPS_NANS | (shape),            \
             name##_on(a, GCNSIM_APPROXIMATE_NEAREST))                           \
    LANEWISE(name##_aside, 1, DWORD | NAN_1 | LONG, name##_on(a, in->immediate)) \
    CHOICE(name, dispatch->approximation == GCNSIM_APPROXIMATE_NEAREST, name##_nearest, name##_aside)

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

enum { BY_MODE = SEM_APPROXIMATE | SEM_FUNCTION, IGNORES_MODE = BY_MODE | SEM_NEVER_FLUSHES };

static const struct semantics rows[] = {
    SEMANTICS(OP_V_RCP_F32, rcp, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_RCP_IFLAG_F32, rcp, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_RSQ_F32, rsq, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_SQRT_F32, square_root, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_EXP_F32, exp_base_2, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_LOG_F32, log_base_2, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_EXP_LEGACY_F32, exp_base_2, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_LOG_LEGACY_F32, log_base_2, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_SIN_F32, sin_turns, .flags = BY_MODE),
    SEMANTICS(OP_V_COS_F32, cos_turns, .flags = BY_MODE),
    SEMANTICS(OP_V_RCP_CLAMP_F32, rcp_clamp, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_RSQ_CLAMP_F32, rsq_clamp, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_LOG_CLAMP_F32, log_clamp, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_RCP_LEGACY_F32, rcp_legacy, .flags = IGNORES_MODE),
    SEMANTICS(OP_V_RSQ_LEGACY_F32, rsq_legacy, .flags = IGNORES_MODE),

    SEMANTICS(OP_V_RCP_F16, rcp_half, .flags = BY_MODE),
    SEMANTICS(OP_V_RSQ_F16, rsq_half, .flags = BY_MODE),
    SEMANTICS(OP_V_SQRT_F16, sqrt_half, .flags = BY_MODE),
    SEMANTICS(OP_V_EXP_F16, exp_half, .flags = BY_MODE),
    SEMANTICS(OP_V_LOG_F16, log_half, .flags = BY_MODE),
    SEMANTICS(OP_V_SIN_F16, sin_half, .flags = BY_MODE),
    SEMANTICS(OP_V_COS_F16, cos_half, .flags = BY_MODE),
};

DEFINE_LANE_TABLE(transcendental, rows);
