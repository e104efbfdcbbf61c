#include "sim/exec/observe/plan.h"

static size_t note_offset(const struct observer_set *observers, size_t member) {
    size_t offset = sizeof(struct plan) + 2 * (observers->count + 1) * sizeof(struct planned_call);
    for (size_t i = 0; i < member; i++)
        offset += room_for(observers->members[i].observer->note_size);
    return offset;
}

void *note_in(struct plan *plan, const struct observer_set *observers, size_t member) {
    return (uint8_t *)plan + note_offset(observers, member);
}

static bool has_member(const struct planned_call *call, size_t member) {
    while (call->hook && call->member != member)
        call++;
    return call->hook;
}

bool plan_calls(const struct plan *plan, size_t member) {
    return has_member(plan->before, member) || has_member(plan->after, member);
}

struct plan *make_plan(struct plan *old, const struct instruction_event *event) {
    const struct observer_set *observers = &dispatch_of(event->wave)->observers;
    size_t size = note_offset(observers, observers->count);
    bool fits = old && old->capacity >= size;
    size = fits ? old->capacity : size;
    struct plan *plan = fits ? old : code_cache_allocate(&event->wave->worker->code, size);
    if (!plan)
        return NULL;
    memset(plan, 0, size);
    plan->observers_serial = observers->serial;
    plan->capacity = size;
    struct planned_call *before = plan->before, *after = before + observers->count + 1;
    plan->after = after;
    for (size_t i = 0; i < observers->count; i++) {
        const struct observer *observer = observers->members[i].observer;
        void *note = note_in(plan, observers, i);
        struct instruction_hooks hooks = {observer->before, observer->after};
        if (observer->describe)
            hooks = observer->describe(observers->members[i].run, event, note);
        if (hooks.before)
            *before++ = (struct planned_call){hooks.before, note, i};
        if (hooks.after)
            *after++ = (struct planned_call){hooks.after, note, i};
    }
    return plan;
}
