#include "sim/support/pages.h"

#include "sim/support/bits.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, LARGEST_FROM_HEAP = 16 << 10, LARGEST_FILLED_AT_ONCE = 64 << 20 };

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

void *pages_allocate_small(size_t size) {
    return size <= LARGEST_FROM_HEAP ? calloc(1, size) : pages_allocate(size, PAGES_SPARSE);
}

void pages_clear_small(void *pages, size_t size) {
    if (size <= LARGEST_FROM_HEAP || madvise(pages, size, MADV_DONTNEED) != 0)
        memset(pages, 0, size);
}

void pages_free_small(void *pages, size_t size) {
    if (size <= LARGEST_FROM_HEAP)
        free(pages);
    else
        pages_free(pages, size);
}

void fill_with_dword(uint8_t *bytes, size_t begin, size_t end, uint32_t dword) {
    enum { CACHED = 16 << 10 };
    size_t done = 0, size = end - begin;
    for (; done < size && done < sizeof dword; done++)
        bytes[begin + done] = (uint8_t)(dword >> (begin + done) % sizeof dword * 8);
    for (size_t count; done < size; done += count) {
        count = min_u64(min_u64(done, CACHED), size - done);
        memcpy(bytes + begin + done, bytes + begin, count);
    }
}

// Returns a file in memory that is full of the dword, or -1.
static int make_filled_file(size_t size, uint32_t dword) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size > limit.rlim_cur)
        return -1;
    int file = memfd_create("gcnsim poison", MFD_CLOEXEC);
    if (file < 0)
        return -1;
    uint8_t *bytes =
        ftruncate(file, (off_t)size) ? MAP_FAILED : mmap(NULL, size, PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) {
        close(file);
        return -1;
    }
    fill_with_dword(bytes, 0, size, dword);
    munmap(bytes, size);
    return file;
}

// A large range becomes many copy-on-write views of one small file.
bool pages_fill(void *pages, size_t size, uint32_t dword) {
    enum { MOST_VIEWS = 1024 };
    size_t view = round_up(size / MOST_VIEWS + 1, HUGE_PAGE), done = 0;
    int file = size > LARGEST_FILLED_AT_ONCE ? make_filled_file(view, dword) : -1;
    bool has_memory = true;
    for (; file >= 0 && has_memory && size - done >= view; done += view)
        has_memory = mmap((uint8_t *)pages + done, view, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
                          file, 0) != MAP_FAILED;
    if (file >= 0)
        close(file);
    if (has_memory)
        fill_with_dword(pages, done, size, dword);
    return has_memory;
}
