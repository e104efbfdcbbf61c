// Which checks are proved, when a proof is tried, and how long its verdict lasts.
#include "tests/flow/watched.h"
#include "tests/library/checked_run.h"

#include <gcnsim/runtime.h>

#define LOAD(v) "buffer_load_dword " v ", off, s[0:3], 0;"
#define LDS_WRITE "ds_write_b32 v0, v0;"
#define USE_V1 "v_mov_b32 v7, v1;"
#define DPP_OF_V1 "v_mov_b32_dpp v2, v1 row_shr:1;"
#define NEVER(code) "s_cbranch_scc0 8f;" code "8:;"
#define IF(code) "s_and_saveexec_b64 s[4:5], vcc; s_cbranch_execz 7f;" code "7:;"
#define ELSE(code) "s_andn2_b64 exec, s[4:5], exec; s_cbranch_execz 7f;" code "7: s_mov_b64 exec, s[4:5];"
#define NOPS(count) ".rept " #count "; s_nop 0; .endr;"

struct loaded {
    gcnsim_simulator *simulator;
    gcnsim_code_object *object;
    struct tracker tracker;
    const gcnsim_report *report;
    uint32_t lds_size;
};

static void load(struct loaded *loaded, const char *target, const char *code, const char *fields) {
    char text[MAX_CODE];
    snprintf(text, sizeof text,
             ".text; k: %s; s_endpgm; .rodata; .p2align 6; .amdhsa_kernel k; .amdhsa_next_free_vgpr 8;"
             ".amdhsa_next_free_sgpr 10; %s; .end_amdhsa_kernel",
             code, fields);
    loaded->lds_size = 0;
    loaded->object = assemble_lines(target, text);
    loaded->simulator = checking_simulator(PROVING_CHECKS);
    assert_int_equal(add_tracker(loaded->simulator, &loaded->tracker), GCNSIM_OK);
}

static void unload(struct loaded *loaded) {
    gcnsim_simulator_destroy(loaded->simulator);
    gcnsim_code_object_close(loaded->object);
}

// Returns the checks that watched.
static unsigned launch(struct loaded *loaded, uint32_t waves) {
    gcnsim_launch_options options = {.dimensions = 1,
                                     .grid = {waves * WAVE_LANES},
                                     .block = {WAVE_LANES},
                                     .dynamic_lds_size = loaded->lds_size};
    gcnsim_error error;
    gcnsim_status status = gcnsim_launch(loaded->simulator, gcnsim_kernel_at(loaded->object, 0), &options,
                                         &loaded->report, &error);
    if (status != GCNSIM_OK && status != GCNSIM_FINDINGS)
        fail_msg("%s", error.message);
    return loaded->tracker.watching;
}

static void a_check_watches_if_any_path_may_give_a_finding(void **state) {
    (void)state;
    static const struct {
        const char *target, *code;
        unsigned watching;
    } cases[] = {
        {"gfx900", LOAD("v1") "s_waitcnt vmcnt(0);" USE_V1, 0},
        {"gfx900", LOAD("v1") NEVER(USE_V1), WAITCNT},
        {"gfx900", LOAD("v1") LOAD("v2") NEVER(LOAD("v3")) "s_waitcnt vmcnt(1);" USE_V1, 0},
        {"gfx900", LOAD("v1") NEVER(LOAD("v3")) "s_waitcnt vmcnt(1);" USE_V1, WAITCNT},
        {"gfx900", "1:" USE_V1 LOAD("v1") "s_cbranch_scc1 1b", WAITCNT},
        {"gfx900", "1: s_waitcnt vmcnt(1);" USE_V1 LOAD("v1") LOAD("v2") "s_cbranch_scc1 1b", 0},
        {"gfx900", ".rept 40;" NEVER(LOAD("v1")) NEVER(LOAD("v2")) ".endr", 0},
        {"gfx900", NEVER("flat_load_dword v1, v[2:3]; s_waitcnt vmcnt(0) lgkmcnt(0);" USE_V1), 0},
        {"gfx900", NEVER("flat_load_dword v1, v[2:3]; s_waitcnt vmcnt(0);" USE_V1), WAITCNT},
        {"gfx900", NEVER("flat_load_dword v1, v[2:3]; s_waitcnt lgkmcnt(0);" USE_V1), WAITCNT},
        {"gfx900", NEVER(LOAD("v1") "flat_store_dword v[2:3], v0; s_waitcnt vmcnt(1);" USE_V1), WAITCNT},
        {"gfx900", LOAD("v1") "v_readfirstlane_b32 s4, v1", WAITCNT},
        {"gfx900", LOAD("v5") "s_set_gpr_idx_on 0, gpr_idx(SRC0);" USE_V1 "s_set_gpr_idx_off", WAITCNT},
        {"gfx900", LOAD("v5") "s_set_gpr_idx_on 0, gpr_idx(SRC1);" USE_V1 "s_set_gpr_idx_off", 0},
        {"gfx803", LOAD("v5") "v_movrels_b32 v7, v1", WAITCNT},
        {"gfx900", LOAD("v3") NEVER("image_load v7, v1, s[0:7] dmask:1;"), WAITCNT},
        {"gfx900", LOAD("v4") NEVER("image_load v7, v1, s[0:7] dmask:1;"), 0},
        {"gfx900", IF(LOAD("v1")) ELSE(USE_V1), 0},
        {"gfx900", IF(LOAD("v1")) ELSE("") USE_V1, WAITCNT},
        {"gfx900", IF(LOAD("v1")) ELSE("v_readlane_b32 s6, v1, 0;"), WAITCNT},
        {"gfx900", IF(LOAD("v1") "s_mov_b32 exec_hi, 0;") ELSE(USE_V1), WAITCNT},
        {"gfx900", IF("s_buffer_load_dword s6, s[0:3], 0;") ELSE("v_mov_b32 v1, s6;"), WAITCNT},
        {"gfx900", LOAD("v1") IF("s_waitcnt vmcnt(0);") ELSE("s_waitcnt vmcnt(0);") USE_V1, 0},
        {"gfx900", LOAD("v1") IF("s_waitcnt vmcnt(0);") ELSE("") USE_V1, WAITCNT},
        {"gfx900", LOAD("v1") IF("") ELSE("s_waitcnt vmcnt(0);") USE_V1, WAITCNT},
        {"gfx900", LDS_WRITE "s_waitcnt lgkmcnt(0); s_barrier", 0},
        {"gfx900", LDS_WRITE "s_barrier", WAITCNT},
        {"gfx900", LDS_WRITE NEVER("s_endpgm_saved;"), WAITCNT},
        {"gfx900", "buffer_load_dword off, s[0:3], 0 lds; s_waitcnt vmcnt(0)", WAITCNT},

        {"gfx900", "v_mov_b32 v1, 0; s_nop 0;" NEVER(DPP_OF_V1), 0},
        {"gfx900", "v_mov_b32 v1, 0;" NEVER(DPP_OF_V1), HAZARD},
        {"gfx900", "v_mov_b32 v1, 0;" NEVER("s_nop 7;") DPP_OF_V1, HAZARD},
        {"gfx900", "1:" DPP_OF_V1 "v_mov_b32 v1, 0; s_cbranch_scc1 1b", HAZARD},
        {"gfx900:xnack+",
         NEVER("s_load_dword s4, s[0:1], 0; 1: s_load_dword s0, s[2:3], 0; s_waitcnt 0;"
               "s_cbranch_scc1 1b;"),
         HAZARD},

        {"gfx900", NEVER("v_mov_b32 v8, 0;"), DESCRIPTOR},
        {"gfx900", NEVER("s_mov_b32 s13, 0;") "s_mov_b64 vcc, 0", 0},
        {"gfx900", NEVER("s_mov_b32 s14, 0;") "s_mov_b64 vcc, 0", DESCRIPTOR},

        {"gfx900", NEVER("s_setpc_b64 s[4:5];"), ALL_THREE},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct loaded loaded;
        load(&loaded, cases[i].target, cases[i].code, "");
        loaded.lds_size = 1024;
        if (launch(&loaded, 4) != cases[i].watching)
            fail_msg("%s: checks %u watched", cases[i].code, loaded.tracker.watching);
        unload(&loaded);
    }
}

static void a_proved_descriptor_check_still_judges_the_descriptor(void **state) {
    (void)state;
    struct loaded loaded;
    load(&loaded, "gfx900", "s_nop 0", ".amdhsa_private_segment_fixed_size 16");
    assert_int_equal(launch(&loaded, 1), 0);
    assert_int_equal(loaded.report->finding_count, 1);
    assert_string_equal(loaded.report->findings[0].rule, "scratch-disabled");
    unload(&loaded);
}

static void long_code_is_proved_once_it_has_work_to_do(void **state) {
    (void)state;
    struct loaded loaded;
    load(&loaded, "gfx900", NEVER(NOPS(10000)), "");
    assert_int_equal(launch(&loaded, 1), ALL_THREE);
    assert_int_equal(launch(&loaded, 200), 0);
    assert_int_equal(launch(&loaded, 1), 0);
    unload(&loaded);

    load(&loaded, "gfx900", NEVER(NOPS(10000)), "");
    for (int i = 0; i < 100; i++)
        launch(&loaded, 1);
    assert_int_equal(loaded.tracker.watching, 0);
    unload(&loaded);

    load(&loaded, "gfx900",
         NEVER(NOPS(2000)) "s_mov_b32 s4, 100000; 1: s_sub_u32 s4, s4, 1; s_cbranch_scc0 1b", "");
    assert_int_equal(launch(&loaded, 1), ALL_THREE);
    assert_int_equal(launch(&loaded, 1), 0);
    unload(&loaded);
}

static void a_verdict_without_lds_does_not_serve_a_launch_with_some(void **state) {
    (void)state;
    struct loaded loaded;
    load(&loaded, "gfx803", NEVER("flat_load_dword v1, v[2:3]; s_waitcnt vmcnt(0);" USE_V1), "");
    assert_int_equal(launch(&loaded, 1), 0);
    loaded.lds_size = 256;
    assert_int_equal(launch(&loaded, 1), WAITCNT);
    unload(&loaded);
}

static void a_verdict_ends_when_the_host_changes_the_code(void **state) {
    (void)state;
    struct loaded loaded;
    load(&loaded, "gfx900", "s_waitcnt vmcnt(0);" LOAD("v1") "s_waitcnt vmcnt(0);" USE_V1, "");
    assert_int_equal(launch(&loaded, 1), 0);
    uint64_t address;
    gcnsim_buffer code;
    assert_int_equal(gcnsim_code_address(loaded.simulator, loaded.object, &address, NULL), GCNSIM_OK);
    address += gcnsim_kernel_describe(gcnsim_kernel_at(loaded.object, 0))->entry + 12;
    assert_true(gcnsim_find_memory(loaded.simulator, address, &code));
    const uint32_t s_nop = 0xbf800000;
    memcpy((uint8_t *)code.data + (address - code.address), &s_nop, sizeof s_nop);
    assert_int_equal(launch(&loaded, 1), WAITCNT);
    unload(&loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_check_watches_if_any_path_may_give_a_finding),
        cmocka_unit_test(a_proved_descriptor_check_still_judges_the_descriptor),
        cmocka_unit_test(long_code_is_proved_once_it_has_work_to_do),
        cmocka_unit_test(a_verdict_without_lds_does_not_serve_a_launch_with_some),
        cmocka_unit_test(a_verdict_ends_when_the_host_changes_the_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
