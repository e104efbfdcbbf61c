// The process's session, which runs kernels with the checks, trace and profile that `gcnsim exec` asks for.
#ifndef HIP_WATCH_H
#define HIP_WATCH_H

#include "hip/module.h"

// A kernel that fails has still been launched: its error waits for the next call that synchronises.
hipError_t run_watched(const struct symbol *symbol, const gcnsim_launch_options *options);

// Closes a code object, now or at exit if a trace or a profile still needs it.
void retire_code_object(gcnsim_code_object *object);

#endif
