// Rewrites a hot block's ops on two assumptions: that all lanes are on, and that the rows from which
// addresses are made are affine (see affine.h). A guard checks each assumption before an op relies on it. If
// it fails, the wave goes on in the block's original ops, and if it fails often, the block is rewritten
// without it.
#ifndef SIM_EXEC_JIT_SPECIALISE_H
#define SIM_EXEC_JIT_SPECIALISE_H

#include "sim/exec/op.h"
#include "sim/exec/schedule/code_cache.h"

// An affine row whose value no op has written yet.
struct pending_row {
    unsigned slot;
    uint32_t stride;
    struct source base;
};

// What a wave does when a guard fails.
struct fallback {
    struct block *block;
    struct op *resume;          // among the block's original ops
    struct assumptions allowed; // which leave this guard out
    atomic_uint failures;
    atomic_uint_fast64_t period_start; // see guards.c
    size_t row_count;
    struct pending_row rows[];
};

// The wave must be at the start of the block, and shows what to assume. Returns the new ops and sets their
// number, or returns NULL if memory runs out.
struct op *specialise(const struct wave *wave, struct block *block, struct code_cache *data,
                      size_t *op_count);

// guards.c

// A guard's handler returns this when it fails.
__attribute__((cold)) op_handler take_fallback;

// These set the pair at `dst` to a * immediate + b + c, plus the 64-bit constant of `b`; the other constants
// do not count. The second is a guard that the low dword plus the last source's constant fits in 32 bits.
extern const struct op_info affine_sum, guarded_affine_sum;
extern const struct op_info all_lanes_guard;

// hot.c

void withdraw_assumption(const struct wave *wave, const struct fallback *fallback);

#endif
