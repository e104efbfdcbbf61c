// The Vulkan driver that `gcnsim exec` gives a program: RADV over the stand-in for the kernel driver, with a
// few of its functions wrapped.
#ifndef VULKAN_ICD_ICD_H
#define VULKAN_ICD_ICD_H

#define VK_NO_PROTOTYPES

#include "vulkan/kernel/kernel.h"

#include <vulkan/vulkan_core.h>

// clang-format off
#define WRAPPED_FUNCTIONS(X) \
    X(CreateInstance) X(GetDeviceProcAddr) X(CreateDevice) X(DestroyDevice) X(CreateCommandPool) X(AllocateMemory) \
    X(CreateImage) X(GetDeviceImageMemoryRequirements) X(SetEvent) X(CreateShaderModule) X(DestroyShaderModule) \
    X(CreateComputePipelines) X(UpdateDescriptorSets) X(CmdBindPipeline) X(CmdBindDescriptorSets) \
    X(CmdDispatch) X(CmdDispatchBase) X(CmdDispatchIndirect)
#define CALLED_FUNCTIONS(X) \
    X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceMemoryProperties) X(CreateBuffer) \
    X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) X(MapMemory) X(FreeMemory) \
    X(GetBufferDeviceAddressKHR) X(CmdWriteBufferMarkerAMD)
// clang-format on

// RADV's own functions. They serve every instance and device.
extern struct radv_functions {
#define X(name) PFN_vk##name name;
    WRAPPED_FUNCTIONS(X) CALLED_FUNCTIONS(X)
#undef X
} real;

#define X(name) __typeof__(*(PFN_vk##name)0) wrap_##name;
WRAPPED_FUNCTIONS(X)
#undef X

// The structure of a type in a pNext chain, or NULL.
const void *find_in_chain(const void *chain, VkStructureType type);

enum { MAX_SETS = 32 };

// PM4 does not say which pipeline a dispatch belongs to. So the wrappers record commands that write that to a
// buffer of the device, where it stands when the dispatch runs.
struct markers {
    uint32_t is_program_dispatch;      // and not one that the driver makes for a copy or a fill
    uint32_t pipeline, sets[MAX_SETS]; // each is a handle's key_of
};

// RADV's handles are aligned pointers, so this keeps the bits in which they differ.
static inline uint32_t key_of(const void *handle) {
    return (uint32_t)((uintptr_t)handle >> 3);
}

// device.c

void write_marker(VkCommandBuffer commands, size_t offset, uint32_t value);

// Returns false if the dispatch that is running is the driver's own.
bool read_markers(struct markers *markers);

bool has_robust_access(VkDevice device);

// names.c

struct pipeline_facts {
    char name[112];
    bool is_robust;
};

struct pipeline_facts describe_pipeline(const struct markers *markers);

// Prints which bindings of the dispatch lead to a buffer's address.
void print_bindings(const struct markers *markers, uint64_t address);

// runtime.c

// Returns NULL, having said why, if there can be no device.
const struct radv *start_runtime(void);

#endif
