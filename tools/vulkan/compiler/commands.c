// Creates the pipeline, and submits one dispatch or draw with it.
#include "vulkan/compiler/compiler.h"

enum { PICTURE_SIDE = 64 };

static VkSpecializationInfo *specialization_of(const struct job *job) {
    uint32_t count = job->request->constant_count;
    VkSpecializationMapEntry *entries = allocate(count, sizeof *entries);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (VkSpecializationMapEntry){
            job->constants[i].id,
            (uint32_t)(i * sizeof *job->constants + offsetof(struct radv_constant, bits)),
            job->constants[i].size};
    VkSpecializationInfo *info = allocate(1, sizeof *info);
    *info = (VkSpecializationInfo){count, entries, count * sizeof *job->constants, job->constants};
    return info;
}

// The shader that was asked for, or else its partner.
static VkPipelineShaderStageCreateInfo create_stage(const struct job *job, gcnsim_stage stage,
                                                    VkShaderStageFlagBits bit) {
    const struct radv_request *request = job->request;
    bool is_own = stage == request->stage;
    const VkShaderModuleCreateInfo module = {
        VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = (is_own ? request->word_count : request->partner_word_count) * sizeof(uint32_t),
        .pCode = is_own ? job->words : job->partner_words};
    VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = bit,
                                            .pName = is_own ? request->entry : "main",
                                            .pSpecializationInfo = is_own ? specialization_of(job) : NULL};
    CHECKED(job, vkCreateShaderModule, job->device, &module, NULL, &info.module);
    return info;
}

static void bind(const struct job *job, VkCommandBuffer commands, VkPipelineBindPoint point,
                 VkPipeline pipeline) {
    CALL(job, vkCmdBindPipeline, commands, point, pipeline);
    CALL(job, vkCmdBindDescriptorSets, commands, point, job->layout, 0, job->set_count, job->sets, 0, NULL);
    CALL(job, vkCmdPushConstants, commands, job->layout, VK_SHADER_STAGE_ALL, 0, MAX_PUSH_CONSTANT_SIZE,
         job->request->push_constants);
}

static void record_dispatch(const struct job *job, VkCommandBuffer commands) {
    const uint32_t *groups = job->request->groups;
    const VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = create_stage(job, GCNSIM_STAGE_COMPUTE, VK_SHADER_STAGE_COMPUTE_BIT), .layout = job->layout};
    VkPipeline pipeline;
    CHECKED(job, vkCreateComputePipelines, job->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    bind(job, commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    CALL(job, vkCmdDispatch, commands, groups[0], groups[1], groups[2]);
}

static VkPipeline create_graphics_pipeline(const struct job *job, VkGraphicsPipelineCreateInfo info) {
    VkPipeline pipeline;
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    info.layout = job->layout;
    CHECKED(job, vkCreateGraphicsPipelines, job->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return pipeline;
}

// Every colour target has four channels of 32 bits, so that the shader exports its outputs as they are.
static VkPipelineRenderingCreateInfo describe_targets(const struct job *job,
                                                      VkFormat formats[MAX_COLOR_OUTPUTS]) {
    for (unsigned i = 0; i < MAX_COLOR_OUTPUTS; i++) {
        gcnsim_type type = job->request->color_types[i];
        formats[i] = type ? find_attribute_format((struct radv_attribute){type, 4}) : VK_FORMAT_UNDEFINED;
    }
    return (VkPipelineRenderingCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = MAX_COLOR_OUTPUTS,
        .pColorAttachmentFormats = formats, .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT};
}

static VkPipeline create_library(const struct job *job, VkGraphicsPipelineLibraryFlagsEXT parts,
                                 VkPipelineShaderStageCreateInfo stage, VkGraphicsPipelineCreateInfo info) {
    VkFormat formats[MAX_COLOR_OUTPUTS];
    VkPipelineRenderingCreateInfo targets = describe_targets(job, formats);
    info.pNext = &(VkGraphicsPipelineLibraryCreateInfoEXT){
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &targets, parts};
    info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    info.stageCount = 1;
    info.pStages = &stage;
    return create_graphics_pipeline(job, info);
}

static VkPipeline create_vertex_library(const struct job *job) {
    const struct radv_request *request = job->request;
    VkVertexInputAttributeDescription attributes[MAX_LOCATIONS];
    VkPipelineVertexInputStateCreateInfo input = {
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = request->vertex_stride},
        .pVertexAttributeDescriptions = attributes};
    for (uint32_t i = 0; i < MAX_LOCATIONS; i++)
        if (request->attributes[i].type)
            attributes[input.vertexAttributeDescriptionCount++] = (VkVertexInputAttributeDescription){
                i, 0, find_attribute_format(request->attributes[i]), i * LOCATION_SIZE};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, PICTURE_SIDE, PICTURE_SIDE, 0, 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {PICTURE_SIDE, PICTURE_SIDE}}};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .frontFace =
            request->is_front_counterclockwise ? VK_FRONT_FACE_COUNTER_CLOCKWISE : VK_FRONT_FACE_CLOCKWISE,
        .lineWidth = 1};
    return create_library(job,
                          VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                              VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT,
                          create_stage(job, GCNSIM_STAGE_VERTEX, VK_SHADER_STAGE_VERTEX_BIT),
                          (VkGraphicsPipelineCreateInfo){.pVertexInputState = &input,
                                                         .pInputAssemblyState = &assembly,
                                                         .pViewportState = &viewport,
                                                         .pRasterizationState = &rasterization});
}

static VkPipeline create_fragment_library(const struct job *job) {
    VkPipelineColorBlendAttachmentState targets[MAX_COLOR_OUTPUTS];
    for (unsigned i = 0; i < MAX_COLOR_OUTPUTS; i++)
        targets[i] =
            (VkPipelineColorBlendAttachmentState){.colorWriteMask = job->request->color_types[i] ? 0xf : 0};
    const VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = MAX_COLOR_OUTPUTS,
        .pAttachments = targets};
    const VkPipelineMultisampleStateCreateInfo samples = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth = {
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = true,
        .depthWriteEnable = true, .depthCompareOp = VK_COMPARE_OP_ALWAYS};
    return create_library(job,
                          VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                              VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT,
                          create_stage(job, GCNSIM_STAGE_PIXEL, VK_SHADER_STAGE_FRAGMENT_BIT),
                          (VkGraphicsPipelineCreateInfo){.pMultisampleState = &samples,
                                                         .pDepthStencilState = &depth,
                                                         .pColorBlendState = &blend});
}

// Each shader is compiled as a library of its own. So the driver moves no code between the two, and drops no
// input or output that the partner does not use.
static void record_draw(const struct job *job, VkCommandBuffer commands) {
    const VkPipeline libraries[] = {create_vertex_library(job), create_fragment_library(job)};
    const VkPipelineLibraryCreateInfoKHR linking = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                                    COUNT_OF(libraries), libraries};
    VkRenderingAttachmentInfo targets[MAX_COLOR_OUTPUTS];
    for (unsigned i = 0; i < MAX_COLOR_OUTPUTS; i++)
        targets[i] = (VkRenderingAttachmentInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO};
    const VkRenderingInfo rendering = {
        VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = {PICTURE_SIDE, PICTURE_SIDE}, .layerCount = 1,
        .colorAttachmentCount = MAX_COLOR_OUTPUTS, .pColorAttachments = targets};
    CALL(job, vkCmdBeginRendering, commands, &rendering);
    bind(job, commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
         create_graphics_pipeline(job, (VkGraphicsPipelineCreateInfo){.pNext = &linking}));
    if (job->request->vertices.size) {
        VkBuffer vertices = create_buffer_at(job, job->request->vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
        CALL(job, vkCmdBindVertexBuffers, commands, 0, 1, &vertices, &(VkDeviceSize){0});
    }
    CALL(job, vkCmdDraw, commands, 3, 1, 0, 0);
    CALL(job, vkCmdEndRendering, commands);
}

void record_and_submit(const struct job *job) {
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    VkCommandBuffer commands;
    VkQueue queue;
    CHECKED(job, vkCreateCommandPool, job->device,
            &(VkCommandPoolCreateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}, NULL,
            &info.commandPool);
    CHECKED(job, vkAllocateCommandBuffers, job->device, &info, &commands);
    CHECKED(job, vkBeginCommandBuffer, commands,
            &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    (job->request->stage == GCNSIM_STAGE_COMPUTE ? record_dispatch : record_draw)(job, commands);
    CHECKED(job, vkEndCommandBuffer, commands);
    CALL(job, vkGetDeviceQueue, job->device, 0, 0, &queue);
    const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                     .pCommandBuffers = &commands};
    CHECKED(job, vkQueueSubmit, queue, 1, &submission, VK_NULL_HANDLE);
    CHECKED(job, vkQueueWaitIdle, queue);
}
