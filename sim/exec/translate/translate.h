// Instructions to ops. All that the instruction and MODE decide is settled here, once.
#ifndef SIM_EXEC_TRANSLATE_TRANSLATE_H
#define SIM_EXEC_TRANSLATE_TRANSLATE_H

#include "sim/exec/worker.h"

enum { MAX_BLOCK_INSTRUCTIONS = 128, VARIANT_M0_SHIFT = 32, VARIANT_LENGTH_SHIFT = 48 };

// A block does not end for lack of room before it has this many.
enum { SURE_BLOCK_OPS = 192, MAX_INSTRUCTION_OPS = 64, MAX_BLOCK_OPS = SURE_BLOCK_OPS + MAX_INSTRUCTION_OPS };

// A bare wave may leave out a lane mask that is overwritten within this many instructions. Near its step
// limit it runs one instruction at a time, for longer than this, so no mask is missing when it pauses.
enum { MASK_LOOKAHEAD = 40 };

// The state that a translation depends on: MODE, the index in M0 while it applies, and whether to stop after
// one instruction. The same code is translated again for each variant that runs it.
static inline uint64_t translation_variant(const struct wave *wave, bool single_step) {
    uint64_t index =
        wave->mode & MODE_GPR_INDEX ? wave->registers[REG_M0] & (M0_GPR_INDEX | M0_GPR_INDEX_MODE) : 0;
    return (wave->mode & low_bits(MODE_BRANCH_STACK_SHIFT)) | index << VARIANT_M0_SHIFT |
           (uint64_t)single_step << VARIANT_LENGTH_SHIFT;
}

// Returns 0 unless the block is for an observed wave.
static inline unsigned length_in_variant(uint64_t variant) {
    return (unsigned)(variant >> VARIANT_LENGTH_SHIFT);
}

// As for a single step, but to stop after this many instructions.
static inline uint64_t lengthened_variant(uint64_t variant, size_t length) {
    return (variant & low_bits(VARIANT_LENGTH_SHIFT)) | (uint64_t)length << VARIANT_LENGTH_SHIFT;
}

// Adds the block to the cache. Returns NULL without memory. Code that cannot run becomes an op that says why,
// since a wave may never get there.
struct block *translate_block(struct worker *worker, struct code_cache *cache, uint64_t pc, uint64_t variant);

#endif
