// The memory for the logs and claims of one run. Threads take pieces of it, which last until the run ends.
#ifndef SIM_CHECK_RACE_LOG_SPACE_H
#define SIM_CHECK_RACE_LOG_SPACE_H

#include "sim/support/pages.h"

#include <stdatomic.h>

enum { LOG_SPACE_SIZE = 256 << 20 };

struct log_space {
    uint8_t *bytes;
    size_t size;
    _Atomic size_t used;
};

// If memory runs out, the space is empty and nothing gets logged.
static inline void log_space_init(struct log_space *space) {
    space->bytes = pages_allocate(LOG_SPACE_SIZE, PAGES_SPARSE);
    space->size = space->bytes ? LOG_SPACE_SIZE : 0;
}

static inline void log_space_release(struct log_space *space) {
    pages_free(space->bytes, space->size);
}

// Returns zeroed memory, or NULL if the space is used up. `size` is a multiple of 64.
static inline void *log_space_take(struct log_space *space, size_t size) {
    size_t start = atomic_fetch_add_explicit(&space->used, size, memory_order_relaxed);
    return start + size <= space->size ? space->bytes + start : NULL;
}

#endif
