// DS instructions on LDS and GDS, and interpolation, which reads LDS.
#include "tests/sim/machine.h"

// Dword N of LDS holds 1000 + N, and v0 points each lane at its own dword.
static void prepare(const char *target) {
    machine_reset(target);
    for (uint32_t i = 0; i < COUNT_OF(m.lds); i++)
        m.lds[i] = 1000 + i;
    fill_steps(m.v[0], 0, 4);
}

static void two_address_offsets_count_elements(void **state) {
    (void)state;
    prepare("gfx900");
    run("ds_read2_b32 v[2:3], v0 offset0:1 offset1:255\n ds_read2_b64 v[4:7], v1 offset0:1 offset1:3\n"
        "ds_read2st64_b32 v[8:9], v0 offset0:1 offset1:3\n ds_read2st64_b64 v[10:13], v1 offset1:2\n"
        "ds_read_b32 v14, v0 offset:0x1104\n ds_write2st64_b32 v0, v2, v3 offset0:8 offset1:9");
    assert_lanes(m.v[2], 1001 + lane);
    assert_lanes(m.v[3], 1255 + lane);
    assert_lanes(m.v[5], 1003);
    assert_lanes(m.v[6], 1006);
    assert_lanes(m.v[9], 1192 + lane);
    assert_lanes(m.v[13], 1257);
    assert_lanes(m.v[14], 1000 + 0x441 + lane);
    assert_lanes(&m.lds[9 * 64], 1255 + lane);
}

static void operands_may_lie_in_the_result(void **state) {
    (void)state;
    prepare("gfx900");
    fill_steps(m.v[4], 0, 4);
    fill(m.v[2], 7);
    fill(m.v[3], 8);
    run("ds_read2_b32 v[0:1], v0 offset0:1 offset1:2\n ds_wrxchg2_rtn_b32 v[2:3], v4, v3, v2 offset1:64");
    assert_lanes(m.v[0], 1001 + lane);
    assert_lanes(m.v[1], 1002 + lane);
    assert_lanes(m.v[3], 1064 + lane);
    assert_lanes(m.lds, 8);
    assert_lanes(&m.lds[64], 7);
}

static void m0_limits_lds_before_gfx9(void **state) {
    (void)state;
    for (unsigned is_gfx9 = 0; is_gfx9 < 2; is_gfx9++) {
        prepare(is_gfx9 ? "gfx900" : "gfx803");
        m.m0 = 40;
        run("ds_read_b32 v1, v0\n ds_write_b32 v0, v2");
        assert_lanes(m.v[1], is_gfx9 || lane < 10 ? 1000 + lane : 0);
        assert_lanes(m.lds, is_gfx9 || lane < 10 ? 0 : 1000 + lane);
    }
}

static void past_the_allocation_reads_give_zero(void **state) {
    (void)state;
    prepare("gfx900");
    fill_steps(m.v[0], LDS_SIZE - 8, 4);
    fill(m.v[1], 7);
    run("ds_write_b32 v0, v1\n ds_read_b32 v2, v0\n ds_add_rtn_u32 v1, v0, v1");
    assert_lanes(m.v[2], lane < 2 ? 7 : 0);
    assert_lanes(m.v[1], lane < 2 ? 7 : 0);
}

static void a_negative_address_wraps_with_its_offset(void **state) {
    (void)state;
    prepare("gfx803");
    fill_steps(m.v[0], 0, (uint32_t)-4);
    run("ds_read_b32 v1, v0 offset:252");
    assert_lanes(m.v[1], 1063 - lane);
}

static void addresses_are_aligned_down_before_gfx9(void **state) {
    (void)state;
    for (unsigned is_gfx9 = 0; is_gfx9 < 2; is_gfx9++) {
        prepare(is_gfx9 ? "gfx900" : "gfx700");
        run("ds_read_b64 v[2:3], v0");
        assert_lanes(m.v[2], 1000 + (is_gfx9 ? lane : lane & ~1U));
        assert_int_equal(machine_findings.newest ? machine_findings.newest->lanes : 0, is_gfx9 ? 0 : 2);
    }
}

static void addtid_adds_the_lane_to_m0(void **state) {
    (void)state;
    prepare("gfx900");
    m.m0 = 0xffff0010;
    run("ds_read_addtid_b32 v1 offset:8\n ds_write_addtid_b32 v0 offset:1024");
    assert_lanes(m.v[1], 1006 + lane);
    assert_lanes(&m.lds[260], 4 * lane);
}

static void src2_takes_its_operand_from_lds(void **state) {
    (void)state;
    prepare("gfx803");
    fill_steps(m.v[0], 1024, 4);
    fill_steps(m.v[1], 2048 | 64 << 17, 4);
    run("ds_add_src2_u32 v0 offset:0x7fc0\n ds_write_src2_b32 v1 offset:0x8000");
    assert_lanes(&m.lds[256], 1256 + lane + 1192 + lane);
    assert_lanes(&m.lds[512], 1576 + lane);
}

static void append_and_consume_count_active_lanes(void **state) {
    (void)state;
    prepare("gfx900");
    m.m0 = 8;
    m.exec = 0xf0;
    run("ds_append v1 offset:4\n s_mov_b64 exec, 1\n ds_consume v2 offset:4");
    assert_lanes(m.v[1], lane / 4 == 1 ? 1003 : 0);
    assert_int_equal(m.v[2][0], 1007);
    assert_int_equal(m.lds[3], 1006);
}

static void lds_direct_broadcasts_by_m0(void **state) {
    (void)state;
    prepare("gfx900");
    m.lds[2] = 0x1234fffe;
    run("s_mov_b32 m0, 0x20008\n v_mov_b32 v1, lds_direct\n s_mov_b32 m0, 0x50008\n v_add_u32 v2, "
        "lds_direct, v0");
    assert_lanes(m.v[1], 0x1234fffe);
    assert_lanes(m.v[2], 4 * lane - 2);
}

static void gds_has_its_base_and_size_in_m0(void **state) {
    (void)state;
    prepare("gfx900");
    run("s_mov_b32 m0, 0x00100020\n ds_write_b32 v0, v0 gds\n s_mov_b32 m0, 0xffff\n ds_read_b32 v1, v0 gds");
    assert_lanes(m.v[1], lane >= 4 && lane < 12 ? 4 * (lane - 4) : 0);
    assert_lanes(m.lds, 1000 + lane);
}

#define TAKE "ds_gws_sema_p gds\n"

static void a_semaphore_blocks_until_it_is_signalled(void **state) {
    (void)state;
    machine_reset("gfx900");
    machine_setup.max_steps = 1000;
    fill(m.v[1], 2);
    const char *signal_three =
        "s_mov_b32 m0, 0\n ds_gws_init v0 gds\n ds_gws_sema_br v1 gds\n ds_gws_sema_v gds\n";
    assert_int_equal(try_run("%s" TAKE TAKE TAKE, signal_three), GCNSIM_OK);
    assert_int_equal(try_run("%s" TAKE TAKE TAKE TAKE, signal_three), GCNSIM_LIMIT);
}

// Two primitives, the second from quad 3, with attribute 1's channel y at P0 = 10 or 20, P10 = 2, P20 = 4.
static void prepare_attribute(const char *target, const uint32_t p0[2], uint32_t p10, uint32_t p20) {
    machine_reset(target);
    m.m0 = 1 << (15 + 3) | 64;
    for (unsigned primitive = 0; primitive < 2; primitive++) {
        uint32_t *record = &m.lds[16 + 12 * (2 + primitive)];
        record[2] = p0[primitive];
        record[3] = p10;
        record[9] = p20;
    }
    fill(m.v[0], F32(0.5F));
    fill(m.v[1], F32(0.25F));
}

static void interpolation_in_f32(void **state) {
    (void)state;
    const char *const targets[] = {"gfx600", "gfx803", "gfx908"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        prepare_attribute(targets[i], (uint32_t[]){F32(10), F32(20)}, F32(2), F32(4));
        run("v_interp_p1_f32 v2, v0, attr1.y\n v_interp_p2_f32 v2, v1, attr1.y\n v_interp_mov_f32 v3, p0, "
            "attr1.y\n"
            "v_interp_mov_f32 v4, p10, attr1.y\n v_interp_mov_f32 v5, p20, attr1.y");
        assert_lanes(m.v[2], F32(lane < 12 ? 12 : 22));
        assert_lanes(m.v[3], F32(lane < 12 ? 10 : 20));
        assert_lanes(m.v[4], F32(2));
        assert_lanes(m.v[5], F32(4));
    }
    run("v_interp_p1_f32_e64 v2, -v0, attr1.y");
    assert_lanes(m.v[2], F32(lane < 12 ? 9 : 19));
}

// The high halves hold 10 or 20, 2 and 4; the low ones hold 1.
static void interpolation_in_f16(void **state) {
    (void)state;
    prepare_attribute("gfx900", (uint32_t[]){0x49003c00, 0x4d003c00}, 0x40003c00, 0x44003c00);
    for (unsigned vgpr = 5; vgpr < 8; vgpr++)
        fill(m.v[vgpr], 0x11112222);
    fill(m.v[8], 0x42000000);
    run("v_interp_p1ll_f16 v2, v0, attr1.y high\n v_interp_p1ll_f16 v3, v0, attr1.y\n v_interp_p1lv_f16 v4, "
        "v0, attr1.y, v8 high\n"
        "v_interp_p2_f16 v5, v1, attr1.y, v2 high\n v_interp_p2_f16 v6, v1, attr1.y, v3 op_sel:[1,0,1,1]\n"
        "v_interp_p2_legacy_f16 v7, v1, attr1.y, v3");
    assert_lanes(m.v[2], F32(lane < 12 ? 11 : 21));
    assert_lanes(m.v[3], F32(1.5F));
    assert_lanes(m.v[4], F32(4));
    assert_lanes(m.v[5], lane < 12 ? 0x11114a00 : 0x11114d80);
    assert_lanes(m.v[6], 0x3f002222);
    assert_lanes(m.v[7], 0x3f00);
}

// 1 + 3 * 2^-12 lies three quarters of the way to the next f16.
static void f16_interpolation_follows_the_rounding_mode(void **state) {
    (void)state;
    for (unsigned to_zero = 0; to_zero < 2; to_zero++) {
        prepare_attribute("gfx803", (uint32_t[]){0, 0}, 0, 0x3c00);
        m.mode |= to_zero * ROUND_TOWARD_ZERO << MODE_ROUND_F64_SHIFT;
        fill(m.v[1], F32(0x3p-12F));
        fill(m.v[2], F32(1));
        run("v_interp_p2_f16 v3, v1, attr1.y, v2");
        assert_lanes(m.v[3], to_zero ? 0x3c00 : 0x3c01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_address_offsets_count_elements),
        cmocka_unit_test(operands_may_lie_in_the_result),
        cmocka_unit_test(m0_limits_lds_before_gfx9),
        cmocka_unit_test(past_the_allocation_reads_give_zero),
        cmocka_unit_test(a_negative_address_wraps_with_its_offset),
        cmocka_unit_test(addresses_are_aligned_down_before_gfx9),
        cmocka_unit_test(addtid_adds_the_lane_to_m0),
        cmocka_unit_test(src2_takes_its_operand_from_lds),
        cmocka_unit_test(append_and_consume_count_active_lanes),
        cmocka_unit_test(lds_direct_broadcasts_by_m0),
        cmocka_unit_test(gds_has_its_base_and_size_in_m0),
        cmocka_unit_test(a_semaphore_blocks_until_it_is_signalled),
        cmocka_unit_test(interpolation_in_f32),
        cmocka_unit_test(interpolation_in_f16),
        cmocka_unit_test(f16_interpolation_follows_the_rounding_mode),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
