#include "sim/support/arena.h"

#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older;
    max_align_t content[];
};

void *arena_allocate(struct arena *arena, size_t count, size_t item_size) {
    struct arena_block *block = calloc(1, sizeof *block + count * item_size);
    arena->has_failed |= !block;
    if (!block)
        return NULL;
    block->older = arena->newest;
    arena->newest = block;
    return block->content;
}

char *arena_text(struct arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(struct arena *arena) {
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
}
