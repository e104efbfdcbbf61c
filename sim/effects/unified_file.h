// From gfx90a, a kernel's VGPRs and AGPRs are one register file, in which a0 is the VGPR at the descriptor's
// accum_offset. The engine and the checks see each AGPR as that VGPR, numbered up to 511, so that two names
// for one register always compare equal. Users see the names that code can have.
//
// An `accum_offset` of 0 stands for separate files, and then these functions change nothing.
#ifndef SIM_EFFECTS_UNIFIED_FILE_H
#define SIM_EFFECTS_UNIFIED_FILE_H

#include "sim/effects/register_uses.h"

// Turns the instruction's AGPRs into VGPRs.
void unify_operands(struct instruction *instruction, unsigned accum_offset);

static inline gcnsim_register unified_register(gcnsim_register reg, unsigned accum_offset) {
    if (!accum_offset || reg.file != GCNSIM_FILE_ACCUMULATOR)
        return reg;
    return (gcnsim_register){GCNSIM_FILE_VECTOR, (uint16_t)(reg.first + accum_offset), reg.count};
}

// Gives each register its canonical name, and splits a range that crosses `accum_offset`.
struct register_uses canonical_uses(const struct register_uses *uses, unsigned accum_offset);

// For a message: the name that the instruction has for these registers, or else their canonical name.
gcnsim_register register_as_written(const struct instruction *instruction, gcnsim_register reg,
                                    unsigned accum_offset);

#endif
