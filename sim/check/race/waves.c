// Splits a wave access into touches of lines, for the race check.
#include "sim/check/memory_checks.h"
#include "sim/check/race/parts.h"
#include "sim/check/race/race.h"

// The state of a walk over the lines of one wave access.
struct line_walk {
    struct visit *visit;
    const struct wave_access *access;
    struct recorder recorder;
    struct line *lines;
    uint64_t first_line; // the address of `lines`, in lines
    bool checks_hand_overs;
    const uint8_t *logged_values; // in a replay of a store
};

static bool is_repeated(const struct line_walk *walk, struct lane_span span) {
    return span.size == walk->access->size;
}

// Returns the bytes that the store left as they were, counted from the start of the part. It also hashes the
// values, for stores that threads record out of order.
static uint64_t describe_write(const struct line_walk *walk, struct line_part part, struct touch *touch) {
    const struct wave_access *access = walk->access;
    const uint8_t *after = access->host + part.span.offset + part.start;
    const uint8_t *before = access->replaced + replaced_at(access, part.span.lane, part.start);
    unsigned piece = (unsigned)min_u64(piece_size_of(access), 1U << first_lane(part.start | part.size));
    uint64_t unchanged = 0;
    for (unsigned byte = 0; byte < part.size; byte += piece)
        if (load_element(after + byte, piece) == load_element(before + byte, piece))
            unchanged |= low_bits(piece) << byte;
    touch->value_hash = hash_values(after, part.size);
    touch->changes_nothing = unchanged == low_bits(part.size);
    return unchanged;
}

static uint64_t lanes_touching(const struct line_walk *walk, struct line_part part, uint64_t bytes_in_part) {
    if (is_repeated(walk, part.span))
        return low_bits(part.span.lane_count) << part.span.lane;
    uint64_t lanes = 0;
    FOR_EACH_LANE (byte, bytes_in_part)
        lanes |= lane_bit(part.span.lane + (part.start + byte) / walk->access->size);
    return lanes;
}

static inline void place_lanes(const struct line_walk *walk, struct line_part part, unsigned first_byte,
                               struct touch *touch) {
    unsigned size = walk->access->size;
    unsigned lanes_before = part.start ? part.start / size : 0, into_lane = part.start - lanes_before * size;
    bool is_one_lane = into_lane + part.size <= size;
    touch->first_lane = (uint8_t)(part.span.lane + lanes_before);
    touch->first_byte = (int8_t)(is_one_lane ? 0 : (int)first_byte - (int)into_lane);
    touch->lane_size = is_one_lane ? LINE_SIZE : size;
}

static __attribute__((noinline)) void check_hand_overs_of_part(const struct line_walk *walk,
                                                               struct line_part part, struct line *line) {
    unsigned first_byte = part.address % LINE_SIZE;
    uint64_t bytes = check_hand_overs(walk->visit, line, part.address - first_byte, walk->access->region);
    if (bytes)
        walk->visit->broken_lanes |= lanes_touching(walk, part, bytes >> first_byte);
}

static inline void check_part(struct line_walk *walk, struct line_part part) {
    struct line *line = &walk->lines[part.address / LINE_SIZE - walk->first_line];
    struct touch *touch = &walk->visit->touch;
    unsigned first_byte = part.address % LINE_SIZE;
    touch->bytes = bytes_of_part(part);
    if (is_redundant(&walk->recorder, line, touch))
        return;
    if (walk->checks_hand_overs)
        check_hand_overs_of_part(walk, part, line);
    if (touch->kind == TOUCH_POLL) {
        acquire_stores(&walk->recorder, line, touch);
        return;
    }
    place_lanes(walk, part, first_byte, touch);
    if (walk->logged_values)
        take_logged_values(&walk->logged_values, touch);
    bool has_values = touch->kind == TOUCH_WRITE && walk->access->replaced;
    struct conflict conflict;
    record_touch(&walk->recorder, line, touch,
                 has_values ? describe_write(walk, part, touch) << first_byte : 0, &conflict);
    if (conflict.bytes)
        note_race(walk->visit, part.address - first_byte, &conflict,
                  lanes_touching(walk, part, conflict.bytes >> first_byte),
                  walk->recorder.history->is_global);
}

static void check_lines(struct line_walk *walk) {
    FOR_EACH_PART (part, walk->access)
        check_part(walk, part);
}

static void check_lds(struct visit *visit, const struct wave_access *access) {
    check_lines(&(struct line_walk){.visit = visit,
                                    .access = access,
                                    .recorder = recorder_for(visit->group, IN_LDS),
                                    .lines = visit->group->lds_lines});
}

static struct line_walk walk_of_region(struct visit *visit, const struct wave_access *access,
                                       const struct region_state *region) {
    return (struct line_walk){.visit = visit,
                              .access = access,
                              .recorder = recorder_for(visit->group, IN_GLOBAL),
                              .lines = region->lines,
                              .first_line = region->region->base / LINE_SIZE};
}

// The accesses in a backlog never conflict, so there is nothing to report.
void flush_backlog(struct race_group *group) {
    struct backlog *backlog = &group->backlog;
    backlog->is_open = false;
    for (size_t i = 0; i < backlog->count; i++) {
        const struct backlog_entry *entry = &backlog->entries[i];
        struct timestamp timestamp = {
            .group = group->order.index, .group_time = entry->group_time, .wave = (uint8_t)entry->wave};
        struct visit visit = {.group = group,
                              .touch = {.timestamp = timestamp, .pc = entry->pc, .kind = entry->kind}};
        check_lds(&visit, &entry->access);
    }
    backlog->count = 0;
}

struct replay {
    struct visit visit;
    const struct region_state *region;
    struct group_order order; // the parts of the accessing workgroup's order that the log kept
};

// Logged accesses never conflict, so there is nothing to report.
static void record_logged_access(void *context, const struct logged_access *logged) {
    struct replay *replay = context;
    struct timestamp timestamp = logged->touch.timestamp;
    replay->visit.touch = logged->touch;
    replay->order.index = timestamp.group;
    replay->order.time = timestamp.group_time;
    replay->order.barrier_time = logged->barrier_time;
    replay->order.waves[timestamp.wave].released_until = logged->released_until;
    replay->order.waves[timestamp.wave].fenced_until = logged->fenced_until;
    struct line_walk walk = walk_of_region(&replay->visit, logged->access, replay->region);
    walk.recorder.order = &replay->order;
    walk.logged_values = logged->values;
    if (logged->access) {
        check_lines(&walk);
        return;
    }
    struct line *line = line_at(replay->region, logged->address);
    if (!is_redundant(&walk.recorder, line, &logged->touch))
        record_touch(&walk.recorder, line, &logged->touch, 0, &(struct conflict){0});
}

void record_log(struct race_group *group, const struct region_state *region, const struct region_log *log) {
    replay_log(log, record_logged_access, &(struct replay){.visit.group = group, .region = region});
}

static void check_global(struct visit *visit, const struct wave_access *access) {
    struct region_state *region = state_of_region(visit->group->run, access->region);
    if (!region)
        return;
    prepare_region(visit->group, region, visit->touch.kind);
    struct line_walk walk = walk_of_region(visit, access, region);
    walk.checks_hand_overs = may_take_hand_over(visit);
    check_lines(&walk);
}

static uint64_t channels_of(const struct wave_access *access) {
    uint64_t channels = 0;
    for (unsigned byte = 0; byte < access->size; byte += piece_size_of(access))
        FOR_EACH_LANE (lane, access->lanes & ~access->repeating)
            channels |= channel_of(access->address + access->offsets[lane] + byte);
    return channels;
}

static void visit_wave_access(struct visit *visit, const struct wave_access *access) {
    struct race_group *group = visit->group;
    struct touch *touch = &visit->touch;
    bool is_global = access->space != GCNSIM_SPACE_LDS;
    if (access->space == GCNSIM_SPACE_SCRATCH || (!is_global && group->order.wave_count == 1))
        return;
    touch->kind =
        (access->kind == ACCESS_LOAD ? visit->note->load_kinds : visit->note->store_kinds)[is_global];
    if (touch->kind != TOUCH_READ && touch->kind != TOUCH_WRITE) {
        // If the wave has already released on every channel, its channels need not be worked out.
        bool adds_none = !is_global && touch->kind != TOUCH_POLL &&
                         group->order.waves[touch->timestamp.wave].released_channels == ALL_CHANNELS;
        note_synchronisation(visit, adds_none ? ALL_CHANNELS : channels_of(access), is_global);
        if (is_global)
            note_words(visit, access->address + access->smallest, access->address + end_offset_of(access));
    }
    if (is_global) {
        check_global(visit, access);
    } else if (!backlog_add(&group->backlog, access, touch->timestamp.wave, touch->kind,
                            touch->timestamp.group_time, touch->pc)) { // after a poll it is always closed
        flush_backlog(group);
        check_lds(visit, access);
    }
}

bool visit_wave_accesses(struct visit *visit, const struct wave_access *first,
                         const struct wave_access *end) {
    for (const struct wave_access *access = first; access < end; access++) {
        bool may_unlock = access->kind == ACCESS_STORE && visit->group->lock_channels;
        if (may_unlock ||
            (access->space == GCNSIM_SPACE_GLOBAL && belongs_to_runtime(access->address + access->smallest)))
            return false;
    }
    for (const struct wave_access *access = first; access < end; access++)
        visit_wave_access(visit, access);
    return true;
}
