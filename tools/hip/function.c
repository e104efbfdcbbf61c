// Questions about a kernel: its attributes, and how many of its blocks fit on the device.
#include "hip/device.h"
#include "hip/module.h"
#include "sim/support/bits.h"

#include <gcnsim/layout.h>
#include <gcnsim/occupancy.h>

static struct hip_function_attributes attributes_of(const gcnsim_kernel *kernel) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(kernel);
    struct device_version version = device_version();
    return (struct hip_function_attributes){
        .binaryVersion = version.major * 10 + version.minor,
        .ptxVersion = version.major * 10 + version.minor,
        .localSizeBytes = info->scratch_size,
        .sharedSizeBytes = info->lds_size,
        .maxDynamicSharedSizeBytes = (int)(device_info().lds_size - info->lds_size),
        .maxThreadsPerBlock = (int)info->max_block_size,
        .numRegs = (int)gcnsim_kernel_layout(kernel).vgpr_count,
    };
}

hipError_t hipFuncGetAttributes(struct hip_function_attributes *attributes, const void *stub) {
    BEGIN_CALL;
    struct symbol *symbol;
    REQUIRE_VALID(attributes);
    HIP_TRY(find_kernel(HANDLE_HOST_FUNCTION, stub, &symbol));
    return GIVE(attributes, attributes_of(symbol->kernel));
}

hipError_t hipFuncGetAttribute(int *value, int attribute, const void *function) {
    BEGIN_CALL;
    struct symbol *symbol;
    HIP_TRY(find_kernel(HANDLE_FUNCTION, function, &symbol));
    struct hip_function_attributes all = attributes_of(symbol->kernel);
    const int values[] = {
        [FUNCTION_MAX_THREADS] = all.maxThreadsPerBlock,
        [FUNCTION_LDS_SIZE] = (int)all.sharedSizeBytes,
        [FUNCTION_CONSTANT_SIZE] = (int)all.constSizeBytes,
        [FUNCTION_SCRATCH_SIZE] = (int)all.localSizeBytes,
        [FUNCTION_REGISTERS] = all.numRegs,
        [FUNCTION_PTX_VERSION] = all.ptxVersion,
        [FUNCTION_BINARY_VERSION] = all.binaryVersion,
        [FUNCTION_CACHE_MODE] = all.cacheModeCA,
        [FUNCTION_MAX_DYNAMIC_LDS] = all.maxDynamicSharedSizeBytes,
        [FUNCTION_CARVEOUT] = all.preferredShmemCarveout,
    };
    REQUIRE_VALID(attribute >= 0 && attribute <= FUNCTION_CARVEOUT);
    return GIVE(value, values[attribute]);
}

// A kernel may use all of LDS without opting in, so these only validate their arguments.
hipError_t hipFuncSetAttribute(const void *stub, int attribute, int value) {
    BEGIN_CALL;
    struct hip_function_attributes all;
    HIP_TRY(hipFuncGetAttributes(&all, stub));
    REQUIRE_VALID((attribute == SET_CARVEOUT && value >= -1 && value <= 100) ||
                  (attribute == SET_DYNAMIC_LDS && value >= 0 && value <= all.maxDynamicSharedSizeBytes));
    return hipSuccess;
}

static hipError_t check_preference(const void *function, unsigned preference, unsigned last) {
    REQUIRE(function, hipErrorInvalidDeviceFunction);
    REQUIRE_VALID(preference <= last);
    return hipSuccess;
}

hipError_t hipFuncSetCacheConfig(const void *function, unsigned preference) {
    BEGIN_CALL;
    return check_preference(function, preference, LAST_CACHE_CONFIG);
}

hipError_t hipFuncSetSharedMemConfig(const void *function, unsigned banks) {
    BEGIN_CALL;
    return check_preference(function, banks, LAST_BANK_CONFIG);
}

// HIP counts at most 8 waves for each SIMD, whatever the processor has room for, and ignores barriers.
static int threads_per_unit(const gcnsim_kernel *kernel) {
    enum { SIMDS = 4, MOST_WAVES = 8 };
    uint32_t waves = gcnsim_kernel_occupancy(kernel, GCNSIM_LANES, 0).waves_by_registers;
    return (int)min_u64(waves, MOST_WAVES) * SIMDS * GCNSIM_LANES;
}

int blocks_per_unit(const gcnsim_kernel *kernel, int block_size, size_t dynamic_lds_size) {
    uint64_t lds_size = gcnsim_kernel_describe(kernel)->lds_size + min_u64(dynamic_lds_size, UINT32_MAX);
    uint64_t count =
        block_size > MAX_BLOCK_SIZE ? 0 : threads_per_unit(kernel) / round_up(block_size, GCNSIM_LANES);
    return (int)(lds_size ? min_u64(count, device_info().lds_size / lds_size) : count);
}

static hipError_t count_blocks(enum handle_kind kind, const void *handle, int *count, int block_size,
                               size_t lds_size) {
    struct symbol *symbol;
    REQUIRE_VALID(count && (handle || kind == HANDLE_HOST_FUNCTION));
    HIP_TRY(find_kernel(kind, handle, &symbol));
    REQUIRE_VALID(block_size > 0);
    return GIVE(count, blocks_per_unit(symbol->kernel, block_size, lds_size));
}

// Unlike HIP, it keeps within the kernel's launch bounds, since a larger block could not be launched.
static hipError_t choose_block(enum handle_kind kind, const void *handle, int *grid_size, int *block_size,
                               size_t lds_size, int limit) {
    struct symbol *symbol;
    REQUIRE_VALID(grid_size && block_size && (handle || kind == HANDLE_HOST_FUNCTION));
    HIP_TRY(find_kernel(kind, handle, &symbol));
    uint64_t size = round_up(limit > 0 ? limit : MAX_BLOCK_SIZE, GCNSIM_LANES);
    size = min_u64(size, min_u64(gcnsim_kernel_describe(symbol->kernel)->max_block_size, MAX_BLOCK_SIZE));
    *block_size = (int)min_u64(size, threads_per_unit(symbol->kernel));
    *grid_size = blocks_per_unit(symbol->kernel, *block_size, lds_size) * COMPUTE_UNITS;
    return hipSuccess;
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *stub, int block_size,
                                                        size_t lds_size) {
    BEGIN_CALL;
    return count_blocks(HANDLE_HOST_FUNCTION, stub, count, block_size, lds_size);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *count, const void *function,
                                                              int block_size, size_t lds_size) {
    BEGIN_CALL;
    return count_blocks(HANDLE_FUNCTION, function, count, block_size, lds_size);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *stub,
                                             size_t lds_size, int limit) {
    BEGIN_CALL;
    return choose_block(HANDLE_HOST_FUNCTION, stub, grid_size, block_size, lds_size, limit);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, const void *function,
                                                   size_t lds_size, int limit) {
    BEGIN_CALL;
    return choose_block(HANDLE_FUNCTION, function, grid_size, block_size, lds_size, limit);
}

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, const void *stub, int block_size,
                                                                 size_t lds_size, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= OCCUPANCY_FLAGS, flags);
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(count, stub, block_size, lds_size);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *count, const void *function,
                                                                       int block_size, size_t lds_size,
                                                                       unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= OCCUPANCY_FLAGS, flags);
    return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(count, function, block_size, lds_size);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                            const void *function, size_t lds_size, int limit,
                                                            unsigned flags) {
    BEGIN_CALL;
    REQUIRE_FLAGS(flags <= OCCUPANCY_FLAGS, flags);
    return hipModuleOccupancyMaxPotentialBlockSize(grid_size, block_size, function, lds_size, limit);
}
