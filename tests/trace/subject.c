#include "tests/trace/subject.h"

#include <gcnsim/assembler.h>
#include <gcnsim/check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

gcnsim_error error;

const char sum_kernel[] = "v_lshlrev_b32 v1, 2, v0\n"
                          "global_load_dword v2, v1, s[8:9]\n"
                          "s_waitcnt vmcnt(0)\n"
                          "ds_write_b32 v1, v2\n"
                          "s_movk_i32 s10, 128\n"
                          "halve:\n"
                          "s_barrier\n"
                          "v_cmp_gt_u32 vcc, s10, v0\n"
                          "s_and_saveexec_b64 s[12:13], vcc\n"
                          "v_lshl_add_u32 v3, s10, 2, v1\n"
                          "ds_read_b32 v3, v3\n"
                          "s_waitcnt lgkmcnt(0)\n"
                          "ds_add_u32 v1, v3\n"
                          "s_mov_b64 exec, s[12:13]\n"
                          "s_lshr_b32 s10, s10, 1\n"
                          "s_cbranch_scc1 halve\n"
                          "v_cmpx_eq_u32 vcc, 0, v0\n"
                          "ds_read_b32 v2, v1\n"
                          "s_waitcnt lgkmcnt(0)\n"
                          "global_atomic_add v4, v1, v2, s[8:9] glc\n";

void start_snippet(struct subject *subject, const char *target, const char *text) {
    *subject = (struct subject){.descriptor = memfd_create("trace", 0)};
    snprintf(subject->path, sizeof subject->path, "/proc/self/fd/%d", subject->descriptor);
    assert_ok(gcnsim_code_object_assemble(text, target, &subject->object, &error));
    assert_ok(gcnsim_simulator_create(&subject->simulator, &error));
    assert_ok(gcnsim_set_checks(subject->simulator, "", &error)); // the snippets leave out their waits
    assert_ok(gcnsim_allocate(subject->simulator, BUFFER_SIZE, "buffer 'b'", &subject->buffer, &error));
    for (size_t i = 0; i < BUFFER_SIZE; i++)
        ((uint8_t *)subject->buffer.data)[i] = (uint8_t)i;
}

void start_kernel(struct subject *subject, const char *target, const char *body) {
    static char text[1 << 18];
    bool is_cdna3 = !strcmp(target, "gfx942");
    snprintf(text, sizeof text,
             ".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n"
             "s_load_dwordx2 s[8:9], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n%s\ns_endpgm\n"
             ".rodata\n.p2align 6\n.amdhsa_kernel k\n"
             ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n"
             ".amdhsa_group_segment_fixed_size %d\n.amdhsa_next_free_sgpr 40\n.amdhsa_next_free_vgpr 32\n%s"
             ".end_amdhsa_kernel\n",
             body, LDS_SIZE,
             is_cdna3 ? ".amdhsa_accum_offset 16\n.amdhsa_private_segment_fixed_size 16\n"
                        ".amdhsa_enable_private_segment 1\n"
                      : "");
    start_snippet(subject, target, text);
}

void start_recording(struct subject *subject, gcnsim_recorder_options options) {
    assert_ok(gcnsim_recorder_create(subject->path, &options, &subject->recorder, &error));
    assert_ok(gcnsim_record(subject->recorder, subject->simulator, "a title", &error));
}

gcnsim_status launch(struct subject *subject, uint32_t grid, uint32_t block) {
    const gcnsim_kernel *kernel;
    const gcnsim_report *report;
    gcnsim_argument argument = {&subject->buffer.address, sizeof subject->buffer.address};
    gcnsim_launch_options options = {
        .dimensions = 1, .grid = {grid}, .block = {block}, .arguments = &argument, .argument_count = 1};
    assert_ok(gcnsim_find_kernel(subject->object, "k", &kernel, &error));
    return gcnsim_launch(subject->simulator, kernel, &options, &report, &error);
}

void open_recording(struct subject *subject) {
    assert_ok(gcnsim_recorder_close(subject->recorder, &subject->recorded, &error));
    subject->recorder = NULL;
    assert_ok(gcnsim_trace_open(subject->path, &subject->trace, &error));
    const gcnsim_trace_summary *read = gcnsim_trace_describe(subject->trace);
    assert_int_equal(read->step_count, subject->recorded.step_count);
    assert_int_equal(read->wave_count, subject->recorded.wave_count);
    assert_int_equal(read->extent, subject->recorded.extent);
    assert_int_equal(read->size, subject->recorded.size);
}

void finish(struct subject *subject) {
    gcnsim_trace_close(subject->trace);
    gcnsim_simulator_destroy(subject->simulator);
    gcnsim_recorder_close(subject->recorder, NULL, &error);
    gcnsim_code_object_close(subject->object);
    close(subject->descriptor);
}
