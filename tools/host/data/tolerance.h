// Comparing floats within a tolerance.
#ifndef HOST_DATA_TOLERANCE_H
#define HOST_DATA_TOLERANCE_H

#include <gcnsim/code_object.h>

// A float passes if it is within any of them.
struct tolerance {
    bool is_set;
    double absolute, relative, ulps;
};

// How many floats apart two are. The zeros count as one.
uint64_t ulps_between(gcnsim_type type, uint64_t one, uint64_t other);

// Whether two floats whose bits differ count as equal. Any NaN equals any other, even without a tolerance.
bool is_close(gcnsim_type type, uint64_t expected, uint64_t actual, const struct tolerance *tolerance);

#endif
