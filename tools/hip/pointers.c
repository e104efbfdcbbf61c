// Questions about pointers, and advice on managed memory.
#include "hip/marks.h"
#include "hip/queue/stream.h"

#include <gcnsim/marks.h>

enum { ADVICE_PAGE = 4096 };

hipError_t hipHostGetFlags(unsigned *flags, void *pointer) {
    BEGIN_CALL;
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(allocation && is_host_visible(allocation) &&
                  (allocation->kind != REGISTERED_MEMORY || runtime.release == 5));
    return GIVE(flags, allocation->flags);
}

hipError_t hipHostGetDevicePointer(void **on_device, void *pointer, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(!flags || runtime.release == 5, flags);
    REQUIRE_VALID(find_allocation(pointer, 1));
    return GIVE(on_device, pointer);
}

hipError_t hipMemGetAddressRange(void **start, size_t *size, void *pointer) {
    BEGIN_CALL;
    gcnsim_buffer buffer;
    REQUIRE(find_device_memory(pointer, &buffer),
            runtime.release == 5 ? hipErrorInvalidDevicePointer : hipErrorNotFound);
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

static int memory_type(bool is_on_host) {
    if (runtime.release == 5)
        return is_on_host ? MEMORY_5_HOST : MEMORY_5_DEVICE;
    return is_on_host ? MEMORY_6_HOST : MEMORY_6_DEVICE;
}

hipError_t hipPointerGetAttributes(struct hip_pointer_attributes *attributes, void *pointer) {
    BEGIN_CALL;
    REQUIRE_VALID(attributes && pointer);
    if (!is_known_to_device(pointer)) {
        REQUIRE_VALID(runtime.release > 5);
        *attributes =
            (struct hip_pointer_attributes){.type = MEMORY_6_UNREGISTERED, .device = NO_SUCH_DEVICE};
        return hipSuccess;
    }
    const struct allocation *allocation = find_allocation(pointer, 1); // none for a kernel's malloc
    bool is_on_host = allocation && is_host_visible(allocation),
         is_managed = allocation && allocation->kind == MANAGED_MEMORY;
    *attributes = (struct hip_pointer_attributes){
        .type = is_managed && runtime.release > 5 ? MEMORY_6_MANAGED : memory_type(is_on_host),
        .devicePointer = pointer,
        .hostPointer = is_on_host ? pointer : NULL,
        .isManaged = is_managed,
        .allocationFlags = allocation ? allocation->flags : 0};
    return hipSuccess;
}

static hipError_t get_attribute(void *value, int attribute, const struct allocation *allocation,
                                void *pointer) {
    switch (attribute) {
    case POINTER_TYPE: return GIVE((int *)value, memory_type(is_host_visible(allocation)));
    case POINTER_ON_DEVICE: return GIVE((void **)value, pointer);
    case POINTER_ON_HOST:
        *(void **)value = is_host_visible(allocation) ? pointer : NULL;
        return *(void **)value ? hipSuccess : failure(hipErrorInvalidValue);
    case POINTER_SYNCS: return GIVE((bool *)value, allocation->syncs_operations);
    case POINTER_BUFFER_ID: return GIVE((uint32_t *)value, allocation->number);
    case POINTER_IS_MANAGED: return GIVE((bool *)value, allocation->kind == MANAGED_MEMORY);
    case POINTER_DEVICE: return GIVE((int *)value, 0);
    case POINTER_RANGE_START: return GIVE((void **)value, (void *)allocation->buffer.address);
    case POINTER_RANGE_SIZE:
        return GIVE((uint32_t *)value, allocation->buffer.size); // HIP writes only 32 bits
    case POINTER_IS_MAPPED: return GIVE((bool *)value, true);
    case POINTER_FLAGS: return GIVE((uint32_t *)value, allocation->flags);
    default:
        return failure(attribute > 0 && attribute <= POINTER_POOL ? hipErrorNotSupported
                                                                  : hipErrorInvalidValue);
    }
}

hipError_t hipPointerGetAttribute(void *value, int attribute, void *pointer) {
    BEGIN_CALL;
    REQUIRE_VALID(value);
    if (attribute == POINTER_TYPE && find_handle(HANDLE_ARRAY, pointer))
        return GIVE((int *)value, runtime.release == 5 ? MEMORY_5_ARRAY : MEMORY_6_ARRAY);
    struct allocation other = {0};
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(allocation || find_device_memory(pointer, &other.buffer));
    return get_attribute(value, attribute, allocation ? allocation : &other, pointer);
}

// As in HIP, an attribute that cannot be given is passed over.
hipError_t hipDrvPointerGetAttributes(unsigned count, const int *attributes, void **values, void *pointer) {
    BEGIN_CALL;
    REQUIRE_VALID(count && attributes && values && pointer);
    for (unsigned i = 0; i < count; i++)
        if (hipPointerGetAttribute(values[i], attributes[i], pointer))
            set_last_error(hipSuccess);
    return hipSuccess;
}

hipError_t hipPointerSetAttribute(const unsigned *value, int attribute, void *pointer) {
    BEGIN_CALL;
    REQUIRE_VALID(pointer && value && attribute == POINTER_SYNCS && *value <= 1);
    struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE(allocation, hipErrorInvalidDevicePointer);
    allocation->syncs_operations = *value;
    return hipSuccess;
}

// The host and the device share managed memory, so there is nothing to move. Advice is kept to be read back.
enum {
    ADVICE_READ_MOSTLY,
    ADVICE_PREFERRED,
    ADVICE_PREFETCHED,
    ADVICE_DEVICE_ACCESS,
    ADVICE_CPU_ACCESS,
    ADVICE_COARSE,
    ADVICE_COUNT
};

// A location is kept as its distance from NO_SUCH_DEVICE, so that all start as zeros.
struct page_advice {
    uint8_t values[ADVICE_COUNT];
};

static hipError_t check_range(const void *pointer, size_t size) {
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(pointer && size &&
                  !(!allocation && (is_device_address(pointer) || find_freed_allocation(pointer))));
    REQUIRE_VALID(!allocation ||
                  size <= allocation->buffer.address + allocation->buffer.size - (uintptr_t)pointer);
    return hipSuccess;
}

static gcnsim_range pages_of(const struct allocation *allocation, const void *pointer, size_t size) {
    size_t first = allocation->buffer.address / ADVICE_PAGE;
    return (gcnsim_range){(uintptr_t)pointer / ADVICE_PAGE - first,
                          ((uintptr_t)pointer + size - 1) / ADVICE_PAGE + 1 - first};
}

static void set_advice(const void *pointer, size_t size, unsigned kind, int value) {
    struct allocation *allocation = find_allocation(pointer, 1);
    if (!allocation)
        return;
    if (!allocation->advice)
        allocation->advice = allocate(allocation->buffer.size / ADVICE_PAGE + 2, sizeof *allocation->advice);
    for (gcnsim_range pages = pages_of(allocation, pointer, size); pages.begin < pages.end; pages.begin++)
        allocation->advice[pages.begin].values[kind] = (uint8_t)value;
}

// Gives `mixed` if the pages differ.
static int get_advice(const struct allocation *allocation, gcnsim_range pages, unsigned kind, int mixed) {
    if (!allocation->advice)
        return 0;
    for (size_t page = pages.begin; page < pages.end; page++)
        if (allocation->advice[page].values[kind] != allocation->advice[pages.begin].values[kind])
            return mixed;
    return allocation->advice[pages.begin].values[kind];
}

hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int device, void *handle) {
    BEGIN_STREAM_CALL(handle);
    HIP_TRY(check_range(pointer, size));
    REQUIRE(device == 0 || device == CPU_DEVICE, hipErrorInvalidDevice);
    REQUIRE(device == CPU_DEVICE || find_allocation(pointer, 1), hipErrorNotSupported);
    set_advice(pointer, size, ADVICE_PREFETCHED, device - NO_SUCH_DEVICE);
    return hipSuccess;
}

static void set_grain(const void *pointer, size_t size, bool is_coarse) {
    set_advice(pointer, size, ADVICE_COARSE, is_coarse);
    const struct allocation *allocation = find_allocation(pointer, 1);
    if (allocation && is_host_visible(allocation) && wait_for_simulator_unless_stalled()) {
        update_memory_map();
        gcnsim_mark_fine_grained(runtime.simulator, (uintptr_t)pointer, size, !is_coarse);
    }
}

hipError_t hipMemAdvise(const void *pointer, size_t size, int advice, int device) {
    BEGIN_CALL;
    bool ignores_device = advice == SET_READ_MOSTLY || advice == UNSET_READ_MOSTLY;
    REQUIRE(ignores_device || device == 0 || device == CPU_DEVICE, hipErrorInvalidDevice);
    HIP_TRY(check_range(pointer, size));
    const struct allocation *allocation = find_allocation(pointer, 1);
    if (allocation && allocation->kind == DEVICE_MEMORY)
        return explain(hipErrorInvalidValue, "%s is not managed or host memory", allocation->label);
    if (ignores_device)
        set_advice(pointer, size, ADVICE_READ_MOSTLY, advice == SET_READ_MOSTLY);
    else if (advice == SET_PREFERRED || advice == UNSET_PREFERRED)
        set_advice(pointer, size, ADVICE_PREFERRED, advice == SET_PREFERRED ? device - NO_SUCH_DEVICE : 0);
    else if (advice == SET_ACCESSED_BY || advice == UNSET_ACCESSED_BY)
        set_advice(pointer, size, device ? ADVICE_CPU_ACCESS : ADVICE_DEVICE_ACCESS,
                   advice == SET_ACCESSED_BY);
    else if (advice == SET_COARSE_GRAIN || advice == UNSET_COARSE_GRAIN)
        set_grain(pointer, size, advice == SET_COARSE_GRAIN);
    else
        return explain(hipErrorInvalidValue, "advice %d is unknown", advice);
    return hipSuccess;
}

static void list_accessors(const struct allocation *allocation, gcnsim_range pages, int *devices,
                           size_t count) {
    size_t next = 0;
    if (get_advice(allocation, pages, ADVICE_DEVICE_ACCESS, false))
        devices[next++] = 0;
    if (get_advice(allocation, pages, ADVICE_CPU_ACCESS, false) && next < count)
        devices[next++] = CPU_DEVICE;
    while (next < count)
        devices[next++] = NO_SUCH_DEVICE;
}

hipError_t hipMemRangeGetAttribute(int *value, size_t value_size, int attribute, const void *pointer,
                                   size_t size) {
    BEGIN_CALL;
    HIP_TRY(check_range(pointer, size));
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(allocation && (allocation->kind == MANAGED_MEMORY || attribute == RANGE_COHERENCY));
    REQUIRE_VALID(
        value && value_size &&
        (attribute == RANGE_ACCESSED_BY ? value_size % sizeof *value == 0 : value_size == sizeof *value));
    gcnsim_range pages = pages_of(allocation, pointer, size);
    switch (attribute) {
    case RANGE_READ_MOSTLY: return GIVE(value, get_advice(allocation, pages, ADVICE_READ_MOSTLY, false));
    case RANGE_PREFERRED:
        return GIVE(value, get_advice(allocation, pages, ADVICE_PREFERRED, 0) + NO_SUCH_DEVICE);
    case RANGE_PREFETCHED:
        return GIVE(value, get_advice(allocation, pages, ADVICE_PREFETCHED, 0) + NO_SUCH_DEVICE);
    case RANGE_ACCESSED_BY:
        list_accessors(allocation, pages, value, value_size / sizeof *value);
        return hipSuccess;
    case RANGE_COHERENCY:
        return GIVE(value, is_fine_grained(allocation)
                               ? get_advice(allocation, pages, ADVICE_COARSE, GRAIN_MIXED)
                               : GRAIN_COARSE);
    default: return failure(hipErrorInvalidValue);
    }
}

hipError_t hipMemRangeGetAttributes(int **values, const size_t *value_sizes, const int *attributes,
                                    size_t count, const void *pointer, size_t size) {
    BEGIN_CALL;
    REQUIRE_VALID(values && value_sizes && attributes && count);
    for (size_t i = 0; i < count; i++)
        HIP_TRY(hipMemRangeGetAttribute(values[i], value_sizes[i], attributes[i], pointer, size));
    return hipSuccess;
}

hipError_t hipStreamAttachMemAsync(void *handle, void *pointer, size_t size, unsigned flags) {
    BEGIN_STREAM_CALL(handle);
    REQUIRE_FLAGS(flags == ATTACH_GLOBAL || flags == ATTACH_HOST || (flags == ATTACH_SINGLE && handle),
                  flags);
    const struct allocation *allocation = find_allocation(pointer, 1);
    REQUIRE_VALID(allocation && (!size || size == allocation->buffer.size || !is_host_visible(allocation)));
    return hipSuccess;
}
