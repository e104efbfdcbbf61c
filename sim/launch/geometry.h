#ifndef SIM_LAUNCH_GEOMETRY_H
#define SIM_LAUNCH_GEOMETRY_H

#include <gcnsim/launch.h>

// Like gcnsim_resolve_geometry, for code that is no kernel. Only the limits on the block in `info` are used.
gcnsim_status resolve_geometry(const gcnsim_kernel_info *info, const gcnsim_launch_options *options,
                               gcnsim_geometry *geometry, gcnsim_error *error);

#endif
