// Splits a wave access into touches of lines, for the race check.
#include "sim/check/memory_checks.h"
#include "sim/check/race/race.h"

// The state of a walk over the lines of one wave access.
struct line_walk {
    struct visit *visit;
    const struct wave_access *access;
    struct recorder recorder;
    struct line *lines;
    uint64_t first_line; // the address of `lines`, in lines
    bool checks_hand_overs;
};

// The part of a span that lies in one line.
struct line_part {
    struct lane_span span;
    uint32_t start, size; // within the span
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
    uint64_t unchanged = 0, hash = 0;
    for (unsigned byte = 0; byte < part.size; byte += piece) {
        uint64_t value = load_element(after + byte, piece);
        hash = add_to_hash(hash, value);
        if (value == load_element(before + byte, piece))
            unchanged |= low_bits(piece) << byte;
    }
    touch->value_hash = finish_hash(hash);
    touch->changes_nothing = unchanged == low_bits(part.size);
    return unchanged;
}

static uint64_t lanes_touching(const struct line_walk *walk, struct line_part part, uint64_t bytes_of_part) {
    if (is_repeated(walk, part.span))
        return low_bits(part.span.lane_count) << part.span.lane;
    uint64_t lanes = 0;
    FOR_EACH_LANE (byte, bytes_of_part)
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
                                                               struct line_part part, struct line *line,
                                                               uint64_t address) {
    unsigned first_byte = address % LINE_SIZE;
    uint64_t bytes = check_hand_overs(walk->visit, line, address - first_byte, walk->access->region);
    if (bytes)
        walk->visit->broken_lanes |= lanes_touching(walk, part, bytes >> first_byte);
}

static inline void check_part(const struct line_walk *walk, struct line_part part, uint64_t address) {
    struct line *line = &walk->lines[address / LINE_SIZE - walk->first_line];
    struct touch *touch = &walk->visit->touch;
    unsigned first_byte = address % LINE_SIZE;
    touch->bytes = UINT64_MAX >> (LINE_SIZE - part.size) << first_byte;
    if (is_redundant(&walk->recorder, line, touch))
        return;
    if (walk->checks_hand_overs)
        check_hand_overs_of_part(walk, part, line, address);
    if (touch->kind == TOUCH_POLL) {
        acquire_stores(&walk->recorder, line, touch);
        return;
    }
    place_lanes(walk, part, first_byte, touch);
    bool has_values = touch->kind == TOUCH_WRITE && walk->access->replaced;
    struct conflict conflict;
    record_touch(&walk->recorder, line, touch,
                 has_values ? describe_write(walk, part, touch) << first_byte : 0, &conflict);
    if (conflict.bytes)
        note_race(walk->visit, address - first_byte, &conflict,
                  lanes_touching(walk, part, conflict.bytes >> first_byte),
                  walk->recorder.history->is_global);
}

static void check_lines(const struct line_walk *walk) {
    const struct wave_access *access = walk->access;
    FOR_EACH_LANE (lane, span_starts(access)) {
        struct line_part part = {.span = span_at(access, lane)};
        for (; part.start < part.span.size; part.start += part.size) {
            uint64_t address = access->address + part.span.offset + part.start;
            part.size = (uint32_t)min_u64(part.span.size - part.start, LINE_SIZE - address % LINE_SIZE);
            check_part(walk, part, address);
        }
    }
}

static void check_lds(struct visit *visit, const struct wave_access *access) {
    check_lines(&(struct line_walk){visit, access, recorder_for(visit->group, IN_LDS),
                                    visit->group->lds_lines, 0, false});
}

static struct line_walk walk_of_region(struct visit *visit, const struct wave_access *access,
                                       const struct region_lines *region) {
    return (struct line_walk){
        visit, access, recorder_for(visit->group, IN_GLOBAL), region->lines, region->region->base / LINE_SIZE,
        false};
}

// The accesses in a backlog never conflict, so there is nothing to report.
void flush_backlog(struct race_group *group) {
    struct backlog *backlog = &group->backlog;
    backlog->is_open = false;
    for (size_t i = 0; i < backlog->count; i++) {
        const struct backlog_entry *entry = &backlog->entries[i];
        struct visit visit = {.group = group,
                              .touch = {.timestamp = entry->timestamp, .pc = entry->pc, .kind = entry->kind}};
        check_lds(&visit, &entry->access);
    }
    backlog->count = 0;
}

struct replay {
    struct visit visit;
    const struct region_lines *region;
    struct group_order order; // the parts of the reading workgroup's order that the log kept
};

// The region has no write yet, so there is nothing to report.
static void record_logged_read(void *context, const struct read_context *read,
                               const struct wave_access *access) {
    struct replay *replay = context;
    replay->visit.touch =
        (struct touch){.timestamp = read->timestamp, .pc = read->pc, .kind = TOUCH_READ, .path = read->path};
    replay->order.index = read->timestamp.group;
    replay->order.time = read->timestamp.group_time;
    replay->order.barrier_time = read->barrier_time;
    replay->order.waves[read->timestamp.wave].released_until = read->released_until;
    struct line_walk walk = walk_of_region(&replay->visit, access, replay->region);
    walk.recorder.order = &replay->order;
    check_lines(&walk);
}

// A second writer cannot overtake the replay, since each log is locked until it has been replayed and closed.
void prepare_region(struct race_group *group, struct region_lines *region, enum touch_kind kind) {
    if (kind == TOUCH_READ || kind == TOUCH_POLL || region->is_written)
        return;
    struct replay replay = {.visit.group = group, .region = region};
    for (struct read_log *log = region->logs; log < region->logs + group->run->thread_count; log++) {
        spin_lock(&log->is_locked, true);
        if (!log->is_closed)
            replay_reads(log, region->region, record_logged_read, &replay);
        spin_unlock(&log->is_locked);
    }
    region->is_written = true;
}

// A wave that has acquired is not logged, because the log has no room for its clocks.
static bool try_to_log(const struct visit *visit, const struct wave_access *access,
                       struct region_lines *region) {
    struct race_group *group = visit->group;
    const struct touch *touch = &visit->touch;
    const struct wave_order *wave = &group->order.waves[touch->timestamp.wave];
    if (touch->kind != TOUCH_READ || region->is_written || wave->has_acquired || has_remote(wave))
        return false;
    struct read_log *log = &region->logs[group->thread - group->run->threads];
    struct read_context read = {touch->timestamp, touch->pc, touch->path, group->order.barrier_time,
                                wave->released_until};
    spin_lock(&log->is_locked, group->run->history.needs_locks);
    bool is_logged = log_read(log, &group->run->log_space, &read, access);
    spin_unlock(&log->is_locked);
    return is_logged;
}

static void check_global(struct visit *visit, const struct wave_access *access) {
    struct region_lines *region = lines_of_region(visit->group->run, access->region);
    if (!region || try_to_log(visit, access, region))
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
    } else if (!backlog_add(&group->backlog, access, touch)) { // after a poll it is always closed
        flush_backlog(group);
        check_lds(visit, access);
    }
}

bool visit_wave_accesses(struct visit *visit, const struct instruction_event *event) {
    const struct wave_access *first = event->wave_accesses, *end = first + event->wave_access_count;
    for (const struct wave_access *access = first; access < end; access++) {
        bool may_unlock = access->kind == ACCESS_STORE && visit->group->lock_channels;
        if (may_unlock ||
            (access->space == GCNSIM_SPACE_GLOBAL && belongs_to_runtime(access->address + access->smallest)))
            return false;
    }
    for (const struct wave_access *access = first; access < end; access++)
        visit_wave_access(visit, access);
    return first < end;
}
