// The stand-in's structures and numbers, against HIP's own headers: Debian's, or those of ROCm 6 and later.
#include "hip/graph/abi.h"
#include "hip/texture/abi.h"

#include <hip/hip_runtime_api.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SAME_PLACE(ours, theirs) assert_int_equal(offsetof(OURS, ours), offsetof(THEIRS, theirs))
#define SAME(field)           \
    SAME_PLACE(field, field); \
    assert_int_equal(sizeof(((OURS *)NULL)->field), sizeof(((THEIRS *)NULL)->field))
#define SAME_3(a, b, c) \
    SAME(a);            \
    SAME(b);            \
    SAME(c)
#define SAME_SIZE assert_int_equal(sizeof(OURS), sizeof(THEIRS))

static void test_device_properties(void **state) {
    (void)state;
#if HIP_VERSION_MAJOR < 6
    typedef struct hip_properties_5 OURS;
#else
    typedef struct hip_properties_6 OURS;
#endif
    typedef hipDeviceProp_t THEIRS;
    SAME_SIZE;
    SAME_3(name, totalGlobalMem, sharedMemPerBlock);
    SAME_3(regsPerBlock, warpSize, maxThreadsPerBlock);
    SAME_3(maxThreadsDim, maxGridSize, clockRate);
    SAME_3(memoryClockRate, memoryBusWidth, totalConstMem);
    SAME_3(major, minor, multiProcessorCount);
    SAME_3(l2CacheSize, maxThreadsPerMultiProcessor, clockInstructionRate);
    SAME_3(arch, maxSharedMemoryPerMultiProcessor, canMapHostMemory);
    SAME_3(gcnArchName, cooperativeLaunch, memPitch);
    SAME_3(textureAlignment, texturePitchAlignment, isLargeBar);
    SAME_3(managedMemory, directManagedMemAccessFromHost, concurrentManagedAccess);
#if HIP_VERSION_MAJOR < 6
    SAME(gcnArch);
#else
    SAME_3(uuid, unifiedAddressing, streamPrioritiesSupported);
    SAME_3(sharedMemPerMultiprocessor, sharedMemPerBlockOptin, regsPerMultiprocessor);
    SAME_3(hostNativeAtomicSupported, canUseHostPointerForRegisteredMem, maxBlocksPerMultiProcessor);
    SAME(hostRegisterSupported);
#endif
    hipDeviceArch_t arch;
    memcpy(&arch, &(uint32_t){HIP_ARCH_FEATURES}, sizeof arch);
    assert_true(arch.hasGlobalInt32Atomics && arch.hasDoubles && arch.hasWarpShuffle && arch.has3dGrid);
    assert_false(arch.hasFunnelShift || arch.hasSurfaceFuncs || arch.hasDynamicParallelism);
}

static void test_function_attributes(void **state) {
    (void)state;
    typedef struct hip_function_attributes OURS;
    typedef hipFuncAttributes THEIRS;
    SAME_SIZE;
    SAME_3(binaryVersion, constSizeBytes, localSizeBytes);
    SAME_3(maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs);
    SAME_3(preferredShmemCarveout, ptxVersion, sharedSizeBytes);
}

static void test_pointer_attributes(void **state) {
    (void)state;
    typedef struct hip_pointer_attributes OURS;
    typedef hipPointerAttribute_t THEIRS;
    SAME_SIZE;
    SAME_3(device, devicePointer, hostPointer);
    SAME(isManaged);
    SAME(allocationFlags);
}

static void test_launch_parameters(void **state) {
    (void)state;
    typedef struct hip_launch_parameters OURS;
    typedef hipLaunchParams THEIRS;
    SAME_SIZE;
    SAME_3(func, gridDim.y, blockDim.z);
    SAME_PLACE(args, args);
    SAME_PLACE(stream, stream);
    SAME(sharedMem);
#if HIP_VERSION_MAJOR >= 6
    {
        typedef struct hip_function_launch_parameters OURS;
        typedef hipFunctionLaunchParams THEIRS;
        SAME_SIZE;
        SAME_PLACE(block.z, blockDimZ);
        SAME_PLACE(hStream, hStream);
        SAME(sharedMemBytes);
    }
#endif
}

static void test_copy_3d(void **state) {
    (void)state;
    typedef struct hip_copy_3d OURS;
    typedef hipMemcpy3DParms THEIRS;
    SAME_SIZE;
    SAME_3(srcPos.x, srcPos.y, srcPos.z);
    SAME_3(srcPtr.ptr, srcPtr.pitch, srcPtr.ysize);
    SAME_3(dstPos, dstPtr, kind);
    SAME_3(extent.width, extent.height, extent.depth);
    SAME_PLACE(srcArray, srcArray);
    SAME_PLACE(dstArray, dstArray);
}

static void test_copy_2d(void **state) {
    (void)state;
    typedef struct hip_copy_2d OURS;
    typedef hip_Memcpy2D THEIRS;
    SAME_SIZE;
    SAME_3(srcXInBytes, srcY, srcMemoryType);
    SAME_3(srcHost, srcDevice, srcPitch);
    SAME_3(dstXInBytes, dstY, dstMemoryType);
    SAME_3(dstHost, dstDevice, dstPitch);
    SAME(WidthInBytes);
    SAME(Height);
}

static void test_nodes(void **state) {
    (void)state;
    {
        typedef struct hip_kernel_node OURS;
        typedef hipKernelNodeParams THEIRS;
        SAME_SIZE;
        SAME_3(func, gridDim, sharedMemBytes);
    }
    {
        typedef struct hip_fill_node OURS;
        typedef hipMemsetParams THEIRS;
        SAME_SIZE;
        SAME_3(elementSize, height, pitch);
        SAME_3(dst, value, width);
    }
    assert_int_equal(sizeof(struct hip_host_node), sizeof(hipHostNodeParams));
    assert_int_equal(sizeof(struct hip_pool_properties), sizeof(hipMemPoolProps));
}

static void test_textures(void **state) {
    (void)state;
    {
        typedef struct hip_resource OURS;
        typedef hipResourceDesc THEIRS;
        SAME_SIZE;
        SAME_PLACE(desc, res.linear.desc);
        SAME_PLACE(width, res.linear.sizeInBytes);
        SAME_PLACE(pitchInBytes, res.pitch2D.pitchInBytes);
    }
    {
        typedef struct hip_texture OURS;
        typedef hipTextureDesc THEIRS;
        SAME_SIZE;
        SAME_3(filterMode, readMode, normalizedCoords);
    }
    {
        typedef struct hip_texture_reference OURS;
        typedef textureReference THEIRS;
        SAME_SIZE;
        SAME_3(addressMode, channelDesc, format);
        SAME_PLACE(textureObject, textureObject);
    }
    assert_int_equal(sizeof(struct hip_array_3d_descriptor), sizeof(HIP_ARRAY3D_DESCRIPTOR));
    assert_int_equal(sizeof(struct hip_driver_resource), sizeof(HIP_RESOURCE_DESC));
    assert_int_equal(sizeof(struct hip_driver_texture), sizeof(HIP_TEXTURE_DESC));
    assert_int_equal(sizeof(struct hip_resource_view), sizeof(struct hipResourceViewDesc));
}

static void test_numbers(void **state) {
    (void)state;
    static const long pairs[][2] = {
#define ERROR(name, number, text) {number, hipError##name},
#include "hip/errors.def"
#define ATTRIBUTE(name, number, property) {number, hipDeviceAttribute##name},
#if HIP_VERSION_MAJOR < 6
#define ATTRIBUTE_6(name, number, property)
        {MEMORY_5_HOST, hipMemoryTypeHost},
        {MEMORY_5_DEVICE, hipMemoryTypeDevice},
        {MEMORY_5_ARRAY, hipMemoryTypeArray},
#else
#define ATTRIBUTE_6 ATTRIBUTE
        {MEMORY_6_UNREGISTERED, hipMemoryTypeUnregistered},
        {MEMORY_6_HOST, hipMemoryTypeHost},
        {MEMORY_6_DEVICE, hipMemoryTypeDevice},
        {MEMORY_6_MANAGED, hipMemoryTypeManaged},
        {MEMORY_6_ARRAY, hipMemoryTypeArray},
        {COPY_WITHOUT_CU, hipMemcpyDeviceToDeviceNoCU},
        {LIMIT_STACK_SIZE, hipLimitStackSize},
#endif
#if HIP_VERSION_MAJOR < 6
#define NO_NUMBER(name, number) {number, hipDeviceAttribute##name},
#else
#define NO_NUMBER(name, number)
#endif
#include "hip/attributes.def"
        {COPY_HOST_TO_HOST, hipMemcpyHostToHost},
        {COPY_DEFAULT, hipMemcpyDefault},
        {LIMIT_HEAP_SIZE, hipLimitMallocHeapSize},
        {EXTRA_BUFFER, (long)HIP_LAUNCH_PARAM_BUFFER_POINTER},
        {EXTRA_BUFFER_SIZE, (long)HIP_LAUNCH_PARAM_BUFFER_SIZE},
        {EXTRA_END, (long)HIP_LAUNCH_PARAM_END},
        {STREAM_PER_THREAD, (long)hipStreamPerThread},
        {STREAM_NON_BLOCKING, hipStreamNonBlocking},
        {EVENT_WITHOUT_TIMING, hipEventDisableTiming},
        {EVENT_RELEASE_FLAGS & 0xc0000000, hipEventReleaseToDevice | hipEventReleaseToSystem},
        {NODE_EVENT_RECORD + (HIP_VERSION_MAJOR < 6), hipGraphNodeTypeEventRecord},
        {CAPTURE_RELAXED, hipStreamCaptureModeRelaxed},
        {CAPTURE_SPOILT, hipStreamCaptureStatusInvalidated},
        {UPDATE_PARAMETERS_CHANGED, hipGraphExecUpdateErrorParametersChanged},
        {FORMAT_I32, HIP_AD_FORMAT_SIGNED_INT32},
        {RESOURCE_PITCHED, hipResourceTypePitch2D},
        {ADDRESS_BORDER, hipAddressModeBorder},
        {BOTH_COHERENCES, hipHostMallocCoherent | hipHostMallocNonCoherent},
        {ATTACH_GLOBAL, hipMemAttachGlobal},
        {ATTACH_HOST, hipMemAttachHost},
        {SIGNAL_MEMORY, hipMallocSignalMemory},
        {SET_READ_MOSTLY, hipMemAdviseSetReadMostly},
        {UNSET_READ_MOSTLY, hipMemAdviseUnsetReadMostly},
        {DEVICE_FLAGS, hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax},
        {SET_DYNAMIC_LDS, hipFuncAttributeMaxDynamicSharedMemorySize},
        {SET_CARVEOUT, hipFuncAttributePreferredSharedMemoryCarveout},
        {NO_SUCH_DEVICE, hipInvalidDeviceId},
        {CPU_DEVICE, hipCpuDeviceId},
        {FUNCTION_LDS_SIZE, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
        {FUNCTION_REGISTERS, HIP_FUNC_ATTRIBUTE_NUM_REGS},
        {FUNCTION_CARVEOUT, HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT},
        {POINTER_TYPE, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE},
        {POINTER_ON_HOST, HIP_POINTER_ATTRIBUTE_HOST_POINTER},
        {POINTER_DEVICE, HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL},
        {POINTER_IS_MAPPED, HIP_POINTER_ATTRIBUTE_MAPPED},
        {sizeof(struct hip_channel_format), sizeof(hipChannelFormatDesc)},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        assert_int_equal(pairs[i][0], pairs[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_device_properties),
        cmocka_unit_test(test_function_attributes),
        cmocka_unit_test(test_pointer_attributes),
        cmocka_unit_test(test_launch_parameters),
        cmocka_unit_test(test_copy_3d),
        cmocka_unit_test(test_copy_2d),
        cmocka_unit_test(test_nodes),
        cmocka_unit_test(test_textures),
        cmocka_unit_test(test_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
