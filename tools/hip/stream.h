#ifndef HIP_STREAM_H
#define HIP_STREAM_H

#include "hip/runtime.h"

hipError_t check_stream(const void *stream);

hipError_t hipEventRecord(void *event, void *stream);

#endif
