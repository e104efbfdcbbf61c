// The accesses that a later one could still race with. Each line of 64 bytes has a list, and an entry stands
// for all the bytes that one instruction touched side by side, so a wave's usual access takes few.
#ifndef SIM_CHECK_RACE_HISTORY_H
#define SIM_CHECK_RACE_HISTORY_H

#include "sim/check/race/order.h"

#include <sched.h>

enum { LINE_SIZE = 64 };

enum touch_kind {
    TOUCH_READ,
    TOUCH_ATOMIC,       // also a store that is marked as one
    TOUCH_COMPARE_SWAP, // apart, since its loop starts with a plain load
    TOUCH_WRITE,
    TOUCH_POLL, // an atomic load, or what serves as one. It races with nothing, and is not recorded
};

// What one instruction did to one line.
struct touch {
    uint64_t bytes; // a bit for each
    struct timestamp timestamp;
    uint32_t pc;         // from the code's base
    uint32_t value_hash; // of a write; 0 if unknown
    uint32_t next;       // in its list; 0 ends it
    uint8_t kind : 7;
    bool changes_nothing : 1; // a write that left all its bytes as they were
    int8_t first_byte;        // of `first_lane`, which may start in the line before
    uint8_t first_lane;
    uint8_t lane_size : 7; // LINE_SIZE if all the bytes are one lane's
    bool is_shared : 1;    // several workgroups have written this value
};

struct line {
    // For reads and for atomics: the bytes for which another can neither race nor add to what is known.
    _Atomic uint64_t redundant[2];
    uint32_t first;
    atomic_bool is_locked;
};

struct history {
    struct touch *touches;
    uint32_t capacity;
    _Atomic uint32_t used;
    bool is_global;   // shared by workgroups
    bool needs_locks; // and by threads
    atomic_bool is_full;
};

// The entries of a history that one thread may use.
struct entry_pool {
    uint32_t free, next, end;
};

struct recorder {
    struct history *history;
    struct entry_pool *entry_pool;
    struct group_order *order;
};

struct conflict {
    uint64_t bytes;     // that race with any access; 0 if none do
    struct touch other; // one of them, cut down to the bytes in common
    // For a write:
    bool values_differ; // from those of `other`, for certain
    bool was_loaded;    // its wave had loaded some of the bytes, at `load_pc`
    uint32_t load_pc;
};

static inline void spin_lock(atomic_bool *is_locked, bool is_needed) {
    while (is_needed && atomic_exchange_explicit(is_locked, true, memory_order_acquire))
        sched_yield();
}

static inline void spin_unlock(atomic_bool *is_locked) {
    atomic_store_explicit(is_locked, false, memory_order_release);
}

// Whether the touch can neither race nor add to what is known. A wave that has acquired may come after those
// that stand for the rest, and must then replace them.
static inline bool is_redundant(const struct recorder *recorder, struct line *line,
                                const struct touch *touch) {
    const struct wave_order *wave = &recorder->order->waves[touch->timestamp.wave];
    return touch->kind <= TOUCH_ATOMIC &&
           !(touch->bytes & ~atomic_load_explicit(&line->redundant[touch->kind], memory_order_relaxed)) &&
           !(recorder->history->is_global ? wave->remote_channels != 0 : wave->has_acquired);
}

// `unchanged` has the bytes that a write left as they were.
void record_touch(const struct recorder *recorder, struct line *line, const struct touch *touch,
                  uint64_t unchanged, struct conflict *conflict);

// The touching wave has seen what plain stores left in these bytes.
void acquire_stores(const struct recorder *recorder, struct line *line, const struct touch *touch);

static inline unsigned lane_at(const struct touch *touch, unsigned byte) {
    return touch->first_lane + (unsigned)((int)byte - touch->first_byte) / touch->lane_size;
}

#endif
