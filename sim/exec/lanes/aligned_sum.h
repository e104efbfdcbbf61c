// The fixed-point sums of gfx942 and gfx950, on host vectors. They equal sim/exec/ops/matrix_sum.c as long as
// exponents stay well inside f32's range, where the host's floats can do the scaling. Other lanes are marked
// as unusual, and the caller gives them to that reference.
#ifndef SIM_EXEC_LANES_ALIGNED_SUM_H
#define SIM_EXEC_LANES_ALIGNED_SUM_H

#include "sim/exec/lanes/small_float.h"
#include "sim/exec/ops/matrix_sum.h"

enum {
    ZERO_EXPONENT = -1024, // of a zero factor; it puts a product below any other, whatever the scales
    LOWEST_USUAL_EXPONENT = -50,
    HIGHEST_USUAL_EXPONENT = 90,
    LOWEST_USUAL_C = LOWEST_USUAL_EXPONENT - ALIGNED_BITS,
};

// The numbers `value` * 2^(`exponent` - ALIGNED_BITS). Both are signed, but unusual lanes may wrap.
struct fixed_sums {
    vu32 value, exponent;
};

INLINE vreal two_to(vu32 exponent) {
    return real((exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

INLINE vu32 factor_exponent(vbits factor, int least) {
    vu32 exponent = max_signed((vu32)biased_exponent(factor) - EXPONENT_BIAS, splat((uint32_t)least));
    exponent = pick(is_below(factor, INFINITY_BITS), exponent, splat(NAN_EXPONENT));
    return pick(is_zero(factor), splat((uint32_t)ZERO_EXPONENT), exponent);
}

// What to multiply a run's products by, so that their last kept bit becomes 1. A run too small for this
// leaves no trace beside a usual C.
INLINE vreal alignment_for(vu32 largest_exponent, unsigned kept_bits) {
    return two_to(kept_bits - max_signed(largest_exponent, splat((uint32_t)(2 * LOWEST_USUAL_EXPONENT))));
}

// Factors have at most 11 significant bits, so an f32 holds their product exactly.
INLINE vu32 aligned_product(vreal a, vreal b, vreal alignment) {
    return (vu32) __builtin_convertvector(a * b * alignment, vi32);
}

INLINE vu32 shifted_down(vu32 value, vu32 distance) {
    return (vu32)((vi32)value >> (vi32)min_unsigned(distance, splat(31)));
}

INLINE struct fixed_sums joined_runs(struct fixed_sums one, struct fixed_sums other) {
    vu32 top = max_signed(one.exponent, other.exponent);
    return (struct fixed_sums){
        shifted_down(one.value, top - one.exponent) + shifted_down(other.value, top - other.exponent), top};
}

// Only the C of the first step needs this test: usual steps give no smaller result.
INLINE vsigned is_unusual_c(vbits c) {
    return magnitude(c) - 1 < POWER_OF_TWO(LOWEST_USUAL_C) - 1;
}

// The exponent of the adder below. It keeps C's top bit at 2^29 or lower.
INLINE vu32 adder_exponent(struct fixed_sums sum, vbits c) {
    enum { GUARD_BITS = 5 };
    vu32 c_field = max_unsigned(c << 1 >> (FRACTION_BITS + 1), splat(EXPONENT_BIAS + LOWEST_USUAL_C));
    return max_signed(sum.exponent, c_field - (EXPONENT_BIAS + GUARD_BITS));
}

INLINE vsigned is_too_large(vu32 exponent) {
    return (vi32)exponent > HIGHEST_USUAL_EXPONENT;
}

// Only bf16, xf32 and scales reach so low.
INLINE vsigned is_too_small(struct fixed_sums sum, vu32 exponent) {
    return ((vi32)exponent < LOWEST_USUAL_EXPONENT) & ((vi32)sum.exponent > ZERO_EXPONENT / 2);
}

// Hardware's adder is 40 bits wide, and this one 32. It is exact unless C is so much larger than the products
// that they are shifted. The total then has at least 26 bits, so a sticky bit can stand for what is shifted
// out. `sum.value` must be within MAX_USUAL_SUM, as that of 16 products is.
enum { MAX_USUAL_SUM = 57 << ALIGNED_BITS };

INLINE vbits added_to_c(struct fixed_sums sum, vbits c, vu32 exponent, bool drops_far_c) {
    vreal scaled_c = real(c) * two_to(ALIGNED_BITS - exponent);
    vu32 total = (vu32)integer_below(scaled_c);
    if (drops_far_c)
        total &= (vu32)(real(magnitude((vbits)scaled_c)) >= 0.5F);
    vu32 shift = min_unsigned(exponent - sum.exponent, splat(31));
    total += (vu32)((vi32)sum.value >> (vi32)shift);
    // Hardware keeps three of the lost bits, but no more than 32 significant bits in all. So they count if
    // their top bit, placed as here, is as high as bit 28 and as the total's top bit.
    vu32 lost = sum.value << (shift ^ 31) & INT32_MAX;
    vsigned is_sticky = (vi32)lost > (vi32)((absolute(total) | 1U << 28) & ~lost);
    total = pick(is_sticky, total | 1, total);
    return (vbits)(__builtin_convertvector((vi32)total, vf32) * two_to(exponent - ALIGNED_BITS));
}

#endif
