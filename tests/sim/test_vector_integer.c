// Every integer and bit operation of the vector ALU, with clamp, op_sel and packed forms.
#include "tests/sim/alu_cases.h"

static wide median(wide x, wide y, wide z) {
    return x + y + z - lesser(lesser(x, y), z) - greater(greater(x, y), z);
}

static uint64_t by_truth_table(unsigned table, uint64_t x, uint64_t y, uint64_t z) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 32; i++)
        result |= (uint64_t)(table >> ((x >> i & 1) * 4 + (y >> i & 1) * 2 + (z >> i & 1)) & 1) << i;
    return result;
}

CASES_TEST(bit_operations, 8, "gfx600", "gfx803", "gfx950") {
    CHECK(S0, "v_mov_b32");
    CHECK(FLAG ? S1 : S0, "v_cndmask_b32");
    CHECK(~S0, "v_not_b32");
    CHECK(S0 & S1, "v_and_b32");
    CHECK(S0 | S1, "v_or_b32");
    CHECK(S0 ^ S1, "v_xor_b32");
    CHECK((S0 & S1) | (~S0 & S2), "v_bfi_b32");
    CHECK((lane_bit(S0 % 32) - 1) << S1 % 32, "v_bfm_b32");
    CHECK(mirrored(S0, 32), "v_bfrev_b32");
    CHECK(first_bit(S0, 32, 1), "v_ffbl_b32");
    CHECK(first_bit(mirrored(S0, 32), 32, 1), "v_ffbh_u32");
    CHECK(first_bit(mirrored(S0, 32), 32, !(S0 >> 31)), "v_ffbh_i32");
    CHECK(ones_in(S0 & (lane_bit(current.lane) - 1)) + S1, "v_mbcnt_lo_u32_b32");
    CHECK(ones_in(S0 & (lane_bit(current.lane) - 1) >> 32) + S1, "v_mbcnt_hi_u32_b32");
    CHECK((S0 << 32 | S1) >> S2 % 32, "v_alignbit_b32");
    if (is_before(ISA_GFX9))
        return;
    CHECK(S0, "v_mov_b64");
    CHECK(~(S0 ^ S1), "v_xnor_b32");
    CHECK((S0 & S1) | S2, "v_and_or_b32");
    CHECK(S0 | S1 | S2, "v_or3_b32");
    CHECK(S0 << 1 ^ (S0 >> 31) * 197, "v_prng_b32");
    CHECK(S0, "v_accvgpr_write_b32 a1, v0\n v_accvgpr_mov_b32 a255, a1\n v_accvgpr_read_b32 v8, a255");
    for (unsigned table = 1; table < 256; table += table + 3) {
        CHECK(by_truth_table(table, S0, S1, S2), "v_bitop3_b32 # bitop3:%u", table);
        CHECK(into_half(by_truth_table(255 - table, S0, S1 >> 16, S2), table & 2),
              "v_bitop3_b16 # bitop3:%u op_sel:[0,1,0,%u]", 255 - table, table >> 1 & 1);
    }
}

CASES_TEST(vector_shift_counts_have_five_or_six_bits, 8, "gfx700", "gfx900") {
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        if (bits == 32 || !is_before(ISA_GFX8)) {
            CHECK(S1 << S0 % bits, "v_lshlrev_b%u", bits);
            CHECK(S1 >> S0 % bits, "v_lshrrev_b%u", bits);
            CHECK(part(S1, 0, bits, true) >> S0 % bits, "v_ashrrev_i%u", bits);
        }
        if (is_before(ISA_GFX8)) {
            CHECK(S0 << S1 % bits, "v_lshl_b%u", bits);
            CHECK(S0 >> S1 % bits, "v_lshr_b%u", bits);
            CHECK(part(S0, 0, bits, true) >> S1 % bits, "v_ashr_i%u", bits);
        }
    }
}

CASES_TEST(signed_field_extract_extends_from_the_top_of_the_field, 16, "gfx600", "gfx900") {
    CHECK(extracted(S0, S1 % 32, S2 % 32, false), "v_bfe_u32");
    CHECK(extracted(i32(S0), S1 % 32, S2 % 32, true), "v_bfe_i32");
}

CASES_TEST(sad_is_unsigned_bcnt_adds_src1_and_alignbyte_takes_two_bits, 8, "gfx600", "gfx900") {
    CHECK(greater(S0, S1) - lesser(S0, S1) + S2, "v_sad_u32");
    CHECK(ones_in(S0) + S1, "v_bcnt_u32_b32");
    CHECK((S0 << 32 | S1) >> S2 % 4 * 8, "v_alignbyte_b32");
}

static uint64_t permuted(void) {
    uint64_t bytes = S0 << 32 | S1;
    uint64_t result = 0;
    for (unsigned first = 0; first < 32; first += 8) {
        unsigned selector = S2 >> first & 0xff;
        uint64_t byte = selector < 8    ? bytes >> 8 * selector
                        : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                        : -(uint64_t)(selector > 12);
        result |= (byte & 0xff) << first;
    }
    return result;
}

CASES_TEST(perm_numbers_bytes_from_src1_then_signs_then_constants, 32, "gfx803") {
    CHECK(permuted(), "v_perm_b32");
}

// gfx6 and gfx7 call these _i32.
CASES_TEST(carries_are_unsigned_and_come_from_a_33_bit_sum, 16, "gfx600", "gfx803", "gfx900") {
    const char *with_carry = is_before(ISA_GFX9) ? "u32" : "co_u32";
    const char *plain = is_before(ISA_GFX8) ? "i32" : with_carry;
    CHECK_WITH_FLAG(S0 + S1, (S0 + S1) >> 32, "v_add_%s", plain);
    CHECK_WITH_FLAG(S0 - S1, S1 > S0, "v_sub_%s", plain);
    CHECK_WITH_FLAG(S1 - S0, S0 > S1, "v_subrev_%s", plain);
    CHECK_WITH_FLAG(S0 + S1 + FLAG, (S0 + S1 + FLAG) >> 32, "v_addc_%s", with_carry);
    CHECK_WITH_FLAG(S0 - S1 - FLAG, S1 + FLAG > S0, "v_subb_%s", with_carry);
    CHECK_WITH_FLAG(S1 - S0 - FLAG, S0 + FLAG > S1, "v_subbrev_%s", with_carry);
    CHECK_WITH_FLAG(UINT32_MAX - 1 + FLAG, true, "v_addc_%s v8, vcc, -1, -1, vcc", with_carry);
}

CASES_TEST(carry_out_replaces_the_whole_mask_in_sdwa_too, 8, "gfx803", "gfx900") {
    const char *type = is_before(ISA_GFX9) ? "u32" : "co_u32";
    CHECK_WITH_FLAG((S0 >> 16) - S1, S1 > S0 >> 16, "v_sub_%s_sdwa # src0_sel:WORD_1", type);
    CHECK_WITH_FLAG(S0 + S1 % 256 + FLAG, (S0 + S1 % 256 + FLAG) >> 32, "v_addc_%s_sdwa # src1_sel:BYTE_0",
                    type);
}

static wide low_dword_or_saturated(wide value, bool clamps, bool is_signed) {
    return clamps ? saturated(value, 32, is_signed) : value;
}

// The result of a 32-bit operation, without and with the clamp bit.
#define CHECK_CLAMPED(value, is_signed, format, ...)                                     \
    for (int clamps = 0; clamps < 2; clamps++)                                           \
    CHECK(low_dword_or_saturated(value, clamps, is_signed), format " # %s", __VA_ARGS__, \
          clamps ? "clamp" : "")

CASES_TEST(clamp_saturates_integer_sums, 8, "gfx803", "gfx900") {
    const char *type = is_before(ISA_GFX9) ? "u32" : "co_u32";
    CHECK_WITH_FLAG(lesser(S0 + S1, UINT32_MAX), (S0 + S1) >> 32, "v_add_%s # clamp", type);
    CHECK_WITH_FLAG(greater((wide)S0 - S1, 0), S1 > S0, "v_sub_%s # clamp", type);
    CHECK_WITH_FLAG(greater((wide)S1 - S0, 0), S0 > S1, "v_subrev_%s # clamp", type);
    CHECK_WITH_FLAG(lesser(S0 + S1 + FLAG, UINT32_MAX), (S0 + S1 + FLAG) >> 32, "v_addc_%s # clamp", type);
    CHECK_WITH_FLAG(greater((wide)S0 - S1 - FLAG, 0), S1 + FLAG > S0, "v_subb_%s # clamp", type);
    CHECK_WITH_FLAG(greater((wide)S1 - S0 - FLAG, 0), S0 + FLAG > S1, "v_subbrev_%s # clamp", type);
    if (is_before(ISA_GFX9))
        return;
    CHECK_CLAMPED((wide)S0 + S1, false, "v_add_%s", "u32");
    CHECK_CLAMPED((wide)S0 - S1, false, "v_sub_%s", "u32");
    CHECK_CLAMPED((wide)S1 - S0, false, "v_subrev_%s", "u32");
    CHECK_CLAMPED(i32(S0) + i32(S1), true, "v_add_%s", "i32");
    CHECK_CLAMPED(i32(S0) - i32(S1), true, "v_sub_%s", "i32");
}

CASES_TEST(three_input_sums, 8, "gfx942") {
    CHECK(S0 + S1 + S2, "v_add3_u32");
    CHECK((S0 ^ S1) + S2, "v_xad_u32");
    CHECK((S0 << S1 % 32) + S2, "v_lshl_add_u32");
    CHECK((S0 + S1) << S2 % 32, "v_add_lshl_u32");
    CHECK(S0 << S1 % 32 | S2, "v_lshl_or_b32");
    for (unsigned shift = 0; shift <= 4; shift++)
        CHECK((S0 << shift) + S2, "v_lshl_add_u64 v[8:9], v[0:1], %u, v[4:5]", shift);
}

static void wide_shift_and_add_is_diagnosed_past_four(void **state) {
    (void)state;
    machine_reset("gfx942");
    fill(m.v[0], 1);
    fill_steps(m.v[2], 0, 1);
    m.exec = low_bits(5);
    run("v_lshl_add_u64 v[4:5], v[0:1], v2, 0");
    assert_lanes(m.v[4], lane < 5 ? 1 << lane : 0);
    m.exec = 0x130;
    assert_int_equal(try_run("v_lshl_add_u64 v[4:5], v[0:1], v2, 0"), GCNSIM_FAULT);
    assert_int_equal(machine_outcome.stop.finding.lanes, 0x120);
    assert_non_null(strstr(machine_outcome.stop.finding.message, "shifts by 5"));
    assert_int_equal(try_run("v_lshl_add_u64 v[4:5], v[0:1], 8, 0"), GCNSIM_FAULT);
}

// Runs the statement for unsigned and for signed types, whose letter is `t`.
#define FOR_EACH_SIGN(t) for (int is_signed = 0, t = 'u'; is_signed < 2; is_signed++, t = 'i')
#define AS(value, width) part(value, 0, width, is_signed)

CASES_TEST(products_of_24_bits_drop_the_top_byte, 8, "gfx803") {
    FOR_EACH_SIGN(t) {
        CHECK_CLAMPED(AS(S0, 24) * AS(S1, 24), is_signed, "v_mul_%c32_%c24", t, t);
        CHECK_CLAMPED(AS(S0, 24) * AS(S1, 24) + AS(S2, 32), is_signed, "v_mad_%c32_%c24", t, t);
        CHECK(AS(S0, 24) * AS(S1, 24) >> 32, "v_mul_hi_%c32_%c24", t, t);
    }
}

#define WIDE_MAD (AS(S0, 32) * AS(S1, 32) + AS(S2, 64))

CASES_TEST(wide_mad_forms_the_whole_product_and_writes_a_carry_mask, 16, "gfx700", "gfx900") {
    FOR_EACH_SIGN(t) {
        CHECK_WITH_FLAG(WIDE_MAD, WIDE_MAD >> 64 & 1, "v_mad_%c64_%c32", t, t);
        if (!is_before(ISA_GFX8))
            CHECK_WITH_FLAG(saturated(WIDE_MAD, 64, is_signed), WIDE_MAD >> 64 & 1, "v_mad_%c64_%c32 # clamp",
                            t, t);
    }
}

CASES_TEST(products_and_extremes, 8, "gfx600", "gfx900") {
    FOR_EACH_SIGN(t) {
        if (!is_signed || is_before(ISA_GFX8))
            CHECK(S0 * S1, "v_mul_lo_%c32", t);
        CHECK(AS(S0, 32) * AS(S1, 32) >> 32, "v_mul_hi_%c32", t);
        CHECK(lesser(AS(S0, 32), AS(S1, 32)), "v_min_%c32", t);
        CHECK(greater(AS(S0, 32), AS(S1, 32)), "v_max_%c32", t);
        CHECK(lesser(lesser(AS(S0, 32), AS(S1, 32)), AS(S2, 32)), "v_min3_%c32", t);
        CHECK(greater(greater(AS(S0, 32), AS(S1, 32)), AS(S2, 32)), "v_max3_%c32", t);
        CHECK(median(AS(S0, 32), AS(S1, 32), AS(S2, 32)), "v_med3_%c32", t);
        CHECK(halves(saturated(AS(S0, 32), 16, is_signed), saturated(AS(S1, 32), 16, is_signed)),
              "v_cvt_pk_%c16_%c32", t, t);
    }
}

static uint64_t short_result(wide value, bool clamps, bool is_signed) {
    return (uint64_t)(clamps ? saturated(value, 16, is_signed) : value) & 0xffff;
}

CASES_TEST(plain_16_bit_results_zero_the_upper_half, 6, "gfx803", "gfx900") {
    const char *legacy = is_before(ISA_GFX9) ? "" : "_legacy";
    FOR_EACH_SIGN(t) {
        CHECK(lesser(AS(S0, 16), AS(S1, 16)) & 0xffff, "v_min_%c16", t);
        CHECK(greater(AS(S0, 16), AS(S1, 16)) & 0xffff, "v_max_%c16", t);
        CHECK(AS(S1, 16) >> S0 % 16 & 0xffff, is_signed ? "v_ashrrev_i16" : "v_lshrrev_b16");
        for (int clamps = 0; clamps < 2; clamps++) {
            const char *clamp = clamps ? "clamp" : "";
            CHECK(short_result(AS(S0, 16) * AS(S1, 16) + AS(S2, 16), clamps, is_signed), "v_mad%s_%c16 # %s",
                  legacy, t, clamp);
            if (is_signed)
                continue;
            CHECK(short_result(AS(S0, 16) + AS(S1, 16), clamps, false), "v_add_u16 # %s", clamp);
            CHECK(short_result(AS(S0, 16) - AS(S1, 16), clamps, false), "v_sub_u16 # %s", clamp);
            CHECK(short_result(AS(S1, 16) - AS(S0, 16), clamps, false), "v_subrev_u16 # %s", clamp);
            CHECK(short_result(AS(S0, 16) * AS(S1, 16), clamps, false), "v_mul_lo_u16 # %s", clamp);
            CHECK(S1 << S0 % 16 & 0xffff, "v_lshlrev_b16 # %s", clamp);
        }
    }
}

// The halves of the sources that the bits of `select` pick.
#define X(select) part(S0, 16 * ((select) & 1), 16, is_signed)
#define Y(select) part(S1, 8 * ((select) & 2), 16, is_signed)
#define Z(select) part(S2, 4 * ((select) & 4), 16, is_signed)
#define TWO_BITS(select) (select) & 1, (select) >> 1 & 1
#define THREE_BITS(select) TWO_BITS(select), (select) >> 2 & 1
#define CHECK_HALF(value, name)                                                                             \
    CHECK(into_half(short_result(value, clamps, is_signed), s >> 3), "v_%s_%c16 # op_sel:[%d,%d,%d,%d] %s", \
          name, t, THREE_BITS(s), s >> 3, clamp)

CASES_TEST(op_sel_picks_source_halves_and_keeps_the_unwritten_half, 2, "gfx900") {
    for (int i = 0; i < 10; i++) {
        int s = (int[]){0, 1, 2, 4, 8}[i / 2];
        bool clamps = i % 2;
        const char *clamp = clamps ? "clamp" : "";
        FOR_EACH_SIGN(t) {
            CHECK_HALF(X(s) * Y(s) + Z(s), "mad");
            CHECK_HALF(lesser(lesser(X(s), Y(s)), Z(s)), "min3");
            CHECK_HALF(greater(greater(X(s), Y(s)), Z(s)), "max3");
            CHECK_HALF(median(X(s), Y(s), Z(s)), "med3");
            CHECK(low_dword_or_saturated(X(s) * Y(s) + AS(S2, 32), clamps, is_signed),
                  "v_mad_%c32_%c16 # op_sel:[%d,%d,0,0] %s", t, t, TWO_BITS(s), clamp);
            for (int sign = 1; sign >= -1 && is_signed; sign -= 2)
                CHECK(into_half(short_result(X(s) + sign * Y(s), clamps, true), s >> 3),
                      "v_%s_i16 # op_sel:[%d,%d,%d] %s", sign > 0 ? "add" : "sub", TWO_BITS(s), s >> 3,
                      clamp);
        }
    }
}

#define PACKED(operation) \
    halves(short_result(operation(low), clamps, is_signed), short_result(operation(high), clamps, is_signed))
#define CHECK_PACKED(operation, name, type)                                                    \
    CHECK(PACKED(operation), "v_pk_%s_%c16 # op_sel:[%d,%d] op_sel_hi:[%d,%d] %s", name, type, \
          TWO_BITS(low), TWO_BITS(high), clamp)
#define SUM(s) (X(s) + Y(s))
#define DIFFERENCE(s) (X(s) - Y(s))
#define PRODUCT(s) (X(s) * Y(s))
#define MAD(s) (X(s) * Y(s) + Z(s))
#define MINIMUM(s) lesser(X(s), Y(s))
#define MAXIMUM(s) greater(X(s), Y(s))
#define SHIFTED_LEFT(s) (Y(s) << (X(s) & 15) & 0xffff)
#define SHIFTED_RIGHT(s) (Y(s) >> (X(s) & 15))

CASES_TEST(packed_integers_work_on_each_half_and_saturate_with_clamp, 3, "gfx900") {
    for (int i = 0; i < 6; i++) {
        int low = (int[]){0, 5, 2}[i / 2];
        int high = (int[]){7, 6, 1}[i / 2];
        bool clamps = i % 2;
        const char *clamp = clamps ? "clamp" : "";
        FOR_EACH_SIGN(t) {
            CHECK_PACKED(SUM, "add", t);
            CHECK_PACKED(DIFFERENCE, "sub", t);
            CHECK_PACKED(MINIMUM, "min", t);
            CHECK_PACKED(MAXIMUM, "max", t);
            CHECK_PACKED(SHIFTED_RIGHT, is_signed ? "ashrrev" : "lshrrev", is_signed ? 'i' : 'b');
            CHECK(PACKED(MAD), "v_pk_mad_%c16 # op_sel:[%d,%d,%d] op_sel_hi:[%d,%d,%d] %s", t,
                  THREE_BITS(low), THREE_BITS(high), clamp);
            if (is_signed)
                continue;
            CHECK_PACKED(PRODUCT, "mul_lo", t);
            CHECK_PACKED(SHIFTED_LEFT, "lshlrev", 'b');
        }
    }
}

CASES_TEST(packed_move_takes_each_half_from_its_own_source_by_op_sel, 2, "gfx90a") {
    for (int s = 0; s < 8; s++)
        CHECK(bit_field(S0, 32 * (s & 1), 32) | S1 >> 16 * (s & 2) << 32,
              "v_pk_mov_b32 # op_sel:[%d,%d] op_sel_hi:[%d,%d]", TWO_BITS(s), s >> 2, s >> 2);
}

static wide dot(uint64_t x, uint64_t y, unsigned width, bool is_signed) {
    wide sum = 0;
    for (unsigned first = 0; first < 32; first += width)
        sum += part(x, first, width, is_signed) * part(y, first, width, is_signed);
    return sum;
}

CASES_TEST(integer_dot_products, 8, "gfx908") {
    FOR_EACH_SIGN(t) {
        for (unsigned width = 4; width <= 16; width *= 2) {
            CHECK_CLAMPED(dot(S0, S1, width, is_signed) + AS(S2, 32), is_signed, "v_dot%u_%c32_%c%u",
                          32 / width, t, t, width);
            if (is_signed)
                CHECK(dot(S0, S1, width, true) + D0, "v_dot%uc_i32_i%u", 32 / width, width);
        }
        CHECK(X(1) * Y(0) + X(0) * Y(0) + S2, "v_dot2_%c32_%c16 # op_sel:[1,0,0] op_sel_hi:[0,0,1]", t, t);
    }
}

static wide sad(uint64_t value, unsigned width, bool is_masked) {
    wide sum = 0;
    for (unsigned first = 0; first < 32; first += width) {
        wide x = part(value, first, width, false);
        wide reference = part(S1, first, width, false);
        sum += is_masked && !reference ? 0 : greater(x - reference, reference - x);
    }
    return sum;
}

static uint64_t quad_sad(bool is_masked, bool clamps) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= short_result(sad(S0 >> 8 * i, 8, is_masked) + part(S2, 16 * i, 16, false), clamps, false)
                  << 16 * i;
    return result;
}

static uint64_t byte_means(void) {
    uint64_t result = 0;
    for (unsigned first = 0; first < 32; first += 8)
        result += ((S0 >> first & 255) + (S1 >> first & 255) + (S2 >> first & 1)) >> 1 << first;
    return result;
}

static uint64_t saturated_bytes(wide low, wide high, bool is_signed) {
    return (uint64_t)((saturated(low, 8, is_signed) & 255) | (saturated(high, 8, is_signed) & 255) << 8);
}

CASES_TEST(sums_of_differences_and_byte_packing, 8, "gfx950") {
    CHECK_CLAMPED(sad(S0, 8, false) + S2, false, "v_sad_u%d", 8);
    CHECK_CLAMPED(sad(S0, 16, false) + S2, false, "v_sad_u%d", 16);
    CHECK_CLAMPED(sad(S0, 32, false) + S2, false, "v_sad_u%d", 32);
    CHECK_CLAMPED((sad(S0, 8, false) << 16) + S2, false, "v_sad_hi_u%d", 8);
    CHECK_CLAMPED(sad(S0, 8, true) + S2, false, "v_msad_u%d", 8);
    for (int clamps = 0; clamps < 2; clamps++) {
        CHECK(quad_sad(false, clamps), "v_qsad_pk_u16_u8 # %s", clamps ? "clamp" : "");
        CHECK(quad_sad(true, clamps), "v_mqsad_pk_u16_u8 # %s", clamps ? "clamp" : "");
        FOR_EACH_RESULT("v_mqsad_u32_u8 # %s", clamps ? "clamp" : "")
        for (unsigned i = 0; i < 4; i++)
            assert_int_equal(m.v[RESULT_REGISTER + i][current.lane],
                             (uint32_t)low_dword_or_saturated(
                                 sad(S0 >> 8 * i, 8, true) + m.v[4 + i][current.lane], clamps, false));
    }
    CHECK(byte_means(), "v_lerp_u8");
    CHECK(saturated_bytes(part(S0, 0, 16, true), part(S0, 16, 16, true), false), "v_sat_pk_u8_i16");
    CHECK(saturated_bytes(part(S0, 16, 16, true), 0, false), "v_sat_pk_u8_i16_sdwa # src0_sel:WORD_1");
    FOR_EACH_SIGN(t) {
        for (int is_high = 0; is_high < 2; is_high++)
            CHECK(into_half(saturated_bytes(i32(S0) >> S2 % 32, i32(S1) >> S2 % 32, is_signed), is_high),
                  "v_ashr_pk_%c8_i32 # op_sel:[0,0,0,%d]", t, is_high);
    }
}

CASES_TEST(integer_compares_rewrite_the_whole_mask_and_cmpx_copies_it_to_exec, 3, "gfx600", "gfx900") {
    static const char *const conditions[] = {"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
    for (unsigned bits = is_before(ISA_GFX8) ? 32 : 16; bits <= 64; bits *= 2) {
        FOR_EACH_SIGN(t) {
            for (unsigned i = 0; i < 16; i++) {
                FOR_EACH_RESULT("v_cmp%s_%s_%c%u", i < 8 ? "" : "x", conditions[i % 8], t, bits) {
                    wide x = AS(S0, bits);
                    wide y = AS(S1, bits);
                    bool truths[] = {false, x<y, x == y, x <= y, x> y, x != y, x >= y, true};
                    expect_result(D0, truths[i % 8], __FILE__, __LINE__);
                }
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bit_operations),
        cmocka_unit_test(vector_shift_counts_have_five_or_six_bits),
        cmocka_unit_test(signed_field_extract_extends_from_the_top_of_the_field),
        cmocka_unit_test(sad_is_unsigned_bcnt_adds_src1_and_alignbyte_takes_two_bits),
        cmocka_unit_test(perm_numbers_bytes_from_src1_then_signs_then_constants),
        cmocka_unit_test(carries_are_unsigned_and_come_from_a_33_bit_sum),
        cmocka_unit_test(carry_out_replaces_the_whole_mask_in_sdwa_too),
        cmocka_unit_test(clamp_saturates_integer_sums),
        cmocka_unit_test(three_input_sums),
        cmocka_unit_test(wide_shift_and_add_is_diagnosed_past_four),
        cmocka_unit_test(products_of_24_bits_drop_the_top_byte),
        cmocka_unit_test(wide_mad_forms_the_whole_product_and_writes_a_carry_mask),
        cmocka_unit_test(products_and_extremes),
        cmocka_unit_test(plain_16_bit_results_zero_the_upper_half),
        cmocka_unit_test(op_sel_picks_source_halves_and_keeps_the_unwritten_half),
        cmocka_unit_test(packed_integers_work_on_each_half_and_saturate_with_clamp),
        cmocka_unit_test(packed_move_takes_each_half_from_its_own_source_by_op_sel),
        cmocka_unit_test(integer_dot_products),
        cmocka_unit_test(sums_of_differences_and_byte_packing),
        cmocka_unit_test(integer_compares_rewrite_the_whole_mask_and_cmpx_copies_it_to_exec),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
