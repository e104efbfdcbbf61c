#include "sim/support/pages.h"

#include "sim/support/bits.h"

#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

// Linux aligns a mapping for huge pages only if its size is a multiple of the huge page size.
static size_t mapped_size(size_t size) {
    return size < HUGE_PAGE ? max_u64(size, 1) : max_u64(size, round_up(size, HUGE_PAGE));
}

void *pages_allocate(size_t size, enum page_use use) {
    void *pages = mmap(NULL, mapped_size(size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, use == PAGES_DENSE && size >= HUGE_PAGE ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t size) {
    if (pages)
        munmap(pages, mapped_size(size));
}
