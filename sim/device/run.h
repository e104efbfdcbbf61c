// What kernels, shaders and bare waves have in common: setting a dispatch up, and running it.
#ifndef SIM_DEVICE_RUN_H
#define SIM_DEVICE_RUN_H

#include "sim/exec/dispatch.h"

// Loads the code object, and fills in what follows from it, from the simulator and from the options that
// concern the host: threads, step limit, SIMD level and progress. Everything else is zero.
gcnsim_status start_dispatch(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                             const gcnsim_launch_options *options, struct dispatch *dispatch,
                             gcnsim_error *error);

// Gives each work-item `size` bytes of scratch, or fails if hardware allows less.
gcnsim_status give_scratch(struct dispatch *dispatch, uint64_t size, gcnsim_error *error);

// Runs the dispatch with the simulator's observers, and fills in the simulator's report, which the caller has
// cleared. `finish` may be NULL; it can add to the report before the observers see it.
gcnsim_status run_dispatch(gcnsim_simulator *simulator, struct dispatch *dispatch,
                           gcnsim_status (*finish)(void *context, gcnsim_error *error), void *context,
                           gcnsim_error *error);

// Like gcnsim_resolve_geometry, for code that is no kernel. Only the limits on the block in `info` are used.
gcnsim_status resolve_geometry(const gcnsim_kernel_info *info, const gcnsim_launch_options *options,
                               gcnsim_geometry *geometry, gcnsim_error *error);

#endif
