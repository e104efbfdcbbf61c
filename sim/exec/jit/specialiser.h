// The state of specialising one block.
#ifndef SIM_EXEC_JIT_SPECIALISER_H
#define SIM_EXEC_JIT_SPECIALISER_H

#include "sim/exec/jit/affine.h"
#include "sim/exec/jit/specialise.h"
#include "sim/support/list.h"

struct specialiser {
    const struct wave *wave;
    struct block *block;
    struct code_cache *data; // NULL in the first pass, which only finds the ops that are worth rewriting
    size_t index;            // of the original op that is being rewritten
    enum { LANES_UNKNOWN, LANES_PARTIAL, LANES_ALL } lanes;
    bool has_guards, has_failed;
    struct affine_state affine;
    LIST(struct op) ops;
    struct op discarded; // takes the place of new ops after a failure
};

static inline const struct op *original_op(const struct specialiser *specialiser) {
    return &specialiser->block->ops[specialiser->index];
}

const struct op_info *info_of(const struct specialiser *specialiser, unsigned operation);

// These add an op to the current instruction. The pointer is valid until the next is added.
struct op *add_new_op(struct specialiser *specialiser, const struct op_info *info);
struct op *add_copy(struct specialiser *specialiser, const struct op *op);
// Makes the last op a guard of an affine assumption.
void guard_affine_op(struct specialiser *specialiser, struct op *op);

// Returns whether the ops from here on can take all lanes to be on, and adds the guard for that if needed.
bool assume_all_lanes(struct specialiser *specialiser);

#endif
