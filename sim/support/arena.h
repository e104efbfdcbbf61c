// Memory that is freed all at once. An arena starts as zeros.
#ifndef SIM_SUPPORT_ARENA_H
#define SIM_SUPPORT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *newest;
    bool has_failed; // stays set after any failure, so that a caller can check once
};

// These return NULL if memory runs out. The memory starts as zeros and lasts until arena_free. arena_text
// copies `length` bytes and adds a NUL.
void *arena_allocate(struct arena *arena, size_t count, size_t item_size);
char *arena_text(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);

#endif
