#include "sim/memory/pool.h"

#include <search.h>
#include <stdlib.h>

struct pool *pool_create(bool is_heap) {
    struct pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    pool->is_heap = is_heap;
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

void pool_destroy(struct pool *pool) {
    if (!pool)
        return;
    tdestroy(pool->blocks, free);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

static uint64_t end_of(const struct pool_block *block) {
    return block->start + block->size;
}

// Blocks that overlap are equal.
static int compare_blocks(const void *first, const void *second) {
    const struct pool_block *a = first, *b = second;
    return (a->start >= end_of(b)) - (end_of(a) <= b->start);
}

static struct pool_block *find_overlap(const struct pool *pool, const struct pool_block *range) {
    struct pool_block **found = (struct pool_block **)tfind(range, &pool->blocks, compare_blocks);
    return found ? *found : NULL;
}

static bool insert(struct pool *pool, struct pool_block block, uint64_t start, uint64_t end) {
    if (start >= end)
        return true;
    struct pool_block *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = block;
    copy->start = start;
    copy->size = end - start;
    if (tsearch(copy, &pool->blocks, compare_blocks))
        return true;
    free(copy);
    return false;
}

static bool replace(struct pool *pool, struct pool_block block) {
    bool has_memory = true;
    for (struct pool_block *old; block.size && (old = find_overlap(pool, &block));) {
        tdelete(old, &pool->blocks, compare_blocks);
        // What is left of a freed block is no longer that block.
        struct pool_block rest =
            old->state == BLOCK_FREED ? (struct pool_block){.state = BLOCK_UNUSED} : *old;
        has_memory &= insert(pool, rest, old->start, block.start);
        has_memory &= insert(pool, rest, end_of(&block), end_of(old));
        free(old);
    }
    return insert(pool, block, block.start, end_of(&block)) && has_memory;
}

bool pool_put(struct pool *pool, struct pool_block block) {
    pthread_mutex_lock(&pool->lock);
    bool has_memory = replace(pool, block);
    pthread_mutex_unlock(&pool->lock);
    return has_memory;
}

struct pool_block pool_find(struct pool *pool, uint64_t start, uint64_t size) {
    if (pool->is_heap)
        pthread_mutex_lock(&pool->lock);
    const struct pool_block *found = find_overlap(pool, &(struct pool_block){.start = start, .size = size});
    struct pool_block copy = found ? *found : (struct pool_block){0};
    if (pool->is_heap)
        pthread_mutex_unlock(&pool->lock);
    return copy;
}

struct pool_block pool_find_before(struct pool *pool, uint64_t address) {
    enum { REACH = 4096 };
    struct pool_block last = {0};
    for (uint64_t from = address > REACH ? address - REACH : 0; from < address; from = end_of(&last)) {
        struct pool_block next = pool_find(pool, from, address - from);
        if (!next.size)
            break;
        last = next;
    }
    return last;
}
