// What an instruction's accesses would cost hardware, by a simple model.
#ifndef SIM_PROFILE_ACCESS_COSTS_H
#define SIM_PROFILE_ACCESS_COSTS_H

#include "sim/exec/observe/observer.h"

#include <gcnsim/profile.h>

void count_accesses(const struct instruction_event *event, gcnsim_counts *counts);

#endif
