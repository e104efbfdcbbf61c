// What a fast path of memory tells observers: one record for all lanes, from which the list of each lane's
// accesses is made only if somebody wants it.
#ifndef SIM_EXEC_MEMORY_WAVE_ACCESS_H
#define SIM_EXEC_MEMORY_WAVE_ACCESS_H

#include "isa/operation.h"
#include "sim/exec/observe/observer.h"
#include "sim/memory/address_space.h"

enum { MAX_WAVE_ACCESSES = 2, MAX_TRANSFER_SIZE = 16 }; // of one instruction, and of one lane's store

// Each of its lanes, of which there is at least one, reaches `size` bytes from its offset, and none is
// dropped. An atomic that is told in this way returns nothing.
struct wave_access {
    enum isa_access_kind kind;
    gcnsim_space space;
    unsigned size;
    unsigned dword_stride; // 4, but where scratch interleaves the lanes
    uint32_t smallest, largest;
    uint64_t address; // of `host`, which is offset 0
    const uint8_t *host;
    const struct region *region; // in global memory
    const uint8_t *replaced;     // what a store found; see replaced_at
    uint64_t lanes;
    // Lanes that start where the one before ends, and where it starts. One kind never comes just after the
    // other.
    uint64_t following, repeating;
    uint32_t offsets[WAVE_LANES];
};

// The bytes of a lane that lie side by side.
static inline unsigned chunk_of(const struct wave_access *access) {
    return access->dword_stride == 4 || access->size < 4 ? access->size : 4;
}

// The bytes of one gcnsim_access.
static inline unsigned piece_size_of(const struct wave_access *access) {
    return access->kind == ACCESS_ATOMIC || access->size < 4 ? access->size : 4;
}

// From a lane's first stretch to its last.
static inline unsigned last_chunk_at(const struct wave_access *access) {
    return access->dword_stride == 4 ? 0 : (access->size - 1) / 4 * access->dword_stride;
}

// The offset after the last byte of any lane.
static inline uint64_t end_offset_of(const struct wave_access *access) {
    return (uint64_t)access->largest + last_chunk_at(access) + chunk_of(access);
}

// Where `replaced` has the bytes that lay `step` after a lane's offset. Lanes that follow do so there too.
static inline size_t replaced_at(const struct wave_access *access, unsigned lane, unsigned step) {
    return (size_t)lane * chunk_of(access) + step;
}

// The first stretches of some lanes in a row, which either all follow or all repeat.
struct lane_span {
    uint32_t offset, size;
    unsigned lane, lane_count;
};

// The first lane of each span.
static inline uint64_t span_starts(const struct wave_access *access) {
    return access->lanes & ~(access->following | access->repeating);
}

static inline struct lane_span span_at(const struct wave_access *access, unsigned lane) {
    unsigned count = 1 + first_lane(~((access->following | access->repeating) >> lane >> 1));
    unsigned chunks = access->following >> lane & 2 ? count : 1;
    return (struct lane_span){access->offsets[lane], chunks * chunk_of(access), lane, count};
}

// The copy may have the offsets only where a span starts, and nothing of what was replaced.
static inline void copy_spans(struct wave_access *to, const struct wave_access *from) {
    enum { FEW_SPANS = 4 };
    memcpy(to, from, offsetof(struct wave_access, offsets));
    to->replaced = NULL;
    uint64_t starts = span_starts(from);
    for (unsigned i = 0; starts && i < FEW_SPANS; i++, starts &= starts - 1)
        to->offsets[first_lane(starts)] = from->offsets[first_lane(starts)];
    if (starts)
        memcpy(to->offsets, from->offsets, sizeof to->offsets);
}

static inline bool may_access_memory(const struct instruction *instruction) {
    enum isa_family family = isa_operation(instruction->opcode)->family;
    bool reads_lds = false;
    for (const struct operand *operand = instruction->operands; operand < instruction->operands + ROLE_COUNT;
         operand++)
        reads_lds |= operand->kind == OPERAND_SPECIAL && operand->index == SRC_LDS_DIRECT;
    return reads_lds || (family != FAMILY_SALU && family != FAMILY_VALU && family != FAMILY_MATRIX &&
                         family != FAMILY_EXPORT);
}

// The event with `accesses` filled in, for an observer that takes wave accesses.
struct instruction_event with_access_list(const struct instruction_event *event);

#endif
