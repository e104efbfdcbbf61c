// The two f64 MFMA shapes. In both, each 16 lanes hold one step of A and of B, and one row of the result.
#define REAL_BITS 64
#include "sim/exec/lanes/real.h"
#include "sim/exec/ops/matrix_sum.h"
#include "sim/exec/worker.h"

enum { DEPTH = 4, WIDTH = WAVE_LANES / DEPTH, MAX_PAIRS = 4 };

// The lanes of a pair of rows, as `join_lanes` parts them.
struct doubles {
    vbits even[ROW_VECTORS], odd[ROW_VECTORS];
};

// blgp has a bit for each of A, B and C, which negates it. On gfx950, that of cbsz first clears the sign.
INLINE void read_doubles(struct wave *wave, const struct instruction *instruction, unsigned source,
                         size_t pair, struct doubles *to) {
    const struct operand *operand = &instruction->operands[ROLE_SRC0 + source];
    uint64_t sign = instruction->modifiers[MOD_BLGP] >> source & 1 ? SIGN_BIT : 0;
    bool is_absolute =
        instruction->modifiers[MOD_CBSZ] >> source & 1 && isa_has(dispatch_of(wave)->target, FEATURE_CDNA4);
    uint64_t kept = is_absolute ? ~SIGN_BIT : UINT64_MAX;
    for (size_t i = 0; i < ROW_VECTORS; i++) {
        if (operand->kind == OPERAND_CONSTANT) {
            to->even[i] = to->odd[i] = all((operand->value & kept) ^ sign);
            continue;
        }
        const vu32 *low = row_at(wave, operand_slot(operand)) + 2 * pair * ROW_VECTORS + i;
        to->even[i] = (join_lanes(*low, low[ROW_VECTORS], false) & kept) ^ sign;
        to->odd[i] = (join_lanes(*low, low[ROW_VECTORS], true) & kept) ^ sign;
    }
}

INLINE uint64_t in_lane(const struct doubles *doubles, size_t lane) {
    return (lane % 2 ? doubles->odd : doubles->even)[lane / VECTOR_LANES][lane % VECTOR_LANES / 2];
}

// The element of A for each pair of lanes from `lane` on. A small block takes four lanes of each row.
INLINE vbits spread_row(const struct doubles *a, size_t step, size_t pair, size_t lane, bool has_blocks) {
    size_t first = step * WIDTH + lane / WIDTH;
    if (!has_blocks)
        return all(in_lane(a, first + 4 * pair));
    vbits spread = {0};
    BY_ELEMENT(spread, i, in_lane(a, first + (lane % WIDTH + 2 * i) / 4 * 4));
    return spread;
}

// Hosts differ in which NaN they give, so sums with one are done again by the reference.
INLINE vbits fused_step(vbits a, vbits b, vbits c, bool uses_reference) {
    if (!uses_reference)
        return fused(a, b, c);
    BY_ELEMENT(c, i, matrix_fma(a[i], b[i], c[i], REAL_BITS));
    return c;
}

// Adds the products to vector `i` of a pair of rows, whose even and odd lanes are in `sums`.
INLINE void add_products(const struct doubles *a, const struct doubles *b, size_t pair, size_t i,
                         bool has_blocks, bool uses_reference, vbits sums[2]) {
    UNROLLED_FOR (size_t step = 0; step < DEPTH; step++) {
        vbits row = spread_row(a, step, pair, i * VECTOR_LANES, has_blocks);
        size_t columns = (step * WIDTH + i * VECTOR_LANES % WIDTH) / VECTOR_LANES;
        sums[0] = fused_step(row, b->even[columns], sums[0], uses_reference);
        sums[1] = fused_step(row, b->odd[columns], sums[1], uses_reference);
    }
}

INLINE void multiply(struct wave *wave, const struct instruction *instruction, size_t pairs) {
    bool uses_reference = dispatch_of(wave)->avoids_fast_paths;
    struct doubles a, b, c[MAX_PAIRS];
    read_doubles(wave, instruction, 0, 0, &a);
    read_doubles(wave, instruction, 1, 0, &b);
    for (size_t pair = 0; pair < pairs; pair++)
        read_doubles(wave, instruction, 2, pair, &c[pair]);
    for (size_t pair = 0; pair < pairs; pair++) {
        vu32 *low = row_at(wave, operand_slot(&instruction->operands[ROLE_DST])) + 2 * pair * ROW_VECTORS;
        for (size_t i = 0; i < ROW_VECTORS; i++) {
            vbits sums[2] = {c[pair].even[i], c[pair].odd[i]};
            add_products(&a, &b, pair, i, pairs == 1, false, sums);
            if (any_bit((vu32)unordered_f64(real(sums[0]), real(sums[1]))) || uses_reference) {
                sums[0] = c[pair].even[i];
                sums[1] = c[pair].odd[i];
                add_products(&a, &b, pair, i, pairs == 1, true, sums);
            }
            low[i] = low_dwords(sums[0], sums[1]);
            low[ROW_VECTORS + i] = high_dwords(sums[0], sums[1]);
        }
    }
}

// Not inlined, so that the handler can leave by a jump.
__attribute__((noinline)) static void execute(struct wave *wave, const struct instruction *instruction) {
    if (isa_operation(instruction->opcode)->matrix.blocks == 1)
        multiply(wave, instruction, MAX_PAIRS);
    else
        multiply(wave, instruction, 1);
}

// EXEC and MODE do not matter. Neither does abid from gfx942 on, nor cbsz on gfx942.
static struct op *matrix_product(struct wave *wave, struct op *op) {
    const int32_t *modifiers = op->instruction->modifiers;
    if (modifiers[MOD_CBSZ] | modifiers[MOD_ABID] | modifiers[MOD_BLGP] &&
        !isa_has(dispatch_of(wave)->target, FEATURE_CDNA3))
        return stop_unsupported(wave, op,
                                "an f64 MFMA with cbsz, abid or blgp: gfx90a does not support them");
    execute(wave, op->instruction);
    return run_next(wave, op);
}

static const struct semantics rows[] = {
    HANDLER(MICRO_F64_MATRIX, matrix_product,
            .flags = SEM_WHOLE_INSTRUCTION | SEM_APPROXIMATE | SEM_EXACT_FROM_CDNA3),
};

DEFINE_LANE_TABLE(matrix_f64, rows);
