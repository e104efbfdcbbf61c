// What a stream or a node of a graph is asked to do, as data. It names memory and kernels as the program
// does, and they are looked up again when it runs, since they may be gone by then.
#ifndef HIP_QUEUE_WORK_H
#define HIP_QUEUE_WORK_H

#include "hip/caller.h"
#include "hip/handles.h"
#include "hip/runtime.h"

enum work_kind {
    WORK_NONE, // it only marks a place in the order, as for an event
    WORK_LAUNCH,
    WORK_COPY,
    WORK_FILL,
    WORK_CALLBACK,
    WORK_WAIT_FOR_VALUE,
    WORK_ALLOCATE,
    WORK_FREE,
};

// Rows and slices of memory.
struct box {
    const void *start;
    size_t pitch, slice_pitch;
};

struct launch_work {
    enum handle_kind kind;
    const void *handle;
    gcnsim_launch_options options; // without the arguments
};

struct copy_work {
    struct box to, from;
    struct hip_extent extent; // its width counts bytes
    int direction;            // as the program has stated it
};

struct fill_work {
    struct box to;
    struct hip_extent extent; // its width counts bytes
    uint64_t value;
    size_t element_size;
    bool is_signal; // others are meant to poll it
};

// One of the two functions is NULL.
struct callback_work {
    void (*plain)(void *data);
    void (*with_status)(void *stream, hipError_t status, void *data);
    void *stream, *data;
};

struct value_wait {
    const void *pointer;
    size_t size;
    uint64_t value, mask;
    unsigned comparison;
};

struct work {
    enum work_kind kind;
    struct caller caller;
    // The work owns these: a launch's arguments at their offsets, or a snapshot of a copy's source.
    void *bytes;
    size_t size;
    union {
        struct launch_work launch;
        struct copy_work copy;
        struct fill_work fill;
        struct callback_work callback;
        struct value_wait wait;
        const void *pointer; // to allocate or free
    };
};

static inline struct work new_work(enum work_kind kind) {
    return (struct work){.kind = kind, .caller = current_caller()};
}

#endif
