// Calls each observer of a run.
#ifndef SIM_EXEC_OBSERVE_OBSERVER_SET_H
#define SIM_EXEC_OBSERVE_OBSERVER_SET_H

#include "sim/exec/worker.h"

// Calls start_run of each of `all`, and puts those that take part in the dispatch's observer set. After a
// failure the set is empty. `all` must stay valid until observers_end_run.
gcnsim_status observers_start_run(struct dispatch *dispatch, const struct observer *all, size_t count,
                                  gcnsim_error *error);
void observers_end_run(struct dispatch *dispatch, gcnsim_status status, const gcnsim_report *report);
// Ends the run for one member, before any workgroup has started. Later members move up.
void observers_leave_run(struct observer_set *observers, size_t member);

// Returns false if memory runs out. The caller must then not call observers_end_group.
bool observers_start_group(const struct observer_set *observers, struct workgroup *group);

// Runs `hook(state, argument)` of each observer that watches the workgroup.
#define NOTIFY_OBSERVERS(observers, group, hook, argument)                                   \
    for (size_t member = 0; (group)->is_observed && member < (observers)->count; member++)   \
        if ((group)->observer_states[member] && (observers)->members[member].observer->hook) \
    (observers)->members[member].observer->hook((group)->observer_states[member], argument)

void observers_end_group(const struct observer_set *observers, struct workgroup *group);

#endif
