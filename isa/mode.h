// The hardware registers of s_getreg and s_setreg, and the fields of MODE.
#ifndef ISA_MODE_H
#define ISA_MODE_H

#include <stdint.h>

enum {
    HW_MODE = 1,
    HW_STATUS = 2,
    HW_TRAPSTS = 3,
    HW_ID = 4,
    HW_GPR_ALLOC = 5,
    HW_LDS_ALLOC = 6,
    HW_IB_STS = 7,
    HW_SH_MEM_BASES = 15,
    HW_XCC_ID = 20,
};

// What the immediate of s_getreg or s_setreg names.
struct hardware_field {
    unsigned id, offset, width;
};

static inline struct hardware_field hardware_field(uint64_t operand) {
    return (struct hardware_field){operand & 63, operand >> 6 & 31, (operand >> 11 & 31) + 1};
}

enum rounding { ROUND_NEAREST_EVEN, ROUND_UP, ROUND_DOWN, ROUND_TOWARD_ZERO };

enum { DENORMAL_INPUTS_KEPT = 1, DENORMAL_OUTPUTS_KEPT = 2 };

enum {
    // Two-bit fields. f16 shares f64's.
    MODE_ROUND_F32_SHIFT = 0,
    MODE_ROUND_F64_SHIFT = 2,
    MODE_DENORMAL_F32_SHIFT = 4,
    MODE_DENORMAL_F64_SHIFT = 6,

    MODE_DX10_CLAMP = 1 << 8,
    MODE_IEEE = 1 << 9,
    MODE_EXCEPTIONS_SHIFT = 12,
    MODE_EXCEPTIONS = 0x7f << MODE_EXCEPTIONS_SHIFT,
    MODE_FP16_OVERFLOW = 1 << 23,
    MODE_GPR_INDEX = 1 << 27,
    MODE_VSKIP = 1 << 28,
    MODE_BRANCH_STACK_SHIFT = 29,
};

// While MODE_GPR_INDEX is set, M0 holds an index, and which of src0, src1, src2 and the destination get it.
enum {
    M0_GPR_INDEX = 0xff,
    M0_GPR_INDEX_MODE_SHIFT = 12,
    M0_GPR_INDEX_MODE = 0xf << M0_GPR_INDEX_MODE_SHIFT
};

#endif
