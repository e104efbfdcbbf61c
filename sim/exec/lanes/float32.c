// f32 arithmetic. f16 uses the same handlers, since f32 has enough bits that rounding twice does no harm;
// only a fused product needs care.
#define REAL_BITS 32
#include "sim/exec/lanes/half.h"
#include "sim/exec/lanes/real_operations.h"

// By DX9's rule, zero times anything is zero.
INLINE vbits legacy_product(vbits a, vbits b) {
    return times(a, b) & ~(vbits)(is_zero(a) | is_zero(b));
}

INLINE vbits flushed_sum(vbits a, vbits b) {
    return flushed((vbits)(real(flushed(a)) + real(flushed(b))));
}

INLINE vreal unfused_half(vbits a, vbits b, vbits c) {
    return real(rounded_to_half(flushed_before_narrowing(times(a, b)))) + real(c);
}

// The product of two f16 is exact in f32. An inexact sum is moved to its odd neighbour, so that rounding it
// to f16 gives what rounding the exact sum would. A directed rounding mode can be applied twice as it is.
INLINE vbits fused_half(vbits a, vbits b, vbits c, uint32_t mode) {
    vreal product = real(a) * real(b);
    vreal sum = product + real(c);
    if ((mode >> MODE_ROUND_F64_SHIFT & 3) != ROUND_NEAREST_EVEN)
        return (vbits)sum;
    vreal part = sum - product;
    vreal error = (product - (sum - part)) + (real(c) - part);
    vsigned is_inexact = (error < 0) | (error > 0);
    vbits truncated = (vbits)sum + (vbits)((vsigned)((vbits)sum ^ (vbits)error) >> 31);
    return pick(is_inexact, truncated | 1, (vbits)sum);
}

INLINE vbits extreme3(vbits a, vbits b, vbits c, bool is_max, uint32_t mode) {
    return extreme(extreme(a, b, is_max, mode), c, is_max, mode);
}

// The manuals compare the sources with the largest as numbers, so that -0 equals +0. gfx950 ranks them.
INLINE vbits median(vbits a, vbits b, vbits c, uint32_t mode, bool ranks_zeros) {
    vbits largest = ordered_extreme(ordered_extreme(a, b, true), c, true);
    vsigned is_first = ranks_zeros ? largest == a : real(largest) == real(a);
    vsigned is_second = ranks_zeros ? largest == b : real(largest) == real(b);
    vbits result = ordered_extreme(pick(is_first, b, a), pick(is_first | is_second, c, b), true);
    vsigned has_nan = unordered_f32(real(a), real(b)) | is_nan(c);
    return any_bit((vu32)has_nan) ? pick(has_nan, extreme3(a, b, c, false, mode), result) : result;
}

// IEEE 754-2019's minimum and maximum: a NaN wins, and is quieted whatever MODE says.
INLINE vbits strict_extreme3(vbits a, vbits b, vbits c, bool is_max) {
    vbits result = ordered_extreme(ordered_extreme(a, b, is_max), c, is_max);
    return quieted(pick(is_nan(a), a, pick(is_nan(b), b, pick(is_nan(c), c, result))));
}

LANEWISE(div_fixup_half, 3, DWORD | LONG, division_result(a, b, c, true))
LANEWISE(sub, 2, DWORD | NAN_2 | KEEPS_NANS | SUBTRACTS, real(a) - real(b))
LANEWISE(mul_legacy, 2, DWORD | NAN_2, legacy_product(a, b))
LANEWISE(mad, 3, DWORD | NAN_3 | KEEPS_NANS | TAKES_SCALARS, flushed_sum(times(flushed(a), flushed(b)), c))
LANEWISE(mad_legacy, 3, DWORD | NAN_3 | LONG, flushed_sum(legacy_product(flushed(a), flushed(b)), c))
LANEWISE(mad_half, 3, DWORD | NAN_3 | LONG, unfused_half(a, b, c))
LANEWISE(fma_half, 3, DWORD | NAN_3 | FUSES | LONG, fused_half(a, b, c, in->mode))
LANEWISE(fract_half, 1, DWORD | NAN_1 | LONG, fraction_of(a, POWER_OF_TWO(0) - (1U << HALF_MISSING_BITS)))
LANEWISE(load_exponent_half, 2, DWORD | NAN_1 | LONG,
         times_power(a, limited((vsigned)b, -HALF_EXCESSIVE_EXPONENT, HALF_EXCESSIVE_EXPONENT)))
LANEWISE(min3, 3, DWORD | LONG, extreme3(a, b, c, false, in->mode))
LANEWISE(max3, 3, DWORD | LONG, extreme3(a, b, c, true, in->mode))
LANEWISE(med3_by_value, 3, DWORD | LONG, median(a, b, c, in->mode, false))
LANEWISE(med3_by_rank, 3, DWORD | LONG, median(a, b, c, in->mode, true))
LANEWISE(minimum3, 3, DWORD | LONG, strict_extreme3(a, b, c, false))
LANEWISE(maximum3, 3, DWORD | LONG, strict_extreme3(a, b, c, true))
LANEWISE(min_legacy, 2, DWORD, pick(real(a) < real(b), a, b))
LANEWISE(max_legacy, 2, DWORD, pick(real(a) >= real(b), a, b))
CHOICE(med3, isa_has(dispatch->target, FEATURE_CDNA4), med3_by_rank, med3_by_value)

static const struct semantics rows[] = {
    SEMANTICS(MICRO_FLUSH_F32, flush),
    SEMANTICS(MICRO_CLAMP_F32, clamp),
    SEMANTICS(MICRO_OMOD_F32, omod),

    SEMANTICS(OP_V_ADD_F32, add),
    SEMANTICS(OP_V_SUB_F32, sub),
    SEMANTICS(OP_V_SUBREV_F32, sub),
    SEMANTICS(OP_V_MUL_F32, mul),
    SEMANTICS(OP_V_MUL_LEGACY_F32, mul_legacy),
    SEMANTICS(OP_V_FMA_F32, fused_mad),
    SEMANTICS(OP_V_FMAC_F32, fused_mad),
    SEMANTICS(OP_V_FMAMK_F32, fused_mad),
    SEMANTICS(OP_V_FMAAK_F32, fused_mad),
    SEMANTICS(OP_V_MAD_F32, mad, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_MAC_F32, mad, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_MADMK_F32, mad, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_MADAK_F32, mad, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_MAD_LEGACY_F32, mad_legacy, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_MAC_LEGACY_F32, mad_legacy, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_PK_ADD_F32, add),
    SEMANTICS(OP_V_PK_MUL_F32, mul),
    SEMANTICS(OP_V_PK_FMA_F32, fused_mad),
    SEMANTICS(OP_V_MIN_F32, min, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MAX_F32, max, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MIN3_F32, min3, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MAX3_F32, max3, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MED3_F32, med3, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MINIMUM3_F32, minimum3),
    SEMANTICS(OP_V_MAXIMUM3_F32, maximum3),
    SEMANTICS(OP_V_MIN_LEGACY_F32, min_legacy, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_MAX_LEGACY_F32, max_legacy, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_FLOOR_F32, to_floor),
    SEMANTICS(OP_V_CEIL_F32, to_ceiling),
    SEMANTICS(OP_V_TRUNC_F32, round_to_zero),
    SEMANTICS(OP_V_RNDNE_F32, round_to_even, .flags = SEM_ROUNDS_TO_NEAREST),
    SEMANTICS(OP_V_FRACT_F32, fract),
    SEMANTICS(OP_V_LDEXP_F32, load_exponent),
    SEMANTICS(OP_V_FREXP_MANT_F32, frexp_mantissa),
    SEMANTICS(OP_V_FREXP_EXP_I32_F32, frexp_exponent),
    SEMANTICS(OP_V_DIV_SCALE_F32, div_scale),
    SEMANTICS(OP_V_DIV_FMAS_F32, div_fmas, .flags = SEM_KEEPS_INPUT_DENORMALS),
    SEMANTICS(OP_V_DIV_FIXUP_F32, div_fixup),

    SEMANTICS(OP_V_ADD_F16, add),
    SEMANTICS(OP_V_SUB_F16, sub),
    SEMANTICS(OP_V_SUBREV_F16, sub),
    SEMANTICS(OP_V_MUL_F16, mul),
    SEMANTICS(OP_V_FMA_LEGACY_F16, fma_half),
    SEMANTICS(OP_V_FMA_F16, fma_half),
    SEMANTICS(OP_V_MAD_LEGACY_F16, mad_half, .flags = SEM_ALWAYS_FLUSHES),
    SEMANTICS(OP_V_MAD_F16, mad_half, .flags = SEM_ALWAYS_FLUSHES),
    SEMANTICS(OP_V_MAC_F16, mad_half, .flags = SEM_ALWAYS_FLUSHES),
    SEMANTICS(OP_V_MADMK_F16, mad_half, .flags = SEM_ALWAYS_FLUSHES),
    SEMANTICS(OP_V_MADAK_F16, mad_half, .flags = SEM_ALWAYS_FLUSHES),
    SEMANTICS(OP_V_MIN_F16, min, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MAX_F16, max, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MIN3_F16, min3, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MAX3_F16, max3, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_MED3_F16, med3, .flags = SEM_FLUSHES_FROM_GFX9),
    SEMANTICS(OP_V_FLOOR_F16, to_floor),
    SEMANTICS(OP_V_CEIL_F16, to_ceiling),
    SEMANTICS(OP_V_TRUNC_F16, round_to_zero),
    SEMANTICS(OP_V_RNDNE_F16, round_to_even, .flags = SEM_ROUNDS_TO_NEAREST),
    SEMANTICS(OP_V_FRACT_F16, fract_half),
    SEMANTICS(OP_V_LDEXP_F16, load_exponent_half),
    SEMANTICS(OP_V_FREXP_MANT_F16, frexp_mantissa),
    SEMANTICS(OP_V_FREXP_EXP_I16_F16, frexp_exponent),
    SEMANTICS(OP_V_DIV_FIXUP_LEGACY_F16, div_fixup_half),
    SEMANTICS(OP_V_DIV_FIXUP_F16, div_fixup_half),
    SEMANTICS(OP_V_PK_ADD_F16, add),
    SEMANTICS(OP_V_PK_MUL_F16, mul),
    SEMANTICS(OP_V_PK_FMA_F16, fma_half),
    SEMANTICS(OP_V_PK_FMAC_F16, fma_half),
    SEMANTICS(OP_V_PK_MIN_F16, min),
    SEMANTICS(OP_V_PK_MAX_F16, max),
    SEMANTICS(OP_V_PK_MINIMUM3_F16, minimum3),
    SEMANTICS(OP_V_PK_MAXIMUM3_F16, maximum3),

    SEMANTICS(OP_V_MAD_MIX_F32, mad),
    SEMANTICS(OP_V_MAD_MIXLO_F16, mad),
    SEMANTICS(OP_V_MAD_MIXHI_F16, mad),
    SEMANTICS(OP_V_FMA_MIX_F32, fused_mad),
    SEMANTICS(OP_V_FMA_MIXLO_F16, fused_mad),
    SEMANTICS(OP_V_FMA_MIXHI_F16, fused_mad),
};

DEFINE_LANE_TABLE(float32, rows);
