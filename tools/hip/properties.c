// The device's properties and attributes. Features that it lacks are left at zero.
#include "hip/allocation.h"
#include "hip/device.h"
#include "hip/module.h"

#include <gcnsim/resource.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { REGISTERS = 65536, LAST_COMMON_ATTRIBUTE = 91 };
enum { FIRST_AMD_ATTRIBUTE = 10000, LAST_AMD_ATTRIBUTE = 10017 };

static const char bus_id[] = "0000:00:00.0";

gcnsim_target_info device_info(void) {
    gcnsim_target_info info;
    gcnsim_error error;
    gcnsim_describe_target(device_target(), &info, &error); // `gcnsim exec` has checked the name
    return info;
}

bool device_has_images(void) {
    const gcnsim_format *format;
    gcnsim_image_layout layout;
    return !gcnsim_find_format("r8", &format, NULL) &&
           !gcnsim_lay_out_image(device_target(), &(gcnsim_image){.format = format}, &layout, NULL);
}

struct device_version device_version(void) {
    int digits = (int)strtol(device_info().processor + strlen("gfx"), NULL, 16);
    return (struct device_version){digits >> 8, digits >> 4 & 15, digits & 15};
}

#define GRID_SIDE (runtime.release == 5 ? INT_MAX : MAX_GRID_SIDE)

// The fields that both layouts have.
#define COMMON_PROPERTIES(info, version, side, layers)                                                    \
    .totalGlobalMem = total_device_memory(), .sharedMemPerBlock = (info).lds_size,                        \
    .maxSharedMemoryPerMultiProcessor = (info).lds_size, .regsPerBlock = REGISTERS,                       \
    .warpSize = GCNSIM_LANES, .maxThreadsPerBlock = MAX_BLOCK_SIZE,                                       \
    .maxThreadsDim = {MAX_BLOCK_SIZE, MAX_BLOCK_SIZE, MAX_BLOCK_SIZE},                                    \
    .maxGridSize = {INT_MAX, GRID_SIDE, GRID_SIDE}, .clockRate = CLOCK_KHZ, .memoryClockRate = CLOCK_KHZ, \
    .clockInstructionRate = CLOCK_KHZ, .memoryBusWidth = 2048, .totalConstMem = INT_MAX,                  \
    .major = (version).major, .minor = (version).minor, .multiProcessorCount = COMPUTE_UNITS,             \
    .l2CacheSize = 4 << 20, .maxThreadsPerMultiProcessor = (int)(info).waves_per_cu * GCNSIM_LANES,       \
    .arch = HIP_ARCH_FEATURES, .canMapHostMemory = 1, .cooperativeLaunch = 1, .memPitch = INT_MAX,        \
    .textureAlignment = TEXTURE_ALIGNMENT, .texturePitchAlignment = TEXTURE_ALIGNMENT,                    \
    .concurrentKernels = 1, .maxTexture1D = side, .maxTexture1DLinear = side ? INT_MAX : 0,               \
    .maxTexture2D = {side, side}, .maxTexture3D = {side, side, layers}, .managedMemory = 1,               \
    .directManagedMemAccessFromHost = 1, .cooperativeMultiDeviceLaunch = 1, .concurrentManagedAccess = 1

static struct hip_properties_6 properties_6(void) {
    gcnsim_target_info info = device_info();
    struct device_version version = device_version();
    int side = device_has_images() ? MAX_TEXTURE_SIDE : 0, layers = side ? MAX_TEXTURE_LAYERS : 0;
    struct hip_properties_6 properties = {
        COMMON_PROPERTIES(info, version, side, layers),
        .maxTexture1DLayered = {side, layers},
        .maxTexture2DLayered = {side, side, layers},
        .maxSurface1D = side,
        .maxSurface2D = {side, side},
        .maxSurface3D = {side, side, layers},
        .maxSurface1DLayered = {side, layers},
        .maxSurface2DLayered = {side, side, layers},
        .surfaceAlignment = TEXTURE_ALIGNMENT,
        .deviceOverlap = 1,
        .asyncEngineCount = 1,
        .memoryPoolsSupported = 1,
        .l1_caches = {1, 1},
        .uuid = "gcnsim",
        .unifiedAddressing = 1,
        .streamPrioritiesSupported = 1,
        .sharedMemPerMultiprocessor = info.lds_size,
        .sharedMemPerBlockOptin = info.lds_size,
        .regsPerMultiprocessor = REGISTERS,
        .hostNativeAtomicSupported = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .maxBlocksPerMultiProcessor = (int)info.waves_per_cu * GCNSIM_LANES / MAX_BLOCK_SIZE,
        .hostRegisterSupported = 1,
    };
    const char *features = device_target() + strcspn(device_target(), ":");
    snprintf(properties.name, sizeof properties.name, "gcnsim %s", info.processor);
    snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s%s", info.processor, features);
    return properties;
}

hipError_t hipGetDevicePropertiesR0600(struct hip_properties_6 *properties, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    return GIVE(properties, properties_6());
}

hipError_t hipGetDeviceProperties(struct hip_properties_5 *properties, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    gcnsim_target_info info = device_info();
    struct device_version version = device_version();
    struct hip_properties_6 newer = properties_6();
    struct hip_properties_5 older = {
        COMMON_PROPERTIES(info, version, newer.maxTexture1D, newer.maxTexture3D[2]),
        .gcnArch = version.major * 100 + version.minor * 10 + version.stepping};
    memcpy(older.name, newer.name, sizeof older.name);
    memcpy(older.gcnArchName, newer.gcnArchName, sizeof older.gcnArchName);
    return GIVE(properties, older);
}

static int at_most_int(uint64_t value) {
    return value < INT_MAX ? (int)value : INT_MAX;
}

hipError_t hipDeviceGetAttribute(int *value, int attribute, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    struct hip_properties_6 properties = properties_6();
    switch (attribute) {
#define ATTRIBUTE(name, number, property) \
    case number: return GIVE(value, at_most_int(properties.property));
#define ATTRIBUTE_6 ATTRIBUTE
#define NO_NUMBER(name, number) case number:
#include "hip/attributes.def"
        return explain(hipErrorNotSupported, "attribute %d is not implemented", attribute);
    }
    if ((attribute >= 0 && attribute <= LAST_COMMON_ATTRIBUTE) ||
        (attribute >= FIRST_AMD_ATTRIBUTE && attribute <= LAST_AMD_ATTRIBUTE))
        return GIVE(value, 0);
    return explain(hipErrorInvalidValue, "attribute %d is unknown", attribute);
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    HIP_TRY(GIVE(major, device_version().major));
    return GIVE(minor, device_version().minor);
}

hipError_t hipDeviceGetName(char *name, int size, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    REQUIRE_VALID(name && size > 0);
    snprintf(name, size, "%s", properties_6().name);
    return hipSuccess;
}

hipError_t hipDeviceGetUuid(char *uuid, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    REQUIRE_VALID(uuid);
    struct hip_properties_6 properties = properties_6();
    memcpy(uuid, properties.uuid, sizeof properties.uuid);
    return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t *size, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    return GIVE(size, total_device_memory());
}

hipError_t hipDeviceGetPCIBusId(char *text, int size, int device) {
    BEGIN_CALL;
    REQUIRE_DEVICE(device);
    REQUIRE_VALID(text && size > 0 && snprintf(text, size, "%s", bus_id) < size);
    return hipSuccess;
}

hipError_t hipDeviceGetByPCIBusId(int *device, const char *text) {
    BEGIN_CALL;
    REQUIRE_VALID(text && !strcmp(text, bus_id));
    return GIVE(device, 0);
}
