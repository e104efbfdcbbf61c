// Which hooks of a run's observers an instruction gets, and their notes on it.
#ifndef SIM_EXEC_OBSERVE_PLAN_H
#define SIM_EXEC_OBSERVE_PLAN_H

#include "sim/exec/worker.h"

struct planned_call {
    instruction_hook *hook; // NULL ends a list
    const void *note;
    size_t member; // of the audience
};

// It lasts as long as its translation, and is made anew for each run.
struct plan {
    uint64_t observers_serial;
    size_t capacity; // in bytes
    const struct planned_call *after;
    struct planned_call before[]; // then those after, and then the notes
};

// Asks the observers about the event's instruction. Reuses the room of `old`, which may be NULL. Returns NULL
// without memory.
struct plan *make_plan(struct plan *old, const struct instruction_event *event);
void *note_in(struct plan *plan, const struct observer_set *observers, size_t member);
bool plan_calls(const struct plan *plan, size_t member);

// Returns NULL without memory.
static inline struct plan *current_plan(struct stepped_instruction *stepped,
                                        const struct instruction_event *event,
                                        const struct observer_set *observers) {
    if (!stepped->plan || stepped->plan->observers_serial != observers->serial)
        stepped->plan = make_plan(stepped->plan, event);
    return stepped->plan;
}

// For a note or a summary.
static inline size_t room_for(size_t size) {
    return round_up(size, alignof(uint64_t));
}

#endif
