#include "sim/check/group_pool.h"

#include "sim/support/pages.h"

#include <stdlib.h>

struct pooled_state {
    struct pooled_state *next;
    alignas(64) uint8_t state[];
};

// The lists are far enough apart that threads share no cache line.
struct spare_list {
    struct pooled_state *first;
    uint8_t padding[64];
};

static struct pooled_state **spares_for(struct group_pool *pool, const struct workgroup *group) {
    return &pool->spares[group->waves->worker->index].first;
}

bool group_pool_init(struct group_pool *pool, const struct dispatch *dispatch, size_t state_size) {
    *pool = (struct group_pool){.state_size = state_size,
                                .thread_count = dispatch->threads,
                                .spares = calloc(dispatch->threads, sizeof *pool->spares)};
    return pool->spares;
}

void group_pool_release(struct group_pool *pool) {
    for (unsigned thread = 0; pool->spares && thread < pool->thread_count; thread++) {
        for (struct pooled_state *spare = pool->spares[thread].first, *next; spare; spare = next) {
            next = spare->next;
            if (pool->uses_heap)
                free(spare);
            else
                pages_free(spare, sizeof *spare + pool->state_size);
        }
    }
    free(pool->spares);
}

void *group_pool_take(struct group_pool *pool, const struct workgroup *group) {
    struct pooled_state **spares = spares_for(pool, group), *taken = *spares;
    if (taken)
        *spares = taken->next;
    else if (pool->uses_heap)
        taken = aligned_alloc(alignof(struct pooled_state),
                              round_up(sizeof *taken + pool->state_size, alignof(struct pooled_state)));
    else
        taken = pages_allocate(sizeof *taken + pool->state_size, PAGES_SPARSE);
    return taken ? taken->state : NULL;
}

void group_pool_give_back(struct group_pool *pool, const struct workgroup *group, void *state) {
    struct pooled_state **spares = spares_for(pool, group);
    struct pooled_state *spare =
        (struct pooled_state *)((uint8_t *)state - offsetof(struct pooled_state, state));
    spare->next = *spares;
    *spares = spare;
}

void *create_pooled_run(size_t size, const struct dispatch *dispatch, size_t state_size) {
    struct group_pool *pool = calloc(1, size);
    if (!pool || !group_pool_init(pool, dispatch, state_size)) {
        free(pool);
        return NULL;
    }
    pool->uses_heap = true;
    return pool;
}

void end_pooled_run(void *run, gcnsim_status status, const gcnsim_report *report) {
    (void)status, (void)report;
    group_pool_release(run);
    free(run);
}
