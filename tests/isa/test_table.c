// The table agrees with itself: no two rows collide, and every operand has bits to live in.
#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "isa/variant.h"

#include <cmocka.h>

#define FOR_EACH_TARGET(target) \
    for (const struct isa_target *target = isa_target_at(0); target; target = next_target(target))

static const struct isa_target *next_target(const struct isa_target *target) {
    return isa_target_at((size_t)(target - isa_target_at(0)) + 1);
}

static void targets_are_found_by_name_and_machine(void **state) {
    (void)state;
    FOR_EACH_TARGET (target) {
        assert_ptr_equal(isa_target_named(target->name), target);
        assert_ptr_equal(isa_target_for_machine(target->elf_machine), target);
        assert_false(isa_is_foreign_target(target->name));
        assert_null(isa_foreign_machine_name(target->elf_machine));
    }
    assert_int_equal(isa_target_named("GFX90A")->elf_machine, 0x3f);
    assert_null(isa_target_named("gfx1030"));
    assert_string_equal(isa_foreign_machine_name(0x36), "gfx1030");
}

static void identifiers_are_the_mnemonics_in_capitals(void **state) {
    (void)state;
    static const char *const identifiers[] = {
#define ROW(id, ...) #id,
#include "isa/table.def"
    };
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        char capitals[MNEMONIC_SIZE];
        for (size_t i = 0; i < MNEMONIC_SIZE; i++)
            capitals[i] = (char)toupper((unsigned char)isa_operation(opcode)->name[i]);
        assert_int_equal(capitals[MNEMONIC_SIZE - 1], '\0');
        assert_string_equal(capitals, identifiers[opcode]);
    }
}

static void no_two_rows_share_a_number(void **state) {
    (void)state;
    FOR_EACH_TARGET (target) {
        struct isa_set set = isa_set_of(target);
        for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
            for (enum isa_format format = 0; format < FORMAT_COUNT; format++) {
                int number = isa_number_of(&set, format, opcode);
                if (number < 0)
                    continue;
                assert_int_equal(number >> isa_bits_width(&isa_layout(&set, format)->fields[FIELD_OPCODE]),
                                 0);
                if (isa_opcode_numbered(&set, format, (unsigned)number) != opcode)
                    fail_msg("on %s, number %d of %s is taken", target->name, number,
                             isa_operation(opcode)->name);
            }
        }
    }
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void no_two_rows_share_a_mnemonic(void **state) {
    (void)state;
    FOR_EACH_TARGET (target) {
        const char *names[OP_COUNT];
        size_t count = 0;
        for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
            if (isa_target_has_opcode(target, opcode))
                names[count++] = isa_mnemonic(target, opcode);
        qsort((void *)names, count, sizeof names[0], compare_strings);
        for (size_t i = 1; i < count; i++)
            assert_string_not_equal(names[i - 1], names[i]);
    }
}

static void every_row_is_on_some_target(void **state) {
    (void)state;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        bool is_used = false;
        FOR_EACH_TARGET (target) {
            is_used |= isa_target_has_opcode(target, opcode);
        }
        if (!is_used)
            fail_msg("no target has %s", isa_operation(opcode)->name);
    }
}

static void check_operands(const struct isa_variant *variant) {
    unsigned roles = 0;
    for (const struct isa_operand *operand = variant->operation->operands; operand->dwords; operand++) {
        bool needs_no_field = operand->type == TYPE_LANE_MASK || operand->field == FIELD_LITERAL ||
                              (operand->role == ROLE_OFFSET && variant->layout->encoding == ENCODING_SMEM);
        if (!needs_no_field && !isa_field_bits(variant, operand->field))
            fail_msg("an operand of %s has no field", variant->operation->name);
        if (roles >> operand->role & 1)
            fail_msg("two operands of %s have one role", variant->operation->name);
        roles |= 1U << operand->role;
    }
}

static void every_operand_has_a_field_and_a_role_of_its_own(void **state) {
    (void)state;
    FOR_EACH_TARGET (target) {
        struct isa_set set = isa_set_of(target);
        for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
            for (enum isa_format format = 0; format < FORMAT_COUNT; format++)
                if (isa_number_of(&set, format, opcode) >= 0)
                    check_operands(&(struct isa_variant){
                        .set = set, .operation = isa_operation(opcode), .layout = isa_layout(&set, format)});
    }
}

// The bytes are llvm-mc's for v_pk_fma_f16 v1, v2, s3, v4 op_sel_hi:[1,0,1] neg_hi:[0,1,0].
static void the_layouts_can_encode(void **state) {
    (void)state;
    struct isa_set set = isa_set_of(isa_target_named("gfx900"));
    const struct isa_layout *layout = isa_layout(&set, FORMAT_VOP3P);
    uint32_t words[MAX_INSTRUCTION_DWORDS] = {layout->prefix[0]};
    const uint32_t values[][2] = {
        {FIELD_OPCODE, (uint32_t)isa_number_of(&set, FORMAT_VOP3P, OP_V_PK_FMA_F16)},
        {FIELD_DST, 1},
        {FIELD_SRC0, 258},
        {FIELD_SRC1, 3},
        {FIELD_SRC2, 260},
        {MOD_OP_SEL_HI, 5},
        {MOD_NEG_HI, 2},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        isa_bits_set(&layout->fields[values[i][0]], words, values[i][1]);
    assert_int_equal(words[0], 0xd38e4201);
    assert_int_equal(words[1], 0x0c100702);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(targets_are_found_by_name_and_machine),
        cmocka_unit_test(identifiers_are_the_mnemonics_in_capitals),
        cmocka_unit_test(no_two_rows_share_a_number),
        cmocka_unit_test(no_two_rows_share_a_mnemonic),
        cmocka_unit_test(every_row_is_on_some_target),
        cmocka_unit_test(every_operand_has_a_field_and_a_role_of_its_own),
        cmocka_unit_test(the_layouts_can_encode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
