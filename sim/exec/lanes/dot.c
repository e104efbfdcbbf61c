// v_dot2 of f16 and of bf16: two products and an f32.
#include "sim/exec/lanes/aligned_sum.h"

// Before gfx950, the manuals say that every denormal is flushed, but not how the terms are rounded. A NaN's
// payload is dropped, since the sources are not f32.
INLINE vbits flushing_dot(vu32 a, vu32 b, vbits c) {
    vbits sum = flushed(c);
    UNROLLED_FOR (unsigned shift = 0; shift < 32; shift += 16)
        sum = fused(widened_half(flushed_half(a >> shift & 0xffff)),
                    widened_half(flushed_half(b >> shift & 0xffff)), sum);
    return pick(is_nan(sum), all(DEFAULT_NAN & ~SIGN_BIT), flushed(sum));
}

// On gfx950 it is one step of an MFMA, whatever MODE says.
INLINE vbits aligned_dot(vu32 a, vu32 b, vbits c, enum element element, bool uses_reference) {
    int least = 1 - format_of(element).bias;
    vbits x[2] = {widened_element(a, element), widened_element(a >> 16, element)};
    vbits y[2] = {widened_element(b, element), widened_element(b >> 16, element)};
    vu32 top = max_signed(factor_exponent(x[0], least) + factor_exponent(y[0], least),
                          factor_exponent(x[1], least) + factor_exponent(y[1], least));
    vreal alignment = alignment_for(top, ALIGNED_BITS);
    struct fixed_sums sum = {aligned_product(real(x[0]), real(y[0]), alignment) +
                                 aligned_product(real(x[1]), real(y[1]), alignment),
                             top};
    vu32 exponent = adder_exponent(sum, c);
    vbits result = added_to_c(sum, c, exponent, false);
    vsigned unusual = is_unusual_c(c) | is_too_large(exponent) | is_too_small(sum, exponent);
    FOR_EACH_LANE (lane, uses_reference ? low_bits(VECTOR_LANES) : lane_mask_of(unusual))
        result[lane] = matrix_sum(&(struct sum_rule){SUM_ALIGNED, 2, .least_exponents = {least, least}},
                                  (float[]){real(x[0])[lane], real(x[1])[lane]},
                                  (float[]){real(y[0])[lane], real(y[1])[lane]}, NULL, 2, c[lane]);
    return result;
}

LANEWISE(flushing_f16, 3, DWORD | LONG, flushing_dot(a, b, c))
LANEWISE(aligned_f16, 3, DWORD | LONG, aligned_dot(a, b, c, ELEMENT_F16, false))
LANEWISE(aligned_bf16, 3, DWORD | LONG, aligned_dot(a, b, c, ELEMENT_BF16, false))
LANEWISE(reference_f16, 3, DWORD | LONG, aligned_dot(a, b, c, ELEMENT_F16, true))
LANEWISE(reference_bf16, 3, DWORD | LONG, aligned_dot(a, b, c, ELEMENT_BF16, true))
CHOICE(exact_f16, dispatch->avoids_fast_paths, reference_f16, aligned_f16)
CHOICE(dot2_f16, isa_has(dispatch->target, FEATURE_CDNA4), exact_f16, flushing_f16)
CHOICE(dot2_bf16, dispatch->avoids_fast_paths, reference_bf16, aligned_bf16)

enum {
    F16_FLAGS = SEM_NEVER_FLUSHES | SEM_APPROXIMATE | SEM_EXACT_FROM_CDNA4 | SEM_ROUNDS_TO_A_SIDE,
    BF16_FLAGS = SEM_NEVER_FLUSHES | SEM_ROUNDS_TO_NEAREST,
};

static const struct semantics rows[] = {
    SEMANTICS(OP_V_DOT2_F32_F16, dot2_f16, .flags = F16_FLAGS),
    SEMANTICS(OP_V_DOT2C_F32_F16, dot2_f16, .flags = F16_FLAGS),
    SEMANTICS(OP_V_DOT2_F32_BF16, dot2_bf16, .flags = BF16_FLAGS),
    SEMANTICS(OP_V_DOT2C_F32_BF16, dot2_bf16, .flags = BF16_FLAGS),
};

DEFINE_LANE_TABLE(dot, rows);
