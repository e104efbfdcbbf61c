// Translated blocks by address, and the memory for them. It has no lock of its own.
#ifndef SIM_EXEC_SCHEDULE_CODE_CACHE_H
#define SIM_EXEC_SCHEDULE_CODE_CACHE_H

#include "sim/exec/ops/semantics.h"
#include "sim/support/arena.h"
#include "sim/support/hash_map.h"
#include "sim/support/list.h"

enum { MAX_CODE_CACHE_SIZE = 768 << 20 };

struct code_cache {
    struct hash_map blocks;
    struct arena chunks;      // blocks are cut from large chunks, so that they lie close together
    LIST(void *) huge_chunks; // that follow once the cache is large
    uint8_t *next;            // the unused part of the newest chunk, which has `room` bytes
    size_t room;
    size_t size; // bytes in all chunks
};

void code_cache_clear(struct code_cache *cache);

// Returns memory that lasts until the cache is cleared, or NULL if memory runs out.
void *code_cache_allocate(struct code_cache *cache, size_t size);

struct block *code_cache_find(const struct code_cache *cache, uint64_t pc, uint64_t variant);

// Returns false if memory runs out.
bool code_cache_add(struct code_cache *cache, struct block *block);

#endif
