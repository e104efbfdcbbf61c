// Between a row and its affine form; see jit/affine.h. The immediate is the stride.
#include "sim/exec/jit/specialise.h"
#include "sim/exec/lanes/lanewise.h"

LANEWISE(ramp, 1, DWORD, a + in->lane * in->immediate)

// Returns whether the row is affine, and sets `base` to its first lane's value.
INLINE bool read_affine(const vu32 *row, uint32_t stride, uint32_t *base) {
    uint32_t first = *base = *(const uint32_t *)row;
    vu32 expected = first + lane_numbers() * stride, differences = {0};
    UNROLLED_FOR (unsigned i = 0; i < ROW_VECTORS; i++, expected += VECTOR_LANES * stride)
        differences |= row[i] ^ expected;
    return !any_bit(differences) && ((const uint32_t *)row)[WAVE_LANES - 1] >= first;
}

static struct op *guard_row(struct wave *wave, struct op *op) {
    bool is_affine = read_affine(row_at(wave, op->sources[0].slot), op->immediate, &wave->registers[op->dst]);
    return is_affine ? run_next(wave, op) : take_fallback(wave, op);
}

STENCIL(row_guard, JUMP_UNLESS(read_affine((const vu32 *)IN_WAVE(hole_source_0), IMMEDIATE, DESTINATION)))
static const struct op_info row_guard = {guard_row, STENCIL_OF(row_guard), .kind = KIND_GUARD};

static const struct semantics rows[] = {SEMANTICS(MICRO_RAMP, ramp),
                                        SEMANTICS(MICRO_GUARD_AFFINE, row_guard)};

DEFINE_LANE_TABLE(affine, rows);
