// Allocating, registering and freeing memory.
#include "hip/allocation.h"
#include "hip/graph/capture.h"
#include "hip/pool.h"
#include "sim/support/bits.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PITCH_ALIGNMENT = 256 };

static hipError_t allocate_for_program(enum allocation_kind kind, void **pointer, size_t size,
                                       unsigned flags) {
    HIP_TRY(check_unsafe_call());
    HIP_TRY(GIVE(pointer, NULL));
    if (!size)
        return hipSuccess;
    struct allocation *allocation;
    HIP_TRY(add_allocation(kind, size, flags, NULL, &allocation));
    *pointer = (void *)allocation->buffer.address;
    return hipSuccess;
}

// The host writes signals directly.
hipError_t hipExtMallocWithFlags(void **pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= LAST_KIND_OF_MEMORY && (flags != SIGNAL_MEMORY || size == sizeof(uint64_t)),
                  flags);
    return allocate_for_program(flags == SIGNAL_MEMORY ? PINNED_MEMORY : DEVICE_MEMORY, pointer, size, flags);
}

hipError_t hipMalloc(void **pointer, size_t size) {
    BEGIN_CALL;
    return allocate_for_program(DEVICE_MEMORY, pointer, size, 0);
}

hipError_t hipMalloc3D(struct hip_pitched_pointer *pointer, struct hip_extent extent) {
    BEGIN_CALL;
    size_t pitch = round_up(extent.width, PITCH_ALIGNMENT), size;
    REQUIRE_VALID(pointer && (pitch >= extent.width || !extent.height || !extent.depth));
    REQUIRE(!__builtin_mul_overflow(pitch, extent.height, &size) &&
                !__builtin_mul_overflow(size, extent.depth, &size),
            hipErrorOutOfMemory);
    *pointer = (struct hip_pitched_pointer){NULL, pitch, extent.width, extent.height};
    return hipMalloc(&pointer->ptr, size);
}

hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    BEGIN_CALL;
    REQUIRE_VALID(pointer && pitch);
    struct hip_pitched_pointer pitched;
    HIP_TRY(hipMalloc3D(&pitched, (struct hip_extent){width, height, 1}));
    *pointer = pitched.ptr;
    *pitch = pitched.pitch;
    return hipSuccess;
}

hipError_t hipMemAllocPitch(void **pointer, size_t *pitch, size_t width, size_t height,
                            unsigned element_size) {
    BEGIN_CALL;
    REQUIRE_VALID(width && height && (element_size == 4 || element_size == 8 || element_size == 16));
    return hipMallocPitch(pointer, pitch, width, height);
}

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS((flags & BOTH_COHERENCES) != BOTH_COHERENCES, flags);
    return allocate_for_program(PINNED_MEMORY, pointer, size, flags);
}

hipError_t hipHostAlloc(void **pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= HOST_ALLOC_FLAGS || runtime.release == 5, flags);
    return hipHostMalloc(pointer, size, flags);
}

hipError_t hipMallocHost(void **pointer, size_t size) {
    BEGIN_CALL;
    return allocate_for_program(PINNED_MEMORY, pointer, size, 0);
}

hipError_t hipMallocManaged(void **pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags == ATTACH_GLOBAL || flags == ATTACH_HOST, flags);
    if (!size)
        return explain(hipErrorInvalidValue, "unlike hipMalloc, it does not take a size of 0");
    return allocate_for_program(MANAGED_MEMORY, pointer, size, flags);
}

static hipError_t refuse_to_free(const void *pointer, const struct allocation *around) {
    const struct allocation *freed = !around ? find_freed_allocation(pointer)
                                     : around->is_taken || around->is_internal ? NULL
                                                                               : around;
    if (freed)
        return explain_buffer(freed->buffer.address, hipErrorInvalidValue, "%s was freed before",
                              freed->label);
    if (around && around->buffer.address != (uintptr_t)pointer)
        return explain_buffer(around->buffer.address, hipErrorInvalidValue,
                              "%p is inside %s, not at its start", pointer, around->label);
    if (around)
        return explain_buffer(around->buffer.address, hipErrorInvalidValue,
                              "%s is not for this function to free", around->label);
    return explain(hipErrorInvalidValue, "%p is no allocation", pointer);
}

hipError_t find_freeable(const void *pointer, struct allocation **allocation) {
    const struct allocation *found = *allocation = find_allocation(pointer, 1);
    if (found && found->buffer.address == (uintptr_t)pointer && found->is_taken && !found->is_internal &&
        found->kind != REGISTERED_MEMORY)
        return hipSuccess;
    refuse_to_free(pointer, found);
    return hipErrorInvalidValue;
}

hipError_t free_after_all_work(const void *pointer) {
    if (!pointer)
        return hipSuccess;
    struct allocation *allocation;
    HIP_TRY(find_freeable(pointer, &allocation));
    set_taken(allocation, false);
    hipError_t result = synchronise_device();
    struct caller caller = current_caller();
    allocation = find_allocation(pointer, 1); // another thread may have reset the device meanwhile
    if (allocation)
        free_allocation(allocation, &caller);
    return result;
}

// As in HIP, it also takes pinned memory.
hipError_t hipFree(void *pointer) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    return free_after_all_work(pointer);
}

hipError_t hipHostFree(void *pointer) {
    BEGIN_CALL;
    const struct allocation *allocation = find_allocation(pointer, 1);
    return allocation && allocation->kind == DEVICE_MEMORY ? refuse_to_free(pointer, allocation)
                                                           : hipFree(pointer);
}

static bool is_mapped_on_host(void *pointer, size_t size) {
    size_t offset = (uintptr_t)pointer % (size_t)getpagesize();
    return msync((char *)pointer - offset, offset + size, MS_ASYNC) == 0 || errno != ENOMEM;
}

// Registrations may overlap, and the device's map may not. So those that do are joined.
hipError_t hipHostRegister(void *pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    REQUIRE_VALID(pointer && size && size <= total_device_memory() && !is_device_address(pointer));
    REQUIRE_VALID(is_mapped_on_host(pointer, size));
    REQUIRE_FLAGS(flags <= REGISTER_FLAGS, flags);
    gcnsim_range own = {(uintptr_t)pointer, (uintptr_t)pointer + size}, all = own;
    struct allocation *other = find_allocation(pointer, size), joined = {0}, *allocation;
    REQUIRE(!other || other->kind == REGISTERED_MEMORY, hipErrorHostMemoryAlreadyRegistered);
    struct caller caller = current_caller();
    for (; other && other->kind == REGISTERED_MEMORY; other = find_allocation(pointer, size)) {
        all = (gcnsim_range){min_u64(all.begin, other->buffer.address),
                             max_u64(all.end, other->buffer.address + other->buffer.size)};
        for (size_t i = 0; i < other->registrations.count; i++)
            LIST_PUSH(joined.registrations, other->registrations.items[i]);
        remove_allocation(other, &caller);
    }
    LIST_PUSH(joined.registrations, own);
    hipError_t result =
        other ? failure(hipErrorHostMemoryAlreadyRegistered)
              : add_allocation(REGISTERED_MEMORY, all.end - all.begin, flags, (void *)all.begin, &allocation);
    if (result)
        free(joined.registrations.items);
    else
        allocation->registrations = joined.registrations;
    return result;
}

hipError_t hipHostUnregister(void *pointer) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    REQUIRE_VALID(pointer);
    hipError_t result = synchronise_device();
    struct allocation *allocation = find_allocation(pointer, 1);
    size_t i = 0;
    while (allocation && i < allocation->registrations.count &&
           allocation->registrations.items[i].begin != (uintptr_t)pointer)
        i++;
    REQUIRE(allocation && i < allocation->registrations.count, hipErrorHostMemoryNotRegistered);
    allocation->registrations.items[i] = allocation->registrations.items[--allocation->registrations.count];
    struct caller caller = current_caller();
    if (!allocation->registrations.count)
        remove_allocation(allocation, &caller);
    return result;
}

hipError_t hipMemGetInfo(size_t *free_size, size_t *total_size) {
    BEGIN_CALL;
    if (free_size)
        *free_size = free_device_memory();
    if (total_size)
        *total_size = total_device_memory();
    return hipSuccess;
}
