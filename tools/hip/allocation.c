#include "hip/allocation.h"

#include "hip/host_memory.h"
#include "hip/marks.h"
#include "hip/pool.h"
#include "hip/queue/queue.h"
#include "host/base/failure.h"
#include "host/base/text.h"

#include <gcnsim/marks.h>
#include <search.h>
#include <unistd.h>

// Device addresses lie where neither the simulator nor an x86-64 or AArch64 host puts anything. The first
// allocations get wide gaps and the later ones narrower; an address comes back only after a million others.
#define FIRST_ADDRESS (UINT64_C(1) << 47)
#define CROWDED_ADDRESS (FIRST_ADDRESS + (UINT64_C(1) << 44))
#define END_ADDRESS (CROWDED_ADDRESS + (UINT64_C(1) << 44))
#define WIDE_GAP (UINT64_C(1) << 35)
#define NARROW_GAP (UINT64_C(1) << 23)
// The simulator's own memory lies below this, and most of the host's above.
#define END_OF_SIMULATOR (UINT64_C(5) << 44)

enum { UNMAPPING_BATCH_DIVISOR = 8 }; // so that freeing in any order takes linear time

static void *allocations;
static unsigned long long allocation_count;
static size_t live_count, host_visible_count, used_size;

// What update_memory_map has to do.
static LIST(uint64_t) to_map, to_unmap;
static LIST(struct allocation *) to_retire; // removed, but perhaps still in use by the running kernel

struct allocation *find_allocation(const void *pointer, size_t size) {
    gcnsim_buffer range = {.address = (uintptr_t)pointer, .size = size};
    struct allocation **found = (struct allocation **)tfind(&range, &allocations, compare_ranges);
    return found ? *found : NULL;
}

const char *find_device_memory(const void *pointer, gcnsim_buffer *buffer) {
    const struct allocation *allocation = find_allocation(pointer, 1);
    if (allocation) {
        *buffer = allocation->buffer;
        return allocation->label;
    }
    if ((uintptr_t)pointer >= END_OF_SIMULATOR || !wait_for_simulator_unless_stalled())
        return NULL;
    update_memory_map();
    return gcnsim_find_memory(runtime.simulator, (uintptr_t)pointer, buffer) ? "the device's own memory"
                                                                             : NULL;
}

bool is_known_to_device(const void *pointer) {
    gcnsim_buffer buffer;
    return find_device_memory(pointer, &buffer) != NULL;
}

bool is_device_address(const void *pointer) {
    return (uintptr_t)pointer >= FIRST_ADDRESS && (uintptr_t)pointer < END_ADDRESS;
}

bool has_host_visible_memory(void) {
    return host_visible_count > 0;
}

size_t total_device_memory(void) {
    static size_t total;
    if (!total)
        total = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return total;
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

static void unmap_removed(void) {
    gcnsim_free_all(runtime.simulator, to_unmap.items, to_unmap.count);
    to_unmap.count = 0;
}

static gcnsim_status map_now(struct allocation *allocation, gcnsim_error *error) {
    gcnsim_buffer *buffer = &allocation->buffer;
    // A buffer that has yet to be unmapped may be in the way.
    if (gcnsim_map(runtime.simulator, buffer, allocation->label, error)) {
        unmap_removed();
        TRY(gcnsim_map(runtime.simulator, buffer, allocation->label, error));
    }
    allocation->is_mapped = true;
    if (!mark_new_allocation(allocation))
        return refuse(error, "out of memory for the checks of %s", allocation->label);
    allocation->was_used_unmapped = false;
    return GCNSIM_OK;
}

static void retire(struct allocation *allocation) {
    if (allocation->kind != VARIABLE_MEMORY)
        retire_host_memory(allocation);
    free(allocation);
}

void update_memory_map(void) {
    unmap_removed();
    while (to_retire.count)
        retire(to_retire.items[--to_retire.count]);
    for (size_t i = 0; i < to_map.count; i++) {
        struct allocation *allocation = find_allocation((void *)to_map.items[i], 1);
        gcnsim_error error;
        if (allocation && allocation->is_active && !allocation->is_mapped && map_now(allocation, &error))
            report_own_error(&error);
    }
    to_map.count = 0;
}

static gcnsim_status activate(struct allocation *allocation, gcnsim_error *error) {
    allocation->is_active = true;
    allocation->freed.call = NULL;
    if (allocation->kind == DEVICE_MEMORY && !poison_allocation(allocation))
        return refuse(error, "out of memory for %s", allocation->label);
    if (!is_kernel_running())
        return map_now(allocation, error);
    LIST_PUSH(to_map, allocation->buffer.address);
    return GCNSIM_OK;
}

void activate_allocation(struct allocation *allocation) {
    gcnsim_error error;
    if (!allocation->is_active && activate(allocation, &error))
        report_own_error(&error);
}

static void deactivate(struct allocation *allocation, const struct caller *caller) {
    if (allocation->is_mapped)
        LIST_PUSH(to_unmap, allocation->buffer.address);
    if (allocation->is_active)
        allocation->freed = *caller;
    allocation->is_active = allocation->is_mapped = false;
    if (!is_kernel_running() && to_unmap.count > live_count / UNMAPPING_BATCH_DIVISOR)
        unmap_removed();
}

static void enter(struct allocation *allocation) {
    must_exist(tsearch(allocation, &allocations, compare_ranges));
    live_count++;
    host_visible_count += is_host_visible(allocation);
    used_size += allocation->kind == DEVICE_MEMORY ? allocation->buffer.size : 0;
}

hipError_t add_allocation(enum allocation_kind kind, size_t size, unsigned flags, void *registered,
                          struct allocation **added) {
    static const char *const kind_names[] = {"device", "pinned", "managed", "registered"};
    REQUIRE(size <= (kind == DEVICE_MEMORY ? free_device_memory() : total_device_memory()),
            hipErrorOutOfMemory);
    struct allocation made = {
        .buffer.size = size, .kind = kind, .flags = flags, .made = current_caller(), .is_taken = true};
    uint64_t address = kind == DEVICE_MEMORY ? take_device_address(size) : 0;
    REQUIRE(address || kind != DEVICE_MEMORY, hipErrorOutOfMemory);
    made.buffer.data = kind == REGISTERED_MEMORY ? registered : take_host_memory(&made);
    REQUIRE(made.buffer.data, hipErrorOutOfMemory);
    made.buffer.address = address ? address : (uintptr_t)made.buffer.data;
    made.number = ++allocation_count;
    snprintf(made.label, sizeof made.label, "%s allocation #%llu", kind_names[kind], made.number);
    // Memory that the program has unmapped without unregistering it may come back from the system.
    for (struct allocation *stale; (stale = find_allocation((void *)made.buffer.address, size));)
        remove_allocation(stale, &made.made);
    struct allocation *allocation = allocate(1, sizeof *allocation);
    *allocation = made;
    enter(allocation);
    gcnsim_error error;
    if (activate(allocation, &error)) {
        remove_allocation(allocation, &made.made);
        return explain(hipErrorOutOfMemory, "%s", error.message);
    }
    *added = allocation;
    return hipSuccess;
}

void add_variable(const char *name, gcnsim_buffer variable) {
    if (!variable.size || find_allocation((void *)variable.address, variable.size))
        return;
    struct allocation *allocation = allocate(1, sizeof *allocation);
    *allocation = (struct allocation){variable, VARIABLE_MEMORY, .is_internal = true, .is_active = true};
    snprintf(allocation->label, sizeof allocation->label, "variable '%.60s'", name);
    enter(allocation);
}

void remove_allocation(struct allocation *allocation, const struct caller *caller) {
    set_taken(allocation, false);
    leave_pool(allocation);
    deactivate(allocation, caller);
    tdelete(allocation, &allocations, compare_ranges);
    live_count--;
    host_visible_count -= is_host_visible(allocation);
    used_size -= allocation->kind == DEVICE_MEMORY ? allocation->buffer.size : 0;
    free_history(allocation->history);
    free(allocation->advice);
    free(allocation->registrations.items);
    if (is_kernel_running())
        LIST_PUSH(to_retire, allocation);
    else
        retire(allocation);
}

void free_allocation(struct allocation *allocation, const struct caller *caller) {
    if (allocation->graph_references)
        deactivate(allocation, caller);
    else
        remove_allocation(allocation, caller);
}

void retain_graph_memory(const void *pointer) {
    struct allocation *allocation = find_allocation(pointer, 1);
    if (allocation)
        allocation->graph_references++;
}

// Memory that a launch has allocated outlasts the graph, until the program frees it.
void release_graph_memory(const void *pointer) {
    struct allocation *allocation = find_allocation(pointer, 1);
    if (allocation && !--allocation->graph_references && !allocation->is_taken && !allocation->is_active)
        remove_allocation(allocation, &allocation->freed);
}

static void remove_allocations_in(uint64_t address, uint64_t end, const struct caller *caller) {
    struct allocation *middle = address < end ? find_allocation((void *)address, end - address) : NULL;
    if (!middle)
        return;
    uint64_t start = middle->buffer.address;
    remove_allocations_in(start + middle->buffer.size, end, caller);
    if (!middle->is_internal)
        remove_allocation(middle, caller);
    remove_allocations_in(address, start, caller);
}

void remove_all_allocations(void) {
    struct caller caller = current_caller();
    remove_allocations_in(0, UINT64_MAX, &caller);
}

void print_allocation_history(uint64_t address) {
    const struct allocation *found = address ? find_allocation((void *)address, 1) : NULL;
    if (address && !found)
        found = find_freed_at(address);
    if (!found || !found->number)
        return;
    print_safely(stderr, "  #%llu was made by %s", found->number, locate_caller(&found->made).text);
    if (found->freed.call)
        print_safely(stderr, ", and freed by %s", locate_caller(&found->freed).text);
    fputc('\n', stderr);
}
