// Every test here must fail, at the line and with the message that its comment gives.
#include <gcnsim/cmocka.h>
#include <math.h>

#define TEST(name) static void name(void **state)
#define WAVE gcnsim_test_wave(state, "gfx900", "v_mov_b32 v0, 1.0")

static float floats[2] = {1, NAN};

TEST(bits) {
    gcnsim_assert_bits(WAVE, "s[2:3]", 0, 16); // s[2:3] is 0x0 (0), not 0x10 (16)
}

TEST(one_lane_of_all) {
    gcnsim_wave *wave = WAVE;
    gcnsim_set_f32(wave, "v1", 63, -0.0F);
    gcnsim_assert_f32(wave, "v1", GCNSIM_EVERY_LANE, 0); // lane 63 of v1 is -0 (0x80000000), not 0 (0x0)
}

TEST(nan_for_a_number) {
    gcnsim_assert_f64(WAVE, "v[0:1]", 2, NAN); // lane 2 of v[0:1] is 0 (0x0), not nan
}

TEST(wrong_width) {
    gcnsim_set_f64(WAVE, "v0", 0, 1); // v0 has 32 bits
}

TEST(too_many_bits) {
    gcnsim_assert_bits(WAVE, "s0", 0, 0x100000000); // 0x100000000 does not fit in s0
}

TEST(no_such_lane) {
    gcnsim_assert_bits(WAVE, "v0", 64, 0); // there is no lane 64
}

TEST(bad_assembly) {
    gcnsim_test_wave(state, "gfx900", "v_mvo_b32 v0, 0"); // v_mvo_b32
}

TEST(missing_file) {
    gcnsim_test_open(state, NULL, "absent.hsaco"); // absent.hsaco: No such file
}

TEST(trap) {
    gcnsim_assert_runs(gcnsim_test_wave(state, "gfx900", "s_trap 2")); // the kernel ran s_trap 2
}

#define NO_WAIT "v_mov_b32 v0, 0\n ds_write_b32 v0, v0\n ds_read_b32 v1, v0\n v_mov_b32 v2, v1"

TEST(missing_wait) {
    gcnsim_assert_runs(gcnsim_test_wave(state, "gfx900", NO_WAIT)); // [waitcnt]
}

TEST(only_the_last_run_is_checked) {
    gcnsim_test_checks(state, "");
    gcnsim_assert_runs(gcnsim_test_wave(state, "gfx900", NO_WAIT));
    gcnsim_test_checks(state, "all,-hazard");
    gcnsim_assert_runs(gcnsim_test_wave(state, "gfx900", NO_WAIT)); // s_waitcnt
}

TEST(unknown_check) {
    gcnsim_test_checks(state, "hazzard"); // did you mean 'hazard'
}

TEST(call_without_an_error) {
    gcnsim_assert_ok(gcnsim_free(gcnsim_test_simulator(state), 1, NULL), NULL); // the call failed
}

TEST(warning_of_a_run_that_passed) {
    gcnsim_wave *wave = gcnsim_test_wave(state, "gfx900", "s_setreg_imm32_b32 hwreg(1, 12, 1), 1\n s_nop 3");
    gcnsim_assert_runs(wave);
    gcnsim_assert_bits(wave, "s0", 0, 1); // warning: MODE enables traps
}

TEST(element) {
    const uint16_t halves[] = {0, 5};
    gcnsim_assert_buffer(gcnsim_test_array(state, floats), halves, 2); // element 1 is 0x3f80, not 0x5
}

TEST(nan_within_a_tolerance) {
    const float near[] = {1.25F, 2};
    gcnsim_assert_buffer_near(gcnsim_test_array(state, floats), near, 2, 0.5); // element 1 is nan
}

TEST(past_the_buffer) {
    gcnsim_assert_buffer(gcnsim_test_array(state, floats), floats, 3); // the buffer has 2
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gcnsim_unit_test(bits),
        gcnsim_unit_test(one_lane_of_all),
        gcnsim_unit_test(nan_for_a_number),
        gcnsim_unit_test(wrong_width),
        gcnsim_unit_test(too_many_bits),
        gcnsim_unit_test(no_such_lane),
        gcnsim_unit_test(bad_assembly),
        gcnsim_unit_test(missing_file),
        gcnsim_unit_test(trap),
        gcnsim_unit_test(missing_wait),
        gcnsim_unit_test(only_the_last_run_is_checked),
        gcnsim_unit_test(unknown_check),
        gcnsim_unit_test(call_without_an_error),
        gcnsim_unit_test(warning_of_a_run_that_passed),
        gcnsim_unit_test(element),
        gcnsim_unit_test(nan_within_a_tolerance),
        gcnsim_unit_test(past_the_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
