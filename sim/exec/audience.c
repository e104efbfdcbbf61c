#include "sim/exec/audience.h"

gcnsim_status audience_start_run(struct dispatch *dispatch, const struct observer *observers, size_t count,
                                 gcnsim_error *error) {
    struct audience *audience = &dispatch->audience;
    audience->count = 0;
    audience->takes_wave_accesses = audience->takes_stretches = true;
    audience->serial = max_u64(audience->serial, dispatch->memory->launch) + 1;
    for (const struct observer *observer = observers; observer < observers + count; observer++) {
        void *run = observer->context;
        gcnsim_status status =
            observer->start_run ? observer->start_run(observer->context, dispatch, &run, error) : GCNSIM_OK;
        if (status) {
            audience_end_run(dispatch, status, &(gcnsim_report)EMPTY_REPORT);
            return status;
        }
        if (!run)
            continue;
        audience->members[audience->count].observer = observer;
        audience->members[audience->count++].run = run;
        audience->takes_wave_accesses &= observer->takes_wave_accesses;
        audience->takes_stretches &= !observer->before && !observer->after;
        if (observer->needs_one_thread)
            dispatch->threads = 1;
    }
    return GCNSIM_OK;
}

void audience_end_run(struct dispatch *dispatch, gcnsim_status status, const gcnsim_report *report) {
    struct audience *audience = &dispatch->audience;
    for (size_t i = 0; i < audience->count; i++)
        if (audience->members[i].observer->end_run)
            audience->members[i].observer->end_run(audience->members[i].run, status, report);
    audience->count = 0;
}

bool audience_start_group(const struct audience *audience, struct workgroup *group) {
    group->is_observed = false;
    memset((void *)group->observer_states, 0, audience->count * sizeof *group->observer_states);
    for (size_t i = 0; i < audience->count; i++) {
        const struct observer *observer = audience->members[i].observer;
        void *state = audience->members[i].run;
        if (observer->start_group && !observer->start_group(audience->members[i].run, group, &state)) {
            audience_end_group(audience, group);
            return false;
        }
        group->observer_states[i] = state;
        group->is_observed |= state != NULL;
    }
    return true;
}

void audience_end_group(const struct audience *audience, struct workgroup *group) {
    TELL_AUDIENCE(audience, group, end_group, group);
    group->is_observed = false;
}
