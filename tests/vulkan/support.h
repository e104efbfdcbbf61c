// What the Vulkan programs of the tests share. They know nothing of gcnsim, and run on any driver.
#ifndef TESTS_VULKAN_SUPPORT_H
#define TESTS_VULKAN_SUPPORT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(10)))
#define CHECK(call) REQUIRE((call) == VK_SUCCESS)
#define INFO(type, name, ...) &(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__}

extern VkPhysicalDevice physical;
extern VkDevice device;
extern VkQueue queue; // the first of the first family, which on RADV is the graphics queue
extern VkCommandPool pool;

void start_vulkan(bool is_robust);

// The caller frees the bytes.
void *read_whole_file(const char *path, size_t *size);

struct buffer {
    VkBuffer handle;
    VkDeviceSize size;
    void *data;
};

struct buffer create_buffer(VkDeviceSize size);

struct image {
    VkImage handle;
    VkImageView view;
    VkExtent3D extent;
    VkImageSubresourceRange all;
};

// The image is tiled optimally, and in the general layout once `commands` have run.
struct image create_image(VkCommandBuffer commands, VkImageViewType type, VkFormat format, VkExtent3D extent,
                          uint32_t layers, uint32_t levels, VkImageUsageFlags usage);

// One level of all layers, with no gaps in the buffer.
VkBufferImageCopy whole_level(const struct image *image, uint32_t level, VkDeviceSize offset);

VkPipelineShaderStageCreateInfo load_stage(const char *path, VkShaderStageFlagBits stage);

// A set with one descriptor of each type in turn, and 16 bytes of push constants.
VkDescriptorSet create_set(const VkDescriptorType *types, uint32_t count, VkPipelineLayout *layout);
VkPipeline create_compute_pipeline(const char *path, VkPipelineLayout layout);
void bind_buffer(VkDescriptorSet set, uint32_t binding, VkDescriptorType type, VkDescriptorBufferInfo range);

VkCommandBuffer begin_commands(VkCommandBufferLevel level);
void barrier(VkCommandBuffer commands);

// Ends the commands, submits them, and waits for a fence.
void run_commands(VkCommandBuffer commands);

#endif
