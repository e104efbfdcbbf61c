// From the pointers that a program passes to what they stand for, so that a stale one is never followed.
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
    HANDLE_RETIRED_CODE, // a code object that a trace or a profile may still need
    HANDLE_SAVED_ALLOCATION,
    HANDLE_PATH, // of a file that this process writes
    HANDLE_COUNTER,
};

// False without memory. A handle that exists keeps its meaning.
bool add_handle(enum handle_kind kind, const void *handle, void *meaning);

// NULL if there is no such handle.
void *find_handle(enum handle_kind kind, const void *handle);

void remove_handle(enum handle_kind kind, const void *handle);

// How often this has been called with that pointer, this time included.
uintptr_t count_occurrence(const void *key);

#endif
