#include "sim/exec/observe/plan.h"

#include <assert.h>

enum { BEFORE, AFTER, BEFORE_IN_BATCH, AFTER_IN_BATCH, LIST_COUNT };

static size_t note_offset(const struct observer_set *observers, size_t member) {
    size_t offset = 0;
    for (size_t i = 0; i < member; i++)
        offset += room_for(observers->members[i].observer->note_size);
    return offset;
}

void *note_in(const struct plan *plan, const struct observer_set *observers, size_t member) {
    return plan->notes + note_offset(observers, member);
}

static size_t room_in_list(const struct instruction_event *event, unsigned list) {
    bool is_used = list < BEFORE_IN_BATCH || may_have_batch_hooks(event->instruction);
    return 1 + (is_used ? dispatch_of(event->wave)->observers.count : 0);
}

static void ask_observers(struct plan *plan, const struct instruction_event *event,
                          struct planned_call *ends[LIST_COUNT]) {
    const struct observer_set *observers = &dispatch_of(event->wave)->observers;
    for (size_t i = 0; i < observers->count; i++) {
        const struct observer *observer = observers->members[i].observer;
        void *note = note_in(plan, observers, i);
        struct instruction_hooks hooks = {.before = observer->before, .after = observer->after};
        if (observer->describe)
            hooks = observer->describe(observers->members[i].run, event, note);
        instruction_hook *const by_list[] = {hooks.before, hooks.after, hooks.before_in_batch,
                                             hooks.after_in_batch};
        for (unsigned list = 0; list < LIST_COUNT; list++) {
            if (!by_list[list])
                continue;
            assert(room_in_list(event, list) > 1);
            *ends[list]++ = (struct planned_call){by_list[list], note, i};
            *(list < BEFORE_IN_BATCH ? &plan->members : &plan->members_in_batch) |= UINT64_C(1) << i;
        }
    }
}

struct plan *make_plan(struct plan *old, const struct instruction_event *event) {
    const struct observer_set *observers = &dispatch_of(event->wave)->observers;
    size_t ordinary = room_in_list(event, BEFORE), in_batch = room_in_list(event, BEFORE_IN_BATCH);
    size_t notes = sizeof(struct plan) + 2 * (ordinary + in_batch) * sizeof(struct planned_call);
    size_t size = notes + note_offset(observers, observers->count);
    bool fits = old && old->capacity >= size;
    struct plan *plan = fits ? old : code_cache_allocate(&event->wave->worker->code, size);
    if (!plan)
        return NULL;
    size_t capacity = fits ? old->capacity : size;
    memset(plan, 0, size);
    struct planned_call *first = plan->before;
    struct planned_call *lists[] = {first, first + ordinary, first + 2 * ordinary,
                                    first + 2 * ordinary + in_batch};
    *plan = (struct plan){observers->serial,       capacity,
                          (uint8_t *)plan + notes, lists[AFTER],
                          lists[BEFORE_IN_BATCH],  .after_in_batch = lists[AFTER_IN_BATCH]};
    ask_observers(plan, event, lists);
    return plan;
}
