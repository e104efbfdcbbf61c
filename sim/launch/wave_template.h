// The registers that waves start with.
#ifndef SIM_LAUNCH_WAVE_TEMPLATE_H
#define SIM_LAUNCH_WAVE_TEMPLATE_H

#include "sim/exec/dispatch.h"
#include "sim/launch/layout.h"
#include "sim/launch/segments.h"

// Fills the registers that the layout names with the launch's values.
struct wave_template wave_template_for(const struct launch_plan *plan, const struct launch_layout *layout,
                                       const struct segments *segments);

// Gives a wave that has every register. All are zero, except M0 and FLAT_SCRATCH.
struct wave_template bare_wave_template(const struct isa_target *target, uint32_t scratch_size);

#endif
