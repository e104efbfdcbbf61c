// How a file defines stencils. The build compiles such a file twice: with MAKING_STENCILS for their code, and
// without it for the library, which then only refers to them. See docs/architecture.md.
#ifndef SIM_EXEC_JIT_STENCILS_SCALAR_H
#define SIM_EXEC_JIT_STENCILS_SCALAR_H

#include "sim/exec/jit/stencil.h"
#include "sim/exec/op.h"

#define JOIN_STENCIL_NAME(file, level, name) stencil_##file##_##level##_##name
#define EXPAND_STENCIL_NAME(file, level, name) JOIN_STENCIL_NAME(file, level, name)
#define STENCIL_NAME(name) EXPAND_STENCIL_NAME(STENCIL_FILE, STENCIL_LEVEL, name)

// STENCIL defines one from statements, after which it goes on to the next stencil. STENCIL_OF gives a pointer
// to it, or NULL in a build without the JIT.
#if defined(MAKING_STENCILS)
#define STENCIL(name, ...)                                         \
    __attribute__((flatten)) struct op *STENCIL_NAME(name)(void) { \
        __VA_ARGS__;                                               \
        return hole_next();                                        \
    }
#define STENCIL_OF(name) NULL
#elif defined(STENCIL_FILE) && defined(STENCIL_LEVEL)
#define STENCIL(name, ...) extern const struct stencil STENCIL_NAME(name);
#define STENCIL_OF(name) &STENCIL_NAME(name)
#else
#define STENCIL(name, ...)
#define STENCIL_OF(name) NULL
#endif

struct op *hole_next(void), *hole_target(void), *hole_body(void);
extern uint8_t hole_source_0[], hole_source_1[], hole_source_2[], hole_source_3[], hole_destination[];
extern const uint64_t hole_constant_0, hole_constant_1, hole_constant_2, hole_constant_3;
extern const uint64_t hole_immediate, hole_pointer, hole_function;

// These are for the statements of a stencil. Most stand for members of its op.
#define SLOT32(index) (*(uint32_t *)IN_WAVE(hole_source_##index))
#define SOURCE32(index) (SLOT32(index) | (uint32_t)hole_constant_##index)
#define SLOT64(index) load_bytes(IN_WAVE(hole_source_##index), 8)
#define SOURCE64(index) (SLOT64(index) | hole_constant_##index)
#define DESTINATION ((uint32_t *)IN_WAVE(hole_destination))
#define IMMEDIATE ((uint32_t)hole_immediate)
#define OP ((struct op *)hole_pointer)
#define IN_WAVE(hole) ((uint8_t *)current_wave + (uintptr_t)(hole))

// The hint makes GCC put the jump to the next stencil last, where it can be left out.
#define JUMP_IF(condition)                   \
    if (__builtin_expect((condition), true)) \
    return hole_target()
// For a stencil with more work in its usual case, whose code should then be straight.
#define JUMP_UNLESS(condition)                 \
    if (__builtin_expect(!(condition), false)) \
    return hole_target()

#endif
