// The structures and numbers of arrays and textures, as in hip/abi.h.
#ifndef HIP_TEXTURE_ABI_H
#define HIP_TEXTURE_ABI_H

#include "hip/abi.h"

struct hip_array_descriptor {
    size_t Width, Height;
    int Format;
    unsigned NumChannels;
};

struct hip_array_3d_descriptor {
    size_t Width, Height, Depth;
    int Format;
    unsigned NumChannels, Flags;
};

// Linear memory has its size in bytes where a picture has its width.
struct hip_resource {
    int resType;
    void *handle; // an array or memory
    struct hip_channel_format desc;
    size_t width, height, pitchInBytes;
};

struct hip_driver_resource {
    int resType;
    void *handle;
    int format;
    unsigned numChannels;
    size_t width, height, pitchInBytes;
    int reserved[22];
    unsigned flags;
};

// The driver's form has more reserved words after these.
struct hip_resource_view {
    int format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
};

struct hip_texture {
    int addressMode[3], filterMode, readMode, sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    int mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
};

struct hip_driver_texture {
    int addressMode[3], filterMode;
    unsigned flags, maxAnisotropy;
    int mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp, borderColor[4];
    int reserved[12];
};

struct hip_texture_reference {
    int normalized, readMode, filterMode, addressMode[3];
    struct hip_channel_format channelDesc;
    int sRGB;
    unsigned maxAnisotropy;
    int mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    void *textureObject;
    int numChannels, format;
};

enum {
    FORMAT_U8 = 1,
    FORMAT_U16,
    FORMAT_U32,
    FORMAT_I8 = 8,
    FORMAT_I16,
    FORMAT_I32,
    FORMAT_F16 = 16,
    FORMAT_F32 = 32
};
enum { CHANNEL_SIGNED, CHANNEL_UNSIGNED, CHANNEL_FLOAT };
enum { ARRAY_LAYERED = 1, ARRAY_SURFACE = 2, ARRAY_GATHER = 8 };
enum { RESOURCE_ARRAY, RESOURCE_MIPMAP, RESOURCE_LINEAR, RESOURCE_PITCHED };
enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER };
enum { FILTER_LINEAR = 1, READ_ELEMENT = 0, READ_NORMALIZED = 1, LAST_PLAIN_VIEW_FORMAT = 24 };
enum { TEXTURE_AS_INTEGER = 1, TEXTURE_NORMALIZED = 2, TEXTURE_SRGB = 16, OVERRIDE_FORMAT = 1 };

#endif
