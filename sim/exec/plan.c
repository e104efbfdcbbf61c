#include "sim/exec/plan.h"

static size_t room_for(size_t note_size) {
    return round_up(note_size, alignof(uint64_t));
}

struct plan *make_plan(struct plan *old, const struct instruction_event *event) {
    const struct audience *audience = &dispatch_of(event->wave)->audience;
    size_t notes_at = sizeof *old + 2 * (audience->count + 1) * sizeof *old->before, size = notes_at;
    for (size_t i = 0; i < audience->count; i++)
        size += room_for(audience->members[i].observer->note_size);
    bool fits = old && old->capacity >= size;
    size = fits ? old->capacity : size;
    struct plan *plan = fits ? old : code_cache_allocate(&event->wave->worker->code, size);
    if (!plan)
        return NULL;
    memset(plan, 0, size);
    plan->audience_serial = audience->serial;
    plan->capacity = size;
    struct planned_call *before = plan->before, *after = before + audience->count + 1;
    plan->after = after;
    uint8_t *note = (uint8_t *)plan + notes_at;
    for (size_t i = 0; i < audience->count; i++) {
        const struct observer *observer = audience->members[i].observer;
        struct instruction_hooks hooks = {observer->before, observer->after};
        if (observer->describe)
            hooks = observer->describe(audience->members[i].run, event, note);
        if (hooks.before)
            *before++ = (struct planned_call){hooks.before, note, i};
        if (hooks.after)
            *after++ = (struct planned_call){hooks.after, note, i};
        note += room_for(observer->note_size);
    }
    return plan;
}
