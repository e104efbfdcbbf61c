// The registers and LDS of a bare wave, as 'given' and 'expect' name them.
#ifndef TEST_WAVE_CASE_H
#define TEST_WAVE_CASE_H

#include "test/run.h"

struct wave_under_test {
    struct test_run *run;
    gcnsim_wave *wave;
};

// Both are entry_visitors, whose context is a wave_under_test.
gcnsim_status give_wave_state(void *context, const struct node *key, const struct node *value,
                              gcnsim_error *error);
gcnsim_status expect_wave_state(void *context, const struct node *key, const struct node *value,
                                gcnsim_error *error);

// Changes what the case's 'mode' names.
gcnsim_status read_mode(const struct test_case *test, gcnsim_float_mode *mode, gcnsim_error *error);

#endif
