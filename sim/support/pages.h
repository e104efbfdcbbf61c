// Zeroed host memory that costs nothing until it is touched.
#ifndef SIM_SUPPORT_PAGES_H
#define SIM_SUPPORT_PAGES_H

#include <stddef.h>

enum page_use {
    PAGES_DENSE,  // most will be touched, so huge pages pay
    PAGES_SPARSE, // most will not
};

// Returns NULL without memory.
void *pages_allocate(size_t size, enum page_use use);
void pages_free(void *pages, size_t size);

#endif
