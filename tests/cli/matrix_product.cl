// D = A * B + D with MFMA, one wave for each tile of D. `a` has the rows of A and `b` the columns of B, each
// DEPTH long, and D is WIDTH wide.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define LANE get_local_id(0)
#define MFMA(name) __builtin_amdgcn_mfma_##name
#define DENSE(name) MFMA(name)(a[row * steps + at], b[column * steps + at], sum, 0, 0, 0)

// A lane's `i`th result is in this row of the tile.
#define ROW_OF(i, size, height) ((i) / (height) * (height) * (64 / (size)) + LANE / (size) * (height) + (i) % (height))

// `step` may use `a`, `b`, `row`, `column` and `sum`. A row is `steps` of a lane's shares, and `at` is this one.
#define KERNEL(name, size, depth, factor, element, count, step)                                        \
    kernel void name(global const factor *a, global const factor *b, global element *d,                \
                     global const uchar *extra) {                                                      \
        uint row = get_group_id(1) * size + LANE % size, column = get_group_id(0) * size + LANE % size; \
        uint height = sizeof(element) == 8 ? 1 : 4, steps = DEPTH / depth * (64 / size);               \
        global element *top = d + get_group_id(1) * size * WIDTH + column;                             \
        element##count sum;                                                                            \
        for (uint i = 0; i < count; i++)                                                               \
            sum[i] = top[ROW_OF(i, size, height) * WIDTH];                                             \
        for (uint at = LANE / size; at < steps; at += 64 / size)                                       \
            sum = step;                                                                                \
        for (uint i = 0; i < count; i++)                                                               \
            top[ROW_OF(i, size, height) * WIDTH] = sum[i];                                             \
    }

KERNEL(f32_32, 32, 2, float, float, 16, DENSE(f32_32x32x2f32))
KERNEL(f32_16, 16, 4, float, float, 4, DENSE(f32_16x16x4f32))
KERNEL(f16_32, 32, 8, half4, float, 16, DENSE(f32_32x32x8f16))
KERNEL(f16_16, 16, 16, half4, float, 4, DENSE(f32_16x16x16f16))

#ifdef __gfx908__
KERNEL(bf16_32, 32, 4, short2, float, 16, DENSE(f32_32x32x4bf16))
#else
KERNEL(bf16_32, 32, 8, short4, float, 16, DENSE(f32_32x32x8bf16_1k))
KERNEL(f64_16, 16, 4, double, double, 4, DENSE(f64_16x16x4f64))
#endif

#if defined(__gfx908__) || defined(__gfx90a__)
KERNEL(i8_16, 16, 16, int, int, 4, DENSE(i32_16x16x16i8))
#else
KERNEL(i8_16, 16, 32, long, int, 4, DENSE(i32_16x16x32_i8))

#define PACK_4(format, x) \
    __builtin_amdgcn_cvt_pk_##format##_f32(x.s2, x.s3, __builtin_amdgcn_cvt_pk_##format##_f32(x.s0, x.s1, 0, false), true)
#define PACK_8(format, x) as_long((int2)(PACK_4(format, x.lo), PACK_4(format, x.hi)))
KERNEL(fp8_32, 32, 16, float8, float, 16,
       MFMA(f32_32x32x16_fp8_bf8)(PACK_8(fp8, a[row * steps + at]), PACK_8(bf8, b[column * steps + at]), sum, 0, 0, 0))

// `a` has only the elements that are not zero, and `extra` two bits for each.
KERNEL(sparse_16, 16, 32, half8, float, 4,
       __builtin_amdgcn_smfmac_f32_16x16x32_f16(((global const half4 *)a)[row * steps + at], b[column * steps + at], sum,
                                                extra[row * steps + at] << 16, 0, 2))
#endif

#ifdef __gfx950__
// A is fp8, of which a lane has 16 from each half of the 128. B is fp4, and `extra` has a scale for each 32 of A.
static int8 fp8_share(global const float8 *row, uint at) {
    global const float8 *low = row + at / 4 * 16 + at % 4 * 2, *high = low + 8;
    return as_int8((long4)(PACK_8(fp8, low[0]), PACK_8(fp8, low[1]), PACK_8(fp8, high[0]), PACK_8(fp8, high[1])));
}

#define PACK_FP4(old, pair, byte) __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(old, pair.x, pair.y, 4.0f, byte)
static int8 fp4_share(global const float8 *x) {
    int8 share = 0;
    for (uint i = 0; i < 4; i++)
        share[i] = PACK_FP4(PACK_FP4(PACK_FP4(PACK_FP4(0, x[i].s01, 0), x[i].s23, 1), x[i].s45, 2), x[i].s67, 3);
    return share;
}

KERNEL(scaled_16, 16, 128, float8, float, 4,
       MFMA(scale_f32_16x16x128_f8f6f4)(fp8_share(a + row * steps * 4, at), fp4_share(b + (column * steps + at) * 4), sum,
                                        0, 4, 3, extra[row * steps + at] << 24, 0, 127 + 2))

// Here `b` has the rows of B. A tile of it goes through LDS, which gives each lane part of a column.
typedef __fp16 transposed __attribute__((vector_size(8)));
static half4 through_lds(global const half4 *b, uint at) {
    local half4 *tile = (local half4 *)(size_t)__builtin_amdgcn_groupstaticsize();
    tile[LANE] = b[(at / 4 * 16 + LANE / 4) * (WIDTH / 4) + get_group_id(0) * 4 + LANE % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    return __builtin_bit_cast(half4, __builtin_amdgcn_ds_read_tr16_b64_v4f16((local transposed *)&tile[LANE]));
}

KERNEL(transposed_16, 16, 16, half4, float, 4, MFMA(f32_16x16x16f16)(a[row * steps + at], through_lds(b, at), sum, 0, 0, 0))
#endif
