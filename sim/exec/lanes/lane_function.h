// An operation on one host vector of lanes. It is written once, and serves the interpreter and the JIT.
#ifndef SIM_EXEC_LANES_LANE_FUNCTION_H
#define SIM_EXEC_LANES_LANE_FUNCTION_H

#include "sim/exec/lanes/vector.h"
#include "sim/exec/wave.h"

// A flag has all or none of each lane's bits set.
struct lane_inputs {
    vu32 low[MAX_SOURCES], high[MAX_SOURCES];
    vi32 flag;
    vu32 lane;
    uint32_t mode, immediate;
    uint32_t complement; // 32 less the immediate, which a stencil need not calculate
};

struct lane_outputs {
    vu32 low, high;
    vi32 flag;
};

typedef struct lane_outputs lane_function(const struct lane_inputs *in);

#endif
