// Creates buffers, images and samplers, and the descriptor sets that hold them. Their memory is the
// simulator's, so each gets the address that it has there, in the way that a tool replays a capture.
#include "vulkan/compiler/compiler.h"

enum { ADDRESS_ALIGNMENT = 64 << 10 };

struct allocation {
    uint64_t address;
    VkDeviceMemory memory;
};

static struct allocation allocate_at(const struct job *job, uint64_t address, uint64_t size,
                                     uint32_t memory_types) {
    static LIST(struct allocation) allocations;
    struct allocation allocation = {.address = address & -(uint64_t)ADDRESS_ALIGNMENT};
    for (size_t i = 0; i < allocations.count; i++)
        if (allocations.items[i].address == allocation.address)
            return allocations.items[i];
    const VkMemoryOpaqueCaptureAddressAllocateInfo place = {
        VK_STRUCTURE_TYPE_MEMORY_OPAQUE_CAPTURE_ADDRESS_ALLOCATE_INFO, NULL, allocation.address};
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, &place,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT |
                                                      VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT};
    const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                       round_up(address + size - allocation.address, ADDRESS_ALIGNMENT),
                                       (uint32_t)__builtin_ctz(memory_types)};
    label_next_allocation("an argument", info.allocationSize);
    CHECKED(job, vkAllocateMemory, job->device, &info, NULL, &allocation.memory);
    LIST_PUSH(allocations, allocation);
    return allocation;
}

VkBuffer create_buffer_at(const struct job *job, struct memory_range range, VkBufferUsageFlags usage) {
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = range.size,
                                     .usage = usage};
    VkBuffer buffer;
    VkMemoryRequirements needs;
    CHECKED(job, vkCreateBuffer, job->device, &info, NULL, &buffer);
    CALL(job, vkGetBufferMemoryRequirements, job->device, buffer, &needs);
    struct allocation allocation =
        allocate_at(job, range.whole_address, range.whole_size, needs.memoryTypeBits);
    CHECKED(job, vkBindBufferMemory, job->device, buffer, allocation.memory,
            range.address - allocation.address);
    return buffer;
}

static VkBufferView create_texel_view(const struct job *job, const struct radv_descriptor *descriptor) {
    const VkBufferViewCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
        .buffer = create_buffer_at(job, descriptor->memory,
                                   VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                       VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT),
        .format = find_texel_format(descriptor->format), .range = VK_WHOLE_SIZE};
    VkBufferView view;
    CHECKED(job, vkCreateBufferView, job->device, &info, NULL, &view);
    return view;
}

static void find_layout(const struct job *job, VkImage image, const VkImageCreateInfo *info,
                        gcnsim_image_layout *layout) {
    bool is_3d = info->imageType == VK_IMAGE_TYPE_3D;
    layout->level_count = info->mipLevels;
    for (uint32_t i = 0; i < info->mipLevels; i++) {
        VkSubresourceLayout level;
        CALL(job, vkGetImageSubresourceLayout, job->device, image,
             &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT, i, 0}, &level);
        layout->levels[i] = (gcnsim_image_level){.offset = level.offset,
                                                 .row_pitch = level.rowPitch,
                                                 .slice_pitch = is_3d ? level.depthPitch : level.arrayPitch};
    }
}

static VkImageView create_image_view(const struct job *job, const struct radv_descriptor *descriptor,
                                     gcnsim_image_layout *layout) {
    static const struct {
        VkImageType image;
        VkImageViewType view;
    } types[] = {
        [GCNSIM_IMAGE_1D] = {VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D},
        [GCNSIM_IMAGE_2D] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D},
        [GCNSIM_IMAGE_3D] = {VK_IMAGE_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
        [GCNSIM_IMAGE_1D_ARRAY] = {VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
        [GCNSIM_IMAGE_2D_ARRAY] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
        [GCNSIM_IMAGE_CUBE] = {VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE},
    };
    const gcnsim_image *shape = &descriptor->image;
    bool is_3d = shape->kind == GCNSIM_IMAGE_3D;
    const VkImageCreateInfo info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = shape->kind == GCNSIM_IMAGE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = types[shape->kind].image,
        .format = find_texel_format(descriptor->format),
        .extent = {shape->width, shape->height, is_3d ? shape->slices : 1},
        .mipLevels = shape->levels,
        .arrayLayers = is_3d ? 1 : shape->slices,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = VK_IMAGE_TILING_LINEAR,
        .usage = descriptor->kind == VARIABLE_STORAGE_IMAGE ? VK_IMAGE_USAGE_STORAGE_BIT
                                                            : VK_IMAGE_USAGE_SAMPLED_BIT};
    VkImageViewCreateInfo view_info = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .viewType = descriptor->is_cube_array ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : types[shape->kind].view,
        .format = info.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info.mipLevels, 0, info.arrayLayers}};
    VkMemoryRequirements needs;
    VkImageView view;
    CHECKED(job, vkCreateImage, job->device, &info, NULL, &view_info.image);
    CALL(job, vkGetImageMemoryRequirements, job->device, view_info.image, &needs);
    CHECKED(job, vkBindImageMemory, job->device, view_info.image,
            allocate_at(job, descriptor->memory.address, needs.size, needs.memoryTypeBits).memory, 0);
    CHECKED(job, vkCreateImageView, job->device, &view_info, NULL, &view);
    layout->size = needs.size;
    find_layout(job, view_info.image, &info, layout);
    return view;
}

static VkSamplerAddressMode address_mode(gcnsim_address_mode mode) {
    gcnsim_error error;
    switch (mode) {
    case GCNSIM_ADDRESS_REPEAT: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
    case GCNSIM_ADDRESS_MIRROR: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    case GCNSIM_ADDRESS_CLAMP: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    case GCNSIM_ADDRESS_MIRROR_CLAMP: return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
    case GCNSIM_ADDRESS_BORDER: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    default:
        reply_with_failure(
            refuse(&error,
                   "a Vulkan sampler's address modes are repeat, mirror, clamp, mirror_clamp and border"),
            &error);
    }
}

// The filters and comparisons have the same numbers in Vulkan.
static VkSampler create_sampler(const struct job *job, const gcnsim_sampler *sampler) {
    static const VkBorderColor borders[] = {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK,
                                            VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK,
                                            VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE};
    const float first_level_only = 0.25F; // as the Vulkan specification advises
    const VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .flags = sampler->has_cube_seams ? VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT : 0,
        .magFilter = (VkFilter)sampler->mag_filter,
        .minFilter = (VkFilter)sampler->min_filter,
        .mipmapMode = sampler->mip_filter == GCNSIM_MIP_LINEAR ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                                                               : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = address_mode(sampler->address[0]),
        .addressModeV = address_mode(sampler->address[1]),
        .addressModeW = address_mode(sampler->address[2]),
        .mipLodBias = sampler->lod_bias,
        .compareEnable = sampler->compare != GCNSIM_COMPARE_NEVER,
        .compareOp = (VkCompareOp)sampler->compare,
        .minLod = sampler->mip_filter == GCNSIM_MIP_NONE ? 0 : sampler->min_lod,
        .maxLod = sampler->mip_filter == GCNSIM_MIP_NONE ? first_level_only
                  : sampler->has_max_lod                 ? sampler->max_lod
                                                         : VK_LOD_CLAMP_NONE,
        .borderColor = borders[sampler->border],
        .unnormalizedCoordinates = sampler->is_unnormalized};
    VkSampler handle;
    CHECKED(job, vkCreateSampler, job->device, &info, NULL, &handle);
    return handle;
}

static const VkDescriptorType descriptor_types[] = {
    [VARIABLE_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [VARIABLE_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [VARIABLE_TEXTURE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [VARIABLE_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [VARIABLE_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [VARIABLE_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
    [VARIABLE_UNIFORM_TEXELS] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [VARIABLE_STORAGE_TEXELS] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
};

static void write_descriptor(const struct job *job, size_t index) {
    const struct radv_descriptor *descriptor = &job->descriptors[index];
    enum variable_kind kind = descriptor->kind;
    VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
    VkDescriptorImageInfo image = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView texels = VK_NULL_HANDLE;
    if (kind == VARIABLE_STORAGE_BUFFER || kind == VARIABLE_UNIFORM_BUFFER)
        buffer.buffer = create_buffer_at(
            job, descriptor->memory, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    if (kind == VARIABLE_UNIFORM_TEXELS || kind == VARIABLE_STORAGE_TEXELS)
        texels = create_texel_view(job, descriptor);
    if (kind == VARIABLE_TEXTURE || kind == VARIABLE_SAMPLED_IMAGE || kind == VARIABLE_STORAGE_IMAGE)
        image.imageView = create_image_view(job, descriptor, &job->layouts[index]);
    if (kind == VARIABLE_TEXTURE || kind == VARIABLE_SAMPLER)
        image.sampler = create_sampler(job, &descriptor->sampler);
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        NULL,
                                        job->sets[descriptor->set],
                                        descriptor->binding,
                                        descriptor->element,
                                        1,
                                        descriptor_types[kind % COUNT_OF(descriptor_types)],
                                        &image,
                                        &buffer,
                                        &texels};
    CALL(job, vkUpdateDescriptorSets, job->device, 1, &write, 0, NULL);
}

// Each set gets a pool of its own, which is no larger than it needs.
static VkDescriptorSetLayout create_set(struct job *job, uint32_t set) {
    LIST(VkDescriptorSetLayoutBinding) bindings = {0};
    LIST(VkDescriptorPoolSize) sizes = {0};
    for (uint32_t i = 0; i < job->request->descriptor_count; i++) {
        const struct radv_descriptor *descriptor = &job->descriptors[i];
        if (descriptor->set != set)
            continue;
        if (!bindings.count || bindings.items[bindings.count - 1].binding != descriptor->binding)
            LIST_PUSH(bindings,
                      ((VkDescriptorSetLayoutBinding){descriptor->binding, descriptor_types[descriptor->kind],
                                                      0, VK_SHADER_STAGE_ALL, NULL}));
        bindings.items[bindings.count - 1].descriptorCount = descriptor->element + 1;
    }
    for (size_t i = 0; i < bindings.count; i++)
        LIST_PUSH(sizes, ((VkDescriptorPoolSize){bindings.items[i].descriptorType,
                                                 bindings.items[i].descriptorCount + 1}));
    const VkDescriptorSetLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                         .bindingCount = (uint32_t)bindings.count,
                                                         .pBindings = bindings.items};
    const VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                                  .poolSizeCount = (uint32_t)sizes.count,
                                                  .pPoolSizes = sizes.items};
    VkDescriptorSetLayout layout;
    VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = 1, .pSetLayouts = &layout};
    CHECKED(job, vkCreateDescriptorSetLayout, job->device, &layout_info, NULL, &layout);
    CHECKED(job, vkCreateDescriptorPool, job->device, &pool_info, NULL, &set_info.descriptorPool);
    CHECKED(job, vkAllocateDescriptorSets, job->device, &set_info, &job->sets[set]);
    free(bindings.items);
    free(sizes.items);
    return layout;
}

void bind_resources(struct job *job) {
    uint32_t count = job->request->descriptor_count;
    VkDescriptorSetLayout layouts[MAX_DESCRIPTOR_SETS];
    job->set_count = count ? job->descriptors[count - 1].set + 1 : 0;
    job->layouts = allocate(count, sizeof *job->layouts);
    for (uint32_t set = 0; set < job->set_count; set++)
        layouts[set] = create_set(job, set);
    for (uint32_t i = 0; i < count; i++)
        write_descriptor(job, i);
    const VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = job->set_count,
        .pSetLayouts = layouts, .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, MAX_PUSH_CONSTANT_SIZE}};
    CHECKED(job, vkCreatePipelineLayout, job->device, &info, NULL, &job->layout);
}
