// Collecting the wrong values of one register or buffer, and showing them.
#ifndef TEST_EXPECT_MISMATCH_H
#define TEST_EXPECT_MISMATCH_H

#include "host/settings/pattern.h"
#include "test/cases/result.h"

enum { MOST_MISMATCH_ROWS = 8 };

struct mismatch {
    const struct piece *piece;
    size_t offset;
    size_t count; // of neighbouring cells that are wrong in the same way
    uint64_t expected, actual;
    bool is_undefined; // the actual value was never written
};

struct mismatches {
    const struct shape *shape;
    const char *target;
    size_t compared, wrong, shown; // in values
    uint64_t wrong_lanes;
    struct mismatch rows[MOST_MISMATCH_ROWS];
    size_t row_count;
};

void add_mismatch(struct mismatches *mismatches, const struct mismatch *mismatch);
void report_mismatches(struct test_result *result, const struct mismatches *mismatches);

#endif
