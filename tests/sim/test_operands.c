// How sources reach an operation and results leave it: constants, sign modifiers and SDWA.
#include "tests/sim/alu_cases.h"

static void literal_is_the_top_half_of_an_f64(void **state) {
    (void)state;
    machine_reset("gfx600");
    fill_pair(0, F64(-2.5), 0);
    run("v_cvt_f32_f64 v2, 0x40090000\n v_cmp_eq_f64 vcc, 0xc0040000, v[0:1]");
    assert_lanes(m.v[2], F32(3.125F));
    assert_int_equal(m.vcc, ALL_LANES);
}

static void literal_extends_by_its_sign_only_in_a_signed_64_bit_operand(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill_pair(0, 0xffffffff80000001, 0);
    run("s_mov_b64 s[0:1], 0x80000001\n s_lshr_b64 s[2:3], 0x80000001, 0\n s_ashr_i64 s[4:5], 0x80000001, 0\n"
        "v_cmp_eq_u64 vcc, 0x80000001, v[0:1]\n s_mov_b64 s[6:7], vcc\n v_cmp_eq_i64 vcc, 0x80000001, "
        "v[0:1]");
    assert_int_equal(sgpr_pair(0), 0x80000001);
    assert_int_equal(sgpr_pair(2), 0x80000001);
    assert_int_equal(sgpr_pair(4), 0xffffffff80000001);
    assert_int_equal(sgpr_pair(6), 0);
    assert_int_equal(m.vcc, ALL_LANES);
}

CASES_TEST(inline_constants_take_the_width_of_their_operand, 1, "gfx942") {
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"};
    for (int i = -16; i <= 64; i += 5) {
        CHECK(i, "s_mov_b64 s[8:9], %d", i);
        CHECK(i, "v_mov_b64 v[8:9], %d", i);
    }
    for (size_t i = 0; i < COUNT_OF(floats); i++) {
        CHECK(F64(strtod(floats[i], NULL)), "s_mov_b64 s[8:9], %s", floats[i]);
        CHECK(F32(strtof(floats[i], NULL)), "v_mov_b32 v8, %s", floats[i]);
        CHECK(F32(strtof(floats[i], NULL)), "v_cvt_f32_f16 v8, %s", floats[i]);
    }
}

static void inline_integer_is_raw_bits_in_an_f16_operand(void **state) {
    (void)state;
    machine_reset("gfx803");
    run("v_cvt_f32_f16 v0, 1\n v_add_f16 v1, 1.0, v9\n v_add_f16 v2, 0.15915494, v9");
    assert_lanes(m.v[0], F32(0x1p-24F));
    assert_lanes(m.v[1], 0x3c00);
    assert_lanes(m.v[2], 0x3118);
}

static void inline_float_fills_only_the_low_half_of_a_packed_f16_operand(void **state) {
    (void)state;
    machine_reset("gfx900");
    run("v_pk_add_f16 v0, 1.0, v9\n v_pk_add_f16 v1, 1.0, v9 op_sel_hi:[0,1]\n v_pk_add_f16 v2, 1.0, v9 "
        "op_sel:[1,0]");
    assert_lanes(m.v[0], 0x00003c00);
    assert_lanes(m.v[1], 0x3c003c00);
    assert_lanes(m.v[2], 0);
}

static void inline_float_is_its_f32_pattern_in_a_16_bit_integer_operand(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill(m.v[9], 0x00010002);
    run("v_add_u16 v0, 1.0, v9\n v_pk_add_u16 v1, 1.0, v9\n v_pk_add_i16 v2, -3, v9");
    assert_lanes(m.v[0], 2);
    assert_lanes(m.v[1], 0x3f810002);
    assert_lanes(m.v[2], 0x0000ffff);
}

static void inline_float_in_mixed_precision_has_the_type_that_op_sel_hi_gives(void **state) {
    (void)state;
    machine_reset("gfx906");
    run("v_fma_mix_f32 v0, 2.0, 4.0, 1.0 op_sel_hi:[1,0,1]");
    assert_lanes(m.v[0], F32(9));
}

static void packed_f32_reads_an_sgpr_pair_and_repeats_an_inline_constant(void **state) {
    (void)state;
    machine_reset("gfx90a");
    m.s[0] = F32(3);
    m.s[1] = F32(5);
    run("v_pk_add_f32 v[0:1], s[0:1], v[8:9] neg_hi:[1,0]\n v_pk_mul_f32 v[2:3], s[0:1], 2.0 neg_lo:[1,0]\n"
        "v_pk_fma_f32 v[4:5], v[8:9], v[8:9], s[0:1] op_sel:[0,0,1] op_sel_hi:[1,1,0]");
    for (unsigned vgpr = 0; vgpr < 6; vgpr++)
        assert_lanes(m.v[vgpr], F32(((float[]){3, -5, -6, 10, 5, 3})[vgpr]));
}

static void status_bits_are_sources(void **state) {
    (void)state;
    machine_reset("gfx900");
    for (unsigned i = 0; i < 4; i++) {
        m.scc = i & 1;
        m.vcc = (uint64_t)(i & 2) << 40;
        run("v_mov_b32 v0, src_scc\n v_mov_b32 v1, src_vccz\n s_mov_b64 s[0:1], src_execz\n"
            "s_mov_b64 exec, 0\n s_mov_b32 s2, src_execz\n s_mov_b64 exec, -1");
        assert_lanes(m.v[0], i & 1);
        assert_lanes(m.v[1], i < 2);
        assert_int_equal(sgpr_pair(0), 0);
        assert_int_equal(m.s[2], 1);
    }
}

// A source with the modifiers that two bits stand for: abs, then neg.
static const char *const sign_prefixes[] = {"", "|", "-", "-|"};
#define SIGNED_TEXT(signs) sign_prefixes[signs], (signs) & 1 ? "|" : ""

static uint64_t with_signs(uint64_t value, unsigned signs) {
    return (signs & 1 ? value & INT32_MAX : value) ^ (signs & 2 ? 0x80000000 : 0);
}

static void cndmask_abs_and_neg_are_pure_sign_bit_operations(void **state) {
    (void)state;
    static const uint32_t sizes[] = {0,          1,          0x007fffff, 0x3f800000,
                                     0x7f800000, 0x7f800001, 0x7fc00000, 0x7fffffff};
    static const char *const targets[] = {"gfx803", "gfx900", "gfx906"};
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        machine_reset(targets[t]);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            m.v[0][lane] = sizes[lane % 8] | lane / 8 << 31;
            m.v[1][lane] = sizes[7 - lane % 8] | lane / 16 << 31;
        }
        set_sgpr_pair(2, low_bits(32));
        // Each value meets each of the sixteen forms, while denormals are flushed and while they are kept.
        for (unsigned denormals = 0; denormals <= 0xf; denormals += 0xf) {
            m.mode = MODE_IEEE | MODE_DX10_CLAMP | denormals << MODE_DENORMAL_F32_SHIFT;
            run(".set n, 8\n .irp y, v1, abs(v1), neg(v1), neg(abs(v1))\n .irp x, v0, abs(v0), neg(v0), "
                "neg(abs(v0))\n"
                "v_cndmask_b32_e64 v[n], \\x, \\y, s[2:3]\n .set n, n + 1\n .endr\n .endr");
            for (unsigned signs = 0; signs < 16; signs++)
                assert_lanes(m.v[8 + signs], lane < 32 ? with_signs(m.v[1][lane], signs / 4)
                                                       : with_signs(m.v[0][lane], signs % 4));
        }
    }
}

CASES_TEST(cndmask_takes_abs_and_neg_in_its_sdwa_and_dpp_forms, 2, "gfx803", "gfx900", "gfx906") {
    for (unsigned signs = 0; signs < 16; signs++) {
        unsigned x = signs % 4;
        unsigned y = signs / 4;
        CHECK(FLAG ? with_signs(S1, y) : with_signs(S0, x), "v_cndmask_b32_sdwa v8, %sv0%s, %sv2%s, vcc",
              SIGNED_TEXT(x), SIGNED_TEXT(y));
        FOR_EACH_RESULT("v_cndmask_b32 v8, %sv0%s, %sv2%s, vcc row_mirror", SIGNED_TEXT(x), SIGNED_TEXT(y)) {
            unsigned mirror = current.lane ^ 15;
            uint64_t chosen = FLAG ? with_signs(S1, y) : with_signs(current.values[0][mirror], x);
            expect_result(current.exec >> mirror & 1 ? chosen : D0, FLAG, __FILE__, __LINE__);
        }
    }
    CHECK(into_half(FLAG ? S1 >> 8 & 255 : S0 >> 16, true),
          "v_cndmask_b32_sdwa # dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:BYTE_1");
}

static const struct selection {
    const char *name;
    unsigned first, width;
} selections[] = {{"BYTE_0", 0, 8},  {"BYTE_1", 8, 8},   {"BYTE_2", 16, 8}, {"BYTE_3", 24, 8},
                  {"WORD_0", 0, 16}, {"WORD_1", 16, 16}, {"DWORD", 0, 32}};
#define FOR_EACH_SELECTION(s) \
    for (const struct selection *s = selections; s < selections + COUNT_OF(selections); s++)

enum { PAD, SIGN_EXTEND, PRESERVE };

static uint64_t placed(uint64_t result, const struct selection *s, int unused) {
    uint64_t others = unused == PRESERVE ? D0 & ~(low_bits(s->width) << s->first) : 0;
    return (uint64_t)part(result, 0, s->width, unused == SIGN_EXTEND) << s->first | others;
}

CASES_TEST(sdwa_moves_the_low_part_of_the_result_and_pads_extends_or_keeps_the_rest, 2, "gfx803", "gfx900") {
    FOR_EACH_SELECTION(s) {
        for (int unused = PAD; unused <= PRESERVE; unused++) {
            const char *name = (const char *[]){"PAD", "SEXT", "PRESERVE"}[unused];
            CHECK(placed(S0 ^ S1, s, unused), "v_xor_b32_sdwa # dst_sel:%s dst_unused:UNUSED_%s", s->name,
                  name);
            CHECK(placed((S0 - S1) & 0xffff, s, unused), "v_sub_u16_sdwa # dst_sel:%s dst_unused:UNUSED_%s",
                  s->name, name);
        }
    }
}

static uint64_t selected(uint64_t value, const struct selection *s, bool extends) {
    return (uint32_t)part(value, s->first, s->width, extends);
}

CASES_TEST(sdwa_selects_and_extends_either_source_and_in_compares_too, 2, "gfx803", "gfx900") {
    FOR_EACH_SELECTION(s) {
        const struct selection *other = &selections[(s - selections + 3) % 7];
        CHECK(selected(S0, s, true) ^ selected(S1, other, false),
              "v_xor_b32_sdwa v8, sext(v0), v2 src0_sel:%s src1_sel:%s", s->name, other->name);
        CHECK_FLAG(i32(selected(S0, s, false)) < i32(selected(S1, other, true)),
                   "v_cmp_lt_i32_sdwa vcc, v0, sext(v2) src0_sel:%s src1_sel:%s", s->name, other->name);
        CHECK(
            greater(part(selected(S0, s, true), 0, 16, true), part(selected(S1, other, false), 0, 16, true)) &
                0xffff,
            "v_max_i16_sdwa v8, sext(v0), v2 src0_sel:%s src1_sel:%s", s->name, other->name);
    }
}

static void sdwa_takes_either_source_from_a_scalar_on_gfx9(void **state) {
    (void)state;
    machine_reset("gfx900");
    m.s[1] = 0xc0008005;
    fill(m.v[1], 0x42000007);
    run("v_sub_u32_sdwa v2, s1, v1 src0_sel:BYTE_0 src1_sel:WORD_0\n"
        "v_sub_u32_sdwa v3, v1, sext(s1) src0_sel:BYTE_0 src1_sel:BYTE_1\n"
        "v_mul_f16_sdwa v4, |s1|, -v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_1\n"
        "v_cmp_eq_u32_sdwa s[2:3], v1, 7 src0_sel:WORD_0 src1_sel:DWORD\n"
        "v_add_u32_sdwa v5, -1, v1 src0_sel:BYTE_3 src1_sel:BYTE_0");
    assert_lanes(m.v[2], 5 - 7);
    assert_lanes(m.v[3], 7 + 128);
    assert_lanes(m.v[4], 0xc6000000); // |-2| * -3
    assert_int_equal(sgpr_pair(2), ALL_LANES);
    assert_lanes(m.v[5], 255 + 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literal_is_the_top_half_of_an_f64),
        cmocka_unit_test(literal_extends_by_its_sign_only_in_a_signed_64_bit_operand),
        cmocka_unit_test(inline_constants_take_the_width_of_their_operand),
        cmocka_unit_test(inline_integer_is_raw_bits_in_an_f16_operand),
        cmocka_unit_test(inline_float_fills_only_the_low_half_of_a_packed_f16_operand),
        cmocka_unit_test(inline_float_is_its_f32_pattern_in_a_16_bit_integer_operand),
        cmocka_unit_test(inline_float_in_mixed_precision_has_the_type_that_op_sel_hi_gives),
        cmocka_unit_test(packed_f32_reads_an_sgpr_pair_and_repeats_an_inline_constant),
        cmocka_unit_test(status_bits_are_sources),
        cmocka_unit_test(cndmask_abs_and_neg_are_pure_sign_bit_operations),
        cmocka_unit_test(cndmask_takes_abs_and_neg_in_its_sdwa_and_dpp_forms),
        cmocka_unit_test(sdwa_moves_the_low_part_of_the_result_and_pads_extends_or_keeps_the_rest),
        cmocka_unit_test(sdwa_selects_and_extends_either_source_and_in_compares_too),
        cmocka_unit_test(sdwa_takes_either_source_from_a_scalar_on_gfx9),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
