#ifndef SIM_CHECK_DESCRIPTOR_H
#define SIM_CHECK_DESCRIPTOR_H

#include "sim/exec/dispatch.h"

#include <gcnsim/layout.h>

// Returns how many SGPRs hardware gives each wave, including those for VCC, XNACK_MASK and FLAT_SCRATCH.
unsigned allocated_sgprs(const struct isa_target *target, const gcnsim_layout *layout);

// Notes where the kernel's descriptor contradicts itself, its metadata or the launch.
void check_descriptor_fields(const struct dispatch *dispatch, const gcnsim_layout *layout);

#endif
