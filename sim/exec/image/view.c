#include "sim/exec/image/view.h"

#include "sim/format/surface.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"

enum { FIRST_SUBSAMPLED = 32, FIRST_BC = 35, LAST_BC = 41, FIRST_ETC = 24, LAST_ETC = 28, GFX9_ASTC = 46 };
enum { FIRST_FMASK = 44, LAST_FMASK = 56 };

static gcnsim_status check_is_linear(const struct isa_target *target, const uint32_t *resource,
                                     gcnsim_error *error) {
    unsigned tiling = image_get(resource, IMAGE_TILING);
    bool is_gfx9 = target->generation >= ISA_GFX9;
    if (image_get(resource, IMAGE_TYPE) >= IMAGE_TYPE_2D_MSAA)
        return fail(error, GCNSIM_UNSUPPORTED, "the image is multisampled");
    if (is_gfx9 ? tiling != TILING_GFX9_LINEAR
                : tiling != TILING_GFX6_LINEAR && tiling != TILING_GFX6_LINEAR_GENERAL)
        return fail(error, GCNSIM_UNSUPPORTED,
                    "the image is tiled: its %s is %u, where a linear image has %d",
                    is_gfx9 ? "swizzle mode" : "tiling index", tiling,
                    is_gfx9 ? TILING_GFX9_LINEAR : TILING_GFX6_LINEAR);
    if (target->generation >= ISA_GFX8 && image_get(resource, IMAGE_COMPRESSION))
        return fail(error, GCNSIM_UNSUPPORTED, "the image is compressed, with DCC or HTILE metadata");
    if (!is_gfx9 && image_get(resource, IMAGE_GFX6_INTERLACED))
        return fail(error, GCNSIM_UNSUPPORTED, "the image is interlaced");
    if (is_gfx9 && image_get(resource, IMAGE_GFX9_QUILT_PITCH))
        return fail(
            error, GCNSIM_UNSUPPORTED,
            "the image is a quilt, since it sets ARRAY_PITCH; gfx9 keeps an array's last layer in DEPTH");
    return GCNSIM_OK;
}

static const char *kind_of_foreign_format(const struct isa_target *target, unsigned data) {
    if ((data >= FIRST_BC && data <= LAST_BC) || (data >= FIRST_ETC && data <= LAST_ETC) ||
        (data == GFX9_ASTC && target->generation >= ISA_GFX9))
        return "block-compressed";
    if (data >= FIRST_FMASK && data <= LAST_FMASK)
        return "the mask of a multisampled image";
    return data == FIRST_SUBSAMPLED || data == FIRST_SUBSAMPLED + 1 ? "subsampled" : NULL;
}

static gcnsim_status decode_format(const struct isa_target *target, const uint32_t *resource,
                                   bool forces_srgb, struct format *format, gcnsim_error *error) {
    unsigned data = image_get(resource, IMAGE_DATA_FORMAT), number = image_get(resource, IMAGE_NUMBER_FORMAT);
    if ((forces_srgb && number == NUMBER_UNORM && join_formats(data, NUMBER_SRGB, format)) ||
        join_formats(data, number, format))
        return GCNSIM_OK;
    if (kind_of_foreign_format(target, data))
        return fail(error, GCNSIM_UNSUPPORTED, "the image is %s (data format %u)",
                    kind_of_foreign_format(target, data), data);
    return fail(error, GCNSIM_UNSUPPORTED, "the image has data format %u with number format %u", data,
                number);
}

static void tabulate_bytes(struct image_view *view) {
    view->has_byte_values = view->format.widths[0] == 8 && view->format.size == view->format.component_count;
    struct format four_bytes;
    if (!view->has_byte_values || !join_formats(DATA_8_8_8_8, view->format.number, &four_bytes))
        return;
    for (unsigned byte = 0; byte < 256; byte++) {
        uint32_t components[MAX_COMPONENTS];
        format_unpack(&four_bytes, (uint8_t[]){byte, 0, 0, byte}, components);
        view->byte_values[0][byte] = components[0];
        view->byte_values[1][byte] = components[3];
    }
}

// Returns the component that holds a border's alpha. Before gfx9 a descriptor has no field for this, so
// gcnsim takes it from the alpha select.
static unsigned border_alpha_of(const struct isa_target *target, const uint32_t *resource) {
    static const uint8_t places[8] = {
        [BORDER_XYZW] = 3, [BORDER_XWYZ] = 1, [BORDER_ZYXW] = 3, [BORDER_YXWZ] = 2};
    if (target->generation >= ISA_GFX9)
        return places[image_get(resource, IMAGE_GFX9_BORDER_SWIZZLE)];
    unsigned select = select_of(image_get(resource, IMAGE_SELECTS), 3);
    return select >= SELECT_FIRST_COMPONENT ? select - SELECT_FIRST_COMPONENT : 3;
}

static gcnsim_status decode_layers(const uint32_t *resource, struct surface *surface, struct image_view *view,
                                   gcnsim_error *error) {
    bool is_gfx9 = surface->generation >= ISA_GFX9;
    uint32_t depth = image_get(resource, IMAGE_DEPTH) + 1;
    uint32_t faces = view->type == IMAGE_TYPE_CUBE ? CUBE_FACES : 1;
    uint32_t end = is_gfx9 ? depth : image_get(resource, IMAGE_GFX6_LAST_ARRAY) + 1;
    view->first_layer = surface->is_3d ? 0 : image_get(resource, IMAGE_BASE_ARRAY);
    if (view->type <= IMAGE_TYPE_3D)
        end = view->first_layer + 1;
    if (end < view->first_layer + faces)
        return fail(error, GCNSIM_FAULT, "the image descriptor's layers run from %u to %u%s",
                    view->first_layer, end - 1, faces > 1 ? ", but a cube needs six" : "");
    view->layer_count = end - view->first_layer;
    surface->slices = (uint32_t)max_u64(is_gfx9 ? depth : depth * faces, end);
    return GCNSIM_OK;
}

static gcnsim_status decode_levels(const uint32_t *resource, struct surface *surface, struct image_view *view,
                                   gcnsim_error *error) {
    unsigned last = image_get(resource, IMAGE_LAST_LEVEL);
    view->first_level = image_get(resource, IMAGE_BASE_LEVEL);
    surface->levels = 1 + (surface->generation >= ISA_GFX9 ? image_get(resource, IMAGE_GFX9_MAX_MIP) : last);
    if (view->first_level > last || surface->levels > GCNSIM_MAX_LEVELS)
        return fail(error, GCNSIM_FAULT, "the image descriptor's levels run from %u to %u", view->first_level,
                    (unsigned)max_u64(last, surface->levels - 1));
    if (last >= surface->levels)
        return fail(error, GCNSIM_FAULT, "the image descriptor's last level is %u, but its MAX_MIP is %u",
                    last, surface->levels - 1);
    view->level_count = last - view->first_level + 1;
    view->min_lod = (double)image_get(resource, IMAGE_MIN_LOD) / LOD_ONE - view->first_level;
    return GCNSIM_OK;
}

// A short resource has no pitch, and the field of a gfx9 image with mip maps holds something else.
static gcnsim_status decode_pitch(const uint32_t *resource, struct surface *surface, gcnsim_error *error) {
    bool is_gfx9 = surface->generation >= ISA_GFX9;
    uint32_t field = image_get(resource, is_gfx9 ? IMAGE_GFX9_PITCH : IMAGE_GFX6_PITCH);
    if ((is_gfx9 && surface->levels > 1) || (!field && surface->width > 1))
        return GCNSIM_OK;
    surface->pitch = field + 1;
    if (surface->pitch < surface->width)
        return fail(error, GCNSIM_FAULT,
                    "the image descriptor's pitch of %u texels is less than its width of %u", surface->pitch,
                    surface->width);
    return GCNSIM_OK;
}

gcnsim_status decode_image(const struct isa_target *target, const uint32_t resource[IMAGE_RESOURCE_DWORDS],
                           bool forces_srgb, struct image_view *view, gcnsim_error *error) {
    *view = (struct image_view){.type = image_get(resource, IMAGE_TYPE)};
    view->is_null = image_get(resource, IMAGE_DATA_FORMAT) == DATA_INVALID &&
                    !image_get(resource, IMAGE_BASE_LOW) && !image_get(resource, IMAGE_BASE_HIGH);
    if (view->is_null)
        return GCNSIM_OK;
    if (view->type < IMAGE_TYPE_1D || image_get(resource, IMAGE_DATA_FORMAT) == DATA_INVALID)
        return fail(
            error, GCNSIM_FAULT,
            "the resource is no image descriptor, since its type is %u and its data format %u: do these "
            "SGPRs hold a buffer, a sampler or a pointer?",
            view->type, image_get(resource, IMAGE_DATA_FORMAT));
    TRY(decode_format(target, resource, forces_srgb, &view->format, error));
    TRY(check_is_linear(target, resource, error));
    bool is_1d = view->type == IMAGE_TYPE_1D || view->type == IMAGE_TYPE_1D_ARRAY;
    struct surface surface = {.generation = target->generation,
                              .texel_size = view->format.size,
                              .width = image_get(resource, IMAGE_WIDTH) + 1,
                              .height = is_1d ? 1 : image_get(resource, IMAGE_HEIGHT) + 1,
                              .is_3d = view->type == IMAGE_TYPE_3D,
                              .pads_to_power_of_two = image_get(resource, IMAGE_GFX6_POWER_OF_TWO)};
    if (view->type == IMAGE_TYPE_CUBE && surface.width != surface.height)
        return fail(error, GCNSIM_FAULT, "the image descriptor gives a cube faces of %u x %u texels",
                    surface.width, surface.height);
    TRY(decode_layers(resource, &surface, view, error));
    TRY(decode_levels(resource, &surface, view, error));
    TRY(decode_pitch(resource, &surface, error));
    lay_out_surface(&surface, &view->layout);
    view->base =
        ((uint64_t)image_get(resource, IMAGE_BASE_HIGH) << 32 | image_get(resource, IMAGE_BASE_LOW)) *
        IMAGE_ALIGNMENT;
    view->selects = image_get(resource, IMAGE_SELECTS);
    view->border_alpha = border_alpha_of(target, resource);
    view->has_odd_pitch = surface.pitch % row_alignment(&surface) && surface.height * surface.slices > 1 &&
                          image_get(resource, IMAGE_TILING) != TILING_GFX6_LINEAR_GENERAL;
    tabulate_bytes(view);
    return GCNSIM_OK;
}

void unpack_texel(const struct image_view *view, const uint8_t *bytes, uint32_t components[MAX_COMPONENTS]) {
    components[1] = components[2] = 0;
    components[3] = format_one(&view->format);
    if (!view->has_byte_values) {
        format_unpack(&view->format, bytes, components);
        return;
    }
    for (unsigned i = 0; i < view->format.component_count; i++)
        components[i] = view->byte_values[i == 3][bytes[i]];
}
