#include "support.h"

VkPhysicalDevice physical;
VkDevice device;
VkQueue queue;
VkCommandPool pool;

void start_vulkan(bool is_robust) {
    VkInstance instance;
    uint32_t count = 1;
    CHECK(vkCreateInstance(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
             .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3)),
        NULL, &instance));
    CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
    VkPhysicalDeviceFeatures2 *features =
        INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2,
             .pNext = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                           .pNext = INFO(VkPhysicalDeviceVulkan13Features,
                                         PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = NULL)));
    vkGetPhysicalDeviceFeatures2(physical, features);
    features->features.robustBufferAccess = is_robust;
    CHECK(vkCreateDevice(physical,
                         INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features,
                              .queueCreateInfoCount = 1,
                              .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                                        .queueCount = 1, .pQueuePriorities = &(float){1})),
                         NULL, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);
    CHECK(vkCreateCommandPool(
        device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = 0), NULL, &pool));
}

void *read_whole_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
    *size = (size_t)ftell(file);
    void *bytes = malloc(*size);
    REQUIRE(bytes && fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, *size, file) == *size);
    fclose(file);
    return bytes;
}

static VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties types;
    VkDeviceMemory memory;
    uint32_t type = 0;
    vkGetPhysicalDeviceMemoryProperties(physical, &types);
    while (!(needs.memoryTypeBits >> type & 1) || (types.memoryTypes[type].propertyFlags & flags) != flags)
        type++;
    CHECK(vkAllocateMemory(device,
                           INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                .memoryTypeIndex = type),
                           NULL, &memory));
    return memory;
}

struct buffer create_buffer(VkDeviceSize size) {
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                     VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                     VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    struct buffer buffer = {.size = size};
    VkMemoryRequirements needs;
    CHECK(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = usage),
                         NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(device, buffer.handle, &needs);
    VkDeviceMemory memory =
        allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkBindBufferMemory(device, buffer.handle, memory, 0));
    CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.data));
    return buffer;
}

struct image create_image(VkCommandBuffer commands, VkImageViewType type, VkFormat format, VkExtent3D extent,
                          uint32_t layers, uint32_t levels, VkImageUsageFlags usage) {
    struct image image = {.extent = extent, .all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, levels, 0, layers}};
    VkMemoryRequirements needs;
    CHECK(vkCreateImage(
        device,
        INFO(VkImageCreateInfo, IMAGE_CREATE_INFO,
             .flags = type == VK_IMAGE_VIEW_TYPE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
             .imageType = type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
             .format = format, .extent = extent, .mipLevels = levels, .arrayLayers = layers,
             .samples = VK_SAMPLE_COUNT_1_BIT,
             .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT),
        NULL, &image.handle));
    vkGetImageMemoryRequirements(device, image.handle, &needs);
    CHECK(vkBindImageMemory(device, image.handle, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
    CHECK(vkCreateImageView(device,
                            INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image.handle,
                                 .viewType = type, .format = format, .subresourceRange = image.all),
                            NULL, &image.view));
    vkCmdPipelineBarrier(
        commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL,
        1,
        INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
             .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image.handle, .subresourceRange = image.all));
    return image;
}

static uint32_t shrunk(uint32_t size, uint32_t level) {
    return size >> level ? size >> level : 1;
}

VkBufferImageCopy whole_level(const struct image *image, uint32_t level, VkDeviceSize offset) {
    return (VkBufferImageCopy){
        offset, .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, image->all.layerCount},
        .imageExtent = {shrunk(image->extent.width, level), shrunk(image->extent.height, level),
                        shrunk(image->extent.depth, level)}};
}

VkPipelineShaderStageCreateInfo load_stage(const char *path, VkShaderStageFlagBits stage) {
    VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage, .pName = "main"};
    size_t size;
    uint32_t *code = read_whole_file(path, &size);
    CHECK(vkCreateShaderModule(
        device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code),
        NULL, &info.module));
    free(code);
    return info;
}

VkDescriptorSet create_set(const VkDescriptorType *types, uint32_t count, VkPipelineLayout *layout) {
    VkDescriptorSetLayoutBinding bindings[16];
    VkDescriptorPoolSize sizes[16];
    for (uint32_t i = 0; i < count; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], 1, VK_SHADER_STAGE_ALL, NULL};
        sizes[i] = (VkDescriptorPoolSize){types[i], 1};
    }
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    CHECK(vkCreateDescriptorSetLayout(device,
                                      INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = count, .pBindings = bindings),
                                      NULL, &set_layout));
    CHECK(vkCreateDescriptorPool(device,
                                 INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                      .poolSizeCount = count, .pPoolSizes = sizes),
                                 NULL, &descriptors));
    CHECK(vkAllocateDescriptorSets(device,
                                   INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = descriptors, .descriptorSetCount = 1,
                                        .pSetLayouts = &set_layout),
                                   &set));
    CHECK(vkCreatePipelineLayout(
        device,
        INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
             .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
             .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 16}),
        NULL, layout));
    return set;
}

VkPipeline create_compute_pipeline(const char *path, VkPipelineLayout layout) {
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1,
                                   INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
                                        .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
                                        .stage = load_stage(path, VK_SHADER_STAGE_COMPUTE_BIT),
                                        .layout = layout),
                                   NULL, &pipeline));
    return pipeline;
}

void bind_buffer(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, VkDescriptorBufferInfo range) {
    vkUpdateDescriptorSets(device, 1,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set,
                                .dstBinding = binding, .descriptorCount = 1, .descriptorType = type,
                                .pBufferInfo = &range),
                           0, NULL);
}

VkCommandBuffer begin_commands(VkCommandBufferLevel level) {
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device,
                                   INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = pool, .level = level, .commandBufferCount = 1),
                                   &commands));
    CHECK(vkBeginCommandBuffer(
        commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                       .pInheritanceInfo = INFO(VkCommandBufferInheritanceInfo,
                                                COMMAND_BUFFER_INHERITANCE_INFO, .subpass = 0))));
    return commands;
}

void barrier(VkCommandBuffer commands) {
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT),
                         0, NULL, 0, NULL);
}

void run_commands(VkCommandBuffer commands) {
    VkFence fence;
    barrier(commands);
    CHECK(vkEndCommandBuffer(commands));
    CHECK(vkCreateFence(device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO, .flags = 0), NULL, &fence));
    REQUIRE(vkGetFenceStatus(device, fence) == VK_NOT_READY);
    CHECK(vkQueueSubmit(
        queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands),
        fence));
    CHECK(vkWaitForFences(device, 1, &fence, VK_TRUE, UINT64_MAX));
    vkDestroyFence(device, fence, NULL);
}
