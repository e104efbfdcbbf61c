// Operand codes of the named scalar registers and special sources.
#ifndef ISA_REGISTERS_H
#define ISA_REGISTERS_H

#include "isa/target.h"

enum {
    REG_VCC = 106,
    REG_M0 = 124,
    REG_EXEC = 126,
    SCALAR_REGISTER_COUNT = 128,

    SRC_SHARED_BASE = 235,
    SRC_SHARED_LIMIT = 236,
    SRC_PRIVATE_BASE = 237,
    SRC_PRIVATE_LIMIT = 238,
    SRC_POPS_EXITING_WAVE_ID = 239,
    SRC_VCCZ = 251,
    SRC_EXECZ = 252,
    SRC_SCC = 253,
    SRC_LDS_DIRECT = 254,

    VGPR_COUNT = 256, // and as many AGPRs, where a target has them
};

static inline unsigned isa_flat_scratch_register(const struct isa_target *target) {
    return target->generation == ISA_GFX7 ? 104 : 102;
}

#endif
