// The lines that a wave access touches, for the race check.
#include "sim/check/memory_checks.h"
#include "sim/check/race/race.h"

// One wave access on its way through the lines.
struct sweep {
    struct visit *visit;
    const struct wave_access *access;
    struct recorder recorder;
    struct line *lines;
    uint64_t first_line; // the address of `lines`, in lines
};

// The part of a span that lies in one line.
struct cut {
    struct lane_span span;
    uint32_t start, size; // within the span
};

static bool is_repeated(const struct sweep *sweep, struct lane_span span) {
    return span.size == sweep->access->size;
}

// Returns the bytes that the store left as they were, from the cut's first. The hash is for stores that
// threads record out of order.
static uint64_t describe_write(const struct sweep *sweep, struct cut cut, struct touch *touch) {
    const struct wave_access *access = sweep->access;
    const uint8_t *after = access->host + cut.span.offset + cut.start;
    const uint8_t *before = access->replaced + replaced_at(access, cut.span.lane, cut.start);
    unsigned piece = (unsigned)min_u64(piece_size_of(access), 1U << first_lane(cut.start | cut.size));
    uint64_t unchanged = 0, hash = 0;
    for (unsigned byte = 0; byte < cut.size; byte += piece) {
        uint64_t value = load_element(after + byte, piece);
        hash = add_to_hash(hash, value);
        if (value == load_element(before + byte, piece))
            unchanged |= low_bits(piece) << byte;
    }
    touch->value_hash = finish_hash(hash);
    touch->changes_nothing = unchanged == low_bits(cut.size);
    return unchanged;
}

static uint64_t lanes_touching(const struct sweep *sweep, struct cut cut, uint64_t bytes_of_cut) {
    if (is_repeated(sweep, cut.span))
        return low_bits(cut.span.lane_count) << cut.span.lane;
    uint64_t lanes = 0;
    FOR_EACH_LANE (byte, bytes_of_cut)
        lanes |= lane_bit(cut.span.lane + (cut.start + byte) / sweep->access->size);
    return lanes;
}

static inline void place_lanes(const struct sweep *sweep, struct cut cut, unsigned first_byte,
                               struct touch *touch) {
    unsigned size = sweep->access->size;
    unsigned lanes_before = cut.start ? cut.start / size : 0, into_lane = cut.start - lanes_before * size;
    bool is_one_lane = into_lane + cut.size <= size;
    touch->first_lane = (uint8_t)(cut.span.lane + lanes_before);
    touch->first_byte = (int8_t)(is_one_lane ? 0 : (int)first_byte - (int)into_lane);
    touch->lane_size = is_one_lane ? LINE_SIZE : size;
}

static inline void check_cut(const struct sweep *sweep, struct cut cut, uint64_t address) {
    struct line *line = &sweep->lines[address / LINE_SIZE - sweep->first_line];
    struct touch *touch = &sweep->visit->touch;
    unsigned first_byte = address % LINE_SIZE;
    touch->bytes = UINT64_MAX >> (LINE_SIZE - cut.size) << first_byte;
    if (is_settled(&sweep->recorder, line, touch))
        return;
    if (touch->kind == TOUCH_POLL) {
        acquire_stores(&sweep->recorder, line, touch);
        return;
    }
    place_lanes(sweep, cut, first_byte, touch);
    bool has_values = touch->kind == TOUCH_WRITE && sweep->access->replaced;
    struct conflict conflict;
    record_touch(&sweep->recorder, line, touch,
                 has_values ? describe_write(sweep, cut, touch) << first_byte : 0, &conflict);
    if (conflict.bytes)
        note_race(sweep->visit, address - first_byte, &conflict,
                  lanes_touching(sweep, cut, conflict.bytes >> first_byte),
                  sweep->recorder.history->is_global);
}

static void check_lines(const struct sweep *sweep) {
    const struct wave_access *access = sweep->access;
    FOR_EACH_LANE (lane, span_starts(access)) {
        struct cut cut = {.span = span_at(access, lane)};
        for (; cut.start < cut.span.size; cut.start += cut.size) {
            uint64_t address = access->address + cut.span.offset + cut.start;
            cut.size = (uint32_t)min_u64(cut.span.size - cut.start, LINE_SIZE - address % LINE_SIZE);
            check_cut(sweep, cut, address);
        }
    }
}

static void check_lds(struct visit *visit, const struct wave_access *access) {
    check_lines(&(struct sweep){visit, access, recorder_for(visit->group, NEAR), visit->group->lds_lines, 0});
}

static struct sweep sweep_of_region(struct visit *visit, const struct wave_access *access,
                                    const struct region_lines *region) {
    return (struct sweep){visit, access, recorder_for(visit->group, FAR), region->lines,
                          region->region->base / LINE_SIZE};
}

// None of its accesses conflict, so there is nothing to report.
void work_off_backlog(struct race_group *group) {
    struct backlog *backlog = &group->backlog;
    backlog->is_open = false;
    for (size_t i = 0; i < backlog->count; i++) {
        const struct backlog_entry *entry = &backlog->entries[i];
        struct visit visit = {.group = group,
                              .touch = {.moment = entry->moment, .pc = entry->pc, .kind = entry->kind}};
        check_lds(&visit, &entry->access);
    }
    backlog->count = 0;
}

struct replay {
    struct visit visit;
    const struct region_lines *region;
    struct group_order order; // of each read's workgroup as it was, so far as it matters
};

// The region has no write yet, so there is nothing to report.
static void record_logged_read(void *context, const struct read_context *read,
                               const struct wave_access *access) {
    struct replay *replay = context;
    replay->visit.touch = (struct touch){.moment = read->moment, .pc = read->pc, .kind = TOUCH_READ};
    replay->order.index = read->moment.group;
    replay->order.time = read->moment.group_time;
    replay->order.barrier_time = read->barrier_time;
    replay->order.waves[read->moment.wave].released_until = read->released_until;
    struct sweep sweep = sweep_of_region(&replay->visit, access, replay->region);
    sweep.recorder.order = &replay->order;
    check_lines(&sweep);
}

// A second writer finds each log either closed or, for as long as the first records it, locked.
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

// What a wave has acquired would be too much to log.
static bool try_to_log(const struct visit *visit, const struct wave_access *access,
                       struct region_lines *region) {
    struct race_group *group = visit->group;
    const struct touch *touch = &visit->touch;
    const struct wave_order *wave = &group->order.waves[touch->moment.wave];
    if (touch->kind != TOUCH_READ || region->is_written || wave->has_acquired || wave->far_channels)
        return false;
    struct read_log *log = &region->logs[group->thread - group->run->threads];
    struct read_context read = {touch->moment, touch->pc, group->order.barrier_time, wave->released_until};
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
    struct sweep sweep = sweep_of_region(visit, access, region);
    check_lines(&sweep);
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
    bool is_far = access->space != GCNSIM_SPACE_LDS;
    if (access->space == GCNSIM_SPACE_SCRATCH || (!is_far && group->order.wave_count == 1))
        return;
    touch->kind = (access->kind == ACCESS_LOAD ? visit->note->load_kinds : visit->note->store_kinds)[is_far];
    if (touch->kind != TOUCH_READ && touch->kind != TOUCH_WRITE) {
        // A wave that has released on every channel can add none.
        bool adds_none = !is_far && touch->kind != TOUCH_POLL &&
                         group->order.waves[touch->moment.wave].released_channels == ALL_CHANNELS;
        note_synchronisation(visit, adds_none ? ALL_CHANNELS : channels_of(access), is_far);
    }
    if (is_far) {
        check_global(visit, access);
    } else if (!backlog_add(&group->backlog, access, touch)) { // a poll has closed it
        work_off_backlog(group);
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
