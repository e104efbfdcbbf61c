// Vector memory ops. `access_by_lane` is the reference for all of them; the handlers in lanes/transfer.c
// take the common cases faster, and hand it the rest.
#ifndef SIM_EXEC_MEMORY_ACCESS_H
#define SIM_EXEC_MEMORY_ACCESS_H

#include "sim/exec/worker.h"

// What a memory op's sources hold. Its immediate is the instruction's offset, as an int32_t.
enum {
    ADDRESS_SOURCE, // the VGPR part, or its first row
    DATA_SOURCE,
    BASE_SOURCE,                          // the scalar part, or a buffer's resource
    SOFFSET_SOURCE,                       // of a buffer or a scalar access
    HIGH_ADDRESS_SOURCE = SOFFSET_SOURCE, // of a range in global memory
};

struct access {
    enum isa_family family;
    enum isa_access_kind kind;
    enum isa_atomic atomic;
    uint8_t size;         // bytes for each lane
    uint8_t ignored_bits; // the low address bits that hardware takes as zero
    bool is_signed;
    bool returns; // an atomic returns the old value
    bool is_gds;
    bool m0_limits_lds;         // never set for flat, since compilers do not set M0 up for it
    bool has_wide_address;      // the VGPR part has 64 bits
    bool has_index, has_offset; // a buffer's idxen and offen
    bool is_formatted;
    bool is_typed;             // the instruction holds the format, so the resource needs none
    struct source second_data; // what an atomic compares with, or its second operand
    const struct instruction *instruction;
};

// The location of one byte of a lane's access.
struct place {
    gcnsim_space space;
    uint64_t address; // an offset, in LDS and GDS
    bool is_dropped;  // a range check refuses it: a load gives zero and a store does nothing
    bool is_rounded;  // hardware has ignored low bits that were set
};

// All lanes that used an invalid address, and the access of the first of them.
struct fault {
    uint64_t lanes;
    struct place place;
    unsigned size;
};

static inline unsigned dwords_of_access(const struct access *access) {
    return (access->size + 3U) / 4;
}

static inline const uint32_t *resource_of(const struct wave *wave, const struct op *op) {
    return &wave->registers[op->sources[BASE_SOURCE].slot];
}

static inline uint32_t lds_limit(const struct wave *wave, const struct access *access) {
    return access->m0_limits_lds ? (uint32_t)min_u64(wave->lds_size, wave->registers[REG_M0])
                                 : wave->lds_size;
}

static inline const struct region *last_region(const struct op *op) {
    return atomic_load_explicit(&op->region, memory_order_relaxed);
}

// Returns the region that holds an address, or NULL. The op caches it for its next access.
static inline const struct region *region_for(const struct wave *wave, struct op *op, uint64_t address) {
    const struct region *region = last_region(op);
    if (!region || !region_holds(region, address, 1)) {
        region = address_space_find(dispatch_of(wave)->memory, address);
        atomic_store_explicit(&op->region, region, memory_order_relaxed);
    }
    return region;
}

// addressing.c

// Returns the place of byte `byte` of a lane's access. Any range check covers the access up to byte `end`.
struct place place_of(const struct wave *wave, const struct op *op, unsigned lane, unsigned byte,
                      unsigned end);
uint64_t flat_scratch_base(const struct wave *wave);
// Whether a resource has no format, which makes hardware treat it as empty.
bool buffer_is_unbound(const uint32_t resource[4]);
// Whether a resource interleaves lanes as scratch does.
bool buffer_is_like_scratch(const struct isa_target *target, const uint32_t resource[4]);

// access.c

op_handler access_by_lane;

// Returns the host memory for `size` bytes at a place, or NULL if the access is dropped or its address is
// invalid. If the wave is observed, this also logs the access.
uint8_t *reach(struct wave *wave, struct op *op, unsigned lane, struct place place, unsigned size,
               bool is_write);
// The same for an op that has an `access`. It also notes the buffer resource whose range was exceeded.
uint8_t *reach_for_access(struct wave *wave, struct op *op, unsigned lane, struct place place, unsigned size,
                          bool is_write);

// Copies a lane's `size` bytes to or from memory, and returns whether all were copied. Bytes that a range
// check drops are left as they are. An invalid address is added to `fault`.
bool move_lane(struct wave *wave, struct op *op, unsigned lane, uint8_t *bytes, unsigned size,
               struct fault *fault);

void note_fault(struct fault *fault, unsigned lane, struct place place, unsigned size);

// formatted_access.c

op_handler access_through_format;

// fault.c

__attribute__((cold)) struct op *stop_at_fault(struct wave *wave, struct op *op, const struct fault *fault);

__attribute__((cold)) void warn_of_rounded_address(const struct wave *wave, const struct op *op,
                                                   unsigned lane);

// atomic.c

// The value that the atomic would leave in global memory, in place of `old`.
uint64_t atomic_result(const struct wave *wave, const struct access *access, uint64_t old, uint64_t data,
                       uint64_t second_data);

// Applies the atomic at `host`, and returns the old value. `is_shared` says that other threads can reach it.
uint64_t apply_atomic(const struct wave *wave, const struct access *access, uint8_t *host, bool is_shared,
                      uint64_t data, uint64_t second_data);

// scalar_access.c

// Picks the opcode for a scalar load, store or atomic. The length is that in the block's variant.
const struct op_info *scalar_access_info(const struct access *access, unsigned block_length);

// The shapes of access that have fast paths: a name, the kind, the bytes of a lane, and whether a load
// extends the sign.
#define PLAIN_TRANSFERS(X)               \
    X(LOAD_U8, ACCESS_LOAD, 1, false)    \
    X(LOAD_I8, ACCESS_LOAD, 1, true)     \
    X(LOAD_U16, ACCESS_LOAD, 2, false)   \
    X(LOAD_I16, ACCESS_LOAD, 2, true)    \
    X(LOAD_32, ACCESS_LOAD, 4, false)    \
    X(LOAD_64, ACCESS_LOAD, 8, false)    \
    X(LOAD_96, ACCESS_LOAD, 12, false)   \
    X(LOAD_128, ACCESS_LOAD, 16, false)  \
    X(STORE_8, ACCESS_STORE, 1, false)   \
    X(STORE_16, ACCESS_STORE, 2, false)  \
    X(STORE_32, ACCESS_STORE, 4, false)  \
    X(STORE_64, ACCESS_STORE, 8, false)  \
    X(STORE_96, ACCESS_STORE, 12, false) \
    X(STORE_128, ACCESS_STORE, 16, false)
#define TRANSFERS(X)                      \
    PLAIN_TRANSFERS(X)                    \
    X(ATOMIC_32, ACCESS_ATOMIC, 4, false) \
    X(ATOMIC_64, ACCESS_ATOMIC, 8, false)

#define X(name, kind, size, is_signed) TRANSFER_##name,
enum transfer { TRANSFERS(X) };
#undef X

static inline enum transfer transfer_for(const struct access *access) {
    unsigned dwords = access->size / 4;
    if (access->kind == ACCESS_ATOMIC)
        return TRANSFER_ATOMIC_32 + dwords - 1;
    if (access->kind == ACCESS_STORE)
        return dwords ? TRANSFER_STORE_32 + dwords - 1 : TRANSFER_STORE_8 + access->size - 1U;
    return dwords ? TRANSFER_LOAD_32 + dwords - 1
                  : TRANSFER_LOAD_U8 + 2U * (access->size - 1) + access->is_signed;
}

#endif
