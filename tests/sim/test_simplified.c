// The shortcuts of the translator and of memory accesses. `run` compares the plain runs, which take them,
// with an observed one, which takes fewer.
#include "tests/sim/machine.h"

#define OVERWRITE_VCC "\n v_cmp_eq_u32 vcc, 1, v9"

static const uint64_t first_a = 0xfffffffeffffffe0, step_a = 0x100000001, first_b = 0x1fffffff0,
                      step_b = 0x7fffffff;

static void prepare(void) {
    machine_reset("gfx900");
    fill_pair(0, first_a, step_a);
    fill_pair(2, first_b, step_b);
    m.exec = ~UINT64_C(0x10);
}

static void assert_pairs(unsigned vgpr, uint64_t first, uint64_t step) {
    FOR_EACH_LANE (lane, m.exec)
        assert_int_equal(lane_pair(vgpr, lane), first + lane * step);
}

static void halves_with_an_unused_carry(void **state) {
    (void)state;
    prepare();
    run("v_add_co_u32 v4, vcc, v0, v2\n v_addc_co_u32 v5, vcc, v1, v3, vcc\n"
        "v_sub_co_u32 v6, vcc, v0, v2\n v_subb_co_u32 v7, vcc, v1, v3, vcc\n"
        "v_subrev_co_u32 v10, vcc, v0, v2\n v_mov_b32 v9, 0\n v_subbrev_co_u32 v11, vcc, v1, v3, "
        "vcc" OVERWRITE_VCC);
    assert_pairs(4, first_a + first_b, step_a + step_b);
    assert_pairs(6, first_a - first_b, step_a - step_b);
    assert_pairs(10, first_b - first_a, step_b - step_a);
    assert_int_equal(lane_pair(4, 4), 0);
}

static void halves_with_scalars(void **state) {
    (void)state;
    for (unsigned all_on = 0; all_on < 2; all_on++) {
        prepare();
        m.exec |= all_on ? ALL_LANES : 0;
        m.s[4] = 0x20;
        fill(m.v[8], 0x20);
        fill(m.v[12], 7);
        run("v_add_co_u32 v4, vcc, s4, v2\n v_addc_co_u32 v5, vcc, 7, v3, vcc\n"
            "v_add_co_u32 v6, vcc, v8, v2\n v_addc_co_u32 v7, vcc, 7, v3, vcc\n"
            "v_sub_co_u32 v10, vcc, s4, v2\n v_subb_co_u32 v11, vcc, v12, v3, vcc\n"
            "v_subrev_co_u32 v14, vcc, s4, v2\n v_subbrev_co_u32 v15, vcc, 7, v3, vcc" OVERWRITE_VCC);
        assert_pairs(4, first_b + 0x700000020, step_b);
        assert_pairs(6, first_b + 0x700000020, step_b);
        assert_pairs(10, 0x700000020 - first_b, -step_b);
        assert_pairs(14, first_b - 0x700000020, step_b);
    }
}

static void the_high_half_may_read_what_the_low_half_wrote(void **state) {
    (void)state;
    prepare();
    fill(m.v[0], UINT32_MAX);
    m.exec = ALL_LANES;
    run("v_add_co_u32 v4, vcc, 3, v0\n v_addc_co_u32 v5, vcc, 10, v4, vcc" OVERWRITE_VCC);
    assert_lanes(m.v[5], 2 + 10 + 1);
}

static void a_carry_that_is_read_is_kept(void **state) {
    (void)state;
    static const char *const readers[] = {
        "v_addc_co_u32 v6, vcc, 0, v9, vcc",
        "v_cmp_eq_u32 s[0:1], 0, v9\n v_addc_co_u32 v6, vcc, 0, v9, vcc",
        "s_mov_b32 vcc_lo, -1\n v_cndmask_b32 v6, 0, 1, vcc",
    };
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        machine_reset("gfx900");
        fill_pair(0, UINT64_MAX, 0);
        run("v_add_co_u32 v4, vcc, 1, v0\n v_addc_co_u32 v5, vcc, 0, v1, vcc\n %s" OVERWRITE_VCC, readers[i]);
        assert_lanes(m.v[6], 1);
    }
}

static void a_product_with_an_unused_carry(void **state) {
    (void)state;
    prepare();
    m.s[4] = 0xfffffffd;
    fill_steps(m.v[8], 0xffffff00, 1);
    run("v_mad_u64_u32 v[4:5], vcc, v8, s4, v[0:1]" OVERWRITE_VCC);
    assert_pairs(4, UINT64_C(0xffffff00) * 0xfffffffd + first_a, 0xfffffffd + step_a);
}

static void shifts_by_every_constant(void **state) {
    (void)state;
    for (unsigned count = 0; count <= 64; count++) {
        prepare();
        run("v_lshlrev_b64 v[4:5], %u, v[0:1]\n v_lshrrev_b64 v[6:7], %u, v[0:1]", count, count);
        assert_pairs(4, first_a << count % 64, step_a << count % 64);
        assert_int_equal(lane_pair(6, 1), (first_a + step_a) >> count % 64);
    }
}

static void narrow_shifts_by_every_constant(void **state) {
    (void)state;
    for (unsigned count = 0; count <= 33; count++) {
        machine_reset("gfx900");
        fill_steps(m.v[0], 0x12345679, 0x07654321);
        fill_steps(m.v[1], 0xfedcba98, 0x01010103);
        run("v_lshlrev_b32 v2, %u, v0\n v_lshrrev_b32 v3, %u, v0\n v_ashrrev_i32 v4, %u, v0\n"
            "v_lshl_add_u32 v5, v0, %u, v1\n v_alignbit_b32 v6, v1, v0, %u\n v_alignbit_b32 v7, v1, 5, %u",
            count, count, count, count, count, count);
        unsigned by = count % 32;
        assert_lanes(m.v[2], m.v[0][lane] << by);
        assert_lanes(m.v[3], m.v[0][lane] >> by);
        assert_lanes(m.v[4], (int32_t)m.v[0][lane] >> by);
        assert_lanes(m.v[5], (m.v[0][lane] << by) + m.v[1][lane]);
        assert_lanes(m.v[6], lane_pair(0, lane) >> by);
        assert_lanes(m.v[7], ((uint64_t)m.v[1][lane] << 32 | 5) >> by);
    }
}

// LDS drops what lies past its end, and global memory faults.
static void a_run_of_lanes_up_to_the_end_and_past_it(void **state) {
    (void)state;
    for (unsigned excess = 0; excess < 2; excess++) {
        machine_reset("gfx900");
        fill_steps(m.v[0], LDS_SIZE - 4 * (WAVE_LANES - excess), 4);
        fill_steps(m.v[1], 100, 1);
        fill_pair(2, MEMORY_ADDRESS + MEMORY_SIZE - 4 * (WAVE_LANES - excess), 4);
        run("ds_write_b32 v0, v1\n ds_read_b32 v4, v0");
        assert_lanes(m.v[4], lane + excess < WAVE_LANES ? 100 + lane : 0);
        assert_int_equal(try_run("global_store_dword v[2:3], v1, off"), excess ? GCNSIM_FAULT : GCNSIM_OK);
        if (!excess)
            assert_lanes(&m.memory[COUNT_OF(m.memory) - WAVE_LANES], 100 + lane);
    }
}

static void one_stray_lane_breaks_a_run(void **state) {
    (void)state;
    for (unsigned stray = 0; stray < WAVE_LANES; stray++) {
        machine_reset("gfx900");
        fill_steps(m.lds, 100, 1);
        fill_steps(m.v[0], 0, 4);
        m.v[0][stray] = 4 * WAVE_LANES;
        run("ds_read_b32 v4, v0");
        assert_lanes(m.v[4], lane == stray ? 0 : 100 + lane);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_with_an_unused_carry),
        cmocka_unit_test(halves_with_scalars),
        cmocka_unit_test(the_high_half_may_read_what_the_low_half_wrote),
        cmocka_unit_test(a_carry_that_is_read_is_kept),
        cmocka_unit_test(a_product_with_an_unused_carry),
        cmocka_unit_test(shifts_by_every_constant),
        cmocka_unit_test(narrow_shifts_by_every_constant),
        cmocka_unit_test(a_run_of_lanes_up_to_the_end_and_past_it),
        cmocka_unit_test(one_stray_lane_breaks_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
