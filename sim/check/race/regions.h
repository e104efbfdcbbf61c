// Decides, for each region of global memory, whether its accesses go to the history or only to a log.
//
// Most buffers are never written, or each of their bytes is written and read by one wave. Their plain loads
// and stores are only logged. The first access that might race replays the logs into the history, which then
// takes all accesses of that region.
#ifndef SIM_CHECK_RACE_REGIONS_H
#define SIM_CHECK_RACE_REGIONS_H

#include "sim/check/race/claims.h"
#include "sim/check/race/readers.h"
#include "sim/check/race/region_log.h"

struct race_group;
struct race_run;

// A region only moves down this list, and only while all its logs are locked.
enum region_stage {
    REGION_UNWRITTEN,
    REGION_CLAIMED,       // it is written, and every access so far has a claim
    REGION_PARTLY_LOGGED, // it is unwritten, but some reads are in the history and have no claim
    REGION_RECORDED,      // its logs have been replayed
};

// What one thread keeps for one region.
struct thread_log {
    alignas(64) atomic_bool is_locked;
    struct region_log *log; // NULL until it is needed
    size_t claim_cost;      // of its reads while the region was unwritten
    bool has_unclaimed_reads;
    struct readers readers;
};

struct region_state {
    const struct region *region;
    struct line *lines; // NULL if there was no memory for them
    _Atomic enum region_stage stage;
    struct region_claims claims;
    struct region_state *next;
    struct thread_log threads[];
};

// A range of a region that enough workgroups have read. Until the logs are replayed, more reads add nothing.
struct well_read {
    uint64_t start, end;
    const struct region_state *state;
};

static inline bool is_well_read(const struct well_read *range, const struct wave_access *access) {
    return access->address + access->largest + access->size <= range->end &&
           access->address + access->smallest >= range->start && range->state->stage != REGION_RECORDED;
}

// Returns NULL where nothing can race.
struct region_state *state_of_region(struct race_run *run, const struct region *region);
// The same for the region of an address.
struct region_state *state_at(struct race_group *group, uint64_t address);
void release_regions(struct race_run *run);

static inline struct line *line_at(const struct region_state *state, uint64_t address) {
    return &state->lines[address / LINE_SIZE - state->region->base / LINE_SIZE];
}

// These take a plain load or store, and return false if it must go to the history. For a wave access the
// caller must then call prepare_region.
bool defer_wave_access(struct race_group *group, const struct wave_access *access, log_origin origin);
bool defer_touch(struct race_group *group, struct region_state *state, uint64_t address,
                 const struct touch *touch);

// Call this before using the region's lines for a touch of this kind. It replays the logs if they matter.
void prepare_region(struct race_group *group, struct region_state *state, enum touch_kind kind);

#endif
