#include "sim/check/race/backlog.h"

enum { ENTRIES_PER_WAVE = 128, PARTS = 64 };

static size_t capacity_for(const struct dispatch *dispatch) {
    return dispatch->lds_size ? (size_t)count_group_waves(&dispatch->geometry) * ENTRIES_PER_WAVE : 0;
}

size_t backlog_room(const struct dispatch *dispatch) {
    return capacity_for(dispatch) * sizeof(struct backlog_entry) + dispatch->lds_size * sizeof(uint16_t);
}

void backlog_start(struct backlog *backlog, const struct dispatch *dispatch, void *room) {
    backlog->entries = room;
    backlog->capacity = capacity_for(dispatch);
    backlog->last_users = (uint16_t *)(backlog->entries + backlog->capacity);
    backlog->lds_size = dispatch->lds_size;
    backlog->part_shift = 0;
    while ((uint32_t)PARTS << backlog->part_shift < dispatch->lds_size)
        backlog->part_shift++;
    backlog_reset(backlog);
}

static void clear(struct coarse_map *map) {
    FOR_EACH_LANE (wave, map->waves)
        map->by_wave[wave] = 0;
    map->by_any = map->by_several = map->waves = 0;
}

void backlog_reset(struct backlog *backlog) {
    clear(&backlog->read);
    clear(&backlog->updated);
    clear(&backlog->written);
    backlog->count = 0;
    backlog->is_open = true;
}

static uint64_t by_others(const struct coarse_map *map, unsigned wave) {
    return map->by_several | (map->by_any & ~map->by_wave[wave]);
}

static void mark(struct coarse_map *map, unsigned wave, uint64_t parts) {
    map->by_several |= by_others(map, wave) & parts;
    map->by_any |= parts;
    map->waves |= lane_bit(wave);
    map->by_wave[wave] |= parts;
}

static bool replace_user(uint16_t *last_user, uint16_t user) {
    bool was_the_same = *last_user == user;
    *last_user = user;
    return was_the_same;
}

// Drops the spans of lanes whose read or atomic the same wave repeats later. Entries must come newest first.
static void prune_lanes(struct backlog_entry *entry, uint16_t *last_users) {
    struct wave_access *access = &entry->access;
    uint16_t user = (uint16_t)(access->size << 8 | entry->kind << 4 | entry->timestamp.wave);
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

bool backlog_add(struct backlog *backlog, const struct wave_access *access, const struct touch *touch) {
    if (!backlog->is_open || (backlog->count == backlog->capacity && !prune_entries(backlog)))
        return false;
    unsigned last = (unsigned)((end_offset_of(access) - 1) >> backlog->part_shift),
             wave = touch->timestamp.wave;
    uint64_t parts = low_bits(last + 1) & ~low_bits(access->smallest >> backlog->part_shift);
    struct coarse_map *own = touch->kind == TOUCH_READ    ? &backlog->read
                             : touch->kind == TOUCH_WRITE ? &backlog->written
                                                          : &backlog->updated;
    uint64_t contested = by_others(&backlog->written, wave) |
                         (own != &backlog->read ? by_others(&backlog->read, wave) : 0) |
                         (own != &backlog->updated ? by_others(&backlog->updated, wave) : 0);
    if (parts & contested)
        return false;
    mark(own, wave, parts);
    struct backlog_entry *entry = &backlog->entries[backlog->count++];
    entry->timestamp = touch->timestamp;
    entry->pc = touch->pc;
    entry->kind = touch->kind;
    copy_spans(&entry->access, access); // old values matter only if another wave wrote there
    return true;
}
