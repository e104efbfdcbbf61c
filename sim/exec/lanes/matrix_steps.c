// Products of float matrices narrower than f32. Each generation adds them to C in steps, in its own way. A
// tile is one host vector wide, and its four rows are worked on side by side.
#include "sim/exec/lanes/aligned_sum.h"
#include "sim/exec/lanes/matrix_product.h"

#define FOR_EACH_ROW(row) UNROLLED_FOR (size_t row = 0; (row) < TILE_ROWS; (row)++)

// A product with its factors' exponents. The callers set most of it from constants, so that the compiler
// specialises the loops.
struct job {
    struct product product;
    bool is_sparse;
    const uint32_t *a_exponents, *b_exponents; // laid out as the factors are
};

struct tile_sums {
    vbits values[TILE_ROWS];
    vsigned unusual[TILE_ROWS];
};

// These take the factors, or their exponents.
INLINE vu32 from_a(const struct job *job, const void *a, struct tile tile, size_t row, size_t k) {
    const struct product *product = &job->product;
    return spread_row((const uint32_t *)a + k * product->size * product->blocks + tile.row, product->size,
                      row);
}

INLINE vu32 from_b(const struct job *job, const void *b, struct tile tile, size_t row, size_t k) {
    return load_unaligned((const uint32_t *)b + b_index(&job->product, tile, row, k, job->is_sparse));
}

// gfx908. An f64 sum is nearly always exact. Taking either term from it then gives the other.
INLINE void exact_step(const struct job *job, struct tile tile, size_t first, struct tile_sums *sums) {
    const struct product *product = &job->product;
    for (size_t row = 0; row < TILE_ROWS; row++) {
        vf64x2 sum = __builtin_convertvector(real(sums->values[row]), vf64x2), loss = {0};
        for (size_t k = first; k < first + product->rule.step; k++) {
            vf64x2 term = __builtin_convertvector(real(from_a(job, product->a, tile, row, k)), vf64x2) *
                          __builtin_convertvector(real(from_b(job, product->b, tile, row, k)), vf64x2);
            vf64x2 next = sum + term, one = next - sum - term, other = next - term - sum;
            loss += one * one + other * other;
            sum = next;
        }
        sums->values[row] = (vbits) __builtin_convertvector(sum, vf32);
        // The factor keeps the smallest loss from becoming zero as an f32.
        sums->unusual[row] |= __builtin_convertvector(loss * 0x1p500, vf32) != 0;
    }
}

// Products of f16 and their sums are never denormal in f32.
INLINE vbits flushed_if_wide(const struct job *job, vreal value) {
    return job->product.rule.least_exponents[0] == HALF_LOWEST_EXPONENT ? (vbits)value
                                                                        : flushed((vbits)value);
}

INLINE vbits pair_sum(const struct job *job, struct tile tile, size_t row, size_t first) {
    vbits products[2];
    UNROLLED_FOR (size_t i = 0; i < 2; i++)
        products[i] =
            flushed_if_wide(job, real(fused(from_a(job, job->product.a, tile, row, first + i),
                                            from_b(job, job->product.b, tile, row, first + i), all(0))));
    return flushed_if_wide(job, real(products[0]) + real(products[1]));
}

// gfx90a.
INLINE void pairwise_step(const struct job *job, struct tile tile, size_t first, struct tile_sums *sums) {
    FOR_EACH_ROW(row) {
        vbits c = sums->values[row], sum = pair_sum(job, tile, row, first);
        if (job->product.rule.step > 2)
            sum = flushed_if_wide(job, real(sum) + real(pair_sum(job, tile, row, first + 2)));
        if (!first)
            c &= ~(vbits)is_below(c, SMALLEST_NORMAL);
        sums->values[row] = flushed_if_wide(job, real(c) + real(sum));
        sums->unusual[row] = is_nan(sums->values[row]);
    }
}

INLINE void sum_run(const struct job *job, struct tile tile, size_t first,
                    struct fixed_sums runs[TILE_ROWS]) {
    const struct product *product = &job->product;
    size_t length = product->rule.summation == SUM_ALIGNED ? product->rule.step : RUN_LENGTH;
    size_t stride = product->rule.summation == SUM_INTERLEAVED ? 2 : 1;
    unsigned bits = product->rule.summation == SUM_SHORT_RUNS ? SHORT_ALIGNED_BITS : ALIGNED_BITS;
    UNROLLED_FOR (size_t i = 0; i < length; i++) {
        FOR_EACH_ROW(row) {
            vu32 exponent = from_a(job, job->a_exponents, tile, row, first + i * stride) +
                            from_b(job, job->b_exponents, tile, row, first + i * stride);
            runs[row].exponent = i ? max_signed(runs[row].exponent, exponent) : exponent;
        }
    }
    vreal alignments[TILE_ROWS];
    FOR_EACH_ROW(row) {
        alignments[row] = alignment_for(runs[row].exponent, bits);
        runs[row].value = splat(0);
    }
    UNROLLED_FOR (size_t i = 0; i < length; i++) {
        FOR_EACH_ROW(row) {
            runs[row].value += aligned_product(real(from_a(job, product->a, tile, row, first + i * stride)),
                                               real(from_b(job, product->b, tile, row, first + i * stride)),
                                               alignments[row]);
        }
    }
    FOR_EACH_ROW(row) {
        runs[row].value <<= ALIGNED_BITS - bits;
    }
}

// gfx942 and gfx950.
INLINE void aligned_step(const struct job *job, struct tile tile, size_t first, struct tile_sums *sums) {
    const struct product *product = &job->product;
    enum summation summation = product->rule.summation;
    struct fixed_sums totals[TILE_ROWS] = {0}, runs[TILE_ROWS] = {0};
    sum_run(job, tile, first, totals);
    for (size_t run = 1; run < product->rule.step / RUN_LENGTH; run++) {
        sum_run(job, tile, first + (summation == SUM_INTERLEAVED ? run : run * RUN_LENGTH), runs);
        FOR_EACH_ROW(row) {
            totals[row] = joined_runs(totals[row], runs[row]);
        }
    }
    FOR_EACH_ROW(row) {
        struct fixed_sums total = totals[row];
        if (summation == SUM_SHORT_RUNS && product->a_scales)
            total.exponent += from_a(job, product->a_scales, tile, row, first / SCALE_BLOCK_DEPTH) +
                              from_b(job, product->b_scales, tile, row, first / SCALE_BLOCK_DEPTH);
        vbits c = sums->values[row];
        vu32 exponent = adder_exponent(total, c);
        sums->unusual[row] |= is_too_large(exponent);
        if (summation != SUM_INTERLEAVED)
            sums->unusual[row] |= is_too_small(total, exponent);
        if (product->rule.step > 2 * RUN_LENGTH)
            sums->unusual[row] |= absolute(total.value) > MAX_USUAL_SUM;
        sums->values[row] = added_to_c(total, c, exponent, summation != SUM_ALIGNED);
    }
}

INLINE void multiply_tile(const struct job *job, const struct product *original, struct tile tile) {
    const struct product *product = &job->product;
    enum summation summation = product->rule.summation;
    struct tile_sums sums;
    FOR_EACH_ROW(row) {
        sums.values[row] = product->c[tile.first_vector + row * ROW_VECTORS];
        sums.unusual[row] = summation >= SUM_ALIGNED ? is_unusual_c(sums.values[row]) : (vsigned){0};
    }
    for (size_t first = 0; first < product->depth; first += product->rule.step) {
        if (summation == SUM_EXACT)
            exact_step(job, tile, first, &sums);
        else if (summation == SUM_PAIRWISE)
            pairwise_step(job, tile, first, &sums);
        else
            aligned_step(job, tile, first, &sums);
    }
    bool is_unusual = any_bit((vu32)(sums.unusual[0] | sums.unusual[1] | sums.unusual[2] | sums.unusual[3]));
    FOR_EACH_ROW(row) {
        size_t index = tile.first_vector + row * ROW_VECTORS;
        if (__builtin_expect(is_unusual, false))
            sums.values[row] =
                AT_THIS_LEVEL(redo_lanes)(original, index, sums.values[row], sums.unusual[row]);
        product->d[index] = sums.values[row];
    }
}

static void find_exponents(const float *factors, size_t count, int least, vu32 *exponents) {
    for (size_t i = 0; i < count / VECTOR_LANES; i++)
        exponents[i] = factor_exponent(((const vbits *)factors)[i], least);
}

INLINE void multiply_as(const struct product *product, enum summation summation, unsigned step,
                        bool is_sparse, unsigned size, unsigned blocks) {
    vu32 a_exponents[MAX_MATRIX_VECTORS], b_exponents[MAX_MATRIX_VECTORS];
    if (summation >= SUM_ALIGNED) {
        size_t count = (size_t)product->depth * size * blocks;
        find_exponents(product->a, count, product->rule.least_exponents[0], a_exponents);
        find_exponents(product->b, count << is_sparse, product->rule.least_exponents[1], b_exponents);
    }
    struct job job = {*product, is_sparse, (const uint32_t *)a_exponents, (const uint32_t *)b_exponents};
    job.product.rule.summation = summation;
    job.product.rule.step = step;
    job.product.size = size;
    job.product.blocks = blocks;
    for (size_t first = 0; first < result_rows(&job.product); first += TILE_ROWS)
        for (size_t lane = 0; lane < WAVE_LANES; lane += VECTOR_LANES)
            multiply_tile(&job, product, tile_at(size, first, lane));
}

INLINE void multiply_blocks(const struct product *product, enum summation summation, unsigned step) {
    if (product->size == 4)
        multiply_as(product, summation, step, false, 4, 16);
    else
        multiply_as(product, summation, step, false, product->size == 16 ? 16 : 32, product->blocks);
}

INLINE void multiply_one_block(const struct product *product, enum summation summation, unsigned step) {
    if (product->b_starts)
        multiply_as(product, summation, step, true, product->size == 16 ? 16 : 32, 1);
    else if (product->size == 16)
        multiply_as(product, summation, step, false, 16, 1);
    else
        multiply_as(product, summation, step, false, 32, 1);
}

void AT_THIS_LEVEL(multiply_in_steps)(const struct product *product) {
    enum summation summation = product->rule.summation;
    unsigned step = product->rule.step;
    if (summation == SUM_EXACT)
        multiply_blocks(product, SUM_EXACT, step);
    else if (summation == SUM_PAIRWISE)
        multiply_blocks(product, SUM_PAIRWISE, step);
    else if (summation == SUM_INTERLEAVED)
        multiply_one_block(product, SUM_INTERLEAVED, 2 * RUN_LENGTH);
    else if (summation == SUM_SHORT_RUNS)
        multiply_one_block(product, SUM_SHORT_RUNS, step);
    else if (step == RUN_LENGTH)
        multiply_one_block(product, SUM_ALIGNED, RUN_LENGTH);
    else
        multiply_blocks(product, SUM_ALIGNED, RUN_LENGTH / 2);
}
