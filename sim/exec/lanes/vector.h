// Host vectors, for the SIMD level that the including file is compiled for. Every intrinsic is here or in
// vector_memory.h, beside a portable version that gives the same bits.
#ifndef SIM_EXEC_LANES_VECTOR_H
#define SIM_EXEC_LANES_VECTOR_H

#include "isa/target.h"

#include <math.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

// `AVX(name)` is the intrinsic of that name for the level's width.
#if defined(GCNSIM_LEVEL_AVX512)
#define VECTOR_BYTES 64
#define AT_THIS_LEVEL(name) name##_avx512
#define AVX(name) _mm512_##name
#define AVX_OR(intrinsic, portable) intrinsic
typedef __m512i avx_bits;
typedef __m256i avx_half_bits;
#elif defined(GCNSIM_LEVEL_AVX2)
#define VECTOR_BYTES 32
#define AT_THIS_LEVEL(name) name##_avx2
#define AVX(name) _mm256_##name
#define AVX_OR(intrinsic, portable) intrinsic
typedef __m256i avx_bits;
typedef __m128i avx_half_bits;
#else
#define VECTOR_BYTES 16
#define AT_THIS_LEVEL(name) name##_baseline
#define AVX_OR(intrinsic, portable) portable
#endif

// Inlining is forced only with the optimiser. Without it, branches on constants stay, and the build takes
// many minutes.
#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif

// The baseline's rows do not fit in the host's registers anyway, and unrolling them whole slows the build.
#ifdef AVX
#define UNROLLED_FOR _Pragma("GCC unroll 16") for
#else
#define UNROLLED_FOR _Pragma("GCC unroll 4") for
#endif

enum { VECTOR_LANES = VECTOR_BYTES / 4, ROW_VECTORS = WAVE_LANES / VECTOR_LANES };

#define DEFINE_VECTOR(name, element) \
    typedef element name __attribute__((vector_size(VECTOR_BYTES), may_alias))
DEFINE_VECTOR(vu8, uint8_t);
DEFINE_VECTOR(vu32, uint32_t);
DEFINE_VECTOR(vi32, int32_t);
DEFINE_VECTOR(vf32, float);
DEFINE_VECTOR(vu64, uint64_t);
DEFINE_VECTOR(vi64, int64_t);
DEFINE_VECTOR(vf64, double);

// As many doubles as a vector has dwords. Compilers split its arithmetic well, but not its comparisons.
typedef double vf64x2 __attribute__((vector_size(2 * VECTOR_BYTES)));

// The portable way: sets each element `i` of `result` to an expression.
#define BY_ELEMENT(result, i, expression)                               \
    for (size_t i = 0; (i) < sizeof(result) / sizeof(result)[0]; (i)++) \
    (result)[i] = (expression)

INLINE vu32 splat(uint32_t value) {
    return (vu32){0} + value;
}

INLINE vu64 splat64(uint64_t value) {
    return (vu64){0} + value;
}

INLINE vu32 lane_numbers(void) {
    vu32 numbers = {0};
    BY_ELEMENT(numbers, i, (uint32_t)i);
    return numbers;
}

INLINE vu32 load_unaligned(const void *from) {
    vu32 value;
    memcpy(&value, from, sizeof value);
    return value;
}

// A condition has all or none of each element's bits set.
INLINE vu32 choose(vi32 condition, vu32 if_set, vu32 if_clear) {
#ifdef GCNSIM_LEVEL_AVX2
    return (vu32)_mm256_blendv_ps((__m256)if_clear, (__m256)if_set, (__m256)condition);
#else
    return (if_set & (vu32)condition) | (if_clear & ~(vu32)condition);
#endif
}

// The same for a condition from memory, which GCC 12 would first compare with zero.
INLINE vu32 blend(vi32 condition, vu32 if_set, vu32 if_clear) {
#ifdef GCNSIM_LEVEL_AVX2
    vu32 result;
    __asm__("vblendvps %3, %2, %1, %0" : "=x"(result) : "x"(if_clear), "x"(if_set), "x"(condition));
    return result;
#else
    return choose(condition, if_set, if_clear);
#endif
}

INLINE vu64 choose64(vi64 condition, vu64 if_set, vu64 if_clear) {
    return (vu64)choose((vi32)condition, (vu32)if_set, (vu32)if_clear);
}

// The sign bits of the lanes.
INLINE unsigned lane_mask_of(vi32 condition) {
#if defined(GCNSIM_LEVEL_AVX512)
    return _mm512_movepi32_mask((__m512i)condition);
#elif defined(GCNSIM_LEVEL_AVX2)
    return (unsigned)_mm256_movemask_ps((__m256)condition);
#elif defined(__SSE2__)
    return (unsigned)_mm_movemask_ps((__m128)condition);
#else
    unsigned mask = 0;
    for (unsigned lane = 0; lane < VECTOR_LANES; lane++)
        mask |= (unsigned)(condition[lane] < 0) << lane;
    return mask;
#endif
}

// The same for a whole row of conditions.
INLINE uint64_t wave_mask_of(const vi32 conditions[ROW_VECTORS]) {
    uint64_t mask = 0;
#if defined(GCNSIM_LEVEL_AVX512)
    mask = _mm512_kunpackd(_mm512_kunpackw(lane_mask_of(conditions[3]), lane_mask_of(conditions[2])),
                           _mm512_kunpackw(lane_mask_of(conditions[1]), lane_mask_of(conditions[0])));
#elif defined(GCNSIM_LEVEL_AVX2)
    UNROLLED_FOR (size_t half = 0; half < 2; half++) {
        const __m256i *four = (const __m256i *)&conditions[4 * half];
        __m256i bytes =
            _mm256_packs_epi16(_mm256_packs_epi32(four[0], four[1]), _mm256_packs_epi32(four[2], four[3]));
        bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes) << 32 * half;
    }
#else
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++)
        mask |= (uint64_t)lane_mask_of(conditions[i]) << i * VECTOR_LANES;
#endif
    return mask;
}

// The condition for the lanes of a row's `vector`th vector, from a wave's mask.
INLINE vi32 condition_from_mask(uint64_t mask, unsigned vector) {
    unsigned lane = vector * VECTOR_LANES;
#ifdef GCNSIM_LEVEL_AVX512
    return (vi32)_mm512_movm_epi32((__mmask16)(mask >> lane));
#else
    vu32 bits = splat(1) << lane_numbers() << lane % 32;
    return (splat((uint32_t)(mask >> (lane & 32))) & bits) == bits;
#endif
}

INLINE bool any_bit(vu32 value) {
#if defined(GCNSIM_LEVEL_AVX512)
    return _mm512_test_epi32_mask((__m512i)value, (__m512i)value);
#elif defined(GCNSIM_LEVEL_AVX2)
    return !_mm256_testz_si256((__m256i)value, (__m256i)value);
#else
    return lane_mask_of(value != 0);
#endif
}

INLINE vu32 min_unsigned(vu32 a, vu32 b) {
    return AVX_OR((vu32)AVX(min_epu32)((avx_bits)a, (avx_bits)b), choose(a < b, a, b));
}

INLINE vu32 max_unsigned(vu32 a, vu32 b) {
    return AVX_OR((vu32)AVX(max_epu32)((avx_bits)a, (avx_bits)b), choose(a > b, a, b));
}

INLINE vu32 min_signed(vu32 a, vu32 b) {
    return AVX_OR((vu32)AVX(min_epi32)((avx_bits)a, (avx_bits)b), choose((vi32)a < (vi32)b, a, b));
}

INLINE vu32 max_signed(vu32 a, vu32 b) {
    return AVX_OR((vu32)AVX(max_epi32)((avx_bits)a, (avx_bits)b), choose((vi32)a > (vi32)b, a, b));
}

INLINE vu32 absolute(vu32 value) {
    return AVX_OR((vu32)AVX(abs_epi32)((avx_bits)value), choose((vi32)value < 0, -value, value));
}

INLINE uint32_t largest_element(vu32 value) {
#if defined(GCNSIM_LEVEL_AVX512)
    return _mm512_reduce_max_epu32((__m512i)value);
#elif defined(GCNSIM_LEVEL_AVX2)
    value = max_unsigned(value, (vu32)_mm256_permute2x128_si256((__m256i)value, (__m256i)value, 1));
    value = max_unsigned(value, (vu32)_mm256_shuffle_epi32((__m256i)value, 0x4e));
    return max_unsigned(value, (vu32)_mm256_shuffle_epi32((__m256i)value, 0xb1))[0];
#else
    uint32_t largest = value[0];
    for (unsigned lane = 1; lane < VECTOR_LANES; lane++)
        largest = value[lane] > largest ? value[lane] : largest;
    return largest;
#endif
}

// Each byte becomes that of its own dword which the low two bits of its index name.
INLINE vu32 pick_bytes(vu32 value, vu32 indices) {
#ifdef AVX
    vu32 places = (indices & 0x03030303) + lane_numbers() * 0x04040404;
    return (vu32)AVX(shuffle_epi8)((avx_bits)value, (avx_bits)places);
#else
    vu32 picked = {0};
    UNROLLED_FOR (unsigned shift = 0; shift < 32; shift += 8)
        picked |= (value >> (indices >> shift & 3) * 8 & 0xff) << shift;
    return picked;
#endif
}

// The low dword of each element of `low`, under the high dword of that of `high`.
INLINE vu64 merge_dwords(vu64 low, vu64 high) {
#ifdef GCNSIM_LEVEL_AVX2
    return (vu64)_mm256_blend_epi32((__m256i)low, (__m256i)high, 0xaa);
#else
    return (low & UINT32_MAX) | (high & ~(uint64_t)UINT32_MAX);
#endif
}

// These multiply the low dwords of each element.
INLINE vu64 multiply_wide(vu64 a, vu64 b) {
#if defined(AVX)
    return (vu64)AVX(mul_epu32)((avx_bits)a, (avx_bits)b);
#elif defined(__SSE2__)
    return (vu64)_mm_mul_epu32((__m128i)a, (__m128i)b);
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

INLINE vu64 multiply_wide_signed(vu64 a, vu64 b) {
    return AVX_OR((vu64)AVX(mul_epi32)((avx_bits)a, (avx_bits)b),
                  (vu64)((vi64)(a << 32) >> 32) * (vu64)((vi64)(b << 32) >> 32));
}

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
