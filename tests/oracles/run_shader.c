// Runs a compute shader, or draws with a vertex and a fragment shader, on any Vulkan driver. The resources
// are those of shaders/common.glsl. It reads NAME.bin from the current folder, and writes NAME.out to
// another.
//
// usage: run_shader FOLDER COMPUTE.spv | run_shader FOLDER VERTEX.spv FRAGMENT.spv
#include "../vulkan/support.h"

#include <string.h>

enum { SIDE = 16, GROUPS = 4 };

static const struct resource {
    const char *name;
    VkDescriptorType type;
    VkImageViewType kind;
    VkFormat format;
    VkExtent3D extent;
    uint32_t layers, levels, texel_size;
} resources[] = {
    {.name = "inputs", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {.name = "outputs", VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
    {.name = "scene", VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
    {"flat_map",
     VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
     VK_IMAGE_VIEW_TYPE_2D,
     VK_FORMAT_R32G32B32A32_SFLOAT,
     {20, 12, 1},
     1,
     5,
     16},
    {"cube_map",
     VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
     VK_IMAGE_VIEW_TYPE_CUBE,
     VK_FORMAT_R32G32B32A32_SFLOAT,
     {8, 8, 1},
     6,
     2,
     16},
    {"layers",
     VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
     VK_IMAGE_VIEW_TYPE_2D_ARRAY,
     VK_FORMAT_R32G32B32A32_SFLOAT,
     {6, 5, 1},
     3,
     3,
     16},
    {"volume",
     VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
     VK_IMAGE_VIEW_TYPE_3D,
     VK_FORMAT_R32G32B32A32_SFLOAT,
     {6, 5, 4},
     1,
     2,
     16},
    {"canvas",
     VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
     VK_IMAGE_VIEW_TYPE_2D,
     VK_FORMAT_R32G32B32A32_SFLOAT,
     {SIDE, SIDE, 1},
     1,
     1,
     16},
    {"counts",
     VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
     VK_IMAGE_VIEW_TYPE_2D,
     VK_FORMAT_R32_UINT,
     {5, 3, 1},
     1,
     1,
     4},
    // The colour target, which is in no descriptor.
    {"color",
     VK_DESCRIPTOR_TYPE_MAX_ENUM,
     VK_IMAGE_VIEW_TYPE_2D,
     VK_FORMAT_R32G32B32A32_SFLOAT,
     {SIDE, SIDE, 1},
     1,
     1,
     16},
};

enum { RESOURCE_COUNT = sizeof resources / sizeof *resources, TARGET = RESOURCE_COUNT - 1 };

static struct buffer buffers[RESOURCE_COUNT];
static struct image images[RESOURCE_COUNT];

static struct buffer load_buffer(const char *name) {
    char path[64];
    size_t size;
    snprintf(path, sizeof path, "%s.bin", name);
    void *bytes = read_whole_file(path, &size);
    struct buffer buffer = create_buffer(size);
    memcpy(buffer.data, bytes, size);
    free(bytes);
    return buffer;
}

static void load_image(VkCommandBuffer commands, VkDescriptorSet set, uint32_t index) {
    const struct resource *resource = &resources[index];
    VkImageUsageFlags usage = index == TARGET ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                              : resource->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                  ? VK_IMAGE_USAGE_STORAGE_BIT
                                  : VK_IMAGE_USAGE_SAMPLED_BIT;
    images[index] = create_image(commands, resource->kind, resource->format, resource->extent,
                                 resource->layers, resource->levels, usage);
    VkDeviceSize offset = 0;
    for (uint32_t i = 0; i < resource->levels; i++) {
        VkBufferImageCopy level = whole_level(&images[index], i, offset);
        vkCmdCopyBufferToImage(commands, buffers[index].handle, images[index].handle, VK_IMAGE_LAYOUT_GENERAL,
                               1, &level);
        offset += (VkDeviceSize)level.imageExtent.width * level.imageExtent.height * level.imageExtent.depth *
                  resource->layers * resource->texel_size;
    }
    VkDescriptorImageInfo image = {.imageView = images[index].view, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    CHECK(vkCreateSampler(device,
                          INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR,
                               .minFilter = VK_FILTER_LINEAR, .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                               .maxLod = VK_LOD_CLAMP_NONE),
                          NULL, &image.sampler));
    vkUpdateDescriptorSets(device, index != TARGET,
                           INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set,
                                .dstBinding = index, .descriptorCount = 1, .descriptorType = resource->type,
                                .pImageInfo = &image),
                           0, NULL);
}

// A vertex is two vec4.
static VkPipeline create_graphics_pipeline(char **paths, VkPipelineLayout layout) {
    const VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0},
                                                            {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 16}};
    const VkPipelineShaderStageCreateInfo stages[] = {load_stage(paths[0], VK_SHADER_STAGE_VERTEX_BIT),
                                                      load_stage(paths[1], VK_SHADER_STAGE_FRAGMENT_BIT)};
    VkPipeline pipeline;
    CHECK(vkCreateGraphicsPipelines(
        device, VK_NULL_HANDLE, 1,
        INFO(VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
             .pNext = INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
                           .colorAttachmentCount = 1, .pColorAttachmentFormats = &resources[TARGET].format),
             .stageCount = 2, .pStages = stages,
             .pVertexInputState =
                 INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                      .vertexBindingDescriptionCount = 1,
                      .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = 32},
                      .vertexAttributeDescriptionCount = 2, .pVertexAttributeDescriptions = attributes),
             .pInputAssemblyState =
                 INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
             .pViewportState = INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                    .viewportCount = 1, .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1},
                                    .scissorCount = 1, .pScissors = &(VkRect2D){.extent = {SIDE, SIDE}}),
             .pRasterizationState =
                 INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                      .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE, .lineWidth = 1),
             .pMultisampleState =
                 INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
             .pColorBlendState =
                 INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                      .attachmentCount = 1,
                      .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
             .layout = layout),
        NULL, &pipeline));
    return pipeline;
}

static void draw(VkCommandBuffer commands) {
    struct buffer vertices = load_buffer("vertices");
    vkCmdBeginRendering(commands,
                        INFO(VkRenderingInfo, RENDERING_INFO, .renderArea.extent = {SIDE, SIDE},
                             .layerCount = 1, .colorAttachmentCount = 1,
                             .pColorAttachments = INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO,
                                                       .imageView = images[TARGET].view,
                                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL)));
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &(VkDeviceSize){0});
    vkCmdDraw(commands, (uint32_t)vertices.size / 32, 2, 0, 0);
    vkCmdEndRendering(commands);
}

static void save_all(const char *folder) {
    VkCommandBuffer commands = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (uint32_t i = 0; i < RESOURCE_COUNT; i++)
        if (images[i].handle)
            vkCmdCopyImageToBuffer(commands, images[i].handle, VK_IMAGE_LAYOUT_GENERAL, buffers[i].handle, 1,
                                   (VkBufferImageCopy[]){whole_level(&images[i], 0, 0)});
    run_commands(commands);
    for (uint32_t i = 0; i < RESOURCE_COUNT; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s.out", folder, resources[i].name);
        FILE *file = fopen(path, "wb");
        REQUIRE(file && fwrite(buffers[i].data, buffers[i].size, 1, file) == 1 && fclose(file) == 0);
    }
}

int main(int count, char **words) {
    REQUIRE(count == 3 || count == 4);
    start_vulkan(false);
    VkDescriptorType types[TARGET];
    for (uint32_t i = 0; i < TARGET; i++)
        types[i] = resources[i].type;
    VkPipelineLayout layout;
    VkDescriptorSet set = create_set(types, TARGET, &layout);
    VkCommandBuffer commands = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (uint32_t i = 0; i < RESOURCE_COUNT; i++) {
        buffers[i] = load_buffer(resources[i].name);
        if (resources[i].format)
            load_image(commands, set, i);
        else
            bind_buffer(set, i, resources[i].type,
                        (VkDescriptorBufferInfo){buffers[i].handle, 0, VK_WHOLE_SIZE});
    }
    barrier(commands);
    VkPipelineBindPoint point = count == 3 ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS;
    vkCmdBindPipeline(commands, point,
                      count == 3 ? create_compute_pipeline(words[2], layout)
                                 : create_graphics_pipeline(words + 2, layout));
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &set, 0, NULL);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, 16, load_buffer("push").data);
    if (count == 3)
        vkCmdDispatch(commands, GROUPS, 1, 1);
    else
        draw(commands);
    run_commands(commands);
    save_all(words[1]);
    return 0;
}
