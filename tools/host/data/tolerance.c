#include "host/data/tolerance.h"

#include "host/data/values.h"

#include <math.h>

uint64_t ulps_between(gcnsim_type type, uint64_t one, uint64_t other) {
    uint64_t sign = UINT64_C(1) << (8 * type_size(type) - 1), a = one & ~sign, b = other & ~sign;
    return (one ^ other) & sign ? a + b : a > b ? a - b : b - a;
}

bool is_close(gcnsim_type type, uint64_t expected, uint64_t actual, const struct tolerance *tolerance) {
    double want = load_real(type, &expected), got = load_real(type, &actual), distance = fabs(want - got);
    if (!isfinite(want) || !isfinite(got))
        return isnan(want) && isnan(got);
    return tolerance->is_set &&
           (distance <= tolerance->absolute || distance <= tolerance->relative * fabs(want) ||
            (double)ulps_between(type, expected, actual) <= tolerance->ulps);
}
