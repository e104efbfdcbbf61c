// Zeroed host memory that costs nothing until it is touched.
#ifndef SIM_SUPPORT_PAGES_H
#define SIM_SUPPORT_PAGES_H

#include <stddef.h>

enum page_use {
    PAGES_DENSE,  // most pages will be touched, so huge pages are faster
    PAGES_SPARSE, // most pages will stay untouched
};

// Returns NULL if memory runs out. Give pages_free the same size; it accepts NULL.
void *pages_allocate(size_t size, enum page_use use);
void pages_free(void *pages, size_t size);

#endif
