// The MODE register.
#ifndef ISA_MODE_H
#define ISA_MODE_H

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
