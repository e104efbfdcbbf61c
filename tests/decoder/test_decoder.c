// What the text does not show: roles, types, the values of constants, and which bytes are refused.
// The dwords are llvm-mc's for the text beside them.
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "decoder/decoder.h"
#include "isa/registers.h"

#include <cmocka.h>

struct sample {
    const char *target, *text;
    uint32_t words[MAX_INSTRUCTION_DWORDS];
};

static const char *try_decoding(const struct sample *sample, struct instruction *instruction) {
    return decode_instruction(isa_target_named(sample->target), (const uint8_t *)sample->words,
                              sizeof sample->words, instruction);
}

static struct instruction decoded(struct sample sample) {
    struct instruction instruction;
    const char *error = try_decoding(&sample, &instruction);
    if (error)
        fail_msg("%s: %s", sample.text, error);
    char text[INSTRUCTION_TEXT_SIZE];
    print_instruction(isa_target_named(sample.target), &instruction, NULL, text);
    assert_string_equal(text, sample.text);
    return instruction;
}

static void constants_take_the_width_and_format_of_their_operand(void **state) {
    (void)state;
    static const struct {
        struct sample sample;
        enum operand_role role;
        uint64_t value;
    } cases[] = {
        {{"gfx900", "v_ldexp_f16_e64 v0, v1, 1.0", {0xd1330000, 0x1e501}}, ROLE_SRC1, 0x3c00},
        {{"gfx700", "v_cvt_f32_f16_e32 v0, 1.0", {0x7e0016f2}}, ROLE_SRC0, 0x3f800000},
        {{"gfx900", "v_ceil_f64_e32 v[0:1], 0x40490000", {0x7e0030ff, 0x40490000}},
         ROLE_SRC0,
         0x4049000000000000},
        {{"gfx900", "s_ashr_i64 s[0:1], 0x80000000, 1", {0x908081ff, 0x80000000}},
         ROLE_SRC0,
         0xffffffff80000000},
        {{"gfx900", "s_lshr_b64 s[0:1], 0x80000000, 1", {0x8f8081ff, 0x80000000}}, ROLE_SRC0, 0x80000000},
        {{"gfx900", "s_mov_b64 s[0:1], -16", {0xbe8001d0}}, ROLE_SRC0, 0xfffffffffffffff0},
        {{"gfx900", "s_mov_b32 s0, -16", {0xbe8000d0}}, ROLE_SRC0, 0xfffffff0},
        {{"gfx900", "s_mov_b64 s[0:1], 1.0", {0xbe8001f2}}, ROLE_SRC0, 0x3ff0000000000000},
        {{"gfx900", "v_add_f16_e32 v0, 1.0, v1", {0x3e0002f2}}, ROLE_SRC0, 0x3c00},
        {{"gfx900", "v_add_f16_e32 v0, 1, v1", {0x3e000281}}, ROLE_SRC0, 1},
        {{"gfx900", "v_pk_add_f16 v0, 1.0, v1", {0xd38f4000, 0x180202f2}}, ROLE_SRC0, 0x3c00},
        {{"gfx900", "v_pk_add_u16 v0, 1.0, v1", {0xd38a4000, 0x180202f2}}, ROLE_SRC0, 0x3f800000},
        {{"gfx900", "v_mad_mix_f32 v0, 1.0, 1.0, v1 op_sel_hi:[0,1,0]", {0xd3a00000, 0x1405e4f2}},
         ROLE_SRC0,
         0x3f800000},
        {{"gfx900", "v_mad_mix_f32 v0, 1.0, 1.0, v1 op_sel_hi:[0,1,0]", {0xd3a00000, 0x1405e4f2}},
         ROLE_SRC1,
         0x3c00},
        {{"gfx942", "v_mfma_f64_4x4x4_4b_f64 v[0:1], v[2:3], v[4:5], 1.0", {0xd3ef0000, 0x03ca0902}},
         ROLE_SRC2,
         0x3ff0000000000000},
        {{"gfx900", "s_cmpk_eq_i32 s0, 0x8000", {0xb1008000}}, ROLE_SRC1, 0xffff8000},
        {{"gfx900", "s_cmpk_eq_u32 s0, 0x8000", {0xb4008000}}, ROLE_SRC1, 0x8000},
        {{"gfx900", "v_madmk_f32 v0, v1, 0x41200000, v2", {0x2e000501, 0x41200000}}, ROLE_SRC1, 0x41200000},
        {{"gfx900", "v_madak_f32 v0, v1, v2, 0x41200000", {0x30000501, 0x41200000}}, ROLE_SRC2, 0x41200000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct operand operand = decoded(cases[i].sample).operands[cases[i].role];
        assert_int_equal(operand.kind, OPERAND_CONSTANT);
        assert_int_equal(operand.value, cases[i].value);
    }
}

static void operands_have_their_roles_also_where_implied(void **state) {
    (void)state;
    static const struct {
        struct sample sample;
        enum operand_role role;
        enum operand_kind kind;
        unsigned index, dwords;
    } cases[] = {
        {{"gfx803", "v_readfirstlane_b32 s1, v2", {0x7e020502}}, ROLE_SRC0, OPERAND_VGPR, 2, 1},
        {{"gfx600", "v_readlane_b32 s1, v2, s3", {0x02020702}}, ROLE_SRC1, OPERAND_SCALAR, 3, 1},
        {{"gfx900", "v_mac_f32_e32 v7, v1, v2", {0x2c0e0501}}, ROLE_SRC2, OPERAND_VGPR, 7, 1},
        {{"gfx900", "v_div_fmas_f32 v0, v1, v2, v3", {0xd1e20000, 0x040e0501}},
         ROLE_SRC3,
         OPERAND_SCALAR,
         REG_VCC,
         2},
        {{"gfx900", "v_cmp_lt_f32_e64 s[4:5], v1, v2", {0xd0410004, 0x00020501}},
         ROLE_MASK_DST,
         OPERAND_SCALAR,
         4,
         2},
        {{"gfx900", "s_addk_i32 s5, 0x1", {0xb7050001}}, ROLE_SRC0, OPERAND_SCALAR, 5, 1},
        {{"gfx900", "buffer_atomic_cmpswap v[4:5], off, s[0:3], 0 glc", {0xe1044000, 0x80000400}},
         ROLE_DST,
         OPERAND_VGPR,
         4,
         1},
        {{"gfx900", "buffer_atomic_cmpswap v[4:5], off, s[0:3], 0", {0xe1040000, 0x80000400}},
         ROLE_DST,
         OPERAND_NONE,
         0,
         0},
        {{"gfx900", "s_atomic_cmpswap_x2 s[4:7], s[0:1], 0x0 glc", {0xc2870100, 0x00000000}},
         ROLE_DST,
         OPERAND_SCALAR,
         4,
         2},
        {{"gfx900", "global_load_dword v0, v3, s[4:5]", {0xdc508000, 0x00040003}},
         ROLE_ADDRESS,
         OPERAND_VGPR,
         3,
         1},
        {{"gfx900", "v_interp_p2_f32_e32 v5, v2, attr0.x", {0xd4150002}}, ROLE_SRC2, OPERAND_VGPR, 5, 1},
        {{"gfx908", "v_mfma_f32_4x4x1f32 a[4:7], v0, a1, a[8:11]", {0xd3c20004, 0x14220300}},
         ROLE_SRC2,
         OPERAND_AGPR,
         8,
         4},
        {{"gfx942", "v_smfmac_f32_16x16x32_f16 a[4:7], v[0:1], v[4:7], v2", {0xd3e28004, 0x040a0900}},
         ROLE_SRC3,
         OPERAND_AGPR,
         4,
         4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct operand operand = decoded(cases[i].sample).operands[cases[i].role];
        assert_int_equal(operand.kind, cases[i].kind);
        assert_int_equal(operand.index, cases[i].index);
        assert_int_equal(operand.dwords, cases[i].dwords);
    }
}

static void modifiers_are_in_bytes_and_by_role(void **state) {
    (void)state;
    static const struct {
        struct sample sample;
        enum modifier modifier;
        int32_t value;
    } cases[] = {
        {{"gfx600", "s_load_dword s0, s[0:1], 0x3", {0xc0000103}}, MOD_OFFSET0, 12},
        {{"gfx700", "s_load_dword s0, s[0:1], 0x1000", {0xc00000ff, 0x00001000}}, MOD_OFFSET0, 0x4000},
        {{"gfx900", "s_load_dword s0, s[0:1], -0x4", {0xc0020000, 0x001ffffc}}, MOD_OFFSET0, -4},
        {{"gfx900", "s_load_dword s0, s[0:1], s9", {0xc0000000, 0x00000009}}, MOD_OFFSET0, 0},
        {{"gfx900", "global_load_dword v0, v[0:1], off offset:-4096", {0xdc509000, 0x007f0000}},
         MOD_OFFSET0,
         -4096},
        {{"gfx900", "flat_load_dword v0, v[0:1] offset:4095", {0xdc500fff, 0x00000000}}, MOD_OFFSET0, 4095},
        {{"gfx900", "ds_read2_b32 v[0:1], v0 offset0:3 offset1:5", {0xd86e0503, 0x00000000}}, MOD_OFFSET0, 3},
        {{"gfx900", "v_mad_mix_f32 v0, v1, |v2|, v3", {0xd3a00200, 0x040e0501}}, MOD_ABS, 2},
        {{"gfx900", "v_interp_p2_f16 v5, -v2, attr0.x, v3", {0xd2770005, 0x440e0400}}, MOD_NEG, 1},
        {{"gfx900", "v_interp_p2_f16 v5, v2, attr0.x, v3 op_sel:[0,0,0,1]", {0xd2774005, 0x040e0400}},
         MOD_OP_SEL,
         8},
        {{"gfx900", "v_add_i16 v0, v1, v2 op_sel:[0,0,1]", {0xd29e4000, 0x00020501}}, MOD_OP_SEL, 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(decoded(cases[i].sample).modifiers[cases[i].modifier], cases[i].value);
}

static void an_operation_keeps_its_opcode_under_older_names(void **state) {
    (void)state;
    static const struct {
        struct sample sample;
        enum isa_opcode opcode;
    } cases[] = {
        {{"gfx600", "v_add_i32_e32 v0, vcc, v1, v2", {0x4a000501}}, OP_V_ADD_CO_U32},
        {{"gfx803", "v_add_u32_e32 v0, vcc, v1, v2", {0x32000501}}, OP_V_ADD_CO_U32},
        {{"gfx900", "v_add_u32_e32 v0, v1, v2", {0x68000501}}, OP_V_ADD_U32},
        {{"gfx803", "v_mad_f16 v0, v1, v2, v3", {0xd1ea0000, 0x040e0501}}, OP_V_MAD_LEGACY_F16},
        {{"gfx90a", "v_mfma_f32_4x4x4bf16_1k v[0:3], v[0:1], v[2:3], 0", {0xd3e50000, 0x02020500}},
         OP_V_MFMA_F32_4X4X4_16B_BF16},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(decoded(cases[i].sample).opcode, cases[i].opcode);
}

static void a_branch_has_a_target_and_takes_a_label(void **state) {
    (void)state;
    struct instruction branch = decoded((struct sample){"gfx900", "s_branch 32768", {0xbf828000}});
    uint64_t target = 0;
    assert_true(instruction_branch_target(&branch, 0x100000, &target));
    assert_int_equal(target, 0x100004 - 0x20000);

    char text[INSTRUCTION_TEXT_SIZE];
    print_instruction(isa_target_named("gfx900"), &branch, "loop", text);
    assert_string_equal(text, "s_branch loop");
    char long_label[2 * INSTRUCTION_TEXT_SIZE] = {0};
    memset(long_label, 'x', sizeof long_label - 1);
    print_instruction(isa_target_named("gfx900"), &branch, long_label, text);
    assert_int_equal(strlen(text), INSTRUCTION_TEXT_SIZE - 1);

    struct instruction move = decoded((struct sample){"gfx900", "s_movk_i32 s0, 0x4", {0xb0000004}});
    assert_false(instruction_branch_target(&move, 0, &target));
}

// Here the dwords are made by hand, and the text is part of the reason.
static void bytes_without_a_defined_effect_are_refused(void **state) {
    (void)state;
    static const struct {
        struct sample sample;
        bool is_printable;
    } cases[] = {
        {{"gfx900", "starts with", {0xffffffff}}, false},
        {{"gfx900", "misaligned", {0xbe800101}}, false},           // s_mov_b64 s[0:1], s[1:2]
        {{"gfx90a", "even number", {0x7e003101}}, false},          // v_ceil_f64 v[0:1], v[1:2]
        {{"gfx900", "past the last", {0x7e0031ff}}, false},        // v_ceil_f64 v[0:1], v[255:256]
        {{"gfx900", "literal", {0xd1010000, 0x000200ff}}, false},  // v_add_f32_e64 v0, literal, v0
        {{"gfx900", "reserved", {0x7e0002f9, 0x00070600}}, false}, // src0_sel 7
        {{"gfx942", "opcode", {0x2c000100}}, false},               // v_mac_f32
        {{"gfx803", "no offset", {0xdc500004}}, true},             // flat_load_dword with offset:4
        {{"gfx900", "neg", {0xd2880000, 0x40020100}}, true},       // v_ldexp_f32 v0, v0, -v0
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct instruction instruction;
        const char *error = try_decoding(&cases[i].sample, &instruction);
        if (!error || !strstr(error, cases[i].sample.text))
            fail_msg("expected \"%s\", not \"%s\"", cases[i].sample.text, error ? error : "success");
        assert_int_equal(instruction.is_printable, cases[i].is_printable);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_take_the_width_and_format_of_their_operand),
        cmocka_unit_test(operands_have_their_roles_also_where_implied),
        cmocka_unit_test(modifiers_are_in_bytes_and_by_role),
        cmocka_unit_test(an_operation_keeps_its_opcode_under_older_names),
        cmocka_unit_test(a_branch_has_a_target_and_takes_a_label),
        cmocka_unit_test(bytes_without_a_defined_effect_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
