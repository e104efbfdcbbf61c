// The waits are those that "Data Dependency Resolution" in AMD's manuals calls for.
#include "checked_run.h"

#define LOAD(v) "buffer_load_dword " v ", off, s[0:3], 0;"
#define STORE(v) "buffer_store_dword " v ", off, s[0:3], 0;"
#define LDS_READ(v) "ds_read_b32 " v ", v2;"
#define SCALAR_LOAD(s) "s_load_dword " s ", s[0:1], 0;"
#define FLAT_GLOBAL(v) "flat_load_dword " v ", v[0:1];"
#define FLAT_LDS(v) "flat_load_dword " v ", v[4:5];"
#define USE_V8 "v_mov_b32 v20, v8"
#define SET_V8 "v_mov_b32 v8, 0"
#define LOW_LANES "s_lshr_b64 exec, -1, 32;"
#define HIGH_LANES "s_lshl_b64 exec, -1, 32;"
#define GDS_WRITE "s_mov_b32 m0, 0x100; s_nop 0; ds_write_b32 v2, v8 gds;"
#define TO_LDS "s_mov_b32 m0, 0; s_nop 0; buffer_load_dword off, s[0:3], 0 lds;"
#define EXPORT(target, v) "exp " target " " v ", off, off, off;"
#define SAMPLE "image_sample_lz v8, v12, s[24:31], s[16:19] dmask:1;"
#define WITH_GDS "600 700 803 900 908"

struct wait_case {
    const char *targets, *before, *use;
    const char *wait; // the weakest that will do, or NULL if none is needed
};

static const struct wait_case cases[] = {
    // Vector memory is one queue, stores and atomics included.
    {ALL, LOAD("v8"), USE_V8, "vmcnt(0)"},
    {ALL, LOAD("v8"), SET_V8, "vmcnt(0)"},
    {ALL, LOAD("v8"), "v_mov_b32 v20, v9", NULL},
    {ALL, LOAD("v8") LOAD("v9") LOAD("v10"), USE_V8, "vmcnt(2)"},
    {ALL, LOAD("v8") STORE("v9"), USE_V8, "vmcnt(1)"},
    {ALL, LOAD("v8") LOAD("v9") LOAD("v10"), "v_or_b32 v20, v8, v9", "vmcnt(1)"},
    {ALL, LOAD("v8") "s_waitcnt lgkmcnt(0) expcnt(0);", USE_V8, "vmcnt(0)"},
    {ALL, LOAD("v8"), LOAD("v8"), NULL},
    {ALL, LOAD("v8"), STORE("v8"), "vmcnt(0)"},
    {ALL, LOAD("v8"), LDS_READ("v8"), "vmcnt(0)"},
    {ALL, "buffer_load_dwordx4 v[6:9], off, s[0:3], 0;", USE_V8, "vmcnt(0)"},
    {WITH_GDS, "buffer_atomic_add v8, off, s[0:3], 0 glc;", USE_V8, "vmcnt(0)"},
    {CDNA3_UP, "global_atomic_add v8, v[0:1], v9, off sc0;", USE_V8, "vmcnt(0)"},
    {ALL, "buffer_atomic_add v8, off, s[0:3], 0;", USE_V8, NULL},
    {ALL, LOAD("v8") "s_barrier;", USE_V8, "vmcnt(0)"},
    {CDNA2_UP, LOAD("a8"), "v_accvgpr_read_b32 v20, a8", "vmcnt(0)"},
    {CDNA2_UP, LOAD("a8"), USE_V8, NULL},
    {ALL, LOAD("v136"), USE_V8, NULL},

    // LDS keeps its order; scalar loads do not.
    {ALL, LDS_READ("v8"), USE_V8, "lgkmcnt(0)"},
    {ALL, LDS_READ("v8") "ds_write_b32 v2, v9;", USE_V8, "lgkmcnt(1)"},
    {ALL, LDS_READ("v8") SCALAR_LOAD("s8"), USE_V8, "lgkmcnt(0)"},
    {ALL, SCALAR_LOAD("s8") LDS_READ("v8") LDS_READ("v9"), USE_V8, "lgkmcnt(1)"},
    {ALL, LDS_READ("v8"), LDS_READ("v8"), NULL},
    {ALL, "ds_swizzle_b32 v8, v2;", USE_V8, "lgkmcnt(0)"},
    {ALL, SCALAR_LOAD("s8") SCALAR_LOAD("s9"), "s_mov_b32 s20, s8", "lgkmcnt(0)"},
    {ALL, SCALAR_LOAD("s8") LDS_READ("v8"), "v_mov_b32 v20, s8", "lgkmcnt(0)"},
    {ALL, SCALAR_LOAD("s8"), SCALAR_LOAD("s8"), "lgkmcnt(0)"},
    {ALL, "s_load_dwordx2 vcc, s[0:1], 0;", "v_cndmask_b32 v20, v0, v1, vcc", "lgkmcnt(0)"},
    {ALL, "s_memtime s[8:9];", "s_mov_b32 s20, s9", "lgkmcnt(0)"},
    {ALL, SCALAR_LOAD("s9") "s_mov_b32 m0, 1; s_nop 0;", "s_movrels_b32 s20, s8", "lgkmcnt(0)"},
    {ALL, LOAD("v8") LOAD("v9") SCALAR_LOAD("s8"), "v_or_b32 v20, s8, v8", "vmcnt(1) lgkmcnt(0)"},

    // A flat instruction is as late as the memory that it goes to.
    {GFX7_UP, FLAT_GLOBAL("v8") "s_waitcnt lgkmcnt(0);", USE_V8, "vmcnt(0)"},
    {GFX7_UP, FLAT_GLOBAL("v8") FLAT_GLOBAL("v9"), USE_V8, "vmcnt(1)"},
    {GFX7_UP, FLAT_LDS("v8") "s_waitcnt vmcnt(0);", USE_V8, "lgkmcnt(0)"},
    {GFX7_UP, FLAT_GLOBAL("v8") FLAT_LDS("v9"), USE_V8, "vmcnt(0)"},
    {GFX7_UP, LDS_READ("v8") FLAT_GLOBAL("v9"), USE_V8, "lgkmcnt(0)"},
    {GFX7_UP, FLAT_GLOBAL("v8"), FLAT_LDS("v8"), "vmcnt(0)"},
    {GFX7_UP, LOW_LANES "v_mov_b32 v4, v0; v_mov_b32 v5, v1; s_mov_b64 exec, -1;" FLAT_LDS("v8"), USE_V8,
     "vmcnt(0) lgkmcnt(0)"},

    // Lanes and halves.
    {ALL, LOW_LANES LOAD("v8") HIGH_LANES, SET_V8, NULL},
    {ALL, LOW_LANES LOAD("v8") HIGH_LANES, "v_readlane_b32 s20, v8, 31", "vmcnt(0)"},
    {ALL, LOW_LANES LOAD("v8"), "v_readlane_b32 s20, v8, 32", NULL},
    {ALL, HIGH_LANES LOAD("v8") "s_mov_b64 exec, -1;", "v_readfirstlane_b32 s20, v8", NULL},
    {ALL, LOAD("v8") "s_mov_b64 exec, 0;" LOAD("v9") "s_mov_b64 exec, -1;", USE_V8, "vmcnt(1)"},
    {"900", "buffer_load_short_d16_hi v8, off, s[0:3], 0;", "ds_read_u16_d16 v8, v2", NULL},
    {"942", "buffer_load_short_d16_hi v8, off, s[0:3], 0;", "ds_read_u16_d16 v8, v2", "vmcnt(0)"}, // SRAM ECC
    {"900", "ds_read_u16_d16_hi v8, v2;", "v_add_f16 v20, v8, v8", NULL},
    {"900", "ds_read_u16_d16_hi v8, v2;", "v_pk_add_f16 v20, v8, v8", "lgkmcnt(0)"},
    {"900", "ds_read_u16_d16_hi v8, v2;", "v_mov_b32_sdwa v20, v8 src0_sel:BYTE_2", "lgkmcnt(0)"},
    {"900", "ds_read_u16_d16 v8, v2;", "v_mov_b32_sdwa v20, v8 src0_sel:WORD_1", NULL},
    {"900", "ds_read_u16_d16 v8, v2;", "buffer_store_short_d16_hi v8, off, s[0:3], 0", NULL},
    {"900", "ds_read_u16_d16 v8, v2;", "buffer_store_short v8, off, s[0:3], 0", "lgkmcnt(0)"},

    // What reads its registers late.
    {"600", STORE("v8"), SET_V8, "expcnt(0)"},
    {"600", STORE("v8") STORE("v9"), SET_V8, "expcnt(1)"},
    {"600", STORE("v8") "s_waitcnt vmcnt(0);", SET_V8, NULL},
    {"600", STORE("v8"), USE_V8, NULL},
    {GFX7_UP, STORE("v8"), SET_V8, NULL},
    {WITH_GDS, GDS_WRITE, SET_V8, "expcnt(0)"},
    {WITH_GDS, GDS_WRITE, "s_mov_b64 exec, 1", "expcnt(0)"},
    {WITH_GDS, LDS_READ("v10") GDS_WRITE, "v_mov_b32 v20, v10", "lgkmcnt(0)"},

    {WITH_GDS, EXPORT("mrt0", "v8"), SET_V8, "expcnt(0)"},
    {WITH_GDS, EXPORT("mrt0", "v8"), "s_mov_b64 exec, 1", "expcnt(0)"},
    {WITH_GDS, EXPORT("mrt0", "v8"), USE_V8, NULL},
    {WITH_GDS, EXPORT("param0", "v8") EXPORT("param1", "v9"), SET_V8, "expcnt(1)"},
    {WITH_GDS, EXPORT("param0", "v8") EXPORT("pos0", "v9"), SET_V8, "expcnt(0)"},

    // Images are in order with the rest of vector memory.
    {WITH_GDS, SAMPLE LOAD("v9"), USE_V8, "vmcnt(1)"},
    {WITH_GDS, SAMPLE, LOAD("v8"), NULL},
    {WITH_GDS, LOAD("v12"), SAMPLE, "vmcnt(0)"},

    // Loads into LDS.
    {ALL, TO_LDS "s_mov_b32 m0, -1;" LOAD("v9"), LDS_READ("v8"), "vmcnt(1)"},
    {ALL, TO_LDS "s_mov_b32 m0, -1;", "ds_write_b32 v2, v8", "vmcnt(0)"},
    {ALL, TO_LDS "s_mov_b32 m0, -1;", "ds_read_b32 v8, v2 offset:256", NULL},
    {CDNA3_UP, "s_mov_b32 m0, 0; s_nop 0; global_load_lds_dword v[0:1], off;", LDS_READ("v8"), "vmcnt(0)"},

    // Across a call.
    {GFX9, "s_branch main; callee:;" LOAD("v8") "s_setpc_b64 s[30:31]; main: s_call_b64 s[30:31], callee;",
     USE_V8, "vmcnt(0)"},
};

static struct checked_run run_with_wait(const char *target, const struct wait_case *test, const char *wait) {
    char code[MAX_CODE];
    snprintf(code, sizeof code, "%s %s %s; %s", test->before, wait ? "s_waitcnt" : "", wait ? wait : "",
             test->use);
    return run_wave("waitcnt", target, code);
}

// The check must ask for the wait, be content with it, and refuse it with any count raised by one.
static void check_case(const char *target, const struct wait_case *test) {
    struct checked_run run = run_with_wait(target, test, NULL);
    if (test->wait) {
        char text[64];
        snprintf(text, sizeof text, "put s_waitcnt %s first", test->wait);
        assert_one_finding(&run, GCNSIM_SEVERITY_ERROR, text, target, test->before);
        for (const char *count = test->wait; (count = strchr(count, ')')); count++) {
            snprintf(text, sizeof text, "%s", test->wait);
            text[count - test->wait - 1]++;
            assert_int_equal(run_with_wait(target, test, text).status, GCNSIM_FINDINGS);
        }
        run = run_with_wait(target, test, test->wait);
    }
    assert_clean(&run, target, test->before);
}

static void each_case_needs_exactly_its_wait(void **state) {
    (void)state;
    for (size_t i = 0; i < LENGTH(cases); i++)
        FOR_EACH_TARGET (target, cases[i].targets)
            check_case(target, &cases[i]);
}

static void check_later_loads(const char *target, const char *load, const char *later, int count,
                              const char *wait) {
    char before[MAX_CODE];
    int length = snprintf(before, sizeof before, "%s", load);
    while (count--)
        length += snprintf(before + length, sizeof before - (size_t)length, "%s", later);
    check_case(target, &(struct wait_case){NULL, before, USE_V8, wait});
}

static void a_full_counter_holds_up_the_next_load(void **state) {
    (void)state;
    check_later_loads("gfx803", LOAD("v8"), LOAD("v9"), 14, "vmcnt(14)");
    check_later_loads("gfx803", LOAD("v8"), LOAD("v9"), 15, NULL);
    check_later_loads("gfx900", LOAD("v8"), LOAD("v9"), 15, "vmcnt(15)");
    check_later_loads("gfx900", LOAD("v8"), LOAD("v9"), 62, "vmcnt(62)");
    check_later_loads("gfx900", LOAD("v8"), LOAD("v9"), 63, NULL);
    check_later_loads("gfx900", LDS_READ("v8"), LDS_READ("v9"), 14, "lgkmcnt(14)");
    check_later_loads("gfx900", LDS_READ("v8"), LDS_READ("v9"), 15, NULL);
    // LLVM's code relies on these.
    check_later_loads("gfx900", FLAT_LDS("v8"), LDS_READ("v9"), 14, "lgkmcnt(0)");
    check_later_loads("gfx900", FLAT_LDS("v8"), LDS_READ("v9"), 15, NULL);
    check_later_loads("gfx900", LDS_READ("v8"), FLAT_GLOBAL("v9"), 15, NULL);
    check_later_loads("gfx803", LOAD("v8"), FLAT_LDS("v9") "s_waitcnt lgkmcnt(0);", 15, NULL);
}

static void the_finding_names_the_load_and_the_lanes(void **state) {
    (void)state;
    struct checked_run run =
        run_wave("waitcnt", "gfx900", "f:;" HIGH_LANES LOAD("v8") "s_mov_b64 exec, -1;" USE_V8 ";" USE_V8);
    assert_int_equal(run.count, 1);
    assert_string_equal(run.findings[0].check, "waitcnt");
    assert_non_null(
        strstr(run.findings[0].message, "v8 is read while 'buffer_load_dword v8, off, s[0:3], 0' at "));
    assert_non_null(strstr(run.findings[0].message, "0x4"));
    assert_int_equal(run.findings[0].lanes, 0xffffffff00000000);
    assert_int_equal(run.findings[0].step, 4);
}

// Two waves. v0 is a work-item's own place in LDS, and v1 that of one in the other wave.
static struct checked_run run_exchange(const char *target, const char *code, uint32_t groups) {
    char text[MAX_CODE];
    snprintf(text, sizeof text,
             ".text; k: s_mov_b32 m0, -1; v_lshlrev_b32 v0, 2, v0; v_xor_b32 v1, 256, v0; %s; s_endpgm;"
             ".rodata; .p2align 6; .amdhsa_kernel k; .amdhsa_next_free_vgpr 8; .amdhsa_next_free_sgpr 8; %s;"
             ".amdhsa_group_segment_fixed_size 1024; .end_amdhsa_kernel",
             code, strstr(CDNA2_UP, target + 3) ? ".amdhsa_accum_offset 8" : "");
    return run_kernel("waitcnt", target, text, 128, groups);
}

static void a_barrier_publishes_only_finished_writes(void **state) {
    (void)state;
    // The resource is empty, so this loads zeros.
#define OWN_TO_LDS \
    "v_readfirstlane_b32 s4, v0; s_mov_b32 m0, s4; buffer_load_dword off, s[0:3], 0 lds; s_mov_b32 m0, -1;"
    static const struct {
        const char *code, *wait;
    } exchanges[] = {
        {"ds_write_b32 v0, v0; s_barrier; ds_read_b32 v2, v1", "lgkmcnt(0)"},
        {"ds_write_b32 v0, v0; s_barrier; s_waitcnt lgkmcnt(0); ds_read_b32 v2, v1", "lgkmcnt(0)"},
        {"ds_write_b32 v0, v0; s_waitcnt lgkmcnt(0); s_barrier; ds_read_b32 v2, v1", NULL},
        {"ds_write_b32 v0, v0; ds_write_b32 v0, v0 offset:512; s_barrier; ds_read_b32 v2, v1", "lgkmcnt(1)"},
        {"ds_write_b32 v0, v0; s_barrier; ds_read_b32 v2, v0", NULL},
        {"ds_write_b8 v0, v0; s_barrier; ds_read_u8 v2, v1 offset:1", NULL},
        {"ds_write_b32 v0, v0; s_barrier; s_waitcnt lgkmcnt(0); s_barrier; ds_read_b32 v2, v1", NULL},
        {"ds_add_u32 v0, v0; s_barrier; ds_add_u32 v1, v0", NULL},
        {"ds_read_b32 v2, v1; s_barrier; ds_write_b32 v0, v0", "lgkmcnt(0)"},
        {"ds_read_b32 v2, v1; s_barrier; ds_read_b32 v3, v0", NULL},
        {"ds_add_u32 v0, v0; s_barrier; ds_read_b32 v2, v1", "lgkmcnt(0)"},
        {OWN_TO_LDS "s_waitcnt lgkmcnt(0); s_barrier; ds_read_b32 v2, v1", "vmcnt(0)"},
        {OWN_TO_LDS "s_waitcnt vmcnt(0); s_barrier; ds_read_b32 v2, v1", NULL},
        {OWN_TO_LDS "s_barrier; ds_read_b32 v2, v1 offset:512", NULL},
    };
    for (size_t i = 0; i < LENGTH(exchanges); i++) {
        FOR_EACH_TARGET (target, "600 803 900 942") {
            struct checked_run run = run_exchange(target, exchanges[i].code, 1);
            if (!exchanges[i].wait) {
                assert_clean(&run, target, exchanges[i].code);
                continue;
            }
            assert_one_finding(&run, GCNSIM_SEVERITY_ERROR, exchanges[i].wait, target, exchanges[i].code);
            assert_string_equal(run.findings[0].instruction, "s_barrier");
        }
    }
}

static void the_finding_is_at_the_barrier_that_was_passed(void **state) {
    (void)state;
    // The first wave has reached the second barrier when the other reads.
    struct checked_run run =
        run_exchange("gfx900",
                     "v_cmp_gt_u32 vcc, 256, v1; s_cbranch_vccnz reader; ds_write_b32 v0, v0;"
                     "reader: s_barrier; ds_read_b32 v2, v1; s_waitcnt 0; s_barrier",
                     1);
    assert_one_finding(&run, GCNSIM_SEVERITY_ERROR, "the barrier does not wait", "gfx900", "two barriers");
    assert_int_equal(run.findings[0].step, 7);
}

static void one_missing_wait_is_one_finding(void **state) {
    (void)state;
#define TWO_EARLY_USES LOAD("v8") LOAD("v9") "v_mov_b32 v20, v8; v_mov_b32 v20, v9;"
    struct checked_run run = run_wave("waitcnt", "gfx900", TWO_EARLY_USES);
    assert_int_equal(run.count, 1);
    assert_int_equal(run.findings[0].place_count, 2);
    assert_int_equal(run_wave("waitcnt", "gfx900", TWO_EARLY_USES TWO_EARLY_USES).count, 2);
    run = run_exchange("gfx900",
                       "s_mov_b32 m0, 0; buffer_load_dword off, s[0:3], 0 lds; s_mov_b32 m0, 256;"
                       "buffer_load_dword off, s[0:3], 0 lds; v_and_b32 v0, 255, v0; ds_read_b32 v2, v0; "
                       "ds_read_b32 v3, v0 offset:256",
                       1);
    assert_int_equal(run.count, 1);
    assert_int_equal(run.findings[0].place_count, 2);
}

static void findings_of_all_threads_are_merged(void **state) {
    (void)state;
    struct checked_run run = run_exchange("gfx900", "ds_read_b32 v2, v0; v_mov_b32 v3, v2", 500);
    assert_int_equal(run.count, 1);
    assert_int_equal(run.findings[0].count, 1000);
    assert_int_equal(run.findings[0].workgroup[0], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_needs_exactly_its_wait),
        cmocka_unit_test(a_full_counter_holds_up_the_next_load),
        cmocka_unit_test(the_finding_names_the_load_and_the_lanes),
        cmocka_unit_test(a_barrier_publishes_only_finished_writes),
        cmocka_unit_test(the_finding_is_at_the_barrier_that_was_passed),
        cmocka_unit_test(one_missing_wait_is_one_finding),
        cmocka_unit_test(findings_of_all_threads_are_merged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
