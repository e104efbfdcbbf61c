#include "sim/effects/lanes.h"

#include "sim/support/bits.h"

enum { ROW = 16, UNDEFINED = -2 };

enum {
    DPP_ROW_SHIFT_LEFT = 0x100, // these three take a count from 1 to 15
    DPP_ROW_SHIFT_RIGHT = 0x110,
    DPP_ROW_ROTATE_RIGHT = 0x120,
    DPP_WAVE_SHIFT_LEFT = 0x130,
    DPP_WAVE_ROTATE_LEFT = 0x134,
    DPP_WAVE_SHIFT_RIGHT = 0x138,
    DPP_WAVE_ROTATE_RIGHT = 0x13c,
    DPP_ROW_MIRROR = 0x140,
    DPP_ROW_HALF_MIRROR = 0x141,
    DPP_ROW_BROADCAST_15 = 0x142,
    DPP_ROW_BROADCAST_31 = 0x143,
    DPP_ROW_SHARE = 0x150, // takes a lane of the row
};

static int lane_in_quad(uint32_t selectors, int lane) {
    return lane / 4 * 4 + (int)(selectors >> 2 * (lane % 4) & 3);
}

static int dpp_source(const struct isa_target *target, uint32_t control, int lane) {
    int count = (int)control % ROW;
    int in_row = lane % ROW;
    int row_start = lane - in_row;
    if (control < DPP_ROW_SHIFT_LEFT)
        return lane_in_quad(control, lane);
    switch (control - count) {
    case DPP_ROW_SHIFT_LEFT: return !count ? UNDEFINED : in_row + count < ROW ? lane + count : NO_LANE;
    case DPP_ROW_SHIFT_RIGHT: return !count ? UNDEFINED : in_row >= count ? lane - count : NO_LANE;
    case DPP_ROW_ROTATE_RIGHT: return !count ? UNDEFINED : row_start + (in_row + ROW - count) % ROW;
    case DPP_ROW_SHARE: return isa_has(target, FEATURE_CDNA2) ? row_start + count : UNDEFINED;
    default: break;
    }
    switch (control) {
    case DPP_WAVE_SHIFT_LEFT: return lane + 1 < WAVE_LANES ? lane + 1 : NO_LANE;
    case DPP_WAVE_ROTATE_LEFT: return (lane + 1) % WAVE_LANES;
    case DPP_WAVE_SHIFT_RIGHT: return lane - 1;
    case DPP_WAVE_ROTATE_RIGHT: return (lane + WAVE_LANES - 1) % WAVE_LANES;
    case DPP_ROW_MIRROR: return lane ^ (ROW - 1);
    case DPP_ROW_HALF_MIRROR: return lane ^ (ROW / 2 - 1);
    case DPP_ROW_BROADCAST_15: return lane >= ROW ? row_start - 1 : lane;
    case DPP_ROW_BROADCAST_31: return lane >= 2 * ROW ? 2 * ROW - 1 : lane;
    default: return UNDEFINED;
    }
}

bool dpp_lane_map(const struct isa_target *target, const struct instruction *instruction,
                  int8_t map[WAVE_LANES]) {
    for (int lane = 0; lane < WAVE_LANES; lane++)
        map[lane] = (int8_t)dpp_source(target, (uint32_t)instruction->modifiers[MOD_DPP_CTRL], lane);
    return map[0] != UNDEFINED;
}

// A bank is four lanes of each row.
uint64_t dpp_enabled_lanes(const struct instruction *instruction) {
    int32_t row_mask = instruction->modifiers[MOD_ROW_MASK],
            bank_mask = instruction->modifiers[MOD_BANK_MASK];
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        lanes |= (uint64_t)(row_mask >> lane / ROW & bank_mask >> lane % ROW / 4 & 1) << lane;
    return lanes;
}

uint64_t dpp_route(const struct isa_target *target, const struct instruction *instruction, uint64_t exec,
                   int8_t map[WAVE_LANES]) {
    uint64_t found = 0;
    dpp_lane_map(target, instruction, map);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        if (map[lane] >= 0 && exec >> map[lane] & 1)
            found |= UINT64_C(1) << lane;
        else
            map[lane] = NO_LANE;
    }
    return exec & dpp_enabled_lanes(instruction) &
           (instruction->modifiers[MOD_BOUND_CTRL] ? UINT64_MAX : found);
}

// A swizzle stays within a group of 32 lanes.
static uint32_t swizzle_source(const struct isa_target *target, uint32_t pattern, uint32_t lane) {
    uint32_t mask = pattern & 31;
    uint32_t middle = pattern >> 5 & 31;
    if (target->generation >= ISA_GFX9 && pattern >= SWIZZLE_FFT)
        return (uint32_t)(reverse_bits(lane) >> 59) >> __builtin_popcount(mask) | (lane & mask);
    if (target->generation >= ISA_GFX9 && pattern >= SWIZZLE_ROTATE)
        return (lane & mask) | ((pattern >> 10 & 1 ? lane - middle : lane + middle) & ~mask);
    if (pattern >= SWIZZLE_QUAD)
        return (uint32_t)lane_in_quad(pattern, (int)lane);
    return ((lane & mask) | middle) ^ pattern >> 10;
}

void swizzle_lane_map(const struct isa_target *target, const struct instruction *instruction,
                      int8_t map[WAVE_LANES]) {
    uint32_t pattern = (uint32_t)instruction->modifiers[MOD_OFFSET0];
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++)
        map[lane] = (int8_t)((lane & 32) | (swizzle_source(target, pattern, lane & 31) & 31));
}
