// A summary of one access by a whole wave, which the fast paths of memory give to observers. The list of each
// lane's accesses is made from it only for an observer that asks.
#ifndef SIM_EXEC_MEMORY_WAVE_ACCESS_H
#define SIM_EXEC_MEMORY_WAVE_ACCESS_H

#include "isa/operation.h"
#include "sim/exec/observe/observer.h"
#include "sim/memory/address_space.h"

enum { MAX_WAVE_ACCESSES = 2, MAX_TRANSFER_SIZE = 16 }; // for one instruction; bytes of one lane's store

// Each lane in `lanes` accesses `size` bytes at its offset. There is at least one lane, and no access is
// dropped. An atomic is summarised only if it returns no value.
struct wave_access {
    enum isa_access_kind kind;
    gcnsim_space space;
    unsigned size;
    unsigned dword_stride; // between a lane's dwords: 4, or 256 in scratch, which interleaves lanes
    uint32_t smallest, largest;
    uint64_t address; // of `host`, which is offset 0
    const uint8_t *host;
    const struct region *region; // only for global memory
    const uint8_t *replaced;     // the bytes that a store overwrote; see replaced_at
    uint64_t lanes;
    // A lane is following if it starts where the previous lane ends, and repeating if it starts at the same
    // offset. A following lane is never next to a repeating one, so each span of lanes is of one kind.
    uint64_t following, repeating;
    uint32_t offsets[WAVE_LANES]; // only those of `lanes` count
};

// Returns the size of a chunk: the bytes of one lane that are contiguous in memory.
static inline unsigned chunk_of(const struct wave_access *access) {
    return access->dword_stride == 4 || access->size < 4 ? access->size : 4;
}

// Returns the size of each gcnsim_access that the summary expands to.
static inline unsigned piece_size_of(const struct wave_access *access) {
    return access->kind == ACCESS_ATOMIC || access->size < 4 ? access->size : 4;
}

// Returns the distance from a lane's first chunk to its last.
static inline unsigned last_chunk_at(const struct wave_access *access) {
    return access->dword_stride == 4 ? 0 : (access->size - 1) / 4 * access->dword_stride;
}

// The offset after the last byte of any lane.
static inline uint64_t end_offset_of(const struct wave_access *access) {
    return (uint64_t)access->largest + last_chunk_at(access) + chunk_of(access);
}

// Returns the index in `replaced` of the byte that lay `step` after a lane's offset. Lanes that are
// contiguous in memory are contiguous there too.
static inline size_t replaced_at(const struct wave_access *access, unsigned lane, unsigned step) {
    return (size_t)lane * chunk_of(access) + step;
}

// A run of neighbouring lanes whose first chunks are either all contiguous or all the same.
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

// Makes a cheap copy. Its offsets are valid only at the first lane of each span, and it lacks `replaced`.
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

// Returns the event with `accesses` filled in, for an observer that sets takes_wave_accesses. The list is
// valid until the hook returns.
struct instruction_event with_access_list(const struct instruction_event *event);

#endif
