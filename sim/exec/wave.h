// The state of one wave.
#ifndef SIM_EXEC_WAVE_H
#define SIM_EXEC_WAVE_H

#include "isa/mode.h"
#include "isa/registers.h"
#include "sim/exec/call_stack.h"
#include "sim/exec/clock.h"
#include "sim/exec/schedule/waiting.h"
#include "sim/support/bits.h"

#include <gcnsim/register.h>
#include <stdalign.h>

// All registers share one array of dwords, and a slot is an index into it. Scalar registers come first, at
// their operand codes. A row holds one VGPR for all lanes. 64-bit values take two slots or two rows.
enum {
    SLOT_SCC = SCALAR_REGISTER_COUNT, // followed by a zero
    SLOT_ZERO = SLOT_SCC + 2,
    SLOT_ALL_LANES = SLOT_ZERO + 2,
    SLOT_DISCARD = SLOT_ALL_LANES + 2,
    SLOT_FIRST_TEMPORARY = SLOT_DISCARD + 2,
    SLOT_VECTOR_LANES = 3 * WAVE_LANES - 2, // the lanes that compiled code has left to the interpreter
    SLOT_FIRST_AFFINE = 3 * WAVE_LANES,     // the first lane's values of affine rows; see jit/affine.h
    SCALAR_SLOT_COUNT = 4 * WAVE_LANES,

    TEMPORARY_ROW_COUNT = 20,
    SLOT_NAN_RESULT = SCALAR_SLOT_COUNT, // two rows
    SLOT_FIRST_TEMPORARY_ROW = SLOT_NAN_RESULT + 2 * WAVE_LANES,
    SLOT_FIRST_VGPR = SLOT_FIRST_TEMPORARY_ROW + TEMPORARY_ROW_COUNT * WAVE_LANES,
    SLOT_FIRST_AGPR = SLOT_FIRST_VGPR + VGPR_COUNT * WAVE_LANES,
    // One spare row, since a 64-bit operation fetches two rows even of a 32-bit source.
    SLOT_COUNT = SLOT_FIRST_AGPR + (VGPR_COUNT + 1) * WAVE_LANES,
    ROW_COUNT = SLOT_COUNT / WAVE_LANES,
};

#define ALL_LANES UINT64_MAX

// Why an op left its block. A plain branch gives EVENT_NONE.
enum wave_event {
    EVENT_NONE,
    EVENT_JUMP,    // the operation set the PC, or changed how the next instruction is translated
    EVENT_BARRIER, // the wave waits for its workgroup
    EVENT_BLOCKED, // it waits for something else, and will try the instruction again
    EVENT_END,
    EVENT_STOP, // it ends the launch with a finding
};

enum { MAX_SOURCES = 3, MAX_PARTIAL_MASKS = 4 };

struct wave {
    uint64_t pc;
    uint64_t steps; // instructions run, not counting those of the block that is running
    uint64_t until; // compiled code goes on from block to block before this step
    uint32_t mode;
    enum wave_event event;
    unsigned index; // in its workgroup
    bool has_warned_of_exceptions;
    struct workgroup *group;
    struct worker *worker;
    struct block *next_block; // the translation at the PC, if known

    uint8_t *lds;
    uint32_t lds_size;
    uint32_t scratch_size; // its allocation, plus the spare part once the wave has overrun into that
    uint8_t *scratch;
    uint64_t scratch_address;
    uint32_t scratch_written; // bytes to clear before another wave reuses this scratch
    uint64_t gws_ticket;      // not 0 while it waits at a GWS resource
    struct wait_state wait;
    struct call_stack call_stack;
    uint64_t launched_lanes;     // EXEC as it started
    struct lds_loads *lds_loads; // NULL if loads into LDS land at once
    struct wave_clock clock;

    uint64_t partial_masks[MAX_PARTIAL_MASKS]; // compiled code collects lane masks here, vector by vector
    uint64_t expanded_lanes;                   // the mask that `lane_enables` was expanded from
    alignas(64) uint32_t lane_enables[WAVE_LANES];
    alignas(64) uint32_t broadcasts[2 * MAX_SOURCES][WAVE_LANES];
    alignas(64) uint32_t registers[SLOT_COUNT];
};

static inline unsigned vgpr_slot(unsigned vgpr) {
    return SLOT_FIRST_VGPR + vgpr * WAVE_LANES;
}

static inline bool has_lanes(gcnsim_register reg) {
    return reg.file == GCNSIM_FILE_VECTOR || reg.file == GCNSIM_FILE_ACCUMULATOR;
}

// Returns register `index` of a range: one dword for a scalar, and a row for a vector.
static inline const uint32_t *register_dwords(const struct wave *wave, gcnsim_register reg, unsigned index) {
    unsigned number = reg.first + index;
    switch (reg.file) {
    case GCNSIM_FILE_VECTOR: return &wave->registers[vgpr_slot(number)];
    case GCNSIM_FILE_ACCUMULATOR: return &wave->registers[SLOT_FIRST_AGPR + number * WAVE_LANES];
    case GCNSIM_FILE_SCC: return &wave->registers[SLOT_SCC];
    case GCNSIM_FILE_MODE: return &wave->mode;
    default: return &wave->registers[number];
    }
}

static inline uint64_t read_pair(const struct wave *wave, unsigned slot) {
    return load_bytes(&wave->registers[slot], 8);
}

static inline void write_pair(struct wave *wave, unsigned slot, uint64_t value) {
    store_bytes(&wave->registers[slot], value, 8);
}

static inline uint64_t lane_bit(unsigned lane) {
    return UINT64_C(1) << lane;
}

// For these two, the mask must not be empty.
static inline unsigned first_lane(uint64_t lanes) {
    return (unsigned)__builtin_ctzll(lanes);
}

static inline unsigned last_lane(uint64_t lanes) {
    return WAVE_LANES - 1 - (unsigned)__builtin_clzll(lanes);
}

// Declares `lane` and runs the statement that follows for each lane of a mask, lowest first.
#define FOR_EACH_LANE(lane, lanes)                                                                      \
    for (uint64_t lane##s_left = (lanes), lane; lane##s_left && ((lane) = first_lane(lane##s_left), 1); \
         lane##s_left &= lane##s_left - 1)

#endif
