#include "sim/exec/memory/overhang.h"

// Unoptimised code has many spills between the load and the compare-and-swap.
enum { MAX_LOOP_INSTRUCTIONS = 160 };

static bool is_compare_swap(const struct instruction *instruction) {
    const struct isa_access *access = &isa_operation(instruction->opcode)->access;
    return access->kind == ACCESS_ATOMIC && access->atomic == ATOMIC_CMPSWAP && access->size == 4;
}

bool serves_compare_swap(const struct dispatch *dispatch, const struct instruction *instruction,
                         uint64_t pc) {
    const struct isa_access *access = &isa_operation(instruction->opcode)->access;
    if (access->kind != ACCESS_LOAD || access->size != 4 || access->flags & ACCESS_FORMAT)
        return is_compare_swap(instruction);
    struct instruction next;
    for (unsigned count = 0;
         count < MAX_LOOP_INSTRUCTIONS && decode_at(dispatch, pc, &next) && next.opcode != OP_S_ENDPGM;
         count++, pc += next.size)
        if (is_compare_swap(&next))
            return true;
    return false;
}

// The bytes of an aligned access that lie in a buffer, counted from the access's address.
struct inside {
    const struct region *region; // NULL if there are none
    unsigned first, end;
};

static struct inside part_inside(const struct wave *wave, uint64_t address, unsigned size) {
    const struct region *region = address_space_overlap(dispatch_of(wave)->memory, address, size);
    if (!region || !region->size || size & (size - 1) || address % size)
        return (struct inside){0};
    return (struct inside){region, (unsigned)(max_u64(region->base, address) - address),
                           (unsigned)min_u64(region->base + region->size - address, size)};
}

static uint8_t *reach_bytes(struct wave *wave, struct op *op, unsigned lane, uint64_t address, unsigned size,
                            bool is_write) {
    return reach(wave, op, lane, (struct place){.space = GCNSIM_SPACE_GLOBAL, .address = address}, size,
                 is_write);
}

// Compilers widen an aligned load of three components to four.
bool finish_widened_load(struct wave *wave, struct op *op, unsigned lane, uint64_t address, uint8_t *bytes,
                         unsigned done) {
    const struct access *access = op->access;
    struct inside inside = part_inside(wave, address, access->size);
    if (!inside.region || access->is_formatted)
        return false;
    bool lacks_last_quarter = access->size >= 4 && !inside.first && inside.end == access->size / 4U * 3;
    if (!lacks_last_quarter && !serves_compare_swap(dispatch_of(wave), access->instruction, op->pc))
        return false;
    unsigned first = (unsigned)max_u64(inside.first, done);
    if (first < inside.end)
        memcpy(bytes + first, reach_bytes(wave, op, lane, address + first, inside.end - first, false),
               inside.end - first);
    return true;
}

bool apply_widened_atomic(struct wave *wave, struct op *op, unsigned lane, uint64_t address, uint64_t data,
                          uint64_t second_data, uint64_t *old) {
    const struct access *access = op->access;
    struct inside inside = part_inside(wave, address, access->size);
    if (!inside.region || !inside.region->writable || access->size != 4)
        return false;
    unsigned size = inside.end - inside.first, shift = 8 * inside.first;
    uint64_t outside = UINT32_MAX & ~(low_bits(8 * size) << shift);
    // The host has no atomic of this size, so a lock serialises the update.
    pthread_mutex_t *lock = &wave->worker->shared->gds.lock;
    pthread_mutex_lock(lock);
    uint8_t *host = reach_bytes(wave, op, lane, address + inside.first, size, true);
    *old = load_bytes(host, size) << shift;
    uint64_t value = atomic_result(wave, access, *old, data, second_data);
    // On hardware the bytes outside the buffer may hold anything, so the atomic must preserve them both as
    // zeros and as ones.
    bool keeps_outside =
        !(value & outside) && !(~atomic_result(wave, access, *old | outside, data, second_data) & outside);
    for (unsigned i = 0; keeps_outside && i < size; i++)
        if (bit_field(value ^ *old, shift + 8 * i, 8))
            host[i] = (uint8_t)(value >> (shift + 8 * i));
    pthread_mutex_unlock(lock);
    return keeps_outside;
}
