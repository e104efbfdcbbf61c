// Which lane's factors a lane of a dense MFMA takes.
#ifndef SIM_EFFECTS_BROADCAST_H
#define SIM_EFFECTS_BROADCAST_H

#include "decoder/instruction.h"

// cbsz and abid: in each set of 2^cbsz blocks, all take the A of one. A block has `size` rows.
static inline unsigned lane_for_a(const struct instruction *instruction, unsigned size, unsigned lane) {
    unsigned block_in_set = ((1U << instruction->modifiers[MOD_CBSZ]) - 1) * size;
    return (lane & ~block_in_set) + (unsigned)instruction->modifiers[MOD_ABID] * size;
}

static inline unsigned lane_for_b(const struct instruction *instruction, unsigned lane) {
    static const uint8_t quarters[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                           {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
    return quarters[instruction->modifiers[MOD_BLGP]][lane / 16] * 16U + lane % 16;
}

#endif
