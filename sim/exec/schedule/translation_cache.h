// The translations that a simulator keeps between launches.
#ifndef SIM_EXEC_SCHEDULE_TRANSLATION_CACHE_H
#define SIM_EXEC_SCHEDULE_TRANSLATION_CACHE_H

#include "sim/exec/schedule/shared_code.h"

// What one thread keeps for one kernel.
struct own_code {
    struct code_cache code;
    unsigned vgprs_used, agprs_used;
};

// The translations for one kernel. They depend on its descriptor and on some options, and their ops point
// into the address space.
struct translations {
    struct translations *next;
    struct translation_key {
        uint64_t entry, end_address;
        unsigned vgpr_count, agpr_count, accum_offset;
        gcnsim_simd simd;
        gcnsim_jit jit;
        gcnsim_approximation approximation;
    } key;
    uint64_t memory_version;
    struct shared_code shared;
    LIST(struct own_code) threads;
};

struct translation_cache {
    struct translations *first; // the most recently used
};

// Finds or creates the translations for a dispatch on this many threads, and evicts the least recently used
// ones. The cache owns the result. Returns NULL if memory runs out.
struct translations *translation_cache_take(struct translation_cache *cache, const struct dispatch *dispatch,
                                            unsigned thread_count);
void translation_cache_clear(struct translation_cache *cache);

#endif
