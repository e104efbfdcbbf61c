// Defaults for arguments that were not given, chosen so that most kernels run and show something.
#ifndef HOST_ARGUMENTS_DEFAULTS_H
#define HOST_ARGUMENTS_DEFAULTS_H

#include "host/arguments/argument_list.h"

gcnsim_status assume_defaults(struct argument_list *list, const gcnsim_launch_options *options,
                              gcnsim_error *error);

// Sets the size to one workgroup, for a user who gave none.
void assume_one_workgroup(const gcnsim_kernel_info *kernel, gcnsim_launch_options *options);

// Such as "16,16".
struct label sizes_text(const uint32_t sizes[3], unsigned dimensions);

// The block that a launch will choose by itself. Empty if the user or the kernel decides it, or if it is
// simply the whole grid that the user gave.
struct label assumed_block(const gcnsim_kernel *kernel, const gcnsim_launch_options *options);

#endif
