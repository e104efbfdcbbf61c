// A plan lists the hooks to call for one instruction, with each observer's note on it.
#ifndef SIM_EXEC_OBSERVE_PLAN_H
#define SIM_EXEC_OBSERVE_PLAN_H

#include "sim/exec/worker.h"

struct planned_call {
    instruction_hook *hook; // NULL ends a list
    const void *note;
    size_t member; // the observer's index in the observer set
};

// Its memory belongs to the code cache. Its content is made anew for each run.
struct plan {
    uint64_t observers_serial;
    size_t capacity; // in bytes
    uint8_t *notes;
    const struct planned_call *after, *before_in_batch, *after_in_batch;
    uint64_t members, members_in_batch; // a bit for each observer that has hooks, and hooks for batches
    struct planned_call before[];       // followed by the other calls, and then by the notes
};

// Unrolling gives each hook its own call site, which the host's branch predictor can learn.
static inline __attribute__((always_inline)) void
make_calls(const struct planned_call *call, void *const *states, struct instruction_event *event) {
#pragma GCC unroll 4
    for (size_t i = 0; i < MAX_OBSERVERS; i++, call++) {
        if (!call->hook)
            return;
        event->note = call->note;
        if (states[call->member])
            call->hook(states[call->member], event);
    }
}

static inline bool may_have_batch_hooks(const struct instruction *instruction) {
    return may_access_memory(instruction) || instruction->opcode == OP_S_WAITCNT;
}

// Asks the observers about the event's instruction. Reuses the memory of `old`, which may be NULL. Returns
// NULL if memory runs out.
struct plan *make_plan(struct plan *old, const struct instruction_event *event);
void *note_in(const struct plan *plan, const struct observer_set *observers, size_t member);

// Returns NULL if memory runs out.
static inline struct plan *current_plan(struct stepped_instruction *stepped,
                                        const struct instruction_event *event,
                                        const struct observer_set *observers) {
    if (!stepped->plan || stepped->plan->observers_serial != observers->serial)
        stepped->plan = make_plan(stepped->plan, event);
    return stepped->plan;
}

// Rounds up the size of a note or a summary, so that the next one is aligned.
static inline size_t room_for(size_t size) {
    return round_up(size, alignof(uint64_t));
}

#endif
