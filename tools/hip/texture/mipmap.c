#include "hip/texture/mipmap.h"

#include "hip/device.h"
#include "hip/graph/capture.h"
#include "hip/module.h"

hipError_t hipMipmappedArrayCreate(struct mipmap **handle, const struct hip_array_3d_descriptor *given,
                                   unsigned levels) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    REQUIRE_VALID(handle && given);
    levels = levels ? levels : 1;
    struct array whole;
    HIP_TRY(allocate_array(given, levels, &whole));
    struct mipmap *mipmap = *handle = allocate(1, sizeof *mipmap);
    *mipmap = (struct mipmap){.data = whole.data,
                              .desc = whole.desc,
                              .width = whole.width,
                              .height = whole.height,
                              .depth = whole.depth,
                              .last_level = levels - 1,
                              .flags = whole.flags,
                              .format = whole.format,
                              .channel_count = whole.channel_count,
                              .whole = whole,
                              .references = 1};
    if (!add_handle(HANDLE_MIPMAP, mipmap, mipmap))
        exit_out_of_memory();
    return hipSuccess;
}

hipError_t hipMallocMipmappedArray(struct mipmap **handle, const struct hip_channel_format *channels,
                                   struct hip_extent extent, unsigned levels, unsigned flags) {
    BEGIN_CALL;
    REQUIRE_VALID(channels);
    struct hip_array_3d_descriptor given = {
        extent.width, extent.height, extent.depth, array_format_of(*channels), count_channels(*channels),
        flags};
    return hipMipmappedArrayCreate(handle, &given, levels);
}

// As in HIP, each call gives a new array, which keeps the memory alive until hipFreeArray.
hipError_t hipGetMipmappedArrayLevel(struct array **handle, struct mipmap *mipmap, unsigned level) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    REQUIRE_VALID(handle);
    REQUIRE(mipmap, hipErrorInvalidHandle);
    REQUIRE_VALID(find_handle(HANDLE_MIPMAP, mipmap) && level < mipmap->whole.image.levels);
    struct array array = mipmap->whole;
    gcnsim_image_layout layout;
    REQUIRE_VALID(!gcnsim_lay_out_image(device_target(), &array.image, &layout, NULL));
    array.mipmap = mipmap;
    array.level = level;
    array.layout = layout.levels[level];
    array.width = array.layout.width;
    array.height = array.height ? array.layout.height : 0;
    array.depth = array.depth ? array.layout.slices : 0;
    mipmap->references++;
    *handle = add_array_handle(&array);
    return hipSuccess;
}

void release_mipmap(struct mipmap *mipmap) {
    if (--mipmap->references)
        return;
    free_array_memory(&mipmap->whole);
    free(mipmap);
}

hipError_t hipFreeMipmappedArray(struct mipmap *mipmap) {
    BEGIN_CALL;
    HIP_TRY(check_unsafe_call());
    REQUIRE_VALID(find_handle(HANDLE_MIPMAP, mipmap));
    remove_handle(HANDLE_MIPMAP, mipmap);
    hipError_t result = synchronise_device();
    release_mipmap(mipmap);
    return result;
}
