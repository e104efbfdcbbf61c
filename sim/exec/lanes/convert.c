// Conversions between integers and floats, and between float formats.
#define REAL_BITS 32
#include "sim/exec/lanes/half.h"

#define F64_TWO_TO_52 0x4330000000000000U // an integer below 2^52 can be ORed into its fraction

INLINE vreal from_signed(vu32 value) {
    return __builtin_convertvector((vi32)value, vf32);
}

// Conversions to integers truncate and saturate, and give 0 for a NaN.
INLINE vu32 to_signed(vreal value) {
    return (truncated_to_signed(value) ^ (vu32)(value >= 0x1p31F)) & ~(vu32)is_nan((vbits)value);
}

// Here a NaN saturates by its sign.
INLINE vu32 to_signed_below(vreal value) {
    vu32 saturated = ((vu32)value >> 31) + INT32_MAX;
    return pick(is_nan((vbits)value), saturated, to_signed(whole_below_f32(value)));
}

INLINE vu32 to_signed_half_up(vreal value) {
    return to_signed_below(value) - (vu32)(value - whole_below_f32(value) >= 0.5F);
}

// `bias` makes a signed dword unsigned.
INLINE vf64 f64_from_dword(vu64 value, uint32_t bias) {
    return (vf64)(((value ^ bias) & UINT32_MAX) | F64_TWO_TO_52) - (0x1p52 + bias);
}

INLINE vu64 f64_to_dword(vf64 value, double lowest, double highest) {
    vf64 whole = (vf64)((vu64)whole_part_f64(value) & ~(vu64)unordered_f64(value, value));
    whole = lesser_f64(greater_f64(whole, splat_f64(lowest)), splat_f64(highest));
    return (vu64)(whole + 0x1.8p52);
}

// Outside IEEE mode a signalling NaN stays one, unless none of its payload fits.
INLINE vu32 narrowed_result(vbits value, uint32_t mode) {
    vu32 half = narrowed_to_half(value, mode);
    if (mode & MODE_IEEE)
        return half;
    return half & ~((vu32)(is_signalling(value) & ((half & (HALF_QUIET_BIT - 1)) != 0)) & HALF_QUIET_BIT);
}

LANEWISE(widen_half, 1, DWORD, widened_half(a >> in->immediate))
LANEWISE(narrow_half, 1, DWORD | LONG, narrowed_result(a, in->mode))
LANEWISE(narrow_and_flush_half, 1, DWORD | LONG, narrowed_result(flushed_before_narrowing(a), in->mode))
LANEWISE(flush_halves, 1, DWORD, flushed_half(a & 0xffff) | flushed_half(a >> 16) << 16)
LANEWISE(pack_halves, 2, DWORD | LONG, narrowed_to_half(a, in->mode) | narrowed_to_half(b, in->mode) << 16)
LANEWISE(quiet, 1, DWORD, quieted(a))
LANEWISE(f32_i32, 1, DWORD, from_signed(a))
LANEWISE(f32_u32, 1, DWORD, f32_from_unsigned(a))
LANEWISE(f32_byte0, 1, DWORD, from_signed(a & 0xff))
LANEWISE(f32_byte1, 1, DWORD, from_signed(a >> 8 & 0xff))
LANEWISE(f32_byte2, 1, DWORD, from_signed(a >> 16 & 0xff))
LANEWISE(f32_byte3, 1, DWORD, from_signed(a >> 24))
LANEWISE(f32_sixteenths, 1, DWORD | LONG, from_signed(a << 28) * 0x1p-32F)
LANEWISE(i32_f32, 1, DWORD, to_signed(real(a)))
LANEWISE(u32_f32, 1, DWORD, truncated_to_unsigned(real(a)))
LANEWISE(i32_floor, 1, DWORD | LONG, to_signed_below(real(a)))
LANEWISE(i32_half_up, 1, DWORD | LONG, to_signed_half_up(real(a)))
LANEWISE64(f64_f32, 1, QWORD, f64_from_f32(a))
LANEWISE64(f32_f64, 1, DWORD, f32_from_f64((vf64)a))
LANEWISE64(f64_i32, 1, QWORD, f64_from_dword(a, SIGN_BIT))
LANEWISE64(f64_u32, 1, QWORD, f64_from_dword(a, 0))
LANEWISE64(i32_f64, 1, DWORD | LONG, f64_to_dword((vf64)a, INT32_MIN, INT32_MAX))
LANEWISE64(u32_f64, 1, DWORD | LONG, f64_to_dword((vf64)a, 0, UINT32_MAX))

static const struct semantics rows[] = {
    SEMANTICS(MICRO_WIDEN_F16, widen_half),
    SEMANTICS(MICRO_NARROW_F16, narrow_half),
    SEMANTICS(MICRO_NARROW_AND_FLUSH_F16, narrow_and_flush_half),
    SEMANTICS(MICRO_FLUSH_F16, flush_halves),

    // The translator widens an f16 source and narrows an f16 result, which leaves little to do.
    SEMANTICS(OP_V_CVT_F32_F16, quiet),
    SEMANTICS(OP_V_CVT_F16_F32, quiet),
    SEMANTICS(OP_V_CVT_F16_I16, f32_i32),
    SEMANTICS(OP_V_CVT_F16_U16, f32_i32),
    SEMANTICS(OP_V_CVT_I16_F16, i32_f32, .flags = SEM_SATURATES),
    SEMANTICS(OP_V_CVT_U16_F16, u32_f32, .flags = SEM_SATURATES),
    SEMANTICS(OP_V_CVT_PKRTZ_F16_F32, pack_halves, .flags = SEM_ROUNDS_TO_ZERO),
    SEMANTICS(OP_V_CVT_PK_F16_F32, pack_halves, .flags = SEM_ROUNDS_TO_NEAREST),

    SEMANTICS(OP_V_CVT_F32_I32, f32_i32),
    SEMANTICS(OP_V_CVT_F32_U32, f32_u32),
    SEMANTICS(OP_V_CVT_F32_UBYTE0, f32_byte0),
    SEMANTICS(OP_V_CVT_F32_UBYTE1, f32_byte1),
    SEMANTICS(OP_V_CVT_F32_UBYTE2, f32_byte2),
    SEMANTICS(OP_V_CVT_F32_UBYTE3, f32_byte3),
    SEMANTICS(OP_V_CVT_OFF_F32_I4, f32_sixteenths),
    SEMANTICS(OP_V_CVT_I32_F32, i32_f32),
    SEMANTICS(OP_V_CVT_U32_F32, u32_f32),
    SEMANTICS(OP_V_CVT_FLR_I32_F32, i32_floor),
    SEMANTICS(OP_V_CVT_RPI_I32_F32, i32_half_up),
    SEMANTICS(OP_V_CVT_F64_F32, f64_f32),
    SEMANTICS(OP_V_CVT_F32_F64, f32_f64),
    SEMANTICS(OP_V_CVT_F64_I32, f64_i32, .flags = SEM_ROUNDS_TO_NEAREST),
    SEMANTICS(OP_V_CVT_F64_U32, f64_u32, .flags = SEM_ROUNDS_TO_NEAREST),
    SEMANTICS(OP_V_CVT_I32_F64, i32_f64),
    SEMANTICS(OP_V_CVT_U32_F64, u32_f64),
};

DEFINE_LANE_TABLE(convert, rows);
