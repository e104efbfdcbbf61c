// Memory that is freed all at once. An arena starts as zeros.
#ifndef SIM_SUPPORT_ARENA_H
#define SIM_SUPPORT_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *newest;
    bool has_failed; // for callers that take NULL as a mere absence
};

// These return NULL if there is no memory. Memory starts as zeros.
void *arena_allocate(struct arena *arena, size_t count, size_t item_size);
char *arena_text(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);

#endif
