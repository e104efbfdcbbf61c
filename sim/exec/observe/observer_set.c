#include "sim/exec/observe/observer_set.h"

#include <stdlib.h>

static void find_common_abilities(struct observer_set *observers) {
    observers->takes_wave_accesses = observers->takes_batches = true;
    for (size_t i = 0; i < observers->count; i++) {
        const struct observer *observer = observers->members[i].observer;
        observers->takes_wave_accesses &= observer->takes_wave_accesses;
        observers->takes_batches &= !observer->before && !observer->after;
    }
}

gcnsim_status observers_start_run(struct dispatch *dispatch, const struct observer *all, size_t count,
                                  gcnsim_error *error) {
    struct observer_set *observers = &dispatch->observers;
    observers->count = 0;
    observers->serial = max_u64(observers->serial, dispatch->memory->launch) + 1;
    for (const struct observer *observer = all; observer < all + count; observer++) {
        void *run = observer->context;
        gcnsim_status status =
            observer->start_run ? observer->start_run(observer->context, dispatch, &run, error) : GCNSIM_OK;
        if (status) {
            observers_end_run(dispatch, status, &(gcnsim_report)EMPTY_REPORT);
            return status;
        }
        if (!run)
            continue;
        observers->members[observers->count].observer = observer;
        observers->members[observers->count++].run = run;
        if (observer->needs_one_thread)
            dispatch->threads = 1;
    }
    find_common_abilities(observers);
    return GCNSIM_OK;
}

void observers_leave_run(struct observer_set *observers, size_t member) {
    const struct observer *observer = observers->members[member].observer;
    if (observer->end_run)
        observer->end_run(observers->members[member].run, GCNSIM_OK, &(gcnsim_report)EMPTY_REPORT);
    for (observers->count--; member < observers->count; member++)
        observers->members[member] = observers->members[member + 1];
    find_common_abilities(observers);
}

void observers_end_run(struct dispatch *dispatch, gcnsim_status status, const gcnsim_report *report) {
    struct observer_set *observers = &dispatch->observers;
    for (size_t i = 0; i < observers->count; i++)
        if (observers->members[i].observer->end_run)
            observers->members[i].observer->end_run(observers->members[i].run, status, report);
    observers->count = 0;
}

bool observers_start_group(const struct observer_set *observers, struct workgroup *group) {
    group->is_observed = false;
    memset((void *)group->observer_states, 0, observers->count * sizeof *group->observer_states);
    for (size_t i = 0; i < observers->count; i++) {
        const struct observer *observer = observers->members[i].observer;
        void *state = observers->members[i].run;
        if (observer->start_group && !observer->start_group(observers->members[i].run, group, &state)) {
            observers_end_group(observers, group);
            return false;
        }
        group->observer_states[i] = state;
        group->is_observed |= state != NULL;
    }
    return true;
}

void observers_end_group(const struct observer_set *observers, struct workgroup *group) {
    NOTIFY_OBSERVERS(observers, group, end_group, group);
    group->is_observed = false;
}

void free_run_state(void *run, gcnsim_status status, const gcnsim_report *report) {
    (void)status, (void)report;
    free(run);
}

void free_group_state(void *state, const struct workgroup *group) {
    (void)group;
    free(state);
}
