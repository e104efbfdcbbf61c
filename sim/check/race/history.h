// The history holds the accesses that a later one could still race with. Each 64-byte line of memory has a
// list of touches. A touch covers all contiguous bytes that one instruction accessed in the line, so a
// typical access by a wave needs only a few.
#ifndef SIM_CHECK_RACE_HISTORY_H
#define SIM_CHECK_RACE_HISTORY_H

#include "sim/check/race/caches.h"
#include "sim/check/race/order.h"

#include <sched.h>

enum { LINE_SIZE = 64 };

enum touch_kind {
    TOUCH_READ,
    TOUCH_ATOMIC,       // also a store that is marked as one
    TOUCH_COMPARE_SWAP, // does not race with reads, since its loop starts with a plain load
    TOUCH_WRITE,
    TOUCH_POLL, // an atomic or polling load, which never races and is not recorded
};

// What one instruction did to one line.
struct touch {
    uint64_t bytes; // a bit for each
    struct timestamp timestamp;
    uint32_t pc;         // from the code's base
    uint32_t value_hash; // of a write; 0 if unknown
    uint32_t next;       // in its list; 0 ends it
    uint8_t kind : 4;
    bool is_store : 1;        // and no read-modify-write, whatever its kind
    uint8_t path : 2;         // enum cache_path
    bool changes_nothing : 1; // a write that left all its bytes as they were
    int8_t first_byte;        // of `first_lane`, which may start in the line before
    uint8_t first_lane;
    uint8_t lane_size : 7; // LINE_SIZE if all the bytes are one lane's
    bool is_shared : 1;    // several workgroups have written this value
};

struct line {
    // For reads and for atomics: the bytes where another access of that kind can neither race nor add
    // anything.
    _Atomic uint64_t redundant[2];
    uint32_t first;
    atomic_bool is_locked;
    bool had_scalar_load, is_stale_in_scalar_cache; // the second if a write followed
};

struct history {
    struct touch *touches;
    uint32_t capacity;
    _Atomic uint32_t used;
    bool is_global;   // shared by workgroups
    bool needs_locks; // and by threads
    atomic_bool is_full;
};

// The free entries of a history that one thread owns, so that it can allocate without a lock.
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
    struct touch other; // one of the accesses that race, reduced to the bytes in common
    // For a write:
    bool values_differ; // its values are known to differ from those of `other`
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

// Whether the touch can be skipped, because it can neither race nor add to the history. A wave that has
// acquired never skips: it may be ordered after the recorded accesses, and must then replace them.
static inline bool is_redundant(const struct recorder *recorder, struct line *line,
                                const struct touch *touch) {
    const struct wave_order *wave = &recorder->order->waves[touch->timestamp.wave];
    return touch->kind <= TOUCH_ATOMIC &&
           !(touch->bytes & ~atomic_load_explicit(&line->redundant[touch->kind], memory_order_relaxed)) &&
           !(recorder->history->is_global ? has_remote(wave) : wave->has_acquired);
}

// Adds the touch to the line, and fills in `conflict`. `unchanged` has the bytes that a write left as they
// were.
void record_touch(const struct recorder *recorder, struct line *line, const struct touch *touch,
                  uint64_t unchanged, struct conflict *conflict);

// Orders the touching wave after the plain stores to these bytes, whose values it has seen.
void acquire_stores(const struct recorder *recorder, struct line *line, const struct touch *touch);

static inline unsigned lane_at(const struct touch *touch, unsigned byte) {
    return touch->first_lane + (unsigned)((int)byte - touch->first_byte) / touch->lane_size;
}

#endif
