// Accesses that a compiler has widened, and that so hang over the edge of a buffer. Hardware cannot fault on
// them, since they stay within an aligned block. Observers are told only of the bytes inside the buffer.
#ifndef SIM_EXEC_MEMORY_OVERHANG_H
#define SIM_EXEC_MEMORY_OVERHANG_H

#include "sim/exec/memory/access.h"

// Whether any of the bytes at a place in global memory may lie outside a buffer.
static inline bool overhangs(const struct wave *wave, struct op *op, struct place place, unsigned size) {
    if (place.space != GCNSIM_SPACE_GLOBAL || place.is_dropped)
        return false;
    const struct region *region = region_for(wave, op, place.address);
    return !region || !region_holds(region, place.address, size);
}

// Reads the rest of a lane's load at `address`, of which `done` bytes have been read, and leaves the bytes
// outside the buffer as they are. Returns false unless a compiler may have widened the load.
bool finish_widened_load(struct wave *wave, struct op *op, unsigned lane, uint64_t address, uint8_t *bytes,
                         unsigned done);

// Applies an atomic on 8 or 16 bits that was widened to its dword, in which the bytes outside the buffer read
// as zero. Returns false if it is no such atomic, or if it would change those bytes.
bool apply_widened_atomic(struct wave *wave, struct op *op, unsigned lane, uint64_t address, uint64_t data,
                          uint64_t second_data, uint64_t *old);

// Whether the instruction at `pc` is a compare-and-swap of a dword, or may be the load that comes before a
// loop around one.
bool serves_compare_swap(const struct dispatch *dispatch, const struct instruction *instruction, uint64_t pc);

#endif
