// Whole programs in compiled and specialised code. `run` compares each with the interpreter going step by
// step.
#include "sim/exec/jit/glue.h"
#include "sim/exec/jit/specialise.h"
#include "sim/exec/schedule/shared_code.h"
#include "tests/sim/random_instruction.h"

#include <stdio.h>
#include <stdlib.h>

enum { PROGRAMS = 400, ROWS = 24, MAX_TEXT = 16 << 10 };

// In a pattern, V and W are one VGPR and two, S and M one SGPR and two, N is a small number and X any source.
static void write_operand(FILE *text, char kind, unsigned rows) {
    static const char *const constants[] = {"0", "1", "4", "-1", "64", "1.0", "-0.5"};
    if (kind == 'X')
        kind = "VVVSC"[below(5)];
    unsigned pair = 2 * below(kind == 'W' ? rows / 2 : 4);
    switch (kind) {
    case 'V': fprintf(text, "v%u", below(rows)); break;
    case 'W': fprintf(text, "v[%u:%u]", pair, pair + 1); break;
    case 'S': fprintf(text, "s%u", below(8)); break;
    case 'M': pair ? fprintf(text, "s[%u:%u]", pair, pair + 1) : fputs("vcc", text); break;
    case 'N': fprintf(text, "%u", below(5)); break;
    case 'C': fputs(constants[below(COUNT_OF(constants))], text); break;
    default: fputc(kind, text); break;
    }
}

static void write_line(FILE *text, const char *pattern, unsigned rows) {
    for (; *pattern; pattern++)
        write_operand(text, *pattern, rows);
    fputc('\n', text);
}

static const char *const arithmetic[] = {
    "v_mov_b32 V, X",
    "v_add_u32 V, X, V",
    "v_xor_b32 V, X, V",
    "v_mul_lo_u32 V, X, V",
    "v_mad_u64_u32 W, M, X, V, W",
    "v_lshlrev_b64 W, N, W",
    "v_alignbit_b32 V, V, V, N",
    "v_mbcnt_hi_u32_b32 V, X, V",
    "v_add_co_u32 V, M, X, V",
    "v_addc_co_u32 V, M, V, V, M",
    "v_add_co_u32 V, vcc, X, V\n v_addc_co_u32 V, vcc, V, V, vcc",
    "v_sub_co_u32 V, vcc, X, V\n v_subb_co_u32 V, vcc, V, V, vcc\n v_cmp_lt_u32 vcc, X, V",
    "v_cndmask_b32 V, V, V, M",
    "v_cmp_lt_i32 M, X, V",
    "v_cmp_nge_f32 M, X, V",
    "v_cmp_gt_u64 M, W, W",
    "v_add_f32 V, X, V",
    "v_sub_f32 V, -V, |V| clamp",
    "v_fma_f32 V, X, V, V",
    "v_mul_legacy_f32 V, X, V",
    "v_rsq_f32 V, X",
    "v_max_f32 V, X, V",
    "v_cvt_f32_u32 V, X",
    "v_fma_f64 W, W, -W, W",
    "v_cvt_f64_f32 W, X",
    "v_div_scale_f32 V, vcc, V, V, V\n v_div_fmas_f32 V, V, V, V",
    "v_pk_fma_f16 V, V, V, V",
    "v_pk_mul_f32 W, W, W",
    "v_add_u32_dpp V, V, V row_shr:1",
    "v_add_f16_sdwa V, V, V dst_sel:word_1 dst_unused:unused_preserve src0_sel:word_1",
    "v_readfirstlane_b32 S, V",
    "v_mov_b32 V, vcc_hi",
    "v_mov_b32 V, scc",
    "s_add_u32 S, S, N",
    "s_addc_u32 S, S, S",
    "s_mul_i32 S, S, S",
    "s_cmp_lt_u32 S, S",
    "s_cselect_b64 M, M, -1",
    "s_xor_b64 M, M, M",
    "s_orn2_b64 exec, M, M",
    "s_mov_b64 exec, -1",
    "s_and_saveexec_b64 M, M",
    "v_cmp_lt_i32 M, X, V\n s_or_b64 exec, exec, M\n v_add_u16 V, N, V",
    "v_cmp_le_i32 M, S, V",
    "v_cmpx_ne_u32 M, X, V",
    "v_cmp_ne_u32 exec, X, V",
};

// Each draw is a statement of its own, since hosts order the parts of an expression differently.
static uint64_t random_lanes(void) {
    uint64_t lanes = (uint64_t)random_bits() << 32;
    lanes |= random_bits();
    lanes >>= below(64);
    return lanes << below(32);
}

// Half of the programs have ordinary floats, so that their loops seldom leave the work to the interpreter.
static void fill_at_random(void) {
    bool is_tame = below(2);
    machine_reset("gfx90a");
    for (unsigned row = 0; row < ROWS; row++)
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            m.v[row][lane] = is_tame ? F32(1 + (float)below(1000) / 1000) : random_bits();
    for (unsigned i = 0; i < 8; i++)
        m.s[i] = random_bits();
    m.exec = below(2) ? ALL_LANES : random_lanes();
}

// The loop runs the body three times.
static void run_in_loop(void (*write_body)(FILE *text)) {
    char body[MAX_TEXT];
    FILE *text = fmemopen(body, sizeof body, "w");
    write_body(text);
    fclose(text);
    m.s[20] = 3;
    try_run("again:\n %s s_sub_u32 s20, s20, 1\n s_cmp_lg_u32 s20, 0\n s_cbranch_scc1 again", body);
}

// Some lines are skipped by a branch, so that blocks are left from the middle and jump to each other.
static void write_arithmetic(FILE *text) {
    static const char *const conditions[] = {"execz", "execnz", "vccz", "vccnz", "scc0", "scc1"};
    bool has_branches = below(2);
    unsigned rows = below(2) ? 6 : ROWS,
             kinds = below(2) ? COUNT_OF(arithmetic) : 1 + below(COUNT_OF(arithmetic));
    for (unsigned count = 1 + below(60); count; count--) {
        if (has_branches && !below(6)) {
            const char *condition = conditions[below(COUNT_OF(conditions))];
            fprintf(text, "s_cbranch_%s line%u\n", condition, 1 + below(count));
        }
        write_line(text, arithmetic[below(kinds)], rows);
        fprintf(text, "line%u:\n", count);
    }
}

static void random_arithmetic(void **state) {
    (void)state;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        fill_at_random();
        run_in_loop(write_arithmetic);
        assert_int_equal(machine_outcome.status, GCNSIM_OK);
    }
}

// v30 is an index, s[10:11] and v[32:33] the memory's address, and v[34:35] becomes an address.
static const char *const indices[] = {
    "v_add_u32 v30, N, v30",         "v_add_u32 v30, s12, v30", "v_add3_u32 v30, s12, v30, N",
    "v_and_b32 v30, 0xff, v30",      "v_mov_b32 V, v30",        "v_mov_b32 V, s12\n s_add_u32 s12, s12, N",
    "v_add_co_u32 v30, M, s13, v30", "v_xor_b32 v30, 21, v30",
};

static const char *const addresses[] = {
    "v_mov_b32 v31, 0\n v_lshlrev_b64 v[34:35], %u, v[30:31]\n v_add_co_u32 v34, vcc, s10, v34\n"
    "v_addc_co_u32 v35, vcc, v33, v35, vcc",
    "v_ashrrev_i32 v31, 31, v30\n v_lshlrev_b64 v[34:35], %u, v[30:31]\n v_mov_b32 v36, s11\n"
    "v_add_co_u32 v34, vcc, v32, v34\n v_addc_co_u32 v35, vcc, v36, v35, vcc\n v_cmp_eq_u32 vcc, v0, v1",
    "v_mad_u64_u32 v[34:35], M, v30, 1 << %u, s[10:11]\n s_mov_b64 vcc, 0",
    "v_lshl_add_u32 v34, v30, %u, v32\n v_mov_b32 v35, v33",
};

// By the logarithm of the size.
static const char *const accesses[][4] = {
    {"global_load_sbyte V, v[34:35], off", "flat_store_byte v[34:35], V", "ds_read_u8 V, v34",
     "ds_write_b8 v34, v30"},
    {"flat_load_ushort V, v[34:35]", "global_store_short v34, V, s[10:11]", "ds_read_i16 V, v34",
     "ds_write_b16 v34, V"},
    {"global_load_dword v34, v[34:35], off offset:8", "global_store_dword v[34:35], v34, off",
     "ds_read2_b32 W, v34 offset1:N", "ds_write_b32 v34, V offset:4"},
    {"global_load_dwordx2 W, v[34:35], off", "global_store_dwordx2 v[34:35], W, off", "ds_read_b64 W, v34",
     "ds_write_b64 v34, v[34:35]"},
    {"global_load_dwordx4 v[0:3], v34, s[10:11]", "global_store_dwordx4 v[34:35], v[32:35], off",
     "ds_read_b128 v[4:7], v34", "ds_write_b128 v34, v[0:3]"},
};

static void write_accesses(FILE *text) {
    for (unsigned count = 1 + below(5); count; count--) {
        unsigned size = below(COUNT_OF(accesses));
        char address[256];
        snprintf(address, sizeof address, addresses[below(COUNT_OF(addresses))], size);
        write_line(text, indices[below(COUNT_OF(indices))], ROWS);
        write_line(text, address, ROWS);
        if (!below(3))
            write_line(text, arithmetic[below(COUNT_OF(arithmetic))], ROWS);
        write_line(text, accesses[size][below(COUNT_OF(*accesses))], ROWS);
    }
}

// Some indices wrap or leave the memory on a later pass, so that guards fail and accesses fault.
static void random_addresses(void **state) {
    (void)state;
    unsigned finished = 0;
    for (unsigned i = 0; i < PROGRAMS; i++) {
        fill_at_random();
        m.exec |= below(4) ? ALL_LANES : 0;
        for (size_t dword = 0; dword < COUNT_OF(m.memory); dword++)
            m.memory[dword] = m.lds[dword] = random_bits();
        set_sgpr_pair(10, MEMORY_ADDRESS);
        fill_pair(32, MEMORY_ADDRESS, 0);
        fill_steps(m.v[30], below(200), 1);
        if (!below(8))
            m.v[30][below(WAVE_LANES)]++;
        m.s[12] = below(90);
        m.s[13] = -below(80);
        run_in_loop(write_accesses);
        finished += machine_outcome.status == GCNSIM_OK;
    }
    assert_in_range(finished, PROGRAMS / 2, PROGRAMS - 1);
}

static void a_nan_in_one_vector_takes_the_rule_of_the_interpreter(void **state) {
    (void)state;
    for (unsigned stray = 0; stray < WAVE_LANES; stray += 7) {
        machine_reset("gfx900");
        fill(m.v[0], F32(1));
        fill(m.v[1], F32(2));
        m.v[1][stray] = 0x7fc00123;
        run("v_sub_f32 v0, v0, v1\n v_cmp_lt_i32 vcc, v0, 0\n v_add_f32 v1, v1, v1");
        assert_lanes(m.v[0], lane == stray ? 0xffc00123 : F32(-1));
        assert_lanes(m.v[1], lane == stray ? 0x7fc00123 : F32(4));
        assert_int_equal(m.vcc, ALL_LANES);
    }
}

static void an_operand_that_stops_the_wave_ends_its_block(void **state) {
    (void)state;
    machine_reset("gfx900");
    assert_int_equal(try_run("s_add_u32 s0, 3, 4\n s_or_b32 s0, src_pops_exiting_wave_id, 50"),
                     GCNSIM_UNSUPPORTED);
    assert_int_equal(machine_outcome.stop.finding.step, 3); // the first step loads the machine's state
}

static struct {
    size_t lanewise_ops, ranges, compiled_blocks;
} found;

static void count_hot_ops(const struct shared_code *code) {
    memset(&found, 0, sizeof found);
    for (size_t i = 0; i < code->blocks.blocks.capacity; i++) {
        const struct block *block = code->blocks.blocks.entries[i].item;
        const struct hot_block *hot = block ? block->hot : NULL;
        found.compiled_blocks += hot && hot->code;
        for (const struct op *op = hot ? hot->ops : NULL;
             op && op->info->kind != KIND_OPAQUE && op->info->kind != KIND_END; op++) {
            found.ranges += op->info->kind == KIND_ACCESS && op->fallback;
            // Those after the last access only write the rows that are still pending.
            found.lanewise_ops += op->info->kind == KIND_LANEWISE && !found.ranges;
        }
    }
}

static void consecutive_addresses_are_not_built_lane_by_lane(void **state) {
    (void)state;
    machine_reset("gfx900");
    machine_setup.inspect_code = count_hot_ops;
    set_sgpr_pair(0, MEMORY_ADDRESS);
    m.s[2] = 100;
    fill_steps(m.v[0], 0, 1);
    fill_steps(m.memory + 100, 7, 3);
    run("v_add_u32 v0, s2, v0\n v_ashrrev_i32 v1, 31, v0\n v_lshlrev_b64 v[0:1], 2, v[0:1]\n v_mov_b32 v2, "
        "s1\n"
        "v_add_co_u32 v0, vcc, s0, v0\n v_addc_co_u32 v1, vcc, v2, v1, vcc\n global_load_dword v3, v[0:1], "
        "off");
    assert_lanes(m.v[3], 7 + 3 * lane);
    assert_int_equal(found.ranges, 1);
    assert_int_equal(found.lanewise_ops, 0);
    assert_int_equal(found.compiled_blocks > 0, glue_for(best_simd()) != NULL);
}

// A compiler that makes unusable stencils costs only speed, so nothing else would show it.
static void every_stencil_can_be_used(void **state) {
    (void)state;
    if (!glue_for(best_simd()))
        skip();
    size_t count = 0;
    for (unsigned operation = 0; operation < MICRO_GLOBAL_TRANSFER; operation++) {
        const struct semantics *semantics = find_semantics(best_simd(), operation);
        const struct stencil *stencil = semantics && semantics->info ? semantics->info->stencil : NULL;
        if (stencil && !is_usable(stencil))
            fail_msg("the stencil of operation %u cannot be used", operation);
        count += stencil != NULL;
    }
    assert_true(count > 400);
}

// The members of the glue from `start` up to `end` are all pointers to stencils.
static void assert_glue_is_usable(const struct glue *glue, size_t start, size_t end) {
    for (size_t offset = start; offset < end; offset += sizeof(void *)) {
        const struct stencil *stencil = *(const struct stencil *const *)((const char *)glue + offset);
        if (stencil && !is_usable(stencil))
            fail_msg("the glue's stencil at offset %zu cannot be used", offset);
    }
}

// Only their flags are read, so this covers levels that the host lacks.
static void all_glue_can_be_used(void **state) {
    (void)state;
    if (!glue_for(GCNSIM_SIMD_AVX2))
        skip();
    for (gcnsim_simd level = GCNSIM_SIMD_AVX2; level <= GCNSIM_SIMD_AVX512; level++) {
        const struct glue *glue = glue_for(level);
        assert_glue_is_usable(glue, 0, offsetof(struct glue, vector_lanes));
        assert_glue_is_usable(glue, offsetof(struct glue, skip_idle_pass), sizeof *glue);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_arithmetic),
        cmocka_unit_test(random_addresses),
        cmocka_unit_test(a_nan_in_one_vector_takes_the_rule_of_the_interpreter),
        cmocka_unit_test(an_operand_that_stops_the_wave_ends_its_block),
        cmocka_unit_test(consecutive_addresses_are_not_built_lane_by_lane),
        cmocka_unit_test(every_stencil_can_be_used),
        cmocka_unit_test(all_glue_can_be_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
