// D = A * B + C, for factors that are already f32.
#ifndef SIM_EXEC_LANES_MATRIX_PRODUCT_H
#define SIM_EXEC_LANES_MATRIX_PRODUCT_H

#include "sim/exec/lanes/small_float.h"

enum { MAX_MATRIX_ROWS = 32, MAX_MATRIX_VECTORS = MAX_MATRIX_ROWS * ROW_VECTORS, SCALE_BLOCK_DEPTH = 32 };

enum summation {
    SUM_CHAINED,  // one fused multiply-add after another, from C
    SUM_DOT,      // the same from zero, and then C
    SUM_FLUSHED,  // SUM_DOT, with denormal C and D taken as zero
    SUM_INTEGERS, // C and D are i32
    SUM_SCALED,   // a dot product for each scale
};

// A step is one column of A or one row of B, for all blocks side by side: `size * blocks` floats. The factors
// are `depth` steps in a row, which is how a register holds those of f32. C and D are laid out as registers.
struct product {
    unsigned size, blocks, depth;
    enum summation summation;
    bool saturates; // a result that overflows becomes the largest number
    const float *a, *b;
    const uint32_t *b_starts; // if A is sparse: for each of its elements, where in `b` its step starts
    const double *a_scales, *b_scales; // one step for each SCALE_BLOCK_DEPTH of the factor's
    const vu32 *c;
    vu32 *d; // overlaps nothing else, but may be `c` itself
};

INLINE unsigned result_rows(const struct product *product) {
    return product->blocks * product->size * product->size / WAVE_LANES;
}

void AT_THIS_LEVEL(multiply_matrices)(const struct product *product);

#endif
