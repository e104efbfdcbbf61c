#include "hip/texture/array.h"

#include "hip/device.h"
#include "hip/graph/capture.h"
#include "hip/module.h"
#include "hip/texture/mipmap.h"
#include "sim/support/bits.h"

#include <string.h>

static const struct {
    int format, kind, bits;
} formats[] = {
    {FORMAT_U8, CHANNEL_UNSIGNED, 8}, {FORMAT_U16, CHANNEL_UNSIGNED, 16}, {FORMAT_U32, CHANNEL_UNSIGNED, 32},
    {FORMAT_I8, CHANNEL_SIGNED, 8},   {FORMAT_I16, CHANNEL_SIGNED, 16},   {FORMAT_I32, CHANNEL_SIGNED, 32},
    {FORMAT_F16, CHANNEL_FLOAT, 16},  {FORMAT_F32, CHANNEL_FLOAT, 32},
};

struct hip_channel_format channels_of(int format, unsigned count) {
    for (size_t i = 0; i < COUNT_OF(formats) && (count == 1 || count == 2 || count == 4); i++) {
        int bits = formats[i].bits;
        if (formats[i].format == format)
            return (struct hip_channel_format){bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                                               count > 2 ? bits : 0, formats[i].kind};
    }
    return (struct hip_channel_format){0};
}

unsigned count_channels(struct hip_channel_format channels) {
    return !!channels.x + !!channels.y + !!channels.z + !!channels.w;
}

int array_format_of(struct hip_channel_format channels) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct hip_channel_format own = channels_of(formats[i].format, count_channels(channels));
        if (own.x && !memcmp(&own, &channels, sizeof own))
            return formats[i].format;
    }
    return 0;
}

const gcnsim_format *find_texel_format(struct hip_channel_format channels, bool is_normalized, bool is_srgb) {
    bool is_scaled = is_normalized && channels.x < 32, is_signed = channels.f == CHANNEL_SIGNED;
    const char *ending = channels.f == CHANNEL_FLOAT ? "f"
                         : is_scaled                 ? (is_signed ? "snorm" : "")
                         : is_signed                 ? "i"
                                                     : "ui";
    char name[32];
    snprintf(name, sizeof name, "%s%.*s%d%s", is_srgb && channels.w ? "s" : "", (int)count_channels(channels),
             "rgba", channels.x, ending);
    const gcnsim_format *format;
    return array_format_of(channels) && !gcnsim_find_format(name, &format, NULL) ? format : NULL;
}

size_t element_size_of(const struct array *array) {
    return array->image.format->size;
}

hipError_t check_images(void) {
    return device_has_images()
               ? hipSuccess
               : explain(hipErrorNotSupported, "%s has no textures or arrays", device_target());
}

static bool fits(size_t start, size_t count, size_t size) {
    return start <= size && count <= size - start;
}

// HIP's functions differ in whether y or z counts the layers of a 1D array, so either may.
hipError_t find_array_box(const struct array *array, struct hip_position at, struct hip_extent extent,
                          struct box *box) {
    REQUIRE_VALID(find_handle(HANDLE_ARRAY, array));
    const gcnsim_image_level *layout = &array->layout;
    bool has_layers_as_rows = array->image.kind == GCNSIM_IMAGE_1D_ARRAY && (at.y || extent.height > 1);
    *box =
        (struct box){NULL, has_layers_as_rows ? layout->slice_pitch : layout->row_pitch, layout->slice_pitch};
    if (!fits(at.x, extent.width, layout->width * element_size_of(array)) ||
        !fits(at.y, extent.height, has_layers_as_rows ? layout->slices : layout->height) ||
        !fits(at.z, extent.depth, has_layers_as_rows ? 1 : layout->slices))
        return explain_buffer((uintptr_t)array->data, hipErrorInvalidValue,
                              "the copy runs past an array of %u by %u by %u elements of %zu bytes",
                              layout->width, layout->height, layout->slices, element_size_of(array));
    box->start =
        (const uint8_t *)array->data + layout->offset + at.z * box->slice_pitch + at.y * box->pitch + at.x;
    return hipSuccess;
}

static hipError_t describe_image(const struct hip_array_3d_descriptor *given, gcnsim_image *image) {
    bool is_layered = given->Flags & ARRAY_LAYERED;
    REQUIRE_FLAGS(!(given->Flags & ~(unsigned)(ARRAY_LAYERED | ARRAY_SURFACE | ARRAY_GATHER)), given->Flags);
    REQUIRE_VALID(given->Width && (is_layered ? given->Depth > 0 : given->Height || !given->Depth));
    REQUIRE_VALID(!(given->Flags & ARRAY_GATHER) || (given->Height && !given->Depth));
    REQUIRE_VALID(given->Width <= MAX_TEXTURE_SIDE && given->Height <= MAX_TEXTURE_SIDE &&
                  given->Depth <= MAX_TEXTURE_LAYERS);
    *image = (gcnsim_image){
        .kind = is_layered      ? (given->Height ? GCNSIM_IMAGE_2D_ARRAY : GCNSIM_IMAGE_1D_ARRAY)
                : given->Depth  ? GCNSIM_IMAGE_3D
                : given->Height ? GCNSIM_IMAGE_2D
                                : GCNSIM_IMAGE_1D,
        .format = find_texel_format(channels_of(given->Format, given->NumChannels), false, false),
        .width = (uint32_t)given->Width,
        .height = (uint32_t)given->Height,
        .slices = (uint32_t)given->Depth};
    REQUIRE_VALID(image->format);
    return hipSuccess;
}

hipError_t allocate_array(const struct hip_array_3d_descriptor *given, unsigned levels, struct array *array) {
    gcnsim_image image;
    gcnsim_image_layout layout;
    struct allocation *allocation;
    HIP_TRY(describe_image(given, &image));
    HIP_TRY(check_images());
    image.levels = levels;
    gcnsim_error error;
    if (gcnsim_lay_out_image(device_target(), &image, &layout, &error))
        return explain(hipErrorInvalidValue, "%s", error.message);
    HIP_TRY(add_allocation(DEVICE_MEMORY, layout.size, 0, NULL, &allocation));
    allocation->is_internal = true;
    *array = (struct array){(void *)allocation->buffer.address,
                            channels_of(given->Format, given->NumChannels),
                            .width = image.width,
                            .height = image.height,
                            .depth = image.slices,
                            .format = given->Format,
                            .channel_count = given->NumChannels,
                            .flags = given->Flags,
                            .image = image,
                            .layout = layout.levels[0]};
    return hipSuccess;
}

void free_array_memory(const struct array *array) {
    struct caller caller = current_caller();
    remove_allocation(find_allocation(array->data, 1), &caller);
}

struct array *add_array_handle(const struct array *array) {
    struct array *handle = memcpy(allocate(1, sizeof *array), array, sizeof *array);
    if (!add_handle(HANDLE_ARRAY, handle, handle))
        exit_out_of_memory();
    return handle;
}

hipError_t hipArray3DCreate(struct array **handle, const struct hip_array_3d_descriptor *given) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    REQUIRE_VALID(handle && given);
    struct array array;
    HIP_TRY(allocate_array(given, 1, &array));
    *handle = add_array_handle(&array);
    return hipSuccess;
}

hipError_t hipArrayCreate(struct array **array, const struct hip_array_descriptor *given) {
    BEGIN_CALL;
    REQUIRE_VALID(given);
    return hipArray3DCreate(array, &(struct hip_array_3d_descriptor){given->Width, given->Height, 0,
                                                                     given->Format, given->NumChannels, 0});
}

hipError_t hipMalloc3DArray(struct array **array, const struct hip_channel_format *channels,
                            struct hip_extent extent, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(channels);
    return hipArray3DCreate(array, &(struct hip_array_3d_descriptor){extent.width, extent.height,
                                                                     extent.depth, array_format_of(*channels),
                                                                     count_channels(*channels), flags});
}

hipError_t hipMallocArray(struct array **array, const struct hip_channel_format *channels, size_t width,
                          size_t height, unsigned flags) {
    BEGIN_CALL;
    return hipMalloc3DArray(array, channels, (struct hip_extent){width, height, 0}, flags);
}

hipError_t hipFreeArray(struct array *array) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    REQUIRE(find_handle(HANDLE_ARRAY, array), array ? hipErrorContextIsDestroyed : hipErrorInvalidValue);
    remove_handle(HANDLE_ARRAY, array);
    hipError_t result = synchronise_device();
    if (array->mipmap)
        release_mipmap(array->mipmap);
    else
        free_array_memory(array);
    free(array);
    return result;
}

#define BEGIN_ARRAY_CALL(array) \
    BEGIN_CALL;                 \
    REQUIRE(find_handle(HANDLE_ARRAY, array), hipErrorInvalidHandle)

hipError_t hipArray3DGetDescriptor(struct hip_array_3d_descriptor *descriptor, const struct array *array) {
    BEGIN_ARRAY_CALL(array);
    return GIVE(descriptor,
                ((struct hip_array_3d_descriptor){array->width, array->height, array->depth, array->format,
                                                  array->channel_count, array->flags}));
}

hipError_t hipArrayGetDescriptor(struct hip_array_descriptor *descriptor, const struct array *array) {
    BEGIN_ARRAY_CALL(array);
    return GIVE(descriptor, ((struct hip_array_descriptor){array->width, array->height, array->format,
                                                           array->channel_count}));
}

hipError_t hipGetChannelDesc(struct hip_channel_format *channels, const struct array *array) {
    BEGIN_ARRAY_CALL(array);
    return GIVE(channels, array->desc);
}

hipError_t hipArrayGetInfo(struct hip_channel_format *channels, struct hip_extent *extent, unsigned *flags,
                           const struct array *array) {
    BEGIN_ARRAY_CALL(array);
    if (channels)
        *channels = array->desc;
    if (extent)
        *extent = (struct hip_extent){array->width, array->height, array->depth};
    if (flags)
        *flags = array->flags;
    return hipSuccess;
}
