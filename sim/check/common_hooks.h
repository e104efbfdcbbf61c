// Hooks for a check whose state, for a run or a workgroup, is one allocation.
#ifndef SIM_CHECK_COMMON_HOOKS_H
#define SIM_CHECK_COMMON_HOOKS_H

#include "sim/exec/worker.h"

void free_run_state(void *run, gcnsim_status status, const gcnsim_report *report);
void free_group_state(void *state, const struct workgroup *group);

#endif
