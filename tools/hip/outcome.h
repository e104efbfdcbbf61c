// Reports the outcome of a launch to the user and to `gcnsim exec`.
#ifndef HIP_OUTCOME_H
#define HIP_OUTCOME_H

#include "hip/module.h"

// Also sets the error that the next call to synchronise returns.
void report_outcome(const struct symbol *symbol, const gcnsim_launch_options *options, gcnsim_status status,
                    const gcnsim_report *report, const gcnsim_error *error);

#endif
