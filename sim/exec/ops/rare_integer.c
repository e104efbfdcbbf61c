// Integer operations that compilers seldom emit: saturating products, differences and packing.
#include "sim/exec/ops/per_lane.h"
#include "sim/exec/ops/semantics.h"

static int64_t limited(int64_t value, int64_t lowest, int64_t highest) {
    return value < lowest ? lowest : value > highest ? highest : value;
}

static int64_t element(uint32_t value, unsigned first, unsigned width, bool is_signed) {
    return is_signed ? sign_extend(value >> first, width) : (int64_t)bit_field(value, first, width);
}

// The sum of c and the products of the `width`-bit elements that fit in a dword.
static int64_t saturated_dot(uint32_t a, uint32_t b, uint32_t c, unsigned width, bool is_signed) {
    int64_t sum = element(c, 0, 32, is_signed);
    for (unsigned first = 0; first + width <= 32; first += width)
        sum += element(a, first, width, is_signed) * element(b, first, width, is_signed);
    return is_signed ? limited(sum, INT32_MIN, INT32_MAX) : limited(sum, 0, UINT32_MAX);
}

// Writes the carry as the plain form does, and saturates the sum.
static struct op *saturated_wide_mad(struct wave *wave, struct op *op, bool is_signed) {
    uint64_t carries = 0;
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        uint64_t product = (uint64_t)element(read_lane32(wave, &op->sources[0], lane), 0, 32, is_signed) *
                           (uint64_t)element(read_lane32(wave, &op->sources[1], lane), 0, 32, is_signed);
        uint64_t addend = read_lane64(wave, &op->sources[2], lane);
        uint64_t sum = product + addend;
        if (is_signed && (~(product ^ addend) & (product ^ sum)) >> 63)
            sum = INT64_MAX + (addend >> 63);
        bool carry = is_signed ? sum >> 63 : sum < addend;
        if (!is_signed && carry)
            sum = UINT64_MAX;
        carries |= (uint64_t)carry << lane;
        wave->registers[op->dst + lane] = (uint32_t)sum;
        wave->registers[op->dst + WAVE_LANES + lane] = (uint32_t)(sum >> 32);
    }
    write_pair(wave, op->mask_dst, carries);
    return run_next(wave, op);
}

struct op *mad_u64_saturating(struct wave *wave, struct op *op) {
    return saturated_wide_mad(wave, op, false);
}

struct op *mad_i64_saturating(struct wave *wave, struct op *op) {
    return saturated_wide_mad(wave, op, true);
}

// The masked form leaves out the elements where the reference is zero.
static uint64_t differences(uint32_t value, uint32_t reference, unsigned width, bool is_masked) {
    uint64_t sum = 0;
    for (unsigned first = 0; first < 32; first += width) {
        uint64_t x = bit_field(value, first, width);
        uint64_t y = bit_field(reference, first, width);
        if (y || !is_masked)
            sum += x > y ? x - y : y - x;
    }
    return sum;
}

// Four sums of differences, each with the value moved on by a byte.
static uint64_t quad_differences(uint64_t value, uint32_t reference, uint64_t sums, bool is_masked,
                                 bool saturates) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum =
            differences((uint32_t)(value >> 8 * i), reference, 8, is_masked) + bit_field(sums, 16 * i, 16);
        result |= (saturates ? min_u64(sum, UINT16_MAX) : sum & UINT16_MAX) << 16 * i;
    }
    return result;
}

static struct op *wide_quad_differences(struct wave *wave, struct op *op, uint64_t highest) {
    FOR_EACH_LANE (lane, read_pair(wave, op->lanes)) {
        uint64_t value = read_lane64(wave, &op->sources[0], lane);
        uint32_t reference = read_lane32(wave, &op->sources[1], lane);
        uint64_t sums[4];
        for (unsigned i = 0; i < 4; i++)
            sums[i] = differences((uint32_t)(value >> 8 * i), reference, 8, true) +
                      read_lane32(wave, &op->sources[2], (size_t)i * WAVE_LANES + lane);
        for (unsigned i = 0; i < 4; i++)
            wave->registers[op->dst + i * WAVE_LANES + lane] = (uint32_t)min_u64(sums[i], highest);
    }
    return run_next(wave, op);
}

static struct op *mqsad_u32(struct wave *wave, struct op *op) {
    return wide_quad_differences(wave, op, UINT64_MAX);
}

static struct op *mqsad_u32_saturating(struct wave *wave, struct op *op) {
    return wide_quad_differences(wave, op, UINT32_MAX);
}

static uint32_t byte_means(uint32_t a, uint32_t b, uint32_t round_up_bits) {
    uint32_t means = 0;
    for (unsigned first = 0; first < 32; first += 8)
        means |= (uint32_t)((bit_field(a, first, 8) + bit_field(b, first, 8) +
                             bit_field(round_up_bits, first, 1)) /
                                2
                            << first);
    return means;
}

static uint64_t saturated_pair(int64_t low, int64_t high, unsigned width, bool is_signed) {
    int64_t highest = (int64_t)low_bits(width - is_signed);
    int64_t lowest = is_signed ? ~highest : 0;
    return ((uint64_t)limited(low, lowest, highest) & low_bits(width)) |
           ((uint64_t)limited(high, lowest, highest) & low_bits(width)) << width;
}

SHARED_PER_LANE(mad_u24_saturating, uint32_t, 1, saturated_dot(a, b, c, 24, false))
SHARED_PER_LANE(mad_i24_saturating, uint32_t, 1, saturated_dot(a, b, c, 24, true))
SHARED_PER_LANE(dot2_u16_saturating, uint32_t, 1, saturated_dot(a, b, c, 16, false))
SHARED_PER_LANE(dot2_i16_saturating, uint32_t, 1, saturated_dot(a, b, c, 16, true))
SHARED_PER_LANE(dot4_u8_saturating, uint32_t, 1, saturated_dot(a, b, c, 8, false))
SHARED_PER_LANE(dot4_i8_saturating, uint32_t, 1, saturated_dot(a, b, c, 8, true))
SHARED_PER_LANE(dot8_u4_saturating, uint32_t, 1, saturated_dot(a, b, c, 4, false))
SHARED_PER_LANE(dot8_i4_saturating, uint32_t, 1, saturated_dot(a, b, c, 4, true))

#define WRAPPING_AND_SATURATING(name, value) \
    PER_LANE(name, uint32_t, 1, value)       \
    PER_LANE(name##_saturating, uint32_t, 1, min_u64(value, UINT32_MAX))

WRAPPING_AND_SATURATING(sad_u8, differences(a, b, 8, false) + c)
WRAPPING_AND_SATURATING(sad_hi_u8, (differences(a, b, 8, false) << 16) + c)
WRAPPING_AND_SATURATING(sad_u16, differences(a, b, 16, false) + c)
WRAPPING_AND_SATURATING(sad_u32, differences(a, b, 32, false) + c)
WRAPPING_AND_SATURATING(msad_u8, differences(a, b, 8, true) + c)
PER_LANE(qsad, uint64_t, 2, quad_differences(a, (uint32_t)b, c, false, false))
PER_LANE(qsad_saturating, uint64_t, 2, quad_differences(a, (uint32_t)b, c, false, true))
PER_LANE(mqsad, uint64_t, 2, quad_differences(a, (uint32_t)b, c, true, false))
PER_LANE(mqsad_saturating, uint64_t, 2, quad_differences(a, (uint32_t)b, c, true, true))
PER_LANE(lerp, uint32_t, 1, byte_means(a, b, c))
PER_LANE(pack_u16, uint32_t, 1, saturated_pair(a, b, 16, false))
PER_LANE(pack_i16, int32_t, 1, saturated_pair(a, b, 16, true))
PER_LANE(pack_u8_i16, uint32_t, 1,
         saturated_pair(element(a, 0, 16, true), element(a, 16, 16, true), 8, false))
PER_LANE(ashr_pack_u8, int32_t, 1, saturated_pair(a >> (c & 31), b >> (c & 31), 8, false))
PER_LANE(ashr_pack_i8, int32_t, 1, saturated_pair(a >> (c & 31), b >> (c & 31), 8, true))

#define SATURABLE(opcode, name) HANDLER(opcode, name, .saturating = OPAQUE(name##_saturating))

static const struct semantics rows[] = {
    SATURABLE(OP_V_SAD_U8, sad_u8),
    SATURABLE(OP_V_SAD_HI_U8, sad_hi_u8),
    SATURABLE(OP_V_SAD_U16, sad_u16),
    SATURABLE(OP_V_SAD_U32, sad_u32),
    SATURABLE(OP_V_MSAD_U8, msad_u8),
    SATURABLE(OP_V_QSAD_PK_U16_U8, qsad),
    SATURABLE(OP_V_MQSAD_PK_U16_U8, mqsad),
    SATURABLE(OP_V_MQSAD_U32_U8, mqsad_u32),
    HANDLER(OP_V_LERP_U8, lerp),
    HANDLER(OP_V_CVT_PK_U16_U32, pack_u16),
    HANDLER(OP_V_CVT_PK_I16_I32, pack_i16),
    HANDLER(OP_V_SAT_PK_U8_I16, pack_u8_i16),
    HANDLER(OP_V_ASHR_PK_U8_I32, ashr_pack_u8),
    HANDLER(OP_V_ASHR_PK_I8_I32, ashr_pack_i8),
};

DEFINE_SEMANTICS_TABLE(rare_integer_semantics, rows);
