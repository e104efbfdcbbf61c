// Questions about a kernel: its attributes, and how many of its blocks fit on the device.
#include "hip/device.h"
#include "hip/module.h"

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
    REQUIRE_VALID(attribute == SET_CARVEOUT ||
                  (attribute == SET_DYNAMIC_LDS && value >= 0 && value <= all.maxDynamicSharedSizeBytes));
    return hipSuccess;
}

hipError_t hipFuncSetCacheConfig(const void *stub) {
    BEGIN_CALL;
    REQUIRE(find_handle(HANDLE_HOST_FUNCTION, stub), hipErrorInvalidDeviceFunction);
    return hipSuccess;
}

static int blocks_per_unit(const gcnsim_kernel *kernel, int block_size, size_t lds_size) {
    if ((unsigned)block_size > gcnsim_kernel_describe(kernel)->max_block_size || lds_size > UINT32_MAX)
        return 0;
    return (int)gcnsim_kernel_occupancy(kernel, block_size, (uint32_t)lds_size).groups_per_unit;
}

static hipError_t count_blocks(enum handle_kind kind, const void *handle, int *count, int block_size,
                               size_t lds_size) {
    struct symbol *symbol;
    HIP_TRY(find_kernel(kind, handle, &symbol));
    REQUIRE_VALID(block_size > 0);
    return GIVE(count, blocks_per_unit(symbol->kernel, block_size, lds_size));
}

// The largest of the sizes that keep the most threads on a compute unit.
static hipError_t choose_block(enum handle_kind kind, const void *handle, int *grid_size, int *block_size,
                               size_t lds_size, int limit) {
    struct symbol *symbol;
    HIP_TRY(find_kernel(kind, handle, &symbol));
    REQUIRE_VALID(grid_size && block_size && limit >= 0);
    int largest = (int)gcnsim_kernel_describe(symbol->kernel)->max_block_size, best_size = 0, best_count = 0;
    for (int size = limit && limit < largest ? limit : largest; size > 0;
         size = (size - 1) / GCNSIM_LANES * GCNSIM_LANES) {
        int count = blocks_per_unit(symbol->kernel, size, lds_size);
        if (count * size > best_count * best_size) {
            best_size = size;
            best_count = count;
        }
    }
    *block_size = best_size;
    *grid_size = best_count * COMPUTE_UNITS;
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
