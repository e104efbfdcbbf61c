// Texture references, the older way: a variable whose copy on the device holds a texture object.
#include "hip/copy.h"
#include "hip/device.h"
#include "hip/texture/mipmap.h"
#include "hip/texture/object.h"

#define BEGIN_REFERENCE_CALL(reference) \
    BEGIN_CALL;                         \
    REQUIRE_VALID(reference);           \
    HIP_TRY(check_images())

hipError_t hipMemcpyToSymbol(const void *symbol, void *from, size_t size, size_t offset, int direction);

hipError_t hipUnbindTexture(struct hip_texture_reference *reference) {
    BEGIN_REFERENCE_CALL(reference);
    void *object = reference->textureObject;
    reference->textureObject = NULL;
    return hipDestroyTextureObject(object);
}

static hipError_t bind(struct hip_texture_reference *reference, struct hip_resource resource) {
    void *on_device;
    HIP_TRY(locate_in_variable(reference, sizeof *reference, 0, &on_device));
    struct hip_texture texture = {
        .addressMode = {reference->addressMode[0], reference->addressMode[1], reference->addressMode[2]},
        .filterMode = reference->filterMode,
        .readMode = reference->readMode,
        .sRGB = reference->sRGB,
        .normalizedCoords = reference->normalized,
        .mipmapFilterMode = reference->mipmapFilterMode};
    HIP_TRY(hipUnbindTexture(reference));
    HIP_TRY(hipCreateTextureObject(&reference->textureObject, &resource, &texture, NULL));
    return hipMemcpyToSymbol(reference, reference, sizeof *reference, 0, COPY_TO_DEVICE);
}

// A texture starts at an aligned address, so kernels must add `offset` to reach the program's first byte.
static hipError_t bind_memory(size_t *offset, struct hip_texture_reference *reference,
                              struct hip_resource resource) {
    size_t misalignment = (uintptr_t)resource.handle % TEXTURE_ALIGNMENT;
    REQUIRE_VALID(resource.handle && (offset || !misalignment));
    if (offset)
        *offset = misalignment;
    resource.handle = (uint8_t *)resource.handle - misalignment;
    // HIP's header gives UINT_MAX for all of the allocation.
    const struct allocation *allocation = find_allocation(resource.handle, 1);
    if (resource.resType == RESOURCE_LINEAR && allocation && resource.width == UINT32_MAX)
        resource.width = allocation->buffer.address + allocation->buffer.size - (uintptr_t)resource.handle;
    else if (resource.resType == RESOURCE_LINEAR && resource.width)
        resource.width += misalignment;
    return bind(reference, resource);
}

hipError_t hipBindTexture(size_t *offset, struct hip_texture_reference *reference, void *pointer,
                          const struct hip_channel_format *channels, size_t size) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(channels);
    return bind_memory(offset, reference,
                       (struct hip_resource){RESOURCE_LINEAR, pointer, *channels, .width = size});
}

hipError_t hipBindTexture2D(size_t *offset, struct hip_texture_reference *reference, void *pointer,
                            const struct hip_channel_format *channels, size_t width, size_t height,
                            size_t pitch) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(channels && pitch);
    return bind_memory(offset, reference,
                       (struct hip_resource){RESOURCE_PITCHED, pointer, *channels, width, height, pitch});
}

hipError_t hipBindTextureToArray(struct hip_texture_reference *reference, struct array *array,
                                 const struct hip_channel_format *channels) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(array && channels);
    return bind(reference, (struct hip_resource){RESOURCE_ARRAY, .handle = array});
}

hipError_t hipTexRefSetArray(struct hip_texture_reference *reference, struct array *array, unsigned flags) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(find_handle(HANDLE_ARRAY, array) && flags == OVERRIDE_FORMAT);
    reference->format = array->format;
    reference->numChannels = (int)array->channel_count;
    return hipBindTextureToArray(reference, array, &array->desc);
}

hipError_t hipBindTextureToMipmappedArray(struct hip_texture_reference *reference, struct mipmap *mipmap,
                                          const struct hip_channel_format *channels) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(mipmap && channels);
    return bind(reference, (struct hip_resource){RESOURCE_MIPMAP, .handle = mipmap});
}

hipError_t hipTexRefSetMipmappedArray(struct hip_texture_reference *reference, struct mipmap *mipmap,
                                      unsigned flags) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(find_handle(HANDLE_MIPMAP, mipmap) && flags == OVERRIDE_FORMAT);
    reference->format = mipmap->format;
    reference->numChannels = (int)mipmap->channel_count;
    return hipBindTextureToMipmappedArray(reference, mipmap, &mipmap->desc);
}

hipError_t hipTexRefSetAddress(size_t *offset, struct hip_texture_reference *reference, void *pointer,
                               size_t size) {
    BEGIN_REFERENCE_CALL(reference);
    struct hip_channel_format channels = channels_of(reference->format, (unsigned)reference->numChannels);
    return hipBindTexture(offset, reference, pointer, &channels, size);
}

hipError_t hipTexRefSetAddress2D(struct hip_texture_reference *reference,
                                 const struct hip_array_descriptor *shape, void *pointer, size_t pitch) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(shape);
    struct hip_channel_format channels = channels_of(shape->Format, shape->NumChannels);
    return hipBindTexture2D(NULL, reference, pointer, &channels, shape->Width, shape->Height, pitch);
}

// RESOURCE_LINEAR stands for pitched memory too.
static hipError_t give_resource(void **handle, const struct hip_texture_reference *reference, int type) {
    struct hip_resource resource;
    HIP_TRY(hipGetTextureObjectResourceDesc(&resource, reference->textureObject));
    REQUIRE_VALID(type == (resource.resType == RESOURCE_PITCHED ? RESOURCE_LINEAR : resource.resType));
    return GIVE(handle, resource.handle);
}

hipError_t hipTexRefGetArray(void **array, const struct hip_texture_reference *reference) {
    BEGIN_REFERENCE_CALL(reference);
    return give_resource(array, reference, RESOURCE_ARRAY);
}

hipError_t hipTexRefGetMipMappedArray(void **mipmap, const struct hip_texture_reference *reference) {
    BEGIN_REFERENCE_CALL(reference);
    return give_resource(mipmap, reference, RESOURCE_MIPMAP);
}

hipError_t hipTexRefGetAddress(void **pointer, const struct hip_texture_reference *reference) {
    BEGIN_REFERENCE_CALL(reference);
    return give_resource(pointer, reference, RESOURCE_LINEAR);
}

hipError_t hipGetTextureReference(const void **reference, const void *symbol) {
    BEGIN_REFERENCE_CALL(reference);
    return GIVE(reference, symbol);
}

hipError_t hipGetTextureAlignmentOffset(size_t *offset, const struct hip_texture_reference *reference) {
    BEGIN_REFERENCE_CALL(reference);
    return GIVE(offset, 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define FIELD_CALLS(name, type, field)                                                          \
    hipError_t hipTexRefSet##name(struct hip_texture_reference *reference, type value) {        \
        BEGIN_REFERENCE_CALL(reference);                                                        \
        reference->field = value;                                                               \
        return hipSuccess;                                                                      \
    }                                                                                           \
    hipError_t hipTexRefGet##name(type *value, const struct hip_texture_reference *reference) { \
        BEGIN_REFERENCE_CALL(reference);                                                        \
        return GIVE(value, reference->field);                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

FIELD_CALLS(FilterMode, int, filterMode)
FIELD_CALLS(MaxAnisotropy, unsigned, maxAnisotropy)
FIELD_CALLS(MipmapFilterMode, int, mipmapFilterMode)
FIELD_CALLS(MipmapLevelBias, float, mipmapLevelBias)

hipError_t hipTexRefSetAddressMode(struct hip_texture_reference *reference, unsigned axis, int mode) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(axis < 3);
    reference->addressMode[axis] = mode;
    return hipSuccess;
}

hipError_t hipTexRefGetAddressMode(int *mode, const struct hip_texture_reference *reference, unsigned axis) {
    BEGIN_REFERENCE_CALL(reference);
    REQUIRE_VALID(axis < 2);
    return GIVE(mode, reference->addressMode[axis]);
}

hipError_t hipTexRefSetFlags(struct hip_texture_reference *reference, unsigned flags) {
    BEGIN_REFERENCE_CALL(reference);
    reference->readMode = flags & TEXTURE_AS_INTEGER ? READ_ELEMENT : READ_NORMALIZED;
    reference->normalized = !!(flags & TEXTURE_NORMALIZED);
    reference->sRGB = !!(flags & TEXTURE_SRGB);
    return hipSuccess;
}

hipError_t hipTexRefGetFlags(unsigned *flags, const struct hip_texture_reference *reference) {
    BEGIN_REFERENCE_CALL(reference);
    return GIVE(flags, texture_flags(reference->readMode, reference->normalized, reference->sRGB));
}

hipError_t hipTexRefSetFormat(struct hip_texture_reference *reference, int format, int channel_count) {
    BEGIN_REFERENCE_CALL(reference);
    reference->format = format;
    reference->numChannels = channel_count;
    return hipSuccess;
}

hipError_t hipTexRefGetFormat(int *format, int *channel_count,
                              const struct hip_texture_reference *reference) {
    BEGIN_REFERENCE_CALL(reference);
    HIP_TRY(GIVE(format, reference->format));
    return GIVE(channel_count, reference->numChannels);
}

hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t *width, const struct hip_channel_format *channels,
                                               int device) {
    BEGIN_CALL;
    REQUIRE_VALID(width && channels);
    REQUIRE_DEVICE(device);
    size_t size = ((size_t)channels->x + (size_t)channels->y + (size_t)channels->z + (size_t)channels->w) / 8;
    REQUIRE_VALID(size);
    return GIVE(width, device_has_images() ? INT32_MAX / size : 0);
}
