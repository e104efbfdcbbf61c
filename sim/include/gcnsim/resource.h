// The descriptors of buffers, images and samplers, built for a target from plain descriptions.
#ifndef GCNSIM_RESOURCE_H
#define GCNSIM_RESOURCE_H

#include <gcnsim/code_object.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GCNSIM_BUFFER_DESCRIPTOR_DWORDS = 4,
    GCNSIM_IMAGE_DESCRIPTOR_DWORDS = 8,
    GCNSIM_SAMPLER_DESCRIPTOR_DWORDS = 4,
    GCNSIM_OPENCL_IMAGE_DWORDS = 12,
    GCNSIM_MAX_LEVELS = 15,
    GCNSIM_MAX_TEXEL_SIZE = 16,
};

// Returns the target to pass to the calls below when building a kernel's arguments.
const char *gcnsim_kernel_target(const gcnsim_kernel *kernel);

// The format of a texel, or of a buffer's element. Only the library makes these.
typedef struct gcnsim_format {
    const char *name; // such as rgba8, srgba8, rg16snorm, r32ui or rgba32f
    uint32_t size;    // in bytes
    // The type of a channel in memory, or of the one integer into which the channels are packed.
    gcnsim_type type;
    bool is_integer; // shaders see integers, not floats
    bool is_srgb;
} gcnsim_format;

gcnsim_status gcnsim_find_format(const char *name, const gcnsim_format **format, gcnsim_error *error);

// These convert between a texel in memory and the red, green, blue and alpha that a shader sees.
void gcnsim_decode_texel(const gcnsim_format *format, const void *texel, double color[4]);
void gcnsim_encode_texel(const gcnsim_format *format, const double color[4], void *texel);

typedef struct gcnsim_buffer_view {
    uint64_t address;
    uint64_t size;               // in bytes
    uint32_t stride;             // between the elements that an index counts; 0 for plain bytes
    const gcnsim_format *format; // NULL for dwords
} gcnsim_buffer_view;

gcnsim_status gcnsim_buffer_descriptor(const char *target, const gcnsim_buffer_view *view,
                                       uint32_t descriptor[GCNSIM_BUFFER_DESCRIPTOR_DWORDS],
                                       gcnsim_error *error);

typedef enum gcnsim_image_kind {
    GCNSIM_IMAGE_2D,
    GCNSIM_IMAGE_1D,
    GCNSIM_IMAGE_3D,
    GCNSIM_IMAGE_1D_ARRAY,
    GCNSIM_IMAGE_2D_ARRAY,
    GCNSIM_IMAGE_CUBE, // faces +X, -X, +Y, -Y, +Z, -Z; several cubes make an array
} gcnsim_image_kind;

// A size or count of 0 stands for the smallest possible one.
typedef struct gcnsim_image {
    gcnsim_image_kind kind;
    const gcnsim_format *format;
    uint32_t width, height;
    uint32_t slices; // the depth of a 3D image, the layers of an array, or six for each cube
    uint32_t levels;
    uint32_t pitch; // in texels, for rows that are further apart than they need be; otherwise 0
} gcnsim_image;

// Texel (x, y) of slice z is at offset + z * slice_pitch + y * row_pitch + x * the format's size.
typedef struct gcnsim_image_level {
    uint32_t width, height, slices;
    uint64_t offset, row_pitch, slice_pitch;
} gcnsim_image_level;

typedef struct gcnsim_image_layout {
    uint64_t size;
    uint32_t level_count;
    gcnsim_image_level levels[GCNSIM_MAX_LEVELS];
} gcnsim_image_layout;

// How many levels a whole chain of mip maps has.
uint32_t gcnsim_full_level_count(const gcnsim_image *image);

// Where the target expects the texels of a linear image.
gcnsim_status gcnsim_lay_out_image(const char *target, const gcnsim_image *image, gcnsim_image_layout *layout,
                                   gcnsim_error *error);

// `address` must be a multiple of 256, as that of every allocation is.
gcnsim_status gcnsim_image_descriptor(const char *target, const gcnsim_image *image, uint64_t address,
                                      uint32_t descriptor[GCNSIM_IMAGE_DESCRIPTOR_DWORDS],
                                      gcnsim_error *error);

// What an OpenCL image argument points to: the descriptor, then what ROCm's device library reads after it.
// With `is_buffer`, for an image1d_buffer_t, the descriptor is a buffer's.
// A sampler argument points to a sampler's descriptor.
gcnsim_status gcnsim_opencl_image(const char *target, const gcnsim_image *image, bool is_buffer,
                                  uint64_t address, uint32_t object[GCNSIM_OPENCL_IMAGE_DWORDS],
                                  gcnsim_error *error);

typedef enum gcnsim_filter { GCNSIM_FILTER_NEAREST, GCNSIM_FILTER_LINEAR } gcnsim_filter;

typedef enum gcnsim_mip_filter { GCNSIM_MIP_NONE, GCNSIM_MIP_NEAREST, GCNSIM_MIP_LINEAR } gcnsim_mip_filter;

// What lies outside an image. The values are hardware's.
typedef enum gcnsim_address_mode {
    GCNSIM_ADDRESS_REPEAT,
    GCNSIM_ADDRESS_MIRROR,
    GCNSIM_ADDRESS_CLAMP, // the texel at the edge
    GCNSIM_ADDRESS_MIRROR_CLAMP,
    GCNSIM_ADDRESS_HALF_BORDER, // coordinates stop at the edge, where a linear filter takes half border
    GCNSIM_ADDRESS_MIRROR_HALF_BORDER,
    GCNSIM_ADDRESS_BORDER,
    GCNSIM_ADDRESS_MIRROR_BORDER,
} gcnsim_address_mode;

typedef enum gcnsim_border {
    GCNSIM_BORDER_TRANSPARENT, // black
    GCNSIM_BORDER_BLACK,
    GCNSIM_BORDER_WHITE,
} gcnsim_border;

// How the shader's reference must compare with a texel to give 1, in instructions that compare.
typedef enum gcnsim_compare {
    GCNSIM_COMPARE_NEVER,
    GCNSIM_COMPARE_LESS,
    GCNSIM_COMPARE_EQUAL,
    GCNSIM_COMPARE_LESS_EQUAL,
    GCNSIM_COMPARE_GREATER,
    GCNSIM_COMPARE_NOT_EQUAL,
    GCNSIM_COMPARE_GREATER_EQUAL,
    GCNSIM_COMPARE_ALWAYS,
} gcnsim_compare;

typedef struct gcnsim_sampler {
    gcnsim_filter mag_filter, min_filter;
    gcnsim_mip_filter mip_filter;
    gcnsim_address_mode address[3];
    gcnsim_border border;
    gcnsim_compare compare;
    bool is_unnormalized; // coordinates count texels
    bool has_cube_seams;  // a filter stays within one face of a cube
    // Set this for an OpenCL kernel. ROCm's device library moves a coordinate onto its texel's corner, and
    // relies on hardware rounding it instead of truncating.
    bool is_for_opencl;
    bool has_max_lod;
    float min_lod, max_lod, lod_bias;
} gcnsim_sampler;

gcnsim_status gcnsim_sampler_descriptor(const char *target, const gcnsim_sampler *sampler,
                                        uint32_t descriptor[GCNSIM_SAMPLER_DESCRIPTOR_DWORDS],
                                        gcnsim_error *error);

// Reading a descriptor

typedef enum gcnsim_descriptor_kind {
    GCNSIM_DESCRIBES_BUFFER,
    GCNSIM_DESCRIBES_IMAGE,
    GCNSIM_DESCRIBES_SAMPLER,
    GCNSIM_DESCRIPTOR_KINDS,
} gcnsim_descriptor_kind;

typedef struct gcnsim_descriptor_info {
    char text[256];         // its fields in words, without the address; or why gcnsim cannot use it
    uint64_t address, size; // of a buffer or an image
    // The rest describe an image. The layout has only the levels and layers that the descriptor lets a
    // shader see, and none if the image is null or cannot be used.
    gcnsim_image_layout layout;
    uint32_t texel_size;
    bool is_integer, is_srgb;
    uint32_t data_format, number_format, selects; // as the descriptor has them
} gcnsim_descriptor_info;

// `dwords` holds eight for an image, and four otherwise.
gcnsim_status gcnsim_describe_descriptor(const char *target, gcnsim_descriptor_kind kind,
                                         const uint32_t *dwords, gcnsim_descriptor_info *info,
                                         gcnsim_error *error);

// As gcnsim_decode_texel, for an image that has levels.
void gcnsim_decode_described_texel(const gcnsim_descriptor_info *image, const void *texel, double color[4]);

#ifdef __cplusplus
}
#endif

#endif
