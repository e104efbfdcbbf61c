// Packs descriptions into descriptors, after checking that hardware can express them.
#include "isa/image_resource.h"
#include "sim/format/named_format.h"
#include "sim/format/surface.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"
#include "sim/target/target_id.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_STRIDE = (1 << 14) - 1, MAX_LOD = 15, MAX_LOD_BIAS = 16, LOD_BIAS_BITS = 14 };
enum { OPENCL_CHANNEL_TYPE = IMAGE_RESOURCE_DWORDS, OPENCL_CHANNEL_ORDER, OPENCL_WIDTH };

static gcnsim_status check_address(uint64_t address, gcnsim_error *error) {
    if (address >> BUFFER_ADDRESS_BITS)
        return fail(error, GCNSIM_ERROR, "address 0x%" PRIx64 " does not fit the %d bits of a descriptor",
                    address, BUFFER_ADDRESS_BITS);
    return GCNSIM_OK;
}

// The last element need not be followed by a whole stride. gfx8 counts bytes whatever the stride.
static uint64_t record_count(const struct isa_target *target, const gcnsim_buffer_view *view) {
    if (!view->stride || target->generation == ISA_GFX8)
        return view->size;
    uint32_t element_size = view->format ? view->format->size : view->stride;
    return view->size < element_size ? 0 : (view->size - element_size) / view->stride + 1;
}

gcnsim_status gcnsim_buffer_descriptor(const char *target, const gcnsim_buffer_view *view,
                                       uint32_t descriptor[GCNSIM_BUFFER_DESCRIPTOR_DWORDS],
                                       gcnsim_error *error) {
    static const struct named_format dwords = {
        .data = DATA_32, .number = NUMBER_FLOAT, .selects = IDENTITY_SELECTS};
    const struct named_format *format = view->format ? named_format_of(view->format) : &dwords;
    const struct isa_target *processor;
    TRY(processor_from_user(target, &processor, error));
    TRY(check_address(view->address, error));
    if (format->data > DATA_32_32_32_32 || format->number > NUMBER_FLOAT)
        return fail(error, GCNSIM_ERROR, "%s is a format for images, not for buffers", format->handle.name);
    if (view->stride > MAX_STRIDE)
        return fail(error, GCNSIM_ERROR, "a stride of %u bytes is too large; the most is %d", view->stride,
                    MAX_STRIDE);
    uint64_t records = record_count(processor, view);
    if (records > UINT32_MAX)
        return fail(error, GCNSIM_ERROR, "%" PRIu64 " bytes are too many for a buffer descriptor",
                    view->size);
    memset(descriptor, 0, GCNSIM_BUFFER_DESCRIPTOR_DWORDS * sizeof *descriptor);
    buffer_set(descriptor, BUFFER_BASE_LOW, (uint32_t)view->address);
    buffer_set(descriptor, BUFFER_BASE_HIGH, (uint32_t)(view->address >> 32));
    buffer_set(descriptor, BUFFER_STRIDE, view->stride);
    buffer_set(descriptor, BUFFER_RECORDS, (uint32_t)records);
    buffer_set(descriptor, BUFFER_SELECTS, format->selects);
    buffer_set(descriptor, BUFFER_NUMBER_FORMAT, format->number);
    buffer_set(descriptor, BUFFER_DATA_FORMAT, format->data);
    return GCNSIM_OK;
}

static const struct {
    const char *name;
    enum image_type type;
    bool has_rows, has_slices;
} kinds[] = {
    [GCNSIM_IMAGE_1D] = {"a 1D image", IMAGE_TYPE_1D, false, false},
    [GCNSIM_IMAGE_2D] = {"a 2D image", IMAGE_TYPE_2D, true, false},
    [GCNSIM_IMAGE_3D] = {"a 3D image", IMAGE_TYPE_3D, true, true},
    [GCNSIM_IMAGE_1D_ARRAY] = {"a 1D array", IMAGE_TYPE_1D_ARRAY, false, true},
    [GCNSIM_IMAGE_2D_ARRAY] = {"a 2D array", IMAGE_TYPE_2D_ARRAY, true, true},
    [GCNSIM_IMAGE_CUBE] = {"a cube", IMAGE_TYPE_CUBE, true, true},
};

uint32_t gcnsim_full_level_count(const gcnsim_image *image) {
    uint32_t sides = image->width | image->height | (image->kind == GCNSIM_IMAGE_3D ? image->slices : 0);
    return 32 - (uint32_t)__builtin_clz(sides | 1);
}

static gcnsim_status check_surface(const gcnsim_image *image, const struct surface *surface,
                                   gcnsim_error *error) {
    const char *kind = kinds[image->kind].name;
    if (surface->width > MAX_IMAGE_SIDE || surface->height > MAX_IMAGE_SIDE ||
        surface->slices > MAX_IMAGE_SLICES)
        return fail(error, GCNSIM_ERROR,
                    "an image of %u x %u x %u texels is too large; the most is %d x %d x %d", surface->width,
                    surface->height, surface->slices, MAX_IMAGE_SIDE, MAX_IMAGE_SIDE, MAX_IMAGE_SLICES);
    if (surface->height > 1 && !kinds[image->kind].has_rows)
        return fail(error, GCNSIM_ERROR, "%s cannot be %u texels high", kind, surface->height);
    if (surface->slices > 1 && !kinds[image->kind].has_slices)
        return fail(error, GCNSIM_ERROR, "%s cannot have %u slices", kind, surface->slices);
    if (image->kind == GCNSIM_IMAGE_CUBE &&
        (surface->width != surface->height || surface->slices % CUBE_FACES))
        return fail(error, GCNSIM_ERROR, "a cube has 6 square faces, not %u of %u x %u texels",
                    surface->slices, surface->width, surface->height);
    if (surface->pitch && (surface->pitch < surface->width || surface->pitch > MAX_IMAGE_SIDE ||
                           surface->pitch % row_alignment(surface) || surface->levels > 1))
        return fail(
            error, GCNSIM_ERROR,
            "an image's own pitch must be a multiple of %u texels, from its width to %d, with one level",
            row_alignment(surface), MAX_IMAGE_SIDE);
    if (surface->levels > gcnsim_full_level_count(image))
        return fail(error, GCNSIM_ERROR, "%s of this size cannot have %u levels; the most is %u", kind,
                    surface->levels, gcnsim_full_level_count(image));
    return GCNSIM_OK;
}

static gcnsim_status surface_for(const char *target, const gcnsim_image *image, struct surface *surface,
                                 gcnsim_error *error) {
    const struct isa_target *processor;
    TRY(processor_from_user(target, &processor, error));
    if (!isa_has(processor, FEATURE_IMAGES)) {
        fail(error, GCNSIM_ERROR, "%s has no image instructions", processor->name);
        return GCNSIM_ERROR;
    }
    if (!image->format || (unsigned)image->kind >= COUNT_OF(kinds)) {
        fail(error, GCNSIM_ERROR, "an image needs a format and a kind");
        return GCNSIM_ERROR;
    }
    uint32_t least_slices = image->kind == GCNSIM_IMAGE_CUBE ? CUBE_FACES : 1;
    *surface = (struct surface){.generation = processor->generation,
                                .texel_size = image->format->size,
                                .width = image->width ? image->width : 1,
                                .height = image->height ? image->height : 1,
                                .slices = image->slices ? image->slices : least_slices,
                                .levels = image->levels ? image->levels : 1,
                                .pitch = image->pitch,
                                .is_3d = image->kind == GCNSIM_IMAGE_3D,
                                .pads_to_power_of_two = image->levels > 1};
    return check_surface(image, surface, error);
}

gcnsim_status gcnsim_lay_out_image(const char *target, const gcnsim_image *image, gcnsim_image_layout *layout,
                                   gcnsim_error *error) {
    struct surface surface = {0};
    TRY(surface_for(target, image, &surface, error));
    lay_out_surface(&surface, layout);
    return GCNSIM_OK;
}

static void set_layout_fields(const gcnsim_image *image, const struct surface *surface,
                              uint32_t *descriptor) {
    gcnsim_image_layout layout;
    lay_out_surface(surface, &layout);
    const gcnsim_image_level *first = &layout.levels[0];
    uint32_t pitch = (uint32_t)(first->row_pitch / surface->texel_size);
    if (surface->generation < ISA_GFX9) {
        image_set(descriptor, IMAGE_TILING, TILING_GFX6_LINEAR);
        image_set(descriptor, IMAGE_GFX6_POWER_OF_TWO, surface->pads_to_power_of_two);
        image_set(descriptor, IMAGE_GFX6_PITCH, pitch - 1);
        image_set(descriptor, IMAGE_DEPTH,
                  surface->slices / (image->kind == GCNSIM_IMAGE_CUBE ? CUBE_FACES : 1) - 1);
        image_set(descriptor, IMAGE_GFX6_LAST_ARRAY, surface->is_3d ? 0 : surface->slices - 1);
        return;
    }
    uint32_t chain_rows = (uint32_t)(first->slice_pitch / first->row_pitch);
    bool has_alpha_first = select_of(named_format_of(image->format)->selects, 3) == SELECT_FIRST_COMPONENT;
    image_set(descriptor, IMAGE_TILING, TILING_GFX9_LINEAR);
    image_set(descriptor, IMAGE_GFX9_PITCH, (surface->levels > 1 ? chain_rows : pitch) - 1);
    image_set(descriptor, IMAGE_DEPTH, surface->slices - 1);
    image_set(descriptor, IMAGE_GFX9_MAX_MIP, surface->levels - 1);
    image_set(descriptor, IMAGE_GFX9_BORDER_SWIZZLE, has_alpha_first ? BORDER_WZYX : BORDER_XYZW);
}

gcnsim_status gcnsim_image_descriptor(const char *target, const gcnsim_image *image, uint64_t address,
                                      uint32_t descriptor[GCNSIM_IMAGE_DESCRIPTOR_DWORDS],
                                      gcnsim_error *error) {
    struct surface surface = {0};
    TRY(surface_for(target, image, &surface, error));
    TRY(check_address(address, error));
    if (address % IMAGE_ALIGNMENT)
        return fail(error, GCNSIM_ERROR, "an image's address must be a multiple of %d, unlike 0x%" PRIx64,
                    IMAGE_ALIGNMENT, address);
    const struct named_format *format = named_format_of(image->format);
    memset(descriptor, 0, GCNSIM_IMAGE_DESCRIPTOR_DWORDS * sizeof *descriptor);
    image_set(descriptor, IMAGE_BASE_LOW, (uint32_t)(address / IMAGE_ALIGNMENT));
    image_set(descriptor, IMAGE_BASE_HIGH, (uint32_t)(address / IMAGE_ALIGNMENT >> 32));
    image_set(descriptor, IMAGE_DATA_FORMAT, format->data);
    image_set(descriptor, IMAGE_NUMBER_FORMAT, format->number);
    image_set(descriptor, IMAGE_WIDTH, surface.width - 1);
    image_set(descriptor, IMAGE_HEIGHT, surface.height - 1);
    image_set(descriptor, IMAGE_SELECTS, format->selects);
    image_set(descriptor, IMAGE_LAST_LEVEL, surface.levels - 1);
    image_set(descriptor, IMAGE_TYPE, kinds[image->kind].type);
    set_layout_fields(image, &surface, descriptor);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_opencl_image(const char *target, const gcnsim_image *image, bool is_buffer,
                                  uint64_t address, uint32_t object[GCNSIM_OPENCL_IMAGE_DWORDS],
                                  gcnsim_error *error) {
    memset(object, 0, GCNSIM_OPENCL_IMAGE_DWORDS * sizeof *object);
    uint32_t width = image->width ? image->width : 1;
    if (!is_buffer) {
        TRY(gcnsim_image_descriptor(target, image, address, object, error));
    } else if (image->format && image->kind == GCNSIM_IMAGE_1D && image->levels <= 1) {
        uint32_t size = image->format->size;
        gcnsim_buffer_view view = {address, (uint64_t)width * size, size, image->format};
        TRY(gcnsim_buffer_descriptor(target, &view, object, error));
    } else {
        return fail(error, GCNSIM_ERROR, "an image buffer has a format, one dimension and one level");
    }
    object[OPENCL_CHANNEL_TYPE] = named_format_of(image->format)->channel_type;
    object[OPENCL_CHANNEL_ORDER] = named_format_of(image->format)->channel_order;
    object[OPENCL_WIDTH] = width;
    return GCNSIM_OK;
}

static gcnsim_status check_sampler(const gcnsim_sampler *sampler, gcnsim_error *error) {
    unsigned modes = sampler->address[0] | sampler->address[1] | sampler->address[2];
    if ((unsigned)(sampler->mag_filter | sampler->min_filter) > GCNSIM_FILTER_LINEAR ||
        (unsigned)sampler->mip_filter > GCNSIM_MIP_LINEAR || modes > GCNSIM_ADDRESS_MIRROR_BORDER ||
        (unsigned)sampler->border > GCNSIM_BORDER_WHITE || (unsigned)sampler->compare > GCNSIM_COMPARE_ALWAYS)
        return fail(error, GCNSIM_ERROR,
                    "a sampler has an unknown filter, address mode, border or comparison");
    if (isnan(sampler->min_lod) || (sampler->has_max_lod && !(sampler->min_lod <= sampler->max_lod)))
        return fail(error, GCNSIM_ERROR, "a sampler's min_lod and max_lod must be numbers, in that order");
    if (!(fabsf(sampler->lod_bias) <= MAX_LOD_BIAS))
        return fail(error, GCNSIM_ERROR, "a sampler's bias must lie between -%d and %d", MAX_LOD_BIAS,
                    MAX_LOD_BIAS);
    return GCNSIM_OK;
}

static uint32_t fixed_lod(float lod) {
    return (uint32_t)lrintf(fminf(fmaxf(lod, 0), MAX_LOD) * LOD_ONE);
}

gcnsim_status gcnsim_sampler_descriptor(const char *target, const gcnsim_sampler *sampler,
                                        uint32_t descriptor[GCNSIM_SAMPLER_DESCRIPTOR_DWORDS],
                                        gcnsim_error *error) {
    const struct isa_target *processor;
    TRY(processor_from_user(target, &processor, error));
    TRY(check_sampler(sampler, error));
    bool is_nearest = (sampler->mag_filter | sampler->min_filter) == GCNSIM_FILTER_NEAREST;
    memset(descriptor, 0, GCNSIM_SAMPLER_DESCRIPTOR_DWORDS * sizeof *descriptor);
    sampler_set(descriptor, SAMPLER_ADDRESS_MODES,
                sampler->address[0] | sampler->address[1] << 3 | sampler->address[2] << 6);
    sampler_set(descriptor, SAMPLER_COMPARE, sampler->compare);
    sampler_set(descriptor, SAMPLER_UNNORMALIZED, sampler->is_unnormalized);
    sampler_set(descriptor, SAMPLER_TRUNCATES, is_nearest && !sampler->is_for_opencl);
    sampler_set(descriptor, SAMPLER_CUBE_SEAMS, sampler->has_cube_seams);
    sampler_set(descriptor, SAMPLER_NEW_MODE, processor->generation >= ISA_GFX8);
    sampler_set(descriptor, SAMPLER_MIN_LOD, fixed_lod(sampler->min_lod));
    sampler_set(descriptor, SAMPLER_MAX_LOD, fixed_lod(sampler->has_max_lod ? sampler->max_lod : MAX_LOD));
    sampler_set(descriptor, SAMPLER_LOD_BIAS,
                (uint32_t)((uint64_t)lrintf(sampler->lod_bias * LOD_ONE) & low_bits(LOD_BIAS_BITS)));
    sampler_set(descriptor, SAMPLER_MAG_FILTER, sampler->mag_filter);
    sampler_set(descriptor, SAMPLER_MIN_FILTER, sampler->min_filter);
    sampler_set(descriptor, SAMPLER_MIP_FILTER, sampler->mip_filter);
    sampler_set(descriptor, SAMPLER_BORDER, sampler->border);
    return GCNSIM_OK;
}
