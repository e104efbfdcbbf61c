// The numbers are from the tables of required wait states in AMD's manuals for Vega and CDNA 1 to 4.
// Those for gfx6 to gfx8, the warnings, and gfx90a's MFMAs on other types than f64 are LLVM's.
#include "checked_run.h"

#define SET_S8 "v_readfirstlane_b32 s8, v3"
#define SET_VCC "v_cmp_eq_u32 vcc, v2, v2"
#define SET_EXEC "v_cmpx_eq_u32 vcc, v2, v2"
#define SET_V8 "v_mov_b32 v8, 0"
#define SET_M0 "s_mov_b32 m0, 0"
#define SET_MODE "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0"
#define GET_MODE "s_getreg_b32 s8, hwreg(HW_REG_MODE)"
#define DPP "v_mov_b32_dpp v20, v8 row_shr:1"
#define USE_V8 "v_add_f32 v20, v8, v8"
#define STORE_V8 "buffer_store_dword v8, off, s[0:3], 0"
#define WIDE_STORE "buffer_store_dwordx4 v[8:11], off, s[0:3], 0"
#define HIGH_WORD "v_mov_b32_sdwa v8, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD"
#define DOT "v_dot4_i32_i8 v8, v2, v2, v3"
#define BEFORE_CDNA3 "803 900 908 90a"

// MFMAs by result, A and C. The first three take 2, 8 and 16 passes everywhere.
#define PASSES_2(d, a, c) "v_mfma_f32_4x4x4f16 " d ", " a ", v[2:3], " c
#define PASSES_8(d, a, c) "v_mfma_f32_16x16x4f16 " d ", " a ", v[2:3], " c
#define PASSES_16(d, a, c) "v_mfma_f32_32x32x4f16 " d ", " a ", v[2:3], " c
#define A_2 PASSES_2("a[0:3]", "v[2:3]", "a[32:35]")
#define A_8 PASSES_8("a[0:15]", "v[2:3]", "a[32:47]")
#define A_16 PASSES_16("a[0:31]", "v[2:3]", "a[32:63]")
#define A_16X16 "v_mfma_f32_16x16x16f16 a[0:3], v[2:3], v[2:3], a[32:35]" // 8 passes, and 4 from gfx942
#define A_32X32 "v_mfma_f32_32x32x8f16 a[0:15], v[2:3], v[2:3], a[32:47]" // 16, and 8
#define SGEMM_2 "v_mfma_f32_4x4x1f32 a[0:3], v2, v2, a[32:35]"
#define SGEMM_8 "v_mfma_f32_16x16x4f32 a[0:3], v2, v2, a[32:35]"
#define SGEMM_16 "v_mfma_f32_32x32x2f32 a[0:15], v2, v2, a[32:47]"
#define DGEMM_4X4 "v_mfma_f64_4x4x4f64 a[0:1], v[2:3], v[2:3], a[0:1]"
#define DGEMM_16X16 "v_mfma_f64_16x16x4f64 a[0:7], v[2:3], v[2:3], a[0:7]"
#define F8F6F4(a, formats) "v_mfma_f32_16x16x128_f8f6f4 a[0:3], " a ", " a ", 0 " formats
#define SPARSE "v_smfmac_f32_16x16x32_f16 v[8:11], v[2:3], v[12:15], v16"
#define READ_A0 "v_accvgpr_read_b32 v20, a0"
#define WRITE_A0 "v_accvgpr_write_b32 a0, v2"
#define WRITE_C "v_accvgpr_write_b32 a32, v2"
#define STORE_A0 "buffer_store_dword a0, off, s[0:3], 0"
#define AS_A PASSES_2("a[64:67]", "a[0:1]", "a[64:67]")
#define AS_C PASSES_2("a[64:67]", "v[2:3]", "a[0:3]")
#define AS_PART_OF_C PASSES_16("a[64:95]", "v[2:3]", "a[0:31]")
#define AS_SGEMM_C "v_mfma_f32_4x4x1f32 a[64:67], v2, v2, a[0:3]"
#define AS_DGEMM_C "v_mfma_f64_16x16x4f64 a[64:71], v[2:3], v[2:3], a[0:7]"

struct pair {
    const char *targets, *first, *second;
    int wait_states;
};

static const struct pair errors[] = {
    {ALL, SET_MODE, GET_MODE, 2},
    {ALL, SET_MODE, "s_getreg_b32 s8, hwreg(HW_REG_HW_ID)", 0},
    {"600 700", SET_MODE, SET_MODE, 1},
    {GFX8_UP, SET_MODE, SET_MODE, 2},
    {ALL, "s_setvskip 0, 0", GET_MODE, 2},
    {ALL, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1", SET_V8, 2},
    {ALL, SET_MODE, SET_V8, 0},
    {ALL, SET_VCC, "v_mov_b32 v8, src_vccz", 5},
    {ALL, SET_EXEC, "v_mov_b32 v8, src_execz", 5},
    {ALL, SET_VCC, "s_cbranch_vccz 0", 0},
    {ALL, SET_S8, "v_readlane_b32 s9, v2, s8", 4},
    {ALL, SET_S8, "v_writelane_b32 v8, 0, s8", 4},
    {ALL, "s_mov_b32 s8, 0", "v_readlane_b32 s9, v2, s8", 0},
    {ALL, SET_VCC, "v_div_fmas_f32 v8, v2, v2, v2", 4},
    {ALL, "v_div_scale_f32 v9, vcc, v2, v2, v2", "v_div_fmas_f64 v[10:11], v[2:3], v[2:3], v[2:3]", 4},
    {ALL, "v_div_scale_f32 v9, s[8:9], v2, v2, v2", "v_div_fmas_f32 v8, v2, v2, v2", 0},
    {GFX8_UP, SET_S8, "buffer_load_dword v8, off, s[0:3], s8", 5},
    {"600 700", SET_S8, "buffer_load_dword v8, off, s[0:3], s8", 0},
    {GFX9, "v_readfirstlane_b32 s1, v1", "global_load_dword v8, v2, s[0:1]", 5},
    {ALL, SET_EXEC, STORE_V8, 0},
    {"600", SET_S8, "s_load_dword s9, s[0:1], s8", 4},
    {GFX7_UP, SET_S8, "s_load_dword s9, s[0:1], s8", 0},
    {ALL, SET_S8, "s_mov_b32 s9, s8", 0},

    {"803 900 908", "s_mov_b32 m0, 0x100", "ds_write_b32 v2, v8 gds", 1},
    {"600 700", "s_mov_b32 m0, 0x100", "ds_write_b32 v2, v8 gds", 0},
    {GFX8_UP, SET_M0, "s_ttracedata", 1},
    {ALL, "s_mov_b32 m0, -1", "ds_write_b32 v2, v8", 0},
    {GFX9, SET_M0, "s_movrels_b32 s9, s8", 1},
    {"803", SET_M0, "s_movrels_b32 s9, s8", 0},
    {GFX9, SET_M0, "ds_read_addtid_b32 v8", 1},
    {"900", SET_M0, "buffer_store_lds_dword s[0:3], 0 lds", 1},
    {CDNA3_UP, SET_M0, "global_load_lds_dword v[0:1], off", 1},
    {"900", SET_M0, "v_interp_p1_f32 v8, v2, attr0.x", 1},
    {"900", SET_M0, "v_mov_b32 v8, lds_direct", 1},

    {GFX8_UP, SET_V8, DPP, 2},
    {GFX8_UP, "v_mov_b32 v20, 0", DPP, 0},
    {GFX8_UP, SET_V8, "v_add_f32_dpp v20, v2, v8 row_shr:1", 0},
    {GFX8_UP, SET_EXEC, DPP, 5},
    {GFX8_UP, "s_mov_b64 exec, -1", DPP, 0},
    {"600", WIDE_STORE, SET_V8, 0},
    {"700 " BEFORE_CDNA3, WIDE_STORE, SET_V8, 1},
    {CDNA3_UP, WIDE_STORE, SET_V8, 2},
    {"900", "global_atomic_cmpswap_x2 v[0:1], v[8:11], off", SET_V8, 1},
    {"600 700 " BEFORE_CDNA3, "buffer_store_dwordx4 v[8:11], off, s[0:3], s8", SET_V8, 0},
    {"803", "image_store v[8:11], v[12:13], s[24:31] dmask:0xf unorm r128", SET_V8, 1},
    {"803 900", "image_store v[8:11], v[12:13], s[24:31] dmask:0xf unorm", SET_V8, 0},
    {ALL, "buffer_store_dwordx2 v[8:9], off, s[0:3], 0", SET_V8, 0},

    // New in CDNA 3 and 4.
    {CDNA3_UP, SET_S8, "v_mov_b32 v8, s8", 2},
    {BEFORE_CDNA3, SET_S8, "v_mov_b32 v8, s8", 0},
    {GFX9, SET_VCC, "v_addc_co_u32 v8, vcc, v2, v2, vcc", 0},
    {CDNA3_UP, SET_EXEC, "v_mov_b32 v8, exec_lo", 2},
    {CDNA3_UP, SET_EXEC, SET_S8, 4},
    {BEFORE_CDNA3, SET_EXEC, SET_S8, 0},
    {GFX9, SET_EXEC, SET_V8, 0},
    {CDNA3_UP, SET_V8, "v_readlane_b32 s8, v8, 0", 1},
    {BEFORE_CDNA3, SET_V8, "v_readlane_b32 s8, v8, 0", 0},
    {CDNA3_UP, HIGH_WORD, USE_V8, 1},
    {BEFORE_CDNA3, HIGH_WORD, USE_V8, 0},
    {CDNA3_UP, HIGH_WORD, "v_mov_b32_sdwa v8, v2 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE", 1},
    {CDNA3_UP, "v_mov_b32_sdwa v8, v2 src0_sel:WORD_1", USE_V8, 0},
    {CDNA3_UP, "v_fma_f16 v8, v2, v2, v2 op_sel:[0,0,0,1]", USE_V8, 1},
    {CDNA3_UP, "v_fma_f16 v8, v2, v2, v2 op_sel:[1,1,1,0]", USE_V8, 0},
    {CDNA3_UP, "v_cvt_sr_fp8_f32 v8, v2, v2 op_sel:[0,0,1,0]", USE_V8, 1},
    {CDNA3_UP, "v_rcp_f32 v8, v2", USE_V8, 1},
    {CDNA3_UP, "v_rcp_f32 v8, v2", "v_sqrt_f32 v9, v8", 0},
    {BEFORE_CDNA3, "v_rcp_f32 v8, v2", USE_V8, 0},
    {"950", SET_V8, "v_permlane16_swap_b32 v8, v9", 2},
    {"950", SET_EXEC, "v_permlane32_swap_b32 v8, v9", 4},

    {CDNA2_UP, DOT, USE_V8, 3},
    {CDNA2_UP, DOT, SET_V8, 3},
    {CDNA2_UP, DOT, STORE_V8, 3},
    {CDNA2_UP, DOT, "v_dot4_i32_i8 v8, v2, v2, v8", 0},
    {CDNA2_UP, DOT, "v_dot4_i32_i8 v9, v8, v2, v3", 3},
    {CDNA2_UP, DOT, "v_dot4_u32_u8 v9, v2, v2, v8", 3},
    {"906 908", DOT, USE_V8, 0},

    {"908 " CDNA2_UP, "v_mov_b32 v2, 0", A_2, 2},
    {"908 " CDNA2_UP, SET_EXEC, A_2, 4},
    {"908 " CDNA2_UP, A_8, PASSES_8("a[64:79]", "v[2:3]", "a[0:15]"), 0},
    {"908", "v_mov_b32 v2, 0", WRITE_A0, 2},
    {"908", SET_EXEC, WRITE_A0, 4},
    {"908", A_16, AS_C, 2},
    {"908", A_16, AS_A, 4},
    {"908", A_2, READ_A0, 4},
    {"908", A_8, READ_A0, 10},
    {"908", A_16, READ_A0, 18},
    {"908", A_2, WRITE_A0, 1},
    {"908", A_8, WRITE_A0, 7},
    {"908", A_16, WRITE_A0, 15},
    {"908", A_2, WRITE_C, 0},
    {"908", A_8, WRITE_C, 5},
    {"908", A_16, WRITE_C, 13},
    {"908", WRITE_A0, AS_C, 1},
    {"908", WRITE_A0, AS_A, 3},
    {"908", WRITE_A0, READ_A0, 3},
    {CDNA2_UP, WRITE_A0, READ_A0, 0},
    {CDNA2_UP, WRITE_A0, AS_C, 2},

    {CDNA2_UP, A_2, WRITE_C, 1},
    {CDNA3_UP, A_16X16, WRITE_C, 3},
    {CDNA2_UP, A_8, WRITE_C, 7},
    {CDNA2_UP, A_16, WRITE_C, 15},
    {"90a", A_2, AS_C, 0},
    {CDNA3_UP, A_2, AS_C, 2},
    {"90a", A_2, AS_PART_OF_C, 2},
    {"942", A_2, AS_PART_OF_C, 3},
    {"950", A_2, AS_PART_OF_C, 4},
    {"90a", A_16, AS_C, 16},
    {"942", A_16, AS_C, 17},
    {"950", A_16, AS_C, 18},
    {CDNA2_UP, A_2, AS_DGEMM_C, 3},
    {"90a 942", A_8, AS_DGEMM_C, 9},
    {CDNA2_UP, A_2, READ_A0, 5},
    {"90a 942", A_8, READ_A0, 11},
    {"90a 942", A_16, WRITE_A0, 19},
    {"90a 942", A_8, AS_A, 11},
    {"90a 942", A_16, STORE_A0, 19},
    {"950", A_8, READ_A0, 12},
    {"950", A_8, AS_A, 12},
    {"950", A_16, STORE_A0, 20},
    {"90a", A_16X16, READ_A0, 11},
    {"942", A_16X16, READ_A0, 7},
    {"950", A_16X16, READ_A0, 8},
    {"90a", A_32X32, READ_A0, 19},
    {"942", A_32X32, READ_A0, 11},
    {"950", F8F6F4("v[8:15]", ""), READ_A0, 12},
    {"950", F8F6F4("v[8:11]", "cbsz:4 blgp:4"), READ_A0, 8},
    {"942", SPARSE, USE_V8, 7},
    {CDNA3_UP, SPARSE, SPARSE, 0},
    {"942", SPARSE, "v_smfmac_f32_16x16x32_f16 v[20:23], v[2:3], v[12:15], v8", 7},

    {"90a", SGEMM_8, READ_A0, 11},
    {CDNA3_UP, SGEMM_2, READ_A0, 4},
    {CDNA3_UP, SGEMM_8, AS_A, 10},
    {CDNA3_UP, SGEMM_16, STORE_A0, 18},
    {CDNA3_UP, SGEMM_16, AS_SGEMM_C, 16},
    {CDNA3_UP, SGEMM_2, AS_SGEMM_C, 2},
    {CDNA3_UP, SGEMM_8, AS_C, 0},
    {CDNA3_UP, SGEMM_16, WRITE_C, 0},

    {CDNA2_UP, DGEMM_4X4, DGEMM_4X4, 4},
    {CDNA2_UP, DGEMM_16X16, DGEMM_16X16, 0},
    {CDNA2_UP, DGEMM_4X4, DGEMM_16X16, 4},
    {"90a 942", DGEMM_16X16, DGEMM_4X4, 9},
    {"950", DGEMM_16X16, DGEMM_4X4, 17},
    {CDNA2_UP, DGEMM_16X16, AS_C, 0},
    {CDNA2_UP, DGEMM_4X4, AS_A, 6},
    {CDNA2_UP, DGEMM_4X4, WRITE_A0, 6},
    {CDNA2_UP, DGEMM_4X4, STORE_A0, 9},
    {"90a 942", DGEMM_16X16, READ_A0, 11},
    {"950", DGEMM_16X16, READ_A0, 19},
    {CDNA2_UP, DGEMM_16X16, STORE_A0, 18},
};

static const struct pair warnings[] = {
    {CDNA3_UP, "buffer_store_dwordx4 v[8:11], off, s[0:3], s8", SET_V8, 1},
    {GFX9, SET_M0, "buffer_load_dword off, s[0:3], 0 lds", 1},
    {"908 " CDNA2_UP, SET_EXEC "; s_mov_b64 exec, -1", A_2, 3},
    {GFX8_UP, SET_EXEC "; s_mov_b64 exec, -1", DPP, 4},
    {"600", "s_mov_b32 s2, 64", "s_buffer_load_dword s8, s[0:3], 0", 4},
    {CDNA3_UP, SET_VCC, "v_cndmask_b32 v8, v2, v3, vcc", 2},
    {BEFORE_CDNA3, SET_VCC, "v_cndmask_b32 v8, v2, v3, vcc", 0},
    {"908", "v_accvgpr_read_b32 v8, a0", STORE_V8, 2},
    {"908", SET_V8 ";" READ_A0, STORE_V8, 1},
    {"90a", SET_V8 ";" DGEMM_4X4, STORE_V8, 1},
    {CDNA3_UP, SET_V8 ";" DGEMM_4X4, STORE_V8, 0},
    {CDNA2_UP, DGEMM_4X4, "v_fma_f64 v[8:9], v[2:3], v[2:3], v[2:3]", 2},
};

static struct checked_run run_padded(const char *target, const struct pair *pair, int wait_states) {
    char code[MAX_CODE];
    int length = snprintf(code, sizeof code, "%s;", pair->first);
    for (; wait_states > 0; wait_states -= 8)
        length += snprintf(code + length, sizeof code - (size_t)length, "s_nop %d;",
                           wait_states > 8 ? 7 : wait_states - 1);
    snprintf(code + length, sizeof code - (size_t)length, "%s", pair->second);
    return run_wave("hazard", target, code);
}

static void check_pairs(const struct pair *pairs, size_t count, gcnsim_severity severity) {
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        char code[256], phrase[32];
        snprintf(code, sizeof code, "%s; %s", pair->first, pair->second);
        snprintf(phrase, sizeof phrase, "%d wait state", pair->wait_states);
        FOR_EACH_TARGET (target, pair->targets) {
            struct checked_run run = run_padded(target, pair, pair->wait_states);
            assert_clean(&run, target, code);
            if (!pair->wait_states)
                continue;
            run = run_padded(target, pair, pair->wait_states - 1);
            assert_one_finding(&run, severity, "1 wait state is missing", target, code);
            run = run_padded(target, pair, 0);
            assert_one_finding(&run, severity, phrase, target, code);
        }
    }
}

static void each_pair_needs_exactly_its_wait_states(void **state) {
    (void)state;
    check_pairs(errors, LENGTH(errors), GCNSIM_SEVERITY_ERROR);
}

static void what_only_llvm_pads_is_a_warning(void **state) {
    (void)state;
    check_pairs(warnings, LENGTH(warnings), GCNSIM_SEVERITY_WARNING);
}

static void expect(const char *target, const char *code, const char *phrase) {
    struct checked_run run = run_wave("hazard", target, code);
    if (phrase)
        assert_one_finding(&run, GCNSIM_SEVERITY_ERROR, phrase, target, code);
    else
        assert_clean(&run, target, code);
}

static void wait_states_count_along_the_executed_path(void **state) {
    (void)state;
    expect("gfx900", SET_V8 "; s_mov_b32 s8, 0; v_nop;" DPP, NULL);
    expect("gfx900", SET_V8 "; s_cbranch_scc0 on; s_nop 7; on:" DPP,
           "1 wait state is missing after 'v_mov_b32_e32 v8, 0'");
    expect("gfx900", SET_V8 "; s_cbranch_scc1 on; s_nop 7; on:" DPP, NULL);
    expect("gfx900", "again:" DPP "; s_xor_b32 s8, s8, 1;" SET_V8 "; s_cbranch_scc1 again",
           "put s_nop 0 first");
    expect("gfx900", SET_V8 "; s_call_b64 s[30:31], f; f:" DPP, NULL);
}

static void the_message_gives_the_nops(void **state) {
    (void)state;
    expect("gfx942", A_16 ";" READ_A0 ";" READ_A0, "put s_nop 15 and s_nop 2 first");
    expect("gfx942", A_16 "; s_nop 15; s_nop 2;" READ_A0, NULL);
    expect("gfx700", SET_VCC "; s_nop 8; v_div_fmas_f32 v8, v2, v2, v2", "put s_nop 2 first"); // 3 bits count
}

static void only_the_last_mfma_of_a_chain_counts(void **state) {
    (void)state;
    expect("gfx942", SGEMM_16 "; v_mfma_f32_32x32x8f16 a[0:15], v[2:3], v[2:3], a[0:15]; s_nop 10;" READ_A0,
           NULL);
}

static void with_xnack_a_clause_keeps_its_sources(void **state) {
    (void)state;
#define CLAUSE(between) "s_load_dword s8, s[0:1], 0;" between "s_load_dwordx2 s[0:1], s[0:1], 0"
    expect("gfx900:xnack+", CLAUSE(""), "XNACK");
    expect("gfx900:xnack+", CLAUSE("s_nop 0;"), NULL);
    expect("gfx900:xnack+", "global_load_dword v8, v[0:1], off; global_load_dword v0, v2, s[0:1]", "XNACK");
    expect("gfx900:xnack-", CLAUSE(""), NULL);
    expect("gfx900", CLAUSE(""), NULL);
}

static void only_a_later_write_of_all_of_exec_replaces_it(void **state) {
    (void)state;
    expect("gfx942", "s_mov_b64 exec, -1;" SET_EXEC ";" A_2, "4 wait states");
    expect("gfx942", SET_EXEC "; s_mov_b32 exec_lo, -1;" A_2, "3 wait states");
}

// Suppression files have these names.
static void each_rule_has_its_name(void **state) {
    (void)state;
    static const struct {
        const char *code, *rule;
    } cases[] = {
        {SET_V8 ";" DPP, "vgpr-then-dpp"},
        {SET_S8 "; v_mov_b32 v8, s8", "sgpr-then-valu"},
        {SET_VCC "; v_cndmask_b32 v8, v2, v2, vcc", "mask-then-cndmask"},
        {SET_M0 "; buffer_load_dword off, s[0:3], 0 lds", "m0-then-lds-load"},
        {SET_M0 "; s_movrels_b32 s9, s8", "m0-then-address"},
        {SET_EXEC ";" A_2, "exec-then-mfma"},
        {SET_EXEC "; s_mov_b64 exec, -1;" A_2, "exec-replaced"},
        {A_2 ";" READ_A0, "mfma-then-valu"},
        {DGEMM_4X4 ";" READ_A0, "mfma-then-valu"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct checked_run run = run_wave("hazard", "gfx942", cases[i].code);
        assert_int_equal(run.count, 1);
        assert_string_equal(run.findings[0].rule, cases[i].rule);
    }
}

static void places_that_need_the_same_nop_are_one_finding(void **state) {
    (void)state;
    struct checked_run run =
        run_wave("hazard", "gfx900", SET_V8 ";" DPP ";" SET_V8 ";" DPP ";" SET_V8 "; v_nop;" DPP);
    assert_int_equal(run.count, 2);
    assert_int_equal(run.findings[0].place_count, 2);
    assert_non_null(strstr(run.findings[0].message, "put s_nop 1 first"));
    assert_non_null(strstr(run.findings[1].message, "put s_nop 0 first"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pair_needs_exactly_its_wait_states),
        cmocka_unit_test(what_only_llvm_pads_is_a_warning),
        cmocka_unit_test(wait_states_count_along_the_executed_path),
        cmocka_unit_test(the_message_gives_the_nops),
        cmocka_unit_test(only_the_last_mfma_of_a_chain_counts),
        cmocka_unit_test(with_xnack_a_clause_keeps_its_sources),
        cmocka_unit_test(only_a_later_write_of_all_of_exec_replaces_it),
        cmocka_unit_test(each_rule_has_its_name),
        cmocka_unit_test(places_that_need_the_same_nop_are_one_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
