// Records which inputs a shader was given, and words the advice for one that it lacks. The uninit check finds
// the uses of missing inputs.
#ifndef SIM_GRAPHICS_MISSING_INPUTS_H
#define SIM_GRAPHICS_MISSING_INPUTS_H

#include "sim/graphics/shader_run.h"

// Fills in the stage's `given_sgprs` and `given_vgprs`, once the user data has been placed.
void record_given_registers(struct shader_run *run);

struct missing_input {
    char name[48], advice[144];
};

// `stage` is that of a shader_run.
struct missing_input describe_missing_sgpr(const struct stage *stage, unsigned sgpr);
struct missing_input describe_missing_vgpr(const struct stage *stage, gcnsim_register reg);
struct missing_input describe_missing_attribute(unsigned attribute, unsigned channel);
// `entry` is a number from table_entry_at.
struct missing_input describe_missing_entry(const struct stage *stage, uint32_t entry);

#endif
