// Float operations that compilers seldom emit: cube maps, range reduction and conversions for graphics.
#include "sim/exec/ops/per_lane.h"
#include "sim/exec/ops/semantics.h"
#include "sim/format/scalar_float.h"

#include <float.h>

#define SIGN 0x80000000U

// The face of a cube that the direction (x, y, z) points at, and where on it.
struct cube_point {
    unsigned face;
    uint32_t s, t, major;
};

static struct cube_point cube_point(uint32_t x, uint32_t y, uint32_t z) {
    float along_x = fabsf(float_from_bits(x));
    float along_y = fabsf(float_from_bits(y));
    float along_z = fabsf(float_from_bits(z));
    unsigned axis = along_z >= along_x && along_z >= along_y ? 2 : along_y >= along_x;
    uint32_t major = axis == 2 ? z : axis == 1 ? y : x;
    bool is_negative = float_from_bits(major) < 0;
    uint32_t flip = is_negative ? SIGN : 0;
    return (struct cube_point){
        .face = 2 * axis + is_negative,
        .s = axis == 2   ? x ^ flip
             : axis == 1 ? x
                         : z ^ flip ^ SIGN,
        .t = axis == 1 ? z ^ flip : y ^ SIGN,
        .major = major,
    };
}

// The first 1201 bits of 2/pi.
static const uint64_t two_over_pi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

// 53 bits of 2/pi: the chosen segment, after those that cannot matter to the fraction of `value` * 2/pi.
static uint64_t two_over_pi_segment(uint64_t value, unsigned segment) {
    enum { SEGMENT_BITS = 53, FIRST_SHIFTED_EXPONENT = 1077, FIRST_SCALED_EXPONENT = 1968, SCALE = 128 };
    int exponent = (int)bit_field(value, 52, 11);
    int first = (int)segment * SEGMENT_BITS +
                (exponent > FIRST_SHIFTED_EXPONENT ? exponent - FIRST_SHIFTED_EXPONENT : 0);
    uint64_t bits = 0;
    for (unsigned bit = (unsigned)first; bit < (unsigned)first + SEGMENT_BITS; bit++)
        bits = bits << 1 |
               (bit / 64 < COUNT_OF(two_over_pi) ? bit_field(two_over_pi[bit / 64], 63 - bit % 64, 1) : 0);
    int scale = -SEGMENT_BITS - first + (exponent >= FIRST_SCALED_EXPONENT ? SCALE : 0);
    return bits_from_double(ldexp((double)bits, scale));
}

// Rounds by the current mode and saturates. A NaN gives 0.
static uint32_t to_integer(double value, double lowest, double highest) {
    return isnan(value) ? 0 : (uint32_t)(int32_t)fmin(fmax(rint(value), lowest), highest);
}

static uint32_t unorm16(uint32_t value) {
    return to_integer(float_value(value, 32) * UINT16_MAX, 0, UINT16_MAX);
}

static uint32_t snorm16(uint32_t value) {
    return to_integer(float_value(value, 32) * INT16_MAX, -INT16_MAX, INT16_MAX) & UINT16_MAX;
}

static uint32_t with_byte(uint32_t value, uint32_t byte, uint32_t into) {
    unsigned shift = 8 * (byte & 3);
    return (into & ~(0xffU << shift)) | to_integer(float_value(value, 32), 0, UINT8_MAX) << shift;
}

static uint64_t f32_result(double value, const uint64_t *sources, unsigned count) {
    return isnan(value) ? nan_result(sources, count, 32) : float_rounded(value, 32);
}

// v_mullit_f32: DX9's product, or the lowest finite number where the third source rules it out.
static uint64_t lighting_product(uint32_t a, uint32_t b, uint32_t c) {
    double x = float_value(a, 32);
    double y = float_value(b, 32);
    if (y <= -FLT_MAX || isnan(y) || !(float_value(c, 32) > 0))
        return bits_from_float(-FLT_MAX);
    return x == 0 || y == 0 ? 0 : f32_result(x * y, (uint64_t[]){a, b}, 2);
}

static uint64_t doubled(uint32_t value) {
    return f32_result(2 * float_value(value, 32), (uint64_t[]){value}, 1);
}

PER_LANE(cube_face, uint32_t, 1, bits_from_float((float)cube_point(a, b, c).face))
PER_LANE(cube_s, uint32_t, 1, cube_point(a, b, c).s)
PER_LANE(cube_t, uint32_t, 1, cube_point(a, b, c).t)
PER_LANE(cube_major, uint32_t, 1, doubled(cube_point(a, b, c).major))
PER_LANE(trig_preop, uint64_t, 2, two_over_pi_segment(a, b & 31))
PER_LANE(mullit, uint32_t, 1, lighting_product(a, b, c))
PER_LANE(pack_byte, uint32_t, 1, with_byte(a, b, c))
PER_LANE(norm_u16, uint32_t, 1, unorm16(a))
PER_LANE(norm_i16, uint32_t, 1, snorm16(a))
PER_LANE(pack_norm_u16, uint32_t, 1, unorm16(a) | unorm16(b) << 16)
PER_LANE(pack_norm_i16, uint32_t, 1, snorm16(a) | snorm16(b) << 16)

static const struct semantics rows[] = {
    HANDLER(OP_V_CUBEID_F32, cube_face),
    HANDLER(OP_V_CUBESC_F32, cube_s),
    HANDLER(OP_V_CUBETC_F32, cube_t),
    HANDLER(OP_V_CUBEMA_F32, cube_major),
    HANDLER(OP_V_TRIG_PREOP_F64, trig_preop, .flags = SEM_ROUNDS_TO_ZERO),
    HANDLER(OP_V_MULLIT_F32, mullit),
    HANDLER(OP_V_CVT_PK_U8_F32, pack_byte),
    HANDLER(OP_V_CVT_PKACCUM_U8_F32, pack_byte),
    HANDLER(OP_V_CVT_NORM_U16_F16, norm_u16),
    HANDLER(OP_V_CVT_NORM_I16_F16, norm_i16),
    HANDLER(OP_V_CVT_PKNORM_U16_F32, pack_norm_u16, .flags = SEM_ROUNDS_TO_NEAREST),
    HANDLER(OP_V_CVT_PKNORM_I16_F32, pack_norm_i16, .flags = SEM_ROUNDS_TO_NEAREST),
    HANDLER(OP_V_CVT_PKNORM_U16_F16, pack_norm_u16, .flags = SEM_ROUNDS_TO_NEAREST),
    HANDLER(OP_V_CVT_PKNORM_I16_F16, pack_norm_i16, .flags = SEM_ROUNDS_TO_NEAREST),
};

DEFINE_SEMANTICS_TABLE(rare_float_semantics, rows);
