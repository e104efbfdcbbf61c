// What a proof knows of the lanes in which an operation was issued.
#ifndef SIM_CHECK_WAITCNT_MASKS_H
#define SIM_CHECK_WAITCNT_MASKS_H

#include "sim/effects/register_uses.h"
#include "sim/exec/wave.h"

// Each has a bit for each aligned pair of scalar registers, EXEC included.
struct lane_masks {
    uint64_t covering; // the pair is sure to have all of those lanes
    uint64_t avoiding; // it is sure to have none
};

static inline uint64_t pair_bit(unsigned scalar) {
    return UINT64_C(1) << scalar / 2 % 64;
}

// Applies an instruction's effect.
void follow_masks(struct lane_masks *masks, const struct instruction *instruction,
                  const struct register_list *writes);

#endif
