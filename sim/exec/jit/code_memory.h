// Memory for host code. No page is ever both writable and executable, so each piece gets pages of its own.
#ifndef SIM_EXEC_JIT_CODE_MEMORY_H
#define SIM_EXEC_JIT_CODE_MEMORY_H

#include "sim/support/list.h"

enum { CODE_ALIGNMENT = 64 };

struct code_chunk {
    uint8_t *start;
    size_t size;
};

// It starts as zeros.
struct code_memory {
    LIST(struct code_chunk) chunks;
    size_t used_in_last, size; // bytes in the last chunk, and in all
    size_t stagger;
};

// Returns an executable copy of the bytes, or NULL if memory runs out or the host forbids it.
const uint8_t *code_memory_add(struct code_memory *memory, const uint8_t *bytes, size_t size);
void code_memory_release(struct code_memory *memory);

#endif
