// The state of the race check.
#ifndef SIM_CHECK_RACE_RACE_H
#define SIM_CHECK_RACE_RACE_H

#include "sim/check/group_pool.h"
#include "sim/check/mention.h"
#include "sim/check/race/backlog.h"
#include "sim/check/race/fences.h"
#include "sim/check/race/history.h"
#include "sim/check/race/phases.h"
#include "sim/check/race/regions.h"
#include "sim/check/race/rules.h"

#include <pthread.h>

struct race_thread {
    // Odd from just before a store or atomic until it is recorded.
    alignas(64) _Atomic uint32_t store_sequence;
    alignas(64) bool holds_atomics_lock;
    struct entry_pool entry_pool;
    struct block_pool blocks;
    const struct region *last_region;
    struct phases phases;
    struct well_read well_read; // the latest such range
    struct purpose_cache purposes;
};

struct race_run {
    const struct dispatch *dispatch;
    const struct region *first_region; // of the address space
    struct launch_order order;
    struct launch_fences fences;
    struct history history;
    struct log_space log_space;
    struct group_pool groups;
    struct race_thread *threads;
    unsigned thread_count;
    pthread_mutex_t atomics_lock, regions_lock;
    atomic_bool has_reported_full;
    size_t size;                              // of this structure, with `regions`
    struct region_state *newest_region;       // the head of a list of those in use
    _Atomic(struct region_state *) regions[]; // by index in the address space; NULL until first accessed
};

struct race_group {
    struct race_run *run;
    struct race_thread *thread;
    unsigned thread_index;
    unsigned phase_uses; // a set of enum phase_use
    struct group_order order;
    struct group_fences fences;
    uint64_t lock_channels; // the words that it may hold as locks; a plain store unlocks them
    uint64_t barrier_pc;    // of the last barrier, or the entry point
    struct history lds;     // since the last barrier
    struct entry_pool lds_entry_pool;
    struct backlog backlog;
    struct own_lines own_lines;
    struct line lds_lines[]; // followed by the entries of `lds` and of the backlog
};

// Arrays of two are indexed by whether other workgroups can see the memory.
enum { IN_LDS, IN_GLOBAL };

// How the check classifies an instruction's accesses.
struct race_note {
    log_origin origin;
    bool is_plain_load, is_plain_store;    // in either memory
    uint8_t load_kinds[2], store_kinds[2]; // enum touch_kind
    bool is_returning_atomic;
    bool may_take_lock; // a swap or compare-and-swap that returns
    bool is_load, is_store, is_vector, is_vector_write;
    // Of an atomic read:
    bool spins,
        loop_invalidates; // it is in a polling loop, which may have an invalidation that is wide enough
    bool reads_flag, reads_data; // by the use of its value; neither if that is unclear
    uint8_t path;                // enum cache_path
    uint8_t cache_operation;     // enum cache_operation
    uint8_t wait_count;          // of an s_waitcnt
    uint8_t lane_size;
    uint32_t pc; // from the code's base
};

struct race {
    uint64_t lanes, address;
    // Only if there are lanes:
    struct touch own;
    struct conflict conflict;
    struct rule rule;
};

// Why a write's value may not reach an access on another compute unit.
enum fence_fault {
    FAULT_NONE,
    FAULT_WRITE_IN_FLIGHT,
    FAULT_NO_WRITE_BACK,
    FAULT_NARROW_WRITE_BACK,
    FAULT_WRITE_BACK_IN_FLIGHT,
    FAULT_NARROW_STORE,
    FAULT_SPLIT_WAIT,
    FAULT_NO_INVALIDATION,
    FAULT_NARROW_INVALIDATION,
    FAULT_SCALAR_CACHE,
    FAULT_NARROW_LOAD,
    FAULT_SPLIT_INVALIDATION,
    FIRST_READER_FAULT = FAULT_NO_INVALIDATION, // those before it are the writer's
};

struct broken_hand_over {
    enum fence_fault fault;
    struct rule rule;
    struct touch write;
    uint64_t address;
    uint32_t flag_pc; // the writer's
};

// The check's working state for one execution of an instruction.
struct visit {
    struct race_group *group;
    const struct race_note *note;
    struct touch touch; // the current touch; its timestamp and pc are the same for all
    bool has_waited;
    uint64_t acquired[2], released[2];
    struct race races[2];
    uint64_t words_start, words_end; // around the global words that it accesses atomically
    uint64_t broken_lanes;
    unsigned broken_halves;            // a bit for each of `broken` that is filled in
    struct broken_hand_over broken[2]; // the writer's half, and the reader's
};

static inline void note_words(struct visit *visit, uint64_t start, uint64_t end) {
    visit->words_start = min_u64(visit->words_start, start);
    visit->words_end = max_u64(visit->words_end, end);
}

// Whether the visit's touch of global memory can come after a write on another compute unit.
static inline bool may_take_hand_over(const struct visit *visit) {
    const struct race_group *group = visit->group;
    return visit->acquired[IN_GLOBAL] || has_remote(&group->order.waves[visit->touch.timestamp.wave]) ||
           group->run->fences.splits_workgroups;
}

static inline struct recorder recorder_for(struct race_group *group, bool is_global) {
    if (is_global)
        return (struct recorder){&group->run->history, &group->thread->entry_pool, &group->order};
    return (struct recorder){&group->lds, &group->lds_entry_pool, &group->order};
}

static inline bool loads_into_lds(const struct instruction *instruction) {
    return instruction->modifiers[MOD_LDS] ||
           isa_operation(instruction->opcode)->access.flags & ACCESS_TO_LDS;
}

// access.c

// Fills in the note, whose pc must be set.
void classify_accesses(const struct dispatch *dispatch, const struct instruction *instruction,
                       struct race_note *note);
// Records the accesses of an instruction, and reports those that race. Shortcuts have taken the first `done`
// of its wave accesses.
void check_accesses(struct race_group *group, const struct instruction_event *event, struct timestamp now,
                    size_t done);
// Notes that the visit's touch is an atomic or a poll on these channels.
void note_synchronisation(struct visit *visit, uint64_t channels, bool is_global);
// Notes that the visit's touch conflicts, in these lanes, in the line at `base`.
void note_race(struct visit *visit, uint64_t base, const struct conflict *conflict, uint64_t lanes,
               bool is_global);

// Pieces of messages: "load", and "workgroup (1,0,0), " unless that is the order's own.
const char *noun_for(const struct dispatch *dispatch, const struct touch *touch);
struct mention mention_other_group(const struct group_order *order, const struct dispatch *dispatch,
                                   struct timestamp other);

// hand_over.c

// Judges the visit's touch of the line at `base` against the writes there, before it is recorded. Returns the
// bytes whose value may not arrive.
uint64_t check_hand_overs(struct visit *visit, struct line *line, uint64_t base, const struct region *region);
void report_hand_overs(const struct visit *visit, const struct instruction_event *event);

// lanes.c

void visit_access_list(struct visit *visit, const struct instruction_event *event);

// shortcuts.c

// Each of these takes the accesses of an instruction. What no shortcut takes goes to check_accesses.
void follow_plain_lds_accesses(struct race_group *group, const struct instruction_event *event);
void follow_plain_global_access(struct race_group *group, const struct instruction_event *event);
void follow_other_accesses(struct race_group *group, const struct instruction_event *event);

// waves.c

// Returns false, having done nothing, if the accesses must be looked at one by one.
bool visit_wave_accesses(struct visit *visit, const struct wave_access *first, const struct wave_access *end);
// Records what is in the backlog, and closes it.
void flush_backlog(struct race_group *group);
// Records a region's log in the history.
void record_log(struct race_group *group, const struct region_state *region, const struct region_log *log);

// race.c

// Ends the announcement of a store, once it is recorded.
void finish_store(struct race_group *group);
// Waits until the stores that other threads have made are recorded, since the wave may have seen them.
void wait_for_stores(const struct race_group *group);

#endif
