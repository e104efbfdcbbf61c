// Host vectors, for the SIMD level that the including file is compiled for. Every intrinsic is here, in
// vector_float.h or in vector_memory.h, beside a portable version that gives the same bits, unless its
// comment says otherwise.
#ifndef SIM_EXEC_LANES_VECTOR_H
#define SIM_EXEC_LANES_VECTOR_H

#include "isa/target.h"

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

INLINE vf32 splat_f32(float value) {
    vf32 result = {0};
    BY_ELEMENT(result, i, value);
    return result;
}

INLINE vf64 splat_f64(double value) {
    vf64 result = {0};
    BY_ELEMENT(result, i, value);
    return result;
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

// For a value that is not in memory. In a stencil, GCC would move it through the stack.
INLINE vu32 splat_computed(uint32_t value) {
#ifdef GCNSIM_LEVEL_AVX2
    __m128i first;
    __asm__("vmovd %1, %0" : "=x"(first) : "r"(value));
    return (vu32)_mm256_broadcastd_epi32(first);
#else
    return splat(value);
#endif
}

// The condition for the lanes of a row's `vector`th vector, from a wave's mask.
INLINE vi32 condition_from_mask(uint64_t mask, unsigned vector) {
    unsigned lane = vector * VECTOR_LANES;
#ifdef GCNSIM_LEVEL_AVX512
    return (vi32)_mm512_movm_epi32((__mmask16)(mask >> lane));
#else
    vu32 bits = splat(1) << lane_numbers() << lane % 32;
    return (splat_computed((uint32_t)(mask >> (lane & 32))) & bits) == bits;
#endif
}

// Chooses by the low bits of a lane mask.
INLINE vu32 choose_lanes(uint64_t lanes, vu32 if_set, vu32 if_clear) {
#ifdef GCNSIM_LEVEL_AVX512
    __asm__("" : "+v"(if_clear)); // or GCC makes a masked store, whose result a load must wait long for
    return (vu32)_mm512_mask_mov_epi32((__m512i)if_clear, (__mmask16)lanes, (__m512i)if_set);
#elif defined(GCNSIM_LEVEL_AVX2)
    // AVX2's blend looks only at the signs.
    return blend((vi32)(splat_computed((uint32_t)lanes) << (31 - lane_numbers())), if_set, if_clear);
#else
    return choose(condition_from_mask(lanes, 0), if_set, if_clear);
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

// The number of bits that are set in each element.
INLINE vu32 count_ones(vu32 value) {
#ifdef AVX
    // The counts of the 16 nibbles, a byte each, in every 128 bits.
    vu32 is_odd = lane_numbers() & 1, is_upper = lane_numbers() >> 1 & 1;
    avx_bits counts = (avx_bits)(0x02010100 + (is_odd + is_upper) * 0x01010101);
    avx_bits bytes = AVX(add_epi8)(AVX(shuffle_epi8)(counts, (avx_bits)(value & 0x0f0f0f0f)),
                                   AVX(shuffle_epi8)(counts, (avx_bits)(value >> 4 & 0x0f0f0f0f)));
    return (vu32)AVX(madd_epi16)(AVX(maddubs_epi16)(bytes, AVX(set1_epi8)(1)), AVX(set1_epi16)(1));
#else
    value -= value >> 1 & 0x55555555;
    value = (value & 0x33333333) + (value >> 2 & 0x33333333);
    return ((value + (value >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
#endif
}

// The low dword of each element of `low`, under the high dword of that of `high`.
INLINE vu64 merge_dwords(vu64 low, vu64 high) {
#if defined(GCNSIM_LEVEL_AVX512)
    return (vu64)_mm512_ternarylogic_epi64((__m512i)low, (__m512i)high, _mm512_set1_epi64(UINT32_MAX), 0xe4);
#elif defined(GCNSIM_LEVEL_AVX2)
    return (vu64)_mm256_blend_epi32((__m256i)low, (__m256i)high, 0xaa);
#else
    return (low & UINT32_MAX) | (high & ~(uint64_t)UINT32_MAX);
#endif
}

// Makes 64-bit elements of half of the lanes: of each four, the first two or the second two.
INLINE vu64 pair_up(vu32 low, vu32 high, bool second) {
#ifdef AVX
    return (vu64)(second ? AVX(unpackhi_epi32)((avx_bits)low, (avx_bits)high)
                         : AVX(unpacklo_epi32)((avx_bits)low, (avx_bits)high));
#else
    return (vu64)(second ? (vu32){low[2], high[2], low[3], high[3]}
                         : (vu32){low[0], high[0], low[1], high[1]});
#endif
}

// The reverse: the low or the high dwords of both halves.
INLINE vu32 unpair(vu64 first, vu64 second, bool high) {
#ifdef AVX
    return (vu32)(high ? AVX(shuffle_ps)((vf32)first, (vf32)second, 0xdd)
                       : AVX(shuffle_ps)((vf32)first, (vf32)second, 0x88));
#else
    vu32 a = (vu32)first, b = (vu32)second;
    return high ? (vu32){a[1], a[3], b[1], b[3]} : (vu32){a[0], a[2], b[0], b[2]};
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

#endif
