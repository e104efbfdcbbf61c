#include "sim/check/race/history.h"

enum { ENTRIES_TAKEN_AT_ONCE = 64, EXTENSIBLE_ENTRIES = 4 };

static const unsigned races_with[] = {
    [TOUCH_READ] = 1 << TOUCH_WRITE | 1 << TOUCH_ATOMIC,
    [TOUCH_ATOMIC] = 1 << TOUCH_WRITE | 1 << TOUCH_READ,
    [TOUCH_COMPARE_SWAP] = 1 << TOUCH_WRITE,
    [TOUCH_WRITE] = 1 << TOUCH_WRITE | 1 << TOUCH_READ | 1 << TOUCH_ATOMIC | 1 << TOUCH_COMPARE_SWAP,
};

static void lock_line(const struct history *history, struct line *line) {
    spin_lock(&line->is_locked, history->needs_locks);
}

static void unlock_line(struct line *line) {
    spin_unlock(&line->is_locked);
}

// Returns 0 when the history is full.
static uint32_t take_entry(const struct recorder *recorder) {
    struct entry_pool *entry_pool = recorder->entry_pool;
    struct history *history = recorder->history;
    uint32_t entry = entry_pool->free;
    if (entry) {
        entry_pool->free = history->touches[entry].next;
        return entry;
    }
    if (entry_pool->next == entry_pool->end) {
        uint32_t first =
            history->is_full ? history->capacity : atomic_fetch_add(&history->used, ENTRIES_TAKEN_AT_ONCE);
        if (first + ENTRIES_TAKEN_AT_ONCE > history->capacity) {
            history->is_full = true;
            return 0;
        }
        *entry_pool = (struct entry_pool){.next = first ? first : 1, .end = first + ENTRIES_TAKEN_AT_ONCE};
    }
    return entry_pool->next++;
}

// Whether this wave made the past access, with no barrier or release of its own since.
static bool is_fresh(const struct group_order *order, const struct touch *past, unsigned wave) {
    return past->timestamp.wave == wave && past->timestamp.group == order->index &&
           past->timestamp.group_time <= order->time && past->timestamp.group_time > order->barrier_time &&
           past->timestamp.group_time > order->waves[wave].released_until;
}

// A wave's read of bytes that it has just written need not be recorded. Whatever races with the read races
// with the write too, unless it writes the same value, and then the read is safe.
static uint64_t freshly_written(const struct group_order *order, const struct touch *past, unsigned wave) {
    return past->kind == TOUCH_WRITE && is_fresh(order, past, wave) ? past->bytes : 0;
}

static uint64_t all_freshly_written(const struct recorder *recorder, const struct line *line, unsigned wave) {
    const struct touch *touches = recorder->history->touches;
    uint64_t bytes = 0;
    for (uint32_t entry = line->first; entry; entry = touches[entry].next)
        bytes |= freshly_written(recorder->order, &touches[entry], wave);
    return bytes;
}

static void note_conflict(struct conflict *conflict, const struct touch *past, uint64_t bytes) {
    if (!bytes)
        return;
    if (!conflict->bytes || first_lane(bytes) < first_lane(conflict->bytes)) {
        conflict->other = *past;
        conflict->other.bytes = bytes;
    }
    conflict->bytes |= bytes;
}

// Removes bytes from the entry that `link` points to, frees it if none are left, and returns the link to the
// next.
static uint32_t *supersede(const struct recorder *recorder, uint32_t *link, uint64_t bytes) {
    uint32_t entry = *link;
    struct touch *past = &recorder->history->touches[entry];
    past->bytes &= ~bytes;
    if (past->bytes)
        return &past->next;
    *link = past->next;
    past->next = recorder->entry_pool->free;
    recorder->entry_pool->free = entry;
    return link;
}

// A lane that walks through memory in a loop extends its own entry. Only the newest few entries are searched.
static bool extend_entry(const struct recorder *recorder, struct line *line, const struct touch *touch,
                         uint64_t bytes) {
    uint32_t entry = line->first, fenced_until = recorder->order->waves[touch->timestamp.wave].fenced_until;
    for (unsigned tries = 0; entry && tries < EXTENSIBLE_ENTRIES; tries++) {
        struct touch *past = &recorder->history->touches[entry];
        if (past->pc == touch->pc && past->kind == touch->kind && past->first_lane == touch->first_lane &&
            past->lane_size == LINE_SIZE && !past->is_shared &&
            is_fresh(recorder->order, past, touch->timestamp.wave) &&
            (touch->kind == TOUCH_READ || past->timestamp.group_time > fenced_until)) {
            past->bytes |= bytes;
            past->timestamp.extension =
                (uint8_t)min_u64(touch->timestamp.group_time - past->timestamp.group_time, UINT8_MAX);
            past->timestamp.in_flight = 0;
            past->changes_nothing &= touch->changes_nothing;
            return true;
        }
        entry = past->next;
    }
    return false;
}

static void add_entry(const struct recorder *recorder, struct line *line, const struct touch *touch,
                      uint64_t bytes, bool is_shared) {
    if (!bytes || (touch->lane_size == LINE_SIZE && !is_shared && extend_entry(recorder, line, touch, bytes)))
        return;
    uint32_t entry = take_entry(recorder);
    if (!entry)
        return;
    struct touch *added = &recorder->history->touches[entry];
    *added = *touch;
    added->bytes = bytes;
    added->is_shared = is_shared;
    added->next = line->first;
    line->first = entry;
}

static void set_redundant(struct line *line, unsigned kind, uint64_t bytes, uint64_t redundant) {
    uint64_t old = atomic_load_explicit(&line->redundant[kind], memory_order_relaxed);
    if ((old ^ redundant) & bytes)
        atomic_store_explicit(&line->redundant[kind], (old & ~bytes) | (redundant & bytes),
                              memory_order_relaxed);
}

// Whether the two writes are known to differ. Between threads, old values prove nothing, since the writes may
// have landed at the same time. Only their hashes do, and only if they cover the same bytes.
static bool are_comparable(const struct touch *past, const struct touch *touch) {
    return past->timestamp.group == touch->timestamp.group || past->bytes == touch->bytes;
}

// What a write replaces: other waves' writes that it conflicts with, and its own wave's loads.
struct overwritten {
    struct conflict writes;
    uint64_t loaded;
    uint32_t load_pc;
};

static void note_overwritten(struct overwritten *overwritten, const struct recorder *recorder,
                             const struct touch *past, const struct touch *touch, uint64_t conflicting) {
    if (past->kind != TOUCH_READ && (past->kind != TOUCH_WRITE || are_comparable(past, touch)))
        note_conflict(&overwritten->writes, past, conflicting);
    if (past->kind == TOUCH_READ && is_fresh(recorder->order, past, touch->timestamp.wave)) {
        overwritten->loaded |= past->bytes & touch->bytes;
        overwritten->load_pc = past->pc;
    }
}

// If a write races with both a write and a load, the lost write is the more useful one to report.
static void prefer_lost_write(struct conflict *conflict, const struct overwritten *overwritten) {
    conflict->values_differ = overwritten->writes.bytes;
    conflict->was_loaded = conflict->bytes & overwritten->loaded;
    conflict->load_pc = overwritten->load_pc;
    if (overwritten->writes.bytes & overwritten->loaded ||
        (conflict->values_differ && conflict->other.kind != TOUCH_READ))
        conflict->other = overwritten->writes.other;
}

// A write supersedes all earlier entries, except those of other waves of its workgroup that wrote the same
// value. Threads can record two writes in the opposite order to the one in which they landed, so values are
// also compared by their hashes.
static void record_write(const struct recorder *recorder, struct line *line, const struct touch *touch,
                         uint64_t unchanged, struct conflict *conflict) {
    bool is_shared = false;
    struct overwritten overwritten;
    overwritten.writes.bytes = overwritten.loaded = overwritten.load_pc = 0;
    for (uint32_t *link = &line->first; *link;) {
        const struct touch *past = &recorder->history->touches[*link];
        uint64_t common = past->bytes & touch->bytes, same = 0;
        if (common && past->kind == TOUCH_WRITE)
            same = past->bytes == touch->bytes && touch->value_hash && past->value_hash == touch->value_hash
                       ? common
                       : common & unchanged;
        is_shared |= same == touch->bytes && past->is_shared;
        bool is_unordered = common && !is_ordered(recorder->order, touch->timestamp.wave, past->timestamp);
        if (common)
            note_overwritten(&overwritten, recorder, past, touch, is_unordered ? common & ~same : 0);
        if (is_unordered) {
            note_conflict(conflict, past, common & ~same);
            if (past->timestamp.group == touch->timestamp.group)
                common &= ~same;
            else
                is_shared |= same == common;
        }
        link = supersede(recorder, link, common);
    }
    if (conflict->bytes)
        prefer_lost_write(conflict, &overwritten);
    add_entry(recorder, line, touch, touch->bytes, is_shared);
}

// Counts, for each byte, up to three.
struct tally {
    uint64_t once, twice, thrice;
};

static void count(struct tally *tally, uint64_t bytes) {
    tally->thrice |= tally->twice & bytes;
    tally->twice |= tally->once & bytes;
    tally->once |= bytes;
}

// Any number of waves may read a byte or update it atomically, but only a few need recording. Two unordered
// accesses of one workgroup are enough for it, since none of its writes can be ordered after both. Three
// entries therefore span at least two workgroups, which is enough for the whole grid.
static void record_sharing(const struct recorder *recorder, struct line *line, const struct touch *touch,
                           struct conflict *conflict) {
    unsigned wave = touch->timestamp.wave;
    struct tally own_group = {0}, other_groups = {0};
    uint64_t own = 0, contested = 0;
    for (uint32_t *link = &line->first; *link;) {
        struct touch *past = &recorder->history->touches[*link];
        uint64_t common = past->bytes & touch->bytes;
        if (!common) {
            link = &past->next;
            continue;
        }
        // A read that is replayed from a log can be older than entries in the history.
        bool is_newer = past->timestamp.group == touch->timestamp.group &&
                        past->timestamp.group_time > touch->timestamp.group_time;
        bool is_after = !is_newer && is_ordered(recorder->order, wave, past->timestamp);
        if (races_with[touch->kind] >> past->kind & 1) {
            contested |= common;
            if (touch->kind != TOUCH_READ)
                note_conflict(conflict, past, is_after ? 0 : common);
            else if (is_after)
                own |= freshly_written(recorder->order, past, wave);
            else if (!past->is_shared)
                note_conflict(conflict, past, common & ~all_freshly_written(recorder, line, wave));
        } else if (past->kind == touch->kind && !is_after) {
            count(past->timestamp.group == touch->timestamp.group ? &own_group : &other_groups, common);
        }
        link = supersede(recorder, link, past->kind == touch->kind && is_after ? common : 0);
    }
    add_entry(recorder, line, touch, touch->bytes & ~(own | own_group.twice | other_groups.thrice), false);
    if (touch->kind != TOUCH_COMPARE_SWAP)
        set_redundant(line, touch->kind, touch->bytes,
                      (recorder->history->is_global ? other_groups.thrice : own_group.twice) & ~contested);
}

void record_touch(const struct recorder *recorder, struct line *line, const struct touch *touch,
                  uint64_t unchanged, struct conflict *conflict) {
    conflict->bytes = 0;
    conflict->values_differ = conflict->was_loaded = false;
    lock_line(recorder->history, line);
    for (unsigned kind = TOUCH_READ; kind <= TOUCH_ATOMIC; kind++)
        if (races_with[touch->kind] >> kind & 1)
            set_redundant(line, kind, touch->bytes, 0);
    if (touch->kind != TOUCH_READ)
        line->is_stale_in_scalar_cache = line->had_scalar_load;
    else if (touch->path == PATH_SCALAR)
        line->had_scalar_load = true;
    if (touch->kind == TOUCH_WRITE)
        record_write(recorder, line, touch, unchanged, conflict);
    else
        record_sharing(recorder, line, touch, conflict);
    unlock_line(line);
}

void acquire_stores(const struct recorder *recorder, struct line *line, const struct touch *touch) {
    const struct touch *touches = recorder->history->touches;
    lock_line(recorder->history, line);
    for (uint32_t entry = line->first; entry; entry = touches[entry].next) {
        const struct touch *past = &touches[entry];
        if (past->kind == TOUCH_WRITE && past->bytes & touch->bytes &&
            !is_ordered(recorder->order, touch->timestamp.wave, past->timestamp))
            acquire_store(recorder->order, touch->timestamp.wave, past->timestamp);
    }
    unlock_line(line);
}
