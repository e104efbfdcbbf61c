// C = A * B with MFMA, for square row-major matrices. The factors are f32, f16 or fp8, and C is f32.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define LANE (get_local_id(0) % 64)
#define MFMA_F32(a, b, sum) __builtin_amdgcn_mfma_f32_32x32x2f32(a, b, sum, 0, 0, 0)
#define MFMA_F16(a, b, sum) __builtin_amdgcn_mfma_f32_32x32x8f16(a, b, sum, 0, 0, 0)
#define MFMA_FP8(a, b, sum) __builtin_amdgcn_mfma_f32_32x32x16_fp8_fp8(a, b, sum, 0, 0, 0)

static void store_tile(global float *corner, uint side, float16 sum) {
    for (uint i = 0; i < 16; i++)
        corner[(i / 4 * 8 + LANE / 32 * 4 + i % 4) * side + LANE % 32] = sum[i];
}

// The shortest way: a wave makes one 32 x 32 tile, straight from global memory.
// A lane's `share` of a factor is `run` neighbours along the sum.
#define PLAIN(name, element, share, run, mfma)                                                      \
    kernel void name(global const element *a, global const element *b, global float *c, uint side) { \
        uint top = get_group_id(1) * 32, left = get_group_id(0) * 32;                               \
        float16 sum = 0;                                                                            \
        for (uint k = LANE / 32 * run; k < side; k += 2 * run) {                                    \
            share column;                                                                           \
            for (uint i = 0; i < run; i++)                                                          \
                ((element *)&column)[i] = b[(k + i) * side + left + LANE % 32];                     \
            sum = mfma(*(global const share *)&a[(top + LANE % 32) * side + k], column, sum);       \
        }                                                                                           \
        store_tile(c + top * side + left, side, sum);                                               \
    }

// As libraries do it: four waves share 128 rows of A and 128 columns of B in LDS, and each makes 2 x 2 tiles.
#define TILED(name, element, share, run, mfma)                                                      \
    __attribute__((reqd_work_group_size(256, 1, 1)))                                                \
    kernel void name(global const element *a, global const element *b, global float *c, uint side) { \
        local share rows[8][128], columns[8][128];                                                  \
        uint me = get_local_id(0), top = get_group_id(1) * 128, left = get_group_id(0) * 128;       \
        uint down = me / 128 * 64, across = me / 64 % 2 * 64;                                       \
        float16 sums[2][2] = {0};                                                                   \
        for (uint start = 0; start < side; start += 8 * run) {                                      \
            global const share *from_a = (global const share *)&a[(top + me / 2) * side + start];   \
            global const element *from_b = &b[(start + me / 32 * run) * side + left + me % 32 * 4]; \
            element##4 from_rows[run];                                                              \
            for (uint i = 0; i < run; i++)                                                          \
                from_rows[i] = *(global const element##4 *)(from_b + i * side);                     \
            for (uint j = 0; j < 4; j++) {                                                          \
                share column;                                                                       \
                for (uint i = 0; i < run; i++)                                                      \
                    ((element *)&column)[i] = from_rows[i][j];                                      \
                columns[me / 32][me % 32 * 4 + j] = column;                                         \
                rows[me % 2 * 4 + j][me / 2] = from_a[me % 2 * 4 + j];                              \
            }                                                                                       \
            barrier(CLK_LOCAL_MEM_FENCE);                                                           \
            for (uint pair = 0; pair < 4; pair++) {                                                 \
                uint step = 2 * pair + LANE / 32;                                                   \
                for (uint y = 0; y < 2; y++)                                                        \
                    for (uint x = 0; x < 2; x++)                                                    \
                        sums[y][x] = mfma(rows[step][down + 32 * y + LANE % 32],                    \
                                          columns[step][across + 32 * x + LANE % 32], sums[y][x]);  \
            }                                                                                       \
            barrier(CLK_LOCAL_MEM_FENCE);                                                           \
        }                                                                                           \
        for (uint y = 0; y < 2; y++)                                                                \
            for (uint x = 0; x < 2; x++)                                                            \
                store_tile(c + (top + down + 32 * y) * side + left + across + 32 * x, side, sums[y][x]); \
    }

PLAIN(plain_f32, float, float, 1, MFMA_F32)
PLAIN(plain_f16, half, half4, 4, MFMA_F16)
TILED(tiled_f32, float, float, 1, MFMA_F32)
TILED(tiled_f16, half, half4, 4, MFMA_F16)
#if defined(__gfx942__) || defined(__gfx950__)
PLAIN(plain_fp8, uchar, long, 8, MFMA_FP8)
TILED(tiled_fp8, uchar, long, 8, MFMA_FP8)
#endif
