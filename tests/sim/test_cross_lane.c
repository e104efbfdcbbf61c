// Values that move between lanes, or between registers picked at run time.
#include "tests/sim/alu_cases.h"

enum { NO_LANE = -1 };

static bool is_active(int lane) {
    return lane != NO_LANE && current.exec >> lane & 1;
}

static int in_row(int lane, int place) {
    return place < 0 || place > 15 ? NO_LANE : (lane & 48) + place;
}

// Checks a control with and without bound_ctrl. `source` is an expression in `lane`.
#define CHECK_DPP(source, format, argument)                                                     \
    for (int bound = 0; bound < 2; bound++) {                                                   \
        FOR_EACH_RESULT("v_xor_b32 # " format " %s", argument, bound ? "bound_ctrl:1" : "") {   \
            int lane = (int)current.lane;                                                       \
            int from = (source);                                                                \
            uint64_t result = is_active(from) ? current.values[0][from] ^ S1 : bound ? S1 : D0; \
            expect_result(result, FLAG, __FILE__, __LINE__);                                    \
            assert_int_equal(m.v[0][lane], S0);                                                 \
        }                                                                                       \
    }

CASES_TEST(dpp_source_that_is_missing_or_off_reads_zero_or_leaves_the_lane_unwritten, 2, "gfx803", "gfx90a") {
    for (int n = 1; n < 16; n++) {
        CHECK_DPP(in_row(lane, lane % 16 + n), "row_shl:%d", n)
        CHECK_DPP(in_row(lane, lane % 16 - n), "row_shr:%d", n)
        CHECK_DPP(in_row(lane, (lane - n) & 15), "row_ror:%d", n)
    }
    for (int n = 0; n < 16 && isa_has(machine_setup.target, FEATURE_CDNA2); n++)
        CHECK_DPP(in_row(lane, n), "row_newbcast:%d", n)
    CHECK_DPP(lane < 63 ? lane + 1 : NO_LANE, "wave_shl:%d", 1)
    CHECK_DPP(lane > 0 ? lane - 1 : NO_LANE, "wave_shr:%d", 1)
    CHECK_DPP((lane + 1) & 63, "wave_rol:%d", 1)
    CHECK_DPP((lane - 1) & 63, "wave_ror:%d", 1)
    CHECK_DPP(in_row(lane, 15 - lane % 16), "row_%s", "mirror")
    CHECK_DPP(lane / 8 * 8 + 7 - lane % 8, "row_%s", "half_mirror")
    CHECK_DPP(lane > 15 ? (lane & 48) - 1 : lane, "row_bcast:%d", 15)
    CHECK_DPP(lane > 31 ? 31 : lane, "row_bcast:%d", 31)
}

CASES_TEST(dpp_takes_every_quad_permutation, 1, "gfx900") {
    for (unsigned p = 0; p < 256; p++)
        CHECK(current.values[0][(current.lane & 60) + (p >> current.lane % 4 * 2 & 3)],
              "v_mov_b32 # quad_perm:[%u,%u,%u,%u]", p & 3, p >> 2 & 3, p >> 4 & 3, p >> 6);
}

static void dpp_reads_a_snapshot_and_masked_rows_and_banks_keep_their_destination(void **state) {
    (void)state;
    machine_reset("gfx900");
    for (unsigned vgpr = 0; vgpr < 3; vgpr++)
        fill_steps(m.v[vgpr], 100, 1);
    run("v_mov_b32 v0, v0 row_shr:1\n v_add_u32 v1, v1, v1 wave_ror:1 row_mask:0x9 bank_mask:0x6 "
        "bound_ctrl:0\n"
        "v_mov_b32 v2, v2 row_shr:3 bound_ctrl:0");
    assert_lanes(m.v[0], 100 + lane - (lane % 16 != 0));
    assert_lanes(m.v[1], 0x0ff0000000000ff0 >> lane & 1 ? 199 + 2 * lane : 100 + lane);
    assert_lanes(m.v[2], lane % 16 < 3 ? 0 : 97 + lane);
}

CASES_TEST(dpp_broadcasts_64_bit_values, 1, "gfx942") {
    CHECK(current.values[0][(current.lane & 48) + 5], "v_mov_b64 # row_newbcast:5");
}

static void dpp_sums_a_wave(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill_steps(m.v[0], 1, 1);
    run(".irp n, 1, 2, 4, 8\n v_add_u32 v0, v0, v0 row_shr:\\n bound_ctrl:0\n .endr\n"
        "v_add_u32 v0, v0, v0 row_bcast:15 row_mask:0xa\n v_add_u32 v0, v0, v0 row_bcast:31 row_mask:0xc");
    assert_lanes(m.v[0], (lane + 1) * (lane + 2) / 2);
}

static uint64_t read_from(uint64_t lane, unsigned source) {
    return is_active((int)lane) ? current.values[source][lane] : 0;
}

CASES_TEST(swizzle_reads_its_address_field_and_quad_selectors_are_absolute, 2, "gfx600", "gfx900") {
    for (unsigned p = 0; p < 256; p += 37)
        CHECK(read_from((current.lane & 60) + (p >> current.lane % 4 * 2 & 3), 0),
              "ds_swizzle_b32 v8, v0 offset:%u", 0x8000 + p);
    for (unsigned p = 31; p < 0x8000; p += 1237)
        CHECK(read_from((current.lane & 32) + (((current.lane & p & 31) | (p >> 5 & 31)) ^ p >> 10), 0),
              "ds_swizzle_b32 v8, v0 offset:%u", p);
}

// The FFT order and the rotations are those of the examples in AMD's manuals.
CASES_TEST(swizzle_rotates_and_reorders_for_an_fft_on_gfx9, 2, "gfx900") {
#define CHECK_SWIZZLE(source, pattern) \
    CHECK(read_from((current.lane & 32) + (source) % 32, 0), "ds_swizzle_b32 v8, v0 offset:%u", pattern)
    CHECK_SWIZZLE(mirrored(current.lane, 5), 0xe000);
    CHECK_SWIZZLE(mirrored(current.lane, 4) + (current.lane & 16), 0xe010);
    CHECK_SWIZZLE(current.lane, 0xe01f);
    for (unsigned n = 1; n < 32; n += 6) {
        CHECK_SWIZZLE(current.lane + n, 0xc000 + (n << 5));
        CHECK_SWIZZLE(current.lane - n, 0xc400 + (n << 5));
    }
    CHECK_SWIZZLE(current.lane + current.lane % 2 * 2, 0xc021);
    CHECK_SWIZZLE(current.lane - (current.lane + 1) % 2 * 2, 0xc421);
}

static uint64_t sent_by_highest_lane(unsigned offset) {
    for (unsigned sender = WAVE_LANES; sender--;)
        if (is_active((int)sender) && (current.values[0][sender] + offset) / 4 % WAVE_LANES == current.lane)
            return current.values[1][sender];
    return 0;
}

CASES_TEST(bpermute_reads_zero_from_inactive_lanes_and_the_highest_sender_wins_a_permute, 8, "gfx803") {
    for (unsigned offset = 0; offset < 1000; offset += 333) {
        CHECK(read_from((S0 + offset) / 4 % WAVE_LANES, 1), "ds_bpermute_b32 v8, v0, v2 offset:%u", offset);
        CHECK(sent_by_highest_lane(offset), "ds_permute_b32 v8, v0, v2 offset:%u", offset);
    }
}

CASES_TEST(swap_exchanges_active_lanes, 2, "gfx900") {
    FOR_EACH_RESULT("v_swap_b32") {
        expect_result(S0, FLAG, __FILE__, __LINE__);
        assert_int_equal(m.v[0][current.lane], D0);
    }
}

static void readfirstlane_and_writelane_run_with_exec_empty(void **state) {
    (void)state;
    static const char *const targets[] = {"gfx600", "gfx942"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        machine_reset(targets[i]);
        m.exec = 0;
        m.m0 = 64 + 9;
        fill_steps(m.v[1], 100, 1);
        run("v_readfirstlane_b32 s1, v1\n v_readlane_b32 s2, v1, m0\n v_writelane_b32 v2, s1, m0");
        assert_int_equal(m.s[1], 100);
        assert_int_equal(m.s[2], 109);
        assert_lanes(m.v[2], lane == 9 ? 100 : 0);
    }
}

// Each register holds 1000 more than its number.
static void number_registers(const char *target) {
    machine_reset(target);
    for (unsigned i = 0; i < 64; i++) {
        m.s[i] = 1000 + i;
        fill(m.v[i], 1000 + i);
    }
}

static void scalar_moves_add_m0_to_a_register_number(void **state) {
    (void)state;
    number_registers("gfx803");
    m.m0 = 10;
    m.vcc = 77;
    run("s_movrels_b32 s5, s7\n s_movreld_b32 s20, s8\n s_movrels_b64 s[2:3], s[12:13]\n s_movreld_b64 "
        "s[40:41], -2\n"
        "s_mov_b32 m0, 100\n s_movrels_b32 s6, s6\n s_movreld_b32 s6, 0\n"
        "s_mov_b32 m0, 0\n s_movrels_b32 s9, vcc_lo");
    assert_int_equal(m.s[5], 1017);
    assert_int_equal(m.s[30], 1008);
    assert_int_equal(sgpr_pair(2), UINT64_C(1023) << 32 | 1022);
    assert_int_equal(sgpr_pair(50), (uint64_t)-2);
    assert_int_equal(m.s[6], 1000); // out of range reads s0
    assert_int_equal(m.vcc, 77);    // and writes nothing
    assert_int_equal(m.s[9], 77);
}

static void vector_moves_add_m0_to_a_register_number(void **state) {
    (void)state;
    number_registers("gfx700");
    m.m0 = 10;
    m.exec = low_bits(40);
    run("v_movrels_b32 v1, v2\n v_movreld_b32 v3, 7\n v_movrelsd_b32 v4, v5\n"
        "s_mov_b32 m0, 250\n v_movrels_b32 v6, v6\n v_movreld_b32 v6, 9");
    assert_lanes(m.v[1], lane < 40 ? 1012 : 1001);
    assert_lanes(m.v[13], lane < 40 ? 7 : 1013);
    assert_lanes(m.v[14], lane < 40 ? 1015 : 1014);
    assert_lanes(m.v[6], lane < 40 ? 1000 : 1006);
    assert_lanes(m.v[0], 1000);
    assert_lanes(m.a[0], 0);
}

static void index_mode_applies_to_the_chosen_vgpr_operands(void **state) {
    (void)state;
    number_registers("gfx900");
    m.m0 = 0xabcd0f00;
    m.s[0] = 0x100 + 10;
    fill(m.v[51], F32(3));
    run("s_set_gpr_idx_on s0, gpr_idx(SRC0)\n v_sub_u32 v1, v2, v3\n v_sub_u32 v4, s2, v3\n"
        "s_set_gpr_idx_mode gpr_idx(SRC1,DST)\n v_lshlrev_b32 v5, 1, v6\n v_mac_f32 v41, 2.0, v41\n"
        "s_set_gpr_idx_idx 20\n s_set_gpr_idx_mode gpr_idx(SRC2)\n v_add3_u32 v7, v8, v8, v8\n"
        "s_add_u32 m0, m0, 1\n v_add3_u32 v9, 0, 0, v8\n s_set_gpr_idx_off\n v_add3_u32 v10, 0, 0, v8");
    assert_lanes(m.v[1], 12 - 3);
    assert_lanes(m.v[4], 2 - 3);
    assert_lanes(m.v[15], 2 * 1016);
    assert_lanes(m.v[51], F32(9));
    assert_lanes(m.v[7], 1008 + 1008 + 1028);
    assert_lanes(m.v[9], 1029);
    assert_lanes(m.v[10], 1008);
    assert_int_equal(m.m0, 0xabcd4f00 + 21);
}

// The manuals' "Out-of-Range Behavior": a source beyond the allocation reads v0, and a write there is
// dropped.
static void an_index_is_bounded_by_the_allocation(void **state) {
    (void)state;
    static const char *const programs[][2] = {
        {"gfx803", "s_mov_b32 m0, 5\n v_movrels_b32 v1, v2\n v_movrels_b32 v4, v3\n v_movreld_b32 v2, 7\n "
                   "v_movreld_b32 v3, 9"},
        {"gfx900", "s_set_gpr_idx_on 5, gpr_idx(SRC0)\n v_mov_b32 v1, v2\n v_mov_b32 v4, v3\n"
                   "s_set_gpr_idx_mode gpr_idx(DST)\n v_mov_b32 v2, 7\n v_mov_b32 v3, 9\n s_set_gpr_idx_off"},
    };
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        number_registers(programs[i][0]);
        machine_setup.vgpr_count = 8;
        run("%s", programs[i][1]);
        assert_lanes(m.v[1], 1007);
        assert_lanes(m.v[4], 1000);
        assert_lanes(m.v[7], 7);
        assert_lanes(m.v[8], 1008);
        assert_lanes(m.v[0], 1000);
    }
}

static void a_carry_into_exec_leaves_the_written_lanes_alone(void **state) {
    (void)state;
    machine_reset("gfx900");
    m.mode = 0; // flushing denormals adds a step after the one that writes the carry
    fill(m.v[1], F32(2));
    run("v_div_scale_f32 v0, exec, v1, v1, v1");
    assert_lanes(m.v[0], F32(2));
    assert_int_equal(m.exec, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dpp_source_that_is_missing_or_off_reads_zero_or_leaves_the_lane_unwritten),
        cmocka_unit_test(dpp_takes_every_quad_permutation),
        cmocka_unit_test(dpp_reads_a_snapshot_and_masked_rows_and_banks_keep_their_destination),
        cmocka_unit_test(dpp_broadcasts_64_bit_values),
        cmocka_unit_test(dpp_sums_a_wave),
        cmocka_unit_test(swizzle_reads_its_address_field_and_quad_selectors_are_absolute),
        cmocka_unit_test(swizzle_rotates_and_reorders_for_an_fft_on_gfx9),
        cmocka_unit_test(bpermute_reads_zero_from_inactive_lanes_and_the_highest_sender_wins_a_permute),
        cmocka_unit_test(swap_exchanges_active_lanes),
        cmocka_unit_test(readfirstlane_and_writelane_run_with_exec_empty),
        cmocka_unit_test(scalar_moves_add_m0_to_a_register_number),
        cmocka_unit_test(vector_moves_add_m0_to_a_register_number),
        cmocka_unit_test(index_mode_applies_to_the_chosen_vgpr_operands),
        cmocka_unit_test(an_index_is_bounded_by_the_allocation),
        cmocka_unit_test(a_carry_into_exec_leaves_the_written_lanes_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
