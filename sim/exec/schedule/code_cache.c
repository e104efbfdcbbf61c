#include "sim/exec/schedule/code_cache.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 64 << 10 };

void code_cache_clear(struct code_cache *cache) {
    arena_free(&cache->chunks);
    free(cache->blocks.entries);
    *cache = (struct code_cache){0};
}

void *code_cache_allocate(struct code_cache *cache, size_t size) {
    size = round_up(size, 16);
    if (!cache->next || size > cache->room) {
        cache->room = max_u64(size, CHUNK_SIZE);
        cache->next = arena_allocate(&cache->chunks, 1, cache->room);
        if (!cache->next)
            return NULL;
        cache->size += cache->room;
    }
    cache->room -= size;
    cache->next += size;
    return cache->next - size;
}

static bool has_key(const void *item, const void *key) {
    const struct block *block = item, *wanted = key;
    return block->pc == wanted->pc && block->variant == wanted->variant;
}

static uint64_t hash_of(const struct block *block) {
    return block->pc ^ block->variant << 20 ^ block->variant >> 20;
}

struct block *code_cache_find(const struct code_cache *cache, uint64_t pc, uint64_t variant) {
    const struct block wanted = {.pc = pc, .variant = variant};
    return hash_map_find(&cache->blocks, hash_of(&wanted), has_key, &wanted);
}

bool code_cache_add(struct code_cache *cache, struct block *block) {
    return hash_map_put(&cache->blocks, hash_of(block), has_key, block, block);
}
