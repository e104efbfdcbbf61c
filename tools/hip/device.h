// The device that programs are told of. Its sizes are those of a mid-sized card, for every target.
#ifndef HIP_DEVICE_H
#define HIP_DEVICE_H

#include "hip/runtime.h"

#include <gcnsim/register.h>

enum { COMPUTE_UNITS = 64, MAX_BLOCK_SIZE = 1024 };

gcnsim_target_info device_info(void);

// The version of gfx90a is 9.0.10.
struct device_version {
    int major, minor, stepping;
};
struct device_version device_version(void);

#endif
