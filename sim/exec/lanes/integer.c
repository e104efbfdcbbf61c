// Integer and bit operations. 16-bit ones use the 32-bit handlers: the translator extends and truncates.
#include "sim/exec/lanes/lanewise.h"

INLINE vu32 shift_right_signed(vu32 value, vu32 count) {
    return (vu32)((vi32)value >> (vi32)count);
}

INLINE vu32 sign_of(vu32 value) {
    return (vu32)((vi32)value >> 31);
}

INLINE vu32 unsigned24(vu32 value) {
    return value & 0xffffff;
}

INLINE vu32 signed24(vu32 value) {
    return (vu32)((vi32)(value << 8) >> 8);
}

INLINE vu32 high_product(vu32 a, vu32 b, bool is_signed) {
    if (is_signed)
        return high_dwords(multiply_wide_signed((vu64)a, (vu64)b),
                           multiply_wide_signed((vu64)a >> 32, (vu64)b >> 32));
    return high_dwords(multiply_wide((vu64)a, (vu64)b), multiply_wide((vu64)a >> 32, (vu64)b >> 32));
}

INLINE vu32 mask_of_width(vu32 width) {
    return (splat(1) << (width & 31)) - 1;
}

INLINE vu32 signed_field(vu32 value, vu32 offset, vu32 width) {
    vu32 field = shift_right_signed(value, offset & 31) & mask_of_width(width);
    vu32 sign = splat(1) << (width & 31) >> 1;
    return (field ^ sign) - sign;
}

// The low dword of high:low shifted right by 0 to 31.
INLINE vu32 funnel_right(vu32 high, vu32 low, vu32 count) {
    return low >> count | high << 1 << (31 - count);
}

INLINE vu32 swap_groups(vu32 value, unsigned size, uint32_t lower_groups) {
    return (value & lower_groups) << size | (value >> size & lower_groups);
}

INLINE vu32 reversed(vu32 value) {
    value = swap_groups(swap_groups(swap_groups(value, 1, 0x55555555), 2, 0x33333333), 4, 0x0f0f0f0f);
    return swap_groups(swap_groups(value, 8, 0x00ff00ff), 16, 0xffff);
}

// The sign and exponent fields of an i32 as a float, less the bias. For 0 that is -127.
INLINE vu32 float_exponent(vu32 value) {
    return ((vu32) __builtin_convertvector((vi32)value, vf32) >> 23) - 127;
}

// These two give -1 for 0. With the bit below the highest one clear, the conversion cannot round up to a
// power of two.
INLINE vu32 leading_zeros(vu32 value) {
    return max_signed(31 - float_exponent(value & ~(value >> 1)), splat(0)) | (vu32)(value == 0);
}

INLINE vu32 trailing_zeros(vu32 value) {
    return (float_exponent(value & -value) & 31) | (vu32)(value == 0);
}

// The bits for the lanes below each lane, in the half of a mask that starts at `first`.
INLINE vu32 lanes_below(vu32 lane, int first) {
    return ((vu32)((vi32)lane >= first) & mask_of_width(lane)) | (vu32)((vi32)lane >= first + 32);
}

// Bytes 0 to 3 are those of `low`. Selectors 8 to 11 spread the signs of bytes 1, 3, 5 and 7.
INLINE vu32 permuted_bytes(vu32 high, vu32 low, vu32 selectors) {
    vu8 selector = (vu8)selectors;
    vu32 takes_sign = (vu32)(selector > 7);
    vu32 index = (selectors & ~takes_sign) | ((selectors << 1 | 0x01010101) & takes_sign);
    vu32 is_high = (vu32)((vu8)(index & 0x04040404) != 0);
    vu32 bytes = (pick_bytes(high, index) & is_high) | (pick_bytes(low, index) & ~is_high);
    bytes = (bytes & ~takes_sign) | ((vu32)((vu8)bytes > INT8_MAX) & takes_sign);
    return (bytes & (vu32)(selector < 12)) | (vu32)(selector > 12);
}

// A truth table indexed by the bits of a, b and c, with a's the highest.
INLINE vu32 by_truth_table(vu32 a, vu32 b, vu32 c, uint32_t table) {
    vu32 result = {0};
    UNROLLED_FOR (unsigned row = 0; row < 8; row++)
        result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & -(table >> row & 1);
    return result;
}

// The sum of the products of `width`-bit elements.
INLINE vu32 dot_product(vu32 a, vu32 b, unsigned width, bool is_signed) {
    vu32 sum = {0};
    UNROLLED_FOR (unsigned above = 0; above < 32; above += width) {
        vu32 x = a << above;
        vu32 y = b << above;
        if (is_signed)
            sum += (vu32)(((vi32)x >> (32 - width)) * ((vi32)y >> (32 - width)));
        else
            sum += (x >> (32 - width)) * (y >> (32 - width));
    }
    return sum;
}

// `flag` is -1 where a carry or a borrow comes in.
INLINE vi32 carry_of(vu32 a, vu32 b, vi32 flag) {
    return (vi32)((a & b) | ((a | b) & ~(a + b - (vu32)flag))) >> 31;
}

INLINE vi32 borrow_of(vu32 a, vu32 b, vi32 flag) {
    return (vi32)((~a & b) | ((~a | b) & (a - b + (vu32)flag))) >> 31;
}

INLINE vu32 saturate_signed(vu32 result, vu32 a, vu32 overflow) {
    return choose((vi32)overflow < 0, sign_of(a) ^ INT32_MAX, result);
}

INLINE struct lane_outputs shifted_left(vu32 low, vu32 high, vu32 count) {
    vi32 is_far = (count & 32) != 0;
    vu32 moved = low << (count & 31);
    vu32 joined = high << (count & 31) | low >> 1 >> (~count & 31);
    return (struct lane_outputs){.low = moved & ~(vu32)is_far, .high = choose(is_far, moved, joined)};
}

INLINE struct lane_outputs shifted_right(vu32 low, vu32 high, vu32 count, vu32 fill) {
    vi32 is_far = (count & 32) != 0;
    vu32 moved = funnel_right(fill, high, count & 31);
    return (struct lane_outputs){.low = choose(is_far, moved, funnel_right(high, low, count & 31)),
                                 .high = choose(is_far, fill, moved)};
}

INLINE struct lane_outputs added(vu32 low, vu32 high, vu32 other_low, vu32 other_high) {
    vu32 sum = low + other_low;
    vu32 top = high + other_high - (vu32)(sum < low);
    return (struct lane_outputs){sum, top, (vi32)((high & other_high) | ((high | other_high) & ~top)) >> 31};
}

INLINE struct lane_outputs multiplied_and_added(const struct lane_inputs *in) {
    vu64 a = (vu64)in->low[0], b = (vu64)in->low[1];
    vu64 even = multiply_wide(a, b), odd = multiply_wide(a >> 32, b >> 32);
    return added(low_dwords(even, odd), high_dwords(even, odd), in->low[2], in->high[2]);
}

INLINE struct lane_outputs shifted_and_added(const struct lane_inputs *in) {
    vu32 count = in->low[1] & 7;
    return added(in->low[0] << count, in->high[0] << count | in->low[0] >> 1 >> (count ^ 31), in->low[2],
                 in->high[2]);
}

// One half of a sum or a difference. Its second source is a row.
struct half {
    vu32 *result;
    const vu32 *first, *second; // `first` is NULL for a scalar
    vu32 scalar;
};

INLINE struct half open_half(struct wave *wave, const struct op *op, bool is_row) {
    return (struct half){row_at(wave, op->dst), is_row ? row_at(wave, op->sources[0].slot) : NULL,
                         row_at(wave, op->sources[1].slot),
                         is_row ? splat(0) : splat(read_scalar32(wave, &op->sources[0]))};
}

// In each lane the low half is written before the high half is read, as with the two instructions.
INLINE void stream_halves(struct half low, struct half high, bool subtracts, const vi32 *enables) {
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++) {
        vu32 a = low.first ? low.first[i] : low.scalar, b = low.second[i];
        vu32 carry = (vu32)(subtracts ? a < b : a + b < a);
        write_vector(low.result, i, subtracts ? a - b : a + b, enables);
        a = high.first ? high.first[i] : high.scalar;
        b = high.second[i];
        write_vector(high.result, i, subtracts ? a - b + carry : a + b - carry, enables);
    }
}

INLINE struct op *on_halves_with(struct wave *wave, struct op *op, bool subtracts, bool is_low_row,
                                 bool is_high_row) {
    struct half low = open_half(wave, op, is_low_row), high = open_half(wave, op + 1, is_high_row);
    uint64_t lanes = read_pair(wave, op->lanes);
    if (lanes == ALL_LANES)
        stream_halves(low, high, subtracts, NULL);
    else
        stream_halves(low, high, subtracts, lane_enables(wave, lanes));
    return run_next(wave, op + 1);
}

INLINE struct op *on_halves(struct wave *wave, struct op *op, bool subtracts) {
    if (op[1].sources[0].is_row)
        return op->sources[0].is_row ? on_halves_with(wave, op, subtracts, true, true)
                                     : on_halves_with(wave, op, subtracts, false, true);
    return op->sources[0].is_row ? on_halves_with(wave, op, subtracts, true, false)
                                 : on_halves_with(wave, op, subtracts, false, false);
}

static struct op *add_both_halves(struct wave *wave, struct op *op) {
    return on_halves(wave, op, false);
}

static struct op *subtract_both_halves(struct wave *wave, struct op *op) {
    return on_halves(wave, op, true);
}

// In compiled code the halves are two ops, and the carry stays in a host register anyway.
#define LOW_HALF(name, both_halves, alone)                                        \
    static const struct op_info name = {both_halves,           STENCIL_OF(alone), \
                                        .kind = KIND_LANEWISE, .source_count = 2, \
                                        .source_dwords = 1,    .shape = DWORD | MASK | CARRIES_ON};

// Bit 64 of the 65-bit sum of two signed numbers.
INLINE vi64 signed_sum_is_negative(vu64 a, vu64 b) {
    return (vi64)((a & b) | ((a ^ b) & (a + b))) < 0;
}

LANEWISE(move, 1, DWORD, a)
LANEWISE(select_by_mask, 2, DWORD | TAKES_FLAG | TAKES_SCALARS, choose(flag, b, a))
LANEWISE(bit_not, 1, DWORD, ~a)
LANEWISE(bit_and, 2, DWORD, (a & b))
LANEWISE(bit_or, 2, DWORD, a | b)
LANEWISE(bit_xor, 2, DWORD, a ^ b)
LANEWISE(bit_xnor, 2, DWORD, ~(a ^ b))
LANEWISE(and_or, 3, DWORD | TAKES_SCALARS, (a & b) | c)
LANEWISE(and_xor, 3, DWORD | TAKES_SCALARS, (a & b) ^ c)
LANEWISE(or3, 3, DWORD, a | b | c)
LANEWISE(bitop3, 3, DWORD | LONG, by_truth_table(a, b, c, in->immediate))
LANEWISE(bfi, 3, DWORD, (a & b) | (~a & c))
LANEWISE(bfm, 2, DWORD, mask_of_width(a) << (b & 31))
LANEWISE(bfe_unsigned, 3, DWORD | TAKES_SCALARS, a >> (b & 31) & mask_of_width(c))
LANEWISE(bfe_signed, 3, DWORD, signed_field(a, b, c))
LANEWISE(insert, 3, DWORD | TAKES_SCALARS, (a << in->immediate & c) | (b & ~c))
LANEWISE(pack, 2, DWORD, (a & 0xffff) | b << 16)
LANEWISE(perm, 3, DWORD | AVX_OR(TAKES_SCALARS, LONG), permuted_bytes(a, b, c))
LANEWISE(bfrev, 1, DWORD | LONG, reversed(a))
LANEWISE(bcnt, 2, DWORD | LONG, count_ones(a) + b)
LANEWISE(mbcnt_low, 2, DWORD | LONG, count_ones(lanes_below(in->lane, 0) & a) + b)
LANEWISE(mbcnt_high, 2, DWORD | LONG, count_ones(lanes_below(in->lane, 32) & a) + b)
LANEWISE(ffbh_unsigned, 1, DWORD | LONG, leading_zeros(a))
LANEWISE(ffbh_signed, 1, DWORD | LONG, leading_zeros(a ^ sign_of(a)))
LANEWISE(ffbl, 1, DWORD | LONG, trailing_zeros(a))

LANEWISE(lshl, 2, DWORD, a << (b & 31))
LANEWISE(lshr, 2, DWORD, a >> (b & 31))
LANEWISE(ashr, 2, DWORD, shift_right_signed(a, b & 31))
LANEWISE(lshl16, 2, DWORD, a << (b & 15))
LANEWISE(lshr16, 2, DWORD, shift_right_signed(a, b & 15))
LANEWISE(alignbit, 3, DWORD, funnel_right(a, b, c & 31))
LANEWISE(alignbyte, 3, DWORD, funnel_right(a, b, (c & 3) * 8))
LANEWISE(lshl_add, 3, DWORD | TAKES_SCALARS, (a << (b & 31)) + c)
LANEWISE(add_lshl, 3, DWORD | TAKES_SCALARS, (a + b) << (c & 31))
LANEWISE(lshl_or, 3, DWORD | TAKES_SCALARS, a << (b & 31) | c)

LANEWISE(add, 2, DWORD, a + b)
LANEWISE(sub, 2, DWORD, a - b)
LANEWISE(add3, 3, DWORD | TAKES_SCALARS, a + b + c)
LANEWISE(xad, 3, DWORD, (a ^ b) + c)
LANEWISE(add_unsigned_saturating, 2, DWORD, min_unsigned(a, ~b) + b)
LANEWISE(sub_unsigned_saturating, 2, DWORD, max_unsigned(a, b) - b)
LANEWISE(add_signed_saturating, 2, DWORD, saturate_signed(a + b, a, ~(a ^ b) & (a ^ (a + b))))
LANEWISE(sub_signed_saturating, 2, DWORD, saturate_signed(a - b, a, (a ^ b) & (a ^ (a - b))))
LANEWISE_WITH_MASK(add_carry, 2, DWORD | MASK | TAKES_SCALARS, a + b, a + b < a)
LANEWISE_WITH_MASK(sub_borrow, 2, DWORD | MASK | TAKES_SCALARS, a - b, a < b)
LANEWISE_WITH_MASK(addc, 2, DWORD | MASK | TAKES_FLAG | TAKES_SCALARS, a + b - (vu32)flag,
                   carry_of(a, b, flag))
LANEWISE_WITH_MASK(subb, 2, DWORD | MASK | TAKES_FLAG | TAKES_SCALARS, a - b + (vu32)flag,
                   borrow_of(a, b, flag))
LANEWISE(add_flag, 2, DWORD | TAKES_FLAG | TAKES_SCALARS, a + b - (vu32)flag)
LANEWISE(subtract_flag, 2, DWORD | TAKES_FLAG | TAKES_SCALARS, a - b + (vu32)flag)
LOW_HALF(add_halves, add_both_halves, add_carry)
LOW_HALF(subtract_halves, subtract_both_halves, sub_borrow)
// Without a carry-in, the flag is zero.
LANEWISE_WITH_MASK(addc_saturating, 2, DWORD | MASK | TAKES_FLAG | LONG,
                   (a + b - (vu32)flag) | (vu32)carry_of(a, b, flag), carry_of(a, b, flag))
LANEWISE_WITH_MASK(subb_saturating, 2, DWORD | MASK | TAKES_FLAG | LONG,
                   (a - b + (vu32)flag) & ~(vu32)borrow_of(a, b, flag), borrow_of(a, b, flag))

LANEWISE(mul, 2, DWORD, (a * b))
LANEWISE(mad, 3, DWORD | TAKES_SCALARS, c + a * b)
LANEWISE(mul_u24, 2, DWORD, unsigned24(a) * unsigned24(b))
LANEWISE(mul_i24, 2, DWORD, signed24(a) * signed24(b))
LANEWISE(mad_u24, 3, DWORD | TAKES_SCALARS, unsigned24(a) * unsigned24(b) + c)
LANEWISE(mad_i24, 3, DWORD, signed24(a) * signed24(b) + c)
LANEWISE(mul_hi_unsigned, 2, DWORD, high_product(a, b, false))
LANEWISE(mul_hi_signed, 2, DWORD, high_product(a, b, true))
LANEWISE(mul_hi_u24, 2, DWORD, high_product(unsigned24(a), unsigned24(b), false))
LANEWISE(mul_hi_i24, 2, DWORD, high_product(signed24(a), signed24(b), true))
LANEWISE(dot2_u16, 3, DWORD | LONG, dot_product(a, b, 16, false) + c)
LANEWISE(dot2_i16, 3, DWORD | LONG, dot_product(a, b, 16, true) + c)
LANEWISE(dot4_u8, 3, DWORD | LONG, dot_product(a, b, 8, false) + c)
LANEWISE(dot4_i8, 3, DWORD | LONG, dot_product(a, b, 8, true) + c)
LANEWISE(dot8_u4, 3, DWORD | LONG, dot_product(a, b, 4, false) + c)
LANEWISE(dot8_i4, 3, DWORD | LONG, dot_product(a, b, 4, true) + c)

LANEWISE(min_u, 2, DWORD, min_unsigned(a, b))
LANEWISE(max_u, 2, DWORD, max_unsigned(a, b))
LANEWISE(min_i, 2, DWORD, min_signed(a, b))
LANEWISE(max_i, 2, DWORD, max_signed(a, b))
LANEWISE(min3_u, 3, DWORD, min_unsigned(min_unsigned(a, b), c))
LANEWISE(max3_u, 3, DWORD, max_unsigned(max_unsigned(a, b), c))
LANEWISE(min3_i, 3, DWORD, min_signed(min_signed(a, b), c))
LANEWISE(max3_i, 3, DWORD, max_signed(max_signed(a, b), c))
LANEWISE(med3_u, 3, DWORD, max_unsigned(min_unsigned(a, b), min_unsigned(max_unsigned(a, b), c)))
LANEWISE(med3_i, 3, DWORD, max_signed(min_signed(a, b), min_signed(max_signed(a, b), c)))
LANEWISE(saturate_u16, 1, DWORD, min_unsigned(a, splat(UINT16_MAX)))
LANEWISE(saturate_i16, 1, DWORD, min_signed(max_signed(a, splat((uint32_t)INT16_MIN)), splat(INT16_MAX)))

LANEWISE_ROWS(move64, 1, QWORD, ((struct lane_outputs){.low = in->low[0], .high = in->high[0]}))
LANEWISE_ROWS(lshl64, 2, QWORD, shifted_left(in->low[0], in->high[0], in->low[1]))
LANEWISE_ROWS(lshr64, 2, QWORD, shifted_right(in->low[0], in->high[0], in->low[1], splat(0)))
LANEWISE_ROWS(ashr64, 2, QWORD, shifted_right(in->low[0], in->high[0], in->low[1], sign_of(in->high[0])))
LANEWISE64(and_xor64, 3, QWORD, (a & b) ^ c)
LANEWISE(lshl_near, 1, DWORD, a << in->immediate)
LANEWISE(lshr_near, 1, DWORD, a >> in->immediate)
LANEWISE(ashr_near, 1, DWORD, (vi32)a >> (vi32)splat(in->immediate))
LANEWISE(lshl_add_near, 3, DWORD | TAKES_SCALARS, (a << in->immediate) + c)
LANEWISE(alignbit_near, 2, DWORD | TAKES_SCALARS, b >> in->immediate | a << in->complement)
LANEWISE_ROWS(lshl64_near, 1, QWORD,
              ((struct lane_outputs){.low = in->low[0] << in->immediate,
                                     .high = in->high[0] << in->immediate | in->low[0] >> in->complement}))
LANEWISE_ROWS(lshr64_near, 1, QWORD,
              ((struct lane_outputs){.low = in->low[0] >> in->immediate | in->high[0] << in->complement,
                                     .high = in->high[0] >> in->immediate}))
LANEWISE_ROWS(add64, 3, QWORD | TAKES_SCALARS, added(in->low[0], in->high[0], in->low[2], in->high[2]))
LANEWISE_ROWS(lshl_add64, 3, QWORD | TAKES_SCALARS, shifted_and_added(in))
LANEWISE_ROWS(mad_u64, 3, QWORD | MASK | TAKES_SCALARS, multiplied_and_added(in))
LANEWISE64(mad_u64_alone, 3, QWORD | TAKES_SCALARS, multiply_wide(a, b) + c)
LANEWISE64_WITH_MASK(mad_i64, 3, QWORD | MASK, multiply_wide_signed(a, b) + c,
                     signed_sum_is_negative(multiply_wide_signed(a, b), c))

static const struct semantics rows[] = {
    SEMANTICS(MICRO_CHANGE_SIGN, and_xor),
    SEMANTICS(MICRO_CHANGE_SIGN_64, and_xor64),
    SEMANTICS(MICRO_INSERT, insert),
    SEMANTICS(MICRO_SATURATE_U16, saturate_u16),
    SEMANTICS(MICRO_SATURATE_I16, saturate_i16),
    SEMANTICS(MICRO_ADD_FLAG, add_flag),
    SEMANTICS(MICRO_SUBTRACT_FLAG, subtract_flag),
    SEMANTICS(MICRO_MAD_U64, mad_u64_alone),
    SEMANTICS(MICRO_ADD_HALVES, add_halves),
    SEMANTICS(MICRO_SUBTRACT_HALVES, subtract_halves),
    SEMANTICS(MICRO_ADD_64, add64),
    SEMANTICS(MICRO_LSHL_NEAR, lshl_near),
    SEMANTICS(MICRO_LSHR_NEAR, lshr_near),
    SEMANTICS(MICRO_ASHR_NEAR, ashr_near),
    SEMANTICS(MICRO_LSHL_ADD_NEAR, lshl_add_near),
    SEMANTICS(MICRO_ALIGNBIT_NEAR, alignbit_near),
    SEMANTICS(MICRO_LSHL_64_NEAR, lshl64_near),
    SEMANTICS(MICRO_LSHR_64_NEAR, lshr64_near),

    SEMANTICS(OP_V_MOV_B32, move),
    SEMANTICS(OP_V_MOV_B64, move64),
    SEMANTICS(OP_V_PK_MOV_B32, move, .flags = SEM_NEVER_FLUSHES),
    SEMANTICS(OP_V_ACCVGPR_READ_B32, move),
    SEMANTICS(OP_V_ACCVGPR_WRITE_B32, move),
    SEMANTICS(OP_V_ACCVGPR_MOV_B32, move),
    SEMANTICS(OP_V_MOVRELS_B32, move),
    SEMANTICS(OP_V_MOVRELD_B32, move),
    SEMANTICS(OP_V_MOVRELSD_B32, move),
    SEMANTICS(OP_V_CNDMASK_B32, select_by_mask),
    SEMANTICS(OP_V_NOT_B32, bit_not),
    SEMANTICS(OP_V_AND_B32, bit_and),
    SEMANTICS(OP_V_OR_B32, bit_or),
    SEMANTICS(OP_V_XOR_B32, bit_xor),
    SEMANTICS(OP_V_XNOR_B32, bit_xnor),
    SEMANTICS(OP_V_AND_OR_B32, and_or),
    SEMANTICS(OP_V_OR3_B32, or3),
    SEMANTICS(OP_V_BITOP3_B32, bitop3),
    SEMANTICS(OP_V_BITOP3_B16, bitop3),
    SEMANTICS(OP_V_BFI_B32, bfi),
    SEMANTICS(OP_V_BFM_B32, bfm),
    SEMANTICS(OP_V_BFE_U32, bfe_unsigned),
    SEMANTICS(OP_V_BFE_I32, bfe_signed),
    SEMANTICS(OP_V_PACK_B32_F16, pack, .flags = SEM_RAW_SOURCES),
    SEMANTICS(OP_V_PERM_B32, perm),
    SEMANTICS(OP_V_BFREV_B32, bfrev),
    SEMANTICS(OP_V_BCNT_U32_B32, bcnt),
    SEMANTICS(OP_V_MBCNT_LO_U32_B32, mbcnt_low),
    SEMANTICS(OP_V_MBCNT_HI_U32_B32, mbcnt_high),
    SEMANTICS(OP_V_FFBH_U32, ffbh_unsigned),
    SEMANTICS(OP_V_FFBH_I32, ffbh_signed),
    SEMANTICS(OP_V_FFBL_B32, ffbl),

    SEMANTICS(OP_V_LSHL_B32, lshl),
    SEMANTICS(OP_V_LSHR_B32, lshr),
    SEMANTICS(OP_V_ASHR_I32, ashr),
    SEMANTICS(OP_V_LSHL_B64, lshl64),
    SEMANTICS(OP_V_LSHR_B64, lshr64),
    SEMANTICS(OP_V_ASHR_I64, ashr64),
    SEMANTICS(OP_V_LSHLREV_B32, lshl),
    SEMANTICS(OP_V_LSHRREV_B32, lshr),
    SEMANTICS(OP_V_ASHRREV_I32, ashr),
    SEMANTICS(OP_V_LSHLREV_B64, lshl64),
    SEMANTICS(OP_V_LSHRREV_B64, lshr64),
    SEMANTICS(OP_V_ASHRREV_I64, ashr64),
    SEMANTICS(OP_V_LSHLREV_B16, lshl16, .flags = SEM_LOW_HALVES),
    SEMANTICS(OP_V_LSHRREV_B16, lshr16),
    SEMANTICS(OP_V_ASHRREV_I16, lshr16),
    SEMANTICS(OP_V_PK_LSHLREV_B16, lshl16),
    SEMANTICS(OP_V_PK_LSHRREV_B16, lshr16),
    SEMANTICS(OP_V_PK_ASHRREV_I16, lshr16),
    SEMANTICS(OP_V_ALIGNBIT_B32, alignbit),
    SEMANTICS(OP_V_ALIGNBYTE_B32, alignbyte),
    SEMANTICS(OP_V_LSHL_ADD_U32, lshl_add),
    SEMANTICS(OP_V_LSHL_ADD_U64, lshl_add64),
    SEMANTICS(OP_V_ADD_LSHL_U32, add_lshl),
    SEMANTICS(OP_V_LSHL_OR_B32, lshl_or),

    SEMANTICS(OP_V_ADD_U32, add, .saturating = &add_unsigned_saturating),
    SEMANTICS(OP_V_SUB_U32, sub, .saturating = &sub_unsigned_saturating),
    SEMANTICS(OP_V_SUBREV_U32, sub, .saturating = &sub_unsigned_saturating),
    SEMANTICS(OP_V_ADD_I32, add, .saturating = &add_signed_saturating),
    SEMANTICS(OP_V_SUB_I32, sub, .saturating = &sub_signed_saturating),
    SEMANTICS(OP_V_ADD_CO_U32, add_carry, .saturating = &addc_saturating),
    SEMANTICS(OP_V_SUB_CO_U32, sub_borrow, .saturating = &subb_saturating),
    SEMANTICS(OP_V_SUBREV_CO_U32, sub_borrow, .saturating = &subb_saturating),
    SEMANTICS(OP_V_ADDC_CO_U32, addc, .saturating = &addc_saturating),
    SEMANTICS(OP_V_SUBB_CO_U32, subb, .saturating = &subb_saturating),
    SEMANTICS(OP_V_SUBBREV_CO_U32, subb, .saturating = &subb_saturating),
    SEMANTICS(OP_V_ADD3_U32, add3),
    SEMANTICS(OP_V_XAD_U32, xad),
    SEMANTICS(OP_V_ADD_U16, add, .flags = SEM_LOW_HALVES, .saturating = &add),
    SEMANTICS(OP_V_SUB_U16, sub, .flags = SEM_LOW_HALVES, .saturating = &sub_unsigned_saturating),
    SEMANTICS(OP_V_SUBREV_U16, sub, .flags = SEM_LOW_HALVES, .saturating = &sub_unsigned_saturating),
    SEMANTICS(OP_V_ADD_I16, add, .flags = SEM_LOW_HALVES, .saturating = &add),
    SEMANTICS(OP_V_SUB_I16, sub, .flags = SEM_LOW_HALVES, .saturating = &sub),
    SEMANTICS(OP_V_PK_ADD_U16, add, .saturating = &add),
    SEMANTICS(OP_V_PK_ADD_I16, add, .saturating = &add),
    SEMANTICS(OP_V_PK_SUB_U16, sub, .saturating = &sub_unsigned_saturating),
    SEMANTICS(OP_V_PK_SUB_I16, sub, .saturating = &sub),

    SEMANTICS(OP_V_MUL_LO_U32, mul),
    SEMANTICS(OP_V_MUL_LO_I32, mul),
    SEMANTICS(OP_V_MUL_HI_U32, mul_hi_unsigned),
    SEMANTICS(OP_V_MUL_HI_I32, mul_hi_signed),
    SEMANTICS(OP_V_MUL_U32_U24, mul_u24, .saturating = OPAQUE(mad_u24_saturating)),
    SEMANTICS(OP_V_MUL_I32_I24, mul_i24, .saturating = OPAQUE(mad_i24_saturating)),
    SEMANTICS(OP_V_MAD_U32_U24, mad_u24, .saturating = OPAQUE(mad_u24_saturating)),
    SEMANTICS(OP_V_MAD_I32_I24, mad_i24, .saturating = OPAQUE(mad_i24_saturating)),
    SEMANTICS(OP_V_MUL_HI_U32_U24, mul_hi_u24),
    SEMANTICS(OP_V_MUL_HI_I32_I24, mul_hi_i24),
    SEMANTICS(OP_V_MAD_U32_U16, mad, .saturating = OPAQUE(mad_u24_saturating)),
    SEMANTICS(OP_V_MAD_I32_I16, mad, .saturating = OPAQUE(mad_i24_saturating)),
    SEMANTICS(OP_V_MAD_U64_U32, mad_u64, .saturating = OPAQUE(mad_u64_saturating)),
    SEMANTICS(OP_V_MAD_I64_I32, mad_i64, .saturating = OPAQUE(mad_i64_saturating)),
    SEMANTICS(OP_V_MUL_LO_U16, mul, .flags = SEM_LOW_HALVES, .saturating = &mul),
    SEMANTICS(OP_V_MAD_LEGACY_U16, mad, .flags = SEM_LOW_HALVES, .saturating = &mad),
    SEMANTICS(OP_V_MAD_LEGACY_I16, mad, .flags = SEM_LOW_HALVES, .saturating = &mad),
    SEMANTICS(OP_V_MAD_U16, mad, .flags = SEM_LOW_HALVES, .saturating = &mad),
    SEMANTICS(OP_V_MAD_I16, mad, .flags = SEM_LOW_HALVES, .saturating = &mad),
    SEMANTICS(OP_V_PK_MUL_LO_U16, mul, .saturating = &mul),
    SEMANTICS(OP_V_PK_MAD_U16, mad, .saturating = &mad),
    SEMANTICS(OP_V_PK_MAD_I16, mad, .saturating = &mad),
    SEMANTICS(OP_V_DOT2_U32_U16, dot2_u16, .saturating = OPAQUE(dot2_u16_saturating)),
    SEMANTICS(OP_V_DOT2_I32_I16, dot2_i16, .saturating = OPAQUE(dot2_i16_saturating)),
    SEMANTICS(OP_V_DOT2C_I32_I16, dot2_i16, .saturating = OPAQUE(dot2_i16_saturating)),
    SEMANTICS(OP_V_DOT4_U32_U8, dot4_u8, .saturating = OPAQUE(dot4_u8_saturating)),
    SEMANTICS(OP_V_DOT4_I32_I8, dot4_i8, .saturating = OPAQUE(dot4_i8_saturating)),
    SEMANTICS(OP_V_DOT4C_I32_I8, dot4_i8, .saturating = OPAQUE(dot4_i8_saturating)),
    SEMANTICS(OP_V_DOT8_U32_U4, dot8_u4, .saturating = OPAQUE(dot8_u4_saturating)),
    SEMANTICS(OP_V_DOT8_I32_I4, dot8_i4, .saturating = OPAQUE(dot8_i4_saturating)),
    SEMANTICS(OP_V_DOT8C_I32_I4, dot8_i4, .saturating = OPAQUE(dot8_i4_saturating)),

    SEMANTICS(OP_V_MIN_U32, min_u),
    SEMANTICS(OP_V_MAX_U32, max_u),
    SEMANTICS(OP_V_MIN_I32, min_i),
    SEMANTICS(OP_V_MAX_I32, max_i),
    SEMANTICS(OP_V_MIN_U16, min_u),
    SEMANTICS(OP_V_MAX_U16, max_u),
    SEMANTICS(OP_V_MIN_I16, min_i),
    SEMANTICS(OP_V_MAX_I16, max_i),
    SEMANTICS(OP_V_PK_MIN_U16, min_u),
    SEMANTICS(OP_V_PK_MAX_U16, max_u),
    SEMANTICS(OP_V_PK_MIN_I16, min_i),
    SEMANTICS(OP_V_PK_MAX_I16, max_i),
    SEMANTICS(OP_V_MIN3_U32, min3_u),
    SEMANTICS(OP_V_MAX3_U32, max3_u),
    SEMANTICS(OP_V_MED3_U32, med3_u),
    SEMANTICS(OP_V_MIN3_I32, min3_i),
    SEMANTICS(OP_V_MAX3_I32, max3_i),
    SEMANTICS(OP_V_MED3_I32, med3_i),
    SEMANTICS(OP_V_MIN3_U16, min3_u),
    SEMANTICS(OP_V_MAX3_U16, max3_u),
    SEMANTICS(OP_V_MED3_U16, med3_u),
    SEMANTICS(OP_V_MIN3_I16, min3_i),
    SEMANTICS(OP_V_MAX3_I16, max3_i),
    SEMANTICS(OP_V_MED3_I16, med3_i),
};

DEFINE_LANE_TABLE(integer, rows);
