// A shortcut for LDS. Between two barriers, waves mostly keep to their own parts of LDS, or only read it, or
// only update it atomically. While a coarse map shows this, their accesses just wait in a backlog, and the
// next barrier discards them. Otherwise the backlog is flushed into the history.
#ifndef SIM_CHECK_RACE_BACKLOG_H
#define SIM_CHECK_RACE_BACKLOG_H

#include "sim/check/race/history.h"
#include "sim/exec/memory/wave_access.h"

struct backlog_entry {
    struct timestamp timestamp;
    uint32_t pc;
    enum touch_kind kind;
    struct wave_access access;
};

// A bit for each 64th of LDS.
struct coarse_map {
    uint64_t by_wave[MAX_GROUP_WAVES];
    uint64_t by_any, by_several;
    uint64_t waves; // a bit for each wave that has marked any part
};

struct backlog {
    struct backlog_entry *entries;
    size_t count, capacity;
    uint16_t *last_users; // for each byte of LDS; used only while pruning
    uint32_t lds_size;
    unsigned part_shift;
    bool is_open; // nothing has been recorded or acquired since the last barrier
    struct coarse_map read, updated, written;
};

// Returns the size of the memory that backlog_start needs as `room`.
size_t backlog_room(const struct dispatch *dispatch);
void backlog_start(struct backlog *backlog, const struct dispatch *dispatch, void *room);
// Empties the backlog, and lets it take accesses again.
void backlog_reset(struct backlog *backlog);
// Adds an access, which must not acquire. Returns false if the backlog is closed or full, or if the access
// might conflict.
bool backlog_add(struct backlog *backlog, const struct wave_access *access, const struct touch *touch);

#endif
