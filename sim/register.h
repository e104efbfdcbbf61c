#ifndef SIM_REGISTER_H
#define SIM_REGISTER_H

#include "isa/target.h"

#include <gcnsim/register.h>

// Whether the target has the whole range, under one name.
bool register_exists(const struct isa_target *target, gcnsim_register reg);
gcnsim_register_name register_name(const struct isa_target *target, gcnsim_register reg);
gcnsim_status find_register(const struct isa_target *target, const char *name, gcnsim_register *found,
                            gcnsim_error *error);

#endif
