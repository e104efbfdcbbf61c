// Lets a HIP program's own pool allocator tell `gcnsim exec` where its blocks lie. The program links nothing
// of gcnsim's, and outside `gcnsim exec` the calls do nothing.
#ifndef GCNSIM_HIP_POOL_H
#define GCNSIM_HIP_POOL_H

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

static inline void gcnsim_pool_call(const char *name, const void *pointer, size_t size) {
    void (*function)(const void *, size_t);
    void *symbol = dlsym(NULL, name); // RTLD_DEFAULT, which C hides without _GNU_SOURCE
    memcpy(&function, &symbol, sizeof function);
    if (symbol)
        function(pointer, size);
}

// Kernels must not touch this range. Call it for a new pool, and for each block that is given back.
static inline void gcnsim_pool_unused(const void *pointer, size_t size) {
    gcnsim_pool_call("gcnsim_hip_mark_unused", pointer, size);
}

// The range is a new block of exactly the size that was asked for. In device memory it is never written.
static inline void gcnsim_pool_block(const void *pointer, size_t size) {
    gcnsim_pool_call("gcnsim_hip_mark_block", pointer, size);
}

#endif
