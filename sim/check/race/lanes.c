// Splits a list of lane accesses into touches of lines, for the race check.
#include "sim/check/race/parts.h"
#include "sim/check/race/race.h"

static enum touch_kind kind_of(const struct visit *visit, const gcnsim_access *access, bool is_global) {
    if (!access->is_write)
        return visit->note->load_kinds[is_global];
    if (visit->note->is_returning_atomic && access->value_before == access->value_after)
        return TOUCH_POLL;
    uint64_t locks = visit->group->lock_channels;
    if (locks && visit->note->store_kinds[is_global] == TOUCH_WRITE && locks & channel_of(access->address))
        return TOUCH_ATOMIC;
    return visit->note->store_kinds[is_global];
}

// The bytes of an access in the line at `base`.
static uint64_t bytes_in_line(const gcnsim_access *access, uint64_t base) {
    uint64_t bytes = low_bits(access->size);
    return access->address >= base ? bytes << (access->address - base) : bytes >> (base - access->address);
}

// Consecutive accesses of one kind to one line.
struct run {
    const gcnsim_access *first, *end;
    uint64_t base;
    bool is_global;
};

// Fills in the touch's values, and returns the bytes that the write left as they were.
static uint64_t describe_write(struct touch *touch, const struct run *run) {
    uint8_t values[LINE_SIZE + 2 * sizeof(uint64_t)],
        *line = values + sizeof(uint64_t); // accesses may overhang
    uint64_t changed = 0;
    for (const gcnsim_access *access = run->first; access < run->end; access++) {
        store_bytes(line + (int64_t)(access->address - run->base), access->value_after, access->size);
        if (access->value_before != access->value_after)
            changed |= bytes_in_line(access, run->base);
    }
    touch->value_hash =
        hash_values(line + first_lane(touch->bytes), (size_t)__builtin_popcountll(touch->bytes));
    touch->changes_nothing = !changed;
    return touch->bytes & ~changed;
}

static uint64_t channels_of(const struct run *run) {
    uint64_t channels = 0;
    for (const gcnsim_access *access = run->first; access < run->end; access++)
        channels |= channel_of(access->address);
    return channels;
}

static uint64_t lanes_touching(const struct run *run, uint64_t bytes) {
    uint64_t lanes = 0;
    for (const gcnsim_access *access = run->first; access < run->end; access++)
        if (bytes_in_line(access, run->base) & bytes)
            lanes |= lane_bit(access->lane);
    return lanes;
}

// Returns the run's line, or NULL if the touch cannot race or is only logged.
static struct line *line_for(struct visit *visit, const struct run *run) {
    struct race_group *group = visit->group;
    const struct touch *touch = &visit->touch;
    if (!run->is_global) {
        flush_backlog(group);
        return &group->lds_lines[run->base / LINE_SIZE];
    }
    uint64_t address = max_u64(run->base, run->first->address);
    struct region_state *region = run->first->space == GCNSIM_SPACE_GDS ? NULL : state_at(group, address);
    if (!region)
        return NULL;
    if (touch->kind != TOUCH_READ && touch->kind != TOUCH_WRITE)
        prepare_region(group, region, touch->kind);
    else if (defer_touch(group, region, address, touch))
        return NULL;
    struct line *line = line_at(region, address);
    if (may_take_hand_over(visit))
        visit->broken_lanes |= lanes_touching(run, check_hand_overs(visit, line, run->base, region->region));
    return line;
}

static void check_run(struct visit *visit, const struct run *run) {
    struct touch *touch = &visit->touch;
    if (touch->kind != TOUCH_READ && touch->kind != TOUCH_WRITE) {
        note_synchronisation(visit, channels_of(run), run->is_global);
        if (run->is_global)
            note_words(visit, run->base + first_lane(touch->bytes),
                       run->base + LINE_SIZE - (unsigned)__builtin_clzll(touch->bytes));
    }
    uint64_t unchanged = touch->kind == TOUCH_WRITE ? describe_write(touch, run) : 0;
    struct line *line = line_for(visit, run);
    if (!line)
        return;
    struct recorder recorder = recorder_for(visit->group, run->is_global);
    // A lock in global memory may have been released by an atomic store, which looks like a plain one.
    if (touch->kind == TOUCH_POLL || (visit->note->may_take_lock && run->is_global))
        acquire_stores(&recorder, line, touch);
    if (touch->kind == TOUCH_POLL || is_redundant(&recorder, line, touch))
        return;
    struct conflict conflict;
    record_touch(&recorder, line, touch, unchanged, &conflict);
    if (conflict.bytes)
        note_race(visit, run->base, &conflict, lanes_touching(run, conflict.bytes), run->is_global);
}

// Extends the run over accesses that repeat its bytes, and over those that continue it lane by lane.
static void extend_run(struct visit *visit, struct run *run, const gcnsim_access *end) {
    struct touch *touch = &visit->touch;
    const gcnsim_access *first = run->first;
    const uint64_t start = first->address, limit = run->base + LINE_SIZE;
    uint64_t reached = start + first->size;
    for (run->end = first + 1; run->end < end; run->end++) {
        const gcnsim_access *next = run->end;
        if (next->address - start > reached - start || next->address + next->size > limit ||
            next->space != first->space || next->is_dropped || next->is_write != first->is_write ||
            (next->is_write && kind_of(visit, next, run->is_global) != touch->kind))
            break;
        if (next->address + next->size <= reached)
            continue;
        if (next->address - start - (uint64_t)(next->lane - first->lane) * visit->note->lane_size >=
            visit->note->lane_size)
            break;
        reached = next->address + next->size;
    }
    touch->bytes = low_bits((unsigned)(reached - start)) << start % LINE_SIZE;
    if (reached - start > visit->note->lane_size) {
        touch->first_byte = (int8_t)(start % LINE_SIZE);
        touch->lane_size = visit->note->lane_size;
    }
}

// Checks the run that starts at `first`, and returns the access after it.
static const gcnsim_access *check_next_run(struct visit *visit, const gcnsim_access *first,
                                           const gcnsim_access *end) {
    struct touch *touch = &visit->touch;
    struct run run = {first, first + 1, first->address / LINE_SIZE * LINE_SIZE,
                      first->space != GCNSIM_SPACE_LDS};
    touch->kind = kind_of(visit, first, run.is_global);
    touch->first_byte = 0;
    touch->lane_size = LINE_SIZE;
    touch->first_lane = first->lane;
    if (first->address % LINE_SIZE + first->size > LINE_SIZE) {
        touch->bytes = bytes_in_line(first, run.base);
        check_run(visit, &run);
        run.base += LINE_SIZE;
        touch->bytes = bytes_in_line(first, run.base);
    } else {
        extend_run(visit, &run, end);
    }
    check_run(visit, &run);
    return run.end;
}

void visit_access_list(struct visit *visit, const struct instruction_event *event) {
    const gcnsim_access *access = event->accesses, *end = access + event->access_count;
    while (access < end) {
        bool is_private = access->space == GCNSIM_SPACE_SCRATCH ||
                          (access->space == GCNSIM_SPACE_LDS && visit->group->order.wave_count == 1);
        access = is_private || access->is_dropped ? access + 1 : check_next_run(visit, access, end);
    }
}
