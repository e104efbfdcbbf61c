// The host registers that keep their meaning from one stencil to the next. GCC must see these before any
// function, so the build includes this file first.
#ifndef SIM_EXEC_JIT_STENCILS_PINNED_H
#define SIM_EXEC_JIT_STENCILS_PINNED_H

#include "sim/exec/jit/stencils/vector_registers.h"

#include <stdint.h>

// The calling convention preserves the first three. GCC may use r10, r13 and rbp to align the stack, even if
// they are pinned.
register struct wave *current_wave __asm__("rbx");

// The rest matter only inside a vector loop, which calls nothing.
register uint64_t nan_lanes __asm__("r12");     // the lanes that have made a NaN
register uint64_t first_mask __asm__("r14");    // the first lane mask that the loop writes, so far
register uint64_t current_lane __asm__("r8");   // the first lane of this pass
register uint8_t *current_vector __asm__("r9"); // the wave's address, moved on by as many dwords
register uint64_t lanes_left __asm__("r11");    // the active lanes from there on

#ifdef HOST_VECTOR_BYTES
typedef uint32_t pinned_vector __attribute__((vector_size(HOST_VECTOR_BYTES)));

#define X(index, host) register pinned_vector vector_##index __asm__("xmm" #host);
CACHE_REGISTERS(X)
// To the stencil of an op, these are its arguments.
#ifdef PINS_OPERANDS
OPERAND_REGISTERS(X)
#endif
#undef X
#endif

#endif
