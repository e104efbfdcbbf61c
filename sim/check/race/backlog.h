// A shortcut for LDS. Between two barriers, waves mostly keep to their own parts of LDS, or only read it, or
// only update it atomically. While a map shows this, their accesses just wait in a backlog, and the next
// barrier discards them. Otherwise the backlog is flushed into the history.
//
// A coarse map takes the whole range of each access at once. When ranges overlap, as those of the columns of
// a tile do, a fine map of dwords takes over until the next barrier.
#ifndef SIM_CHECK_RACE_BACKLOG_H
#define SIM_CHECK_RACE_BACKLOG_H

#include "sim/check/race/history.h"
#include "sim/exec/memory/wave_access.h"

// The offsets are valid only where a span starts. Old values are left out, since they matter only if another
// wave wrote there.
struct backlog_entry {
    uint32_t group_time, pc;
    unsigned wave;
    enum touch_kind kind;
    struct wave_access access;
};

enum lds_use { LDS_READ, LDS_UPDATE, LDS_WRITE, LDS_USE_COUNT };

// For each use, a bit for each 64th of LDS.
struct coarse_map {
    uint64_t by_any[LDS_USE_COUNT], by_several[LDS_USE_COUNT];
    uint64_t waves; // a bit for each wave whose row is valid
    uint64_t by_wave[MAX_GROUP_WAVES][LDS_USE_COUNT];
};

struct backlog {
    struct backlog_entry *entries;
    size_t count, capacity;
    uint16_t *last_users; // for each byte of LDS; used only while pruning
    uint32_t lds_size;
    unsigned part_shift;
    bool is_open;      // nothing has been recorded or acquired since the last barrier
    bool is_fine;      // the fine map is in use
    uint8_t *fine_map; // for each dword of LDS
    struct coarse_map coarse_map;
};

// Returns the size of the memory that backlog_start needs as `room`.
size_t backlog_room(const struct dispatch *dispatch);
void backlog_start(struct backlog *backlog, const struct dispatch *dispatch, void *room);

// Empties the backlog, and lets it take accesses again.
static inline void backlog_reset(struct backlog *backlog) {
    memset(&backlog->coarse_map, 0, offsetof(struct coarse_map, by_wave));
    backlog->count = 0;
    backlog->is_open = true;
    backlog->is_fine = false;
}

// Adds an access, which must not acquire. Returns false if the backlog is closed. It closes when it is full,
// or if the access might conflict.
bool backlog_add(struct backlog *backlog, const struct wave_access *access, unsigned wave,
                 enum touch_kind kind, uint32_t group_time, uint32_t pc);

#endif
