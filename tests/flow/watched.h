// Tells which checks have watched a run, because they had no proof.
#ifndef TESTS_FLOW_WATCHED_H
#define TESTS_FLOW_WATCHED_H

#include "sim/check/checks.h"
#include "sim/device/simulator.h"
#include "sim/exec/dispatch.h"

#define PROVING_CHECKS "waitcnt,hazard,descriptor"

enum { WAITCNT = 1, HAZARD = 2, DESCRIPTOR = 4, ALL_THREE = 7 };

static inline unsigned watching_checks(const struct observer_set *observers) {
    const struct observer *const checks[] = {&waitcnt_check, &hazard_check, &descriptor_check};
    unsigned watching = 0;
    for (size_t member = 0; member < observers->count; member++)
        for (size_t i = 0; i < COUNT_OF(checks); i++)
            watching |= (unsigned)(observers->members[member].observer->describe == checks[i]->describe) << i;
    return watching;
}

struct tracker {
    const struct dispatch *dispatch;
    unsigned watching; // in the last run
};

static inline gcnsim_status keep_dispatch(void *context, const struct dispatch *dispatch, void **run,
                                          gcnsim_error *error) {
    (void)run, (void)error;
    ((struct tracker *)context)->dispatch = dispatch;
    return GCNSIM_OK;
}

static inline bool note_watching_checks(void *run, const struct workgroup *group, void **state) {
    (void)group;
    struct tracker *tracker = run;
    tracker->watching = watching_checks(&tracker->dispatch->observers);
    *state = NULL;
    return true;
}

static inline gcnsim_status add_tracker(gcnsim_simulator *simulator, struct tracker *tracker) {
    const struct observer observer = {.start_run = keep_dispatch,
                                      .start_group = note_watching_checks,
                                      .needs_one_thread = true,
                                      .takes_wave_accesses = true,
                                      .context = tracker};
    return simulator_add_observer(simulator, &observer, NULL);
}

#endif
