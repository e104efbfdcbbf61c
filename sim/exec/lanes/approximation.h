// Choosing among the neighbours of a value that hardware only approximates. The op's immediate is the
// gcnsim_approximation.
#ifndef SIM_EXEC_LANES_APPROXIMATION_H
#define SIM_EXEC_LANES_APPROXIMATION_H

#include "sim/exec/lanes/real.h"

struct estimate {
    vbits nearest;
    vreal excess; // has the sign of the true value less `nearest`; zero or NaN if that is exact
};

INLINE vsigned is_just_below_power(vbits value) {
    return (value & (SMALLEST_NORMAL - 1)) == SMALLEST_NORMAL - 1;
}

// The number on the given side of the true value, or that value itself. Numbers are `last_place` apart in
// their bits. Zeros, infinities and NaNs stay as they are.
INLINE vbits neighbour(struct estimate estimate, gcnsim_approximation side, real_bits last_place) {
    vsigned moves = side == GCNSIM_APPROXIMATE_LOW ? estimate.excess < 0 : estimate.excess > 0;
    vsigned is_inward = (vsigned)(estimate.nearest ^ (vbits)estimate.excess) < 0;
    return pick(moves & has_exponent(estimate.nearest),
                estimate.nearest + pick(is_inward, all(-last_place), all(last_place)), estimate.nearest);
}

#endif
