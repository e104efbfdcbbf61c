#ifndef HIP_COPY_H
#define HIP_COPY_H

#include "hip/runtime.h"

// Translates a host or device pointer to host memory. The range is checked if the device knows the pointer.
hipError_t translate_pointer(const void *pointer, size_t size, uint8_t **data);

// Refuses memory that kernels cannot reach.
hipError_t check_known_to_device(const void *pointer);

#endif
