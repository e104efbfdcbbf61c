// Checks pass over batches of instructions at once, unless something else watches each step. Random kernels
// full of mistakes must get the same findings either way, whether the batches are interpreted or compiled.
#include "checked_run.h"

#include <gcnsim/observer.h>
#include <inttypes.h>
#include <stdlib.h>

enum { KERNELS_PER_TARGET = 40, LONGEST_BODY = 70, BLOCK = 160, GROUPS = 2 };

// V and S stand for a random register, W and P for a pair, Q for four VGPRs, and N for a small number.
// v1 is 4 * the work-item's id, v[2:3] that place in the buffer, and s[4:5] the buffer.
static const struct pattern {
    const char *text, *first_target;
} patterns[] = {
    {"v_mov_b32 V, N", ""},
    {"v_mov_b32 V, V", ""},
    {"v_mov_b32 V, S", ""},
    {"v_and_b32 V, N, V", ""},
    {"v_xor_b32 V, V, V", ""},
    {"v_fma_f32 V, V, V, V", ""},
    {"v_rcp_f32 V, V", ""},
    {"v_add_f64 W, W, W", ""},
    {"v_div_fmas_f32 V, V, V, V", ""},
    {"v_cmp_gt_u32 vcc, 4N, v0", ""},
    {"v_cmp_lt_u32 P, V, V", ""},
    {"v_cmpx_gt_u32 vcc, 5N, v0", ""},
    {"v_cndmask_b32 V, V, V, vcc", ""},
    {"v_readlane_b32 S, V, S", ""},
    {"v_readfirstlane_b32 S, V", ""},
    {"v_writelane_b32 V, S, N", ""},
    {"s_mov_b32 S, N", ""},
    {"s_mov_b32 s2N, 0", ""},
    {"s_addc_u32 S, S, S", ""},
    {"s_and_b64 P, P, vcc", ""},
    {"s_cmov_b32 S, S", ""},
    {"s_cmp_eq_u32 S, N", ""},
    {"s_and_saveexec_b64 P, vcc", ""},
    {"s_mov_b64 exec, -1", ""},
    {"s_mov_b64 exec, -1", ""},
    {"s_mov_b32 exec_hi, N", ""},
    {"s_mov_b32 m0, -1", ""},
    {"s_cbranch_scc1 1; s_nop N", ""},
    {"s_cbranch_vccz 1; v_mov_b32 V, 0", ""},
    {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 3), N", ""},
    {"s_getreg_b32 S, hwreg(HW_REG_MODE)", ""},
    {"s_setvskip 1, 0; v_mov_b32 V, V; s_waitcnt vmcnt(N); v_mov_b32 V, 0; s_setvskip 0, 0", ""},
    {"s_nop N", ""},
    {"s_barrier", ""},
    {"s_waitcnt vmcnt(N)", ""},
    {"s_waitcnt lgkmcnt(N)", ""},
    {"s_waitcnt vmcnt(0) lgkmcnt(0)", ""},
    {"s_load_dword S, s[0:1], 0", ""},
    {"ds_write_b32 v1, V offset:N00", ""},
    {"ds_read_b32 V, v1 offset:N00", ""},
    {"flat_load_dword V, v[2:3]", "gfx700"},
    {"flat_store_dword v[2:3], V", "gfx700"},
    {"flat_store_dwordx4 v[2:3], Q", "gfx700"},
    {"v_mov_b32_dpp V, V row_shr:1", "gfx803"},
    {"v_mov_b32_sdwa V, V dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE", "gfx803"},
    {"v_add_f16 V, V, V", "gfx803"},
    {"s_set_gpr_idx_on N, gpr_idx(SRC0); v_mov_b32 V, v4; s_set_gpr_idx_off; s_mov_b32 m0, -1", "gfx803"},
    {"global_load_dword V, v1, s[4:5]", "gfx900"},
    {"global_load_short_d16_hi V, v1, s[4:5]", "gfx900"},
    {"v_dot2_f32_f16 V, V, V, V", "gfx908"},
    {"v_accvgpr_write_b32 aN, V", "gfx908"},
    {"v_accvgpr_read_b32 V, aN", "gfx908"},
    {"v_mfma_f32_4x4x1f32 a[0:3], V, V, a[0:3]", "gfx908"},
    {"v_mfma_f64_4x4x4f64 W, W, W, W", "gfx90a"},
};

static uint64_t random_state;

static unsigned random_below(unsigned end) {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (unsigned)(random_state >> 33) % end;
}

static void write_pattern(FILE *out, const char *text) {
    for (const char *at = text; *at; at++) {
        bool is_in_word = at[1] == '_' || (at[1] >= 'A' && at[1] <= 'Z');
        unsigned number = random_below(12), pair = number & ~1U, quad = number & ~3U;
        switch (is_in_word ? 0 : *at) {
        case 'V': fprintf(out, "v%u", 4 + number); break;
        case 'W': fprintf(out, "v[%u:%u]", 4 + pair, 5 + pair); break;
        case 'Q': fprintf(out, "v[%u:%u]", 4 + quad, 7 + quad); break;
        case 'S': fprintf(out, "s%u", 8 + number); break;
        case 'P': fprintf(out, "s[%u:%u]", 8 + pair, 9 + pair); break;
        case 'N': fprintf(out, "%u", number % 4); break;
        default: fputc(*at, out);
        }
    }
    fputc(';', out);
}

// Each kernel leaves out some of the patterns, so that some have long batches and others few mistakes.
static void write_body(FILE *out, const char *target) {
    bool is_used[LENGTH(patterns)];
    for (size_t i = 0; i < LENGTH(patterns); i++)
        is_used[i] = !i || (strcmp(target, patterns[i].first_target) >= 0 && random_below(3) == 0);
    for (unsigned left = 1 + random_below(LONGEST_BODY); left;) {
        unsigned choice = random_below(LENGTH(patterns));
        if (is_used[choice]) {
            write_pattern(out, patterns[choice].text);
            left--;
        }
    }
}

static void write_kernel(FILE *out, const char *target) {
    bool is_unified = strcmp(target, "gfx90a") >= 0;
    fprintf(out, ".amdgcn_target \"amdgcn-amd-amdhsa--%s%s\";", target,
            strcmp(target, "gfx900") >= 0 && random_below(2) ? ":xnack+" : "");
    fputs(".text; k:; s_load_dwordx2 s[4:5], s[0:1], 0; s_mov_b32 m0, -1; s_mov_b32 s6, 3; s_waitcnt 0;"
          "s_mov_b64 exec, -1; v_lshlrev_b32 v1, 2, v0; v_or_b32 v2, s4, v1; v_mov_b32 v3, s5;",
          out);
    for (unsigned left = random_below(60); left; left--)
        write_pattern(out, "v_mov_b32 V, v0; s_mov_b32 S, N");
    fputs("again:;", out);
    write_body(out, target);
    fputs("s_sub_u32 s6, s6, 1; s_cbranch_scc0 again;", out);
    write_body(out, target);
    unsigned vgprs = random_below(8) ? 16 : 12;
    fprintf(out,
            "s_endpgm; .rodata; .amdhsa_kernel k; .amdhsa_user_sgpr_kernarg_segment_ptr 1;"
            ".amdhsa_group_segment_fixed_size 1024; .amdhsa_reserve_vcc 0; .amdhsa_next_free_sgpr %u;"
            ".amdhsa_next_free_vgpr %u;",
            16 + random_below(16), vgprs + 4 * is_unified);
    if (is_unified)
        fprintf(out, ".amdhsa_accum_offset %u;", vgprs);
    fputs(".end_amdhsa_kernel", out);
}

static void ignore_step(const gcnsim_step *step, void *context) {
    (void)step, (void)context;
}

// All that a launch reports, and the memory that it leaves. The caller frees it.
static char *outcome_of(gcnsim_simulator *simulator, const gcnsim_code_object *object, gcnsim_jit jit) {
    gcnsim_error error;
    gcnsim_buffer buffer;
    gcnsim_assert_ok(gcnsim_allocate(simulator, 4 * BLOCK + 16, "data", &buffer, &error), &error);
    gcnsim_launch_options options = {.dimensions = 1,
                                     .grid = {BLOCK * GROUPS},
                                     .block = {BLOCK},
                                     .threads = 1,
                                     .arguments = &(gcnsim_argument){&buffer.address, sizeof buffer.address},
                                     .argument_count = 1,
                                     .jit = jit};
    const gcnsim_report *report;
    gcnsim_status status = gcnsim_launch(simulator, gcnsim_kernel_at(object, 0), &options, &report, &error);
    if (status != GCNSIM_OK && status != GCNSIM_FINDINGS)
        fail_msg("%s", error.message);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    fprintf(out, "%" PRIu64 " instructions\n", report->wave_instructions);
    for (const gcnsim_finding *f = report->findings; f < report->findings + report->finding_count; f++)
        fprintf(out,
                "[%s] %" PRIx64 ": %s, %" PRIu64 " times, wave %u, step %" PRIu64 ", lanes %" PRIx64 "\n",
                f->check, f->pc, f->message, f->count, f->wave, f->step, f->lanes);
    for (size_t i = 0; i < buffer.size; i++)
        fprintf(out, "%02x", ((const uint8_t *)buffer.data)[i]);
    fclose(out);
    gcnsim_assert_ok(gcnsim_free(simulator, buffer.address, &error), &error);
    return text;
}

static void compare_ways(const gcnsim_code_object *object, const char *kernel, const char *checks,
                         gcnsim_jit jit) {
    gcnsim_simulator *passing = checking_simulator("uninit,hazard"), *stepping = checking_simulator(checks);
    gcnsim_error error;
    free(outcome_of(passing, object, jit)); // leaves batches that were made for other checks
    gcnsim_assert_ok(gcnsim_set_checks(passing, checks, &error), &error);
    gcnsim_assert_ok(gcnsim_observe(stepping, &(gcnsim_observer){.before = ignore_step}, &error), &error);
    char *passed = outcome_of(passing, object, jit),
         *stepped = outcome_of(stepping, object, GCNSIM_JIT_NEVER);
    if (strcmp(passed, stepped) != 0) {
        fprintf(stderr, "%s\nin batches: %s\nin steps: %s\n", kernel, passed, stepped);
        fail_msg("--check=%s differs on %s", checks, gcnsim_code_object_target(object));
    }
    free(passed);
    free(stepped);
    gcnsim_simulator_destroy(passing);
    gcnsim_simulator_destroy(stepping);
}

// A check on its own gets longer batches, since no other cuts them short.
static void batches_give_the_findings_of_steps(void **state) {
    (void)state;
    static const char *const checks[] = {"all", "waitcnt", "hazard", "uninit", "descriptor"};
    FOR_EACH_TARGET (target, ALL) {
        for (unsigned i = 0; i < KERNELS_PER_TARGET; i++) {
            char kernel[MAX_CODE];
            FILE *out = fmemopen(kernel, sizeof kernel, "w");
            assert_non_null(out);
            write_kernel(out, target);
            fclose(out);
            gcnsim_code_object *object = assemble_lines(target, kernel);
            compare_ways(object, kernel, checks[i % LENGTH(checks)],
                         i % 2 ? GCNSIM_JIT_ALWAYS : GCNSIM_JIT_NEVER);
            gcnsim_code_object_close(object);
        }
    }
}

// In code this long, the engine keeps only what it needs to pass over a batch. The hazard recurs every 33
// instructions, so that it also falls across the end of a batch.
static void long_code_gives_the_findings_of_steps(void **state) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    fputs(".text\n k: s_mov_b32 s6, 1\n again:\n", out);
    for (unsigned i = 0; i < 25000; i++)
        fputs(i > 23000 && i % 32 == 0 ? "v_readfirstlane_b32 s8, v0\n v_readlane_b32 s9, v0, s8\n"
                                       : "v_mov_b32 v1, v0\n",
              out);
    fputs("s_sub_u32 s6, s6, 1\n s_cbranch_scc0 again\n s_endpgm\n .rodata\n .amdhsa_kernel k\n"
          ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n .amdhsa_next_free_sgpr 16\n .amdhsa_next_free_vgpr 4\n"
          ".end_amdhsa_kernel\n",
          out);
    fclose(out);
    compare_ways(gcnsim_test_assemble(state, "gfx900", text), "long code", "all", GCNSIM_JIT_HOT);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(batches_give_the_findings_of_steps),
                                       gcnsim_unit_test(long_code_gives_the_findings_of_steps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
