// Holds a trace against what an observer saw of the live run, at every step and in both directions.
#include "sim/wave/bare_wave.h"
#include "tests/trace/subject.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MOST_STEPS = 10000, SCRATCH_SIZE = 512, ROWS = 40, SMALL_BLOCKS = 256 << 10 };

struct moment {
    uint64_t pc;
    uint32_t registers, lds; // checksums
    uint8_t buffer[BUFFER_SIZE], scratch[SCRATCH_SIZE];
};

struct live_step {
    uint32_t workgroup, wave;
    uint64_t number, exec, scratch_address;
    uint32_t description, accesses; // checksums
    bool is_finished, stores_to_first_dword;
    struct moment before, after;
};

static struct subject subject;
static struct live_step live[MOST_STEPS];
static size_t live_count;

static uint32_t add(uint32_t sum, const void *bytes, size_t size) {
    return size ? (uint32_t)crc32(sum, bytes, (unsigned)size) : sum;
}

// No test uses more than ROWS vector registers, but for the last of each file.
static uint32_t sum_registers(const uint32_t *scalars, uint32_t scc, uint32_t mode, const uint32_t *vgprs,
                              const uint32_t *agprs) {
    const size_t row = GCNSIM_LANES * sizeof *vgprs, last = (size_t)(GCNSIM_TRACE_VECTORS - 1) * GCNSIM_LANES;
    uint32_t sum = add(add(add(0, scalars, GCNSIM_TRACE_SCALARS * sizeof *scalars), &scc, 4), &mode, 4);
    return add(add(add(add(sum, vgprs, ROWS * row), agprs, ROWS * row), vgprs + last, row), agprs + last,
               row);
}

static uint32_t sum_description(const char *text, const gcnsim_register *reads, size_t read_count,
                                const gcnsim_register *writes, size_t write_count) {
    return add(add(add(0, text, strlen(text)), reads, read_count * sizeof *reads), writes,
               write_count * sizeof *writes);
}

static uint32_t sum_accesses(const gcnsim_access *accesses, size_t count) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        const gcnsim_access *a = &accesses[i];
        uint64_t fields[] = {a->address,  a->space,      a->lane,         a->size,
                             a->is_write, a->is_dropped, a->value_before, a->value_after};
        sum = add(sum, fields, sizeof fields);
    }
    return sum;
}

static void keep_moment(const gcnsim_step *step, struct moment *moment) {
    const struct wave *wave = step->wave->state;
    moment->pc = gcnsim_wave_pc(step->wave);
    unsigned accum_offset = dispatch_of(wave)->start.accum_offset;
    unsigned first_agpr = accum_offset ? vgpr_slot(accum_offset) : SLOT_FIRST_AGPR;
    moment->registers = sum_registers(wave->registers, wave->registers[SLOT_SCC], wave->mode,
                                      &wave->registers[SLOT_FIRST_VGPR], &wave->registers[first_agpr]);
    moment->lds = add(0, wave->lds, LDS_SIZE);
    memcpy(moment->buffer, subject.buffer.data, BUFFER_SIZE);
    if (wave->scratch_size)
        memcpy(moment->scratch, wave->scratch, SCRATCH_SIZE);
}

static void before(const gcnsim_step *step, void *context) {
    (void)context;
    assert(live_count < MOST_STEPS);
    struct live_step *kept = &live[live_count++];
    *kept = (struct live_step){.workgroup = step->workgroup[0],
                               .wave = step->wave_index,
                               .number = step->number,
                               .exec = step->exec,
                               .scratch_address = step->wave->state->scratch_address,
                               .description = sum_description(step->text, step->reads, step->read_count,
                                                              step->writes, step->write_count)};
    keep_moment(step, &kept->before);
}

static void after(const gcnsim_step *step, void *context) {
    (void)context;
    struct live_step *kept = &live[live_count - 1];
    kept->is_finished = true;
    kept->accesses = sum_accesses(step->accesses, step->access_count);
    for (size_t i = 0; i < step->access_count; i++)
        kept->stores_to_first_dword |=
            step->accesses[i].is_write && step->accesses[i].address - subject.buffer.address < 4;
    keep_moment(step, &kept->after);
}

static void watch(uint64_t max_size) {
    live_count = 0;
    assert_ok(gcnsim_observe(subject.simulator, &(gcnsim_observer){before, after, NULL}, &error));
    start_recording(&subject, (gcnsim_recorder_options){.max_size = max_size});
}

// Returns how many bytes the trace knows.
static size_t compare_memory(gcnsim_trace_position position, gcnsim_trace_span span,
                             const uint8_t *expected) {
    uint8_t bytes[BUFFER_SIZE];
    bool known[BUFFER_SIZE];
    size_t count = 0;
    assert_ok(gcnsim_trace_read_memory(subject.trace, position, span, bytes, known, &error));
    for (size_t i = 0; i < span.size; i++) {
        if (known[i] && bytes[i] != expected[i])
            fail_msg("byte %zu differs at step %zu", i, (size_t)position.step);
        count += known[i];
    }
    return count;
}

struct knowledge {
    size_t buffer, scratch; // the bytes that the run touches
};

static void compare_moment(gcnsim_trace_position position, const struct live_step *step,
                           const struct moment *moment, const struct knowledge *knowledge) {
    static gcnsim_trace_state state;
    uint8_t lds[LDS_SIZE];
    bool known[LDS_SIZE];
    assert_ok(gcnsim_trace_read_state(subject.trace, position, &state, &error));
    assert_int_equal(state.pc, moment->pc);
    assert_int_equal(
        sum_registers(state.scalars, state.scc, state.mode,
                      gcnsim_trace_register(&state, (gcnsim_register){GCNSIM_FILE_VECTOR, 0, 1}),
                      gcnsim_trace_register(&state, (gcnsim_register){GCNSIM_FILE_ACCUMULATOR, 0, 1})),
        moment->registers);
    assert_ok(gcnsim_trace_read_memory(
        subject.trace, position, (gcnsim_trace_span){GCNSIM_SPACE_LDS, 0, LDS_SIZE}, lds, known, &error));
    assert_null(memchr(known, false, sizeof known));
    assert_int_equal(add(0, lds, LDS_SIZE), moment->lds);
    if (!knowledge)
        return;
    gcnsim_trace_span buffer = {GCNSIM_SPACE_GLOBAL, subject.buffer.address, BUFFER_SIZE};
    gcnsim_trace_span scratch = {GCNSIM_SPACE_SCRATCH, step->scratch_address, SCRATCH_SIZE};
    assert_int_equal(compare_memory(position, buffer, moment->buffer), knowledge->buffer);
    assert_int_equal(compare_memory(position, scratch, moment->scratch), knowledge->scratch);
}

static void compare_writer(gcnsim_trace_position position, size_t order, gcnsim_trace_direction direction) {
    size_t stride = direction == GCNSIM_TRACE_FORWARD ? 1 : SIZE_MAX;
    size_t expected = direction == GCNSIM_TRACE_FORWARD ? order : order - 1;
    while (expected < live_count && !live[expected].stores_to_first_dword)
        expected += stride;
    bool found;
    gcnsim_trace_position writer;
    gcnsim_trace_step step;
    gcnsim_trace_span span = {GCNSIM_SPACE_GLOBAL, subject.buffer.address, 4};
    assert_ok(gcnsim_trace_find_write(subject.trace, position, direction, span, &found, &writer, &error));
    assert_int_equal(found, expected < live_count);
    if (!found)
        return;
    assert_ok(gcnsim_trace_read_step(subject.trace, writer, &step, &error));
    assert_int_equal(step.order, expected);
}

static void compare_step(size_t order, const struct knowledge *knowledge) {
    const struct live_step *expected = &live[order];
    gcnsim_trace_step step;
    gcnsim_trace_wave wave;
    assert_ok(gcnsim_trace_read_step_in_order(subject.trace, order, &step, &error));
    gcnsim_trace_position position = step.position;
    assert_ok(gcnsim_trace_read_wave(subject.trace, position.wave, &wave, &error));
    assert_ok(gcnsim_trace_read_step(subject.trace, position, &step, &error));
    assert_int_equal(step.order, order);
    assert_int_equal(wave.workgroup[0], expected->workgroup);
    assert_int_equal(wave.index, expected->wave);
    assert_int_equal(position.step, expected->number);
    assert_int_equal(step.pc, expected->before.pc);
    assert_int_equal(step.exec, expected->exec);
    assert_int_equal(step.is_unfinished, !expected->is_finished);
    assert_int_equal(sum_description(step.text, step.reads, step.read_count, step.writes, step.write_count),
                     expected->description);
    assert_int_equal(sum_accesses(step.accesses, step.access_count), expected->accesses);
    compare_moment(position, expected, &expected->before, knowledge);
    if (position.step + 1 == wave.end_step && expected->is_finished)
        compare_moment((gcnsim_trace_position){position.wave, wave.end_step}, expected, &expected->after,
                       knowledge);
    if (knowledge) {
        compare_writer(position, order, GCNSIM_TRACE_FORWARD);
        compare_writer(position, order, GCNSIM_TRACE_BACKWARD);
    }
}

// Asking for memory can read the whole trace, so it is done at every few steps.
static void replay(struct knowledge knowledge) {
    size_t stride = 1 + live_count / 100;
    open_recording(&subject);
    assert_int_equal(subject.recorded.extent, GCNSIM_TRACE_WHOLE);
    assert_int_equal(subject.recorded.step_count, live_count);
    for (size_t order = 0; order < live_count; order++)
        compare_step(order, order % stride ? NULL : &knowledge);
    for (size_t order = live_count; order--;)
        compare_step(order, order % stride == stride / 2 ? &knowledge : NULL);
}

static void lds_barriers_and_atomics(void **state) {
    (void)state;
    for (int small = 0; small < 2; small++) {
        start_kernel(&subject, "gfx900", sum_kernel);
        watch(small ? SMALL_BLOCKS : 0);
        assert_ok(launch(&subject, 256 + 100, 256));
        replay((struct knowledge){.buffer = BUFFER_SIZE});
        // Eight rounds of ten instructions, after seven others.
        uint64_t barriers[10];
        size_t count;
        assert_ok(gcnsim_trace_read_barriers(subject.trace, (gcnsim_trace_position){5, 9}, barriers, 10,
                                             &count, &error));
        assert_int_equal(count, 7);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(barriers[i], 18 + 10 * i);
        const gcnsim_trace_count *counts;
        assert_ok(gcnsim_trace_read_counts(subject.trace, 0, &counts, &count, &error));
        assert_int_equal(count, 22);
        assert_int_equal(counts[0].executions, 6);
        assert_int_equal(counts[7].executions, 6 * 8);
        assert_int_equal(counts[7].lanes, 356 * 8);
        finish(&subject);
    }
}

static void scratch_accumulators_and_odd_sizes(void **state) {
    (void)state;
    start_kernel(
        &subject, "gfx942",
        "v_cvt_f32_u32 v1, v0\n scratch_store_dwordx2 off, v[0:1], off\n scratch_load_dword a3, off, off "
        "offset:4\n"
        "v_accvgpr_write_b32 a0, v1\n s_nop 4\n v_mfma_f32_4x4x1_16b_f32 a[4:7], v1, v1, a[0:3]\n s_nop 7\n"
        "v_mov_b32 v2, 0\n v_mov_b32 v3, v0\n global_atomic_add_x2 v[4:5], v2, v[2:3], s[8:9] sc0\n"
        "global_store_byte v0, v1, s[8:9] offset:16\n global_load_ushort v6, v2, s[8:9] offset:1000\n"
        "v_lshlrev_b32 v7, 4, v0\n ds_write_b128 v7, v[0:3]\n ds_write_b8 v0, v1 offset:2000\n"
        "v_swap_b32 v0, v1\n v_writelane_b32 v9, s8, 37\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 5\n"
        "s_mov_b32 s20, 3\n s_set_gpr_idx_on s20, gpr_idx(DST)\n v_mov_b32 v8, v1\n s_set_gpr_idx_off\n");
    watch(SMALL_BLOCKS);
    assert_ok(launch(&subject, 256, 128));
    replay((struct knowledge){.buffer = 8 + 128 + 2, .scratch = SCRATCH_SIZE});
    finish(&subject);
}

static void moving_registers(void **state) {
    (void)state;
    start_kernel(
        &subject, "gfx803",
        "s_mov_b32 s10, 0\n again: s_mov_b32 m0, s10\n v_add_u32 v0, vcc, s10, v0\n v_movreld_b32 v20, v0\n"
        "v_movrels_b32 v1, v19\n s_movreld_b32 s20, s10\n s_movrels_b32 s11, s19\n"
        "s_add_u32 s10, s10, 1\n s_cmp_lt_u32 s10, 16\n s_cbranch_scc1 again\n");
    watch(0);
    assert_ok(launch(&subject, 64, 64));
    replay((struct knowledge){0});
    finish(&subject);
}

// The first waits for the second, so their steps interleave.
static void workgroups_that_take_turns(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900",
                 "v_mov_b32 v1, 0\n v_add_u32 v3, s2, v0\n ds_write_b8 v0, v3\n s_mov_b64 exec, 1\n"
                 "s_cmp_eq_u32 s2, 0\n s_cbranch_scc0 signal\n"
                 "wait: global_load_dword v2, v1, s[8:9] glc\n s_waitcnt vmcnt(0)\n s_sleep 1\n"
                 "v_cmp_eq_u32 vcc, 0, v2\n s_cbranch_vccz wait\n"
                 "signal: global_store_dword v1, v1, s[8:9]\n");
    watch(0);
    assert_ok(launch(&subject, 128, 64));
    assert_true(live[0].workgroup == 0 && live[live_count - 1].workgroup == 0);
    replay((struct knowledge){.buffer = 4});
    finish(&subject);
}

static void a_fault_and_waves_that_never_ran(void **state) {
    (void)state;
    start_kernel(&subject, "gfx900",
                 "v_lshlrev_b32 v1, 2, v0\n global_store_dword v1, v0, s[8:9] offset:512\n");
    watch(0);
    assert_int_equal(launch(&subject, 256, 256), GCNSIM_FAULT);
    replay((struct knowledge){.buffer = 512});
    const gcnsim_trace_run *run = gcnsim_trace_run_at(subject.trace, 0);
    assert_true(run->has_ended && run->status == GCNSIM_FAULT && run->finding_count == 1);
    assert_true(run->findings[0].wave == 2 && run->findings[0].step == 4);
    static const uint64_t ends[] = {6, 6, 5, 1};
    for (uint64_t i = 0; i < 4; i++) {
        gcnsim_trace_wave wave;
        assert_ok(gcnsim_trace_read_wave(subject.trace, i, &wave, &error));
        assert_int_equal(wave.end_step, ends[i]);
        assert_int_equal(wave.has_ended, i < 2);
    }
    finish(&subject);
}

static void bare_waves_that_the_caller_changes(void **state) {
    (void)state;
    start_snippet(&subject, "gfx90a",
                  "v_add_u32 v255, s4, v1\n ds_read_b32 v2, v0\n v_accvgpr_write_b32 a255, v255\n s_barrier\n"
                  "ds_write_b32 v0, v255 offset:8\n s_add_u32 s5, s4, s5\n");
    watch(0);
    gcnsim_wave *waves[2];
    for (size_t i = 0; i < 2; i++)
        assert_ok(gcnsim_wave_create(subject.simulator, subject.object, NULL, &waves[i], &error));
    for (uint32_t turn = 0; !gcnsim_wave_is_finished(waves[1]); turn++) {
        gcnsim_wave *wave = waves[turn % 2];
        if (turn % 3 == 0 && turn < 10) {
            assert_ok(gcnsim_wave_write(wave, (gcnsim_register){GCNSIM_FILE_SCALAR, 4, 1}, 0, &turn, &error));
            assert_ok(
                gcnsim_wave_write(wave, (gcnsim_register){GCNSIM_FILE_VECTOR, 1, 1}, turn, &turn, &error));
            assert_ok(gcnsim_wave_write_lds(wave, 0, &turn, sizeof turn, &error));
        }
        assert_ok(gcnsim_wave_step(wave, &error));
    }
    replay((struct knowledge){0});
    for (uint64_t i = 0; i < 2; i++) {
        gcnsim_trace_wave wave;
        assert_ok(gcnsim_trace_read_wave(subject.trace, i, &wave, &error));
        assert_true(wave.run == i && wave.has_ended && wave.end_step == 7);
    }
    finish(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lds_barriers_and_atomics),
        cmocka_unit_test(scratch_accumulators_and_odd_sizes),
        cmocka_unit_test(moving_registers),
        cmocka_unit_test(workgroups_that_take_turns),
        cmocka_unit_test(a_fault_and_waves_that_never_ran),
        cmocka_unit_test(bare_waves_that_the_caller_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
