// A proof never succeeds where watching finds something. Each random program starts with a full wait and a
// long s_nop before every instruction. Those are weakened for as long as the proofs hold, which leaves the
// program at the edge of what they accept, and then it is watched. An argument gives the number of programs.
#include "sim/support/random.h"
#include "tests/flow/watched.h"
#include "tests/library/checked_run.h"

#include <stdlib.h>

enum { LINES = 14, FUNCTION_LINES = 3, ALL_LINES = LINES + FUNCTION_LINES, GROUPS = 12, BLOCK = 128 };
enum { VM, LGKM, EXPORT, WAIT_STATES, GUARDS };

static unsigned long program_count = 96;

// In a pattern, V is one of v8 to v11, S one of s8 to s10, N a number below 4, and L a later line.
static const struct pattern {
    const char *targets, *text;
} patterns[] = {
    {ALL, "buffer_load_dword V, off, s[0:3], 0"},
    {ALL, "buffer_load_dword V, V, s[0:3], 0 offen"},
    {ALL, "buffer_load_dwordx2 v[8:9], off, s[0:3], S"},
    {ALL, "buffer_store_dwordx4 v[8:11], off, s[0:3], 0"},
    {ALL, ".rept 7; buffer_store_dword v0, off, s[0:3], 0; .endr"},
    {GFX9, "buffer_load_short_d16 V, off, s[0:3], 0"},
    {GFX9, "buffer_load_short_d16_hi V, off, s[0:3], 0"},
    {ALL, "s_load_dword S, s[4:5], 0"},
    {ALL, "ds_read_b32 V, v1"},
    {ALL, "ds_write_b32 v2, V"},
    {ALL, ".rept 7; ds_read_b32 v12, v2; .endr"},
    {GFX7_UP, "flat_load_dword V, v[4:5]"},
    {GFX7_UP, "flat_load_dword V, v[6:7]"},
    {GFX7_UP, "flat_load_dword V, v[14:15]"},
    {"600 700 803 900", "s_mov_b32 m0, 0x100; s_nop 0; ds_write_b32 v3, V gds; s_mov_b32 m0, -1"},
    {ALL, "s_barrier"},
    {ALL, "s_barrier; ds_read_b32 V, v1"},
    {ALL, "s_barrier; ds_write_b32 v1, V"},
    {ALL, "v_mov_b32 V, V"},
    {ALL, "v_or_b32 V, S, V"},
    {ALL, "v_rcp_f32 V, V"},
    {ALL, "v_readfirstlane_b32 S, V"},
    {ALL, "v_readlane_b32 S, V, S"},
    {ALL, "v_cmp_lt_u32 vcc, V, V"},
    {ALL, "v_cmpx_le_u32 vcc, 0, v0"},
    {ALL, "v_div_fmas_f32 V, V, V, V"},
    {ALL, "s_mov_b32 S, S"},
    {ALL, "s_not_b32 exec_lo, exec_lo"},
    {GFX8_UP, "v_mov_b32_dpp V, V row_shr:1"},
    {GFX9, "v_or_b32_sdwa V, V, V dst_sel:WORD_1 src0_sel:WORD_0 src1_sel:WORD_0"},
    {GFX9, "s_set_gpr_idx_on N, gpr_idx(SRC0); v_mov_b32 V, v8; s_set_gpr_idx_off; s_mov_b32 m0, -1"},
    {"600 700 803", "s_mov_b32 m0, N; v_movreld_b32 v8, V; s_mov_b32 m0, -1"},
    {CDNA2_UP, "v_mfma_f32_4x4x1f32 v[8:11], V, V, v[8:11]"},
    {CDNA2_UP, "v_mfma_f32_16x16x4f32 v[16:19], V, V, v[8:11]"},
    {CDNA2_UP, "v_mfma_f64_4x4x4f64 v[16:17], v[8:9], v[8:9], v[10:11]"},
    // The function's lines come from the patterns before this one.
    {ALL, "s_cbranch_scc1 L"},
    {ALL, "s_cbranch_vccz L"},
    {ALL, "s_branch L"},
    {ALL, "s_bitcmp1_b32 s6, N; s_cbranch_scc0 L"},
    {ALL, "s_lshr_b32 s6, s6, 1; s_bitcmp1_b32 s6, 0; s_cbranch_scc0 L"},
    {ALL, "s_lshr_b32 s7, s7, 1; s_cbranch_scc1 lineN"},
    {ALL, "s_lshr_b32 s7, s7, 1; s_cbranch_scc1 lineN"},
    {ALL, "s_swappc_b64 s[12:13], s[14:15]"},
};

enum { CONTROL_PATTERNS = 8 };

// Every other program is about lanes. M is one of three masks, and the last two patterns are branches.
static const char *const lane_patterns[] = {
    "buffer_load_dword V, off, s[0:3], 0",
    "buffer_load_dword V, off, s[0:3], 0",
    "ds_read_b32 V, v1",
    "v_mov_b32 V, V",
    "v_or_b32 V, V, V",
    "v_readlane_b32 S, V, N",
    "s_mov_b64 M, exec",
    "s_mov_b64 exec, M",
    "s_not_b64 exec, M",
    "s_wqm_b64 M, M",
    "s_and_b64 M, M, M",
    "s_or_b64 M, M, M",
    "s_xor_b64 exec, M, M",
    "s_andn2_b64 exec, M, exec",
    "s_and_saveexec_b64 M, M",
    "s_or_saveexec_b64 M, M",
    "s_andn2_saveexec_b64 M, M",
    "s_not_b32 exec_hi, exec_hi",
    "v_cmpx_lt_u32 vcc, N, v0",
    "s_mov_b64 exec, -1",
    "s_cbranch_execz L",
    "s_cbranch_execnz L",
};

static const char *const masks[] = {"exec", "vcc", "s[16:17]"};

struct program {
    const char *target;
    bool is_about_lanes;
    struct line {
        unsigned guards[GUARDS];
        char text[128];
    } lines[ALL_LINES];
};

static unsigned below(uint64_t *random, size_t limit) {
    return (unsigned)(next_random(random) % limit);
}

static const char *choose_pattern(const struct program *program, bool may_branch, uint64_t *random) {
    if (program->is_about_lanes)
        return lane_patterns[below(random, LENGTH(lane_patterns) - (may_branch ? 0 : 2))];
    const struct pattern *pattern;
    do
        pattern = &patterns[below(random, LENGTH(patterns) - (may_branch ? 0 : CONTROL_PATTERNS))];
    while (!memmem(pattern->targets, strlen(pattern->targets), program->target + 3, 3));
    return pattern->text;
}

static void write_line(struct program *program, unsigned index, uint64_t *random) {
    struct line *line = &program->lines[index];
    *line = (struct line){.guards[WAIT_STATES] = 24};
    FILE *out = fmemopen(line->text, sizeof line->text, "w");
    for (const char *next = choose_pattern(program, index < LINES, random); *next; next++) {
        bool is_alone = next[1] < 'A' && next[1] != '0';
        switch (is_alone ? *next : 0) {
        case 'V': fprintf(out, "v%u", 8 + below(random, 4)); break;
        case 'S': fprintf(out, "s%u", 8 + below(random, 3)); break;
        case 'M': fputs(masks[below(random, LENGTH(masks))], out); break;
        case 'N': fprintf(out, "%u", below(random, 4)); break;
        case 'L': fprintf(out, "line%u", index + 1 + below(random, min_u64(4, LINES - index))); break;
        default: fputc(*next, out);
        }
    }
    fclose(out);
}

static unsigned count_limit(const struct program *program, unsigned guard) {
    return guard == EXPORT ? 7 : guard == VM && program->target[3] == '9' ? 63 : 15;
}

static void print_line(const struct program *program, const struct line *line, FILE *out) {
    const unsigned *guards = line->guards;
    if (guards[VM] < count_limit(program, VM) || guards[LGKM] < count_limit(program, LGKM) ||
        guards[EXPORT] < count_limit(program, EXPORT))
        fprintf(out, "s_waitcnt vmcnt(%u) lgkmcnt(%u) expcnt(%u);", guards[VM], guards[LGKM], guards[EXPORT]);
    for (unsigned left = guards[WAIT_STATES]; left; left -= (unsigned)min_u64(left, 8))
        fprintf(out, "s_nop %u;", (unsigned)min_u64(left, 8) - 1);
    fprintf(out, "%s;", line->text);
}

// s6 is the workgroup's id, and s7 limits the loops. v1 and v2 are places in LDS, this wave's and the
// other's. As flat addresses, v[4:5] is LDS, v[6:7] is the code, and v[14:15] is each of those in half of the
// lanes.
static void print_program(const struct program *program, char text[MAX_CODE]) {
    FILE *out = fmemopen(text, MAX_CODE, "w");
    fputs(
        ".text; k: s_mov_b32 s6, s0; s_mov_b32 s7, 7; s_mov_b32 s0, 0; s_mov_b32 m0, -1; s_getpc_b64 s[4:5];"
        "here: s_add_u32 s14, s4, function - here; s_addc_u32 s15, s5, 0;"
        "v_lshlrev_b32 v1, 2, v0; v_xor_b32 v2, 256, v1; v_mov_b32 v4, v1; v_mov_b32 v5, 0x10000;"
        "v_mov_b32 v6, s4; v_mov_b32 v7, s5; s_lshl_b64 vcc, -1, 32; v_cndmask_b32 v14, v4, v6, vcc;"
        "v_cndmask_b32 v15, v5, v7, vcc; s_bfm_b64 s[16:17], 40, 2; s_bitcmp1_b32 s6, 3; s_cselect_b64 exec, "
        "s[16:17], exec;",
        out);
    for (unsigned i = 0; i < ALL_LINES; i++) {
        fprintf(out, "line%u: %s", i, i == LINES ? "s_endpgm; function:" : "");
        print_line(program, &program->lines[i], out);
    }
    fprintf(out,
            "s_setpc_b64 s[12:13]; .rodata; .p2align 6; .amdhsa_kernel k; .amdhsa_next_free_vgpr 20; %s;"
            ".amdhsa_next_free_sgpr 18; .amdhsa_group_segment_fixed_size 512; .end_amdhsa_kernel",
            memmem(CDNA2_UP, strlen(CDNA2_UP), program->target + 3, 3) ? ".amdhsa_accum_offset 20" : "");
    fclose(out);
}

struct judges {
    gcnsim_simulator *prover, *watcher;
    struct tracker tracker;
};

static const gcnsim_report *run(gcnsim_simulator *simulator, const struct program *program,
                                uint64_t max_steps, gcnsim_status *status) {
    char text[MAX_CODE];
    print_program(program, text);
    gcnsim_code_object *object = assemble_lines(program->target, text);
    gcnsim_launch_options options = {
        .dimensions = 1, .grid = {BLOCK * GROUPS}, .block = {BLOCK}, .threads = 1, .max_steps = max_steps};
    const gcnsim_report *report;
    *status = gcnsim_launch(simulator, gcnsim_kernel_at(object, 0), &options, &report, NULL);
    gcnsim_code_object_close(object);
    return report;
}

static bool is_proved(struct judges *judges, const struct program *program) {
    gcnsim_status status;
    run(judges->prover, program, 1, &status);
    assert_int_equal(status, GCNSIM_LIMIT);
    return !judges->tracker.watching;
}

// Searches for the weakest value of one guard with which the proofs hold.
static void weaken(struct judges *judges, struct program *program, unsigned *guard, unsigned weakest) {
    unsigned safe = *guard;
    *guard = weakest;
    if (is_proved(judges, program))
        return;
    // Most waits must stay strict, and most s_nops can go, so it counts up from zero.
    for (*guard = !safe; *guard != safe && is_proved(judges, program) == !safe;)
        ++*guard;
    *guard -= !safe;
}

static void weaken_all(struct judges *judges, struct program *program, uint64_t *random) {
    unsigned first = below(random, ALL_LINES);
    for (unsigned i = 0; i < ALL_LINES; i++) {
        struct line *line = &program->lines[(first + i * 5) % ALL_LINES], strict = *line;
        const unsigned none[GUARDS] = {count_limit(program, VM), count_limit(program, LGKM),
                                       count_limit(program, EXPORT), 0};
        memcpy(line->guards, none, sizeof none);
        if (is_proved(judges, program))
            continue;
        *line = strict;
        for (unsigned guard = 0; guard < GUARDS; guard++)
            weaken(judges, program, &line->guards[guard], none[guard]);
    }
}

static void proved_programs_have_no_findings(void **state) {
    (void)state;
    static const char *const targets[] = {"gfx600", "gfx700",        "gfx803", "gfx900",
                                          "gfx90a", "gfx900:xnack+", "gfx942", "gfx950"};
    struct judges judges = {checking_simulator(PROVING_CHECKS), checking_simulator(PROVING_CHECKS), {0}};
    assert_int_equal(add_tracker(judges.prover, &judges.tracker), GCNSIM_OK);
    for (size_t i = 0; i < judges.watcher->observer_count; i++)
        judges.watcher->observers[i].prove = NULL;
    unsigned long faulty_without_guards = 0;
    for (uint64_t seed = 0; seed < program_count; seed++) {
        uint64_t random = seed;
        struct program program = {.target = targets[seed / 2 % LENGTH(targets)], .is_about_lanes = seed % 2};
        for (unsigned i = 0; i < ALL_LINES; i++)
            write_line(&program, i, &random);
        assert_true(is_proved(&judges, &program));
        weaken_all(&judges, &program, &random);
        assert_true(is_proved(&judges, &program));
        gcnsim_status status;
        const gcnsim_report *report = run(judges.watcher, &program, 0, &status);
        if (status != GCNSIM_OK || report->finding_count) {
            char text[MAX_CODE];
            print_program(&program, text);
            fprintf(stderr, "%s\n", text);
            fail_msg("program %u, %s: %s", (unsigned)seed, program.target, report->findings[0].message);
        }
        for (struct line *line = program.lines; line < program.lines + ALL_LINES; line++)
            for (unsigned guard = 0; guard < GUARDS; guard++)
                line->guards[guard] = guard == WAIT_STATES ? 0 : count_limit(&program, guard);
        run(judges.watcher, &program, 0, &status);
        faulty_without_guards += status == GCNSIM_FINDINGS;
    }
    assert_true(faulty_without_guards > program_count / 2);
    gcnsim_simulator_destroy(judges.prover);
    gcnsim_simulator_destroy(judges.watcher);
}

int main(int count, char **arguments) {
    if (count > 1)
        program_count = strtoul(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {cmocka_unit_test(proved_programs_have_no_findings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
