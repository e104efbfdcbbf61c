// Host threads that last from one launch to the next, each with the code that it has translated.
#ifndef SIM_EXEC_SCHEDULE_THREAD_POOL_H
#define SIM_EXEC_SCHEDULE_THREAD_POOL_H

#include "sim/exec/dispatch.h"
#include "sim/exec/schedule/code_cache.h"

// A thread's translations for one kernel. They depend on its descriptor, the SIMD level and the
// approximation, and their ops point into the address space.
struct translations {
    struct translations *next;
    uint64_t entry, end_address, memory_version;
    unsigned vgpr_count, agpr_count, accum_offset;
    gcnsim_simd simd;
    gcnsim_approximation approximation;
    unsigned vgprs_used, agprs_used;
    struct code_cache code;
};

// The translations that one thread keeps between launches, the most recently used first.
struct translation_cache {
    struct translations *first;
};

// Finds or creates the translations for a dispatch, and evicts the least recently used ones. The cache owns
// the result. Returns NULL if memory runs out.
struct translations *translation_cache_take(struct translation_cache *cache, const struct dispatch *dispatch);
void translation_cache_clear(struct translation_cache *cache);

// Returns NULL if memory runs out. Threads start when they are first needed.
struct thread_pool *thread_pool_create(void);
void thread_pool_destroy(struct thread_pool *thread_pool);

// Runs `job` on the calling thread with index 0, and on up to `count - 1` others with the next indexes, and
// waits for them all. A thread that has not begun when the caller's job ends is left out. Returns how many
// took part. While the caller waits, it calls `while_waiting` a few times a second.
typedef void thread_job(void *context, unsigned index, struct translation_cache *cache);
unsigned thread_pool_run(struct thread_pool *thread_pool, unsigned count, thread_job *job,
                         void (*while_waiting)(void *context), void *context);

#endif
