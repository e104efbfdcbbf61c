#include "sim/exec/jit/glue.h"

#include "sim/exec/jit/stencils/lanewise.h"
#include "sim/exec/jit/stencils/vector_registers.h"
#include "sim/exec/lanes/vector_float.h"

#define ROW(hole) (*(vu32 *)(current_vector + (uintptr_t)(hole)))
#define PARTIAL_MASK (*(uint64_t *)IN_WAVE(hole_source_0))

// Code that was compiled without AVX is slow on some hosts while the upper halves of registers are in use.
#define LEAVE_AVX _mm256_zeroupper()

// clang-format off

// This one is an op_handler. It keeps the pinned registers for its caller.
#ifdef MAKING_STENCILS
struct op *STENCIL_NAME(enter)(struct wave *wave) {
    struct wave *kept_wave = current_wave;
    uint64_t kept_lanes = nan_lanes, kept_mask = first_mask;
    current_wave = wave;
    struct op *exit = hole_body();
    current_wave = kept_wave;
    nan_lanes = kept_lanes;
    first_mask = kept_mask;
    LEAVE_AVX;
    return exit;
}
#else
STENCIL(enter, )
#endif

// Runs ops in the interpreter. They end with one that returns NULL.
STENCIL(call,
    LEAVE_AVX;
    struct op *exit = ((op_handler *)hole_function)(current_wave, OP);
    if (__builtin_expect(exit != NULL, true))
        return exit)

// Takes a branch, and goes on in the target's compiled code if the scheduler would go on there too.
STENCIL(leave,
    uint64_t steps = current_wave->steps + hole_immediate;
    const struct block *target = atomic_load_explicit(&OP->target, memory_order_acquire);
    const struct hot_block *hot = target ? atomic_load_explicit(&target->hot, memory_order_acquire) : NULL;
    if (__builtin_expect(steps >= current_wave->until || !hot || !hot->code, false))
        return OP;
    current_wave->steps = steps;
    return ((struct op *(*)(void))hot->code)())

// The same for a branch to the start of its own block.
STENCIL(repeat,
    uint64_t steps = current_wave->steps + hole_immediate;
    if (__builtin_expect(steps >= current_wave->until, false))
        return OP;
    current_wave->steps = steps;
    return hole_target())

STENCIL(jump, return hole_target())

STENCIL(start_loop,
    lanes_left = load_bytes(IN_WAVE(hole_source_0), 8);
    current_lane = first_mask = 0;
    current_vector = (uint8_t *)current_wave)

STENCIL(interpret_rest,
    current_wave->partial_masks[0] = first_mask;
    LEAVE_AVX;
    ((void (*)(struct wave *, uint64_t, uint64_t))hole_function)(current_wave, hole_pointer,
                                                                 lanes_left << current_lane))

STENCIL(forget_nans, nan_lanes = 0)
STENCIL(jump_at_nan, JUMP_IF((nan_lanes & lanes_left) != 0))
STENCIL(invert, vector_0 = ~vector_0)
STENCIL(commit_first_mask, store_bytes(DESTINATION, first_mask, 8))
STENCIL(commit_mask, store_bytes(DESTINATION, PARTIAL_MASK, 8); PARTIAL_MASK = 0)

// `v` is the vector in the pass, and `r` a register.
#define PART_OF_MASK(r, v)                                                                  \
    (((uint64_t)lane_mask_of((vi32)vector_##r) << v * VECTOR_LANES & lanes_left) << current_lane)
#define FOR_RESULT(r, v)                                                                    \
    STENCIL(collect_first_mask_##r##_##v, first_mask |= PART_OF_MASK(r, v))                 \
    STENCIL(collect_mask_##r##_##v, PARTIAL_MASK |= PART_OF_MASK(r, v))

#define FOR_VECTOR(v)                                                                       \
    STENCIL(skip_idle_pass_##v, JUMP_IF(!(lanes_left & low_bits((v + 1) * VECTOR_LANES))))  \
    STENCIL(next_pass_##v,                                                                  \
        current_lane += (v + 1) * VECTOR_LANES;                                             \
        current_vector += (v + 1) * VECTOR_BYTES;                                           \
        lanes_left = lanes_left >> v * VECTOR_LANES >> VECTOR_LANES;                        \
        JUMP_IF(lanes_left != 0))                                                           \
    STENCIL(load_flag_##v,                                                                  \
        vector_3 = (vu32)condition_from_mask(SOURCE64(0) >> current_lane >> v * VECTOR_LANES, 0)) \
    FOR_RESULT(0, v) FOR_RESULT(1, v) FOR_RESULT(2, v)

FOR_VECTOR(0) FOR_VECTOR(1) FOR_VECTOR(2) FOR_VECTOR(3)

#define LOADS(r, host)                                                                      \
    STENCIL(load_row_##r, vector_##r = ROW(hole_source_0))                                  \
    STENCIL(load_scalar_##r, vector_##r = splat(SLOT32(0)))                                 \
    STENCIL(load_constant_##r, vector_##r = splat(*(const uint32_t *)&hole_constant_0))

#define IN_VECTOR(r, v)                                                                     \
    STENCIL(note_nans_##r##_##v, nan_lanes |= (uint64_t)lanes_with_nan(vector_##r) << v * VECTOR_LANES) \
    STENCIL(blend_row_##r##_##v,                                                            \
        ROW(hole_destination) = choose_lanes(lanes_left >> v * VECTOR_LANES, vector_##r, ROW(hole_destination)))
#define STORES(r, host) STENCIL(store_row_##r, ROW(hole_destination) = vector_##r) IN_VECTOR(r, 0) IN_VECTOR(r, 1)

#define WITH_EACH_OPERAND(X, r) X(r, 0) X(r, 1) X(r, 2) X(r, 3) X(r, 4) X(r, 5) X(r, 6)
#define TO_OPERAND(r, operand) STENCIL(from_##r##_to_##operand, vector_##operand = vector_##r)
#define TO_CACHE(r, operand) STENCIL(from_##operand##_to_##r, vector_##r = vector_##operand)
#define READS(r, host) STORES(r, host) WITH_EACH_OPERAND(TO_OPERAND, r)
#define WRITES(r, host) WITH_EACH_OPERAND(TO_CACHE, r)

OPERAND_REGISTERS(LOADS)
OPERAND_REGISTERS(READS)
CACHE_REGISTERS(READS)
CACHE_REGISTERS(WRITES)

#define LOAD_ROWS(r, host)                                                                  \
    .load_row[r] = STENCIL_OF(load_row_##r), .load_scalar[r] = STENCIL_OF(load_scalar_##r), \
    .load_constant[r] = STENCIL_OF(load_constant_##r),
#define TO_OPERAND_ROW(r, operand) .to_operand[r][operand] = STENCIL_OF(from_##r##_to_##operand),
#define TO_CACHE_ROW(r, operand) .to_cache[r][operand] = STENCIL_OF(from_##operand##_to_##r),
#define IN_VECTOR_ROWS(r, v)                                                                \
    .in_vector[v].note_nans[r] = STENCIL_OF(note_nans_##r##_##v),                           \
    .in_vector[v].blend_row[r] = STENCIL_OF(blend_row_##r##_##v),
#define READ_ROWS(r, host)                                                                  \
    .host_register[r] = host, .store_row[r] = STENCIL_OF(store_row_##r),                    \
    IN_VECTOR_ROWS(r, 0) IN_VECTOR_ROWS(r, 1) WITH_EACH_OPERAND(TO_OPERAND_ROW, r)
#define WRITE_ROWS(r, host) WITH_EACH_OPERAND(TO_CACHE_ROW, r)
#define RESULT_ROWS(r, v)                                                                   \
    .in_vector[v].collect_first_mask[r] = STENCIL_OF(collect_first_mask_##r##_##v),         \
    .in_vector[v].collect_mask[r] = STENCIL_OF(collect_mask_##r##_##v),
#define VECTOR_ROWS(v)                                                                      \
    .skip_idle_pass[v] = STENCIL_OF(skip_idle_pass_##v), .next_pass[v] = STENCIL_OF(next_pass_##v), \
    .in_vector[v].load_flag = STENCIL_OF(load_flag_##v), RESULT_ROWS(0, v) RESULT_ROWS(1, v) RESULT_ROWS(2, v)
#define ONE_MORE(r, host) +1
#define NAMED(name) .name = STENCIL_OF(name)

const struct glue AT_THIS_LEVEL(glue) = {
    NAMED(enter), NAMED(call), NAMED(leave), NAMED(repeat), NAMED(jump),
    NAMED(start_loop), NAMED(forget_nans), NAMED(jump_at_nan), NAMED(interpret_rest), NAMED(invert),
    NAMED(commit_first_mask), NAMED(commit_mask),
    .vector_lanes = VECTOR_LANES,
    .register_count = OPERAND_REGISTER_COUNT CACHE_REGISTERS(ONE_MORE),
    VECTOR_ROWS(0) VECTOR_ROWS(1) VECTOR_ROWS(2) VECTOR_ROWS(3)
    OPERAND_REGISTERS(LOAD_ROWS)
    OPERAND_REGISTERS(READ_ROWS)
    CACHE_REGISTERS(READ_ROWS)
    CACHE_REGISTERS(WRITE_ROWS)
};
// clang-format on
