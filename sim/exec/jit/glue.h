// The stencils that go between those of ops: they enter and leave blocks, loop over a wave's vectors, and
// move values to and from host registers. stencils/glue.c defines them for each SIMD level.
#ifndef SIM_EXEC_JIT_GLUE_H
#define SIM_EXEC_JIT_GLUE_H

#include "sim/exec/jit/stencil.h"
#include "sim/exec/wave.h"

#include <gcnsim/launch.h>

// Where an op finds the low dwords of its sources, its flag, and the high dwords.
enum operand_register {
    REGISTER_LOW,
    REGISTER_FLAG = REGISTER_LOW + MAX_SOURCES,
    REGISTER_HIGH,
    OPERAND_REGISTER_COUNT = REGISTER_HIGH + MAX_SOURCES,
    MAX_OP_RESULTS = 3, // which it leaves in the first registers
    MAX_REGISTERS = 24, // with the cache registers, which follow
};

// A pass of a loop takes one, two or four host vectors.
enum { MAX_PASS_VECTORS = 4 };

struct glue {
    const struct stencil *enter; // NULL at a level that has no JIT
    const struct stencil *call, *leave, *repeat, *jump;
    const struct stencil *start_loop, *forget_nans, *jump_at_nan, *interpret_rest, *invert;
    // A loop collects its first lane mask in a host register, and any others in the wave.
    const struct stencil *commit_first_mask, *commit_mask;
    unsigned vector_lanes, register_count;
    uint8_t host_register[MAX_REGISTERS];

    // These go by the last vector of a pass.
    const struct stencil *skip_idle_pass[MAX_PASS_VECTORS], *next_pass[MAX_PASS_VECTORS];
    // These go by the vector in a pass.
    struct vector_glue {
        const struct stencil *load_flag;
        const struct stencil *collect_first_mask[MAX_OP_RESULTS], *collect_mask[MAX_OP_RESULTS];
        const struct stencil *note_nans[MAX_REGISTERS], *blend_row[MAX_REGISTERS]; // only for the first two
    } in_vector[MAX_PASS_VECTORS];

    // These go by register. The last two go by any register and then an operand register.
    const struct stencil *load_row[OPERAND_REGISTER_COUNT];
    const struct stencil *load_scalar[OPERAND_REGISTER_COUNT], *load_constant[OPERAND_REGISTER_COUNT];
    const struct stencil *store_row[MAX_REGISTERS];
    const struct stencil *to_operand[MAX_REGISTERS][OPERAND_REGISTER_COUNT];
    const struct stencil *to_cache[MAX_REGISTERS][OPERAND_REGISTER_COUNT];
};

// Returns NULL if this build cannot compile for the level.
const struct glue *glue_for(gcnsim_simd level);

#endif
