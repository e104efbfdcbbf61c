// Translated blocks by address. Each thread has its own, so ops can remember things without locks.
#ifndef SIM_EXEC_SCHEDULE_CODE_CACHE_H
#define SIM_EXEC_SCHEDULE_CODE_CACHE_H

#include "sim/exec/ops/semantics.h"

enum { MAX_CODE_CACHE_SIZE = 768 << 20, RECENT_SEMANTICS = 128 };

struct code_cache {
    struct block **buckets;
    size_t bucket_count, block_count;
    struct chunk *chunks;
    size_t chunk_used;
    size_t size;                                                // bytes in all chunks
    const struct semantics *recent_semantics[RECENT_SEMANTICS]; // by operation, since a search is slow
};

void code_cache_clear(struct code_cache *cache);

// Memory that lasts until the cache is cleared, or NULL.
void *code_cache_allocate(struct code_cache *cache, size_t size);

struct block *code_cache_find(const struct code_cache *cache, uint64_t pc, uint64_t variant);

// Returns false without memory.
bool code_cache_add(struct code_cache *cache, struct block *block);

#endif
