// A row is affine if each lane holds `base + lane * stride`, without overflow. The stride is a constant, and
// with a stride of 0 the row is uniform. Arithmetic on such rows needs only scalar ops on their bases, and an
// access through one whose stride is its size is one range of memory. A row is *pending* while only its base
// has been calculated.
#ifndef SIM_EXEC_JIT_AFFINE_H
#define SIM_EXEC_JIT_AFFINE_H

#include "sim/exec/translate/translate.h"

struct specialiser;

enum { MAX_AFFINE_ROWS = 24 };

// A bit for each of a block's original ops.
struct op_set {
    uint64_t words[MAX_BLOCK_OPS / 64];
};

struct affine {
    struct source base;
    uint32_t stride;
    struct op_set origins; // the ops that it was calculated by
};

struct affine_row {
    unsigned slot, step;
    bool is_pending;
    struct affine value;
};

// It starts as zeros, but for `wanted`.
struct affine_state {
    struct op_set wanted; // the ops that may be rewritten
    struct op_set useful; // those that have led to a range of memory
    unsigned slots_used;
    size_t row_count;
    struct affine_row rows[MAX_AFFINE_ROWS];
    bool is_written[ROW_COUNT]; // since the start of the block
    // The last lane mask that is known to be a carry that all lanes share, as 0 or 1.
    bool has_carry;
    unsigned carry_slot;
    struct affine carry;
};

// affine_rows.c

// Gives the affine form of a source of one dword, if it has one. A row that the block has not written has one
// if the wave shows that; `settle_affine` then adds the guard.
bool find_affine(const struct specialiser *specialiser, struct source source, struct affine *value);
void settle_affine(struct specialiser *specialiser, struct source source, struct affine *value);

// Whether there is room to rewrite one more op.
bool has_affine_room(const struct specialiser *specialiser);
// Returns the first of two scalar slots that last as long as the block.
unsigned new_affine_slot(struct specialiser *specialiser);

// Makes a row pending.
void set_affine(struct specialiser *specialiser, unsigned slot, struct affine value);
// Adds the ops that write those of the rows that are pending.
void materialise(struct specialiser *specialiser, unsigned slot, unsigned count);
void materialise_all(struct specialiser *specialiser);
// The rows get other values.
void forget_rows(struct affine_state *state, unsigned slot, unsigned count);
void forget_all_rows(struct affine_state *state);
void forget_temporaries(struct affine_state *state, unsigned step);

// affine_ops.c

// These return false, having added no op, if they cannot rewrite the current op.
bool rewrite_arithmetic(struct specialiser *specialiser);
bool rewrite_access(struct specialiser *specialiser);

#endif
