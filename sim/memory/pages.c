#include "sim/memory/pages.h"

#include <sys/mman.h>

// Below this, zeroing a huge page costs a short run more than it saves.
enum { HUGE_PAGE_THRESHOLD = 8 << 20 };

void *pages_allocate(size_t size, enum page_use use) {
    void *pages = mmap(NULL, size ? size : 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, size, use == PAGES_DENSE && size >= HUGE_PAGE_THRESHOLD ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t size) {
    if (pages)
        munmap(pages, size ? size : 1);
}
