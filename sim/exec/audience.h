// Calls each observer of a run.
#ifndef SIM_EXEC_AUDIENCE_H
#define SIM_EXEC_AUDIENCE_H

#include "sim/exec/worker.h"

// Fills the dispatch's audience. After a failure nobody is left in it.
gcnsim_status audience_start_run(struct dispatch *dispatch, const struct observer *observers, size_t count,
                                 gcnsim_error *error);
void audience_end_run(struct dispatch *dispatch, gcnsim_status status, const gcnsim_report *report);

// Returns false without memory, and the workgroup then needs no end.
bool audience_start_group(const struct audience *audience, struct workgroup *group);

// Runs `hook(state, argument)` of each observer that watches the workgroup.
#define TELL_AUDIENCE(audience, group, hook, argument)                                      \
    for (size_t member = 0; (group)->is_observed && member < (audience)->count; member++)   \
        if ((group)->observer_states[member] && (audience)->members[member].observer->hook) \
    (audience)->members[member].observer->hook((group)->observer_states[member], argument)

void audience_end_group(const struct audience *audience, struct workgroup *group);

#endif
