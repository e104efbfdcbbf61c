// The uninit check's state while it follows one vector ALU instruction.
#ifndef SIM_CHECK_UNINIT_VECTOR_H
#define SIM_CHECK_UNINIT_VECTOR_H

#include "sim/check/uninit/uninit.h"

struct vector_step {
    const struct tracker *tracker;
    const struct instruction *instruction;
    uint64_t lanes; // that it writes
    bool has_map;   // DPP
    int8_t map[WAVE_LANES];
};

struct lane_result calculate_lane(const struct vector_step *step, unsigned lane);

// Integer arithmetic may give each lane its own verdict. This judges lanes whose sources have like shadows in
// one go, and says where their undefined bits come from. Returns false for any other instruction.
bool judge_arithmetic(const struct vector_step *step, uint64_t lanes, struct lane_verdicts *verdicts,
                      struct provenance *provenance);
// Puts a narrow result into its part of the register.
void place_result(const struct vector_step *step, unsigned lane, struct lane_result *result);

#endif
