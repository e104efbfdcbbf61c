#include "hip/texture/object.h"

#include "hip/copy.h"
#include "hip/device.h"
#include "hip/module.h"
#include "hip/queue/stream.h"
#include "hip/texture/mipmap.h"

#include <string.h>

// As HIP's headers and ROCm's device library read it.
struct descriptors {
    uint32_t image[GCNSIM_OPENCL_IMAGE_DWORDS];
    uint32_t sampler[2 * GCNSIM_SAMPLER_DESCRIPTOR_DWORDS];
};

// What the program gave, to be read back.
struct texture {
    struct hip_resource resource;
    struct hip_texture texture;
    struct hip_resource_view view;
};

// The view formats come in threes, with 1, 2 and 4 channels.
static struct hip_channel_format channels_of_view(int view_format) {
    static const int formats[] = {FORMAT_U8,  FORMAT_I8,  FORMAT_U16, FORMAT_I16,
                                  FORMAT_U32, FORMAT_I32, FORMAT_F16, FORMAT_F32};
    if (view_format < 1 || view_format > LAST_PLAIN_VIEW_FORMAT)
        return (struct hip_channel_format){0};
    return channels_of(formats[(view_format - 1) / 3], 1U << (view_format - 1) % 3);
}

static hipError_t describe_memory(const struct hip_resource *resource, gcnsim_image *image) {
    size_t texel = image->format->size, width = resource->width, height = resource->height,
           pitch = resource->pitchInBytes;
    REQUIRE_VALID((uintptr_t)resource->handle % TEXTURE_ALIGNMENT == 0);
    if (resource->resType == RESOURCE_LINEAR) {
        REQUIRE_VALID(width >= texel && width / texel < MAX_LINEAR_TEXELS);
        *image = (gcnsim_image){GCNSIM_IMAGE_1D, image->format, .width = (uint32_t)(width / texel)};
        return check_device_range(resource->handle, width);
    }
    REQUIRE_VALID(width && width < MAX_TEXTURE_SIDE && height && height < MAX_TEXTURE_SIDE);
    REQUIRE_VALID(pitch % TEXTURE_ALIGNMENT == 0 && pitch / texel <= MAX_TEXTURE_SIDE);
    *image = (gcnsim_image){GCNSIM_IMAGE_2D, image->format, (uint32_t)width, (uint32_t)height,
                            .pitch = (uint32_t)(pitch / texel)};
    return check_device_range(resource->handle, (height - 1) * pitch + width * texel);
}

// NULL if the resource is plain memory, or its handle is not valid.
static const struct array *array_of(const struct hip_resource *resource) {
    if (resource->resType == RESOURCE_ARRAY)
        return find_handle(HANDLE_ARRAY, resource->handle);
    const struct mipmap *mipmap = find_handle(HANDLE_MIPMAP, resource->handle);
    return mipmap && resource->resType == RESOURCE_MIPMAP ? &mipmap->whole : NULL;
}

// Sets BASE_LEVEL and LAST_LEVEL, which every generation has in the same bits.
static void show_one_level(uint32_t *descriptor, unsigned level) {
    enum { WORD = 3, BASE_SHIFT = 12, LAST_SHIFT = 16, MASK = 0xff << BASE_SHIFT };
    descriptor[WORD] = (descriptor[WORD] & ~(uint32_t)MASK) | level << BASE_SHIFT | level << LAST_SHIFT;
}

static hipError_t write_image(const struct texture *given, uint32_t *descriptor) {
    const struct hip_resource *resource = &given->resource;
    const struct array *array = array_of(resource);
    REQUIRE_VALID(array || resource->resType == RESOURCE_LINEAR || resource->resType == RESOURCE_PITCHED);
    struct hip_channel_format channels = given->view.format ? channels_of_view(given->view.format)
                                         : array            ? array->desc
                                                            : resource->desc;
    gcnsim_image image = array ? array->image : (gcnsim_image){0};
    image.format =
        find_texel_format(channels, given->texture.readMode == READ_NORMALIZED, given->texture.sRGB == 1);
    REQUIRE_VALID(image.format && (!array || image.format->size == element_size_of(array)));
    if (!array)
        HIP_TRY(describe_memory(resource, &image));
    gcnsim_error error;
    uint64_t address = (uintptr_t)(array ? array->data : resource->handle);
    if (gcnsim_opencl_image(device_target(), &image, resource->resType == RESOURCE_LINEAR, address,
                            descriptor, &error))
        return explain(hipErrorInvalidValue, "%s", error.message);
    if (array && array->mipmap)
        show_one_level(descriptor, array->level);
    return hipSuccess;
}

// As in HIP, the border is always transparent black.
static hipError_t write_sampler(const struct hip_texture *texture, bool has_levels, uint32_t *descriptor) {
    static const gcnsim_address_mode modes[] = {[ADDRESS_WRAP] = GCNSIM_ADDRESS_REPEAT,
                                                [ADDRESS_CLAMP] = GCNSIM_ADDRESS_CLAMP,
                                                [ADDRESS_MIRROR] = GCNSIM_ADDRESS_MIRROR,
                                                [ADDRESS_BORDER] = GCNSIM_ADDRESS_BORDER};
    gcnsim_filter filter =
        texture->filterMode == FILTER_LINEAR ? GCNSIM_FILTER_LINEAR : GCNSIM_FILTER_NEAREST;
    gcnsim_sampler sampler = {filter, filter, .is_unnormalized = !texture->normalizedCoords,
                              .is_for_opencl = true};
    for (unsigned axis = 0; axis < 3; axis++) {
        // In older releases the first address mode serves all axes.
        unsigned asked = (unsigned)texture->addressMode[runtime.release >= 7 ? axis : 0];
        REQUIRE_VALID(asked <= ADDRESS_BORDER);
        sampler.address[axis] =
            texture->normalizedCoords || asked == ADDRESS_BORDER ? modes[asked] : GCNSIM_ADDRESS_CLAMP;
    }
    if (has_levels)
        sampler.mip_filter =
            texture->mipmapFilterMode == FILTER_LINEAR ? GCNSIM_MIP_LINEAR : GCNSIM_MIP_NEAREST;
    REQUIRE_VALID(!gcnsim_sampler_descriptor(device_target(), &sampler, descriptor, NULL));
    return hipSuccess;
}

static hipError_t create_object(void **handle, const struct texture *given) {
    struct descriptors descriptors = {0};
    struct allocation *allocation;
    HIP_TRY(write_image(given, descriptors.image));
    HIP_TRY(write_sampler(&given->texture, given->resource.resType == RESOURCE_MIPMAP, descriptors.sampler));
    HIP_TRY(add_allocation(PINNED_MEMORY, sizeof descriptors, 0, NULL, &allocation));
    allocation->is_internal = true;
    *handle = memcpy(allocation->buffer.data, &descriptors, sizeof descriptors);
    if (!add_handle(HANDLE_TEXTURE, *handle, memcpy(allocate(1, sizeof *given), given, sizeof *given)))
        exit_out_of_memory();
    return hipSuccess;
}

hipError_t hipCreateTextureObject(void **handle, const struct hip_resource *resource,
                                  const struct hip_texture *texture, const struct hip_resource_view *view) {
    BEGIN_CALL;
    HIP_TRY(check_images());
    REQUIRE_VALID(handle && resource && texture && (!view || resource->resType <= RESOURCE_MIPMAP));
    if (resource->resType == RESOURCE_MIPMAP && !texture->normalizedCoords)
        return explain(hipErrorInvalidValue, "a texture of a mipmapped array needs normalized coordinates");
    REQUIRE(!texture->maxAnisotropy && texture->mipmapLevelBias == 0, hipErrorNotSupported);
    return create_object(
        handle, &(struct texture){*resource, *texture, view ? *view : (struct hip_resource_view){0}});
}

hipError_t hipCreateSurfaceObject(void **handle, const struct hip_resource *resource) {
    BEGIN_CALL;
    HIP_TRY(check_images());
    const struct array *array =
        resource && resource->resType == RESOURCE_ARRAY ? find_handle(HANDLE_ARRAY, resource->handle) : NULL;
    REQUIRE_VALID(handle && array && (!array->flags || array->flags & ARRAY_SURFACE));
    return create_object(handle, &(struct texture){.resource = *resource});
}

// It serves for surfaces too.
hipError_t hipDestroyTextureObject(void *handle) {
    BEGIN_CALL;
    if (!handle)
        return hipSuccess;
    struct texture *texture = find_handle(HANDLE_TEXTURE, handle);
    REQUIRE_VALID(texture);
    remove_handle(HANDLE_TEXTURE, handle);
    free(texture);
    hipError_t result = synchronise_device();
    struct caller caller = current_caller();
    remove_allocation(find_allocation(handle, 1), &caller);
    return result;
}

// Begins a function that reads a texture object, and declares `given`.
#define BEGIN_TEXTURE_CALL(handle)                                     \
    BEGIN_CALL;                                                        \
    const struct texture *given = find_handle(HANDLE_TEXTURE, handle); \
    REQUIRE_VALID(given)

hipError_t hipGetTextureObjectResourceDesc(struct hip_resource *resource, const void *handle) {
    BEGIN_TEXTURE_CALL(handle);
    return GIVE(resource, given->resource);
}

hipError_t hipGetTextureObjectResourceViewDesc(struct hip_resource_view *view, const void *handle) {
    BEGIN_TEXTURE_CALL(handle);
    return GIVE(view, given->view);
}

hipError_t hipGetTextureObjectTextureDesc(struct hip_texture *texture, const void *handle) {
    BEGIN_TEXTURE_CALL(handle);
    return GIVE(texture, given->texture);
}

// The same functions with the driver's structures.

#define SAMPLING_FIELDS(from)                                                                     \
    .addressMode = {(from).addressMode[0], (from).addressMode[1], (from).addressMode[2]},         \
    .filterMode = (from).filterMode,                                                              \
    .borderColor = {(from).borderColor[0], (from).borderColor[1], (from).borderColor[2],          \
                    (from).borderColor[3]},                                                       \
    .maxAnisotropy = (from).maxAnisotropy, .mipmapFilterMode = (from).mipmapFilterMode,           \
    .mipmapLevelBias = (from).mipmapLevelBias, .minMipmapLevelClamp = (from).minMipmapLevelClamp, \
    .maxMipmapLevelClamp = (from).maxMipmapLevelClamp

hipError_t hipTexObjectCreate(void **handle, const struct hip_driver_resource *resource,
                              const struct hip_driver_texture *texture,
                              const struct hip_resource_view *view) {
    BEGIN_CALL;
    REQUIRE_VALID(resource && texture);
    struct hip_resource plain_resource = {
        resource->resType, resource->handle, channels_of(resource->format, resource->numChannels),
        resource->width,   resource->height, resource->pitchInBytes};
    struct hip_texture plain_texture = {SAMPLING_FIELDS(*texture),
                                        .readMode = texture->flags & TEXTURE_AS_INTEGER ? READ_ELEMENT
                                                                                        : READ_NORMALIZED,
                                        .sRGB = !!(texture->flags & TEXTURE_SRGB),
                                        .normalizedCoords = !!(texture->flags & TEXTURE_NORMALIZED)};
    return hipCreateTextureObject(handle, &plain_resource, &plain_texture, view);
}

hipError_t hipTexObjectGetResourceDesc(struct hip_driver_resource *resource, const void *handle) {
    BEGIN_TEXTURE_CALL(handle);
    const struct hip_resource *plain = &given->resource;
    struct hip_driver_resource own = {
        plain->resType, plain->handle, array_format_of(plain->desc),       count_channels(plain->desc),
        plain->width,   plain->height, .pitchInBytes = plain->pitchInBytes};
    return GIVE(resource, own);
}

hipError_t hipTexObjectGetTextureDesc(struct hip_driver_texture *texture, const void *handle) {
    BEGIN_TEXTURE_CALL(handle);
    const struct hip_texture *plain = &given->texture;
    struct hip_driver_texture own = {
        SAMPLING_FIELDS(*plain),
        .flags = texture_flags(plain->readMode, plain->normalizedCoords, plain->sRGB)};
    return GIVE(texture, own);
}
