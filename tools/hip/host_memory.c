#include "hip/host_memory.h"

#include "sim/support/bits.h"
#include "sim/support/pages.h"

#include <gcnsim/marks.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    FREED_KEPT = 4096,
    SMALLEST_IN_PAGES = 1 << 17,
    SMALLEST_IN_HUGE_PAGES = 8 << 20,
    HOST_GAP = 1 << 16, // follows pinned and managed memory, so that an overrun lands in no other allocation
    VECTOR_ALIGNMENT = 64,
    QUARANTINE_SHARE = 16, // of a limit on address space, as a divisor
};

static struct allocation freed[FREED_KEPT];
static unsigned long long freed_count, first_quarantined;
static void *quarantined; // those of `freed` that keep their host addresses
static size_t quarantined_size;

int compare_ranges(const void *first, const void *second) {
    const gcnsim_buffer *a = first, *b = second;
    if (a->address < b->address)
        return b->address - a->address < a->size ? 0 : -1;
    return a->address - b->address < b->size ? 0 : 1;
}

static struct allocation *find_quarantined(const void *pointer) {
    gcnsim_buffer range = {.address = (uintptr_t)pointer, .size = 1};
    struct allocation **found = (struct allocation **)tfind(&range, &quarantined, compare_ranges);
    return found ? *found : NULL;
}

const struct allocation *find_freed_allocation(const void *pointer) {
    if (!is_device_address(pointer))
        return find_quarantined(pointer);
    for (unsigned age = 1; age <= FREED_KEPT && age <= freed_count; age++) {
        const struct allocation *allocation = &freed[(freed_count - age) % FREED_KEPT];
        if ((uintptr_t)pointer - allocation->buffer.address < allocation->buffer.size)
            return allocation;
    }
    return NULL;
}

const struct allocation *find_freed_at(uint64_t address) {
    for (unsigned age = 1; age <= FREED_KEPT && age <= freed_count; age++)
        if (freed[(freed_count - age) % FREED_KEPT].buffer.address == address)
            return &freed[(freed_count - age) % FREED_KEPT];
    return NULL;
}

// 0 for memory from the heap.
static size_t mapped_size(const struct allocation *allocation) {
    size_t size = allocation->buffer.size;
    return allocation->kind != DEVICE_MEMORY ? size + HOST_GAP : size >= SMALLEST_IN_PAGES ? size : 0;
}

static void end_oldest_quarantine(void) {
    struct allocation *allocation = &freed[first_quarantined++ % FREED_KEPT];
    if (find_quarantined(allocation->buffer.data) != allocation)
        return;
    tdelete(allocation, &quarantined, compare_ranges);
    munmap(allocation->buffer.data, mapped_size(allocation));
    quarantined_size -= mapped_size(allocation);
}

static size_t quarantine_budget(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur == RLIM_INFINITY
               ? SIZE_MAX
               : limit.rlim_cur / QUARANTINE_SHARE;
}

// Pinned and managed memory gives up its pages when it is freed, but not yet its addresses. Otherwise the
// next allocation would get them, and a use after free would go unnoticed. Under a limit on address space, a
// large allocation keeps only its start.
static void start_quarantine(struct allocation *allocation) {
    uint8_t *data = allocation->buffer.data;
    size_t budget = quarantine_budget(), size = mapped_size(allocation);
    if (size > budget / 2 && allocation->buffer.size > HOST_GAP) {
        allocation->buffer.size = max_u64(budget / 2 / HOST_GAP, 1) * HOST_GAP;
        allocation->buffer.size = min_u64(allocation->buffer.size, (size - HOST_GAP) / HOST_GAP * HOST_GAP);
        munmap(data + mapped_size(allocation), size - mapped_size(allocation));
        size = mapped_size(allocation);
    }
    while (quarantined_size + size > budget && first_quarantined < freed_count)
        end_oldest_quarantine();
    if (size &&
        mmap(data, size, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == data &&
        tsearch(allocation, &quarantined, compare_ranges))
        quarantined_size += size;
    else
        munmap(data, size);
}

void retire_host_memory(const struct allocation *allocation) {
    if (freed_count - first_quarantined == FREED_KEPT)
        end_oldest_quarantine();
    struct allocation *record = &freed[freed_count % FREED_KEPT];
    *record = *allocation;
    if (allocation->kind == PINNED_MEMORY || allocation->kind == MANAGED_MEMORY)
        start_quarantine(record);
    else if (allocation->kind == DEVICE_MEMORY && mapped_size(allocation))
        munmap(allocation->buffer.data, mapped_size(allocation));
    else if (allocation->kind == DEVICE_MEMORY)
        free(allocation->buffer.data);
    freed_count++;
}

static void *try_to_take(const struct allocation *allocation) {
    size_t size = mapped_size(allocation);
    void *data = NULL;
    if (!size)
        return posix_memalign(&data, VECTOR_ALIGNMENT, allocation->buffer.size) ? NULL : data;
    data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;
    if (size >= SMALLEST_IN_HUGE_PAGES)
        madvise(data, size, MADV_HUGEPAGE);
    return data;
}

// The program's need for addresses comes before the quarantine's.
void *take_host_memory(const struct allocation *allocation) {
    void *data = try_to_take(allocation);
    while (!data && quarantined_size) {
        end_oldest_quarantine();
        data = try_to_take(allocation);
    }
    return data;
}

bool poison_allocation(const struct allocation *allocation) {
    const gcnsim_buffer *buffer = &allocation->buffer;
    if (mapped_size(allocation))
        return pages_fill(buffer->data, buffer->size, GCNSIM_POISON);
    fill_with_dword(buffer->data, 0, buffer->size, GCNSIM_POISON);
    return true;
}
