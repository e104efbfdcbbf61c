// For each shape and type of MFMA that the target has, its result goes to memory, to VALU and to other MFMAs.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define ME __builtin_amdgcn_workitem_id_x()
#define VECTOR(type, count) typedef type type##count __attribute__((ext_vector_type(count)));
VECTOR(float, 32) VECTOR(int, 32)
#define LOAD(type, index) ((global const type *)in)[(index) * 64 + ME]
#define STORE(type, index) ((global type *)out)[(index) * 64 + ME]
// Keeps the compiler from filling the gaps with other work.
#define FENCE __builtin_amdgcn_sched_barrier(0)

#define KERNEL(name, D, A, B, call)                                                                            \
    __attribute__((reqd_work_group_size(64, 1, 1))) kernel void name(global const uint *in, global uint *out) { \
        union { D d; A a; float4 quarter; } x = {LOAD(D, 0)};                                                  \
        A a = LOAD(A, 1);                                                                                      \
        B b = LOAD(B, 2);                                                                                      \
        volatile global float4 *last = &STORE(float4, 0);                                                      \
        D c = x.d;                                                                                             \
        FENCE; c = call; FENCE; STORE(D, 0) = c;                                                               \
        FENCE; c = call; FENCE; c = c + c;                                                                     \
        FENCE; c = call; FENCE; x.d = c = call; FENCE; a = x.a;                                                \
        FENCE; x.d = call;                                                                                     \
        FENCE; x.quarter = __builtin_amdgcn_mfma_f32_4x4x1f32(1, 2, x.quarter, 0, 0, 0);                       \
        FENCE; *last = x.quarter;                                                                              \
    }
#define DENSE(name, D, A) KERNEL(name, D, A, A, __builtin_amdgcn_mfma_##name(a, b, c, 0, 0, 0))
#define SPARSE(name, D, A, B) KERNEL(sparse_##name, D, A, B, __builtin_amdgcn_smfmac_##name(a, b, c, 0x44, 0, 0))
#define FORMATS(name, D, format) \
    KERNEL(name##_##format, D, int8, int8, __builtin_amdgcn_mfma_scale_##name(a, b, c, format, format, 0, ME, 0, ME))

DENSE(f32_32x32x1f32, float32, float)
DENSE(f32_16x16x1f32, float16, float)
DENSE(f32_4x4x1f32, float4, float)
DENSE(f32_32x32x2f32, float16, float)
DENSE(f32_16x16x4f32, float4, float)
DENSE(f32_32x32x4f16, float32, half4)
DENSE(f32_16x16x4f16, float16, half4)
DENSE(f32_4x4x4f16, float4, half4)
DENSE(f32_32x32x8f16, float16, half4)
DENSE(f32_16x16x16f16, float4, half4)
DENSE(i32_32x32x4i8, int32, int)
DENSE(i32_16x16x4i8, int16, int)
DENSE(i32_4x4x4i8, int4, int)

#if defined(__gfx908__) || defined(__gfx90a__)
DENSE(i32_32x32x8i8, int16, int)
DENSE(i32_16x16x16i8, int4, int)
DENSE(f32_32x32x2bf16, float32, short2)
DENSE(f32_4x4x2bf16, float4, short2)
DENSE(f32_16x16x8bf16, float4, short2)
#endif

#ifndef __gfx908__
DENSE(f32_16x16x4bf16_1k, float16, short4)
DENSE(f32_32x32x8bf16_1k, float16, short4)
DENSE(f32_16x16x16bf16_1k, float4, short4)
DENSE(f64_16x16x4f64, double4, double)
DENSE(f64_4x4x4f64, double, double)
#endif

#if defined(__gfx942__) || defined(__gfx950__)
DENSE(i32_16x16x32_i8, int4, long)
DENSE(i32_32x32x16_i8, int16, long)
DENSE(f32_16x16x32_fp8_bf8, float4, long)
DENSE(f32_32x32x16_bf8_fp8, float16, long)
SPARSE(f32_16x16x32_f16, float4, half4, half8)
SPARSE(f32_32x32x16_bf16, float16, short4, short8)
SPARSE(i32_16x16x64_i8, int4, int2, int4)
SPARSE(f32_32x32x32_fp8_fp8, float16, int2, int4)
#endif

#ifdef __gfx942__
DENSE(f32_16x16x8_xf32, float4, float2)
DENSE(f32_32x32x4_xf32, float16, float2)
#endif

#ifdef __gfx950__
DENSE(f32_16x16x32_f16, float4, half8)
DENSE(f32_32x32x16_f16, float16, half8)
DENSE(i32_16x16x64_i8, int4, int4)
DENSE(i32_32x32x32_i8, int16, int4)
SPARSE(f32_16x16x64_f16, float4, half8, half16)
SPARSE(i32_32x32x64_i8, int16, int4, int8)
FORMATS(f32_16x16x128_f8f6f4, float4, 0)
FORMATS(f32_16x16x128_f8f6f4, float4, 4)
FORMATS(f32_32x32x64_f8f6f4, float16, 1)
FORMATS(f32_32x32x64_f8f6f4, float16, 2)
#endif
