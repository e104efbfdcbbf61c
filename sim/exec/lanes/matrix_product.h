// D = A * B + C, for factors that are already f32.
#ifndef SIM_EXEC_LANES_MATRIX_PRODUCT_H
#define SIM_EXEC_LANES_MATRIX_PRODUCT_H

#include "sim/exec/lanes/small_float.h"
#include "sim/exec/ops/matrix_sum.h"

enum { MAX_MATRIX_ROWS = 32, MAX_MATRIX_VECTORS = MAX_MATRIX_ROWS * ROW_VECTORS };

// A slice is one column of A or one row of B, for all blocks side by side: `size * blocks` floats. The
// factors are `depth` slices in a row, which is how a register holds those of f32. C and D are laid out as
// registers.
struct product {
    unsigned size, blocks, depth;
    struct sum_rule rule;
    const float *a, *b;
    const uint32_t *b_starts; // if A is sparse: for each of its elements, where its slice of B starts
    const int32_t *a_scales, *b_scales; // NULL, or a slice of exponents for each SCALE_BLOCK_DEPTH
    const vu32 *c;
    vu32 *d; // overlaps nothing else, but may be `c` itself
};

INLINE unsigned result_rows(const struct product *product) {
    return product->blocks * product->size * product->size / WAVE_LANES;
}

// A result holds four rows of a matrix in the same lanes of four registers; the next four rows take the next
// lanes. A tile is a part of those registers.
enum { TILE_ROWS = 4 };

struct tile {
    size_t first_vector; // of C and D
    size_t row, column;  // within a slice of A, and of B
};

INLINE struct tile tile_at(size_t size, size_t first_register, size_t lane) {
    size_t row = first_register * (WAVE_LANES / size) + lane / size * TILE_ROWS;
    return (struct tile){first_register * ROW_VECTORS + lane / VECTOR_LANES, row,
                         row / size * size + lane % size};
}

// The dword of a slice of A that each lane of a vector needs for one of its tile's rows. `slice` points at
// the tile's first row. The smallest blocks have four lanes each.
INLINE vu32 spread_row(const void *slice, size_t size, size_t row) {
    if (size > TILE_ROWS)
        return splat(((const uint32_t *)slice)[row]);
    vu32 blocks = load_unaligned(slice), spread = blocks;
    UNROLLED_FOR (size_t lane = 0; lane < VECTOR_LANES; lane++)
        spread[lane] = blocks[lane / TILE_ROWS * TILE_ROWS + row];
    return spread;
}

// Where in B the tile's columns start, for product `k` of one of its rows.
INLINE size_t b_index(const struct product *product, struct tile tile, size_t row, size_t k, bool is_sparse) {
    size_t slice = k * product->size * product->blocks;
    return (is_sparse ? product->b_starts[slice + tile.row + row] : slice) + tile.column;
}

// Returns `sums`, which is to be vector `index` of D, with the unusual lanes computed by the reference. D
// must not have replaced C there yet.
vu32 AT_THIS_LEVEL(redo_lanes)(const struct product *product, size_t index, vu32 sums, vi32 unusual);

void AT_THIS_LEVEL(multiply_by_reference)(const struct product *product);
void AT_THIS_LEVEL(multiply_matrices)(const struct product *product);
// The part of that for float factors narrower than f32.
void AT_THIS_LEVEL(multiply_in_steps)(const struct product *product);

#endif
