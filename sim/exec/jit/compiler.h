// The state of compiling one block.
#ifndef SIM_EXEC_JIT_COMPILER_H
#define SIM_EXEC_JIT_COMPILER_H

#include "sim/exec/jit/glue.h"
#include "sim/exec/jit/patcher.h"
#include "sim/exec/op.h"
#include "sim/exec/schedule/code_cache.h"

// Code that seldom runs, and is therefore put after the block. It calls a function and then jumps back.
struct detour {
    size_t start, back; // labels
    const struct stencil *stencil;
    uintptr_t function;
    const void *argument;
};

struct compiler {
    const struct glue *glue;
    size_t op_count;
    struct patcher patcher;
    struct code_cache *data; // for what the code points to
    LIST(struct detour) detours;
};

static inline uint64_t offset_of_slot(unsigned slot) {
    return offsetof(struct wave, registers) + slot * sizeof(uint32_t);
}

// Returns memory that lasts as long as the code, or NULL, and the compilation has then failed.
static inline void *allocate_data(struct compiler *compiler, size_t size) {
    void *data = code_cache_allocate(compiler->data, size);
    compiler->patcher.has_failed |= !data;
    return data;
}

static inline void add_detour(struct compiler *compiler, struct detour detour) {
    compiler->patcher.has_failed |= !LIST_ADD(compiler->detours, detour);
}

// An op that ends a list of ops which compiled code hands to the interpreter.
extern const struct op return_to_caller;

// Compiles `hot->ops`, which stand for the block at `pc`, and sets the rest of `hot`. Returns false if that
// fails, and `hot` is then unchanged.
bool compile_ops(struct hot_block *hot, size_t op_count, uint64_t pc, const struct glue *glue,
                 struct code_cache *data, struct code_memory *memory);

#endif
