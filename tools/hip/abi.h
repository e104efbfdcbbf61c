// The structures and numbers that HIP programs were compiled with. Fields keep HIP's names, so that
// tests/hip/test_layout.c can compare them with HIP's headers. ROCm 7 has the layouts of ROCm 6.
#ifndef HIP_ABI_H
#define HIP_ABI_H

#include <stddef.h>
#include <stdint.h>

struct hip_dim3 {
    uint32_t x, y, z;
};

struct hip_properties_5 {
    char name[256];
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    int clockRate, memoryClockRate, memoryBusWidth;
    size_t totalConstMem;
    int major, minor, multiProcessorCount, l2CacheSize, maxThreadsPerMultiProcessor, computeMode;
    int clockInstructionRate;
    uint32_t arch;
    int concurrentKernels, pciDomainID, pciBusID, pciDeviceID;
    size_t maxSharedMemoryPerMultiProcessor;
    int isMultiGpuBoard, canMapHostMemory, gcnArch;
    char gcnArchName[256];
    int integrated, cooperativeLaunch, cooperativeMultiDeviceLaunch;
    int maxTexture1DLinear, maxTexture1D, maxTexture2D[2], maxTexture3D[3];
    void *hdp_registers[2];
    size_t memPitch, textureAlignment, texturePitchAlignment;
    int kernelExecTimeoutEnabled, ECCEnabled, tccDriver, unmatched_launches[4], isLargeBar, asicRevision;
    int managedMemory, directManagedMemAccessFromHost, concurrentManagedAccess, pageable_access[2];
};

struct hip_properties_6 {
    char name[256], uuid[16], luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory;
    int computeMode, maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture2D[2],
        other_2d_limits[7];
    int maxTexture3D[3], other_3d_limits[4], maxTexture1DLayered[2], maxTexture2DLayered[3], cube_limits[2];
    int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2], maxSurface2DLayered[3],
        cube_surface_limits[3];
    size_t surfaceAlignment;
    int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, asyncEngineCount;
    int unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize;
    int maxThreadsPerMultiProcessor, streamPrioritiesSupported, l1_caches[2];
    size_t sharedMemPerMultiprocessor;
    int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID;
    int hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio, pageableMemoryAccess;
    int concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem;
    int cooperativeLaunch, cooperativeMultiDeviceLaunch;
    size_t sharedMemPerBlockOptin;
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost;
    int maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock;
    int hostRegisterSupported, other_features[3], memoryPoolsSupported, more_features[8], reserved[63 + 32];
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    int clockInstructionRate;
    uint32_t arch;
    void *hdp_registers[2];
    int unmatched_launches[4], isLargeBar, asicRevision;
};

// Bits of `arch`: atomics, doubles, votes, shuffles, fences and 3-D grids. Funnel shifts, surfaces and
// launches from kernels are left out.
enum { HIP_ARCH_FEATURES = 0xb7ff };

struct hip_function_attributes {
    int binaryVersion, cacheModeCA;
    size_t constSizeBytes, localSizeBytes;
    int maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs, preferredShmemCarveout, ptxVersion;
    size_t sharedSizeBytes;
};

struct hip_pointer_attributes {
    int type, device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
};

struct hip_launch_parameters {
    void *func;
    struct hip_dim3 gridDim, blockDim;
    void **args;
    size_t sharedMem;
    void *stream;
};

struct hip_function_launch_parameters {
    void *function;
    struct hip_dim3 grid, block;
    unsigned sharedMemBytes;
    void *hStream;
    void **kernelParams;
};

struct hip_channel_format {
    int x, y, z, w, f;
};

struct hip_pitched_pointer {
    void *ptr;
    size_t pitch, xsize, ysize;
};

struct hip_extent {
    size_t width, height, depth;
};

struct hip_position {
    size_t x, y, z;
};

struct hip_copy_3d {
    void *srcArray;
    struct hip_position srcPos;
    struct hip_pitched_pointer srcPtr;
    void *dstArray;
    struct hip_position dstPos;
    struct hip_pitched_pointer dstPtr;
    struct hip_extent extent;
    int kind;
};

struct hip_copy_2d {
    size_t srcXInBytes, srcY;
    int srcMemoryType;
    void *srcHost, *srcDevice, *srcArray;
    size_t srcPitch, dstXInBytes, dstY;
    int dstMemoryType;
    void *dstHost, *dstDevice, *dstArray;
    size_t dstPitch, WidthInBytes, Height;
};

// Half of HIP_MEMCPY3D.
struct hip_driver_copy_end {
    size_t x, y, z, lod;
    int type;
    void *host, *device, *array;
    size_t pitch, height;
};

struct hip_driver_copy_3d {
    struct hip_driver_copy_end src, dst;
    struct hip_extent extent;
};

struct hip_driver_copy_end_5 {
    unsigned x, y, z, lod;
    int type;
    void *host, *device, *array;
    unsigned pitch, height;
};

struct hip_driver_copy_3d_5 {
    struct hip_driver_copy_end_5 src, dst;
    unsigned width, height, depth;
};

struct hip_location {
    int type, id;
};

struct hip_access {
    struct hip_location location;
    unsigned flags;
};

struct hip_pool_properties {
    int allocType, handleTypes;
    struct hip_location location;
    void *win32SecurityAttributes;
    size_t maxSize; // reserved in HIP 5.2
    unsigned char reserved[56];
};

// What the compiler passes to __hipRegisterFatBinary.
struct hip_fat_binary {
    uint32_t magic, version;
    const void *binary, *unused;
};
enum { HIP_FAT_BINARY_MAGIC = 0x48495046 };

enum {
    COPY_HOST_TO_HOST,
    COPY_TO_DEVICE,
    COPY_TO_HOST,
    COPY_ON_DEVICE,
    COPY_DEFAULT,
    COPY_WITHOUT_CU = 1024
};
enum { MEMORY_5_HOST, MEMORY_5_DEVICE, MEMORY_5_ARRAY };
enum { MEMORY_6_UNREGISTERED, MEMORY_6_HOST, MEMORY_6_DEVICE, MEMORY_6_MANAGED, MEMORY_6_ARRAY = 10 };
enum { LIMIT_STACK_SIZE, LIMIT_HEAP_SIZE = 2 };
enum { EXTRA_BUFFER = 1, EXTRA_BUFFER_SIZE, EXTRA_END };
enum { STREAM_PER_THREAD = 2, STREAM_NON_BLOCKING = 1 };
enum { EVENT_WITHOUT_TIMING = 2, EVENT_INTERPROCESS = 4, EVENT_EXTERNAL = 1 };
enum { WAIT_AT_LEAST, WAIT_EQUAL, WAIT_AND, WAIT_NOR };
enum { MULTI_DEVICE_FLAGS = 3, OCCUPANCY_FLAGS = 1, LAST_CACHE_CONFIG = 3, LAST_BANK_CONFIG = 2 };
enum { HOST_ALLOC_FLAGS = 7, REGISTER_FLAGS = 15, SCHEDULE_FLAGS = 7 };
enum { SET_PREFERRED = 3, UNSET_PREFERRED, SET_ACCESSED_BY, UNSET_ACCESSED_BY };
enum { RANGE_READ_MOSTLY = 1, RANGE_PREFERRED, RANGE_ACCESSED_BY, RANGE_PREFETCHED, RANGE_COHERENCY = 100 };
enum { GRAIN_FINE, GRAIN_COARSE, GRAIN_MIXED };
enum { POOL_PINNED = 1, LOCATION_DEVICE = 1, ACCESS_READ_WRITE = 3 };
enum { POOL_LAST_REUSE = 3, POOL_THRESHOLD, POOL_RESERVED, POOL_MOST_RESERVED, POOL_USED, POOL_MOST_USED };

enum { ATTACH_GLOBAL = 1, ATTACH_HOST = 2, ATTACH_SINGLE = 4 };
enum { FINE_GRAINED_MEMORY = 1, SIGNAL_MEMORY = 2, UNCACHED_MEMORY = 3, LAST_KIND_OF_MEMORY = 4 };
enum { SET_READ_MOSTLY = 1, UNSET_READ_MOSTLY = 2, SET_COARSE_GRAIN = 100, UNSET_COARSE_GRAIN = 101 };
enum {
    HOST_MAPPED = 2,
    HOST_NUMA_USER = 0x20000000,
    HOST_COHERENT = 0x40000000,
    REGISTER_COARSE_GRAINED = 8
};
#define HOST_NON_COHERENT 0x80000000U
enum { DEVICE_FLAGS = 0x1f };
#define BOTH_COHERENCES 0xc0000000U     // of pinned memory
#define EVENT_RELEASE_FLAGS 0xe0000000U // of which an event may have one
#define EVENT_FLAGS 0xe0000007U
enum { SET_DYNAMIC_LDS = 8, SET_CARVEOUT };
enum { NO_SUCH_DEVICE = -2, CPU_DEVICE };

enum {
    FUNCTION_MAX_THREADS,
    FUNCTION_LDS_SIZE,
    FUNCTION_CONSTANT_SIZE,
    FUNCTION_SCRATCH_SIZE,
    FUNCTION_REGISTERS,
    FUNCTION_PTX_VERSION,
    FUNCTION_BINARY_VERSION,
    FUNCTION_CACHE_MODE,
    FUNCTION_MAX_DYNAMIC_LDS,
    FUNCTION_CARVEOUT,
};

enum {
    POINTER_TYPE = 2,
    POINTER_ON_DEVICE,
    POINTER_ON_HOST,
    POINTER_SYNCS = 6,
    POINTER_BUFFER_ID,
    POINTER_IS_MANAGED,
    POINTER_DEVICE,
    POINTER_RANGE_START = 11,
    POINTER_RANGE_SIZE,
    POINTER_IS_MAPPED,
    POINTER_FLAGS = 16,
    POINTER_POOL,
};

#endif
