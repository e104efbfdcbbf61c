#include "sim/exec/schedule/code_cache.h"

#include "sim/support/pages.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 64 << 10, HUGE_CHUNK_SIZE = 2 << 20 };

void code_cache_clear(struct code_cache *cache) {
    arena_free(&cache->chunks);
    for (size_t i = 0; i < cache->huge_chunks.count; i++)
        pages_free(cache->huge_chunks.items[i], HUGE_CHUNK_SIZE);
    free((void *)cache->huge_chunks.items);
    free(cache->blocks.entries);
    *cache = (struct code_cache){0};
}

static void *add_huge_chunk(struct code_cache *cache) {
    void *chunk = pages_allocate(HUGE_CHUNK_SIZE, PAGES_DENSE);
    if (chunk && LIST_ADD(cache->huge_chunks, chunk))
        return chunk;
    pages_free(chunk, HUGE_CHUNK_SIZE);
    return NULL;
}

// Long code goes into huge pages, since a wave that runs through it would miss the host's TLB at each block.
static bool add_chunk(struct code_cache *cache, size_t least_size) {
    bool is_huge = cache->size >= HUGE_CHUNK_SIZE && least_size <= HUGE_CHUNK_SIZE;
    cache->room = is_huge ? HUGE_CHUNK_SIZE : max_u64(least_size, CHUNK_SIZE);
    cache->next = is_huge ? add_huge_chunk(cache) : arena_allocate(&cache->chunks, 1, cache->room);
    cache->size += cache->next ? cache->room : 0;
    return cache->next;
}

void *code_cache_allocate(struct code_cache *cache, size_t size) {
    size = round_up(size, 16);
    if ((!cache->next || size > cache->room) && !add_chunk(cache, size))
        return NULL;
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
