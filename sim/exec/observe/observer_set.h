// Calls each observer of a run.
#ifndef SIM_EXEC_OBSERVE_OBSERVER_SET_H
#define SIM_EXEC_OBSERVE_OBSERVER_SET_H

#include "sim/exec/worker.h"

// Fills the dispatch's audience. After a failure nobody is left in it.
gcnsim_status observers_start_run(struct dispatch *dispatch, const struct observer *all, size_t count,
                                  gcnsim_error *error);
void observers_end_run(struct dispatch *dispatch, gcnsim_status status, const gcnsim_report *report);

// Returns false without memory, and the workgroup then needs no end.
bool observers_start_group(const struct observer_set *observers, struct workgroup *group);

// Runs `hook(state, argument)` of each observer that watches the workgroup.
#define NOTIFY_OBSERVERS(observers, group, hook, argument)                                   \
    for (size_t member = 0; (group)->is_observed && member < (observers)->count; member++)   \
        if ((group)->observer_states[member] && (observers)->members[member].observer->hook) \
    (observers)->members[member].observer->hook((group)->observer_states[member], argument)

void observers_end_group(const struct observer_set *observers, struct workgroup *group);

#endif
