// Each atomic, against results worked out from the manual's pseudocode.
#include "tests/sim/machine.h"

#include <stdio.h>

#define MINUS(n) ((uint64_t)-(n))

// `second` is what a compare-and-swap compares with. Values are cut to 32 bits for the narrow forms.
static const struct integer_case {
    const char *memory_name, *lds_name;
    char lds_type;
    uint64_t old, data, second, result;
} integer_cases[] = {
    {"swap", "wrxchg", 'b', 5, MINUS(9), 0, MINUS(9)},
    {"cmpswap", "cmpst", 'b', 5, 9, 5, 9},
    {"cmpswap", "cmpst", 'b', 5, 9, 6, 5},
    {"add", "add", 'u', MINUS(1), 3, 0, 2},
    {"sub", "sub", 'u', 3, 5, 0, MINUS(2)},
    {NULL, "rsub", 'u', 3, 5, 0, 2},
    {"smin", "min", 'i', 3, MINUS(5), 0, MINUS(5)},
    {"umin", "min", 'u', MINUS(5), 3, 0, 3},
    {"smax", "max", 'i', MINUS(5), 3, 0, 3},
    {"umax", "max", 'u', 3, MINUS(5), 0, MINUS(5)},
    {"and", "and", 'b', 12, 10, 0, 8},
    {"or", "or", 'b', 12, 10, 0, 14},
    {"xor", "xor", 'b', 12, 10, 0, 6},
    {"inc", "inc", 'u', 4, 5, 0, 5},
    {"inc", "inc", 'u', 5, 5, 0, 0},
    {"dec", "dec", 'u', 5, 5, 0, 4},
    {"dec", "dec", 'u', 0, 5, 0, 5},
    {"dec", "dec", 'u', 6, 3, 0, 3},
    {NULL, "mskor", 'b', 0xff, 0x0f, 0x102, 0x1f2},
};

static void check_in_memory(const struct integer_case *test, unsigned dwords) {
    machine_reset("gfx803");
    m.exec = 1;
    uint64_t mask = low_bits(32 * dwords);
    store_bytes(m.memory, test->old & mask, 8);
    fill_pair(0, MEMORY_ADDRESS, 0);
    fill_pair(4, test->data, 0);
    fill_pair(4 + dwords, test->second, 0);
    unsigned data_dwords = strcmp(test->memory_name, "cmpswap") ? dwords : 2 * dwords;
    run("flat_atomic_%s%s v[2:%u], v[0:1], v[4:%u] glc", test->memory_name, dwords == 2 ? "_x2" : "",
        1 + dwords, 3 + data_dwords);
    assert_int_equal(load_bytes(m.memory, 8), test->result & mask);
    assert_int_equal(lane_pair(2, 0), test->old & mask);
}

// LDS takes the value to compare with first.
static void check_in_lds(const struct integer_case *test, unsigned dwords) {
    machine_reset("gfx803");
    m.exec = 1;
    uint64_t mask = low_bits(32 * dwords);
    bool compares = !strcmp(test->lds_name, "cmpst");
    store_bytes(m.lds, test->old & mask, 8);
    fill_pair(4, compares ? test->second : test->data, 0);
    fill_pair(6, compares ? test->data : test->second, 0);
    char second[16] = "";
    if (test->second)
        snprintf(second, sizeof second, ", v[6:%u]", 5 + dwords);
    run("ds_%s_rtn_%c%u v[2:%u], v0, v[4:%u]%s", test->lds_name, test->lds_type, 32 * dwords, 1 + dwords,
        3 + dwords, second);
    assert_int_equal(load_bytes(m.lds, 8), test->result & mask);
    assert_int_equal(lane_pair(2, 0), test->old & mask);
}

static void integer_atomics(void **state) {
    (void)state;
    for (unsigned dwords = 1; dwords <= 2; dwords++) {
        for (size_t i = 0; i < COUNT_OF(integer_cases); i++)
            if (integer_cases[i].memory_name)
                check_in_memory(&integer_cases[i], dwords);
        for (size_t i = 0; i < COUNT_OF(integer_cases); i++)
            check_in_lds(&integer_cases[i], dwords);
    }
}

#define DENORMALS(fields) "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), " #fields "\n"

// The value is in LDS or memory, as the code needs. v[4:5] is the data, and v[6:7] holds 1.0f and 5.
static const struct {
    const char *target, *code;
    uint64_t old, data, result;
} other_cases[] = {
    {"gfx900", "ds_wrap_rtn_b32 v2, v0, v4, v7", 10, 4, 6},
    {"gfx900", "ds_wrap_rtn_b32 v2, v0, v4, v7", 3, 4, 8},
    {"gfx900", "ds_add_f32 v0, v4", 0x3fc00000, 0x40000000, 0x40600000},
    {"gfx900", "ds_add_f32 v0, v4", 1, 2, 3},
    {"gfx900", DENORMALS(0) "ds_add_f32 v0, v4", 1, 2, 0},
    {"gfx900", DENORMALS(1) "ds_add_f32 v0, v4", 0x400000, 0x400000, 0x800000},
    {"gfx900", DENORMALS(1) "ds_add_f32 v0, v4", 1, 2, 0},
    {"gfx900", DENORMALS(2) "ds_add_f32 v0, v4", 0x400000, 0x400000, 0},
    {"gfx90a", DENORMALS(0) "ds_add_f64 v0, v[4:5]", 1, 2, 3},
    {"gfx942", DENORMALS(3) "ds_pk_add_f16 v0, v4", 1, 2, 0},
    {"gfx900", DENORMALS(0) "ds_max_f32 v0, v4", 0xbf800000, 2, 2},
    {"gfx900", DENORMALS(0) "ds_cmpst_f32 v0, v4, v7", 1, 2, 0},
    {"gfx900", "ds_min_f32 v0, v4", 0x3f800000, 0x7f800001, 0x7fc00001},
    {"gfx900", "ds_min_f32 v0, v4", 0xbf800000, 0xc0000000, 0xc0000000},
    {"gfx900", "ds_max_f32 v0, v4", 0x7fc00000, 0xc0000000, 0xc0000000},
    {"gfx900", "ds_min_f64 v0, v[4:5]", 0, 0x8000000000000000, 0x8000000000000000},
    {"gfx900", "ds_cmpst_f32 v0, v4, v6", 0x80000000, 0, 0x3f800000},
    {"gfx700", "flat_atomic_fmax v[0:1], v4", 0xc0000000, 0xbf800000, 0xbf800000},
    {"gfx90a", "global_atomic_add_f32 v[0:1], v4, off", 1, 2, 0},
    {"gfx942", "global_atomic_add_f32 v[0:1], v4, off", 1, 2, 3},
    {"gfx90a", "global_atomic_add_f64 v[0:1], v[4:5], off", 0x3ff0000000000000, 0x3ff0000000000000,
     0x4000000000000000},
    {"gfx90a", "global_atomic_pk_add_f16 v[0:1], v4, off", 0x3c004000, 0x3c003c00, 0x40004200},
    {"gfx942", "global_atomic_pk_add_bf16 v[0:1], v4, off", 0x3f804000, 0x3f803f80, 0x40004040},
};

static void float_atomics_and_wrap(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(other_cases); i++) {
        machine_reset(other_cases[i].target);
        m.exec = 1;
        uint32_t *value = strstr(other_cases[i].code, "ds_") ? m.lds : m.memory;
        store_bytes(value, other_cases[i].old, 8);
        fill_pair(0, MEMORY_ADDRESS, 0);
        fill_pair(4, other_cases[i].data, 0);
        fill_pair(6, UINT64_C(5) << 32 | F32(1), 0);
        run("%s", other_cases[i].code);
        assert_int_equal(load_bytes(value, 8), other_cases[i].result);
    }
}

static void lanes_update_one_address_in_turn(void **state) {
    (void)state;
    machine_reset("gfx900");
    fill_pair(0, MEMORY_ADDRESS, 0);
    fill(m.v[2], 3);
    run("global_atomic_add v3, v[0:1], v2, off glc\n ds_add_u32 v0, v2\n ds_add_rtn_u32 v4, v0, v2");
    assert_lanes(m.v[3], 3 * lane);
    assert_lanes(m.v[4], 192 + 3 * lane);
    assert_int_equal(m.memory[0], 192);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_atomics),
        cmocka_unit_test(float_atomics_and_wrap),
        cmocka_unit_test(lanes_update_one_address_in_turn),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
