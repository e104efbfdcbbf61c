// Tells the user and `gcnsim exec` what came of a launch.
#ifndef HIP_OUTCOME_H
#define HIP_OUTCOME_H

#include "hip/module.h"

// Returns what the launching call is to return.
hipError_t tell_outcome(const struct symbol *symbol, const gcnsim_launch_options *options,
                        gcnsim_status status, const gcnsim_report *report, const gcnsim_error *error);

void forget_findings(const gcnsim_code_object *object);

#endif
