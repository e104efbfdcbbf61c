// Checks the arguments of copies and fills, and turns them into work.
#ifndef HIP_COPY_H
#define HIP_COPY_H

#include "hip/queue/work.h"

// Refuses memory that kernels cannot reach.
hipError_t check_device_range(const void *pointer, size_t size);

hipError_t locate_in_variable(const void *symbol, size_t size, size_t offset, void **pointer);

hipError_t prepare_linear_copy(struct work *work, void *to, const void *from, size_t size, int direction);
hipError_t prepare_3d_copy(struct work *work, const struct hip_copy_3d *copy);
hipError_t prepare_driver_copy(struct work *work, const struct hip_driver_copy_3d *copy);

// The extent's width counts elements.
hipError_t prepare_fill(struct work *work, struct box box, struct hip_extent extent, uint64_t value,
                        size_t element_size);

// One end of a copy: an array, or else memory. The position's x counts bytes.
struct copy_end {
    const void *pointer;
    size_t pitch, rows_per_slice; // 0 for those of the copy itself
    struct hip_position position;
    const struct array *array;
};

// The extent's width counts bytes.
hipError_t prepare_copy(struct work *work, struct copy_end to, struct copy_end from, struct hip_extent extent,
                        int direction);

hipError_t check_direction(int direction);

static inline bool is_empty(struct hip_extent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

#endif
