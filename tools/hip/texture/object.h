// Texture and surface objects. A handle is the address of the descriptors that kernels read.
#ifndef HIP_TEXTURE_OBJECT_H
#define HIP_TEXTURE_OBJECT_H

#include "hip/texture/array.h"

static inline unsigned texture_flags(int read_mode, int is_normalized, int is_srgb) {
    return (read_mode == READ_ELEMENT ? TEXTURE_AS_INTEGER : 0) | (is_normalized ? TEXTURE_NORMALIZED : 0) |
           (is_srgb ? TEXTURE_SRGB : 0);
}

// `view` may be NULL.
hipError_t hipCreateTextureObject(void **handle, const struct hip_resource *resource,
                                  const struct hip_texture *texture, const struct hip_resource_view *view);
hipError_t hipDestroyTextureObject(void *handle);
hipError_t hipGetTextureObjectResourceDesc(struct hip_resource *resource, const void *handle);

#endif
