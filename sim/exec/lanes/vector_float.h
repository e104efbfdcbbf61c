// Floating-point arithmetic and conversions on host vectors.
#ifndef SIM_EXEC_LANES_VECTOR_FLOAT_H
#define SIM_EXEC_LANES_VECTOR_FLOAT_H

#include "sim/exec/lanes/vector.h"

#include <math.h>

// Defines a float function of `a`, `b` and `c` by an intrinsic, or element by element.
#ifdef AVX
#define FLOAT_PRIMITIVE(type, signature, intrinsic, element) \
    INLINE type signature {                                  \
        return (type)(intrinsic);                            \
    }
#else
#define FLOAT_PRIMITIVE(type, signature, intrinsic, element) \
    INLINE type signature {                                  \
        type result = a;                                     \
        BY_ELEMENT(result, i, element);                      \
        return result;                                       \
    }
#endif

#ifdef GCNSIM_LEVEL_AVX512
#define AVX_ROUND(type, value, mode) _mm512_roundscale_##type(value, _MM_FROUND_##mode)
#else
#define AVX_ROUND(type, value, mode) _mm256_round_##type(value, _MM_FROUND_##mode)
#endif

FLOAT_PRIMITIVE(vf32, fused_f32(vf32 a, vf32 b, vf32 c), AVX(fmadd_ps)(a, b, c), fmaf(a[i], b[i], c[i]))
FLOAT_PRIMITIVE(vf64, fused_f64(vf64 a, vf64 b, vf64 c), AVX(fmadd_pd)(a, b, c), fma(a[i], b[i], c[i]))
FLOAT_PRIMITIVE(vf32, root_f32(vf32 a), AVX(sqrt_ps)(a), sqrtf(a[i]))
FLOAT_PRIMITIVE(vf64, root_f64(vf64 a), AVX(sqrt_pd)(a), sqrt(a[i]))
FLOAT_PRIMITIVE(vf32, whole_below_f32(vf32 a), AVX_ROUND(ps, a, FLOOR), floorf(a[i]))
FLOAT_PRIMITIVE(vf64, whole_below_f64(vf64 a), AVX_ROUND(pd, a, FLOOR), floor(a[i]))
FLOAT_PRIMITIVE(vf32, whole_above_f32(vf32 a), AVX_ROUND(ps, a, CEIL), ceilf(a[i]))
FLOAT_PRIMITIVE(vf64, whole_above_f64(vf64 a), AVX_ROUND(pd, a, CEIL), ceil(a[i]))
FLOAT_PRIMITIVE(vf32, whole_part_f32(vf32 a), AVX_ROUND(ps, a, TRUNC), truncf(a[i]))
FLOAT_PRIMITIVE(vf64, whole_part_f64(vf64 a), AVX_ROUND(pd, a, TRUNC), trunc(a[i]))
// By the current rounding mode.
FLOAT_PRIMITIVE(vf32, whole_nearby_f32(vf32 a), AVX_ROUND(ps, a, RINT), rintf(a[i]))
FLOAT_PRIMITIVE(vf64, whole_nearby_f64(vf64 a), AVX_ROUND(pd, a, RINT), rint(a[i]))

// The bits of the next few differ between levels. The test cli_function_levels can try their callers on every
// input.

// Fused only where that is quicker.
INLINE vf64 multiply_add(vf64 a, vf64 b, vf64 c) {
    return AVX_OR(fused_f64(a, b, c), a * b + c);
}

// One over the root, to 14 bits if HOST_ESTIMATES_ROOTS, and else to 23. AVX2 has an estimate too, but it
// differs between makers.
#ifdef GCNSIM_LEVEL_AVX512
#define HOST_ESTIMATES_ROOTS
INLINE vf32 rough_reciprocal_root_f32(vf32 value) {
    return _mm512_rsqrt14_ps(value);
}
INLINE vf64 rough_reciprocal_root_f64(vf64 value) {
    return _mm512_rsqrt14_pd(value);
}
#else
INLINE vf32 rough_reciprocal_root_f32(vf32 value) {
    return 1 / root_f32(value);
}
#endif

// Rounds toward minus infinity. Outside the range of an i32, the result is unspecified.
INLINE vi32 integer_below(vf32 value) {
#if defined(GCNSIM_LEVEL_AVX512)
    return (vi32)_mm512_cvt_roundps_epi32(value, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
#elif defined(GCNSIM_LEVEL_AVX2)
    return __builtin_convertvector(whole_below_f32(value), vi32);
#else
    vi32 truncated = __builtin_convertvector(value, vi32);
    return (vi32)((vu32)truncated + (vu32)(__builtin_convertvector(truncated, vf32) > value));
#endif
}

// The f32 in the low dword of each element, as an f64, and back.
INLINE vf64 f64_from_f32(vu64 value) {
#if defined(GCNSIM_LEVEL_AVX512)
    return _mm512_cvtps_pd((__m256)_mm512_cvtepi64_epi32((__m512i)value));
#elif defined(GCNSIM_LEVEL_AVX2)
    __m256 packed = _mm256_permutevar8x32_ps((__m256)value, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0));
    return _mm256_cvtps_pd(_mm256_castps256_ps128(packed));
#else
    return (vf64){((vf32)value)[0], ((vf32)value)[2]};
#endif
}

INLINE vu64 f32_from_f64(vf64 value) {
    return AVX_OR((vu64)AVX(cvtepu32_epi64)((avx_half_bits)AVX(cvtpd_ps)(value)),
                  ((vu64)(vf32){(float)value[0], 0, (float)value[1], 0}));
}

// The lower or upper half of the elements, as f64.
INLINE vf64 f64_from_half_of(vf32 value, bool is_upper) {
#if defined(GCNSIM_LEVEL_AVX512)
    return _mm512_cvtps_pd(is_upper ? _mm512_extractf32x8_ps(value, 1) : _mm512_castps512_ps256(value));
#elif defined(GCNSIM_LEVEL_AVX2)
    return _mm256_cvtps_pd(is_upper ? _mm256_extractf128_ps(value, 1) : _mm256_castps256_ps128(value));
#else
    // All four are converted, here and below: on two elements, GCC 12 drops a rounding to f32 and back.
    vf64x2 wide = __builtin_convertvector(value, vf64x2);
    return is_upper ? (vf64){wide[2], wide[3]} : (vf64){wide[0], wide[1]};
#endif
}

INLINE vf32 f32_from_halves(vf64 lower, vf64 upper) {
#if defined(GCNSIM_LEVEL_AVX512)
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(lower)), _mm512_cvtpd_ps(upper), 1);
#elif defined(GCNSIM_LEVEL_AVX2)
    return _mm256_set_m128(_mm256_cvtpd_ps(upper), _mm256_cvtpd_ps(lower));
#else
    return __builtin_convertvector(((vf64x2){lower[0], lower[1], upper[0], upper[1]}), vf32);
#endif
}

// By the current rounding mode. In the portable version both halves are exact, so only their sum rounds.
INLINE vf32 f32_from_unsigned(vu32 value) {
#ifdef GCNSIM_LEVEL_AVX512
    return _mm512_cvtepu32_ps((__m512i)value);
#else
    return __builtin_convertvector((vi32)(value >> 16), vf32) * 0x1p16F +
           __builtin_convertvector((vi32)(value & 0xffff), vf32);
#endif
}

// Gives INT32_MIN for a NaN and for what does not fit.
INLINE vu32 truncated_to_signed(vf32 value) {
#ifdef AVX
    return (vu32)AVX(cvttps_epi32)(value);
#else
    vi32 fits = (vf32)((vu32)value & INT32_MAX) < 0x1p31F;
    return (vu32)(__builtin_convertvector((vf32)((vi32)value & fits), vi32) | (~fits & INT32_MIN));
#endif
}

// Saturates, and gives 0 for a NaN.
INLINE vu32 truncated_to_unsigned(vf32 value) {
#ifdef GCNSIM_LEVEL_AVX512
    return (vu32)_mm512_maskz_cvttps_epu32(_mm512_cmp_ps_mask(value, (vf32){0}, _CMP_GT_OQ), value);
#else
    vu32 upper = truncated_to_signed(value - 0x1p31F) & (vu32)(value >= 0x1p31F);
    return (truncated_to_signed(value) | upper | (vu32)(value >= 0x1p32F)) & (vu32)(value > 0);
#endif
}

// value * 2^whole, for a value from a half to 2, and a whole number from -250 to 250. A NaN value stays one.
INLINE vf32 times_power_of_two(vf32 value, vf32 whole) {
#ifdef GCNSIM_LEVEL_AVX512
    return _mm512_scalef_ps(value, whole);
#else
    // In two halves, each of which is a normal f32.
    vu32 exponent = truncated_to_signed(whole), half = (vu32)((vi32)exponent >> 1);
    return value * (vf32)((half + 127) << 23) * (vf32)((exponent - half + 127) << 23);
#endif
}

// Defines functions for both widths, by a macro that takes the vector of floats, that of their bits, and the
// suffixes of the function and of its intrinsics.
#define FOR_BOTH_WIDTHS(define) define(vf32, vu32, f32, ps, epi32) define(vf64, vu64, f64, pd, epi64)

// `a` if it is less, or greater, and else `b`. So `b` wins if they are equal or unordered.
#define EXTREME_PRIMITIVES(type, bits, name, floats, integers)                                 \
    INLINE type lesser_##name(type a, type b) {                                                \
        return AVX_OR(AVX(min_##floats)(a, b), (type)choose((vi32)(a < b), (vu32)a, (vu32)b)); \
    }                                                                                          \
    INLINE type greater_##name(type a, type b) {                                               \
        return AVX_OR(AVX(max_##floats)(a, b), (type)choose((vi32)(a > b), (vu32)a, (vu32)b)); \
    }
FOR_BOTH_WIDTHS(EXTREME_PRIMITIVES)

#ifdef GCNSIM_LEVEL_AVX512
// What one or two instructions do at this level. real.h has the portable versions, under the same names
// without `host_`.
#define HOST_HAS_EXPONENT_INSTRUCTIONS
enum { CLASSES_WITHOUT_EXPONENT = 0x9f, CLASS_DENORMAL = 0x20 }; // the former are NaNs, zeros and infinities
#define EXPONENT_PRIMITIVES(type, bits, name, floats, integers)                                             \
    INLINE bits host_flushed_##name(type value) {                                                           \
        return (bits)_mm512_mask_and_##floats(value, _mm512_fpclass_##floats##_mask(value, CLASS_DENORMAL), \
                                              value, -(type){0});                                           \
    }                                                                                                       \
    INLINE bits host_scaled_##name(type value, bits exponent) {                                             \
        return (bits)_mm512_scalef_##floats(value, _mm512_cvt##integers##_##floats((__m512i)exponent));     \
    }                                                                                                       \
    INLINE bits host_mantissa_of_##name(type value) {                                                       \
        return (bits)_mm512_mask_getmant_##floats(                                                          \
            value, ~_mm512_fpclass_##floats##_mask(value, CLASSES_WITHOUT_EXPONENT), value,                 \
            _MM_MANT_NORM_p5_1, _MM_MANT_SIGN_src);                                                         \
    }                                                                                                       \
    INLINE bits host_exponent_of_##name(type value) {                                                       \
        return (bits)_mm512_maskz_cvtt##floats##_##integers(                                                \
            ~_mm512_fpclass_##floats##_mask(value, CLASSES_WITHOUT_EXPONENT),                               \
            _mm512_getexp_##floats(value) + 1);                                                             \
    }
FOR_BOTH_WIDTHS(EXPONENT_PRIMITIVES)

// These serve by_table.h, which the other levels do without.
#define HOST_HAS_TABLES
enum { TABLE_SIZE = 2 * VECTOR_LANES };

// By the low bits of each index. The whole table is loaded, so no address depends on them.
INLINE vf32 look_up(const float table[TABLE_SIZE], vu32 indices) {
    return _mm512_permutex2var_ps(_mm512_loadu_ps(table), (__m512i)indices,
                                  _mm512_loadu_ps(table + VECTOR_LANES));
}

INLINE bool all_equal(vf32 a, vf32 b) {
    return !_mm512_cmp_ps_mask(a, b, _CMP_NEQ_UQ);
}

// The value less the nearest multiple of 1/32, and 0 for an infinity.
INLINE vf32 beyond_32nds(vf32 value) {
    return _mm512_reduce_ps(value, 5 << 4 | _MM_FROUND_TO_NEAREST_INT);
}

// From 1 up to 2, or a NaN for a negative value.
INLINE vf32 significand_if_positive(vf32 value) {
    return _mm512_getmant_ps(value, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan);
}

// value * 2^floor(exponent)
INLINE vf32 times_power_below(vf32 value, vf32 exponent) {
    return _mm512_scalef_ps(value, exponent);
}

// An infinity for zero and for an infinity.
INLINE vf32 exponent_as_float(vf32 value) {
    return _mm512_getexp_ps(value);
}
#endif

#ifdef AVX
// Between f32 and the f16 in bits 15:0, by the current rounding mode. Both quiet a NaN. half.h has the
// portable versions.
INLINE vu32 host_widened_half(vu32 half) {
#ifdef GCNSIM_LEVEL_AVX512
    __m256i packed = _mm512_cvtepi32_epi16((__m512i)half);
#else
    __m256i low_bits = (__m256i)(half & 0xffff);
    __m128i packed =
        _mm_packus_epi32(_mm256_castsi256_si128(low_bits), _mm256_extracti128_si256(low_bits, 1));
#endif
    return (vu32)AVX(cvtph_ps)(packed);
}

INLINE vu32 host_narrowed_to_half(vu32 value) {
#ifdef GCNSIM_LEVEL_AVX512
    __m256i packed = _mm512_cvtps_ph((vf32)value, _MM_FROUND_CUR_DIRECTION);
#else
    __m128i packed = _mm256_cvtps_ph((vf32)value, _MM_FROUND_CUR_DIRECTION);
#endif
    return (vu32)AVX(cvtepu16_epi32)(packed);
}
#endif

// Whether either is a NaN.
INLINE vi32 unordered_f32(vf32 a, vf32 b) {
#ifdef GCNSIM_LEVEL_AVX512
    return (vi32)_mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q));
#else
    return AVX_OR((vi32)_mm256_cmp_ps(a, b, _CMP_UNORD_Q), (a != a) | (b != b));
#endif
}

INLINE vi64 unordered_f64(vf64 a, vf64 b) {
#ifdef GCNSIM_LEVEL_AVX512
    return (vi64)_mm512_movm_epi64(_mm512_cmp_pd_mask(a, b, _CMP_UNORD_Q));
#else
    return AVX_OR((vi64)_mm256_cmp_pd(a, b, _CMP_UNORD_Q), (a != a) | (b != b));
#endif
}

// The mask of the dwords that are f32 NaNs.
INLINE unsigned lanes_with_nan(vu32 value) {
#ifdef GCNSIM_LEVEL_AVX512
    return _mm512_cmp_ps_mask((vf32)value, (vf32)value, _CMP_UNORD_Q);
#else
    return lane_mask_of(unordered_f32((vf32)value, (vf32)value));
#endif
}

// Whether any dword of `count` vectors, an even number, is an f32 NaN.
INLINE bool any_nan(const vu32 *values, size_t count) {
#ifdef GCNSIM_LEVEL_AVX512
    __mmask16 ordered = UINT16_MAX;
    UNROLLED_FOR (size_t i = 0; i < count; i += 2)
        ordered = _mm512_mask_cmp_ps_mask(ordered, (vf32)values[i], (vf32)values[i + 1], _CMP_ORD_Q);
    return !_kortestc_mask16_u8(ordered, ordered);
#else
    vi32 found = {0};
    UNROLLED_FOR (size_t i = 0; i < count; i += 2)
        found |= unordered_f32((vf32)values[i], (vf32)values[i + 1]);
    return lane_mask_of(found);
#endif
}

#endif
