// Arrays: device memory that is laid out as an image.
#ifndef HIP_TEXTURE_ARRAY_H
#define HIP_TEXTURE_ARRAY_H

#include "hip/allocation.h"
#include "hip/queue/work.h"
#include "hip/texture/abi.h"

#include <gcnsim/resource.h>

// Programs built with HIP 5.2 can read the fields up to `is_driver`.
struct array {
    void *data; // the device address of the whole image
    struct hip_channel_format desc;
    unsigned type, width, height, depth; // a size is 0 in a dimension that it lacks
    int format;
    unsigned channel_count;
    bool is_driver;
    unsigned texture_type, flags;
    gcnsim_image image;
    gcnsim_image_level layout;
    struct mipmap *mipmap; // of which it is a level, or NULL
    unsigned level;
};

// Fills in `array` as the first level of a new image.
hipError_t allocate_array(const struct hip_array_3d_descriptor *given, unsigned levels, struct array *array);
void free_array_memory(const struct array *array);

// Returns a copy that the program can use.
struct array *add_array_handle(const struct array *array);

size_t element_size_of(const struct array *array);

static inline bool is_array(const struct allocation *allocation) {
    return allocation->kind == DEVICE_MEMORY && allocation->is_internal;
}

// The position's x and the extent's width count bytes. The array may be any pointer that the program gave.
hipError_t find_array_box(const struct array *array, struct hip_position at, struct hip_extent extent,
                          struct box *box);

hipError_t check_images(void);

// These give zeros for what HIP has no format for.
struct hip_channel_format channels_of(int format, unsigned channel_count);
int array_format_of(struct hip_channel_format channels);
unsigned count_channels(struct hip_channel_format channels);

// As a kernel reads it. Returns NULL if there is no such format.
const gcnsim_format *find_texel_format(struct hip_channel_format channels, bool is_normalized, bool is_srgb);

#endif
