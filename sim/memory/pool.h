// The blocks into which an allocator has cut a region: a kernel's malloc, or a program's own pool.
#ifndef SIM_MEMORY_POOL_H
#define SIM_MEMORY_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum block_state { BLOCK_UNMARKED, BLOCK_LIVE, BLOCK_FREED, BLOCK_UNUSED };

struct pool_block {
    uint64_t start, size; // in guest memory
    enum block_state state;
    uint64_t made_at, freed_at; // the calls in guest code, or 0
};

struct pool {
    void *blocks; // a search tree; none overlap
    // Kernels change the heap's blocks while they run, under the lock. Its unmarked bytes are the
    // allocator's own, whereas those of another pool are free for all.
    bool is_heap;
    pthread_mutex_t lock;
};

// Returns NULL if memory runs out.
struct pool *pool_create(bool is_heap);
void pool_destroy(struct pool *pool);

// Replaces whatever the block overlaps. Returns false if memory runs out.
bool pool_put(struct pool *pool, struct pool_block block);

// Returns a block that overlaps the range, or else zeros.
struct pool_block pool_find(struct pool *pool, uint64_t start, uint64_t size);
// Returns the last block that ends shortly before the address, or else zeros.
struct pool_block pool_find_before(struct pool *pool, uint64_t address);

#endif
