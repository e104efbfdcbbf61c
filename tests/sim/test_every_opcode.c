// Every opcode has an implementation or a reason, and gives the same bits on every path: at each SIMD level,
// and by the fast memory paths as lane by lane. `test_sim_every_opcode SAMPLES SEED` runs a longer sweep.
#include "sim/exec/ops/semantics.h"
#include "sim/exec/translate/support.h"
#include "tests/sim/random_instruction.h"

#include <stdlib.h>

static unsigned samples_per_opcode = 4;

static void sample(enum isa_opcode opcode) {
    uint32_t words[MAX_INSTRUCTION_DWORDS];
    start_at_random(random_target_with(opcode));
    try_run_code((const uint8_t *)words, add_instruction(opcode, words));
}

static void each_opcode_is_implemented_or_listed_as_unsupported(void **state) {
    (void)state;
    unsigned missing = 0;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        if (opcode_status(random_target_with(opcode), opcode, find_semantics(GCNSIM_SIMD_BASELINE, opcode)) ==
            OPCODE_MISSING) {
            print_error("%s has no implementation\n", isa_operation(opcode)->name);
            missing++;
        }
    }
    assert_int_equal(missing, 0);
}

static void an_unsupported_opcode_is_named(void **state) {
    (void)state;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        if (!unsupported_because(opcode))
            continue;
        sample(opcode);
        assert_int_equal(machine_outcome.status, GCNSIM_UNSUPPORTED);
        assert_non_null(
            strstr(machine_outcome.stop.finding.message, isa_mnemonic(machine_setup.target, opcode)));
    }
}

// The machine compares the paths. Most samples must run to their end, or there would be little to compare.
static void all_paths_give_the_same_bits(void **state) {
    (void)state;
    unsigned finished = 0;
    unsigned total = 0;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++) {
        for (unsigned i = 0; i < samples_per_opcode && !unsupported_because(opcode); i++, total++) {
            sample(opcode);
            finished += machine_outcome.status == GCNSIM_OK;
        }
    }
    print_message("%u of %u samples ran to their end\n", finished, total);
    assert_true(finished > total / 4 * 3);
}

// Instructions here meet each other's results and modes, and some run with a wild register index.
static void all_paths_agree_on_random_code(void **state) {
    (void)state;
    enum { LENGTH = 24, PROGRAMS_PER_SAMPLE = 100 };
    uint64_t steps = 0;
    for (unsigned program = 0; program < PROGRAMS_PER_SAMPLE * samples_per_opcode; program++) {
        uint32_t words[LENGTH * MAX_INSTRUCTION_DWORDS];
        size_t size = 0;
        start_at_random(random_target_with(OP_S_NOP));
        for (unsigned count = 0; count < LENGTH;) {
            enum isa_opcode opcode = below(OP_COUNT);
            if (isa_target_has_opcode(machine_setup.target, opcode) && !unsupported_because(opcode)) {
                size += add_instruction(opcode, &words[size / 4]);
                count++;
            }
        }
        if (!below(4)) {
            m.mode |= MODE_GPR_INDEX;
            m.m0 = random_bits();
        }
        try_run_code((const uint8_t *)words, size);
        steps += machine_outcome.wave_instructions;
    }
    assert_true(steps > 5 * PROGRAMS_PER_SAMPLE * samples_per_opcode);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        samples_per_opcode = (unsigned)strtoul(argv[1], NULL, 0);
        random_seed = strtoull(argv[2], NULL, 0);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_opcode_is_implemented_or_listed_as_unsupported),
        cmocka_unit_test(an_unsupported_opcode_is_named),
        cmocka_unit_test(all_paths_give_the_same_bits),
        cmocka_unit_test(all_paths_agree_on_random_code),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
