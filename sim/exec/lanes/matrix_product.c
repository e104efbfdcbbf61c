#include "sim/exec/lanes/matrix_product.h"

// A result holds four rows of a matrix in the same lanes of four registers; the next four rows take the next
// lanes. A tile is two host vectors of each of those registers, which keeps eight sums in flight, or one
// where two would reach past the shortest row, of 16.
enum { TILE_ROWS = 4, TILE_VECTORS = VECTOR_LANES < 16 ? 2 : 1, TILE_LANES = TILE_VECTORS * VECTOR_LANES };

#define FOR_EACH_IN_TILE(row, vector)                         \
    UNROLLED_FOR (size_t row = 0; (row) < TILE_ROWS; (row)++) \
        UNROLLED_FOR (size_t vector = 0; (vector) < TILE_VECTORS; (vector)++)

struct tile {
    size_t first_vector; // of C and D
    size_t row, column;  // within a step of A, and of B
};

INLINE struct tile tile_at(size_t size, size_t first_register, size_t lane) {
    size_t row = first_register * (WAVE_LANES / size) + lane / size * TILE_ROWS;
    return (struct tile){first_register * ROW_VECTORS + lane / VECTOR_LANES, row,
                         row / size * size + lane % size};
}

// The element of A that each lane of a tile's vector needs. The smallest blocks have four lanes each.
INLINE vreal spread_row(const float *step, size_t size, size_t row, size_t vector) {
    if (size > TILE_ROWS)
        return real(splat(bits_from_float(step[row])));
    vreal blocks = real(load_unaligned(step + vector * VECTOR_LANES));
    vreal spread = blocks;
    UNROLLED_FOR (size_t lane = 0; lane < VECTOR_LANES; lane++)
        spread[lane] = blocks[lane / TILE_ROWS * TILE_ROWS + row];
    return spread;
}

// Returns whether the tile has a NaN.
INLINE bool multiply_tile(const struct product *product, struct tile tile, bool is_sparse) {
    const vu32 *c = product->c + tile.first_vector;
    vbits sums[TILE_ROWS][TILE_VECTORS];
    FOR_EACH_IN_TILE(row, vector)
    sums[row][vector] = product->summation == SUM_CHAINED ? c[row * ROW_VECTORS + vector] : all(SIGN_BIT);
    size_t width = (size_t)product->size * product->blocks;
    _Pragma("GCC unroll 4") for (size_t k = 0; k < product->depth; k++) {
        size_t step = k * width;
        FOR_EACH_IN_TILE(row, vector) {
            const float *b = product->b + (is_sparse ? product->b_starts[step + tile.row + row] : step);
            vreal a = spread_row(product->a + step + tile.row, product->size, row, vector);
            sums[row][vector] =
                fused((vbits)a, load_unaligned(b + tile.column + vector * VECTOR_LANES), sums[row][vector]);
        }
    }
    FOR_EACH_IN_TILE(row, vector) {
        size_t at = row * ROW_VECTORS + vector;
        vbits *sum = &sums[row][vector];
        if (product->summation == SUM_DOT)
            *sum = (vbits)(real(*sum) + real(c[at]));
        if (product->summation == SUM_FLUSHED)
            *sum = flushed((vbits)(real(*sum) + real(flushed(c[at]))));
        product->d[tile.first_vector + at] = *sum;
    }
    return any_nan((const vbits *)sums, (size_t)TILE_ROWS * TILE_VECTORS);
}

// Hosts differ in which NaN they give.
static void use_default_nans(const struct product *product) {
    for (size_t i = 0; i < result_rows(product) * ROW_VECTORS; i++)
        product->d[i] = pick(is_nan(product->d[i]), all(DEFAULT_NAN), product->d[i]);
}

// The other arguments repeat members of the product as constants, so that the compiler specialises the loops.
// With SUM_INTEGERS and SUM_SCALED, D gets only the dot products.
INLINE void multiply_as(const struct product *original, enum summation summation, bool is_sparse,
                        unsigned size, unsigned blocks, unsigned depth) {
    struct product product = *original;
    product.summation = summation;
    product.size = size;
    product.blocks = blocks;
    product.depth = depth;
    bool has_nan = false;
    for (size_t first = 0; first < result_rows(&product); first += TILE_ROWS) {
        if (summation == SUM_CHAINED && AVX_OR(true, false)) {
            UNROLLED_FOR (size_t lane = 0; lane < WAVE_LANES; lane += TILE_LANES)
                has_nan |= multiply_tile(&product, tile_at(size, first, lane), is_sparse);
        } else {
            for (size_t lane = 0; lane < WAVE_LANES; lane += TILE_LANES)
                has_nan |= multiply_tile(&product, tile_at(size, first, lane), is_sparse);
        }
    }
    if (has_nan)
        use_default_nans(original);
}

// With one block, B is a single VGPR, so it stays in host registers for all rows of C.
INLINE void multiply_row_by_row(const struct product *product, size_t size) {
    const size_t depth = WAVE_LANES / size, row_vectors = size / VECTOR_LANES;
    const float *a = product->a;
    const vu32 *c = product->c;
    vu32 *d = product->d, b[ROW_VECTORS];
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
        b[i] = ((const vu32 *)product->b)[i];
    bool has_nan = false;
    for (size_t reg = 0; reg < size * size / WAVE_LANES; reg++) {
        vbits sums[ROW_VECTORS];
        UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++) {
            size_t row = tile_at(size, reg - reg % TILE_ROWS, i * VECTOR_LANES).row + reg % TILE_ROWS;
            sums[i] = c[reg * ROW_VECTORS + i];
            UNROLLED_FOR (size_t k = 0; k < depth; k++)
                sums[i] = fused(splat(bits_from_float(a[k * size + row])),
                                b[k * row_vectors + i % row_vectors], sums[i]);
        }
        UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++)
            d[reg * ROW_VECTORS + i] = sums[i];
        has_nan |= any_nan(sums, ROW_VECTORS);
    }
    if (has_nan)
        use_default_nans(product);
}

// These shapes have so few steps that the loop over them is worth unrolling.
static void multiply_chained(const struct product *product) {
    if (product->size == 4)
        multiply_as(product, SUM_CHAINED, false, 4, 16, 1);
    else if (product->size == 16 && product->blocks == 1)
        multiply_row_by_row(product, 16);
    else if (product->size == 16)
        multiply_as(product, SUM_CHAINED, false, 16, 4, 1);
    else if (product->blocks == 1)
        multiply_row_by_row(product, 32);
    else
        multiply_as(product, SUM_CHAINED, false, 32, 2, 1);
}

INLINE void multiply_by_size(const struct product *product, enum summation summation) {
    if (product->size == 4)
        multiply_as(product, summation, false, 4, 16, product->depth);
    else if (product->b_starts && summation != SUM_FLUSHED)
        multiply_as(product, summation, true, product->size == 16 ? 16 : 32, 1, product->depth);
    else if (product->size == 16)
        multiply_as(product, summation, false, 16, product->blocks, product->depth);
    else
        multiply_as(product, summation, false, 32, product->blocks, product->depth);
}

static void find_dot_products(struct product product, vu32 *dots) {
    product.d = dots;
    multiply_by_size(&product, SUM_INTEGERS);
}

// A dot product of bytes stays below 2^24, so f32 gives it exactly.
static void multiply_integers(const struct product *product) {
    vu32 dots[MAX_MATRIX_VECTORS];
    find_dot_products(*product, dots);
    for (size_t i = 0; i < result_rows(product) * ROW_VECTORS; i++) {
        vu32 dot = (vu32) __builtin_convertvector(real(dots[i]), vi32);
        vu32 c = product->c[i];
        vu32 sum = c + dot;
        if (product->saturates)
            sum = choose((vi32)((sum ^ c) & (sum ^ dot)) < 0, (c >> 31) + INT32_MAX, sum);
        product->d[i] = sum;
    }
}

// Two scales together can leave the range of f32, so the scaled terms are added in f64.
static void multiply_scaled(const struct product *product) {
    size_t size = product->size;
    size_t scales = WAVE_LANES / size;
    size_t count = result_rows(product) * ROW_VECTORS;
    vu32 dots[MAX_MATRIX_VECTORS];
    struct product part = *product;
    part.depth = SCALE_BLOCK_DEPTH;
    for (size_t i = 0; i < scales; i++) {
        find_dot_products(part, dots + i * count);
        part.a += SCALE_BLOCK_DEPTH * size;
        part.b += SCALE_BLOCK_DEPTH * size;
    }
    for (size_t at = 0; at < count; at++) {
        size_t row = at / ROW_VECTORS;
        size_t lane = at % ROW_VECTORS * VECTOR_LANES;
        size_t first = row - row % TILE_ROWS;
        struct tile tile = size == 16 ? tile_at(16, first, lane) : tile_at(32, first, lane);
        vf64x2 sum = __builtin_convertvector(real(product->c[at]), vf64x2);
        for (size_t i = 0; i < scales; i++) {
            vf64x2 b_scale;
            memcpy(&b_scale, product->b_scales + i * size + tile.column, sizeof b_scale);
            sum += __builtin_convertvector(real(dots[i * count + at]), vf64x2) * b_scale *
                   product->a_scales[i * size + tile.row + row % TILE_ROWS];
        }
        product->d[at] = (vu32) __builtin_convertvector(sum, vf32);
    }
    use_default_nans(product);
}

static void multiply(const struct product *product) {
    switch (product->summation) {
    case SUM_CHAINED: multiply_chained(product); break;
    case SUM_DOT: multiply_by_size(product, SUM_DOT); break;
    case SUM_FLUSHED: multiply_by_size(product, SUM_FLUSHED); break;
    case SUM_INTEGERS: multiply_integers(product); break;
    case SUM_SCALED: multiply_scaled(product); break;
    }
}

// Gives zero for a finite number, and NaN for any other.
static void times_zero(vu32 *to, const void *from, size_t vectors) {
    for (size_t i = 0; i < vectors; i++)
        to[i] = times(((const vu32 *)from)[i], all(0));
}

// An infinite operand is not an overflow. Multiplying the operands by zero shows which results had one.
__attribute__((noinline)) static void multiply_saturating(const struct product *product) {
    vu32 a[MAX_MATRIX_VECTORS], b[MAX_MATRIX_VECTORS], marks[MAX_MATRIX_VECTORS];
    size_t factor_vectors = (size_t)product->depth * product->size * product->blocks / VECTOR_LANES;
    size_t count = result_rows(product) * ROW_VECTORS;
    times_zero(a, product->a, factor_vectors);
    times_zero(b, product->b, product->b_starts ? 2 * factor_vectors : factor_vectors);
    times_zero(marks, product->c, count);
    struct product marking = *product;
    marking.a = (const float *)a;
    marking.b = (const float *)b;
    marking.c = marking.d = marks;
    multiply(&marking);
    multiply(product);
    for (size_t i = 0; i < count; i++)
        product->d[i] = pick(is_nan(marks[i]), product->d[i], infinity_to_largest(product->d[i]));
}

void AT_THIS_LEVEL(multiply_matrices)(const struct product *product) {
    if (product->saturates && product->summation != SUM_INTEGERS)
        multiply_saturating(product);
    else
        multiply(product);
}
