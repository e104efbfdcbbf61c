// The marks of never-written memory.
#include <gcnsim/cmocka.h>

static void assert_first_undefined(const gcnsim_simulator *simulator, uint64_t address, size_t size,
                                   size_t begin, size_t end) {
    gcnsim_range range = gcnsim_find_undefined(simulator, address, size);
    assert_int_equal(range.begin, begin);
    assert_int_equal(range.end, end);
}

static void only_poison_leaves_other_values_defined(void **state) {
    const uint32_t given[] = {7, GCNSIM_POISON, GCNSIM_POISON, 0};
    uint32_t values[4];
    gcnsim_buffer buffer = gcnsim_test_array(state, values);
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    memcpy(values, given, sizeof given);
    assert_int_equal(gcnsim_mark_undefined(simulator, buffer.address, 16, GCNSIM_ONLY_POISON, NULL), 0);
    assert_memory_equal(values, given, sizeof given);
    assert_first_undefined(simulator, buffer.address, 16, 4, 12);
    assert_first_undefined(simulator, buffer.address + 12, 4, 4, 4);
}

static void a_change_defines_what_no_longer_holds_poison(void **state) {
    uint32_t values[4] = {0};
    gcnsim_buffer buffer = gcnsim_test_array(state, values);
    gcnsim_simulator *simulator = gcnsim_test_simulator(state);
    assert_int_equal(gcnsim_mark_undefined(simulator, buffer.address, 16, 0, NULL), 0);
    assert_int_equal(values[3], GCNSIM_POISON);
    values[0] = 1;
    assert_first_undefined(simulator, buffer.address, 16, 0, 16);
    gcnsim_mark_changed(simulator, buffer.address, 16);
    assert_first_undefined(simulator, buffer.address, 16, 4, 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        gcnsim_unit_test(only_poison_leaves_other_values_defined),
        gcnsim_unit_test(a_change_defines_what_no_longer_holds_poison),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
