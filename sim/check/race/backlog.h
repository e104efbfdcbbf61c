// Between two barriers, waves mostly keep to their own parts of LDS, or only read it, or only update it
// atomically. As long as a coarse map shows that, their accesses are merely kept, and the next barrier drops
// them unseen.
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
    uint64_t waves; // a bit for each that has marked any
};

struct backlog {
    struct backlog_entry *entries;
    size_t count, capacity;
    uint16_t *last_users; // for each byte of LDS, while entries are shed
    uint32_t lds_size;
    unsigned part_shift;
    bool is_open; // nothing has been recorded or acquired since the last barrier
    struct coarse_map read, updated, written;
};

// The bytes that the entries need.
size_t backlog_room(const struct dispatch *dispatch);
void backlog_start(struct backlog *backlog, const struct dispatch *dispatch, void *room);
// Empties and opens it.
void backlog_reset(struct backlog *backlog);
// Takes an access that acquires nothing, unless it is closed or full or the access might conflict.
bool backlog_add(struct backlog *backlog, const struct wave_access *access, const struct touch *touch);

#endif
