// What the matrix instructions do beyond their layouts: rounding, denormals, overflow, constants, overlapping
// operands and refusals. Also the instructions that rearrange data for them.
#include "sim/exec/observe/observer.h"
#include "tests/sim/test_matrix_formats.h"

#define DEFAULT_NAN 0xffc00000U
#define LARGEST 0x7f7fffffU
#define TEST(name) static void name(void **state __attribute__((unused)))

#define F32_4X4 "v_mfma_f32_4x4x1f32 a[0:3], v0, v8, a[4:7]"
#define F16_4X4 "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[8:9], a[4:7]"
#define SCALED "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[8:15], a[4:7], "

// Fills eight registers for each of A and B, and four for C.
static void start(const char *target, uint32_t a, uint32_t b, uint32_t c) {
    machine_reset(target);
    for (unsigned i = 0; i < 8; i++) {
        fill(m.v[i], a);
        fill(m.v[8 + i], b);
        fill(m.a[4 + i % 4], c);
    }
}

#define assert_result(expected)            \
    for (unsigned row = 0; row < 4; row++) \
    assert_lanes(m.a[row], expected)

static void assert_refused(const char *code, const char *phrase) {
    assert_int_equal(try_run("%s", code), GCNSIM_UNSUPPORTED);
    assert_non_null(strstr(machine_outcome.stop.finding.message, phrase));
}

// (1 + 2^-12)^2 - 1 keeps its last bit only if the product is not rounded.
TEST(products_are_fused) {
    start("gfx942", F32(1 + 0x1p-12F), F32(1 + 0x1p-12F), F32(-1));
    run(F32_4X4);
    assert_result(F32(0x1p-11F + 0x1p-24F));
    assert_false(machine_outcome.approximate[OP_V_MFMA_F32_4X4X1_16B_F32]);

    machine_reset("gfx90a");
    fill_pair(0, F64(1 + 0x1p-30), 0);
    // Lanes from 16 on hold the later steps.
    memset(m.v[0] + 16, 0, sizeof m.v[0] / 4 * 3);
    memset(m.v[1] + 16, 0, sizeof m.v[1] / 4 * 3);
    run("v_mfma_f64_4x4x4f64 v[2:3], v[0:1], v[0:1], -1.0");
    assert_int_equal(lane_pair(2, 63), F64(0x1p-29 + 0x1p-60));
    assert_true(machine_outcome.approximate[OP_V_MFMA_F64_4X4X4_4B_F64]);
}

// Each product alone is too small to change C.
TEST(narrow_products_are_summed_before_c) {
    start("gfx942", 0x3c003c00, 0x38003800, F32(0x1p24F));
    run(F16_4X4);
    assert_result(F32(0x1p24F + 2));
}

// The products are 2^24, 1, 1 and 2^-24, and C is 3. Their sum is just above a tie, which pairs lose.
TEST(gfx908_rounds_a_step_once_and_gfx90a_adds_pairs) {
    for (unsigned is_gfx90a = 0; is_gfx90a < 2; is_gfx90a++) {
        start(is_gfx90a ? "gfx90a" : "gfx908", 0x3c006c00, 0x3c006c00, F32(3));
        fill(m.v[1], 0x0c003c00);
        fill(m.v[9], 0x0c003c00);
        run(F16_4X4);
        assert_result(F32(is_gfx90a ? 0x1p24F + 4 : 0x1p24F + 6));
    }
    // Too far apart for an f64: 2^100, 2^76 and 2^-100.
    start("gfx908", 0x26805280, 0x26805280, F32(0x1p100F));
    run("v_mfma_f32_4x4x2bf16 a[0:3], v0, v8, a[4:7]");
    assert_result(F32(0x1p100F + 0x1p77F));
}

// 256, 2^-6 and -256 share a run of eight, where the small one is lost. The next run keeps its 2^-6.
TEST(gfx950_cuts_small_products_to_13_bits) {
    start("gfx950", 0, 0, 0);
    m.v[0][0] = 0x00f80878;
    m.v[0][16] = 0x08;
    m.v[8][0] = m.v[8][16] = 0x38383838;
    run("v_mfma_f32_16x16x32_fp8_fp8 a[0:3], v[0:1], v[8:9], 0");
    assert_int_equal(m.a[0][0], F32(0x1p-6F));
}

TEST(gfx950_saturates_integers_after_each_16_products) {
    for (unsigned is_gfx950 = 0; is_gfx950 < 2; is_gfx950++) {
        start(is_gfx950 ? "gfx950" : "gfx942", 0x01010101, 0x01010101, INT32_MAX - 3);
        m.mode |= MODE_FP16_OVERFLOW;
        for (unsigned lane = 32; lane < WAVE_LANES; lane++)
            m.v[0][lane] = m.v[1][lane] = UINT32_MAX;
        run("v_mfma_i32_16x16x32_i8 a[0:3], v[0:1], v[8:9], a[4:7]");
        assert_result(INT32_MAX - (is_gfx950 ? 16 : 3));
    }
}

// abid wraps, a set of blocks that is too wide takes the first 16 lanes, and one block ignores it all.
TEST(broadcasts_beyond_the_manual) {
    start("gfx942", 0, F32(1), 0);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        m.v[0][lane] = F32((float)lane);
    run("v_mfma_f32_16x16x1_4b_f32 a[0:15], v0, v8, 0 cbsz:1 abid:3");
    assert_int_equal(m.a[9][0], F32(49));
    run("v_mfma_f32_16x16x1_4b_f32 a[0:15], v0, v8, 0 cbsz:3 abid:5");
    assert_int_equal(m.a[13][0], F32(1));
    start("gfx942", 0, 0, 0);
    m.v[0][0] = 0x4000;
    m.v[8][0] = 0x4200;
    run("v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[8:9], 0 cbsz:4 abid:15 blgp:7");
    assert_result(row == 0 && lane == 0 ? F32(6) : 0);
}

TEST(rounding_is_to_nearest_whatever_mode_says) {
    start("gfx942", F32(1), F32(0x1.8p-24F), F32(1));
    m.mode |= ROUND_TOWARD_ZERO * 5;
    run(F32_4X4);
    assert_result(F32(1 + 0x1p-23F));
}

TEST(xf32_truncates_its_factors) {
    start("gfx942", F32(1 + 0x1.fp-10F), F32(-1 - 0x1.fp-11F), 0);
    run("v_mfma_f32_16x16x8_xf32 a[0:3], v[0:1], v[8:9], 0");
    assert_result(F32(-8 * (1 + 0x1p-10F)));
}

TEST(integers_wrap_unless_mode_clamps) {
    static const char code[] = "v_mfma_i32_4x4x4i8 a[0:3], v0, v8, a[4:7]";
    start("gfx942", 0x80808080, 0x80808080, INT32_MAX);
    run(code);
    assert_result(INT32_MAX + 0x10000U);
    assert_false(machine_outcome.approximate[OP_V_MFMA_I32_4X4X4_16B_I8]);
    m.mode |= MODE_FP16_OVERFLOW;
    run(code);
    assert_result(INT32_MAX);
    start("gfx942", 0x01010101, 0xffffffff, 0x80000003);
    m.mode |= MODE_FP16_OVERFLOW;
    run(code);
    assert_result(0x80000000);
}

TEST(gfx942_clamps_an_f32_overflow_but_not_an_infinity) {
    start("gfx942", F32(-0x1p100F), F32(0x1p100F), 0);
    run(F32_4X4);
    assert_result(F32(-INFINITY));
    m.mode |= MODE_FP16_OVERFLOW;
    m.v[8][7] = F32(INFINITY);
    m.a[5][9] = F32(-INFINITY);
    run(F32_4X4);
    assert_result(lane == 7 || (lane == 9 && row == 1) ? F32(-INFINITY) : LARGEST | 0x80000000);
}

TEST(sixteen_bit_denormals_are_flushed_on_gfx90a_alone) {
    static const char *const targets[] = {"gfx90a", "gfx908", "gfx942", "gfx950"};
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        start(targets[t], 0x00010001, 0x3c003c00, 0);
        m.mode = t ? 0 : m.mode;
        run(F16_4X4);
        assert_result(t ? F32(0x1p-22F) : 0);
        start(targets[t], 0, 0, 5);
        run(F16_4X4);
        assert_result(t ? 5 : 0);
        start(targets[t], 0x0080, 0x3e00, 0); // 2^-126 times 2^-3
        run(t < 2 ? "v_mfma_f32_4x4x2bf16 a[0:3], v0, v8, a[4:7]"
                  : "v_mfma_f32_4x4x4_16b_bf16 a[0:3], v[0:1], v[8:9], 0");
        assert_result(t ? F32(t < 2 ? 0x1p-129F : 0x1p-128F) : 0);
    }
}

TEST(f32_denormals_follow_mode) {
    for (unsigned kept = 0; kept < 4; kept++) {
        for (unsigned is_cdna3 = 0; is_cdna3 < 2; is_cdna3++) {
            const char *target = is_cdna3 ? "gfx942" : "gfx90a";
            start(target, F32(0x1p-140F), F32(0x1p40F), 0);
            m.mode = kept << MODE_DENORMAL_F32_SHIFT;
            run(F32_4X4);
            assert_result(kept & DENORMAL_INPUTS_KEPT ? F32(0x1p-100F) : 0);
            start(target, 0, 0, 5);
            m.mode = kept << MODE_DENORMAL_F32_SHIFT;
            run(F32_4X4);
            assert_result(is_cdna3 || kept == 3 ? 5 : 0);
        }
    }
}

// One unusual f16 among plain ones, in either half of a register.
TEST(f16_factors_at_the_ends_of_their_range) {
    static const uint16_t codes[] = {0x0001, 0x83ff, 0x0400, 0xfbff, 0x7c00, 0xfc00};
    for (unsigned i = 0; i < 2 * COUNT_OF(codes); i++) {
        start("gfx942", 0, 0x3c003c00, 0);
        struct number_format f16 = format_named("f16");
        set_element(m.v, 63, 2 + i % 2, 16, codes[i / 2]);
        run(F16_4X4);
        assert_result(row == 3 && lane >= 60 ? F32((float)value_of(&f16, codes[i / 2])) : 0);
    }
}

// Lane 2 of A is row 2 of the first block.
TEST(only_f32_and_f64_nans_keep_their_payload) {
    start("gfx942", F32(1), F32(1), 0);
    m.v[0][2] = 0x7f800123;
    m.a[4][60] = 0x7fc00456;
    run(F32_4X4);
    assert_result(row == 2 && lane < 4 ? 0x7fc00123 : row == 0 && lane == 60 ? 0x7fc00456 : F32(1));
    start("gfx950", 0, F32(INFINITY), 0x7fc00456);
    run(F32_4X4);
    assert_result(DEFAULT_NAN);
    start("gfx942", 0x7c007c00, 0, 0);
    run(F16_4X4);
    assert_result(DEFAULT_NAN);
    fill_pair(0, 0x7ff0000000000001, 0);
    run("v_mfma_f64_4x4x4_4b_f64 v[2:3], v[0:1], v[8:9], 0");
    assert_int_equal(lane_pair(2, 9), 0x7ff8000000000001);
}

TEST(a_sparse_product_leaves_out_the_other_steps) {
    start("gfx942", 0x3c003c00, 0x40004000, 0);
    fill(m.v[9], 0x7c007e00);
    fill(m.v[11], 0x7c007e00);
    fill(m.v[20], 0x44);
    run("v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[8:11], v20");
    assert_result(F32(32));
}

TEST(eight_bit_formats_depend_on_the_target) {
    static const char code[] = "v_mfma_f32_16x16x32_fp8_bf8 a[0:3], v[0:1], v[8:9], 0";
    start("gfx942", 0x40404040, 0x40404040, 0);
    run(code);
    assert_result(F32(32));
    start("gfx950", 0x38383838, 0x3c3c3c3c, 0);
    run(code);
    assert_result(F32(32));
}

TEST(accumulators_may_be_constants) {
    start("gfx90a", 0x01010101, 0x02020202, 0);
    run("v_mfma_i32_16x16x16i8 a[0:3], v0, v8, -3");
    assert_result(29);
    start("gfx90a", F32(2), F32(3), 0);
    run("v_mfma_f32_16x16x4f32 a[0:3], v0, v8, 0.5");
    assert_result(F32(24.5F));
    machine_reset("gfx942");
    fill_pair(0, F64(3), 0);
    run("v_mfma_f64_16x16x4_f64 v[8:15], v[0:1], v[0:1], 2.0 neg:[0,0,1]");
    for (unsigned row = 8; row < 16; row += 2)
        assert_int_equal(lane_pair(row, 33), F64(34));
}

TEST(operands_are_read_before_the_result_is_written) {
    machine_reset("gfx942");
    for (unsigned i = 0; i < 6; i++)
        fill(m.v[i], F32((float)i + 1));
    run("v_mfma_f32_16x16x4_f32 v[2:5], v2, v3, v[0:3]");
    for (unsigned i = 0; i < 4; i++)
        assert_lanes(m.v[2 + i], F32(49.0F + (float)i));
    fill_pair(0, F64(2), 0);
    fill_pair(2, F64(3), 0);
    run("v_mfma_f64_16x16x4_f64 v[0:7], v[0:1], v[2:3], 0");
    assert_int_equal(lane_pair(6, 63), F64(24));
}

TEST(scales_span_their_whole_range) {
    start("gfx950", 0x38383838, 0x38383838, F32(1));
    fill(m.v[20], 254);
    fill(m.v[21], 0);
    run(SCALED "v20, v21 op_sel_hi:[0,0,0]");
    assert_result(F32(129));
    m.v[21][19] = 0xff;
    run(SCALED "v20, v21 op_sel_hi:[0,0,0]");
    assert_result(lane % 16 == 3 ? DEFAULT_NAN : F32(129));
    run(SCALED "0.5, 4.0");
    assert_result(F32(257));
}

TEST(undefined_modifiers_are_refused) {
    machine_reset("gfx950");
    assert_int_equal(try_run(SCALED "v0, 7"), GCNSIM_UNSUPPORTED);
    assert_refused(".long 0xd3ad8500, 0x02021100", "no format"); // cbsz:5, which no assembler takes
    machine_reset("gfx90a");
    assert_refused("v_mfma_f32_16x16x1f32 a[0:15], v0, v8, 0 cbsz:3", "cbsz");
    assert_refused(F32_4X4 " cbsz:1 abid:2", "abid");
    assert_refused("v_mfma_f64_4x4x4f64 v[2:3], v[0:1], v[0:1], 0 blgp:1", "gfx90a");
}

static const struct {
    const char *code;
    unsigned bits, count;
} transposes[] = {{"ds_read_b64_tr_b16 v[0:1]", 16, 4},
                  {"ds_read_b64_tr_b8 v[0:1]", 8, 8},
                  {"ds_read_b96_tr_b6 v[0:2]", 6, 16},
                  {"ds_read_b64_tr_b4 v[0:1]", 4, 16}};

static unsigned lds_element(uint32_t address, unsigned index, unsigned bits) {
    return (unsigned)bit_field(load_bytes((uint8_t *)m.lds + address + index * bits / 8, 4), index * bits % 8,
                               bits);
}

// Each 16 lanes point into the rows of a matrix of 16 columns, and come away with a column each.
TEST(transposing_reads_give_columns) {
    for (size_t i = 0; i < COUNT_OF(transposes); i++) {
        unsigned bits = transposes[i].bits, count = transposes[i].count;
        uint32_t addresses[WAVE_LANES];
        machine_reset("gfx950");
        for (size_t dword = 0; dword < COUNT_OF(m.lds); dword++)
            m.lds[dword] = random_bits();
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            m.v[0][lane] = addresses[lane] = lane == 21 ? LDS_SIZE - 32 : random_bits() % 512 * 16;
        run("%s, v0 offset:32", transposes[i].code);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
            for (unsigned row = 0; row < count; row++) {
                unsigned reader = lane / 16 * 16 + row * (16 / count) + lane % 16 / count;
                assert_int_equal(get_element(m.v, lane, row, bits),
                                 reader == 21 ? 0 : lds_element(addresses[reader] + 32, lane % count, bits));
            }
        }
    }
}

static void count_accesses(void *counts, const struct instruction_event *event) {
    for (size_t i = 0; i < event->access_count; i++)
        ((unsigned *)counts)[event->accesses[i].is_dropped] += event->accesses[i].size;
}

TEST(observers_see_transposing_reads) {
    unsigned bytes[2] = {0};
    const struct observer observer = {.after = count_accesses, .context = bytes};
    machine_reset("gfx950");
    machine_setup.observer = &observer;
    m.v[4][3] = LDS_SIZE;
    run("ds_read_b96_tr_b6 v[0:2], v4");
    machine_setup.observer = NULL;
    assert_int_equal(bytes[0], 63 * 12);
    assert_int_equal(bytes[1], 12);
}

TEST(transposing_reads_need_all_lanes_and_alignment) {
    machine_reset("gfx950");
    m.v[4][9] = 4;
    assert_refused("ds_read_b64_tr_b16 v[0:1], v4", "multiple of 8");
    assert_int_equal(machine_outcome.stop.finding.lanes, lane_bit(9));
    machine_reset("gfx950");
    m.exec = 0xffff;
    assert_refused("ds_read_b64_tr_b16 v[0:1], v4", "EXEC");
    machine_reset("gfx950");
    m.exec = 0;
    fill(m.v[0], 7);
    run("ds_read_b64_tr_b16 v[0:1], v4");
    assert_lanes(m.v[0], 7);
}

static void start_swap(void) {
    machine_reset("gfx950");
    fill_steps(m.v[0], 0, 1);
    fill_steps(m.v[1], 100, 1);
}

TEST(lane_swaps) {
    for (unsigned half = 16; half <= 32; half *= 2) {
        start_swap();
        run("v_permlane%u_swap_b32 v0, v1", half);
        assert_lanes(m.v[0], lane & half ? 100 + lane - half : lane);
        assert_lanes(m.v[1], lane & half ? 100 + lane : lane + half);
        start_swap();
        run("v_permlane%u_swap_b32 v0, v0", half);
        assert_lanes(m.v[0], lane ^ half);
    }
    assert_false(machine_outcome.approximate[OP_V_PERMLANE32_SWAP_B32]);
    static const char *const controls[] = {"", "bound_ctrl:1", "fi:1"};
    for (unsigned i = 0; i < COUNT_OF(controls); i++) {
        start_swap();
        m.exec = ~lane_bit(40);
        run("v_permlane32_swap_b32_e64 v0, v1 %s", controls[i]);
        assert_int_equal(m.v[0][40], 40);
        assert_int_equal(m.v[1][8], i == 0 ? 108 : i == 1 ? 0 : 40);
        assert_true(machine_outcome.approximate[OP_V_PERMLANE32_SWAP_B32]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_are_fused),
        cmocka_unit_test(narrow_products_are_summed_before_c),
        cmocka_unit_test(gfx908_rounds_a_step_once_and_gfx90a_adds_pairs),
        cmocka_unit_test(gfx950_cuts_small_products_to_13_bits),
        cmocka_unit_test(gfx950_saturates_integers_after_each_16_products),
        cmocka_unit_test(broadcasts_beyond_the_manual),
        cmocka_unit_test(rounding_is_to_nearest_whatever_mode_says),
        cmocka_unit_test(xf32_truncates_its_factors),
        cmocka_unit_test(integers_wrap_unless_mode_clamps),
        cmocka_unit_test(gfx942_clamps_an_f32_overflow_but_not_an_infinity),
        cmocka_unit_test(sixteen_bit_denormals_are_flushed_on_gfx90a_alone),
        cmocka_unit_test(f32_denormals_follow_mode),
        cmocka_unit_test(f16_factors_at_the_ends_of_their_range),
        cmocka_unit_test(only_f32_and_f64_nans_keep_their_payload),
        cmocka_unit_test(a_sparse_product_leaves_out_the_other_steps),
        cmocka_unit_test(eight_bit_formats_depend_on_the_target),
        cmocka_unit_test(accumulators_may_be_constants),
        cmocka_unit_test(operands_are_read_before_the_result_is_written),
        cmocka_unit_test(scales_span_their_whole_range),
        cmocka_unit_test(undefined_modifiers_are_refused),
        cmocka_unit_test(transposing_reads_give_columns),
        cmocka_unit_test(transposing_reads_need_all_lanes_and_alignment),
        cmocka_unit_test(observers_see_transposing_reads),
        cmocka_unit_test(lane_swaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
