// Scalar loads, stores and atomics.
#include "isa/buffer_resource.h"
#include "sim/exec/memory/overhang.h"

enum { SCRATCH_OFFSET_SCALE = 64, MAX_SCALAR_ACCESS = 64 };

static uint16_t access_flags(const struct op *op) {
    return isa_operation(op->access->instruction->opcode)->access.flags;
}

static uint64_t plain_address(const struct wave *wave, const struct op *op, unsigned offset_scale) {
    uint64_t offset = (uint64_t)read_scalar32(wave, &op->sources[SOFFSET_SOURCE]) * offset_scale;
    return (read_scalar64(wave, &op->sources[BASE_SOURCE]) + offset + (uint64_t)(int32_t)op->immediate) &
           ~UINT64_C(3);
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

#define FAST_LOAD(size)                                                                   \
    static struct op *load_##size(struct wave *wave, struct op *op) {                     \
        uint64_t address = plain_address(wave, op, 1);                                    \
        const struct region *region = op->region;                                         \
        if (!region || !region_holds(region, address, size))                              \
            return move_scalars(wave, op);                                                \
        memcpy(&wave->registers[op->dst], region->host + (address - region->base), size); \
        return run_next(wave, op);                                                        \
    }

FAST_LOAD(4)
FAST_LOAD(8)
FAST_LOAD(16)
FAST_LOAD(32)
FAST_LOAD(64)

static struct op *load_observed(struct wave *wave, struct op *op) {
    uint64_t address = plain_address(wave, op, 1);
    const struct region *region = op->region;
    unsigned size = op->access->size;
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

op_handler *scalar_access_handler(const struct access *access, bool is_observed) {
    static op_handler *const fast_loads[] = {load_4, load_8, load_16, load_32, load_64};
    if (access->kind == ACCESS_ATOMIC)
        return update_scalars;
    if (access->kind == ACCESS_STORE || isa_operation(access->instruction->opcode)->access.flags)
        return move_scalars;
    return is_observed ? load_observed : fast_loads[__builtin_ctz(access->size / 4)];
}
