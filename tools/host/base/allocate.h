// The tools' allocator. When memory runs out it removes unfinished files and ends the process with status 2,
// so no caller checks a result. Memory whose size the user chooses, such as a buffer's, does not come from
// here: its lack is bad input, and gets a message that names the cause.
#ifndef HOST_BASE_ALLOCATE_H
#define HOST_BASE_ALLOCATE_H

#include "sim/support/list.h"

#include <stdio.h>

_Noreturn void exit_out_of_memory(void);

// Passes on the result of any call that gives NULL without memory.
__attribute__((returns_nonnull)) void *must_exist(void *allocated);

// The caller frees what these return. Memory starts as zeros.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t item_size);
__attribute__((returns_nonnull)) char *copy_text(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *format_text(const char *format, ...);

#define LIST_PUSH(list, item) (LIST_ADD(list, item) ? (void)0 : exit_out_of_memory())

#endif
