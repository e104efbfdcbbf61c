// The device that programs are told of. Its sizes are those of a mid-sized card, for every target.
#ifndef HIP_DEVICE_H
#define HIP_DEVICE_H

#include "hip/runtime.h"

#include <gcnsim/register.h>

enum {
    COMPUTE_UNITS = 64,
    MAX_BLOCK_SIZE = 1024,
    MAX_GRID_SIDE = 65536
}; // the last is for y and z, from ROCm 6
enum { CLOCK_KHZ = 1000000 }; // of both clocks
enum {
    MAX_TEXTURE_SIDE = 16384,
    MAX_TEXTURE_LAYERS = 8192,
    MAX_LINEAR_TEXELS = 1 << 27,
    TEXTURE_ALIGNMENT = 256
};

gcnsim_target_info device_info(void);
bool device_has_images(void);

// How many blocks fit on a compute unit, by HIP's reckoning.
int blocks_per_unit(const gcnsim_kernel *kernel, int block_size, size_t dynamic_lds_size);

// The version of gfx90a is 9.0.10.
struct device_version {
    int major, minor, stepping;
};
struct device_version device_version(void);

#endif
