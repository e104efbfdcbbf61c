// Tells the checks what they need to know about a program's memory.
#ifndef HIP_MARKS_H
#define HIP_MARKS_H

#include "hip/allocation.h"

bool is_fine_grained(const struct allocation *allocation);

// Device memory starts as never written. Returns false if memory runs out.
bool mark_new_allocation(const struct allocation *allocation);

// Follows a copy of contiguous bytes, and warns if it takes never-written ones to the host.
void mark_copy(const struct caller *caller, const void *to, const void *from, size_t size);

#endif
