// The image resource (T#), of eight SGPRs, and the sampler (S#), of four.
#ifndef ISA_IMAGE_RESOURCE_H
#define ISA_IMAGE_RESOURCE_H

#include "isa/buffer_resource.h"

enum {
    IMAGE_RESOURCE_DWORDS = 8,
    SHORT_IMAGE_RESOURCE_DWORDS = 4, // with r128
    IMAGE_ALIGNMENT = 256,
    MAX_IMAGE_SIDE = 1 << 14,
    MAX_IMAGE_SLICES = 1 << 13,
    CUBE_FACES = 6,
    LOD_ONE = 256, // levels of detail are fixed-point numbers
};

// Sizes are stored less one.
enum image_field {
    IMAGE_BASE_LOW = BUFFER_FIELD(0, 0, 32), // in units of IMAGE_ALIGNMENT
    IMAGE_BASE_HIGH = BUFFER_FIELD(1, 0, 8),
    IMAGE_MIN_LOD = BUFFER_FIELD(1, 8, 12),
    IMAGE_DATA_FORMAT = BUFFER_FIELD(1, 20, 6),
    IMAGE_NUMBER_FORMAT = BUFFER_FIELD(1, 26, 4),
    IMAGE_WIDTH = BUFFER_FIELD(2, 0, 14),
    IMAGE_HEIGHT = BUFFER_FIELD(2, 14, 14),
    IMAGE_PERF_MODULATION = BUFFER_FIELD(2, 28, 3),
    IMAGE_SELECTS = BUFFER_FIELD(3, 0, 12),
    IMAGE_BASE_LEVEL = BUFFER_FIELD(3, 12, 4),
    IMAGE_LAST_LEVEL = BUFFER_FIELD(3, 16, 4),
    IMAGE_TILING = BUFFER_FIELD(3, 20, 5), // an index into the driver's table; from gfx9, the swizzle mode
    IMAGE_TYPE = BUFFER_FIELD(3, 28, 4),
    IMAGE_DEPTH = BUFFER_FIELD(4, 0, 13), // from gfx9, an array's last layer
    IMAGE_BASE_ARRAY = BUFFER_FIELD(5, 0, 13),
    IMAGE_MIN_LOD_WARNING = BUFFER_FIELD(6, 0, 12),
    IMAGE_COMPRESSION = BUFFER_FIELD(6, 21, 1), // from gfx8

    IMAGE_GFX6_INTERLACED = BUFFER_FIELD(2, 31, 1),
    IMAGE_GFX6_POWER_OF_TWO = BUFFER_FIELD(3, 25, 1),
    IMAGE_GFX6_PITCH = BUFFER_FIELD(4, 13, 14),
    IMAGE_GFX6_LAST_ARRAY = BUFFER_FIELD(5, 13, 13),

    IMAGE_GFX9_PITCH = BUFFER_FIELD(4, 13, 16), // with mip maps, the rows of a whole chain instead
    IMAGE_GFX9_BORDER_SWIZZLE = BUFFER_FIELD(4, 29, 3),
    IMAGE_GFX9_QUILT_PITCH = BUFFER_FIELD(5, 13, 4),
    IMAGE_GFX9_MAX_MIP = BUFFER_FIELD(5, 28, 4),
};

enum image_type {
    IMAGE_TYPE_1D = 8,
    IMAGE_TYPE_2D,
    IMAGE_TYPE_3D,
    IMAGE_TYPE_CUBE,
    IMAGE_TYPE_1D_ARRAY,
    IMAGE_TYPE_2D_ARRAY,
    IMAGE_TYPE_2D_MSAA,
    IMAGE_TYPE_2D_MSAA_ARRAY,
};

enum { TILING_GFX6_LINEAR = 8, TILING_GFX6_LINEAR_GENERAL = 31, TILING_GFX9_LINEAR = 0 };

// Where a border colour's components go.
enum border_swizzle { BORDER_XYZW, BORDER_XWYZ, BORDER_WZYX, BORDER_WXYZ, BORDER_ZYXW, BORDER_YXWZ };

enum sampler_field {
    SAMPLER_ADDRESS_MODES = BUFFER_FIELD(0, 0, 9), // three bits for each axis
    SAMPLER_MAX_ANISOTROPY = BUFFER_FIELD(0, 9, 3),
    SAMPLER_COMPARE = BUFFER_FIELD(0, 12, 3), // a set of enum isa_outcome
    SAMPLER_UNNORMALIZED = BUFFER_FIELD(0, 15, 1),
    SAMPLER_MOTION_COMPENSATION = BUFFER_FIELD(0, 19, 1),
    SAMPLER_FORCE_SRGB = BUFFER_FIELD(0, 20, 1),
    SAMPLER_TRUNCATES = BUFFER_FIELD(0, 27, 1),
    SAMPLER_CUBE_SEAMS = BUFFER_FIELD(0, 28, 1),
    SAMPLER_REDUCTION = BUFFER_FIELD(0, 29, 2),
    SAMPLER_NEW_MODE = BUFFER_FIELD(0, 31, 1), // from gfx8
    SAMPLER_MIN_LOD = BUFFER_FIELD(1, 0, 12),
    SAMPLER_MAX_LOD = BUFFER_FIELD(1, 12, 12),
    SAMPLER_PERF_MIP = BUFFER_FIELD(1, 24, 4),
    SAMPLER_PERF_Z = BUFFER_FIELD(1, 28, 4),
    SAMPLER_LOD_BIAS = BUFFER_FIELD(2, 0, 14), // signed
    SAMPLER_SECOND_LOD_BIAS = BUFFER_FIELD(2, 14, 6),
    SAMPLER_MAG_FILTER = BUFFER_FIELD(2, 20, 2),
    SAMPLER_MIN_FILTER = BUFFER_FIELD(2, 22, 2),
    SAMPLER_Z_FILTER = BUFFER_FIELD(2, 24, 2),
    SAMPLER_MIP_FILTER = BUFFER_FIELD(2, 26, 2),
    SAMPLER_ROUNDS_BEFORE_CLAMP = BUFFER_FIELD(2, 28, 1),
    SAMPLER_ANISOTROPY_NEEDS_MIPS = BUFFER_FIELD(2, 31, 1), // from gfx8
    SAMPLER_BORDER = BUFFER_FIELD(3, 30, 2),
};

enum { XY_FILTER_LINEAR = 1, XY_FILTER_ANISOTROPIC = 2 }; // bits
enum { Z_FILTER_AS_XY, Z_FILTER_POINT, Z_FILTER_LINEAR };
enum reduction { REDUCTION_BLEND, REDUCTION_MIN, REDUCTION_MAX };
enum { BORDER_FROM_TABLE = 3 };

static inline uint32_t image_get(const uint32_t *resource, enum image_field field) {
    return buffer_get(resource, (enum buffer_field)field);
}

static inline void image_set(uint32_t *resource, enum image_field field, uint32_t value) {
    buffer_set(resource, (enum buffer_field)field, value);
}

static inline uint32_t sampler_get(const uint32_t *sampler, enum sampler_field field) {
    return buffer_get(sampler, (enum buffer_field)field);
}

static inline void sampler_set(uint32_t *sampler, enum sampler_field field, uint32_t value) {
    buffer_set(sampler, (enum buffer_field)field, value);
}

#endif
