// Host threads that last from one launch to the next, each with the code that it has translated.
#ifndef SIM_EXEC_CREW_H
#define SIM_EXEC_CREW_H

#include "sim/exec/code_cache.h"
#include "sim/exec/dispatch.h"

// A thread's translations for one kernel. They depend on its descriptor and on the SIMD level, and their ops
// point into the address space.
struct translations {
    struct translations *next;
    uint64_t entry, end_address, memory_version;
    unsigned vgpr_count, agpr_count, accum_offset;
    gcnsim_simd simd;
    unsigned vgprs_used, agprs_used;
    struct code_cache code;
};

// What one thread keeps, the most recently used first.
struct shelf {
    struct translations *first;
};

// Finds or starts the translations for a dispatch, and drops those that have not been used for long.
// Returns NULL without memory.
struct translations *shelf_take(struct shelf *shelf, const struct dispatch *dispatch);
void shelf_clear(struct shelf *shelf);

// Returns NULL without memory. Threads start when they are first needed.
struct crew *crew_create(void);
void crew_destroy(struct crew *crew);

// Runs `job` on the calling thread, with index 0, and on up to `count - 1` others, with the next indexes.
// A thread that has not begun when the caller's job ends is left out. Returns how many took part.
typedef void crew_job(void *context, unsigned index, struct shelf *shelf);
unsigned crew_run(struct crew *crew, unsigned count, crew_job *job, void *context);

#endif
