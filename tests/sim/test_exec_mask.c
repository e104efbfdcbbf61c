// EXEC decides which lanes are written, and which bits of a mask result can be set.
#include "tests/sim/machine.h"

static const char *const targets[] = {"gfx803", "gfx900", "gfx906"};
static const uint64_t masks[] = {0, 1, UINT64_C(1) << 63, 0x00ff00ff00ff00ff, 0xdeadbeef12345678, ALL_LANES};
enum { UNTOUCHED = 0x5a5a5a5a };

static bool is_on(uint64_t mask, unsigned lane) {
    return mask >> lane & 1;
}

// Calls the check for every target and mask, with v0 holding the lane's number.
static void for_each_mask(void check(uint64_t exec, bool is_gfx8)) {
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        for (size_t i = 0; i < COUNT_OF(masks); i++) {
            machine_reset(targets[t]);
            m.exec = masks[i];
            m.vcc = ALL_LANES;
            fill_steps(m.v[0], 0, 1);
            for (unsigned vgpr = 2; vgpr < 10; vgpr++)
                fill(m.v[vgpr], UNTOUCHED);
            check(masks[i], machine_setup.target->generation == ISA_GFX8);
        }
    }
}

static void check_results(uint64_t exec, bool is_gfx8) {
    (void)is_gfx8;
    run("v_xor_b32 v2, 1, v0\n v_cvt_f32_u32 v3, v0\n v_lshlrev_b64 v[4:5], 33, v[0:1]\n"
        "v_add_u16 v6, 2, v0\n v_sad_u32 v7, v0, 0, 3\n v_rcp_f32 v8, -2.0\n v_mul_f32 v9, 0x7fc00001, v0");
    assert_lanes(m.v[2], is_on(exec, lane) ? lane ^ 1 : UNTOUCHED);
    assert_lanes(m.v[3], is_on(exec, lane) ? F32((float)lane) : UNTOUCHED);
    assert_lanes(m.v[4], is_on(exec, lane) ? 0 : UNTOUCHED);
    assert_lanes(m.v[5], is_on(exec, lane) ? 2 * lane : UNTOUCHED);
    assert_lanes(m.v[6], is_on(exec, lane) ? lane + 2 : UNTOUCHED);
    assert_lanes(m.v[7], is_on(exec, lane) ? lane + 3 : UNTOUCHED);
    assert_lanes(m.v[8], is_on(exec, lane) ? F32(-0.5F) : UNTOUCHED);
    assert_lanes(m.v[9], is_on(exec, lane) ? 0x7fc00001 : UNTOUCHED);
}

static void check_compares(uint64_t exec, bool is_gfx8) {
    (void)is_gfx8;
    set_sgpr_pair(2, ALL_LANES);
    run("v_cmp_gt_u32 vcc, 40, v0\n v_cmp_nlt_f32 s[2:3], v1, v1\n v_cmp_tru_f64 s[4:5], 0, 0\n"
        "v_cmpx_le_u32 s[6:7], 8, v0");
    assert_int_equal(m.vcc, exec & low_bits(40));
    assert_int_equal(sgpr_pair(2), exec);
    assert_int_equal(sgpr_pair(4), exec);
    assert_int_equal(sgpr_pair(6), exec & ~low_bits(8));
    assert_int_equal(m.exec, exec & ~low_bits(8));
}

// Lanes from 16 carry. The second addition takes its carry from the register that it writes.
static void check_carries(uint64_t exec, bool is_gfx8) {
    const char *co = is_gfx8 ? "" : "_co";
    fill(m.v[1], UINT32_MAX);
    set_sgpr_pair(4, ALL_LANES);
    run("v_add%s_u32 v2, vcc, -16, v0\n s_mov_b64 s[2:3], vcc\n v_addc%s_u32 v3, vcc, 0, v1, vcc\n"
        "v_sub%s_u32 v4, s[4:5], v0, 8",
        co, co, co);
    assert_int_equal(sgpr_pair(2), exec & ~low_bits(16));
    assert_int_equal(m.vcc, exec & ~low_bits(16));
    assert_int_equal(sgpr_pair(4), exec & low_bits(8));
    assert_lanes(m.v[2], is_on(exec, lane) ? lane - 16 : UNTOUCHED);
    assert_lanes(m.v[3], !is_on(exec, lane) ? UNTOUCHED : lane < 16 ? UINT32_MAX : 0);
}

// Lanes that are off hold wild addresses.
static void check_memory(uint64_t exec, bool is_gfx8) {
    (void)is_gfx8;
    fill_pair(10, MEMORY_ADDRESS, 4);
    FOR_EACH_LANE (lane, ~exec) {
        m.v[10 + lane % 2][lane] = 0x7fff0000;
    }
    fill_steps(m.v[12], 100, 1);
    run("flat_store_dword v[10:11], v12\n flat_load_dword v2, v[10:11]\n ds_write_b32 v10, v12\n ds_read_b32 "
        "v3, v10");
    assert_lanes(m.memory, is_on(exec, lane) ? 100 + lane : 0);
    assert_lanes(m.lds, is_on(exec, lane) ? 100 + lane : 0);
    assert_lanes(m.v[2], is_on(exec, lane) ? 100 + lane : UNTOUCHED);
    assert_lanes(m.v[3], is_on(exec, lane) ? 100 + lane : UNTOUCHED);
}

static void check_lane_access(uint64_t exec, bool is_gfx8) {
    (void)is_gfx8;
    fill_steps(m.v[1], 100, 1);
    m.s[10] = 64 + 37; // only six bits count
    m.s[11] = 777;
    run("v_readfirstlane_b32 s1, v1\n v_readlane_b32 s2, v1, s10\n v_readlane_b32 s3, v1, 63\n"
        "v_writelane_b32 v2, s11, 5\n v_writelane_b32 v3, -2, s10");
    assert_int_equal(m.s[1], 100 + (exec ? first_lane(exec) : 0));
    assert_int_equal(m.s[2], 137);
    assert_int_equal(m.s[3], 163);
    assert_lanes(m.v[2], lane == 5 ? 777 : UNTOUCHED);
    assert_lanes(m.v[3], lane == 37 ? -2 : UNTOUCHED);
}

static void results_reach_only_active_lanes(void **state) {
    (void)state;
    for_each_mask(check_results);
}

static void compares_clear_inactive_lanes(void **state) {
    (void)state;
    for_each_mask(check_compares);
}

static void carries_clear_inactive_lanes(void **state) {
    (void)state;
    for_each_mask(check_carries);
}

static void inactive_lanes_touch_no_memory(void **state) {
    (void)state;
    for_each_mask(check_memory);
}

static void lane_access_ignores_exec(void **state) {
    (void)state;
    for_each_mask(check_lane_access);
}

// The source field has nine bits, so 0x102 is v2 and not s2.
static void readfirstlane_source_is_a_vgpr(void **state) {
    (void)state;
    machine_reset("gfx803");
    m.s[2] = 1;
    fill(m.v[2], 2);
    assert_int_equal(try_run_code((const uint8_t[]){0x02, 0x05, 0x02, 0x7e}, 4), GCNSIM_OK);
    assert_int_equal(m.s[1], 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_reach_only_active_lanes), cmocka_unit_test(compares_clear_inactive_lanes),
        cmocka_unit_test(carries_clear_inactive_lanes),    cmocka_unit_test(inactive_lanes_touch_no_memory),
        cmocka_unit_test(lane_access_ignores_exec),        cmocka_unit_test(readfirstlane_source_is_a_vgpr),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
