#include "hip/allocation.h"

#include "hip/marks.h"
#include "host/base/text.h"
#include "sim/support/pages.h"

#include <gcnsim/marks.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// Device addresses lie where neither the simulator nor an x86-64 or AArch64 host puts anything. The first
// allocations get wide gaps and the later ones narrower; an address comes back only after a million others.
#define FIRST_ADDRESS (UINT64_C(1) << 47)
#define CROWDED_ADDRESS (FIRST_ADDRESS + (UINT64_C(1) << 44))
#define END_ADDRESS (CROWDED_ADDRESS + (UINT64_C(1) << 44))
#define WIDE_GAP (UINT64_C(1) << 35)
#define NARROW_GAP (UINT64_C(1) << 23)

enum {
    FREED_KEPT = 4096,
    SMALLEST_IN_PAGES = 1 << 17,
    SMALLEST_IN_HUGE_PAGES = 8 << 20,
    HOST_GAP = 1 << 16, // follows pinned and managed memory, so that an overrun lands in no other allocation
    VECTOR_ALIGNMENT = 64,
};

static void *allocations;
static void *quarantined; // those of `freed` that keep their host addresses
static unsigned long long allocation_count, freed_count;
static struct allocation freed[FREED_KEPT];
static size_t used_size;

static int compare_ranges(const void *first, const void *second) {
    const gcnsim_buffer *a = first, *b = second;
    if (a->address < b->address)
        return b->address - a->address < a->size ? 0 : -1;
    return a->address - b->address < b->size ? 0 : 1;
}

static struct allocation *find_in(void *const *tree, const void *pointer, size_t size) {
    gcnsim_buffer range = {.address = (uintptr_t)pointer, .size = size};
    struct allocation **found = (struct allocation **)tfind(&range, tree, compare_ranges);
    return found ? *found : NULL;
}

struct allocation *find_allocation(const void *pointer, size_t size) {
    return find_in(&allocations, pointer, size);
}

const struct allocation *find_freed_allocation(const void *pointer) {
    if (!is_device_address(pointer))
        return find_in(&quarantined, pointer, 1);
    for (unsigned age = 1; age <= FREED_KEPT && age <= freed_count; age++) {
        const struct allocation *allocation = &freed[(freed_count - age) % FREED_KEPT];
        if ((uintptr_t)pointer - allocation->buffer.address < allocation->buffer.size)
            return allocation;
    }
    return NULL;
}

bool is_device_address(const void *pointer) {
    return (uintptr_t)pointer >= FIRST_ADDRESS && (uintptr_t)pointer < END_ADDRESS;
}

size_t total_device_memory(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

size_t free_device_memory(void) {
    size_t total = total_device_memory();
    return total > used_size ? total - used_size : 0;
}

// 0 if none is left.
static uint64_t take_device_address(size_t size) {
    static uint64_t next = FIRST_ADDRESS + WIDE_GAP;
    for (unsigned laps = 0; laps < 2;) {
        uint64_t address = next, gap = address < CROWDED_ADDRESS ? WIDE_GAP : NARROW_GAP;
        next = (address + size + 2 * gap - 1) & ~(gap - 1);
        if (next > END_ADDRESS) {
            next = CROWDED_ADDRESS;
            laps++;
        } else if (!find_allocation((void *)(address - gap), size + 2 * gap)) {
            return address;
        }
    }
    return 0;
}

// 0 for memory from the heap.
static size_t mapped_size(const struct allocation *allocation) {
    size_t size = allocation->buffer.size;
    return allocation->kind != DEVICE_MEMORY ? size + HOST_GAP : size >= SMALLEST_IN_PAGES ? size : 0;
}

// Pinned and managed memory gives up its pages when it is freed, but not yet its addresses. Otherwise the
// next allocation would get them, and a use after free would go unnoticed.
static void start_quarantine(struct allocation *allocation) {
    void *data = allocation->buffer.data;
    size_t size = mapped_size(allocation);
    if (mmap(data, size, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != data ||
        !tsearch(allocation, &quarantined, compare_ranges))
        munmap(data, size);
}

static void end_quarantine(struct allocation *allocation) {
    if (find_in(&quarantined, allocation->buffer.data, 1) != allocation)
        return;
    tdelete(allocation, &quarantined, compare_ranges);
    munmap(allocation->buffer.data, mapped_size(allocation));
}

// There is no quarantine under a limit on address space, since the program may need those addresses.
static bool deserves_quarantine(const struct allocation *allocation) {
    struct rlimit limit;
    return (allocation->kind == PINNED_MEMORY || allocation->kind == MANAGED_MEMORY) &&
           !getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur == RLIM_INFINITY;
}

static void *take_host_memory(const struct allocation *allocation) {
    size_t size = mapped_size(allocation);
    void *data = NULL;
    if (!size)
        return posix_memalign(&data, VECTOR_ALIGNMENT, allocation->buffer.size)
                   ? NULL
                   : memset(data, 0, allocation->buffer.size);
    data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;
    if (size >= SMALLEST_IN_HUGE_PAGES)
        madvise(data, size, MADV_HUGEPAGE);
    return data;
}

bool poison_allocation(const struct allocation *allocation) {
    const gcnsim_buffer *buffer = &allocation->buffer;
    if (mapped_size(allocation))
        return pages_fill(buffer->data, buffer->size, GCNSIM_POISON);
    fill_with_dword(buffer->data, 0, buffer->size, GCNSIM_POISON);
    return true;
}

static void release(struct allocation *allocation) {
    if (allocation->kind != REGISTERED_MEMORY && allocation->buffer.data) {
        if (mapped_size(allocation))
            munmap(allocation->buffer.data, mapped_size(allocation));
        else
            free(allocation->buffer.data);
    }
    free(allocation);
}

static bool map_allocation(struct allocation *allocation) {
    gcnsim_error error;
    if (!allocation->buffer.data || !allocation->buffer.address)
        return false;
    if (gcnsim_map(runtime.simulator, &allocation->buffer, allocation->label, &error)) {
        explain(hipErrorOutOfMemory, "%s", error.message);
        return false;
    }
    if (mark_new_allocation(allocation) && tsearch(allocation, &allocations, compare_ranges))
        return true;
    gcnsim_free(runtime.simulator, allocation->buffer.address, &error);
    return false;
}

hipError_t add_allocation(enum allocation_kind kind, size_t size, unsigned flags, void *registered,
                          struct allocation **added) {
    static const char *const kind_names[] = {"device", "pinned", "managed", "registered"};
    REQUIRE(size <= (kind == DEVICE_MEMORY ? free_device_memory() : total_device_memory()),
            hipErrorOutOfMemory);
    struct allocation *allocation = malloc(sizeof *allocation);
    REQUIRE(allocation, hipErrorOutOfMemory);
    *allocation = (struct allocation){.buffer.size = size,
                                      .kind = kind,
                                      .flags = flags,
                                      .number = ++allocation_count,
                                      .made = current_caller()};
    snprintf(allocation->label, sizeof allocation->label, "%s allocation #%llu", kind_names[kind],
             allocation->number);
    gcnsim_buffer *buffer = &allocation->buffer;
    buffer->data = kind == REGISTERED_MEMORY ? registered : take_host_memory(allocation);
    buffer->address = kind == DEVICE_MEMORY ? take_device_address(size) : (uintptr_t)buffer->data;
    if (!map_allocation(allocation)) {
        release(allocation);
        return failure(hipErrorOutOfMemory);
    }
    used_size += kind == DEVICE_MEMORY ? size : 0;
    *added = allocation;
    return hipSuccess;
}

void remove_allocation(struct allocation *allocation) {
    gcnsim_error error;
    gcnsim_free(runtime.simulator, allocation->buffer.address, &error);
    tdelete(allocation, &allocations, compare_ranges);
    used_size -= allocation->kind == DEVICE_MEMORY ? allocation->buffer.size : 0;
    allocation->freed = current_caller();
    struct allocation *record = &freed[freed_count++ % FREED_KEPT];
    end_quarantine(record);
    *record = *allocation;
    if (deserves_quarantine(record)) {
        start_quarantine(record);
        allocation->buffer.data = NULL;
    }
    release(allocation);
}

// Goes from high addresses to low, so that the simulator removes each from the end of its sorted list.
static void remove_allocations_in(uint64_t address, uint64_t end) {
    struct allocation *middle = address < end ? find_allocation((void *)address, end - address) : NULL;
    if (!middle)
        return;
    uint64_t start = middle->buffer.address;
    remove_allocations_in(start + middle->buffer.size, end);
    if (!middle->is_variable)
        remove_allocation(middle);
    remove_allocations_in(address, start);
}

void remove_all_allocations(void) {
    remove_allocations_in(0, UINT64_MAX);
}

void print_allocation_history(uint64_t address) {
    const struct allocation *found = address ? find_allocation((void *)address, 1) : NULL;
    for (unsigned age = 1; address && !found && age <= FREED_KEPT && age <= freed_count; age++)
        if (freed[(freed_count - age) % FREED_KEPT].buffer.address == address)
            found = &freed[(freed_count - age) % FREED_KEPT];
    if (!found)
        return;
    char text[CALLER_TEXT_SIZE];
    describe_caller(&found->made, text);
    print_safely(stderr, "  #%llu was made by %s", found->number, text);
    if (found->freed.call) {
        describe_caller(&found->freed, text);
        print_safely(stderr, ", and freed by %s", text);
    }
    fputc('\n', stderr);
}
