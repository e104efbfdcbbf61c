// The host's vector registers, each with the JIT's index for it and the host's. The rest are the compiler's.
#ifndef SIM_EXEC_JIT_STENCILS_VECTOR_REGISTERS_H
#define SIM_EXEC_JIT_STENCILS_VECTOR_REGISTERS_H

// An op takes its operands in these and leaves its results in the first ones. It may change them all.
#define OPERAND_REGISTERS(X) X(0, 0) X(1, 1) X(2, 2) X(3, 3) X(4, 4) X(5, 5) X(6, 6)

// The cache registers keep results for later ops.
// clang-format off
#if defined(GCNSIM_LEVEL_AVX512)
#define HOST_VECTOR_BYTES 64
#define CACHE_REGISTERS(X) X(7, 16) X(8, 17) X(9, 18) X(10, 19) X(11, 20) X(12, 21) X(13, 22) X(14, 23) \
    X(15, 24) X(16, 25) X(17, 26) X(18, 27) X(19, 28) X(20, 29) X(21, 30) X(22, 31)
#elif defined(GCNSIM_LEVEL_AVX2)
#define HOST_VECTOR_BYTES 32
#define CACHE_REGISTERS(X) X(7, 9) X(8, 10) X(9, 11) X(10, 12) X(11, 13) X(12, 14) X(13, 15)
#else
#define CACHE_REGISTERS(X)
#endif
// clang-format on

#endif
