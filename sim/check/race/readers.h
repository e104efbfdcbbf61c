// Keeps reads of a table out of the log. The history keeps no more reads of a byte once four workgroups have
// read it, so this counts those workgroups: for a range that each of them reads through, and for each element
// of a table from which they gather.
#ifndef SIM_CHECK_RACE_READERS_H
#define SIM_CHECK_RACE_READERS_H

#include "sim/exec/memory/wave_access.h"

enum { ENOUGH_READERS = 4 };

struct read_range {
    uint64_t start, end;
    uint32_t group; // the last that read it
    unsigned readers;
};

// It starts as zeros.
struct readers {
    struct read_range latest; // it grows while one workgroup reads on
    struct read_range common; // to several workgroups
    uint64_t *has_enough;     // a bit for each element; far fewer cache lines than `counts`
    uint8_t *counts;          // for each element, after the bits
    size_t size;              // of both
    size_t elements_left;     // that have not had enough readers
    unsigned element_size;
    uint32_t newest_group;
};

void start_read_range(struct readers *readers, uint64_t start, uint64_t end, uint32_t group);

// Counts a read of one span. Returns whether `common` has now had enough readers.
static inline bool count_range_readers(struct readers *readers, const struct wave_access *access,
                                       uint32_t group) {
    struct read_range *latest = &readers->latest;
    uint64_t start = access->address + access->smallest,
             end = access->address + access->largest + access->size;
    if (group == latest->group && start >= latest->start && start <= latest->end)
        latest->end = max_u64(latest->end, end);
    else
        start_read_range(readers, start, end, group);
    return readers->common.readers >= ENOUGH_READERS;
}

// Starts counting, with the lanes of this access as elements, if that costs less memory than the irregular
// spans that have been logged.
void consider_counting(struct readers *readers, const struct wave_access *access, uint32_t group,
                       size_t logged_spans);
void readers_release(struct readers *readers);

// Counts the read, and returns the lanes that must be logged. They are whole spans.
uint64_t count_readers(struct readers *readers, const struct wave_access *access, uint32_t group);

#endif
