#define __global__ __attribute__((global))
#define __device__ __attribute__((device))

struct dim3 {
    unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, struct ihipStream_t *);

__device__ int counter = 7;
__device__ int *pointer = &counter;

template <class T> __global__ void add(const T *in, T *out, unsigned n) {
    out[n] = in[n] + *pointer;
}
template __global__ void add<float>(const float *, float *, unsigned);
