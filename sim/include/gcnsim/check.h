// Checks for the bugs that hardware hides. What they find is in the report of each run.
#ifndef GCNSIM_CHECK_H
#define GCNSIM_CHECK_H

#include <gcnsim/simulator.h>

#ifdef __cplusplus
extern "C" {
#endif

// Turns on the listed checks for all later runs, and the others off. The list has names such as
// "waitcnt,race"; "all" stands for every check, and "" for none.
gcnsim_status gcnsim_set_checks(gcnsim_simulator *simulator, const char *list, gcnsim_error *error);

#ifdef __cplusplus
}
#endif

#endif
