// The allocations follow LLVM's AMDGPUUsage, "Kernel Descriptor".
#include "checked_run.h"

#define REGISTERS(sgprs, vgprs) ".amdhsa_next_free_sgpr " #sgprs "; .amdhsa_next_free_vgpr " #vgprs ";"
#define UNRESERVED ".amdhsa_reserve_vcc 0; .amdhsa_reserve_flat_scratch 0;"
#define AGPRS_FROM(first) ".amdhsa_accum_offset " #first ";"
#define BLOCK(directives) ".amdhsa_kernel k;" directives ".end_amdhsa_kernel;"
// What the assembler would refuse to write.
#define RAW(rsrc3, rsrc1, rsrc2, flags)                                                                   \
    ".text; .p2align 6; k.kd: .long 0, 0, 0, 0; .quad k - k.kd; .long 0, 0, 0, 0, 0, " #rsrc3 ", " #rsrc1 \
    ", " #rsrc2 ", " #flags ", 0;"
#define METADATA(lds, scratch, sgprs, vgprs, kernarg)                                                       \
    ".amdgpu_metadata;amdhsa.version: [1, 2];amdhsa.kernels:;- {.name: k, .symbol: k.kd, .wavefront_size: " \
    "64,"                                                                                                   \
    " .max_flat_workgroup_size: 64, .kernarg_segment_align: 8, .group_segment_fixed_size: " #lds            \
    ", .private_segment_fixed_size: " #scratch ", .sgpr_count: " #sgprs ", .vgpr_count: " #vgprs            \
    ", .kernarg_segment_size: " #kernarg "};.end_amdgpu_metadata"

struct descriptor_case {
    const char *target, *code, *descriptor;
    const char *phrase; // NULL for a sound kernel
};

static const struct descriptor_case errors[] = {
    {"gfx900", "v_mov_b32 v7, 0", BLOCK(REGISTERS(8, 5)), NULL},
    {"gfx900", "v_mov_b32 v8, 0", BLOCK(REGISTERS(8, 5)), "v8 is beyond the 8 VGPRs"},
    {"gfx900", "v_rcp_f64 v[0:1], v[7:8]", BLOCK(REGISTERS(8, 5)), "v8 is beyond the 8 VGPRs"},
    {"gfx900", "s_branch end; v_mov_b32 v8, 0; end:", BLOCK(REGISTERS(8, 5)), NULL},
    {"gfx900", "s_set_gpr_idx_on 40, gpr_idx(SRC0); v_mov_b32 v0, v1; s_set_gpr_idx_off",
     BLOCK(REGISTERS(8, 5)), NULL},
    {"gfx908", "v_accvgpr_write_b32 a7, 0", BLOCK(REGISTERS(8, 8)), NULL},
    {"gfx908", "v_accvgpr_write_b32 a8, 0", BLOCK(REGISTERS(8, 8)), "a8 is beyond the 8 AGPRs"},
    {"gfx942", "v_accvgpr_write_b32 a11, v3", BLOCK(REGISTERS(8, 16) AGPRS_FROM(4)), NULL},
    {"gfx942", "v_accvgpr_write_b32 a12, v3", BLOCK(REGISTERS(8, 16) AGPRS_FROM(4)),
     "a12 is beyond the 12 AGPRs"},
    {"gfx942", "v_mov_b32 v15, 0", BLOCK(REGISTERS(8, 16) AGPRS_FROM(4)), NULL},
    {"gfx942", "v_mov_b32 v16, 0", BLOCK(REGISTERS(8, 16) AGPRS_FROM(4)), "v16 is beyond the 16 VGPRs"},

    {"gfx700", "s_mov_b32 s7, 0", BLOCK(REGISTERS(8, 4) UNRESERVED), NULL},
    {"gfx700", "s_mov_b32 s8, 0", BLOCK(REGISTERS(8, 4) UNRESERVED), "s8 is beyond the 8 SGPRs"},
    {"gfx900:xnack-", "s_mov_b32 s15, 0", BLOCK(REGISTERS(8, 4) UNRESERVED), NULL}, // they come in sixteens
    {"gfx900", "s_mov_b32 s16, 0; s_mov_b64 vcc, 0", BLOCK(REGISTERS(8, 4)), "s16 is beyond the 16 SGPRs"},
    {"gfx803", "s_mov_b32 s13, 0; s_mov_b64 vcc, 0", BLOCK(REGISTERS(16, 4) UNRESERVED), NULL},
    {"gfx803", "s_mov_b32 s14, 0; v_cmp_eq_u32 vcc, 0, v0", BLOCK(REGISTERS(16, 4) UNRESERVED),
     "s14 and VCC"},
    {"gfx803", "s_mov_b64 vcc, 0; s_mov_b32 s14, 0", BLOCK(REGISTERS(16, 4) UNRESERVED), "s14 and VCC"},
    {"gfx803", "s_mov_b32 s15, 0; s_mov_b64 vcc, 0", BLOCK(REGISTERS(16, 4)), NULL},
    {"gfx803", "s_mov_b32 flat_scratch_lo, s9", BLOCK(REGISTERS(16, 4) UNRESERVED), NULL},
    {"gfx803", "s_mov_b32 flat_scratch_lo, s10", BLOCK(REGISTERS(16, 4) UNRESERVED), "s10 and FLAT_SCRATCH"},
    {"gfx700", "s_mov_b32 flat_scratch_hi, s11", BLOCK(REGISTERS(16, 4) UNRESERVED), NULL},
    {"gfx700", "s_mov_b32 flat_scratch_hi, s12", BLOCK(REGISTERS(16, 4) UNRESERVED), "s12 and FLAT_SCRATCH"},
    {"gfx900:xnack+", "s_mov_b32 s11, 0", BLOCK(REGISTERS(8, 4)), NULL},
    {"gfx900:xnack+", "s_mov_b32 s12, 0", BLOCK(REGISTERS(8, 4)), "s12 and XNACK_MASK"},
    {"gfx600", "s_mov_b32 s103, 0", BLOCK(REGISTERS(90, 4)), "s103 is beyond the 96"},

    {"gfx900", "", RAW(0, 0, 0x4, 0x8), NULL},
    {"gfx900", "", RAW(0, 0, 0x2, 0x8), "USER_SGPR is 1"},
    {"gfx803", "", RAW(0, 0, 0x90, 0), "9 SGPRs loaded but allocates 8"},
    {"gfx900", "", RAW(0, 0, 0x1800, 0), "workitem_id is 3"},
    {"gfx900", "", RAW(0, 0, 0, 0x400), "32 lanes"},
    {"gfx90a", "", RAW(1, 0, 0, 0), NULL},
    {"gfx90a", "", RAW(2, 0, 0, 0), "accum_offset is 12"},
    {"gfx900", "", RAW(0, 0, 0x2, 0x10000), "preloads arguments, which gfx900 cannot"},
};

#define SMALL BLOCK(REGISTERS(8, 4) ".amdhsa_group_segment_fixed_size 256;")

static const struct descriptor_case warnings[] = {
    {"gfx900", "", SMALL METADATA(256, 0, 16, 4, 0), NULL},
    {"gfx900", "", SMALL METADATA(512, 0, 16, 4, 0), "512 bytes of LDS"},
    {"gfx900", "", SMALL METADATA(256, 4, 16, 4, 0), "4 bytes of scratch"},
    {"gfx900", "", SMALL METADATA(256, 0, 17, 4, 0), "17 SGPRs"},
    {"gfx900", "", SMALL METADATA(256, 0, 16, 5, 0), "5 VGPRs"},
    {"gfx900", "", BLOCK(REGISTERS(8, 4) ".amdhsa_private_segment_fixed_size 4;"), "does not enable it"},
};

static struct checked_run run_case(const char *checks, const struct descriptor_case *test,
                                   const char *before_entry, uint32_t block) {
    char text[MAX_CODE];
    snprintf(text, sizeof text, ".text; .p2align 8; %s; k: %s; s_endpgm; .rodata; .p2align 6; %s",
             before_entry, test->code, test->descriptor);
    return run_kernel(checks, test->target, text, block, 3);
}

static void check_cases(const struct descriptor_case *cases, size_t count, gcnsim_severity severity) {
    for (const struct descriptor_case *test = cases; test < cases + count; test++) {
        struct checked_run run = run_case("descriptor", test, "", 64);
        if (test->phrase)
            assert_one_finding(&run, severity, test->phrase, test->target, test->code);
        else
            assert_clean(&run, test->target, test->code);
    }
}

static void what_hardware_would_get_wrong_is_an_error(void **state) {
    (void)state;
    check_cases(errors, LENGTH(errors), GCNSIM_SEVERITY_ERROR);
}

static void other_contradictions_are_warnings(void **state) {
    (void)state;
    check_cases(warnings, LENGTH(warnings), GCNSIM_SEVERITY_WARNING);
}

static void the_entry_point_must_be_aligned(void **state) {
    (void)state;
    struct checked_run run = run_case("descriptor", &errors[0], "s_nop 0", 64);
    assert_one_finding(&run, GCNSIM_SEVERITY_ERROR, ".p2align 8", "gfx900", "misaligned");
}

static void one_count_that_is_too_low_is_one_finding(void **state) {
    (void)state;
    const struct descriptor_case strays = {"gfx900", "v_mov_b32 v8, 0; v_mov_b32 v9, 0; v_mov_b32 v20, v9",
                                           BLOCK(REGISTERS(8, 8)), NULL};
    struct checked_run run = run_case("descriptor", &strays, "", 64);
    assert_one_finding(&run, GCNSIM_SEVERITY_ERROR, "v8 is beyond", "gfx900", "strays");
    assert_int_equal(run.findings[0].place_count, 3);
}

// A SIMD has 256 VGPRs for each lane, so with 84 it holds 3 waves, and a compute unit 12.
static void a_workgroup_must_fit_a_compute_unit(void **state) {
    (void)state;
    const struct descriptor_case greedy = {"gfx900", "", BLOCK(REGISTERS(8, 84)), NULL};
    struct checked_run run = run_case("descriptor", &greedy, "", 768);
    assert_clean(&run, "gfx900", "768");
    run = run_case("descriptor", &greedy, "", 769);
    assert_one_finding(&run, GCNSIM_SEVERITY_ERROR, "holds 768 work-items", "gfx900", "769");
}

static void a_bare_wave_has_every_register(void **state) {
    (void)state;
    struct checked_run run = run_wave("descriptor", "gfx900", "v_mov_b32 v255, s101");
    assert_clean(&run, "gfx900", "bare");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_hardware_would_get_wrong_is_an_error),
        cmocka_unit_test(other_contradictions_are_warnings),
        cmocka_unit_test(the_entry_point_must_be_aligned),
        cmocka_unit_test(one_count_that_is_too_low_is_one_finding),
        cmocka_unit_test(a_workgroup_must_fit_a_compute_unit),
        cmocka_unit_test(a_bare_wave_has_every_register),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
