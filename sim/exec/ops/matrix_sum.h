// How a matrix core adds products to C, for one element of the result. This is the reference: the SIMD code
// in sim/exec/lanes/ must give the same bits, and leaves unusual values to it. docs/matrix.md has the rules
// and their sources.
#ifndef SIM_EXEC_OPS_MATRIX_SUM_H
#define SIM_EXEC_OPS_MATRIX_SUM_H

#include "isa/element.h"
#include "isa/target.h"

enum summation {
    SUM_INTEGERS,
    SUM_CHAINED,  // f32: one fused multiply-add after another
    SUM_EXACT,    // gfx908: a step is summed exactly, and rounded once
    SUM_PAIRWISE, // gfx90a: a step is a tree of f32 additions

    // From gfx942 on, products are cut to fixed point in runs.
    SUM_ALIGNED,     // 16 bits and xf32: a step is one run
    SUM_INTERLEAVED, // 8 bits on gfx942: the even and the odd products of a step are two runs
    SUM_SHORT_RUNS,  // 8 bits and less on gfx950: runs of neighbours, which keep fewer bits
};

enum {
    RUN_LENGTH = 8,
    ALIGNED_BITS = 24, // the fraction bits that a product keeps, counted from the run's largest exponent
    SHORT_ALIGNED_BITS = 13,
    SCALE_BLOCK_DEPTH = 32,
    MAX_MATRIX_DEPTH = 128,
    NAN_EXPONENT = 1 << 12, // stands for a scale that is NaN, and is still large after adding any other
};

struct sum_rule {
    enum summation summation;
    unsigned step;                  // how many products are added to C at once
    int least_exponents[2];         // of the formats of A and B; their denormals have it too
    bool saturates;                 // by MODE's FP16_OVFL
    bool flushes_c, flushes_result; // in each step of SUM_CHAINED
};

// `a` and `b` are the formats of the factors. Each result has `depth` products, of which one lane holds
// `lane_depth`.
struct sum_rule sum_rule_for(const struct isa_target *target, enum element a, enum element b, unsigned depth,
                             unsigned lane_depth, uint32_t mode);

// The factors are f32, which holds every narrower format exactly. `scales` has the exponent that applies to
// each SCALE_BLOCK_DEPTH of products, or is NULL.
uint32_t matrix_sum(const struct sum_rule *rule, const float *a, const float *b, const int *scales,
                    unsigned depth, uint32_t c);

// One step of an f32 or f64 MFMA, with the NaN that the matrix core gives.
uint64_t matrix_fma(uint64_t a, uint64_t b, uint64_t c, unsigned bits);

#endif
