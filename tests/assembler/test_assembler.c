// The library call, and the instructions and errors that are promised by name. Bytes are llvm-mc-22's.
#include <gcnsim/assembler.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct outcome {
    gcnsim_status status;
    char hex[64];
    char messages[8192]; // a line each, as "LINE:COLUMN: error: MESSAGE"
};

static void collect(const gcnsim_diagnostic *diagnostic, void *context) {
    struct outcome *outcome = context;
    size_t used = strlen(outcome->messages);
    snprintf(outcome->messages + used, sizeof outcome->messages - used, "%u:%u: %s: %s\n", diagnostic->line,
             diagnostic->column, diagnostic->is_warning ? "warning" : "error", diagnostic->message);
}

static struct outcome assemble(const char *target, const char *text) {
    struct outcome outcome = {0};
    gcnsim_assembly_options options = {target, .code_only = true, .report = collect, .context = &outcome};
    gcnsim_error error;
    uint8_t *bytes;
    size_t size;
    outcome.status = gcnsim_assemble(text, strlen(text), &options, &bytes, &size, &error);
    for (size_t i = 0; i < size && 2 * i + 2 < sizeof outcome.hex; i++)
        snprintf(outcome.hex + 2 * i, 3, "%02x", bytes[i]);
    free(bytes);
    return outcome;
}

static void check_bytes(const char *target, const char *text, const char *hex) {
    struct outcome outcome = assemble(target, text);
    if (outcome.status != GCNSIM_OK || strcmp(outcome.hex, hex) != 0)
        fail_msg("%s: %s, not %s\n%s", text, outcome.hex, hex, outcome.messages);
}

static void check_message(const char *target, const char *text, gcnsim_status status, const char *phrase) {
    struct outcome outcome = assemble(target, text);
    if (outcome.status != status || !strstr(outcome.messages, phrase))
        fail_msg("%.200s\nwanted: %s\ngot: %s", text, phrase, outcome.messages);
}

static void check_error(const char *target, const char *text, const char *phrase) {
    check_message(target, text, GCNSIM_ERROR, phrase);
}

static void inst_offset_is_offset(void **state) {
    (void)state;
    check_bytes("gfx900", "flat_load_dword v1, v[2:3] inst_offset:4095", "ff0f50dc02000001");
    check_bytes("gfx900", "global_load_dword v1, v[2:3], off inst_offset:-1", "ff9f50dc02007f01");
    check_bytes("gfx900", "scratch_load_dword v1, v2, off inst_offset:8", "084050dc02007f01");
    check_error("gfx900", "flat_load_dword v1, v[2:3] inst_offset:4096", "from 0 to 4095");
    check_error("gfx900", "ds_read_b32 v1, v2 inst_offset:4", "takes no 'inst_offset'");
    check_error("gfx803", "flat_load_dword v1, v[2:3] inst_offset:4", "takes no 'inst_offset' on gfx803");
    check_error("gfx803", "flat_load_dword v1, v[2:3] offset:4", "takes no 'offset' on gfx803");
}

static void cndmask_takes_signs(void **state) {
    (void)state;
    check_bytes("gfx900", "v_cndmask_b32_e64 v2, -|v0|, neg(abs(v1)), vcc", "020300d10003aa61");
}

static void interpolation_takes_every_op_sel(void **state) {
    (void)state;
    for (unsigned bits = 0; bits < 16; bits++) {
        char text[80], hex[24];
        snprintf(text, sizeof text, "v_interp_p2_f16 v5, v2, attr0.x, v3 op_sel:[%u,%u,%u,%u]", bits & 1,
                 bits >> 1 & 1, bits >> 2 & 1, bits >> 3);
        snprintf(hex, sizeof hex, "05%02x77d200040e04",
                 (bits & 13) << 3); // LLVM has no bit for the attribute
        check_bytes("gfx900", text, hex);
    }
    check_error("gfx803", "v_interp_p2_f16 v5, v2, attr0.x, v3 op_sel:[0,0,0,1]", "takes no 'op_sel'");
    check_error("gfx600", "v_interp_p2_f16 v5, v2, attr0.x, v3", "gfx600 has no v_interp_p2_f16");
    check_error("gfx700", "v_interp_p2_f16 v5, v2, attr0.x, v3", "gfx700 has no v_interp_p2_f16");
}

static void dropped_op_sel_gets_a_warning(void **state) {
    (void)state;
    static const char text[] = "v_pk_max_f16 v0, v1, v2 op_sel:[1,1,1]";
    check_bytes("gfx900", text, "005892d301050218");
    check_message("gfx900", text, GCNSIM_OK, "1:25: warning: op_sel[2] cannot be encoded");
}

static void readlane_changes_encoding(void **state) {
    (void)state;
    check_bytes("gfx600", "v_readlane_b32 s1, v2, s3", "02070202");
    check_bytes("gfx700", "v_readlane_b32 s1, v2, s3", "02070202");
    check_bytes("gfx803", "v_readlane_b32 s1, v2, s3", "010089d202070000");
}

static void a_number_set_further_down_is_a_literal(void **state) {
    (void)state;
    check_bytes("gfx900", "s_mov_b32 s0, LATE\n.set LATE, max(2, 6)", "ff0080be06000000"); // as for lit(6)
}

static void signs_on_an_integer_in_an_f64_take_the_long_form(void **state) {
    (void)state;
    check_bytes("gfx900", "v_ceil_f64 v[3:4], |32|", "030158d1a0000000");
}

static void other_mnemonics_are_known(void **state) {
    (void)state;
    check_bytes("gfx700", "v_add_co_u32 v0, vcc, v1, v2", "0105004a");
    check_bytes("gfx908", "v_accvgpr_read v0, a1", "0040d8d301010018");
    check_bytes("gfx942", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]", "0080c2d300030204");
    check_bytes("gfx942", "v_mfma_f32_4x4x4bf16 a[0:3], v[0:1], v[2:3], a[0:3]", "0080dfd300050204");
}

static void errors_lead_to_the_cause(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"gfx900", "v_add_f23_e32 v0, v1, v2",
         "1:1: error: unknown instruction 'v_add_f23_e32'; did you mean 'v_add_f32_e32'?"},
        {"gfx803", "global_load_dword v0, v[0:1], off", "which is on gfx900 to gfx950"},
        {"gfx803", "v_addc_co_u32 v0, vcc, v1, v2, vcc", "here it is called v_addc_u32"},
        {"gfx900", "v_add_f32 v0, s1, s2", "1:19: error: too many scalar sources"},
        {"gfx900", "v_cndmask_b32 v0, s1, v2, vcc", "too many scalar sources"},
        {"gfx900", "s_mov_b64 s[1:2], 0", "1:11: error: 's[1:2]' is misaligned"},
        {"gfx90a", "v_add_f64 v[1:2], 0, 0", "'v[1:2]' is misaligned"},
        {"gfx900", "s_mov_b64 s0, 0", "expected 2 SGPRs, not 's0'"},
        {"gfx900", "s_mov_b64 exec, ALL\nALL = -1", "1:17: error: 'ALL' must be defined before"},
        {"gfx900", "s_mov_b32 s1, S0\nS0 = 4", "2:1: error: 'S0' was read as a register"},
        {"gfx900", "v_mov_b32 v256, 0", "from 0 to 255, not 256"},
        {"gfx900", "v_add_f32 v0, v1", "1:17: error: expected 3 operands, not 2"},
        {"gfx900", "v_fma_f32 v0, v1, 1.5, v2", "1:19: error: '1.5' needs a literal"},
        {"gfx900", "v_add_f32 v0, v1, v2 clmap", "did you mean 'clamp'?"},
        {"gfx942", "flat_load_dword v0, v[0:1] glc", "that bit is 'sc0'"},
        {"gfx900", "buffer_load_dword v0, v1, s[0:3], 0", "an address needs offen"},
        {"gfx900", "buffer_load_dword v0, off, s[0:3], 0 offset:4096", "offset must be from 0 to 4095"},
        {"gfx803", "s_waitcnt vmcnt(16)", "vmcnt must be from 0 to 15"},
        {"gfx900", "s_getreg_b32 s0, hwreg(HW_REG_MOOD)", "expected a hardware register (HW_REG_MODE, "},
        {"gfx900", "s_branch nowhere", "1:10: error: 'nowhere' is not defined"},
        {"gfx900", "s_branch far\n.zero 4 << 15\nfar:", "from -32768 to 32767, not 32768"},
        {"gfx900", "a:\na:", "2:1: error: 'a' is already defined"},
        {"gfx900", ".byte 256", "256 does not fit in 8 bits"},
        {"gfx900", ".long 1 / 0", "division by zero"},
        {"gfx900", ".gloabl k", "did you mean '.globl'?"},
        {"gfx900", "/* a\n", "1:1: error: this comment has no */"},
        {"gfx900", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"", "does not match gfx900"},
        {"gfx900", ".amdhsa_kernel k\n.amdhsa_next_free_vpgr 1\n.end_amdhsa_kernel",
         "did you mean '.amdhsa_next_free_vgpr'?"},
        {"gfx900", ".amdhsa_kernel k\n.amdhsa_ieee_mode 1\n.amdhsa_ieee_mode 1",
         "3:1: error: .amdhsa_ieee_mode is already given"},
        {"gfx900", ".amdgpu_metadata\na: 1\nb: ]\n.end_amdgpu_metadata",
         "3:4: error: the metadata is not valid YAML"},
        {"gfx900", ".amdgpu_metadata\namdhsa.kernels: [{.name: k}]\n.end_amdgpu_metadata",
         "needs the key '.symbol'"},
        {"gfx900", "s_branch x\nbad\n.byte 300",
         "not defined\n2:1: error: unknown instruction 'bad'\n3:7: error"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_error(cases[i][0], cases[i][1], cases[i][2]);
}

static void mistakes_in_macros_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {".macro m\ns_nop 0", "1:1: error: this macro has no .endm"},
        {".rept 2\ns_nop 0", "1:1: error: this loop has no .endr"},
        {"s_nop 0\n.if 1", "2:1: error: this conditional has no .endif"},
        {".macro m\n.if 1\n.endm\nm\n.endif", "2:1: error: this conditional has no .endif"},
        {".if 1\n.else\n.else\n.endif", "3:1: error: this .if has had its .else"},
        {".endm", "no macro is open"},
        {".exitm", "outside any macro"},
        {".if LATE\n.endif\nLATE = 1", "1:5: error: 'LATE'"},
        {".macro m a\n.endm\nm 1, 2", "3:6: error: too many arguments; the macro 'm' takes 1"},
        {".macro m a:req\n.endm\nm", "needs a value for 'a'"},
        {".macro m a\n.endm\nm b=1", "unknown parameter 'b'"},
        {".macro m\n.endm\n.macro m\n.endm", "3:8: error: the macro 'm' is already defined"},
        {".macro m r\nv_mov_b32 v\\r, 0\n.endm\nm 256", "2:"},
        {".error \"no such size\"", "1:1: error: no such size"},
        {".include \"a\"", "files cannot be included here"},
        {".macro m\nm\nm\n.endm\nm", "nested more than 256 deep"},
        {".rept 1 << 27\ns_nop 0\n.endr", "more than the limit of 268435456 bytes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_error("gfx900", cases[i][0], cases[i][1]);
}

static void mistakes_in_version_2_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {".amd_kernel_code_t\nis_ptr46 = 1\n.end_amd_kernel_code_t", "did you mean 'is_ptr64'?"},
        {".amd_kernel_code_t\nuser_sgpr_count = 32\n.end_amd_kernel_code_t", "from 0 to 31, not 32"},
        {".amd_kernel_code_t\nwavefront_size = 64\n.end_amd_kernel_code_t", "must be 6"},
        {".amd_kernel_code_t\nis_ptr64 = 1", "has no .end_amd_kernel_code_t"},
        {".amdgpu_hsa_kernel k", "expected a label 'k'"},
        {".hsa_code_object_version 2,1\n.amdhsa_kernel k", "one above is for version 2"},
        {".amdhsa_code_object_version 5\n.amd_kernel_code_t", "one above is for a later version"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_error("gfx900", cases[i][0], cases[i][1]);
    check_message("gfx900", ".hsa_code_object_isa 8, 0, 3, \"AMD\", \"AMDGPU\"", GCNSIM_OK,
                  "warning: the file names gfx803, but it is assembled for gfx900");
}

static void a_guessed_target_is_admitted(void **state) {
    (void)state;
    check_error(
        NULL, "v_dot2_f32_f16 v0, v1, v2, v3",
        "gfx900 was a guess, since no target is given, and the text assembles for gfx906, gfx908, gfx90a");
    check_error(NULL, "v_add_u32 v0, vcc, v1, v2\nbad", "this line assembles for gfx801 to gfx810");
    // This text assembles for gfx900 too, but the encoding is gfx6's.
    check_error(NULL, "s_mov_b32 s0, s1 // 000000000000: BE800301",
                "the text assembles for gfx600 to gfx705");
    assert_null(strstr(assemble(NULL, "bad").messages, "guess"));
    assert_null(strstr(assemble("gfx900", "v_dot2_f32_f16 v0, v1, v2, v3").messages, "guess"));
    check_bytes(NULL, "s_mov_b32 s0, s1\n.hsa_code_object_isa 7, 0, 0, \"AMD\", \"AMDGPU\"", "010380be");
}

static void an_edited_listing_follows_its_text(void **state) {
    (void)state;
    static const char edited[] = "v_mul_f32 v0, v1, v2 // 000000000000: 02000501";
    check_bytes("gfx900", edited, "0105000a");
    check_message("gfx900", edited, GCNSIM_OK,
                  "this encoding differs from it: it is 'v_add_f32_e32 v0, v1, v2'");
    check_error("gfx900", "v_add_f32 v0, s1, s2 // 000000000000: 02000501", "too many scalar sources");
    check_error("gfx900", "v_mul_f32 v0, v1, v2 odd // 000000000000: 02000501", "1:22: error");
    // Only a line that may be another spelling of its encoding falls back on that.
    static const char unknown[] = "v_add_f32 v0, v1, v2 odd // 000000000000: 02000501";
    check_bytes("gfx900", unknown, "01050002");
    check_message("gfx900", unknown, GCNSIM_OK, "the line's encoding is used instead");
}

static void mistakes_in_listings_are_named(void **state) {
    (void)state;
    check_message(NULL, "shader main\nasic(GFX10)\nend", GCNSIM_UNSUPPORTED, "asic(GFX10) is not simulated");
    check_error("gfx900", "shader main\nasic(VI)\nend", "does not match gfx900, which was asked for");
    check_error("gfx900", "disasm:\nBB0:\ns_endpgm\ndisasm:\nBB0:\ns_endpgm", "4:1: error: a second shader");
    check_error("gfx900", "s_endpgm\n[000032] 3f000000", "expected the constant data at offset 0");
    check_error("gfx900", "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 0x100\ns_endpgm\n[000000] 3f000000",
                "looks for its constant data elsewhere");
    check_error("gfx900", "(then repeated 3 times)", "no instruction that can be repeated");
}

static void the_rest_of_the_language_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {".incbin \"a\"", ".incbin needs clang"},
        {".macro m\n.loc 1 2\n.endm\nm", "2:1: error: .loc needs"},
        {"s_add_u32 s0, s0, f@rel32@lo+4", "'f@rel32' needs"},
        {"a: .quad a", "a label's address needs"},
        {".globl f\ns_branch f", "external symbol 'f' needs"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_message("gfx900", cases[i][0], GCNSIM_UNSUPPORTED, cases[i][1]);
}

static void limits_are_stated(void **state) {
    (void)state;
    check_error("gfx900", ".fill 1 << 26, 8", "limit of 64 MiB");
    check_error("gfx900", ".space 1 << 40", "from 0 to 67108864");
    check_error("gfx900", ".p2align 40", "from 0 to 16");
    check_error("gfx900", ".set a, b\n.set b, a + 1", "in terms of itself");
    static char text[1 << 16] = ".long ";
    memset(text + strlen(text), '(', 60000);
    check_error("gfx900", text, "nested more than 256 deep");
    for (int count = 60; count <= 600; count += 540) {
        size_t used = (size_t)snprintf(text, sizeof text, ".quad x0\n");
        for (int i = 0; i < count; i++)
            used += (size_t)snprintf(text + used, sizeof text - used, "x%d = x%d + x%d\n", i, i + 1, i + 1);
        snprintf(text + used, sizeof text - used, "x%d = 1\n", count);
        if (count == 60)
            check_bytes("gfx900", text, "0000000000000010"); // 2 to the 60th, without as many steps
        else
            check_error("gfx900", text, "more than 256 definitions");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inst_offset_is_offset),
        cmocka_unit_test(cndmask_takes_signs),
        cmocka_unit_test(interpolation_takes_every_op_sel),
        cmocka_unit_test(dropped_op_sel_gets_a_warning),
        cmocka_unit_test(readlane_changes_encoding),
        cmocka_unit_test(other_mnemonics_are_known),
        cmocka_unit_test(errors_lead_to_the_cause),
        cmocka_unit_test(mistakes_in_macros_are_named),
        cmocka_unit_test(mistakes_in_version_2_are_named),
        cmocka_unit_test(a_guessed_target_is_admitted),
        cmocka_unit_test(an_edited_listing_follows_its_text),
        cmocka_unit_test(mistakes_in_listings_are_named),
        cmocka_unit_test(the_rest_of_the_language_is_named),
        cmocka_unit_test(limits_are_stated),
        cmocka_unit_test(signs_on_an_integer_in_an_f64_take_the_long_form),
        cmocka_unit_test(a_number_set_further_down_is_a_literal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
