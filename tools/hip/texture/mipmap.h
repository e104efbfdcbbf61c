// Mipmapped arrays. Each level is handed out as an array that shares the memory of the whole.
#ifndef HIP_TEXTURE_MIPMAP_H
#define HIP_TEXTURE_MIPMAP_H

#include "hip/texture/array.h"

// Programs can read the fields up to `channel_count`.
struct mipmap {
    void *data;
    struct hip_channel_format desc;
    unsigned type, width, height, depth, first_level, last_level, flags;
    int format;
    unsigned channel_count;
    struct array whole;
    size_t references; // from its handle and from those of its levels
};

void release_mipmap(struct mipmap *mipmap);

#endif
