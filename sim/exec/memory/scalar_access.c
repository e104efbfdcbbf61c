// Scalar loads, stores and atomics.
#include "isa/buffer_resource.h"
#include "sim/exec/jit/stencils/scalar.h"
#include "sim/exec/memory/overhang.h"

enum { SCRATCH_OFFSET_SCALE = 64, MAX_SCALAR_ACCESS = 64 };

static uint16_t access_flags(const struct op *op) {
    return isa_operation(op->access->instruction->opcode)->access.flags;
}

static inline uint64_t aligned_sum(uint64_t base, uint64_t offset, uint32_t immediate) {
    return (base + offset + (uint64_t)(int32_t)immediate) & ~UINT64_C(3);
}

static uint64_t plain_address(const struct wave *wave, const struct op *op, unsigned offset_scale) {
    return aligned_sum(read_scalar64(wave, &op->sources[BASE_SOURCE]),
                       (uint64_t)read_scalar32(wave, &op->sources[SOFFSET_SOURCE]) * offset_scale,
                       op->immediate);
}

// A scalar access uses a resource's stride only to work out the buffer's size.
static struct place scalar_place(const struct wave *wave, const struct op *op, unsigned byte, unsigned size) {
    if (access_flags(op) & ACCESS_SCALAR_SCRATCH)
        return (struct place){.space = GCNSIM_SPACE_SCRATCH,
                              .address = plain_address(wave, op, SCRATCH_OFFSET_SCALE) + byte};
    if (!(access_flags(op) & ACCESS_SCALAR_BUFFER))
        return (struct place){.space = GCNSIM_SPACE_GLOBAL, .address = plain_address(wave, op, 1) + byte};
    const uint32_t *resource = resource_of(wave, op);
    uint64_t offset =
        ((read_scalar32(wave, &op->sources[SOFFSET_SOURCE]) + op->immediate) & ~3U) + (uint64_t)byte;
    uint64_t limit = buffer_get(resource, BUFFER_RECORDS) * max_u64(buffer_get(resource, BUFFER_STRIDE), 1);
    return (struct place){.space = GCNSIM_SPACE_GLOBAL,
                          .address = (buffer_base(resource) & ~UINT64_C(3)) + offset,
                          .is_dropped = offset + size > limit};
}

// Compilers widen scalar loads, so one that starts inside a buffer may run over its end, and reads zeros
// there. Returns how many bytes of the dword at `place` are to be moved.
static unsigned bytes_in_reach(const struct op *op, const struct region *region, struct place place) {
    if (!region || op->access->kind != ACCESS_LOAD || place.is_dropped)
        return 4;
    uint64_t end = region->base + region->size;
    return place.address < end ? (unsigned)min_u64(4, end - place.address) : 0;
}

static struct op *move_scalars(struct wave *wave, struct op *op) {
    bool is_write = op->access->kind == ACCESS_STORE;
    uint8_t loaded[MAX_SCALAR_ACCESS] = {0};
    uint8_t *bytes = is_write ? (uint8_t *)&wave->registers[op->sources[DATA_SOURCE].slot] : loaded;
    struct place first = scalar_place(wave, op, 0, 4);
    const struct region *region = region_for(wave, op, first.address);
    unsigned size = op->access->size;
    // The dword of a widened atomic may also start before its buffer.
    if (!is_write && !region && size == 4 && overhangs(wave, op, first, size) &&
        finish_widened_load(wave, op, 0, first.address, bytes, 0))
        size = 0;
    for (unsigned byte = 0; byte < size; byte += 4) {
        struct place place = scalar_place(wave, op, byte, 4);
        unsigned piece = bytes_in_reach(op, region, place);
        if (!piece)
            break;
        uint8_t *host = reach_for_access(wave, op, 0, place, piece, is_write);
        if (host)
            memcpy(is_write ? host : bytes + byte, is_write ? bytes + byte : host, piece);
        else if (!place.is_dropped)
            return stop_at_fault(wave, op, &(struct fault){1, first, size});
    }
    if (!is_write)
        memcpy(&wave->registers[op->dst], loaded, op->access->size);
    return run_next(wave, op);
}

static struct op *update_scalars(struct wave *wave, struct op *op) {
    const struct access *access = op->access;
    struct place place = scalar_place(wave, op, 0, access->size);
    uint64_t data = read_scalar64(wave, &op->sources[DATA_SOURCE]);
    uint64_t second_data = read_scalar64(wave, &access->second_data), old = 0;
    if (!overhangs(wave, op, place, access->size) ||
        !apply_widened_atomic(wave, op, 0, place.address, data, second_data, &old)) {
        uint8_t *host =
            place.address % access->size ? NULL : reach_for_access(wave, op, 0, place, access->size, true);
        if (!host && !place.is_dropped)
            return stop_at_fault(wave, op, &(struct fault){1, place, access->size});
        old = host ? apply_atomic(wave, access, host, true, data, second_data) : 0;
    }
    if (access->returns)
        store_bytes(&wave->registers[op->dst], old, access->size);
    return run_next(wave, op);
}

// Returns false unless all bytes are in the region that the op last used, which may have to be constant.
static inline bool load_from_last_region(const struct op *op, uint64_t address, unsigned size, uint32_t *dst,
                                         bool must_be_constant) {
    const struct region *region = last_region(op);
    if (!region || !region_holds(region, address, size) || (must_be_constant && !is_constant_region(region)))
        return false;
    memcpy(dst, region->host + (address - region->base), size);
    return true;
}

static inline struct op *load_observed(struct wave *wave, struct op *op, unsigned size) {
    uint64_t address = plain_address(wave, op, 1);
    const struct region *region = last_region(op);
    if (!region || !region_holds(region, address, size) || !wave->group->is_observed ||
        dispatch_of(wave)->avoids_fast_paths)
        return move_scalars(wave, op);
    struct wave_access *summary = log_wave_access(&wave->worker->log);
    summary->kind = ACCESS_LOAD;
    summary->space = GCNSIM_SPACE_GLOBAL;
    summary->size = size;
    summary->dword_stride = 4;
    summary->smallest = summary->largest = summary->offsets[0] = 0;
    summary->address = address;
    summary->host = region->host + (address - region->base);
    summary->region = region;
    summary->lanes = 1;
    summary->following = summary->repeating = 0;
    memcpy(&wave->registers[op->dst], summary->host, size);
    return run_next(wave, op);
}

#define LOAD(size, wave, op, is_constant) \
    load_from_last_region(op, plain_address(wave, op, 1), size, &(wave)->registers[(op)->dst], is_constant)
#define LOAD_STENCIL(name, size, is_constant)                                                             \
    STENCIL(name, JUMP_UNLESS(load_from_last_region(OP, aligned_sum(SOURCE64(2), SOURCE32(3), IMMEDIATE), \
                                                    size, DESTINATION, is_constant)))

_Static_assert(BASE_SOURCE == 2 && SOFFSET_SOURCE == 3, "the stencils name these sources by number");

// In a batch, the next op calls the hooks. They have nothing to see in a constant region.
#define FAST_LOADS(size)                                                                            \
    static struct op *run_load_##size(struct wave *wave, struct op *op) {                           \
        return LOAD(size, wave, op, false) ? run_next(wave, op) : move_scalars(wave, op);           \
    }                                                                                               \
    static struct op *run_batch_load_##size(struct wave *wave, struct op *op) {                     \
        return LOAD(size, wave, op, true) ? run_next(wave, op + 1) : load_observed(wave, op, size); \
    }                                                                                               \
    static struct op *run_stepped_load_##size(struct wave *wave, struct op *op) {                   \
        return load_observed(wave, op, size);                                                       \
    }                                                                                               \
    LOAD_STENCIL(load_##size, size, false)                                                          \
    LOAD_STENCIL(batch_load_##size, size, true)                                                     \
    static const struct op_info loads_##size[] = {                                                  \
        {run_load_##size, STENCIL_OF(load_##size), .kind = KIND_SCALAR_LOAD},                       \
        {run_stepped_load_##size, .kind = KIND_SCALAR_LOAD},                                        \
        {run_batch_load_##size, STENCIL_OF(batch_load_##size), .kind = KIND_SCALAR_LOAD,            \
         .shape = HAS_HOOKS}};

FAST_LOADS(4)
FAST_LOADS(8)
FAST_LOADS(16)
FAST_LOADS(32)
FAST_LOADS(64)

const struct op_info *scalar_access_info(const struct access *access, unsigned block_length) {
    static const struct op_info *const loads[] = {loads_4, loads_8, loads_16, loads_32, loads_64};
    static const struct op_info update = {.run = update_scalars}, move = {.run = move_scalars};
    if (access->kind == ACCESS_ATOMIC)
        return &update;
    if (access->kind == ACCESS_STORE || isa_operation(access->instruction->opcode)->access.flags)
        return &move;
    return &loads[__builtin_ctz(access->size / 4)][min_u64(block_length, 2)];
}
