#ifndef HIP_LAUNCH_H
#define HIP_LAUNCH_H

#include "hip/module.h"
#include "hip/queue/work.h"

// The common form of all of HIP's ways to launch a kernel.
struct launch {
    struct hip_dim3 grid, block;
    bool grid_counts_work_items, is_cooperative;
    size_t dynamic_lds_size;
    void *stream, *start_event, *stop_event;
    void **arguments; // a pointer to each
    void **extra;     // or a list that leads to all of them in one buffer
};

// Checks the launch, and copies its arguments. It ignores the stream and the events.
hipError_t prepare_launch(struct work *work, enum handle_kind kind, const void *handle,
                          const struct launch *launch);

#endif
