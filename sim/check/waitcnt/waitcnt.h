// What the parts of the waitcnt check share: a model of a wave's counters.
#ifndef SIM_CHECK_WAITCNT_WAITCNT_H
#define SIM_CHECK_WAITCNT_WAITCNT_H

#include "isa/names.h"
#include "sim/exec/worker.h"

// Several kinds of operation share each counter, and overtake one another. So a count of N proves that an
// operation is done only if N later ones of its own queue were issued, and that queue keeps its order.
enum queue {
    QUEUE_VECTOR_MEMORY, // loads, stores, atomics and samples alike
    QUEUE_LDS,
    QUEUE_GDS,
    QUEUE_SCALAR_MEMORY,
    QUEUE_FLAT_LDS, // the lanes of a flat instruction that go to LDS
    // Operations in the queues from here on have yet to read their registers.
    QUEUE_COLOUR_EXPORT,
    QUEUE_POSITION_EXPORT,
    QUEUE_PARAMETER_EXPORT,
    QUEUE_GDS_DATA,
    QUEUE_STORE_DATA, // on gfx6
    QUEUE_COUNT,
    QUEUE_NONE = QUEUE_COUNT
};

static inline enum isa_counter counter_of(enum queue queue) {
    return queue == QUEUE_VECTOR_MEMORY  ? COUNTER_VM
           : queue < QUEUE_COLOUR_EXPORT ? COUNTER_LGKM
                                         : COUNTER_EXPORT;
}

static inline bool keeps_order(enum queue queue) {
    return queue != QUEUE_SCALAR_MEMORY && queue != QUEUE_FLAT_LDS;
}

// An operation's place in its queue, from 1.
struct ticket {
    uint64_t number;
    enum queue queue;
};

struct progress {
    uint64_t issued[QUEUE_COUNT];
    uint64_t done[QUEUE_COUNT];   // how many are certain to be complete
    uint64_t recent[QUEUE_COUNT]; // a bit for each recent entry to the queue's pipeline, set if it belongs to
                                  // this queue
};

static inline bool is_done(const struct progress *progress, struct ticket ticket) {
    return ticket.number <= progress->done[ticket.queue];
}

// The counts of an s_waitcnt.
struct wait {
    uint8_t counts[COUNTER_COUNT];
};

enum { NO_COUNT = UINT8_MAX };

static inline struct wait no_wait(void) {
    return (struct wait){{NO_COUNT, NO_COUNT, NO_COUNT}};
}

// counters.c

struct wait_text {
    char text[48];
};

struct wait decode_wait(const struct isa_target *target, uint32_t immediate);
struct wait_text print_wait(struct wait wait);
void apply_wait(struct progress *progress, struct wait wait);

// A full counter holds up the next instruction, so it never exceeds its count in `limits`.
struct ticket issue(struct progress *progress, enum queue queue, struct wait limits);
// A flat instruction also takes up the counter of the memory that it does not go to.
void pass_through(struct progress *progress, enum isa_counter counter, struct wait limits);

// Makes the wait just strict enough for the operation. Returns whether it had to change.
bool extend_wait(struct wait *wait, const struct progress *progress, struct ticket ticket);

static inline bool is_busy(const struct progress *progress, enum queue queue) {
    return progress->issued[queue] > progress->done[queue];
}

// operands.c

enum { LOW_HALF = 1, HIGH_HALF = 2, BOTH_HALVES = 3 };

// The part of some registers that an instruction uses.
struct footprint {
    uint64_t lanes;
    gcnsim_register reg;
    unsigned halves;
};

// Of the register at `index` of the event's reads or writes. In a proof the event has no wave, and an
// instruction that selects a lane may use any.
struct footprint read_footprint(const struct instruction_event *event, unsigned index);
struct footprint write_footprint(const struct dispatch *dispatch, const struct instruction_event *event,
                                 unsigned index);

// lds.c

struct barrier_visit {
    uint64_t pc, step;
};

// A wave's counters, now and when it last met a barrier.
struct wave_progress {
    struct progress now, at_barrier;
    struct barrier_visit reached, passed; // it may wait at the next barrier when the last one is reported
    uint64_t last_load_pc;                // of its last load into LDS
    uint64_t last_load_into_lds;          // its number in QUEUE_VECTOR_MEMORY
    uint64_t last_set_aside;              // likewise in QUEUE_LDS; 0 if all are recorded
    uint64_t first_set_aside;
};

// The last write and read of each dword of a workgroup's LDS.
struct lds_history {
    struct lds_dword *dwords;          // NULL if there is no LDS
    struct lds_instruction *set_aside; // a ring for each wave
    size_t count;
    bool is_cleared;
    bool crossed_barrier; // some accesses were still pending at the last barrier
    struct wave_progress waves[MAX_GROUP_WAVES];
};

// The bytes that a history needs beside its structure.
size_t lds_history_room(const struct dispatch *dispatch);
void lds_history_start(struct lds_history *history, const struct workgroup *group, void *room);
void lds_history_pass_barrier(struct lds_history *history, const struct workgroup *group);

// Checks the instruction's LDS accesses, and records them under its ticket.
void follow_lds_accesses(struct lds_history *history, const struct instruction_event *event,
                         struct ticket ticket);

#endif
