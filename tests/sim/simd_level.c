// Every engine test compares the SIMD levels that the host has. This shows in ctest which those are: it is
// skipped for a level that the host lacks.
#include "tests/sim/machine.h"

#include <stdio.h>

enum { SKIPPED = 77 };

static gcnsim_simd level;

static void the_level_is_compared_with_the_baseline(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill_steps(m.v[0], 0, 1);
    run("v_add_u32 v1, 10, v0");
    assert_lanes(m.v[1], lane + 10);
    assert_true(machine_compared_levels >> level & 1);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    level = strcmp(argv[1], "avx2") ? GCNSIM_SIMD_AVX512 : GCNSIM_SIMD_AVX2;
    if (!simd_is_available(level)) {
        printf("This host lacks %s, so no engine test has run that level.\n", argv[1]);
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_level_is_compared_with_the_baseline)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
