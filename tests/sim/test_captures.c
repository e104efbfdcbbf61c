// Results that others captured on AMD hardware. They are from the tests of AMD's rocjitsu emulator, in
// ROCm/rocm-systems: MI300X for gfx942, MI350X for gfx950, and RDNA 3 and 4 where a comment says so.
#include "tests/sim/test_matrix_formats.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

enum { KEEPS = 0xf0, FLUSHES = 0, SATURATES = KEEPS | MODE_FP16_OVERFLOW };

// One row of A and one column of B, as the dwords of a lane and then of the lanes that continue it.
static const struct {
    const char *target, *code;
    uint32_t mode;
    unsigned size, rows;
    uint32_t a[8], b[8], c, d;
} sums[] = {
#define F16_4X4 "v_mfma_f32_4x4x4_16b_f16 a[0:3], v[0:1], v[8:9], a[0:3]"
#define BF16_4X4 "v_mfma_f32_4x4x4_16b_bf16 a[0:3], v[0:1], v[8:9], a[0:3]"
#define F32_4X4 "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v8, a[0:3]"
    {"gfx942",
     F16_4X4,
     KEEPS,
     64,
     2,
     {0x4200e400, 0x3a00e400},
     {0x3c01e400, 0x3c016400},
     0xbf802000,
     0x402c0000},
    {"gfx942",
     F16_4X4,
     KEEPS,
     64,
     2,
     {0x397fbb56, 0x36adb50f},
     {0x0001b604, 0xbb3aba71},
     0x80000000,
     0x3e63c62a},
    {"gfx942", BF16_4X4, KEEPS, 64, 2, {0xdf805f80}, {0x5f805f80}, 0, 0xffc00000},
    {"gfx942", BF16_4X4, KEEPS, 64, 2, {0x5f80}, {0x5f80}, 0xff000000, 0x7f800000},
    {"gfx942", BF16_4X4, KEEPS, 64, 2, {0x8001}, {0x3700}, 0, 0},
    {"gfx942", BF16_4X4, KEEPS, 64, 2, {0x8001}, {0x37c0}, 0, 0x80000002},
    {"gfx942", BF16_4X4, SATURATES, 64, 2, {0x800042ed, 0x42cd8000}, {0x8000c2db, 0x8000c2cb}, 0x7fc00000, 0},
    {"gfx942",
     "v_mfma_f32_32x32x4_xf32 a[0:15], v[0:1], v[8:9], 0",
     KEEPS,
     32,
     2,
     {0xff800001},
     {0x3f800000},
     0,
     0xff800000},
    {"gfx942",
     "v_mfma_f32_32x32x16_fp8_bf8 a[0:15], v[0:1], v[8:9], a[0:15]",
     KEEPS,
     32,
     2,
     {0x42fccff4, 0x1548fcfd, 0x47dd9a8e, 0xd263b8e0},
     {0xb2609d78, 0x2eb1fd7c, 0xafb93041, 0x163c06b0},
     0x3f5f3170,
     0xc90bfef4},
    {"gfx950",
     "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[8:9], a[0:15]",
     KEEPS,
     32,
     2,
     {0x03ff3800, 0x80000001, 0x8000bc00, 0x00007bff},
     {0x7bff3c01, 0x3c01bc00, 0x3c01fbff, 0x04000001},
     0x80000010,
     0x477fe47e},
    {"gfx950",
     BF16_4X4,
     SATURATES,
     64,
     2,
     {0x00808001, 0x80007f80},
     {0x43000000, 0x00007f7f},
     0x3f800000,
     0x7f7fffff},
    {"gfx950",
     "v_mfma_f32_16x16x32_bf8_bf8 a[0:3], v[0:1], v[8:9], a[0:3]",
     KEEPS,
     16,
     2,
     {0xcb7abc9b, 0xc7e9b53d, 0x37914b3c, 0x4b3a4a22, 0xb1cdc617, 0xb32d3393, 0x484e3419, 0xcd2e4082},
     {0x4be8ca5c, 0x35f93a98, 0x3e9e4be6, 0x425a3377, 0xbfefcd50, 0x37c14731, 0x38d34e8e, 0x39a43c39},
     0xbf800000,
     0x4a84500f},
    {"gfx950", F32_4X4, SATURATES, 64, 1, {0xdf800000}, {0xff000000}, 0xff7fffff, 0x7f800000},
    {"gfx950", F32_4X4, KEEPS, 64, 1, {0x806043d5}, {0xff000000}, 0x0046078c, 0x3fc087aa},
    {"gfx950", F32_4X4, FLUSHES, 64, 1, {0x806043d5}, {0xff000000}, 0x0046078c, 0},
};

TEST(matrix_sums) {
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        machine_reset(sums[i].target);
        m.mode = sums[i].mode;
        for (unsigned at = 0; at < sums[i].rows * WAVE_LANES / sums[i].size; at++) {
            unsigned row = at % sums[i].rows, lane = at / sums[i].rows * sums[i].size;
            m.v[row][lane] = sums[i].a[at];
            m.v[8 + row][lane] = sums[i].b[at];
        }
        m.a[0][0] = sums[i].c;
        run("%s", sums[i].code);
        assert_int_equal(m.a[0][0], sums[i].d);
    }
}

TEST(cbsz_takes_magnitudes_in_f64_on_gfx950) {
    static const uint64_t a[] = {0xbfc102ae2ca7d1e0, 0x40019c4b13efb996, 0xc0068c117c0faea0,
                                 0xc005f48f08b09f5e};
    static const uint64_t b[] = {0x3fdb6575b1ccf3b0, 0x3fe4e0f5aa49fd98, 0x3ffe5c089178c8d0,
                                 0x4007832372b79c7e};
    machine_reset("gfx950");
    for (unsigned k = 0; k < 4; k++) {
        set_element(&m.v[0], 16 * k, 0, 64, a[k]);
        set_element(&m.v[2], 16 * k, 0, 64, b[k]);
    }
    fill_pair(4, 0xc00d0bbc58939afe, 0);
    run(".irp n, 0, 1, 4\n v_mfma_f64_4x4x4_4b_f64 v[10 + 2 * \\n : 11 + 2 * \\n], v[0:1], v[2:3], v[4:5] "
        "cbsz:\\n\n .endr");
    assert_int_equal(lane_pair(10, 0), 0xc02f5485490e821b);
    assert_int_equal(lane_pair(12, 0), 0x40268d6532f05171);
    assert_int_equal(lane_pair(18, 0), 0xc020cea71cc4b49c);
}

// The sources are v0, v1 and v2, and the result is v3.
static const struct {
    const char *code;
    uint32_t mode, sources[3], result;
} operations[] = {
#define DOT2 "v_dot2_f32_f16 v3, v0, v1, v2"
#define TO_FP4 "v_cvt_scalef32_pk_fp4_f32 v3, v0, v1, v2"
#define TO_FP8 "v_cvt_scalef32_pk_fp8_f32 v3, v0, v1, v2"
    {DOT2, FLUSHES, {0x00000001, 0xd08fdee0, 0x40880000}, 0x4087ffc9},
    {DOT2, FLUSHES, {0x00800000, 0x47c6cc38, 0x89a0cbcd}, 0x3878bffc},
    {DOT2, KEEPS, {0x3c01fbff, 0x793e1591, 0x42260000}, 0x4727ba6c},
    {DOT2, KEEPS, {0x3c003c00, 0x3e2b6a24, 0x3e633cdc}, 0x45449c38},
    {TO_FP4, KEEPS, {0xbf800000, 0x40400000, 0xffc01234}, 0x7f},
    {TO_FP4, KEEPS, {0x80000000, 0, 0xbf801234}, 0x08},
    {TO_FP8, KEEPS, {0xbf800000, 0x00008000, 0x80000000}, 0x04ff},
    {TO_FP8, FLUSHES, {0xbf800000, 0x00008000, 0x80000000}, 0x00ff},
    {"v_cvt_scalef32_sr_fp8_f32 v3, v0, v1, v2", SATURATES, {0x7f800000, 1, 0x3f000000}, 0x7e},
    // RDNA
    {"v_cvt_pk_bf8_f32 v3, v0, v0", KEEPS, {0x7fc00000}, 0xfefe},
    {"v_cvt_f16_f32 v3, v0", FLUSHES, {0x387ff000}, 0x0400},
    {"v_cvt_f16_f32 v3, v0", FLUSHES, {0x387fe000}, 0},
    {"v_sqrt_f32 v3, v0", KEEPS, {0x7fa12345}, 0x7fa12345},
    {"v_sqrt_f32 v3, v0", KEEPS | MODE_IEEE, {0x7fa12345}, 0x7fe12345},
};

TEST(single_operations) {
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        machine_reset("gfx950");
        m.mode = operations[i].mode;
        for (unsigned source = 0; source < 3; source++)
            fill(m.v[source], operations[i].sources[source]);
        run("%s", operations[i].code);
        assert_lanes(m.v[3], operations[i].result);
    }
}

// A hash in the manner of FNV-1a, of the results for all 65,536 inputs.
static uint64_t half_digest(const char *name, uint32_t mode) {
    enum { ROWS = 128 };
    uint64_t digest = 0xcbf29ce484222325;
    for (uint32_t first = 0; first < 0x10000; first += ROWS * WAVE_LANES) {
        m.mode = mode;
        for (unsigned row = 0; row < ROWS; row++)
            fill_steps(m.v[row], first + row * WAVE_LANES, 1);
        run(".set row, 0\n .rept %d\n v_%s_f16 v[row], v[row]\n .set row, row + 1\n .endr", ROWS, name);
        for (unsigned i = 0; i < ROWS * WAVE_LANES; i++)
            digest = (digest ^ m.v[i / WAVE_LANES][i % WAVE_LANES]) * 0x100000001b3;
    }
    return digest;
}

// RDNA
TEST(every_f16_logarithm_and_power) {
    enum { INPUTS_KEPT = 1 << MODE_DENORMAL_F64_SHIFT, OUTPUTS_KEPT = 2 << MODE_DENORMAL_F64_SHIFT };
    static const struct {
        uint32_t mode;
        uint64_t log, exp;
    } digests[] = {
        {0, 0x7ec126a2efb7cc29, 0xc64da58f553026d8},
        {INPUTS_KEPT | MODE_FP16_OVERFLOW | MODE_IEEE, 0xab21f15c2191eb2b, 0xbdc5546b38d182d8},
        {OUTPUTS_KEPT | MODE_FP16_OVERFLOW, 0xf5160d9ac46aec29, 0x610235de125ed589},
        {INPUTS_KEPT | OUTPUTS_KEPT | MODE_IEEE, 0xab561022e31ba143, 0x7a49d8175530c589},
    };
    machine_reset("gfx950");
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        assert_int_equal(half_digest("log", digests[i].mode), digests[i].log);
        assert_int_equal(half_digest("exp", digests[i].mode), digests[i].exp);
    }
}

// RDNA
TEST(f64_reciprocals_next_to_a_power_of_two) {
    static const uint64_t reciprocals[][2] = {{0x3fefffffffffffff, 0x3ff0000000000001},
                                              {0x3ff0000000000001, 0x3fefffffffffffff},
                                              {0x7fefffffffffffff, 0x0004000000000001},
                                              {0xffefffffffffffff, 0x8004000000000001}};
    machine_reset("gfx900");
    for (size_t i = 0; i < COUNT_OF(reciprocals); i++) {
        fill_pair(0, reciprocals[i][0], 0);
        run("v_rcp_f64 v[2:3], v[0:1]");
        assert_int_equal(lane_pair(2, 0), reciprocals[i][1]);
    }
    fill_pair(0, 0x3ff0000000000001, 0);
    run("v_rsq_f64 v[2:3], v[0:1]");
    assert_int_equal(lane_pair(2, 0), 0x3fefffffffffffff);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrix_sums),
        cmocka_unit_test(cbsz_takes_magnitudes_in_f64_on_gfx950),
        cmocka_unit_test(single_operations),
        cmocka_unit_test(every_f16_logarithm_and_power),
        cmocka_unit_test(f64_reciprocals_next_to_a_power_of_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
