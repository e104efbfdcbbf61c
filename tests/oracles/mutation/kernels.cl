// Kernels in which the compiler needs many barriers, waits and no-ops. Each runs as one workgroup of SIZE.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SIZE 256
#define KERNEL(name) \
    __attribute__((reqd_work_group_size(SIZE, 1, 1))) kernel void name(global const uint *in, global uint *out)
#define ME __builtin_amdgcn_workitem_id_x()
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLL _Pragma("unroll")

KERNEL(tree) {
    local uint sums[SIZE];
    sums[ME] = in[ME];
    UNROLL for (uint step = SIZE / 2; step; step /= 2) {
        SYNC;
        if (ME < step)
            sums[ME] += sums[ME + step];
    }
    SYNC;
    out[ME] = sums[0];
}

KERNEL(scan) {
    local uint sums[SIZE];
    uint mine = in[ME];
    UNROLL for (uint step = 1; step < SIZE; step *= 2) {
        sums[ME] = mine;
        SYNC;
        mine += ME >= step ? sums[ME - step] : 0;
        SYNC;
    }
    out[ME] = mine;
}

KERNEL(sort) {
    local uint keys[SIZE];
    uint mine = in[ME];
    _Pragma("nounroll") for (uint size = 2; size <= SIZE; size *= 2) {
        _Pragma("nounroll") for (uint step = size / 2; step; step /= 2) {
            keys[ME] = mine;
            SYNC;
            uint other = keys[ME ^ step];
            SYNC;
            mine = !(ME & size) == !(ME & step) ? min(mine, other) : max(mine, other);
        }
    }
    out[ME] = mine;
}

KERNEL(stencil) {
    local float cells[2][SIZE];
    cells[0][ME] = in[ME] % 1000;
    UNROLL for (uint round = 0; round < 5; round++) {
        SYNC;
        local float *old = cells[round % 2];
        cells[!(round % 2)][ME] = (old[(ME + 1) % SIZE] + old[(ME - 1) % SIZE]) / (old[ME] + 1);
    }
    out[ME] = as_uint(cells[1][ME]);
}

KERNEL(bytes) {
    local uchar text[4 * SIZE];
    UNROLL for (uint i = 0; i < 4; i++)
        text[i * SIZE + ME] = ((global const uchar *)in)[3 * ME + 1000 * i];
    SYNC;
    ushort2 pair = (ushort2)(text[ME * 3 + 1], ((global const ushort *)in)[in[ME] % SIZE]);
    SYNC;
    text[ME] = pair.x;
    SYNC;
    ((global ushort2 *)out)[ME] = pair * (ushort2)(text[SIZE - 1 - ME], text[ME / 2]);
}

KERNEL(through_memory) {
    out[ME] = in[ME] + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[SIZE + ME] = atomic_add(&out[2 * SIZE], out[SIZE - 1 - ME] % 2) * 0 + out[(ME + 64) % SIZE];
}

KERNEL(divide) {
    double a = in[ME] + 1.0, b = in[ME + SIZE] + 3.0;
    float c = in[ME] % 977 + 1;
    UNROLL for (uint i = 0; i < 3; i++) {
        a = b / a + sqrt(a);
        c = native_log2(c + 2) * native_rsqrt(c) + native_exp2(1 / c);
    }
    out[ME] = (uint)a + (uint)c + (uint)(((global const ulong *)in)[ME] / (in[ME] | 1));
}

KERNEL(halves) {
    half2 a = (half2)(in[ME] % 7, in[ME] % 5);
    uchar4 b = as_uchar4(in[ME + SIZE]);
    UNROLL for (uint i = 0; i < 2; i++) {
        a = a * a.yx + sqrt(a) / (half)3;
        b = b * b.wzyx + (b >> (uchar)1);
    }
    out[ME] = as_uint(a) + as_uint(b);
}

KERNEL(uniform) {
    uint value = in[ME];
    UNROLL for (uint i = 0; i < 4; i++) {
        value += __builtin_amdgcn_readlane(value, __builtin_amdgcn_readfirstlane(value) % 64);
        value ^= (in + __builtin_amdgcn_readfirstlane(value % 512))[ME];
        value += __builtin_amdgcn_readlane(value, __builtin_amdgcn_readfirstlane(value % 61));
    }
    out[ME] = value;
}

KERNEL(wide) {
    uint4 value = ((global const uint4 *)in)[ME];
    UNROLL for (uint i = 0; i < 4; i++) {
        ((volatile global uint4 *)out)[i * SIZE + ME] = value;
        value += i + 1;
    }
}

// From gfx7 the pointer is generic, so that these are flat accesses to three kinds of memory.
__attribute__((noinline)) uint gather(const uint *from, uint at) {
    return from[at % 8] * from[(at + 3) % 8];
}

__attribute__((noinline)) uint gather_twice(const uint *a, const uint *b, uint at) {
    return gather(a, gather(b, at)) + at;
}

KERNEL(calls) {
    local uint shared[SIZE];
    uint own[8];
    shared[ME] = in[ME];
    UNROLL for (uint i = 0; i < 8; i++)
        own[i] = in[i * SIZE + ME];
    SYNC;
#if defined(__GFX9__)
    out[ME] = gather_twice(shared, own, ME) + gather_twice(in, ME % 2 ? (const uint *)shared : in, ME);
#elif defined(__GFX6__)
    out[ME] = gather_twice(own, own, shared[0]);
#else
    out[ME] = gather_twice(in, in + 8, ME) + own[shared[0] % 8];
#endif
}

#if !defined(__GFX6__) && !defined(__GFX7__)
#define DPP(value, control, rows) (uint) __builtin_amdgcn_update_dpp(0, (int)(value), control, rows, 0xf, false)
#define ACROSS_WAVE(name, type, combine)                      \
    KERNEL(name) {                                            \
        local type totals[SIZE / 64];                         \
        type x = in[ME] % 1000;                               \
        x = combine(x, as_##type(DPP(as_uint(x), 0x111, 15))); \
        x = combine(x, as_##type(DPP(as_uint(x), 0x112, 15))); \
        x = combine(x, as_##type(DPP(as_uint(x), 0x114, 15))); \
        x = combine(x, as_##type(DPP(as_uint(x), 0x118, 15))); \
        x = combine(x, as_##type(DPP(as_uint(x), 0x142, 10))); \
        x = combine(x, as_##type(DPP(as_uint(x), 0x143, 12))); \
        if (ME % 64 == 63)                                    \
            totals[ME / 64] = x;                              \
        SYNC;                                                 \
        out[ME] = as_uint(combine(x, totals[ME % 4])) + __builtin_amdgcn_ds_bpermute(in[ME], as_int(x)); \
    }
#define ADD(a, b) ((a) + (b))
ACROSS_WAVE(wave_sum, uint, ADD)
ACROSS_WAVE(wave_float_sum, float, ADD)
ACROSS_WAVE(wave_max, uint, max)
#endif

#if __has_builtin(__builtin_amdgcn_sdot4)
KERNEL(dots) {
    int sum = __builtin_amdgcn_sdot4(in[ME], in[ME + SIZE], 0, false);
    sum = __builtin_amdgcn_sdot4(sum, in[ME], sum, false);
    out[ME] = __builtin_amdgcn_udot4(sum, sum, 1, false) * 3;
    out[ME + SIZE] = __builtin_amdgcn_udot8(sum, in[ME], 1, false);
}
#endif
