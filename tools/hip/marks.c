#include "hip/marks.h"

#include "hip/handles.h"
#include "hip/queue/queue.h"
#include "host/base/allocate.h"
#include "host/base/text.h"
#include "host/data/unwritten.h"
#include "sim/support/hash_map.h"

#include <stdlib.h>
#include <string.h>

// For pinned memory these are the rules of HIP's own runtime.
bool is_fine_grained(const struct allocation *allocation) {
    unsigned flags = allocation->flags;
    const char *coherent = getenv("HIP_HOST_COHERENT");
    switch (allocation->kind) {
    case DEVICE_MEMORY: return flags == FINE_GRAINED_MEMORY || flags == UNCACHED_MEMORY;
    case VARIABLE_MEMORY: return false;
    case MANAGED_MEMORY: return true;
    case REGISTERED_MEMORY: return !(flags & REGISTER_COARSE_GRAINED);
    default:
        return !(flags & HOST_NON_COHERENT) &&
               (!flags || flags & (HOST_COHERENT | HOST_MAPPED | HOST_NUMA_USER) ||
                (coherent && *coherent == '1'));
    }
}

static bool is_uncached(const struct allocation *allocation) {
    return allocation->kind == DEVICE_MEMORY
               ? allocation->flags == UNCACHED_MEMORY || allocation->flags == SIGNAL_MEMORY
               : allocation->kind == PINNED_MEMORY && is_fine_grained(allocation);
}

bool mark_new_allocation(const struct allocation *allocation) {
    const gcnsim_buffer *buffer = &allocation->buffer;
    if (is_fine_grained(allocation))
        gcnsim_mark_fine_grained(runtime.simulator, buffer->address, buffer->size, true);
    if (is_uncached(allocation))
        gcnsim_mark_uncached(runtime.simulator, buffer->address);
    if (allocation->kind != DEVICE_MEMORY)
        return true;
    unsigned extent = allocation->was_used_unmapped ? GCNSIM_ONLY_POISON : GCNSIM_KEEP_CONTENTS;
    return !gcnsim_mark_undefined(runtime.simulator, buffer->address, buffer->size,
                                  extent | GCNSIM_DEVICE_ONLY, NULL);
}

static bool is_on_host(const void *pointer) {
    const struct allocation *allocation = find_allocation(pointer, 1);
    gcnsim_buffer buffer;
    return allocation ? is_host_visible(allocation)
                      : !gcnsim_find_memory(runtime.simulator, (uintptr_t)pointer, &buffer);
}

// A program may repeat a copy thousands of times, so each place is reported once. Finding the place is slow,
// so the call stack is tried first.
static bool is_new_place(const struct caller *caller, struct call_place *place) {
    if (count_occurrence((const void *)(uintptr_t)hash_caller(caller)) > 1)
        return false;
    *place = locate_caller(caller);
    return count_occurrence(
               (const void *)(uintptr_t)add_to_hash(0, hash_bytes(place->text, strlen(place->text)))) == 1;
}

static void report_unwritten_copy(const struct caller *caller, const void *from, gcnsim_range gap) {
    struct call_place place;
    if (!is_new_place(caller, &place))
        return;
    const struct allocation *allocation = find_allocation(from, 1);
    size_t offset = allocation ? (uintptr_t)from - allocation->buffer.address : 0;
    char *message =
        format_text("%s: the host gets bytes %zu-%zu of %s, which were never initialised; write or "
                    "fill them first, or copy less",
                    place.text, offset + gap.begin, offset + gap.end - 1,
                    allocation ? allocation->label : "a block from a kernel's malloc");
    if (report_finding_at(&place, "uninit", "copied-to-host", NULL, GCNSIM_SEVERITY_WARNING, message))
        print_allocation_history(allocation ? allocation->buffer.address : 0);
    free(message);
}

void mark_copy(const struct caller *caller, const void *to, const void *from, size_t size) {
    gcnsim_range gap =
        is_on_host(to) ? find_unwritten_data(runtime.simulator, (uintptr_t)from, size) : (gcnsim_range){0, 0};
    if (gap.begin < gap.end)
        report_unwritten_copy(caller, from, gap);
    gcnsim_mark_copied(runtime.simulator, (uintptr_t)to, (uintptr_t)from, size);
}

// The two functions behind gcnsim/hip_pool.h.

void gcnsim_hip_mark_unused(const void *pointer, size_t size) {
    LOCK;
    gcnsim_error error;
    if (!is_runtime_usable())
        return;
    wait_for_simulator();
    if (gcnsim_mark_unused(runtime.simulator, (uintptr_t)pointer, size, &error))
        report_own_error(&error);
}

void gcnsim_hip_mark_block(const void *pointer, size_t size) {
    LOCK;
    gcnsim_error error;
    if (!is_runtime_usable())
        return;
    wait_for_simulator();
    const struct allocation *allocation = find_allocation(pointer, 1);
    if (gcnsim_mark_block(runtime.simulator, (uintptr_t)pointer, size, &error) ||
        (allocation && allocation->kind == DEVICE_MEMORY &&
         gcnsim_mark_undefined(runtime.simulator, (uintptr_t)pointer, size, GCNSIM_DEVICE_ONLY, &error)))
        report_own_error(&error);
}
