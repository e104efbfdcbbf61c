// Choosing, setting up and resetting the one device, and its one context.
#include "hip/device.h"

#include "hip/allocation.h"
#include "hip/graph/capture.h"

enum { HEAP_SIZE = 256 << 20, MOST_STACK_SIZE = 128 << 10, FOUR_BYTE_BANKS = 1 };

static unsigned device_flags;
static char context;

hipError_t hipInit(unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(!flags);
    return hipSuccess;
}

hipError_t hipRuntimeGetVersion(int *version) {
    static const int versions[] = {50221153, 60342134, 70200000};
    return GIVE(version, versions[runtime.release - 5]);
}

hipError_t hipGetDeviceCount(int *count) {
    if (count)
        *count = 0;
    BEGIN_CALL;
    return GIVE(count, 1);
}

hipError_t hipGetDevice(int *device) {
    BEGIN_CALL;
    return GIVE(device, 0);
}

hipError_t hipSetDevice(int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    return hipSuccess;
}

hipError_t hipDeviceGet(int *device, int ordinal) {
    BEGIN_CALL;
    REQUIRE_DEVICE(ordinal);
    return GIVE(device, 0);
}

hipError_t hipChooseDevice(int *device, const void *wishes) {
    BEGIN_CALL;
    REQUIRE_VALID(wishes);
    return GIVE(device, 0);
}

hipError_t hipDeviceSynchronize(void) {
    BEGIN_CALL;
    HIP_TRY(forbid_during_capture(hipErrorStreamCaptureUnsupported));
    return synchronise_device();
}

hipError_t hipDeviceReset(void) {
    BEGIN_CALL;
    if (synchronise_device())
        set_last_error(hipSuccess);
    destroy_all_streams();
    remove_all_allocations();
    return hipSuccess;
}

// The flags say how to wait, which changes nothing here.
hipError_t hipSetDeviceFlags(unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= DEVICE_FLAGS && __builtin_popcount(flags & SCHEDULE_FLAGS) <= 1, flags);
    device_flags = flags & SCHEDULE_FLAGS;
    return hipSuccess;
}

hipError_t hipGetDeviceFlags(unsigned *flags) {
    BEGIN_CALL;
    return GIVE(flags, device_flags);
}

// On AMD's devices too, caches and LDS banks cannot be configured.
hipError_t hipDeviceSetCacheConfig(int preference) {
    BEGIN_CALL;
    REQUIRE_VALID(preference >= 0 && preference <= LAST_CACHE_CONFIG);
    return hipSuccess;
}

hipError_t hipDeviceGetCacheConfig(int *preference) {
    BEGIN_CALL;
    return GIVE(preference, 0);
}

hipError_t hipDeviceSetSharedMemConfig(int banks) {
    BEGIN_CALL;
    REQUIRE_VALID(banks >= 0 && banks <= LAST_BANK_CONFIG);
    return hipSuccess;
}

hipError_t hipDeviceGetSharedMemConfig(int *banks) {
    BEGIN_CALL;
    return GIVE(banks, FOUR_BYTE_BANKS);
}

static hipError_t check_limit(int limit) {
    REQUIRE_VALID((unsigned)limit <= LIMIT_HEAP_SIZE || runtime.release == 5);
    REQUIRE(limit == LIMIT_STACK_SIZE || limit == LIMIT_HEAP_SIZE, hipErrorUnsupportedLimit);
    return hipSuccess;
}

hipError_t hipDeviceGetLimit(size_t *value, int limit) {
    BEGIN_CALL;
    const gcnsim_launch_options *options = &runtime.launch_defaults;
    HIP_TRY(check_limit(limit));
    if (limit == LIMIT_HEAP_SIZE)
        return GIVE(value, options->heap_size ? options->heap_size : HEAP_SIZE);
    return GIVE(value, options->stack_size ? options->stack_size : GCNSIM_DEFAULT_STACK_SIZE);
}

hipError_t hipDeviceSetLimit(int limit, size_t value) {
    BEGIN_CALL;
    HIP_TRY(check_limit(limit));
    size_t most = limit == LIMIT_HEAP_SIZE ? total_device_memory() - 1 : MOST_STACK_SIZE;
    if (value > most)
        return explain(hipErrorInvalidValue, "the most is %zu bytes", most);
    if (limit == LIMIT_STACK_SIZE)
        runtime.launch_defaults.stack_size = (uint32_t)value;
    else
        runtime.launch_defaults.heap_size = value;
    return hipSuccess;
}

hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device | peer);
    return GIVE(can, 0);
}

// There is no other device.
hipError_t hipDeviceEnablePeerAccess(void) {
    BEGIN_CALL;
    return failure(hipErrorInvalidDevice);
}

hipError_t hipCtxGetCurrent(void **handle) {
    BEGIN_CALL;
    return GIVE(handle, &context);
}

hipError_t hipDevicePrimaryCtxRetain(void **handle, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    return hipCtxGetCurrent(handle);
}

hipError_t hipCtxCreate(void **handle, unsigned flags, int device) {
    BEGIN_CALL;
    (void)flags;
    return hipDevicePrimaryCtxRetain(handle, device);
}

hipError_t hipCtxSetCurrent(const void *handle) {
    BEGIN_CALL;
    REQUIRE(!handle || handle == &context, hipErrorInvalidContext);
    return hipSuccess;
}

hipError_t hipCtxPopCurrent(void **handle) {
    BEGIN_CALL;
    return handle ? hipCtxGetCurrent(handle) : hipSuccess;
}

hipError_t hipDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    HIP_TRY(hipGetDeviceFlags(flags));
    return GIVE(is_active, 1);
}
