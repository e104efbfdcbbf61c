// Instructions to ops. All that the instruction and MODE decide is settled here, once.
#ifndef SIM_EXEC_TRANSLATE_TRANSLATE_H
#define SIM_EXEC_TRANSLATE_TRANSLATE_H

#include "sim/exec/op.h"

enum { MAX_BLOCK_INSTRUCTIONS = 128, VARIANT_M0_SHIFT = 32, VARIANT_SINGLE_STEP_SHIFT = 48 };

// The state that a translation depends on: MODE, the index in M0 while it applies, and whether to stop after
// one instruction. The same code is translated again for each variant that runs it.
static inline uint64_t translation_variant(const struct wave *wave, bool single_step) {
    uint64_t index =
        wave->mode & MODE_GPR_INDEX ? wave->registers[REG_M0] & (M0_GPR_INDEX | M0_GPR_INDEX_MODE) : 0;
    return (wave->mode & low_bits(MODE_BRANCH_STACK_SHIFT)) | index << VARIANT_M0_SHIFT |
           (uint64_t)single_step << VARIANT_SINGLE_STEP_SHIFT;
}

// Adds the block to the worker's cache. Returns NULL without memory. Code that cannot run becomes an op that
// says why, since a wave may never get there.
struct block *translate_block(struct worker *worker, uint64_t pc, uint64_t variant);

#endif
