// Zeroed host memory that costs nothing until it is touched.
#ifndef SIM_SUPPORT_PAGES_H
#define SIM_SUPPORT_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum page_use {
    PAGES_DENSE,  // most pages will be touched, so huge pages are faster
    PAGES_SPARSE, // most pages will stay untouched
};

// Returns NULL if memory runs out. Give pages_free the same size; it accepts NULL.
void *pages_allocate(size_t size, enum page_use use);
void pages_free(void *pages, size_t size);

// The same for sparse memory of which there may be many small pieces. Those come from the heap.
void *pages_allocate_small(size_t size);
void pages_clear_small(void *pages, size_t size);
void pages_free_small(void *pages, size_t size);

// Sets the bytes from `begin` to `end` as if all of `bytes` were an array of this dword.
void fill_with_dword(uint8_t *bytes, size_t begin, size_t end, uint32_t dword);
// Fills private memory from mmap. A large range still costs nothing until it is written. Returns false if
// memory runs out, and the range may then be unmapped.
bool pages_fill(void *pages, size_t size, uint32_t dword);

#endif
