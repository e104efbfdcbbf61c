// The structures and numbers of graphs and stream capture, as in hip/abi.h.
#ifndef HIP_GRAPH_ABI_H
#define HIP_GRAPH_ABI_H

#include "hip/abi.h"

struct hip_kernel_node {
    struct hip_dim3 blockDim;
    void **extra;
    void *func;
    struct hip_dim3 gridDim;
    void **kernelParams;
    unsigned sharedMemBytes;
};

struct hip_fill_node {
    void *dst;
    unsigned elementSize;
    size_t height, pitch;
    unsigned value;
    size_t width;
};

struct hip_driver_fill_node {
    void *dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
};

struct hip_host_node {
    void (*fn)(void *);
    void *userData;
};

struct hip_allocation_node {
    struct hip_pool_properties poolProps;
    const struct hip_access *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
};

// The start of hipGraphNodeParams.
struct hip_node {
    int type, reserved[3];
    union {
        struct hip_kernel_node kernel;
        struct {
            int flags, reserved[3];
            struct hip_copy_3d copyParams;
        } memcpy;
        struct hip_fill_node memset;
        struct hip_host_node host;
        struct hip_allocation_node alloc;
        void *handle; // a graph, an event or memory to free
    };
};

union hip_launch_attribute {
    struct {
        void *base_ptr;
        int hitProp;
        float hitRatio;
        int missProp;
        size_t num_bytes;
    } window;
    int number;
};

struct hip_instantiation {
    void *errNode_out;
    unsigned long long flags;
    int result_out;
    void *uploadStream;
};

enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_FILL,
    NODE_HOST,
    NODE_GRAPH,
    NODE_EMPTY,
    NODE_EVENT_WAIT,
    NODE_EVENT_RECORD,
    NODE_SEMAPHORE_SIGNAL,
    NODE_SEMAPHORE_WAIT,
    NODE_ALLOCATE,
    NODE_FREE,
    NODE_MEMORY_OPERATION = 14,
};

enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };
enum { CAPTURE_NONE, CAPTURE_ACTIVE, CAPTURE_SPOILT };
enum { REPLACE_DEPENDENCIES = 1 };
enum { INSTANTIATE_AUTO_FREE = 1, INSTANTIATE_PRIORITIES = 8, INSTANTIATE_FAILED = 1 };
enum { UPDATE_DONE, UPDATE_TOPOLOGY_CHANGED = 2, UPDATE_TYPE_CHANGED, UPDATE_PARAMETERS_CHANGED = 5 };
enum { ATTRIBUTE_ACCESS_WINDOW = 1, ATTRIBUTE_COOPERATIVE, ATTRIBUTE_PRIORITY = 8, ACCESS_PERSISTING = 2 };
enum { USER_OBJECT_NO_SYNC = 1, USER_OBJECT_MOVE = 1 };

#endif
