// The shadows of LDS and scratch, and what memory.c, waves.c and global.c share.
#ifndef SIM_CHECK_UNINIT_MEMORY_H
#define SIM_CHECK_UNINIT_MEMORY_H

#include "sim/check/memory_checks.h"
#include "sim/check/uninit/uninit.h"

static inline uint64_t undefined_bits(const struct memory_shadow *memory, uint32_t offset, unsigned size) {
    if (size > 4)
        return ~load_bytes(memory->defined + offset, 8);
    return ~load_bytes(memory->defined + offset, 4) & low_bits(8 * size);
}

// `offset` is that of an undefined byte.
static inline struct origin origin_in_memory(const struct tracker *tracker,
                                             const struct memory_shadow *memory, uint32_t offset) {
    struct origin origin = memory->origins[offset / 4];
    if (origin.kind != ORIGIN_HERE)
        return origin;
    return memory == tracker->lds ? origin_at(tracker, ORIGIN_LDS, offset)
                                  : origin_at(tracker, ORIGIN_SCRATCH, (uint32_t)private_address_at(offset));
}

static inline void set_undefined_bits(struct memory_shadow *memory, uint32_t offset, unsigned size,
                                      uint64_t undefined) {
    if (size == 4)
        store_bytes(memory->defined + offset, ~undefined, 4);
    else
        store_bytes(memory->defined + offset, ~undefined, size);
    memory->written_end = (uint32_t)max_u64(memory->written_end, offset + size);
    if (undefined)
        memory->defined_end = (uint32_t)min_u64(memory->defined_end, offset);
}

static inline void store_shadow(struct memory_shadow *memory, uint32_t offset, unsigned size,
                                uint64_t undefined, struct origin origin) {
    set_undefined_bits(memory, offset, size, undefined);
    memory->has_origins |= undefined != 0;
    for (uint32_t dword = offset / 4; undefined && 4 * dword < offset + size; dword++)
        memory->origins[dword] = origin;
}

static inline bool is_global(const struct tracker *tracker, const gcnsim_access *access) {
    return access->space == GCNSIM_SPACE_GLOBAL && !access->is_dropped &&
           !is_in_scratch(tracker->event->wave, access);
}

// Returns NULL for an access that is not to global memory.
static inline const struct region *region_of(const struct tracker *tracker, const gcnsim_access *access) {
    const struct address_space *memory = dispatch_of(tracker->event->wave)->memory;
    return is_global(tracker, access) ? address_space_find(memory, access->address) : NULL;
}

// These two are for a region that has a map of its defined bytes.
struct tracked read_global(const struct tracker *tracker, const struct region *region,
                           const gcnsim_access *access);
void write_global(const struct region *region, const gcnsim_access *access, uint64_t undefined);

// These mark what a store of defined data writes in global memory. They return false if any other access
// finds undefined bytes there.
bool move_defined_global_wave(const struct wave_access *access);
bool move_defined_globals(const struct tracker *tracker);

// Whether the instruction is a compare-and-swap of a dword, or the load before a loop around one.
bool is_in_compare_swap_loop(const struct tracker *tracker);

// An 8-bit or 16-bit atomic is compiled to a compare-and-swap loop on the whole dword. That loop ends
// whatever the other bytes hold.
static inline bool is_widened_field(const struct tracker *tracker, uint64_t undefined) {
    return undefined != UINT32_MAX && is_in_compare_swap_loop(tracker);
}

// Whether a load fills one half of a register and keeps the other. With SRAM ECC the other half becomes zero
// instead.
bool keeps_half(const struct tracker *tracker, const struct isa_access *kind);

#endif
