// What the recorder's options leave out, and what becomes of the file.
#include "tests/trace/subject.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SUM_STEPS = 92 }; // of each wave of sum_kernel

static struct subject subject;

static gcnsim_trace_wave wave_numbered(uint64_t number) {
    gcnsim_trace_wave wave;
    assert_ok(gcnsim_trace_read_wave(subject.trace, number, &wave, &error));
    return wave;
}

static void chosen_workgroups(void **state) {
    (void)state;
    const gcnsim_group_range groups[] = {{{2, 0, 0}, {3, 0, 0}}, {{7, 0, 0}, {7, 0, 0}}};
    start_kernel(&subject, "gfx900", sum_kernel);
    start_recording(&subject, (gcnsim_recorder_options){.groups = groups, .group_count = 2});
    assert_ok(launch(&subject, 10 * 128, 128));
    open_recording(&subject);
    assert_int_equal(subject.recorded.step_count, 3 * 2 * SUM_STEPS);
    for (uint32_t id = 0, expected = 0; id < 11; id++) {
        uint64_t wave;
        bool is_chosen = id == 2 || id == 3 || id == 7;
        assert_int_equal(gcnsim_trace_find_workgroup(subject.trace, 0, (uint32_t[]){id, 0, 0}, &wave, &error),
                         is_chosen ? GCNSIM_OK : GCNSIM_ERROR);
        if (is_chosen) {
            assert_int_equal(wave, expected);
            assert_int_equal(wave_numbered(wave + 1).workgroup[0], id);
            expected += 2;
        }
    }
    finish(&subject);
}

static void a_chosen_launch_from_a_chosen_step(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900", sum_kernel);
    start_recording(&subject, (gcnsim_recorder_options){.kernel = "k", .run_number = 2, .first_step = 50});
    for (uint32_t waves = 1; waves <= 3; waves++)
        assert_ok(launch(&subject, waves * 64, waves * 64));
    open_recording(&subject);
    const gcnsim_trace_run *run = gcnsim_trace_run_at(subject.trace, 0);
    assert_null(gcnsim_trace_run_at(subject.trace, 1));
    assert_true(run->number == 2 && run->wave_count == 2 && run->geometry.block[0] == 128);
    assert_string_equal(run->title, "a title");
    assert_int_equal(wave_numbered(0).first_step, 50);
    assert_int_equal(wave_numbered(1).first_step, 49); // it waits after the barrier at step 48
    assert_int_equal(wave_numbered(1).end_step, SUM_STEPS + 1);
    static gcnsim_trace_state registers;
    assert_ok(gcnsim_trace_read_state(subject.trace, (gcnsim_trace_position){1, 49}, &registers, &error));
    assert_int_equal(registers.scalars[10], 128 >> 4);
    assert_int_equal(registers.vgprs[1][5], 4 * (64 + 5));
    assert_int_equal(
        gcnsim_trace_read_state(subject.trace, (gcnsim_trace_position){1, 48}, &registers, &error),
        GCNSIM_ERROR);
    finish(&subject);
}

static void the_size_limit_keeps_the_start_and_the_findings(void **state) {
    (void)state;
    for (uint64_t limit = GCNSIM_MIN_TRACE_SIZE; limit < 100000; limit += 27001) {
        start_kernel(&subject, "gfx900",
                     "s_movk_i32 s10, 1000\n again: v_mul_lo_u32 v1, v0, v0\n v_xad_u32 v0, v1, s10, v0\n"
                     "s_sub_u32 s10, s10, 1\n s_cbranch_scc0 again\n s_trap 2\n");
        start_recording(&subject, (gcnsim_recorder_options){.max_size = limit});
        assert_int_equal(launch(&subject, 64, 64), GCNSIM_TRAP);
        open_recording(&subject);
        assert_int_equal(subject.recorded.extent, GCNSIM_TRACE_SIZE_LIMIT);
        assert_in_range(subject.recorded.size, limit / 2, limit);
        assert_int_equal(wave_numbered(0).end_step, subject.recorded.step_count + 1);
        assert_int_equal(gcnsim_trace_run_at(subject.trace, 0)->findings[0].step, 3 + 4 * 1001 + 1);
        finish(&subject);
    }
}

static void a_file_stays_until_a_run_starts(void **state) {
    (void)state;
    char kept[8] = "";
    start_kernel(&subject, "gfx900", "");
    assert_int_equal(write(subject.descriptor, "old", 3), 3);
    start_recording(&subject, (gcnsim_recorder_options){.kernel = "other"});
    assert_ok(launch(&subject, 64, 64));
    assert_ok(gcnsim_recorder_close(subject.recorder, &subject.recorded, &error));
    assert_int_equal(subject.recorded.run_count, 0);
    start_recording(&subject, (gcnsim_recorder_options){0});
    assert_int_equal(launch(&subject, 64, 5000), GCNSIM_ERROR);
    assert_ok(gcnsim_recorder_close(subject.recorder, NULL, &error));
    subject.recorder = NULL;
    assert_int_equal(pread(subject.descriptor, kept, sizeof kept, 0), 3);
    assert_string_equal(kept, "old");
    finish(&subject);
}

static void files_that_cannot_be_written(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900", "");
    snprintf(subject.path, sizeof subject.path, "/dev/null/trace");
    start_recording(&subject, (gcnsim_recorder_options){0});
    assert_int_equal(launch(&subject, 64, 64), GCNSIM_ERROR);
    assert_non_null(strstr(error.message, "/dev/null/trace"));
    assert_ok(gcnsim_recorder_close(subject.recorder, NULL, &error));
    snprintf(subject.path, sizeof subject.path, "/dev/full");
    start_recording(&subject, (gcnsim_recorder_options){0});
    assert_ok(launch(&subject, 64, 64));
    assert_int_equal(gcnsim_recorder_close(subject.recorder, NULL, &error), GCNSIM_ERROR);
    assert_non_null(strstr(error.message, "No space"));
    subject.recorder = NULL;
    finish(&subject);
}

// Until it is closed, the file is as a killed process would leave it.
static void a_trace_is_readable_while_it_is_written(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900", sum_kernel);
    start_recording(&subject, (gcnsim_recorder_options){0});
    assert_ok(launch(&subject, 64, 64));
    assert_ok(gcnsim_trace_open(subject.path, &subject.trace, &error));
    assert_int_equal(gcnsim_trace_describe(subject.trace)->extent, GCNSIM_TRACE_CUT_SHORT);
    assert_int_equal(wave_numbered(0).end_step, SUM_STEPS + 1);
    finish(&subject);
}

static void of_much_code_and_many_buffers_only_what_was_used(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900",
                 "s_load_dword s10, s[8:9], 0\n s_call_b64 s[30:31], called\n s_endpgm\n"
                 ".type called,@function\ncalled: s_setpc_b64 s[30:31]\n"
                 ".type unused,@function\nunused: .fill 20000, 4, 0x7e000280\n");
    for (int i = 0; i < 100; i++)
        assert_ok(gcnsim_allocate(subject.simulator, 4, "another", &(gcnsim_buffer){0}, &error));
    start_recording(&subject, (gcnsim_recorder_options){0});
    assert_ok(launch(&subject, 64, 64));
    open_recording(&subject);
    const gcnsim_trace_line *lines;
    size_t count;
    assert_ok(gcnsim_trace_read_listing(subject.trace, 0, &lines, &count, &error));
    assert_int_equal(count, 8);
    assert_string_equal(lines[0].listing.text, "k");
    assert_string_equal(lines[7].listing.text, "s_setpc_b64 s[30:31]");
    assert_string_equal(lines[7].function, "called");
    const gcnsim_trace_run *run = gcnsim_trace_run_at(subject.trace, 0);
    assert_int_equal(run->buffer_count, 2); // with the kernarg segment
    assert_string_equal(run->buffers[1].label, "buffer 'b'");
    finish(&subject);
}

static void assert_section(uint64_t run, const char *name, const char *expected) {
    const void *bytes;
    size_t size;
    assert_ok(gcnsim_trace_read_section(subject.trace, run, name, &bytes, &size, &error));
    assert_int_equal(size, expected ? strlen(expected) : 0);
    if (expected)
        assert_string_equal(bytes, expected);
    else
        assert_null(bytes);
}

static void a_section_belongs_to_the_latest_run_if_that_was_recorded(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900", sum_kernel);
    start_recording(&subject, (gcnsim_recorder_options){.run_number = 2});
    for (const char *const *text = (const char *[]){"first", "second", "third", NULL}; *text; text++) {
        assert_ok(launch(&subject, 64, 64));
        gcnsim_recorder_add_section(subject.recorder, "note", *text, strlen(*text));
    }
    open_recording(&subject);
    assert_section(0, "note", "second");
    assert_section(0, "other", NULL);
    assert_section(1, "note", NULL);
    finish(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chosen_workgroups),
        cmocka_unit_test(a_section_belongs_to_the_latest_run_if_that_was_recorded),
        cmocka_unit_test(a_chosen_launch_from_a_chosen_step),
        cmocka_unit_test(the_size_limit_keeps_the_start_and_the_findings),
        cmocka_unit_test(a_file_stays_until_a_run_starts),
        cmocka_unit_test(files_that_cannot_be_written),
        cmocka_unit_test(a_trace_is_readable_while_it_is_written),
        cmocka_unit_test(of_much_code_and_many_buffers_only_what_was_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
