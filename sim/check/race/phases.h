// A phase is the code that a workgroup can run from one barrier to the next. Many phases only read LDS, or
// only update it atomically. Their LDS accesses cannot race, so the check skips them.
#ifndef SIM_CHECK_RACE_PHASES_H
#define SIM_CHECK_RACE_PHASES_H

#include "sim/exec/worker.h"

// What the code of a phase may do.
enum phase_use {
    PHASE_READS = 1 << 0,   // LDS
    PHASE_UPDATES = 1 << 1, // LDS, atomically
    PHASE_WRITES = 1 << 2,  // LDS
    PHASE_ACQUIRES = 1 << 3,
    PHASE_ANYTHING = (1 << 4) - 1,
};

// One thread's knowledge of phases. It starts as zeros.
struct phases {
    struct hash_map by_pc;
    char labels[PHASE_ANYTHING + 1];
    size_t lds_accesses; // that were not skipped; reading the code pays only after many
};

void phases_release(struct phases *phases);

// Returns a set of enum phase_use, for the phase that the workgroup's waves are about to start.
unsigned uses_of_next_phase(struct phases *phases, const struct workgroup *group);

static inline bool only_reads_lds(unsigned uses) {
    return !(uses & (PHASE_UPDATES | PHASE_WRITES));
}

// Nothing acquires in such a phase, so it does not matter on which channels its atomics release.
static inline bool only_updates_lds(unsigned uses) {
    return !(uses & ~PHASE_UPDATES);
}

#endif
