// Moves host vectors from and to memory that is not laid out as they are.
#ifndef SIM_EXEC_LANES_VECTOR_MEMORY_H
#define SIM_EXEC_LANES_VECTOR_MEMORY_H

#include "sim/exec/lanes/vector.h"

// Each lane gets the value of the lane before it, and the first that of the last lane of `previous`.
INLINE vu32 lanes_before(vu32 previous, vu32 value) {
#if defined(GCNSIM_LEVEL_AVX512)
    return (vu32)_mm512_alignr_epi32((__m512i)value, (__m512i)previous, VECTOR_LANES - 1);
#elif defined(GCNSIM_LEVEL_AVX2)
    return (vu32)_mm256_alignr_epi8((__m256i)value,
                                    _mm256_permute2x128_si256((__m256i)previous, (__m256i)value, 0x21), 12);
#else
    return (vu32){previous[3], value[0], value[1], value[2]};
#endif
}

// The OR of all lanes.
INLINE uint32_t bits_of_all(vu32 value) {
#ifdef GCNSIM_LEVEL_AVX512
    return (uint32_t)_mm512_reduce_or_epi32((__m512i)value);
#else
    uint32_t bits = 0;
    for (unsigned lane = 0; lane < VECTOR_LANES; lane++)
        bits |= value[lane];
    return bits;
#endif
}

// One vector's worth of bytes or shorts, zero-extended.
INLINE vu32 load_narrow(const uint8_t *from, size_t size) {
#ifdef AVX
    __m128i bytes = {0};
    avx_half_bits shorts = {0};
    memcpy(size == 1 ? (void *)&bytes : (void *)&shorts, from, size * VECTOR_LANES);
    return (vu32)(size == 1 ? AVX(cvtepu8_epi32)(bytes) : AVX(cvtepu16_epi32)(shorts));
#else
    vu32 value = {0};
    BY_ELEMENT(value, i, size == 1 ? from[i] : from[2 * i] | (uint32_t)from[2 * i + 1] << 8);
    return value;
#endif
}

// Stores the low `size` bytes of each lane, one lane after another.
INLINE void store_neighbours(uint8_t *to, vu32 value, size_t size) {
    typedef uint8_t bytes __attribute__((vector_size(VECTOR_LANES)));
    typedef uint16_t shorts __attribute__((vector_size(2 * VECTOR_LANES)));
    if (size == 1)
        memcpy(to, &(bytes[]){__builtin_convertvector(value, bytes)}, sizeof(bytes));
    else if (size == 2)
        memcpy(to, &(shorts[]){__builtin_convertvector(value, shorts)}, sizeof(shorts));
    else
        memcpy(to, &value, sizeof value);
}

#ifdef GCNSIM_LEVEL_AVX512
#define HAS_MASKED_MOVES 1

// These two move neighbours of up to 4 bytes, and touch no memory for an inactive lane.
INLINE vu32 load_masked(const uint8_t *from, unsigned lanes, size_t size) {
    return (vu32)(size == 1   ? _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8((__mmask16)lanes, from))
                  : size == 2 ? _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16((__mmask16)lanes, from))
                              : _mm512_maskz_loadu_epi32((__mmask16)lanes, from));
}

INLINE void store_masked(uint8_t *to, unsigned lanes, vu32 value, size_t size) {
    if (size == 1)
        _mm_mask_storeu_epi8(to, (__mmask16)lanes, _mm512_cvtepi32_epi8((__m512i)value));
    else if (size == 2)
        _mm256_mask_storeu_epi16(to, (__mmask16)lanes, _mm512_cvtepi32_epi16((__m512i)value));
    else
        _mm512_mask_storeu_epi32(to, (__mmask16)lanes, (__m512i)value);
}
#else
#define HAS_MASKED_MOVES 0
#endif

#ifdef AVX
// Within each 16 bytes, the four dwords of four vectors trade rows for columns.
INLINE void transpose_fours(const avx_bits in[4], avx_bits out[4]) {
    avx_bits low01 = AVX(unpacklo_epi32)(in[0], in[1]), high01 = AVX(unpackhi_epi32)(in[0], in[1]);
    avx_bits low23 = AVX(unpacklo_epi32)(in[2], in[3]), high23 = AVX(unpackhi_epi32)(in[2], in[3]);
    out[0] = AVX(unpacklo_epi64)(low01, low23);
    out[1] = AVX(unpackhi_epi64)(low01, low23);
    out[2] = AVX(unpacklo_epi64)(high01, high23);
    out[3] = AVX(unpackhi_epi64)(high01, high23);
}

INLINE __m128i load_dwords(const uint8_t *from, size_t count) {
    return count == 4 ? _mm_loadu_si128((const __m128i *)from) : _mm_loadl_epi64((const __m128i *)from);
}

// The dwords of every fourth lane.
INLINE avx_bits load_fourths(const uint8_t *base, const uint32_t *offsets, size_t count) {
    __m256i low =
        _mm256_setr_m128i(load_dwords(base + offsets[0], count), load_dwords(base + offsets[4], count));
#ifdef GCNSIM_LEVEL_AVX512
    __m256i high =
        _mm256_setr_m128i(load_dwords(base + offsets[8], count), load_dwords(base + offsets[12], count));
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#else
    return low;
#endif
}
#endif

// Loads 2 or 4 dwords for each lane from its offset, into a vector for each dword.
INLINE void gather_dwords(const uint8_t *base, const uint32_t offsets[VECTOR_LANES], size_t count,
                          vu32 dwords[4]) {
#ifdef AVX
    avx_bits lanes[4];
    UNROLLED_FOR (size_t i = 0; i < 4; i++)
        lanes[i] = load_fourths(base, offsets + i, count);
    transpose_fours(lanes, (avx_bits *)dwords);
#else
    for (size_t dword = 0; dword < count; dword++)
        for (size_t lane = 0; lane < VECTOR_LANES; lane++)
            memcpy((uint32_t *)&dwords[dword] + lane, base + offsets[lane] + 4 * dword, 4);
#endif
}

// The reverse, lowest lane first.
INLINE void scatter_dwords(uint8_t *base, const uint32_t offsets[VECTOR_LANES], size_t count,
                           const vu32 dwords[4]) {
#ifdef AVX
    avx_bits lanes[4];
    transpose_fours((const avx_bits *)dwords, lanes);
    UNROLLED_FOR (size_t i = 0; i < VECTOR_LANES; i++)
        memcpy(base + offsets[i], (const __m128i *)&lanes[i % 4] + i / 4, 4 * count);
#else
    for (size_t lane = 0; lane < VECTOR_LANES; lane++)
        for (size_t dword = 0; dword < count; dword++)
            memcpy(base + offsets[lane] + 4 * dword, (const uint32_t *)&dwords[dword] + lane, 4);
#endif
}

// The same two for lanes that lie one after another.
INLINE void load_interleaved(const uint8_t *from, size_t count, vu32 dwords[4]) {
    vu32 offsets = lane_numbers() * (uint32_t)(4 * count);
    gather_dwords(from, (const uint32_t *)&offsets, count, dwords);
}

INLINE void store_interleaved(uint8_t *to, size_t count, const vu32 dwords[4]) {
    vu32 offsets = lane_numbers() * (uint32_t)(4 * count);
    scatter_dwords(to, (const uint32_t *)&offsets, count, dwords);
}

#endif
