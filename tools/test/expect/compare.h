// Compares the values that a run left with those that a test expects.
#ifndef TEST_EXPECT_COMPARE_H
#define TEST_EXPECT_COMPARE_H

#include "host/data/tolerance.h"
#include "test/cases/run.h"

gcnsim_status read_case_tolerance(const struct test_case *test, struct tolerance *tolerance,
                                  gcnsim_error *error);
gcnsim_status refuse_idle_tolerance(const struct node *node, gcnsim_error *error);

// `actual` holds the whole shape. Wrong values make one failure, at the line of the first.
gcnsim_status expect_values(struct test_run *run, const struct node *node, const struct shape *shape,
                            const void *actual, gcnsim_error *error);

#endif
