// No bytes crash the decoder or the printer, and what decodes keeps decoder.h's promises.
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "decoder/decoder.h"
#include "isa/registers.h"
#include "tests/decoder/random_instruction.h"

#include <cmocka.h>

enum { CASES_PER_TARGET = 30000 };

static void check_registers(const struct instruction *instruction) {
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        const struct operand *operand = &instruction->operands[role];
        if (operand->kind == OPERAND_SCALAR)
            assert_in_range(operand->index + operand->dwords, 1, SCALAR_REGISTER_COUNT);
        if (operand->kind == OPERAND_VGPR || operand->kind == OPERAND_AGPR)
            assert_in_range(operand->index + operand->dwords, 1, VGPR_COUNT);
        if (operand->is_written)
            assert_in_range(operand->kind, OPERAND_SCALAR, OPERAND_AGPR);
    }
}

// The bytes get an allocation of their own size, so that a sanitizer sees any read past them.
static bool check_bytes(const struct isa_target *target, const uint32_t *words, size_t size) {
    uint8_t *bytes = malloc(size ? size : 1);
    assert_non_null(bytes);
    memcpy(bytes, words, size);
    struct instruction instruction;
    const char *error = decode_instruction(target, bytes, size, &instruction);
    free(bytes);
    if (!error) {
        assert_true(instruction.is_printable);
        assert_true(isa_target_has_opcode(target, instruction.opcode));
        check_registers(&instruction);
    }
    if (instruction.is_printable) {
        char text[INSTRUCTION_TEXT_SIZE];
        print_instruction(target, &instruction, NULL, text);
        assert_in_range(instruction.size, 4, size);
        assert_in_range(strlen(text), 3, INSTRUCTION_TEXT_SIZE - 2);
        assert_null(strstr(text, "(null)"));
    }
    return !error;
}

static void random_bytes_decode_or_are_refused(void **state) {
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t index = 0; isa_target_at(index); index++) {
        struct isa_set set = isa_set_of(isa_target_at(index));
        size_t decoded = 0;
        for (size_t i = 0; i < CASES_PER_TARGET; i++) {
            uint32_t words[MAX_INSTRUCTION_DWORDS];
            random_instruction(&set, seed, words);
            decoded +=
                check_bytes(set.target, words, i % 8 ? sizeof words : (size_t)nrand48(seed) % sizeof words);
        }
        assert_in_range(decoded, CASES_PER_TARGET / 10, CASES_PER_TARGET * 9 / 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_bytes_decode_or_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
