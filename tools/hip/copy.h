#ifndef HIP_COPY_H
#define HIP_COPY_H

#include "hip/runtime.h"

// Where the host finds the bytes that a pointer of any kind points to. It checks those that kernels can
// reach.
hipError_t reach_memory(const void *pointer, size_t size, uint8_t **data);

// Refuses memory that kernels cannot reach.
hipError_t check_known_to_device(const void *pointer);

#endif
