// The entry points that the Vulkan loader calls. They give RADV's functions, or the wrappers in their place.
#include "vulkan/icd/icd.h"

#include "host/base/failure.h"

#include <string.h>
#include <vulkan/vk_icd.h>

struct radv_functions real;

const void *find_in_chain(const void *chain, VkStructureType type) {
    const VkBaseInStructure *item = chain;
    while (item && item->sType != type)
        item = item->pNext;
    return item;
}

// A function that began in an extension also has a name that ends in KHR.
static bool names_function(const char *name, const char *function) {
    size_t length = strlen(function);
    return !strncmp(name, function, length) && (!name[length] || !strcmp(name + length, "KHR"));
}

static PFN_vkVoidFunction wrapped(const char *name, PFN_vkVoidFunction function) {
#define X(own)                                         \
    if (function && names_function(name, "vk" #own)) { \
        real.own = (PFN_vk##own)function;              \
        return (PFN_vkVoidFunction)wrap_##own;         \
    }
    WRAPPED_FUNCTIONS(X)
#undef X
    return function;
}

PFN_vkVoidFunction wrap_GetDeviceProcAddr(VkDevice device, const char *name) {
    return wrapped(name, real.GetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction find_function(VkInstance instance, const char *name) {
    const struct radv *radv = start_runtime();
    return radv ? ((PFN_vkGetInstanceProcAddr)radv->find_instance_function)(instance, name) : NULL;
}

// Mesa gives a device's functions through an instance too, whatever extensions the device will have.
VkResult wrap_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkInstance *instance) {
    VkResult result = real.CreateInstance(info, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
#define X(name) real.name = (PFN_vk##name)find_function(*instance, "vk" #name);
    CALLED_FUNCTIONS(X)
    X(AllocateMemory)
#undef X
    return VK_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);
PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name);
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    const struct radv *radv = start_runtime();
    return radv ? ((PFN_vkNegotiateLoaderICDInterfaceVersion)radv->negotiate_version)(version)
                : VK_ERROR_INCOMPATIBLE_DRIVER;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
    return wrapped(name, find_function(instance, name));
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name) {
    const struct radv *radv = start_runtime();
    if (!radv || !radv->find_physical_device_function)
        return NULL;
    return wrapped(name, ((PFN_vkGetInstanceProcAddr)radv->find_physical_device_function)(instance, name));
}
