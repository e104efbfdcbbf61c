// Stand-ins for arguments that were not given, chosen so that most kernels run and show something.
#ifndef COMMON_DEFAULTS_H
#define COMMON_DEFAULTS_H

#include "common/argument_list.h"

gcnsim_status assume_defaults(struct argument_list *list, const gcnsim_launch_options *options,
                              gcnsim_error *error);

// Sets the size to one workgroup, for a user who gave none.
void assume_one_workgroup(const gcnsim_kernel_info *kernel, gcnsim_launch_options *options);

#endif
