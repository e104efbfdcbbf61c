// Choosing, setting up and resetting the one device, and its one context.
#include "hip/device.h"

#include "hip/allocation.h"

enum { HEAP_SIZE = 256 << 20, MOST_STACK_SIZE = 128 << 10, FOUR_BYTE_BANKS = 1 };

static unsigned device_flags;
static char context;

hipError_t hipInit(unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(!flags);
    return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int *version) {
    return GIVE(version, runtime.release == 5 ? 50221153 : runtime.release * 10000000);
}

hipError_t hipGetDeviceCount(int *count) {
    BEGIN_CALL;
    return GIVE(count, 1);
}

hipError_t hipGetDevice(int *device) {
    return GIVE(device, 0);
}

hipError_t hipSetDevice(int device) {
    REQUIRE_DEVICE(device);
    return hipSuccess;
}

hipError_t hipDeviceGet(int *device, int ordinal) {
    REQUIRE_DEVICE(ordinal);
    return GIVE(device, 0);
}

hipError_t hipChooseDevice(int *device, const void *wishes) {
    REQUIRE_VALID(wishes);
    return GIVE(device, 0);
}

hipError_t hipDeviceSynchronize(void) {
    BEGIN_CALL;
    return synchronise();
}

hipError_t hipDeviceReset(void) {
    BEGIN_CALL;
    remove_all_allocations();
    runtime.kernel_error = hipSuccess;
    return hipSuccess;
}

// The flags say how to wait, and nothing here waits.
hipError_t hipSetDeviceFlags(unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= DEVICE_FLAGS, flags);
    device_flags = flags;
    return hipSuccess;
}

hipError_t hipGetDeviceFlags(unsigned *flags) {
    BEGIN_CALL;
    return GIVE(flags, device_flags);
}

// On AMD's devices too, caches and LDS banks cannot be configured.
hipError_t hipDeviceSetCacheConfig(int preference) {
    REQUIRE_VALID(preference >= 0 && preference <= 3);
    return hipSuccess;
}

hipError_t hipDeviceGetCacheConfig(int *preference) {
    return GIVE(preference, 0);
}

hipError_t hipDeviceSetSharedMemConfig(int banks) {
    REQUIRE_VALID(banks >= 0 && banks <= 2);
    return hipSuccess;
}

hipError_t hipDeviceGetSharedMemConfig(int *banks) {
    return GIVE(banks, FOUR_BYTE_BANKS);
}

hipError_t hipDeviceGetLimit(size_t *value, int limit) {
    BEGIN_CALL;
    uint32_t stack_size = runtime.launch_defaults.stack_size;
    REQUIRE(limit == LIMIT_STACK_SIZE || limit == LIMIT_HEAP_SIZE, hipErrorUnsupportedLimit);
    return GIVE(value, limit == LIMIT_HEAP_SIZE ? HEAP_SIZE
                       : stack_size             ? stack_size
                                                : GCNSIM_DEFAULT_STACK_SIZE);
}

hipError_t hipDeviceSetLimit(int limit, size_t value) {
    BEGIN_CALL;
    REQUIRE(limit == LIMIT_STACK_SIZE || limit == LIMIT_HEAP_SIZE, hipErrorUnsupportedLimit);
    if (value > (limit == LIMIT_HEAP_SIZE ? HEAP_SIZE : MOST_STACK_SIZE))
        return explain(hipErrorInvalidValue, "the heap has %d bytes, and a stack at most %d", HEAP_SIZE,
                       MOST_STACK_SIZE);
    if (limit == LIMIT_STACK_SIZE)
        runtime.launch_defaults.stack_size = (uint32_t)value;
    return hipSuccess;
}

hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
    REQUIRE_DEVICE(device | peer);
    return GIVE(can, 0);
}

// There is no other device.
hipError_t hipDeviceEnablePeerAccess(void) {
    return failure(hipErrorInvalidDevice);
}

hipError_t hipCtxGetCurrent(void **handle) {
    return GIVE(handle, &context);
}

hipError_t hipDevicePrimaryCtxRetain(void **handle, int device) {
    REQUIRE_DEVICE(device);
    return hipCtxGetCurrent(handle);
}

hipError_t hipCtxCreate(void **handle, unsigned flags, int device) {
    (void)flags;
    return hipDevicePrimaryCtxRetain(handle, device);
}

hipError_t hipCtxSetCurrent(const void *handle) {
    REQUIRE(!handle || handle == &context, hipErrorInvalidContext);
    return hipSuccess;
}

hipError_t hipCtxPopCurrent(void **handle) {
    return handle ? hipCtxGetCurrent(handle) : hipSuccess;
}

hipError_t hipDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active) {
    REQUIRE_DEVICE(device);
    HIP_TRY(hipGetDeviceFlags(flags));
    return GIVE(is_active, 1);
}
