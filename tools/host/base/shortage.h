// Text and JSON are put together in many small steps, which do not report a lack of memory one by one. They
// note it here. From then on no file is written, and the program ends with an error.
#ifndef HOST_BASE_SHORTAGE_H
#define HOST_BASE_SHORTAGE_H

#include <stdbool.h>
#include <stdio.h>

void note_shortage(void);
bool had_shortage(void);

// As malloc, but it notes a failure.
void *allocate_for_output(size_t size);

// As open_memstream, which in glibc drops what it has no room for without a word. `*text` is always a string.
FILE *open_text_stream(char **text, size_t *size);

#endif
