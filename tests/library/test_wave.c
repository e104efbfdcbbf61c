// Bare waves: their state, and stepping them.
#include <gcnsim/cmocka.h>
#include <math.h>
#include <stdio.h>

static gcnsim_error error;

static gcnsim_register named(const char *target, const char *name) {
    gcnsim_register reg;
    gcnsim_assert_ok(gcnsim_find_register(target, name, &reg, &error), &error);
    return reg;
}

static gcnsim_wave *wave_with(void **state, const char *target, const char *text,
                              gcnsim_wave_options options) {
    gcnsim_wave *wave;
    const gcnsim_code_object *object = gcnsim_test_assemble(state, target, text);
    gcnsim_assert_ok(gcnsim_wave_create(gcnsim_test_simulator(state), object, &options, &wave, &error),
                     &error);
    return wave;
}

static void register_names_go_both_ways(void **state) {
    (void)state;
    static const char *const names[] = {"v0",         "v255",         "v[4:7]",    "a3",      "s0",
                                        "s[100:101]", "vcc",          "vcc_hi",    "exec_lo", "m0",
                                        "scc",        "flat_scratch", "ttmp[0:3]", "mode"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(gcnsim_name_register("gfx90a", named("gfx90a", names[i])).text, names[i]);
    assert_string_equal(gcnsim_name_register("gfx900", named("GFX900:xnack-", "V[ 2 : 2 ]")).text, "v2");
    // The operand codes of AMD's manuals.
    assert_int_equal(named("gfx900", "vcc_hi").first, 107);
    assert_int_equal(named("gfx700", "flat_scratch").first, 104);
    assert_int_equal(named("gfx803", "flat_scratch").first, 102);
}

static void bad_register_names_are_refused(void **state) {
    (void)state;
    static const char *const names[] = {"",   "v",    "v256",  "v-1",  "v[3:2]",  "v[1:2",          "v1x",
                                        "a0", "s102", "m0_lo", "vccz", "src_scc", "v[0:4294967296]"};
    gcnsim_register reg;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_int_equal(gcnsim_find_register("gfx900", names[i], &reg, &error), GCNSIM_ERROR);
    assert_int_equal(gcnsim_find_register("gfx1030", "v0", &reg, &error), GCNSIM_UNSUPPORTED);
}

static void a_wave_starts_as_documented(void **state) {
    gcnsim_wave *wave = gcnsim_test_wave(state, "gfx803", "ds_read_b32 v1, v0 offset:65532");
    gcnsim_assert_bits(wave, "exec", 0, UINT64_MAX);
    gcnsim_assert_bits(wave, "m0", 0, -1);
    gcnsim_assert_bits(wave, "v255", GCNSIM_EVERY_LANE, 0);
    gcnsim_assert_bits(wave, "mode", 0, 0x3f0);
    uint32_t word = 42;
    gcnsim_assert_ok(gcnsim_wave_write_lds(wave, 65532, &word, 4, &error), &error);
    gcnsim_assert_runs(wave);
    gcnsim_assert_bits(wave, "v1", GCNSIM_EVERY_LANE, 42);
}

static void state_out_of_range_is_refused(void **state) {
    gcnsim_wave *wave = gcnsim_test_wave(state, "gfx600", "s_nop 0");
    uint32_t words[2] = {2, 2};
    const gcnsim_register past_the_end = {GCNSIM_FILE_VECTOR, 255, 2}, agpr = {GCNSIM_FILE_ACCUMULATOR, 0, 1};
    assert_int_equal(gcnsim_wave_write(wave, past_the_end, 0, words, &error), GCNSIM_ERROR);
    assert_int_equal(gcnsim_wave_write(wave, agpr, 0, words, &error), GCNSIM_ERROR);
    assert_int_equal(gcnsim_wave_write(wave, named("gfx600", "v0"), 64, words, &error), GCNSIM_ERROR);
    assert_int_equal(gcnsim_wave_write(wave, named("gfx600", "scc"), 0, words, &error), GCNSIM_ERROR);
    assert_int_equal(gcnsim_wave_read(wave, named("gfx600", "v0"), GCNSIM_EVERY_LANE, words, &error),
                     GCNSIM_ERROR);
    assert_int_equal(gcnsim_wave_read_lds(wave, 32765, words, 4, &error), GCNSIM_ERROR);
    assert_int_equal(gcnsim_wave_write_lds(wave, SIZE_MAX, words, 4, &error), GCNSIM_ERROR);
}

static void each_step_is_one_instruction(void **state) {
    gcnsim_wave *wave =
        gcnsim_test_wave(state, "gfx900", "s_mov_b32 s0, 0x1234\n s_barrier\n s_add_u32 s0, s0, s1");
    gcnsim_assert_ok(gcnsim_wave_step(wave, &error), &error);
    gcnsim_assert_bits(wave, "s0", 0, 0x1234);
    assert_int_equal(gcnsim_wave_pc(wave), 8);
    assert_int_equal(gcnsim_wave_report(wave)->finding_count, 0);
    gcnsim_set_bits(wave, "s1", 0, 1);
    gcnsim_assert_ok(gcnsim_wave_step(wave, &error), &error);
    assert_false(gcnsim_wave_is_finished(wave));
    gcnsim_assert_ok(gcnsim_wave_step(wave, &error), &error);
    assert_true(gcnsim_wave_is_finished(wave));
    gcnsim_assert_runs(wave);
    gcnsim_assert_bits(wave, "s0", 0, 0x1235);
    assert_int_equal(gcnsim_wave_report(wave)->wave_instructions, 3);
}

static void a_budget_is_exact_and_the_wave_goes_on(void **state) {
    gcnsim_wave *wave = gcnsim_test_wave(
        state, "gfx900", "again: s_add_u32 s0, s0, 1\n s_cmp_lt_u32 s0, 100000\n s_cbranch_scc1 again");
    assert_int_equal(gcnsim_wave_run(wave, 3 * 20000 + 1, &error), GCNSIM_LIMIT);
    gcnsim_assert_bits(wave, "s0", 0, 20001);
    assert_string_equal(gcnsim_wave_report(wave)->findings[0].check, "limit");
    assert_int_equal(gcnsim_wave_run(wave, 3 * 80000 - 1, &error), GCNSIM_OK);
    assert_int_equal(gcnsim_wave_report(wave)->finding_count, 0);
}

static void a_stop_says_why_and_stays(void **state) {
    static const struct {
        const char *text;
        gcnsim_status status;
        const char *check;
    } stops[] = {
        {"s_nop 0\n flat_load_dword v0, v[0:1]", GCNSIM_FAULT, "bounds"},
        {"s_nop 0\n s_trap 2", GCNSIM_TRAP, "trap"},
        {"s_nop 0\n s_rfe_b64 s[0:1]", GCNSIM_UNSUPPORTED, "unsupported"},
        {"s_nop 0\n ds_gws_sema_p gds", GCNSIM_LIMIT, "barrier"},
    };
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++) {
        gcnsim_wave *wave = gcnsim_test_wave(state, "gfx900", stops[i].text);
        assert_int_equal(gcnsim_wave_run(wave, 0, &error), stops[i].status);
        assert_int_equal(gcnsim_wave_step(wave, &error), stops[i].status);
        const gcnsim_finding *finding = gcnsim_wave_report(wave)->findings;
        assert_string_equal(finding->check, stops[i].check);
        assert_string_equal(finding->message, error.message);
        assert_true(gcnsim_wave_is_finished(wave) && finding->step == 2 && gcnsim_wave_pc(wave) == 4);
    }
}

static void the_float_mode_is_applied(void **state) {
    const char *text = "v_add_f32 v2, v0, v1\n v_add_f32 v4, v3, v3";
    const gcnsim_float_mode mode = {.rounding_f32 = GCNSIM_ROUND_UP,
                                    .denormals_f32 = GCNSIM_DENORMALS_FLUSH_INPUTS};
    gcnsim_wave *wave = wave_with(state, "gfx900", text, (gcnsim_wave_options){.mode = mode});
    gcnsim_set_f32(wave, "v0", GCNSIM_EVERY_LANE, 1);
    gcnsim_set_f32(wave, "v1", GCNSIM_EVERY_LANE, 1e-20F);
    gcnsim_set_bits(wave, "v3", GCNSIM_EVERY_LANE, 0x400000); // half of the least normal number
    gcnsim_assert_runs(wave);
    gcnsim_assert_f32(wave, "v2", GCNSIM_EVERY_LANE, nextafterf(1, 2));
    gcnsim_assert_f32(wave, "v4", GCNSIM_EVERY_LANE, 0);
}

static void a_function_has_a_stack_and_returns(void **state) {
    static const char *const by_resource = "buffer_store_dword v31, off, s[0:3], s32 offset:8\n"
                                           "buffer_load_dword v0, off, s[0:3], s32 offset:8";
    static const char *const by_scratch =
        "scratch_store_dword off, v31, s32\n scratch_load_dword v0, off, s32";
    const char *const bodies[][2] = {
        {"gfx600", by_resource}, {"gfx900", by_resource}, {"gfx942", by_scratch}};
    for (size_t i = 0; i < 3; i++) {
        char text[300];
        snprintf(text, sizeof text,
                 "s_trap 2\n .type _Z2idv,@function\n _Z2idv: %s\n s_setpc_b64 s[30:31]\n s_trap 2",
                 bodies[i][1]);
        gcnsim_wave *wave = wave_with(state, bodies[i][0], text, (gcnsim_wave_options){.function = "id"});
        gcnsim_assert_runs(wave);
        gcnsim_assert_bits(wave, "v0", 37, 37);
    }
    gcnsim_wave *wave;
    const gcnsim_code_object *object = gcnsim_test_assemble(state, "gfx900", "first: s_nop 0");
    assert_int_equal(gcnsim_wave_create(gcnsim_test_simulator(state), object,
                                        &(gcnsim_wave_options){.function = "second"}, &wave, &error),
                     GCNSIM_ERROR);
    assert_non_null(strstr(error.message, "the file has: first"));
}

static void memory_can_change_between_steps(void **state) {
    uint32_t first[1] = {5}, others[40][1];
    gcnsim_wave *wave =
        gcnsim_test_wave(state, "gfx900", "again: s_load_dword s2, s[0:1], 0\n s_branch again");
    gcnsim_buffer buffer = gcnsim_test_array(state, first);
    gcnsim_set_bits(wave, "s[0:1]", 0, buffer.address);
    for (uint32_t i = 0; i < 40; i++) {
        others[i][0] = first[0] = i;
        gcnsim_test_array(state, others[i]);
        assert_int_equal(gcnsim_wave_run(wave, 10000, &error), GCNSIM_LIMIT);
        gcnsim_assert_bits(wave, "s2", 0, i);
    }
    gcnsim_assert_ok(gcnsim_free(gcnsim_test_simulator(state), buffer.address, &error), &error);
    assert_int_equal(gcnsim_wave_run(wave, 10000, &error), GCNSIM_FAULT);
    assert_string_equal(error.message, "load uses byte 0 of 'first' (4 bytes), which has been freed");
    const gcnsim_report *report = gcnsim_wave_report(wave);
    assert_int_equal(report->findings[report->finding_count - 1].buffer, buffer.address);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(register_names_go_both_ways),
        cmocka_unit_test(bad_register_names_are_refused),
        gcnsim_unit_test(a_wave_starts_as_documented),
        gcnsim_unit_test(state_out_of_range_is_refused),
        gcnsim_unit_test(each_step_is_one_instruction),
        gcnsim_unit_test(a_budget_is_exact_and_the_wave_goes_on),
        gcnsim_unit_test(a_stop_says_why_and_stays),
        gcnsim_unit_test(the_float_mode_is_applied),
        gcnsim_unit_test(a_function_has_a_stack_and_returns),
        gcnsim_unit_test(memory_can_change_between_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
