// Decides when a block is hot, and then gives it a faster form: its ops are specialised, and compiled where
// the build can. The form has the same effect as the ops, and leaves the block at the same steps.
#ifndef SIM_EXEC_JIT_HOT_H
#define SIM_EXEC_JIT_HOT_H

#include "sim/exec/op.h"

// Call this for a new shared block.
void start_counting_runs(struct block *block, const struct dispatch *dispatch);

// The wave must be at the start of the block. If anything fails, the block stays as it is.
void make_hot(const struct wave *wave, struct block *block);

// Returns the op at which the wave left the block. Threads may lose each other's counts, which does no harm.
static inline struct op *run_ops(struct wave *wave, struct block *block) {
    unsigned runs = atomic_load_explicit(&block->runs_until_hot, memory_order_relaxed);
    if (runs) {
        atomic_store_explicit(&block->runs_until_hot, runs - 1, memory_order_relaxed);
        if (runs == 1)
            make_hot(wave, block);
    }
    const struct hot_block *hot = atomic_load_explicit(&block->hot, memory_order_acquire);
    return hot ? hot->run(wave, hot->ops) : block->ops->run(wave, block->ops);
}

#endif
