// A stencil is a piece of machine code with holes. GCC compiles each from C when gcnsim is built, and the JIT
// copies stencils one after another and fills in their holes.
#ifndef SIM_EXEC_JIT_STENCIL_H
#define SIM_EXEC_JIT_STENCIL_H

#include <stdbool.h>
#include <stdint.h>

// To a stencil's source, each hole is an external symbol whose name is `hole_` and the second word.
// clang-format off
#define FOR_EACH_HOLE(X)                                                                            \
    X(NEXT, next) X(TARGET, target) X(BODY, body)                                                   \
    X(SOURCE_0, source_0) X(SOURCE_1, source_1) X(SOURCE_2, source_2) X(SOURCE_3, source_3)         \
    X(DESTINATION, destination)                                                                     \
    X(CONSTANT_0, constant_0) X(CONSTANT_1, constant_1) X(CONSTANT_2, constant_2)                   \
    X(CONSTANT_3, constant_3) X(IMMEDIATE, immediate) X(POINTER, pointer) X(FUNCTION, function)
// clang-format on

enum hole {
#define X(name, symbol) HOLE_##name,
    FOR_EACH_HOLE(X)
#undef X
        HOLE_COUNT,
    HOLE_DATA = HOLE_COUNT, // a constant of the stencil's own
};

// The first holes take a place in the code, the next an offset from the wave, and the rest any 64 bits, which
// the stencil reads from memory.
static inline bool takes_place(enum hole hole) {
    return hole < HOLE_SOURCE_0;
}

static inline bool takes_offset(enum hole hole) {
    return hole >= HOLE_SOURCE_0 && hole <= HOLE_DESTINATION;
}

// Four bytes of a stencil that get an offset, or else the distance from themselves to a place or a constant.
struct patch {
    uint16_t offset;
    uint16_t hole; // enum hole
    int32_t addend;
    uint32_t data, data_size; // for HOLE_DATA: where the constant is in `stencil_bytes`
};

// It has indexes instead of pointers, which would all need relocating whenever a program starts.
struct stencil {
    uint32_t code, first_patch; // in the arrays below
    uint16_t size, patch_count;
    bool is_usable; // false if GCC made code that cannot be copied, such as a call to a library
};

extern const uint8_t stencil_bytes[];
extern const struct patch stencil_patches[];

static inline bool is_usable(const struct stencil *stencil) {
    return stencil && stencil->is_usable;
}

#endif
