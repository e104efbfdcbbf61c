#ifndef SIM_CHECK_CHECKS_H
#define SIM_CHECK_CHECKS_H

#include <gcnsim/check.h>

// For the rules that the engine applies itself, with no observer.
bool check_is_on(const gcnsim_simulator *simulator, const char *name);

#endif
