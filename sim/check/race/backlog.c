#include "sim/check/race/backlog.h"

enum { ENTRIES_PER_WAVE = 128, PARTS = 64, DWORD = 4 };

// A byte of the fine map has a bit for each enum lds_use of its dword, and the wave that used it, or SEVERAL.
enum { USE_MASK = (1 << LDS_USE_COUNT) - 1, SEVERAL = 1 << LDS_USE_COUNT, WAVE_SHIFT = LDS_USE_COUNT + 1 };

static size_t fine_map_size(uint32_t lds_size) {
    return lds_size / DWORD + 1;
}

static size_t capacity_for(const struct dispatch *dispatch) {
    return dispatch->lds_size ? (size_t)count_group_waves(&dispatch->geometry) * ENTRIES_PER_WAVE : 0;
}

size_t backlog_room(const struct dispatch *dispatch) {
    return capacity_for(dispatch) * sizeof(struct backlog_entry) + dispatch->lds_size * sizeof(uint16_t) +
           fine_map_size(dispatch->lds_size);
}

void backlog_start(struct backlog *backlog, const struct dispatch *dispatch, void *room) {
    backlog->entries = room;
    backlog->capacity = capacity_for(dispatch);
    backlog->last_users = (uint16_t *)(backlog->entries + backlog->capacity);
    backlog->fine_map = (uint8_t *)(backlog->last_users + dispatch->lds_size);
    backlog->lds_size = dispatch->lds_size;
    backlog->part_shift = 0;
    while ((uint32_t)PARTS << backlog->part_shift < dispatch->lds_size)
        backlog->part_shift++;
    backlog_reset(backlog);
}

static inline enum lds_use use_of(enum touch_kind kind) {
    return kind == TOUCH_READ ? LDS_READ : kind == TOUCH_WRITE ? LDS_WRITE : LDS_UPDATE;
}

// Returns false if the access might conflict.
static inline __attribute__((always_inline)) bool
mark_coarsely(struct backlog *backlog, const struct wave_access *access, unsigned wave, enum lds_use use) {
    struct coarse_map *map = &backlog->coarse_map;
    uint64_t *own = map->by_wave[wave], by_others[LDS_USE_COUNT];
    if (!(map->waves & lane_bit(wave)))
        own[LDS_READ] = own[LDS_UPDATE] = own[LDS_WRITE] = 0;
    map->waves |= lane_bit(wave);
    unsigned first = access->smallest >> backlog->part_shift,
             last = (access->largest + access->size - 1) >> backlog->part_shift;
    uint64_t parts = (UINT64_C(2) << last) - (UINT64_C(1) << first), contested = 0;
#pragma GCC unroll 3
    for (enum lds_use other = 0; other < LDS_USE_COUNT; other++) {
        by_others[other] = map->by_several[other] | (map->by_any[other] & ~own[other]);
        contested |= other != use || use == LDS_WRITE ? by_others[other] : 0;
    }
    map->by_several[use] |= by_others[use] & parts;
    map->by_any[use] |= parts;
    own[use] |= parts;
    return !(parts & contested);
}

// Returns whether the use might conflict. `mark` has the use and the wave.
static inline bool mark_dword(uint8_t *dword, unsigned mark) {
    if (!*dword) {
        *dword = (uint8_t)mark;
        return false;
    }
    bool has_others = (*dword ^ mark) & ~USE_MASK;
    unsigned uses = (*dword | mark) & USE_MASK;
    *dword |= (uint8_t)(uses | (has_others ? SEVERAL : 0));
    return has_others && uses != 1 << LDS_READ && uses != 1 << LDS_UPDATE;
}

// Returns false if the access might conflict.
static bool mark_finely(uint8_t *map, const struct wave_access *access, unsigned wave, enum lds_use use) {
    unsigned mark = wave << WAVE_SHIFT | 1U << use;
    bool may_conflict = false;
    FOR_EACH_LANE (lane, span_starts(access)) {
        struct lane_span span = span_at(access, lane);
        for (size_t i = span.offset / DWORD; i <= (span.offset + span.size - 1) / DWORD; i++)
            may_conflict |= mark_dword(&map[i], mark);
    }
    return !may_conflict;
}

static bool use_fine_map(struct backlog *backlog, const struct wave_access *access, unsigned wave,
                         enum lds_use use) {
    if (!backlog->is_fine) {
        backlog->is_fine = true;
        memset(backlog->fine_map, 0, fine_map_size(backlog->lds_size));
        for (const struct backlog_entry *entry = backlog->entries; entry < backlog->entries + backlog->count;
             entry++)
            mark_finely(backlog->fine_map, &entry->access, entry->wave, use_of(entry->kind));
    }
    return mark_finely(backlog->fine_map, access, wave, use);
}

static bool replace_user(uint16_t *last_user, uint16_t user) {
    bool was_the_same = *last_user == user;
    *last_user = user;
    return was_the_same;
}

// Drops the spans of lanes whose read or atomic the same wave repeats later. Entries must come newest first.
static void prune_lanes(struct backlog_entry *entry, uint16_t *last_users) {
    struct wave_access *access = &entry->access;
    uint16_t user = (uint16_t)(access->size << 8 | entry->kind << 4 | entry->wave);
    uint64_t starts = span_starts(access),
             single_lanes = starts & ~((access->following | access->repeating) >> 1), pruned = 0;
    FOR_EACH_LANE (lane, single_lanes)
        pruned |= (uint64_t)replace_user(&last_users[access->offsets[lane]], user) << lane;
    FOR_EACH_LANE (lane, starts & ~single_lanes) {
        struct lane_span span = span_at(access, lane);
        bool is_repeated = true;
        for (uint32_t step = 0; step < span.size; step += access->size)
            is_repeated &= replace_user(&last_users[span.offset + step], user);
        pruned |= is_repeated ? low_bits(span.lane_count) << lane : 0;
    }
    access->lanes &= ~pruned;
    access->following &= ~pruned;
    access->repeating &= ~pruned;
}

// Drops repeated accesses, and returns whether that has freed enough room to go on.
static bool prune_entries(struct backlog *backlog) {
    memset(backlog->last_users, 0, backlog->lds_size * sizeof *backlog->last_users);
    for (size_t i = backlog->count; i--;)
        if (backlog->entries[i].kind != TOUCH_WRITE)
            prune_lanes(&backlog->entries[i], backlog->last_users);
    size_t kept = 0;
    for (size_t i = 0; i < backlog->count; i++)
        if (backlog->entries[i].access.lanes)
            backlog->entries[kept++] = backlog->entries[i];
    backlog->count = kept;
    return kept <= backlog->capacity / 4 * 3;
}

// Sets only the fields that pruning and flushing read.
static inline void append(struct backlog *backlog, const struct wave_access *access, unsigned wave,
                          enum touch_kind kind, uint32_t group_time, uint32_t pc) {
    struct backlog_entry *entry = &backlog->entries[backlog->count++];
    entry->group_time = group_time;
    entry->pc = pc;
    entry->wave = wave;
    entry->kind = kind;
    entry->access.size = access->size;
    entry->access.dword_stride = DWORD;
    entry->access.lanes = access->lanes;
    entry->access.following = access->following;
    entry->access.repeating = access->repeating;
    uint64_t starts = span_starts(access);
    if (starts & (starts - 1))
        memcpy(entry->access.offsets, access->offsets, sizeof access->offsets);
    else
        entry->access.offsets[first_lane(starts)] = access->offsets[first_lane(starts)];
}

static __attribute__((noinline)) bool add_slowly(struct backlog *backlog, const struct wave_access *access,
                                                 unsigned wave, enum touch_kind kind, uint32_t group_time,
                                                 uint32_t pc) {
    enum lds_use use = use_of(kind);
    backlog->is_open =
        backlog->is_open &&
        (backlog->count < backlog->capacity || (!backlog->is_fine && prune_entries(backlog))) &&
        ((!backlog->is_fine && mark_coarsely(backlog, access, wave, use)) ||
         use_fine_map(backlog, access, wave, use));
    if (backlog->is_open)
        append(backlog, access, wave, kind, group_time, pc);
    return backlog->is_open;
}

static inline bool mark_plain_access(struct backlog *backlog, const struct wave_access *access, unsigned wave,
                                     enum touch_kind kind) {
    return kind == TOUCH_READ ? mark_coarsely(backlog, access, wave, LDS_READ)
                              : kind == TOUCH_WRITE && mark_coarsely(backlog, access, wave, LDS_WRITE);
}

bool backlog_add(struct backlog *backlog, const struct wave_access *access, unsigned wave,
                 enum touch_kind kind, uint32_t group_time, uint32_t pc) {
    if (!backlog->is_open || backlog->is_fine || backlog->count == backlog->capacity ||
        !mark_plain_access(backlog, access, wave, kind))
        return add_slowly(backlog, access, wave, kind, group_time, pc);
    append(backlog, access, wave, kind, group_time, pc);
    return true;
}
