// The checks that follow values and memory, and what they share.
#ifndef SIM_CHECK_MEMORY_CHECKS_H
#define SIM_CHECK_MEMORY_CHECKS_H

#include "sim/exec/worker.h"

extern const struct observer uninit_check, race_check, barrier_check, bounds_check, buffer_range_check;

// The most scratch that a wave can reach without a fault.
static inline size_t reachable_scratch(const struct dispatch *dispatch) {
    return (size_t)dispatch->wave_scratch_size + dispatch->spare_scratch_size;
}

// Scratch has global addresses, so any global access can reach it.
static inline bool is_in_scratch(const struct wave *wave, const gcnsim_access *access) {
    return access->space != GCNSIM_SPACE_LDS && access->space != GCNSIM_SPACE_GDS &&
           access->address - wave->scratch_address < reachable_scratch(dispatch_of(wave));
}

// The address by which a work-item knows a byte of the wave's scratch.
static inline uint64_t private_address_at(uint64_t scratch_offset) {
    return scratch_offset / WAVE_LANES / 4 * 4 + scratch_offset % 4;
}

static inline uint64_t group_count_of(const struct dispatch *dispatch) {
    const gcnsim_geometry *geometry = &dispatch->geometry;
    return (uint64_t)groups_along(geometry, 0) * groups_along(geometry, 1) * groups_along(geometry, 2);
}

static inline unsigned waves_per_group_of(const struct dispatch *dispatch) {
    const uint32_t *block = dispatch->geometry.block;
    return (block[0] * block[1] * block[2] + WAVE_LANES - 1) / WAVE_LANES;
}

#endif
