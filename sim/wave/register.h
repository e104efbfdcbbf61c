#ifndef SIM_WAVE_REGISTER_H
#define SIM_WAVE_REGISTER_H

#include "isa/target.h"

#include <gcnsim/register.h>

// Whether the target has the whole range, under one name.
bool register_exists(const struct isa_target *target, gcnsim_register reg);

#endif
