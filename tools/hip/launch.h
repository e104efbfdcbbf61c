#ifndef HIP_LAUNCH_H
#define HIP_LAUNCH_H

#include "hip/module.h"

// The common form of all of HIP's ways to launch a kernel.
struct launch {
    struct hip_dim3 grid, block;
    bool grid_counts_work_items, is_cooperative;
    size_t dynamic_lds_size;
    void *stream, *start_event, *stop_event;
    void **arguments; // a pointer to each
    void **extra;     // or a list that leads to all of them in one buffer
};

hipError_t launch_symbol(const struct symbol *symbol, const struct launch *launch);

#endif
