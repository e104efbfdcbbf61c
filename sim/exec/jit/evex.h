// Many stencils are one AVX-512 instruction on registers. The JIT can give such an instruction other
// registers, which saves moving values to and from the operand registers.
#ifndef SIM_EXEC_JIT_EVEX_H
#define SIM_EXEC_JIT_EVEX_H

#include "sim/exec/jit/patcher.h"

// An instruction with the EVEX prefix. The registers are the host's numbers, under the names of their fields.
struct evex {
    const struct stencil *stencil;
    unsigned reg, vvvv, rm; // the destination and two sources; `vvvv` is 0 if there is only one
    bool may_read_reg;      // as a fused multiply-add does
    bool has_immediate;
};

// Returns false unless the stencil is one such instruction, with no mask and no memory operand.
bool decode_evex(const struct stencil *stencil, struct evex *instruction);

void paste_evex(struct patcher *patcher, struct evex instruction);

#endif
