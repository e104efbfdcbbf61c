#include "sim/check/common_hooks.h"

#include <stdlib.h>

void free_run_state(void *run, gcnsim_status status, const gcnsim_report *report) {
    (void)status, (void)report;
    free(run);
}

void free_group_state(void *state, const struct workgroup *group) {
    (void)group;
    free(state);
}
