// Operand codes of the named scalar registers and special sources.
#ifndef ISA_REGISTERS_H
#define ISA_REGISTERS_H

#include "isa/group.h"
#include "isa/operand.h"

enum {
    REG_XNACK_MASK = 104,
    REG_VCC = 106,
    REG_M0 = 124,
    REG_NULL = 125, // reserved on these targets
    REG_EXEC = 126,
    SCALAR_REGISTER_COUNT = 128,

    SRC_ZERO = 128,      // up to 64
    SRC_MINUS_ONE = 193, // down to -16
    SRC_MINUS_SIXTEEN = 208,
    SRC_SHARED_BASE = 235,
    SRC_SHARED_LIMIT = 236,
    SRC_PRIVATE_BASE = 237,
    SRC_PRIVATE_LIMIT = 238,
    SRC_POPS_EXITING_WAVE_ID = 239,
    SRC_HALF = 240, // then -0.5, 1, -1, 2, -2, 4 and -4
    SRC_INVERSE_TWO_PI = 248,
    SRC_SDWA = 249,
    SRC_DPP = 250,
    SRC_VCCZ = 251,
    SRC_EXECZ = 252,
    SRC_SCC = 253,
    SRC_LDS_DIRECT = 254,
    SRC_LITERAL = 255,
    SRC_VGPR0 = 256,

    VGPR_COUNT = 256, // and as many AGPRs, where a target has them
};

static inline unsigned isa_flat_scratch_register(const struct isa_target *target) {
    return target->generation == ISA_GFX7 ? 104 : 102;
}

// Operand codes from `first` that are written with one name.
struct isa_register_range {
    char name[28];
    uint8_t first, count;
    bool is_numbered;   // true for s0 and s[0:1], false for vcc_lo and vcc
    uint8_t group;      // enum isa_group: the targets that have it
    uint8_t llvm_group; // the targets on which LLVM disassembles it all the same
};

// These return NULL past the end, and for a code that is no register or special source on the target.
const struct isa_register_range *isa_register_range_at(size_t index);
const struct isa_register_range *isa_register_range_of(const struct isa_set *set, unsigned code);

// The bit by which an operand allows these registers.
enum isa_allowed isa_register_kind(const struct isa_register_range *range);

// A range of scalar registers starts at a multiple of this.
static inline unsigned isa_scalar_alignment(unsigned dwords) {
    return dwords < 4 ? dwords : 4;
}

#endif
