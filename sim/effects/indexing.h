// Which register an index in M0 picks, for movrel and s_set_gpr_idx_on.
#ifndef SIM_EFFECTS_INDEXING_H
#define SIM_EFFECTS_INDEXING_H

#include "decoder/instruction.h"

#include <gcnsim/register.h>

// The vector registers that a wave has. Where the two files are one, `vgprs` includes the AGPRs.
struct allocation {
    unsigned vgprs, agprs;
    unsigned accum_offset; // see unified_file.h
};

// Adds an index to a register's number. Returns false if that leaves the allocation, or for a scalar register
// the SGPRs or the named registers above them. `reg` is then v0 or s0, which a read takes; a write is
// dropped.
bool index_register(gcnsim_register *reg, uint32_t index, struct allocation allocation);

// If MODE has indexing on, adds the index to the operands that M0 enables. Call it before unify_operands.
// Returns false, and only marks the instruction as dropped, if the destination leaves the allocation.
bool apply_gpr_index(struct instruction *instruction, uint32_t mode, uint32_t m0,
                     struct allocation allocation);

#endif
