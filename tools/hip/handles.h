// Maps the pointers that a program passes to their objects, so that a stale pointer is never dereferenced.
// The caller holds the runtime's lock.
#ifndef HIP_HANDLES_H
#define HIP_HANDLES_H

#include <stdbool.h>
#include <stdint.h>

enum handle_kind {
    HANDLE_MODULE,
    HANDLE_FUNCTION,
    HANDLE_HOST_FUNCTION, // a kernel's stub in host code
    HANDLE_HOST_VARIABLE, // a device variable's shadow in host code
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_GRAPH,
    HANDLE_NODE,
    HANDLE_EXECUTABLE,
    HANDLE_USER_OBJECT,
    HANDLE_POOL,
    HANDLE_ARRAY,
    HANDLE_MIPMAP,
    HANDLE_TEXTURE,      // or a surface
    HANDLE_RETIRED_CODE, // a code object that a trace or a profile may still need
    HANDLE_SAVED_ALLOCATION,
    HANDLE_COUNTER,
};

// Returns false if memory runs out. An existing handle keeps its object. `object` must not be NULL.
bool add_handle(enum handle_kind kind, const void *handle, void *object);

// NULL if there is no such handle.
void *find_handle(enum handle_kind kind, const void *handle);

void remove_handle(enum handle_kind kind, const void *handle);

// Returns how often this has been called with `key`, including this call.
uintptr_t count_occurrence(const void *key);

#endif
