// Counts bytes by their top four bits. Each block counts in shared memory, and then adds to the whole.
#include <hip/hip_runtime.h>

__global__ void histogram(const unsigned char *bytes, unsigned *bins, unsigned count) {
    __shared__ unsigned own[16];
    if (threadIdx.x < 16)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        atomicAdd(&own[bytes[i] >> 4], 1);
    __syncthreads();
    if (threadIdx.x < 16)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
