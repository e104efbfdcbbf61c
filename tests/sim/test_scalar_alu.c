// Every scalar ALU operation: its result, and what it does to SCC.
#include "tests/sim/alu_cases.h"

#define CHECK_NONZERO(result, ...) CHECK_WITH_FLAG(result, (result) & mask_of_role(ROLE_DST), __VA_ARGS__)

static bool overflows(wide value) {
    return value != i32((uint64_t)value);
}

static wide absolute(wide value) {
    return value < 0 ? -value : value;
}

// Sets each bit of the result from a group of the source's bits.
static uint64_t regrouped(uint64_t value, unsigned result_bits, unsigned from, unsigned to) {
    uint64_t result = 0;
    for (unsigned i = 0; i < result_bits; i++)
        result |= (uint64_t)(part(value, i / to * from, from, false) != 0) << i;
    return result;
}

CASES_TEST(unsigned_sums_put_the_carry_in_scc_and_signed_ones_the_overflow, 16, "gfx600", "gfx900") {
    CHECK_WITH_FLAG(S0 + S1, (S0 + S1) >> 32, "s_add_u32");
    CHECK_WITH_FLAG(S0 - S1, S1 > S0, "s_sub_u32");
    CHECK_WITH_FLAG(S0 + S1 + FLAG, (S0 + S1 + FLAG) >> 32, "s_addc_u32");
    CHECK_WITH_FLAG(S0 - S1 - FLAG, S1 + FLAG > S0, "s_subb_u32");
    CHECK_WITH_FLAG(S0 + S1, overflows(i32(S0) + i32(S1)), "s_add_i32");
    CHECK_WITH_FLAG(S0 - S1, overflows(i32(S0) - i32(S1)), "s_sub_i32");
    CHECK_WITH_FLAG(D0 + 2, overflows(i32(D0) + 2), "s_addk_i32 s8, 2");
    CHECK_WITH_FLAG(D0 - 0x8000, overflows(i32(D0) - 0x8000), "s_addk_i32 s8, 0x8000");
    for (unsigned shift = 1; shift <= 4 && !is_before(ISA_GFX9); shift++)
        CHECK_WITH_FLAG((S0 << shift) + S1, ((S0 << shift) + S1) >> 32, "s_lshl%u_add_u32", shift);
}

// AMD's manuals differ on the maximum of equal inputs. This follows Vega's.
CASES_TEST(min_and_max_set_scc_when_the_first_input_strictly_wins, 8, "gfx900") {
    CHECK_WITH_FLAG(lesser(i32(S0), i32(S1)), i32(S0) < i32(S1), "s_min_i32");
    CHECK_WITH_FLAG(greater(i32(S0), i32(S1)), i32(S0) > i32(S1), "s_max_i32");
    CHECK_WITH_FLAG(lesser(S0, S1), S0 < S1, "s_min_u32");
    CHECK_WITH_FLAG(greater(S0, S1), S0 > S1, "s_max_u32");
}

CASES_TEST(logic_and_counts_set_scc_for_a_nonzero_result, 8, "gfx700", "gfx900") {
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        CHECK_NONZERO(S0 & S1, "s_and_b%u", bits);
        CHECK_NONZERO(S0 | S1, "s_or_b%u", bits);
        CHECK_NONZERO(S0 ^ S1, "s_xor_b%u", bits);
        CHECK_NONZERO(S0 & ~S1, "s_andn2_b%u", bits);
        CHECK_NONZERO(S0 | ~S1, "s_orn2_b%u", bits);
        CHECK_NONZERO(~(S0 & S1), "s_nand_b%u", bits);
        CHECK_NONZERO(~(S0 | S1), "s_nor_b%u", bits);
        CHECK_NONZERO(~(S0 ^ S1), "s_xnor_b%u", bits);
        CHECK_NONZERO(~S0, "s_not_b%u", bits);
        CHECK_NONZERO(regrouped(S0, bits, 4, 4), "s_wqm_b%u", bits);
        CHECK_NONZERO(regrouped(S0, bits / 4, 4, 1), "s_quadmask_b%u", bits);
        CHECK_NONZERO(bits - ones_in(S0), "s_bcnt0_i32_b%u", bits);
        CHECK_NONZERO(ones_in(S0), "s_bcnt1_i32_b%u", bits);
    }
    CHECK_NONZERO(absolute(i32(S0)), "s_abs_i32");
    CHECK_NONZERO(absolute(i32(S0 - S1)), "s_absdiff_i32");
}

CASES_TEST(scalar_shift_counts_have_five_or_six_bits, 8, "gfx900") {
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        CHECK_NONZERO(S0 << S1 % bits, "s_lshl_b%u", bits);
        CHECK_NONZERO(S0 >> S1 % bits, "s_lshr_b%u", bits);
        CHECK_NONZERO(part(S0, 0, bits, true) >> S1 % bits, "s_ashr_i%u", bits);
    }
}

CASES_TEST(field_extracts_write_scc_and_signed_ones_extend_the_field, 24, "gfx900") {
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        CHECK_NONZERO(extracted(S0, S1 % bits, S1 >> 16 & 127, false), "s_bfe_u%u", bits);
        CHECK_NONZERO(extracted(part(S0, 0, bits, true), S1 % bits, S1 >> 16 & 127, true), "s_bfe_i%u", bits);
    }
}

CASES_TEST(moves_products_and_searches_leave_scc_alone, 8, "gfx700", "gfx900") {
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        CHECK(S0, "s_mov_b%u", bits);
        CHECK(FLAG ? S0 : D0, "s_cmov_b%u", bits);
        CHECK(FLAG ? S0 : S1, "s_cselect_b%u", bits);
        CHECK((lane_bit(S0 % bits) - 1) << S1 % bits, "s_bfm_b%u", bits);
        CHECK(mirrored(S0, bits), "s_brev_b%u", bits);
        CHECK(D0 & ~lane_bit(S0 % bits), "s_bitset0_b%u", bits);
        CHECK(D0 | lane_bit(S0 % bits), "s_bitset1_b%u", bits);
        CHECK(first_bit(S0, bits, 0), "s_ff0_i32_b%u", bits);
        CHECK(first_bit(S0, bits, 1), "s_ff1_i32_b%u", bits);
        CHECK(first_bit(mirrored(S0, bits), bits, 1), "s_flbit_i32_b%u", bits);
        CHECK(first_bit(mirrored(S0, bits), bits, !(S0 >> (bits - 1))), "s_flbit_i32%s",
              bits == 64 ? "_i64" : "");
    }
    CHECK(S0 * S1, "s_mul_i32");
    CHECK(part(S0, 0, 8, true), "s_sext_i32_i8");
    CHECK(part(S0, 0, 16, true), "s_sext_i32_i16");
    if (is_before(ISA_GFX9))
        return;
    CHECK(S0 * S1 >> 32, "s_mul_hi_u32");
    CHECK(i32(S0) * i32(S1) >> 32, "s_mul_hi_i32");
    CHECK(halves(S0, S1), "s_pack_ll_b32_b16");
    CHECK(halves(S0, S1 >> 16), "s_pack_lh_b32_b16");
    CHECK(halves(S0 >> 16, S1 >> 16), "s_pack_hh_b32_b16");
    CHECK(regrouped(S0, 64, 1, 2), "s_bitreplicate_b64_b32");
}

static const char *const conditions[] = {"eq", "lg", "gt", "ge", "lt", "le"};

static bool holds(size_t condition, wide x, wide y) {
    return (bool[]){x == y, x != y, (x > y), x >= y, x < y, x <= y}[condition];
}

CASES_TEST(compares_write_only_scc, 6, "gfx803") {
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        CHECK_FLAG(holds(i, i32(S0), i32(S1)), "s_cmp_%s_i32", conditions[i]);
        CHECK_FLAG(holds(i, S0, S1), "s_cmp_%s_u32", conditions[i]);
    }
    CHECK_FLAG(S0 == S1, "s_cmp_eq_u64");
    CHECK_FLAG(S0 != S1, "s_cmp_lg_u64");
    for (unsigned bits = 32; bits <= 64; bits += 32)
        for (unsigned bit = 0; bit < 2; bit++)
            CHECK_FLAG((S0 >> S1 % bits & 1) == bit, "s_bitcmp%u_b%u", bit, bits);
}

CASES_TEST(short_immediates_extend_by_their_sign_except_in_unsigned_compares, 16, "gfx600", "gfx900") {
    CHECK(-0x8000, "s_movk_i32 s8, 0x8000");
    CHECK(FLAG ? (uint64_t)-2 : D0, "s_cmovk_i32 s8, 0xfffe");
    CHECK(i32(D0) * -3, "s_mulk_i32 s8, 0xfffd");
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        CHECK_FLAG(holds(i, i32(S0), -1), "s_cmpk_%s_i32 s0, 0xffff", conditions[i]);
        CHECK_FLAG(holds(i, S0, 0xffff), "s_cmpk_%s_u32 s0, 0xffff", conditions[i]);
    }
}

// Each truth table is indexed by the source's bit times two, plus EXEC's.
static void saveexec_reads_its_source_first_and_sets_scc_from_the_new_exec(void **state) {
    (void)state;
    static const struct {
        const char *name;
        unsigned table;
    } operations[] = {
        {"and_saveexec", 8},   {"or_saveexec", 14},   {"xor_saveexec", 6},   {"andn1_saveexec", 2},
        {"andn2_saveexec", 4}, {"orn1_saveexec", 11}, {"orn2_saveexec", 13}, {"nand_saveexec", 7},
        {"nor_saveexec", 1},   {"xnor_saveexec", 9},  {"andn1_wrexec", 2},   {"andn2_wrexec", 4},
    };
    static const uint64_t masks[] = {0, ALL_LANES, 0xff00ff00ff00ff00, 0xffff000000000000};
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        machine_reset("gfx900");
        for (unsigned pair = 0; pair < 16; pair++) {
            uint64_t source = masks[pair / 4];
            uint64_t exec = m.exec = masks[pair % 4];
            uint64_t expected = 0;
            for (unsigned bit = 0; bit < 64; bit++)
                expected |=
                    (uint64_t)(operations[i].table >> (2 * (source >> bit & 1) + (exec >> bit & 1)) & 1)
                    << bit;
            set_sgpr_pair(2, source);
            m.scc = !expected;
            run("s_%s_b64 s[2:3], s[2:3]", operations[i].name);
            assert_int_equal(m.exec, expected);
            assert_int_equal(sgpr_pair(2), strstr(operations[i].name, "wrexec") ? expected : exec);
            assert_int_equal(m.scc, expected != 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsigned_sums_put_the_carry_in_scc_and_signed_ones_the_overflow),
        cmocka_unit_test(min_and_max_set_scc_when_the_first_input_strictly_wins),
        cmocka_unit_test(logic_and_counts_set_scc_for_a_nonzero_result),
        cmocka_unit_test(scalar_shift_counts_have_five_or_six_bits),
        cmocka_unit_test(field_extracts_write_scc_and_signed_ones_extend_the_field),
        cmocka_unit_test(moves_products_and_searches_leave_scc_alone),
        cmocka_unit_test(compares_write_only_scc),
        cmocka_unit_test(short_immediates_extend_by_their_sign_except_in_unsigned_compares),
        cmocka_unit_test(saveexec_reads_its_source_first_and_sets_scc_from_the_new_exec),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
