// Text that is printed into memory.
#ifndef SIM_SUPPORT_MEMORY_STREAM_H
#define SIM_SUPPORT_MEMORY_STREAM_H

#include <stdbool.h>
#include <stdio.h>

// Closes what open_memstream gave for `text` and `size`. False if some of the text found no memory.
bool close_memory_stream(FILE *stream, char *const *text, size_t *size);

#endif
