// The functions that a program calls under -fgpu-default-stream=per-thread. Each passes its arguments on.
#include "hip/queue/stream.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define PER_THREAD(name, parameters, arguments) \
    hipError_t name parameters;                 \
    hipError_t name##_spt parameters {          \
        is_default_stream_per_thread = true;    \
        hipError_t result = name arguments;     \
        is_default_stream_per_thread = false;   \
        return result;                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

PER_THREAD(hipEventRecord, (void *a, void *b), (a, b))
PER_THREAD(hipGraphLaunch, (void *a, void *b), (a, b))
PER_THREAD(hipLaunchCooperativeKernel,
           (void *a, struct hip_dim3 b, struct hip_dim3 c, void *d, unsigned e, void *f), (a, b, c, d, e, f))
PER_THREAD(hipLaunchHostFunc, (void *a, void *b, void *c), (a, b, c))
PER_THREAD(hipLaunchKernel, (void *a, struct hip_dim3 b, struct hip_dim3 c, void *d, size_t e, void *f),
           (a, b, c, d, e, f))
PER_THREAD(hipMemcpy, (void *a, void *b, size_t c, int d), (a, b, c, d))
PER_THREAD(hipMemcpy2D, (void *a, size_t b, void *c, size_t d, size_t e, size_t f, int g),
           (a, b, c, d, e, f, g))
PER_THREAD(hipMemcpy2DAsync, (void *a, size_t b, void *c, size_t d, size_t e, size_t f, int g, void *h),
           (a, b, c, d, e, f, g, h))
PER_THREAD(hipMemcpy2DFromArray, (void *a, size_t b, void *c, size_t d, size_t e, size_t f, size_t g, int h),
           (a, b, c, d, e, f, g, h))
PER_THREAD(hipMemcpy2DFromArrayAsync,
           (void *a, size_t b, void *c, size_t d, size_t e, size_t f, size_t g, int h, void *i),
           (a, b, c, d, e, f, g, h, i))
PER_THREAD(hipMemcpy2DToArray, (void *a, size_t b, size_t c, void *d, size_t e, size_t f, size_t g, int h),
           (a, b, c, d, e, f, g, h))
PER_THREAD(hipMemcpy2DToArrayAsync,
           (void *a, size_t b, size_t c, void *d, size_t e, size_t f, size_t g, int h, void *i),
           (a, b, c, d, e, f, g, h, i))
PER_THREAD(hipMemcpy3D, (void *a), (a))
PER_THREAD(hipMemcpy3DAsync, (void *a, void *b), (a, b))
PER_THREAD(hipMemcpyAsync, (void *a, void *b, size_t c, int d, void *e), (a, b, c, d, e))
PER_THREAD(hipMemcpyFromArray, (void *a, void *b, size_t c, size_t d, size_t e, int f), (a, b, c, d, e, f))
PER_THREAD(hipMemcpyFromSymbol, (void *a, void *b, size_t c, size_t d, int e), (a, b, c, d, e))
PER_THREAD(hipMemcpyFromSymbolAsync, (void *a, void *b, size_t c, size_t d, int e, void *f),
           (a, b, c, d, e, f))
PER_THREAD(hipMemcpyToSymbol, (void *a, void *b, size_t c, size_t d, int e), (a, b, c, d, e))
PER_THREAD(hipMemcpyToSymbolAsync, (void *a, void *b, size_t c, size_t d, int e, void *f), (a, b, c, d, e, f))
PER_THREAD(hipMemset, (void *a, int b, size_t c), (a, b, c))
PER_THREAD(hipMemset2D, (void *a, size_t b, int c, size_t d, size_t e), (a, b, c, d, e))
PER_THREAD(hipMemset2DAsync, (void *a, size_t b, int c, size_t d, size_t e, void *f), (a, b, c, d, e, f))
PER_THREAD(hipMemset3D, (struct hip_pitched_pointer a, int b, struct hip_extent c), (a, b, c))
PER_THREAD(hipMemset3DAsync, (struct hip_pitched_pointer a, int b, struct hip_extent c, void *d),
           (a, b, c, d))
PER_THREAD(hipMemsetAsync, (void *a, int b, size_t c, void *d), (a, b, c, d))
PER_THREAD(hipStreamAddCallback, (void *a, void *b, void *c, unsigned d), (a, b, c, d))
PER_THREAD(hipStreamBeginCapture, (void *a, int b), (a, b))
PER_THREAD(hipStreamEndCapture, (void *a, void *b), (a, b))
PER_THREAD(hipStreamGetCaptureInfo, (void *a, void *b, void *c), (a, b, c))
PER_THREAD(hipStreamGetCaptureInfo_v2, (void *a, void *b, void *c, void *d, void *e, void *f),
           (a, b, c, d, e, f))
PER_THREAD(hipStreamGetFlags, (void *a, void *b), (a, b))
PER_THREAD(hipStreamGetPriority, (void *a, void *b), (a, b))
PER_THREAD(hipStreamIsCapturing, (void *a, void *b), (a, b))
PER_THREAD(hipStreamQuery, (void *a), (a))
PER_THREAD(hipStreamSynchronize, (void *a), (a))
PER_THREAD(hipStreamWaitEvent, (void *a, void *b, unsigned c), (a, b, c))
