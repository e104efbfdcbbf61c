// The choices in which the schedules differ. A random schedule draws only here, and nothing that an observer
// does changes what it draws, so a run repeats from its seed with any checks or a trace.
#ifndef SIM_EXEC_SCHEDULE_POLICY_H
#define SIM_EXEC_SCHEDULE_POLICY_H

#include "sim/exec/worker.h"
#include "sim/support/random.h"

// A round gives each resident workgroup a random place out of this many.
enum { ROUND_PLACES = 16 };

static inline bool is_in_order(const struct worker *worker) {
    return worker->dispatch->schedule.kind == GCNSIM_SCHEDULE_IN_ORDER;
}

static inline bool is_random(const struct worker *worker) {
    return worker->dispatch->schedule.kind == GCNSIM_SCHEDULE_RANDOM;
}

static inline unsigned draw_below(struct worker *worker, unsigned limit) {
    return (unsigned)(next_random(&worker->random) % limit);
}

// Each power of two up to `longest` is as likely as the next, so waves both keep close and overtake by far.
static inline uint64_t draw_length(struct worker *worker, uint64_t longest) {
    unsigned bits = draw_below(worker, 64 - (unsigned)__builtin_clzll(longest));
    return 1 + draw_below(worker, 1U << bits);
}

// How many instructions a wave runs before the next has its go.
static inline uint64_t slice_length(struct worker *worker, uint64_t longest) {
    return is_in_order(worker) ? longest : is_random(worker) ? draw_length(worker, longest) : 1;
}

// How many instructions each wave of a workgroup runs, on average, before the next workgroup has its turn.
static inline uint64_t turn_length(struct worker *worker, uint64_t longest) {
    return is_random(worker) ? draw_length(worker, longest) : longest;
}

static inline void order_waves(struct worker *worker, uint8_t order[MAX_GROUP_WAVES], unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        unsigned place = is_random(worker) ? draw_below(worker, i + 1) : i;
        order[i] = (uint8_t)i;
        order[i] = order[place];
        order[place] = (uint8_t)i;
    }
}

// After how many of its wave's instructions a load into LDS lands, unless a wait comes first.
static inline uint64_t lds_load_latency(struct worker *worker) {
    enum { LONGEST_LATENCY = 1024 };
    return is_random(worker) && draw_below(worker, 2) ? draw_length(worker, LONGEST_LATENCY) - 1 : UINT64_MAX;
}

#endif
