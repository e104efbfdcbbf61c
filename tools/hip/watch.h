// Runs a launch in the process's session, with the checks, trace and profile that `gcnsim exec` asks for.
#ifndef HIP_WATCH_H
#define HIP_WATCH_H

#include "hip/module.h"
#include "hip/queue/order.h"

// For the queue's thread. It gives up the lock while the kernel runs, and returns the ticks that the kernel
// has waited by the clock. The error of a kernel that fails waits for the next call that synchronises.
uint64_t run_launch(const struct work *work, const struct actor *actor);

// Closes a code object, now or at exit if a trace or a profile still needs it.
void retire_code_object(gcnsim_code_object *object);

#endif
