#include "sim/exec/schedule/code_cache.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 64 << 10, FIRST_BUCKET_COUNT = 256 };

struct chunk {
    struct chunk *next;
    size_t size;
    alignas(16) uint8_t bytes[];
};

void code_cache_clear(struct code_cache *cache) {
    while (cache->chunks) {
        struct chunk *chunk = cache->chunks;
        cache->chunks = chunk->next;
        free(chunk);
    }
    free((void *)cache->buckets);
    *cache = (struct code_cache){0};
}

void *code_cache_allocate(struct code_cache *cache, size_t size) {
    size = round_up(size, 16);
    if (!cache->chunks || size > cache->chunks->size - cache->chunk_used) {
        size_t chunk_size = max_u64(size, CHUNK_SIZE);
        struct chunk *chunk = malloc(sizeof *chunk + chunk_size);
        if (!chunk)
            return NULL;
        *chunk = (struct chunk){.next = cache->chunks, .size = chunk_size};
        cache->chunks = chunk;
        cache->chunk_used = 0;
        cache->size += chunk_size;
    }
    cache->chunk_used += size;
    return cache->chunks->bytes + cache->chunk_used - size;
}

static struct block **bucket_for(const struct code_cache *cache, uint64_t pc, uint64_t variant) {
    uint64_t hash = (pc ^ variant << 20 ^ variant >> 20) * 0x9e3779b97f4a7c15;
    return &cache->buckets[hash >> 32 & (cache->bucket_count - 1)];
}

struct block *code_cache_find(const struct code_cache *cache, uint64_t pc, uint64_t variant) {
    struct block *block = cache->bucket_count ? *bucket_for(cache, pc, variant) : NULL;
    while (block && (block->pc != pc || block->variant != variant))
        block = block->next_in_bucket;
    return block;
}

static void link_block(struct code_cache *cache, struct block *block) {
    struct block **bucket = bucket_for(cache, block->pc, block->variant);
    block->next_in_bucket = *bucket;
    *bucket = block;
}

static bool grow(struct code_cache *cache) {
    struct block **old = cache->buckets;
    size_t old_count = cache->bucket_count;
    size_t count = old_count ? 4 * old_count : FIRST_BUCKET_COUNT;
    struct block **buckets = (struct block **)calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    cache->buckets = buckets;
    cache->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i]) {
            struct block *block = old[i];
            old[i] = block->next_in_bucket;
            link_block(cache, block);
        }
    }
    free((void *)old);
    return true;
}

bool code_cache_add(struct code_cache *cache, struct block *block) {
    if (cache->block_count == cache->bucket_count && !grow(cache))
        return false;
    link_block(cache, block);
    cache->block_count++;
    return true;
}
