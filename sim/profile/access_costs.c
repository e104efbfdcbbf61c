#include "sim/profile/profile.h"

#include "sim/exec/worker.h"
#include "sim/support/list.h"

#include <stdlib.h>

enum { CACHE_LINE = 64, BANK_WIDTH = 4, BANKS = 32, CDNA4_BANKS = 64 };

struct numbers {
    size_t count;
    bool is_unsorted;
    uint64_t values[2 * MAX_LISTED_ACCESSES];
};

static void add_number(struct numbers *numbers, uint64_t value, bool keeps_repeats) {
    uint64_t last = numbers->count ? numbers->values[numbers->count - 1] : 0;
    if (numbers->count && value == last && !keeps_repeats)
        return;
    numbers->is_unsorted |= value < last;
    numbers->values[numbers->count++] = value;
}

// Adds the first and the last unit that the access touches.
static void add_units(struct numbers *numbers, const gcnsim_access *access, unsigned unit,
                      bool keeps_repeats) {
    uint64_t first = access->address / unit, last = (access->address + access->size - 1) / unit;
    add_number(numbers, first, keeps_repeats);
    if (last != first)
        add_number(numbers, last, keeps_repeats);
}

static void drop_repeats(struct numbers *numbers) {
    if (!numbers->is_unsorted)
        return;
    qsort(numbers->values, numbers->count, sizeof *numbers->values, compare_by_address);
    size_t count = numbers->count;
    numbers->count = 0;
    for (size_t i = 0; i < count; i++)
        add_number(numbers, numbers->values[i], false);
}

static uint64_t count_cache_lines(const struct instruction_event *event, struct numbers *lines) {
    lines->count = lines->is_unsorted = 0;
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++)
        if (!access->is_dropped &&
            (access->space == GCNSIM_SPACE_GLOBAL || access->space == GCNSIM_SPACE_SCRATCH))
            add_units(lines, access, CACHE_LINE, false);
    drop_repeats(lines);
    return lines->count;
}

// Counts the passes beyond the first, and empties the list. A bank serves one dword at a time to any number
// of lanes, but each atomic needs a pass of its own.
static uint64_t extra_passes(struct numbers *dwords, unsigned banks, bool is_atomic) {
    unsigned requests[CDNA4_BANKS] = {0}, most = 1;
    if (!is_atomic)
        drop_repeats(dwords);
    for (size_t i = 0; i < dwords->count; i++)
        most = (unsigned)max_u64(most, ++requests[dwords->values[i] % banks]);
    dwords->count = dwords->is_unsorted = 0;
    return most - 1;
}

// LDS serves as many neighbouring lanes together as would fill each bank once. The two addresses of a
// ds_read2 are served separately.
static void count_bank_conflicts(const struct instruction_event *event, struct numbers *dwords,
                                 gcnsim_counts *counts) {
    const struct isa_access *kind = &isa_operation(event->instruction->opcode)->access;
    unsigned banks = isa_has(dispatch_of(event->wave)->target, FEATURE_CDNA4) ? CDNA4_BANKS : BANKS;
    unsigned lanes_at_once = banks / (kind->size > 8 ? 4 : (kind->size > 4 ? 2 : 1));
    bool is_atomic = kind->kind == ACCESS_ATOMIC;
    const gcnsim_access *previous = NULL;
    dwords->count = dwords->is_unsorted = 0;
    for (const gcnsim_access *access = event->accesses; access < event->accesses + event->access_count;
         access++) {
        if (access->space != GCNSIM_SPACE_LDS || access->is_dropped)
            continue;
        if (previous &&
            (access->lane < previous->lane || access->lane / lanes_at_once != previous->lane / lanes_at_once))
            counts->bank_conflicts += extra_passes(dwords, banks, is_atomic);
        add_units(dwords, access, BANK_WIDTH, is_atomic);
        previous = access;
    }
    if (!previous)
        return;
    counts->lds_accesses++;
    counts->bank_conflicts += extra_passes(dwords, banks, is_atomic);
}

void count_accesses(const struct instruction_event *event, gcnsim_counts *counts) {
    struct numbers numbers;
    uint64_t lines = count_cache_lines(event, &numbers);
    counts->memory_accesses += lines > 0;
    counts->cache_lines += lines;
    // Interpolation reads its parameters by a separate path, which has no bank conflicts.
    if (isa_operation(event->instruction->opcode)->family != FAMILY_INTERP)
        count_bank_conflicts(event, &numbers, counts);
}
