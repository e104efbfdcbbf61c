// Makes a stencil of a lane function.
#ifndef SIM_EXEC_JIT_STENCILS_LANEWISE_H
#define SIM_EXEC_JIT_STENCILS_LANEWISE_H

#include "sim/exec/jit/stencils/scalar.h"
#include "sim/exec/lanes/lane_function.h"

#ifdef MAKING_STENCILS

struct op *pass_one(vu32) __asm__("hole_next");
struct op *pass_two(vu32, vu32) __asm__("hole_next");
struct op *pass_three(vu32, vu32, vu32) __asm__("hole_next");

// Those of its three results that the op has go into the first operand registers.
INLINE struct op *pass_results(struct lane_outputs out, enum shape shape) {
    if (shape & QWORD)
        return shape & MASK ? pass_three(out.low, out.high, (vu32)out.flag) : pass_two(out.low, out.high);
    if (shape & DWORD)
        return shape & MASK ? pass_two(out.low, (vu32)out.flag) : pass_one(out.low);
    return pass_one((vu32)out.flag);
}

// The order of the arguments is that of `enum operand_register`. The constants are the distance of its vector
// from `current_lane`, and the complement.
#define LANEWISE_STENCIL(name, shape)                                                                      \
    __attribute__((flatten)) struct op *STENCIL_NAME(name)(vu32 a, vu32 b, vu32 c, vi32 flag, vu32 high_a, \
                                                           vu32 high_b, vu32 high_c) {                     \
        vu32 lanes = lane_numbers() + (uint32_t)current_lane + (uint32_t)hole_constant_0;                  \
        struct lane_inputs in = {{a, b, c}, {high_a, high_b, high_c}, flag, lanes, current_wave->mode,     \
                                 IMMEDIATE, (uint32_t)hole_constant_1};                                    \
        return pass_results(name##_lanes(&in), shape);                                                     \
    }

#else
#define LANEWISE_STENCIL(name, shape) STENCIL(name, )
#endif

#endif
