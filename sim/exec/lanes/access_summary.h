// Summarises a wave's access for observers, with host vectors.
#ifndef SIM_EXEC_LANES_ACCESS_SUMMARY_H
#define SIM_EXEC_LANES_ACCESS_SUMMARY_H

#include "sim/exec/lanes/lanewise.h"
#include "sim/exec/worker.h"

// Fills in the range of offsets and the masks of neighbouring lanes. `lanes` and `offsets` must be set.
static __attribute__((noinline)) void summarise_access(struct wave *wave, struct wave_access *access) {
    const vi32 *enables = lane_enables(wave, access->lanes);
    vi32 following[ROW_VECTORS], repeating[ROW_VECTORS];
    vu32 largest = {0}, inverse_of_smallest = {0}, chunk = splat(chunk_of(access));
    UNROLLED_FOR (size_t i = 0; i < ROW_VECTORS; i++) {
        const uint8_t *first =
            (const uint8_t *)access + offsetof(struct wave_access, offsets) + i * VECTOR_BYTES;
        vu32 offsets = load_unaligned(first), steps = offsets - load_unaligned(first - sizeof(uint32_t));
        following[i] = steps == chunk;
        repeating[i] = steps == 0;
        largest = max_unsigned(largest, offsets & (vu32)enables[i]);
        inverse_of_smallest = max_unsigned(inverse_of_smallest, ~offsets & (vu32)enables[i]);
    }
    uint64_t has_neighbour = access->lanes & access->lanes << 1;
    access->largest = largest_element(largest);
    access->smallest = ~largest_element(inverse_of_smallest);
    bool may_wrap = access->largest > UINT32_MAX - MAX_TRANSFER_SIZE;
    uint64_t repeats = wave_mask_of(repeating) & has_neighbour;
    access->following = may_wrap ? 0 : wave_mask_of(following) & has_neighbour & ~(repeats << 1);
    access->repeating = repeats & ~(access->following << 1);
    if (access->kind == ACCESS_STORE)
        save_overwritten_bytes(&wave->worker->log, access);
}

#endif
