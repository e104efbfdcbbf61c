// Which lane each lane takes its value from, in the instructions that move data between lanes.
#ifndef SIM_EFFECTS_LANES_H
#define SIM_EFFECTS_LANES_H

#include "decoder/instruction.h"
#include "isa/element.h"
#include "isa/spelling.h"

enum { NO_LANE = -1 };

// The lane that src1 of v_readlane or v_writelane selects.
static inline unsigned selected_lane(uint64_t select) {
    return select % WAVE_LANES;
}

// The lane that v_readfirstlane reads.
static inline unsigned first_active_lane(uint64_t exec) {
    return exec ? (unsigned)__builtin_ctzll(exec) : 0;
}

// The lane that ds_permute sends to, or that ds_bpermute takes from.
static inline unsigned permute_lane(uint64_t address, uint32_t offset) {
    return (address + offset) / 4 % WAVE_LANES;
}

void swizzle_lane_map(const struct isa_target *target, const struct instruction *instruction,
                      int8_t map[WAVE_LANES]);

// DPP's map for src0, whatever EXEC holds. Returns false for a control word that is reserved on the target.
bool dpp_lane_map(const struct isa_target *target, const struct instruction *instruction,
                  int8_t map[WAVE_LANES]);
// The lanes that row_mask and bank_mask leave on.
uint64_t dpp_enabled_lanes(const struct instruction *instruction);
// Both together under one EXEC. Returns the lanes that are written; those that map to NO_LANE take a zero.
uint64_t dpp_route(const struct isa_target *target, const struct instruction *instruction, uint64_t exec,
                   int8_t map[WAVE_LANES]);

// What one active lane of a v_permlane*_swap receives.
struct permlane_route {
    bool is_written;
    enum operand_role to, from;
    int source; // NO_LANE for a zero
};

// In each group of 32 or 64 lanes, the destination's upper half trades with the source's lower half. The
// manual does not cover inactive lanes, so they are treated as DPP treats them.
static inline struct permlane_route permlane_route(const struct instruction *instruction, uint64_t exec,
                                                   unsigned lane) {
    unsigned distance = instruction->opcode == OP_V_PERMLANE16_SWAP_B32 ? 16 : 32;
    int32_t controls = instruction->modifiers[MOD_OP_SEL];
    bool is_upper = lane & distance, is_found = exec >> (lane ^ distance) & 1 || controls & LANE_CONTROL_FI;
    return (struct permlane_route){is_found || controls & LANE_CONTROL_BOUND_CTRL,
                                   is_upper ? ROLE_DST : ROLE_SRC0, is_upper ? ROLE_SRC0 : ROLE_DST,
                                   is_found ? (int)(lane ^ distance) : NO_LANE};
}

enum { TRANSPOSED_LANES = 16 };

// In a transposing LDS read, the data of each 16 lanes, end to end, is a matrix of 16 columns, and each lane
// gets one column. This is the bit of that data at which one of the lane's elements starts.
static inline unsigned transposed_bit(unsigned element_bits, unsigned lane, unsigned element) {
    return (element * TRANSPOSED_LANES + lane % TRANSPOSED_LANES) * element_bits;
}

// Whether cbsz, abid and blgp broadcast lanes. In sparse, f8f6f4 and f64 instructions they pick index sets,
// formats or signs. From CDNA 3 on, shapes of one block ignore them, unless their factors are f32.
static inline bool matrix_broadcasts(const struct isa_target *target, const struct isa_operation *operation) {
    const struct isa_matrix *shape = &operation->matrix;
    return shape->a != ELEMENT_F64 &&
           (shape->a == ELEMENT_F32 || shape->blocks > 1 || !isa_has(target, FEATURE_CDNA3));
}

// The lane whose A or B a lane takes in such an MFMA. In each set of 2^cbsz blocks, all take the A of block
// abid, modulo 2^cbsz. If such a set is wider than the wave, A comes from the first 16 lanes. blgp rearranges
// the four quarters of B.
static inline unsigned broadcast_lane(const struct instruction *instruction, bool is_b, unsigned lane) {
    static const uint8_t quarters[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                           {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
    if (is_b)
        return quarters[instruction->modifiers[MOD_BLGP]][lane / 16] * 16U + lane % 16;
    unsigned size = isa_operation(instruction->opcode)->matrix.size;
    unsigned set_lanes = size << instruction->modifiers[MOD_CBSZ];
    if (set_lanes > WAVE_LANES)
        return lane % 16;
    unsigned block_bits = set_lanes - size;
    return (lane & ~block_bits) | ((unsigned)instruction->modifiers[MOD_ABID] * size & block_bits);
}

#endif
