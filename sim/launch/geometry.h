#ifndef SIM_LAUNCH_GEOMETRY_H
#define SIM_LAUNCH_GEOMETRY_H

#include <gcnsim/launch.h>

// gcnsim_resolve_geometry, for code of which only the limits on its block are known.
gcnsim_status resolve_geometry(const gcnsim_kernel_info *info, const gcnsim_launch_options *options,
                               gcnsim_geometry *geometry, gcnsim_error *error);

#endif
