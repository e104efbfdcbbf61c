// Products of f32 and i8 matrices, and the way to the reference for all formats.
#include "sim/exec/lanes/matrix_product.h"

static uint32_t reference_element(const struct product *product, size_t reg, size_t lane) {
    float a[MAX_MATRIX_DEPTH], b[MAX_MATRIX_DEPTH];
    int scales[MAX_MATRIX_DEPTH / SCALE_BLOCK_DEPTH];
    size_t row = reg % TILE_ROWS, width = (size_t)product->size * product->blocks;
    struct tile tile = tile_at(product->size, reg - row, lane);
    for (size_t k = 0; k < product->depth; k++) {
        a[k] = product->a[k * width + tile.row + row];
        b[k] = product->b[b_index(product, tile, row, k, product->b_starts)];
    }
    for (size_t i = 0; product->a_scales && i < product->depth / SCALE_BLOCK_DEPTH; i++)
        scales[i] =
            product->a_scales[i * width + tile.row + row] + product->b_scales[i * width + tile.column];
    return matrix_sum(&product->rule, a, b, product->a_scales ? scales : NULL, product->depth,
                      ((const uint32_t *)product->c)[reg * WAVE_LANES + lane]);
}

vu32 AT_THIS_LEVEL(redo_lanes)(const struct product *product, size_t index, vu32 sums, vi32 unusual) {
    FOR_EACH_LANE (lane, lane_mask_of(unusual))
        sums[lane] =
            reference_element(product, index / ROW_VECTORS, index % ROW_VECTORS * VECTOR_LANES + lane);
    return sums;
}

void AT_THIS_LEVEL(multiply_by_reference)(const struct product *product) {
    for (size_t reg = 0; reg < result_rows(product); reg++)
        for (size_t lane = 0; lane < WAVE_LANES; lane++)
            ((uint32_t *)product->d)[reg * WAVE_LANES + lane] = reference_element(product, reg, lane);
}

// These tiles are two host vectors wide, which keeps eight sums in flight, or one where two would reach past
// the shortest row, of 16.
enum { TILE_VECTORS = VECTOR_LANES < 16 ? 2 : 1, TILE_LANES = TILE_VECTORS * VECTOR_LANES };

#define FOR_EACH_IN_TILE(row, vector)                         \
    UNROLLED_FOR (size_t row = 0; (row) < TILE_ROWS; (row)++) \
        UNROLLED_FOR (size_t vector = 0; (vector) < TILE_VECTORS; (vector)++)

// The f32 products that MODE changes have a loop of their own.
enum variant { PLAIN_F32, F32_BY_MODE, DENSE_I8, SPARSE_I8 };

// Adds `count` products to each sum, from number `first` on.
INLINE void add_products(const struct product *product, enum variant variant, struct tile tile, size_t first,
                         size_t count, vbits sums[TILE_ROWS][TILE_VECTORS]) {
    size_t width = (size_t)product->size * product->blocks;
    _Pragma("GCC unroll 4") for (size_t k = first; k < first + count; k++) {
        FOR_EACH_IN_TILE(row, vector) {
            size_t lane = vector * VECTOR_LANES;
            const float *a = product->a + k * width + tile.row + (product->size > TILE_ROWS ? 0 : lane);
            const float *b = product->b + b_index(product, tile, row, k, variant == SPARSE_I8) + lane;
            vbits sum = sums[row][vector];
            sum = variant == F32_BY_MODE && product->rule.flushes_c ? flushed(sum) : sum;
            sum = fused(spread_row(a, product->size, row), load_unaligned(b), sum);
            sums[row][vector] = variant == F32_BY_MODE && product->rule.flushes_result ? flushed(sum) : sum;
        }
    }
}

// Hosts differ in which NaN they give, and an infinity may have to saturate.
INLINE vbits with_specials_redone(const struct product *product, size_t index, vbits sums) {
    return AT_THIS_LEVEL(redo_lanes)(product, index, sums, ~is_below(sums, INFINITY_BITS));
}

INLINE void chain_tile(const struct product *product, const struct product *original, enum variant variant,
                       struct tile tile) {
    vbits sums[TILE_ROWS][TILE_VECTORS];
    FOR_EACH_IN_TILE(row, vector)
    sums[row][vector] = product->c[tile.first_vector + row * ROW_VECTORS + vector];
    add_products(product, variant, tile, 0, product->depth, sums);
    bool has_specials = (variant == F32_BY_MODE && product->rule.saturates) ||
                        any_nan((const vbits *)sums, (size_t)TILE_ROWS * TILE_VECTORS);
    FOR_EACH_IN_TILE(row, vector) {
        size_t index = tile.first_vector + row * ROW_VECTORS + vector;
        vbits sum = sums[row][vector];
        product->d[index] =
            __builtin_expect(has_specials, false) ? with_specials_redone(original, index, sum) : sum;
    }
}

// A dot product of bytes stays below 2^24, so f32 gives it exactly.
INLINE void integer_tile(const struct product *product, enum variant variant, struct tile tile) {
    for (size_t first = 0; first < product->depth; first += product->rule.step) {
        vbits dots[TILE_ROWS][TILE_VECTORS] = {0};
        add_products(product, variant, tile, first, product->rule.step, dots);
        FOR_EACH_IN_TILE(row, vector) {
            size_t index = tile.first_vector + row * ROW_VECTORS + vector;
            vu32 dot = (vu32) __builtin_convertvector(real(dots[row][vector]), vi32);
            vu32 c = (first ? product->d : product->c)[index];
            vu32 sum = c + dot;
            if (product->rule.saturates)
                sum = choose((vi32)((sum ^ c) & (sum ^ dot)) < 0, (c >> 31) + INT32_MAX, sum);
            product->d[index] = sum;
        }
    }
}

// The last arguments repeat members of the product as constants, so that the compiler specialises the loops.
INLINE void multiply_as(const struct product *original, enum variant variant, unsigned size, unsigned blocks,
                        unsigned depth) {
    struct product product = *original;
    product.size = size;
    product.blocks = blocks;
    product.depth = depth;
    for (size_t first = 0; first < result_rows(&product); first += TILE_ROWS) {
        if (variant == PLAIN_F32 && AVX_OR(true, false)) {
            UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane += TILE_LANES)
                chain_tile(&product, original, variant, tile_at(size, first, lane));
            continue;
        }
        for (size_t lane = 0; lane < WAVE_LANES; lane += TILE_LANES) {
            if (variant == PLAIN_F32 || variant == F32_BY_MODE)
                chain_tile(&product, original, variant, tile_at(size, first, lane));
            else
                integer_tile(&product, variant, tile_at(size, first, lane));
        }
    }
}

// With one block, B is a single VGPR, so it stays in host registers for all rows of C. From the first NaN on,
// the reference takes over.
INLINE void multiply_row_by_row(const struct product *product, size_t size) {
    const size_t depth = WAVE_LANES / size, row_vectors = size / VECTOR_LANES;
    const float *a = product->a;
    const vu32 *c = product->c;
    vu32 *d = product->d, b[ROW_VECTORS];
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
        b[i] = ((const vu32 *)product->b)[i];
    size_t reg = 0;
    for (; reg < size * size / WAVE_LANES; reg++) {
        vbits sums[ROW_VECTORS];
        UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++) {
            size_t row = tile_at(size, reg - reg % TILE_ROWS, i * VECTOR_LANES).row + reg % TILE_ROWS;
            sums[i] = c[reg * ROW_VECTORS + i];
            UNROLLED_FOR (size_t k = 0; k < depth; k++)
                sums[i] = fused(splat(bits_from_float(a[k * size + row])),
                                b[k * row_vectors + i % row_vectors], sums[i]);
        }
        if (any_nan(sums, ROW_VECTORS))
            break;
        UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
            d[reg * ROW_VECTORS + i] = sums[i];
    }
    for (size_t i = reg * ROW_VECTORS; i < size * size / VECTOR_LANES; i++)
        d[i] = AT_THIS_LEVEL(redo_lanes)(product, i, d[i], (vi32)splat(UINT32_MAX));
}

// These shapes have so few products that the loop over them is worth unrolling.
static void multiply_plain_f32(const struct product *product) {
    if (product->size == 4)
        multiply_as(product, PLAIN_F32, 4, 16, 1);
    else if (product->size == 16 && product->blocks == 1)
        multiply_row_by_row(product, 16);
    else if (product->size == 16)
        multiply_as(product, PLAIN_F32, 16, 4, 1);
    else if (product->blocks == 1)
        multiply_row_by_row(product, 32);
    else
        multiply_as(product, PLAIN_F32, 32, 2, 1);
}

INLINE void multiply_by_size(const struct product *product, enum variant variant) {
    if (product->size == 4)
        multiply_as(product, variant, 4, 16, product->depth);
    else if (product->size == 16)
        multiply_as(product, variant, 16, product->blocks, product->depth);
    else
        multiply_as(product, variant, 32, product->blocks, product->depth);
}

void AT_THIS_LEVEL(multiply_matrices)(const struct product *product) {
    const struct sum_rule *rule = &product->rule;
    if (rule->summation == SUM_INTEGERS && product->b_starts)
        multiply_as(product, SPARSE_I8, product->size == 16 ? 16 : 32, 1, product->depth);
    else if (rule->summation == SUM_INTEGERS)
        multiply_by_size(product, DENSE_I8);
    else if (rule->summation != SUM_CHAINED)
        AT_THIS_LEVEL(multiply_in_steps)(product);
    else if (rule->saturates || rule->flushes_c || rule->flushes_result)
        multiply_by_size(product, F32_BY_MODE);
    else
        multiply_plain_f32(product);
}
