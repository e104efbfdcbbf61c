// The wrappers that keep a program within what the simulator has: linear images, and no draws for copies.
#include "vulkan/icd/icd.h"

#include "host/base/failure.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

struct device {
    VkDevice handle;
    uint32_t compute_family;
    bool is_robust;
    VkBuffer marker_buffer;
    VkDeviceMemory marker_memory;
    struct markers *markers;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST(struct device) devices;

// The loader starts a device and each of its command buffers with the same pointer.
static struct device find_device(const void *handle) {
    struct device found = {0};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < devices.count; i++)
        if (*(void *const *)devices.items[i].handle == *(void *const *)handle)
            found = devices.items[i];
    pthread_mutex_unlock(&lock);
    return found;
}

bool has_robust_access(VkDevice device) {
    return find_device(device).is_robust;
}

void write_marker(VkCommandBuffer commands, size_t offset, uint32_t value) {
    real.CmdWriteBufferMarkerAMD(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                 find_device(commands).marker_buffer, offset, value);
}

// The flag is cleared, since a dispatch that fails ends its submission before the command that would do so.
bool read_markers(struct markers *markers) {
    *markers = (struct markers){0};
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < devices.count; i++) {
        if (devices.items[i].markers->is_program_dispatch)
            *markers = *devices.items[i].markers;
        devices.items[i].markers->is_program_dispatch = false;
    }
    pthread_mutex_unlock(&lock);
    return markers->is_program_dispatch;
}

static uint32_t find_compute_family(VkPhysicalDevice physical) {
    VkQueueFamilyProperties families[8];
    uint32_t count = COUNT_OF(families);
    real.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) == VK_QUEUE_COMPUTE_BIT)
            return i;
    return 0;
}

static uint32_t find_host_memory_type(VkPhysicalDevice physical, uint32_t allowed) {
    VkPhysicalDeviceMemoryProperties memory;
    real.GetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT)
            return i;
    return 0;
}

static VkResult create_markers(VkPhysicalDevice physical, struct device *device) {
    const VkBufferCreateInfo buffer = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = sizeof(struct markers),
                                       .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkResult result = real.CreateBuffer(device->handle, &buffer, NULL, &device->marker_buffer);
    if (result != VK_SUCCESS)
        return result;
    VkMemoryRequirements needs;
    real.GetBufferMemoryRequirements(device->handle, device->marker_buffer, &needs);
    const VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                         find_host_memory_type(physical, needs.memoryTypeBits)};
    result = real.AllocateMemory(device->handle, &memory, NULL, &device->marker_memory);
    if (result == VK_SUCCESS)
        result = real.BindBufferMemory(device->handle, device->marker_buffer, device->marker_memory, 0);
    if (result == VK_SUCCESS)
        result = real.MapMemory(device->handle, device->marker_memory, 0, VK_WHOLE_SIZE, 0,
                                (void **)&device->markers);
    return result;
}

static void destroy_device(const struct device *device, const VkAllocationCallbacks *allocator) {
    real.DestroyBuffer(device->handle, device->marker_buffer, NULL);
    real.FreeMemory(device->handle, device->marker_memory, NULL);
    real.DestroyDevice(device->handle, allocator);
}

VkResult wrap_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkDevice *handle) {
    const char **extensions = (const char **)allocate(info->enabledExtensionCount + 2, sizeof *extensions);
    VkDeviceCreateInfo own = *info;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        extensions[i] = info->ppEnabledExtensionNames[i];
    extensions[own.enabledExtensionCount++] = VK_AMD_BUFFER_MARKER_EXTENSION_NAME;
    extensions[own.enabledExtensionCount++] = VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME;
    own.ppEnabledExtensionNames = extensions;
    VkResult result = real.CreateDevice(physical, &own, allocator, handle);
    free((void *)extensions);
    if (result != VK_SUCCESS)
        return result;

    const VkPhysicalDeviceFeatures2 *chained =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *features = chained ? &chained->features : info->pEnabledFeatures;
    struct device device = {*handle, find_compute_family(physical),
                            .is_robust = features && features->robustBufferAccess};
    result = create_markers(physical, &device);
    if (result != VK_SUCCESS) {
        destroy_device(&device, allocator);
        return result;
    }
    pthread_mutex_lock(&lock);
    LIST_PUSH(devices, device);
    pthread_mutex_unlock(&lock);
    return VK_SUCCESS;
}

void wrap_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator) {
    if (!handle)
        return;
    struct device device = {.handle = handle};
    pthread_mutex_lock(&lock);
    for (size_t i = devices.count; i--;) {
        if (devices.items[i].handle == handle) {
            device = devices.items[i];
            devices.items[i] = devices.items[--devices.count];
        }
    }
    pthread_mutex_unlock(&lock);
    destroy_device(&device, allocator);
}

// For the graphics queue, RADV copies and clears images by drawing. For a compute queue it dispatches, and
// the stand-in runs such commands on any queue.
VkResult wrap_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkCommandPool *pool) {
    VkCommandPoolCreateInfo own = *info;
    own.queueFamilyIndex = find_device(device).compute_family;
    return real.CreateCommandPool(device, &own, allocator, pool);
}

VkResult wrap_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    static atomic_uint count;
    char label[48];
    snprintf(label, sizeof label, "allocation %u", ++count);
    label_next_allocation(label, info->allocationSize);
    VkResult result = real.AllocateMemory(device, info, allocator, memory);
    label_next_allocation(NULL, 0);
    return result;
}

// A program cannot see the layout of an optimal image, so it may as well be linear. Hardware has no linear
// depth, multisampled or sparse images; a shader that uses one is reported as unsupported.
static VkImageCreateInfo made_linear(const VkImageCreateInfo *info) {
    VkImageCreateInfo own = *info;
    bool is_depth = info->format >= VK_FORMAT_D16_UNORM && info->format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    if (info->tiling == VK_IMAGE_TILING_OPTIMAL && info->samples == VK_SAMPLE_COUNT_1_BIT && !is_depth &&
        !(info->flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT))
        own.tiling = VK_IMAGE_TILING_LINEAR;
    return own;
}

VkResult wrap_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkImage *image) {
    VkImageCreateInfo own = made_linear(info);
    return real.CreateImage(device, &own, allocator, image);
}

void wrap_GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info,
                                           VkMemoryRequirements2 *needs) {
    VkImageCreateInfo image = made_linear(info->pCreateInfo);
    VkDeviceImageMemoryRequirements own = *info;
    own.pCreateInfo = &image;
    real.GetDeviceImageMemoryRequirements(device, &own, needs);
}

VkResult wrap_SetEvent(VkDevice device, VkEvent event) {
    VkResult result = real.SetEvent(device, event);
    resume_submissions();
    return result;
}
