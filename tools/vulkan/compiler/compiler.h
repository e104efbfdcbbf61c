// gcnsim-radv is a Vulkan program that records one dispatch or draw, and submits it to the stand-in for the
// kernel driver. It replies with what the driver would give hardware. It frees nothing, since it then exits.
#ifndef VULKAN_COMPILER_COMPILER_H
#define VULKAN_COMPILER_COMPILER_H

#define VK_NO_PROTOTYPES

#include "host/base/failure.h"
#include "host/spirv/protocol.h"
#include "vulkan/kernel/kernel.h"

#include <vulkan/vulkan_core.h>

struct job {
    const struct radv_request *request;
    const uint32_t *words, *partner_words;
    const struct radv_descriptor *descriptors;
    const struct radv_constant *constants;

    gcnsim_image_layout *layouts; // one for each descriptor
    PFN_vkGetInstanceProcAddr find_function;
    VkInstance instance;
    VkDevice device;
    VkPipelineLayout layout;
    VkDescriptorSet sets[MAX_DESCRIPTOR_SETS];
    uint32_t set_count;
};

// Calls a Vulkan function. CHECKED replies with an error if it fails.
#define CALL(job, name, ...) ((PFN_##name)(job)->find_function((job)->instance, #name))(__VA_ARGS__)
#define CHECKED(job, name, ...) check_result(CALL(job, name, __VA_ARGS__), #name)

// main.c
void check_result(VkResult result, const char *function);
_Noreturn void reply_with_failure(gcnsim_status status, const gcnsim_error *error);

// device.c
void create_device(struct job *job, const struct radv *radv);

// resources.c

// Creates the descriptor sets and the pipeline's layout, and finds the layouts of the images.
void bind_resources(struct job *job);
VkBuffer create_buffer_at(const struct job *job, struct memory_range range, VkBufferUsageFlags usage);

// formats.c
VkFormat find_texel_format(const char *name);
VkFormat find_attribute_format(struct radv_attribute attribute);

// commands.c
void record_and_submit(const struct job *job);

#endif
