// The scalar ops that only specialised blocks have.
#include "sim/exec/jit/specialise.h"
#include "sim/exec/jit/stencils/scalar.h"
#include "sim/exec/worker.h"

// Rewriting a block costs about as much as one period of failures. They are tolerated while the wave runs
// many more steps elsewhere, as when only the waves at a picture's border fail.
enum { FAILURES_PER_PERIOD = 256, STEPS_PER_FALLBACK_STEP = 16 };

// The clock is the thread's own and restarts with each launch, which can only misjudge a period.
static bool fails_too_often(const struct wave *wave, struct fallback *fallback) {
    unsigned failures = atomic_fetch_add_explicit(&fallback->failures, 1, memory_order_relaxed);
    if (dispatch_of(wave)->jit == GCNSIM_JIT_ALWAYS)
        return true;
    if (failures % FAILURES_PER_PERIOD)
        return false;
    uint64_t now = wave->worker->outcome.wave_instructions + wave->steps;
    uint64_t period = now - atomic_exchange_explicit(&fallback->period_start, now, memory_order_relaxed);
    uint64_t steps = fallback->block->ops[fallback->block->op_count - 1].step - fallback->resume->step + 1U;
    return failures && period < steps * FAILURES_PER_PERIOD * STEPS_PER_FALLBACK_STEP;
}

struct op *take_fallback(struct wave *wave, struct op *op) {
    struct fallback *fallback = op->fallback;
    for (const struct pending_row *row = fallback->rows; row < fallback->rows + fallback->row_count; row++) {
        uint32_t base = read_scalar32(wave, &row->base);
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            wave->registers[row->slot + lane] = base + lane * row->stride;
    }
    if (fails_too_often(wave, fallback))
        withdraw_assumption(wave, fallback);
    return fallback->resume->run(wave, fallback->resume);
}

static inline bool has_all_lanes(const struct wave *wave) {
    return read_pair(wave, REG_EXEC) == ALL_LANES;
}

static struct op *guard_all_lanes(struct wave *wave, struct op *op) {
    return has_all_lanes(wave) ? run_next(wave, op) : take_fallback(wave, op);
}

STENCIL(all_lanes_guard, JUMP_UNLESS(has_all_lanes(current_wave)))
const struct op_info all_lanes_guard = {guard_all_lanes, STENCIL_OF(all_lanes_guard), .kind = KIND_GUARD};

// Returns whether `span` can be added to the low dword without a carry.
static inline bool add_up(uint32_t *dst, uint32_t a, uint32_t factor, uint32_t b, uint32_t c, uint64_t addend,
                          uint32_t span) {
    uint64_t sum = (uint64_t)a * factor + b + c + addend;
    store_bytes(dst, sum, 8);
    return (uint32_t)sum + span >= span;
}

static struct op *run_affine_sum(struct wave *wave, struct op *op) {
    uint32_t *slots = wave->registers;
    const struct source *sources = op->sources;
    bool fits = add_up(&slots[op->dst], slots[sources[0].slot], op->immediate, slots[sources[1].slot],
                       slots[sources[2].slot], sources[1].constant, (uint32_t)sources[3].constant);
    return fits ? run_next(wave, op) : take_fallback(wave, op);
}

#define ADD_UP(span) add_up(DESTINATION, SLOT32(0), IMMEDIATE, SLOT32(1), SLOT32(2), hole_constant_1, span)

STENCIL(affine_sum, ADD_UP(0))
const struct op_info affine_sum = {run_affine_sum,    STENCIL_OF(affine_sum), .kind = KIND_SCALAR,
                                   .source_count = 3, .source_dwords = 1,     .shape = QWORD};

STENCIL(guarded_affine_sum, JUMP_UNLESS(ADD_UP((uint32_t)hole_constant_3)))
const struct op_info guarded_affine_sum = {run_affine_sum, STENCIL_OF(guarded_affine_sum),
                                           .kind = KIND_GUARD};
