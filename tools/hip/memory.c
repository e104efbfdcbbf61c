// Allocating and freeing memory, and questions about pointers.
#include "hip/allocation.h"
#include "hip/module.h"
#include "hip/stream.h"

#include <gcnsim/marks.h>
#include <string.h>

enum { PITCH_ALIGNMENT = 256 };

static hipError_t allocate_for_program(enum allocation_kind kind, void **pointer, size_t size,
                                       unsigned flags) {
    HIP_TRY(GIVE(pointer, NULL));
    if (!size)
        return hipSuccess;
    struct allocation *allocation;
    HIP_TRY(add_allocation(kind, size, flags, NULL, &allocation));
    *pointer = (void *)allocation->buffer.address;
    return hipSuccess;
}

hipError_t hipExtMallocWithFlags(void **pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= LAST_KIND_OF_MEMORY && (flags != SIGNAL_MEMORY || size == sizeof(uint64_t)),
                  flags);
    return allocate_for_program(DEVICE_MEMORY, pointer, size, flags);
}

hipError_t hipMalloc(void **pointer, size_t size) {
    BEGIN_CALL;
    return allocate_for_program(DEVICE_MEMORY, pointer, size, 0);
}

hipError_t hipMallocAsync(void **pointer, size_t size, void *stream) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return hipMalloc(pointer, size);
}

hipError_t hipMalloc3D(struct hip_pitched_pointer *pointer, struct hip_extent extent) {
    BEGIN_CALL;
    REQUIRE_VALID(pointer);
    size_t pitch = (extent.width + PITCH_ALIGNMENT - 1) & -(size_t)PITCH_ALIGNMENT, size;
    REQUIRE(pitch >= extent.width && !__builtin_mul_overflow(pitch, extent.height, &size) &&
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
    REQUIRE_VALID(element_size == 4 || element_size == 8 || element_size == 16);
    return hipMallocPitch(pointer, pitch, width, height);
}

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS((flags & BOTH_COHERENCES) != BOTH_COHERENCES, flags);
    return allocate_for_program(PINNED_MEMORY, pointer, size, flags);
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
    const struct allocation *freed = around ? NULL : find_freed_allocation(pointer);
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

// As in HIP, it also takes pinned memory.
hipError_t hipFree(void *pointer) {
    BEGIN_CALL;
    if (!pointer)
        return hipSuccess;
    struct allocation *allocation = find_allocation(pointer, 1);
    if (!allocation || allocation->buffer.address != (uintptr_t)pointer || allocation->is_variable ||
        allocation->kind == REGISTERED_MEMORY)
        return refuse_to_free(pointer, allocation);
    remove_allocation(allocation);
    return hipSuccess;
}

hipError_t hipFreeAsync(void *pointer, void *stream) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return hipFree(pointer);
}

hipError_t hipHostFree(void *pointer) {
    BEGIN_CALL;
    const struct allocation *allocation = find_allocation(pointer, 1);
    return allocation && allocation->kind == DEVICE_MEMORY ? refuse_to_free(pointer, allocation)
                                                           : hipFree(pointer);
}

hipError_t hipHostRegister(void *pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(pointer && size && size <= total_device_memory() && !is_device_address(pointer));
    REQUIRE(!find_allocation(pointer, size), hipErrorHostMemoryAlreadyRegistered);
    struct allocation *allocation;
    return add_allocation(REGISTERED_MEMORY, size, flags, pointer, &allocation);
}

hipError_t hipHostUnregister(void *pointer) {
    BEGIN_CALL;
    REQUIRE_VALID(pointer);
    struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE(allocation && allocation->kind == REGISTERED_MEMORY && allocation->buffer.data == pointer,
            hipErrorHostMemoryNotRegistered);
    remove_allocation(allocation);
    return hipSuccess;
}

hipError_t hipHostGetFlags(unsigned *flags, void *pointer) {
    BEGIN_CALL;
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(allocation && allocation->kind != DEVICE_MEMORY);
    return GIVE(flags, allocation->flags);
}

hipError_t hipHostGetDevicePointer(void **on_device, void *pointer, unsigned flags) {
    BEGIN_CALL;
    HIP_TRY(hipHostGetFlags(&flags, pointer));
    return GIVE(on_device, pointer);
}

hipError_t hipMemGetInfo(size_t *free_size, size_t *total_size) {
    BEGIN_CALL;
    if (free_size)
        *free_size = free_device_memory();
    if (total_size)
        *total_size = total_device_memory();
    return hipSuccess;
}

hipError_t hipMemGetAddressRange(void **start, size_t *size, void *pointer) {
    BEGIN_CALL;
    gcnsim_buffer buffer;
    REQUIRE(find_device_memory(pointer, &buffer), hipErrorInvalidDevicePointer);
    if (start)
        *start = (void *)buffer.address;
    if (size)
        *size = buffer.size;
    return hipSuccess;
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *size) {
    BEGIN_CALL;
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(allocation);
    return GIVE(size, allocation->buffer.size);
}

static int memory_type(enum allocation_kind kind) {
    if (runtime.release == 5)
        return kind == DEVICE_MEMORY ? MEMORY_5_DEVICE : MEMORY_5_HOST;
    return kind == DEVICE_MEMORY    ? MEMORY_6_DEVICE
           : kind == MANAGED_MEMORY ? MEMORY_6_MANAGED
                                    : MEMORY_6_HOST;
}

hipError_t hipPointerGetAttributes(struct hip_pointer_attributes *attributes, void *pointer) {
    BEGIN_CALL;
    REQUIRE_VALID(attributes && pointer);
    gcnsim_buffer buffer;
    if (!gcnsim_find_memory(runtime.simulator, (uintptr_t)pointer, &buffer)) {
        REQUIRE_VALID(runtime.release > 5);
        *attributes =
            (struct hip_pointer_attributes){.type = MEMORY_6_UNREGISTERED, .device = NO_SUCH_DEVICE};
        return hipSuccess;
    }
    const struct allocation *allocation = find_allocation(pointer, 1); // none for a device variable
    enum allocation_kind kind = allocation ? allocation->kind : DEVICE_MEMORY;
    *attributes = (struct hip_pointer_attributes){.type = memory_type(kind),
                                                  .devicePointer = pointer,
                                                  .hostPointer = kind == DEVICE_MEMORY ? NULL : pointer,
                                                  .isManaged = kind == MANAGED_MEMORY,
                                                  .allocationFlags = allocation ? allocation->flags : 0};
    return hipSuccess;
}

hipError_t hipPointerGetAttribute(void *value, int attribute, void *pointer) {
    BEGIN_CALL;
    struct hip_pointer_attributes all;
    HIP_TRY(hipPointerGetAttributes(&all, pointer));
    REQUIRE_VALID(value && all.devicePointer);
    const struct allocation *allocation = find_allocation(pointer, 1);
    switch (attribute) {
    case POINTER_TYPE: return GIVE((int *)value, all.type);
    case POINTER_ON_DEVICE: return GIVE((void **)value, all.devicePointer);
    case POINTER_ON_HOST: REQUIRE_VALID(all.hostPointer); return GIVE((void **)value, all.hostPointer);
    case POINTER_BUFFER_ID: REQUIRE_VALID(allocation); return GIVE((uint32_t *)value, allocation->number);
    case POINTER_IS_MANAGED: return GIVE((bool *)value, all.isManaged);
    case POINTER_DEVICE: return GIVE((int *)value, all.device);
    case POINTER_RANGE_START: return hipMemGetAddressRange((void **)value, NULL, pointer);
    case POINTER_RANGE_SIZE: return hipMemGetAddressRange(NULL, value, pointer);
    case POINTER_IS_MAPPED: return GIVE((bool *)value, true);
    default: return explain(hipErrorNotSupported, "pointer attribute %d is not implemented", attribute);
    }
}

hipError_t hipDrvPointerGetAttributes(unsigned count, const int *attributes, void **values, void *pointer) {
    BEGIN_CALL;
    REQUIRE_VALID(count && attributes && values);
    for (unsigned i = 0; i < count; i++)
        HIP_TRY(hipPointerGetAttribute(values[i], attributes[i], pointer));
    return hipSuccess;
}

// The host and the device share managed memory, so there is nothing to move.
static hipError_t check_hint(const void *pointer, size_t size, int device) {
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(pointer && size);
    REQUIRE_VALID(!allocation ||
                  size <= allocation->buffer.address + allocation->buffer.size - (uintptr_t)pointer);
    REQUIRE(device == 0 || device == CPU_DEVICE, hipErrorInvalidDevice);
    return hipSuccess;
}

hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int device, void *stream) {
    BEGIN_CALL;
    HIP_TRY(check_stream(stream));
    return check_hint(pointer, size, device);
}

hipError_t hipMemAdvise(const void *pointer, size_t size, int advice, int device) {
    BEGIN_CALL;
    bool ignores_device = advice == SET_READ_MOSTLY || advice == UNSET_READ_MOSTLY;
    HIP_TRY(check_hint(pointer, size, ignores_device ? 0 : device));
    const struct allocation *allocation = find_allocation(pointer, 1);
    if (allocation && allocation->kind != DEVICE_MEMORY &&
        (advice == SET_COARSE_GRAIN || advice == UNSET_COARSE_GRAIN))
        gcnsim_mark_fine_grained(runtime.simulator, (uintptr_t)pointer, size, advice == UNSET_COARSE_GRAIN);
    return hipSuccess;
}

hipError_t hipStreamAttachMemAsync(void *stream, void *pointer, size_t size, unsigned flags) {
    BEGIN_CALL;
    (void)flags;
    return hipMemPrefetchAsync(pointer, size ? size : 1, 0, stream);
}
