// Text that is printed into memory.
#ifndef SIM_SUPPORT_MEMORY_STREAM_H
#define SIM_SUPPORT_MEMORY_STREAM_H

#include <stdbool.h>
#include <stdio.h>

// Closes a stream that open_memstream made for `text` and `size`. Returns false if memory ran out while it
// was written. The caller frees `*text` either way.
bool close_memory_stream(FILE *stream, char *const *text, size_t *size);

#endif
