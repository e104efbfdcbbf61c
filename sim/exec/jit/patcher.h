// Copies stencils into one piece of code, and fills in their holes.
#ifndef SIM_EXEC_JIT_PATCHER_H
#define SIM_EXEC_JIT_PATCHER_H

#include "sim/exec/jit/code_memory.h"
#include "sim/exec/jit/stencil.h"
#include "sim/support/byte_buffer.h"

// A distance that is known only when the code is complete.
struct fixup {
    size_t offset;
    size_t to; // a label, or an offset in the constants
    int32_t addend;
    bool is_label;
};

// It starts as zeros. After any failure it does nothing more, and patcher_finish returns NULL.
struct patcher {
    struct byte_buffer code, constants;
    LIST(size_t) labels; // the offset of each in the code
    LIST(struct fixup) fixups;
    bool has_failed;
};

size_t new_label(struct patcher *patcher);
// The label stands for the next stencil.
void place_label(struct patcher *patcher, size_t label);

// A hole that takes a place gets a label, but HOLE_NEXT needs none.
void paste(struct patcher *patcher, const struct stencil *stencil, const uint64_t holes[HOLE_COUNT]);

// The arguments after the stencil set holes by name, as in `[HOLE_IMMEDIATE] = 1`.
#define PASTE(patcher, stencil, ...) paste(patcher, stencil, (const uint64_t[HOLE_COUNT]){0, __VA_ARGS__})

// Returns the start of the executable code, or NULL. It frees all else but `labels`, which the caller frees.
const uint8_t *patcher_finish(struct patcher *patcher, struct code_memory *memory);

#endif
