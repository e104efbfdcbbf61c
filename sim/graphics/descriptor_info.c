// Puts descriptors into words, for debuggers. Samplers are spelt as their SPECs are.
#include "sim/exec/image/view.h"
#include "sim/format/named_format.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"
#include "sim/target/target_id.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) static void append(gcnsim_descriptor_info *info, const char *format,
                                                         ...) {
    size_t length = strlen(info->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(info->text + length, sizeof info->text - length, format, arguments);
    va_end(arguments);
}

static void append_format(gcnsim_descriptor_info *info) {
    const struct named_format *named =
        find_named_format(info->data_format, info->number_format, info->selects);
    if (named)
        append(info, ", %s", named->handle.name);
    else
        append(info, ", data format %u, number format %u", info->data_format, info->number_format);
    if (named && named->selects == info->selects)
        return;
    append(info, ", swizzle ");
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        append(info, "%c", "01??xyzw"[select_of(info->selects, i)]);
}

static void describe_buffer(const struct isa_target *target, const uint32_t *dwords,
                            gcnsim_descriptor_info *info) {
    uint32_t stride = buffer_get(dwords, BUFFER_STRIDE), records = buffer_get(dwords, BUFFER_RECORDS);
    bool counts_bytes = !stride || target->generation == ISA_GFX8;
    info->address = buffer_base(dwords);
    info->size = counts_bytes ? records : (uint64_t)records * stride;
    info->data_format = buffer_get(dwords, BUFFER_DATA_FORMAT);
    info->number_format = buffer_get(dwords, BUFFER_NUMBER_FORMAT);
    info->selects = buffer_get(dwords, BUFFER_SELECTS);
    append(info, "%u %s%s", records, counts_bytes ? "byte" : "element", records == 1 ? "" : "s");
    if (stride)
        append(info, ", stride %u", stride);
    bool is_plain = info->data_format == DATA_32 && info->selects == IDENTITY_SELECTS;
    if (info->data_format != DATA_INVALID && !is_plain && !buffer_get(dwords, BUFFER_ADD_TID))
        append_format(info);
    if (buffer_get(dwords, BUFFER_SWIZZLE))
        append(info, ", swizzled by %u", 8U << buffer_get(dwords, BUFFER_INDEX_STRIDE));
    if (buffer_get(dwords, BUFFER_ADD_TID))
        append(info, ", indexed by lane");
}

static void take_layout(const struct image_view *view, gcnsim_descriptor_info *info) {
    info->address = view->base;
    info->size = info->layout.size = view->layout.size;
    info->layout.level_count = view->level_count;
    for (unsigned i = 0; i < view->level_count; i++) {
        gcnsim_image_level level = *level_of(view, i);
        level.offset = texel_address(view, &level, 0, 0, 0) - view->base;
        level.slices = slices_in(view, &level);
        info->layout.levels[i] = level;
    }
    info->texel_size = view->format.size;
    info->is_integer = format_is_integer(&view->format);
    info->is_srgb = view->format.number == NUMBER_SRGB;
    info->data_format = view->format.data;
    info->number_format = view->format.number;
    info->selects = view->selects;
}

static void describe_image(const struct isa_target *target, const uint32_t *dwords,
                           gcnsim_descriptor_info *info) {
    static const char *const kinds[] = {"1D", "2D", "3D", "cube", "1D array", "2D array"};
    struct image_view view;
    gcnsim_error problem;
    if (decode_image(target, dwords, false, &view, &problem) != GCNSIM_OK || view.is_null) {
        append(info, "%s", view.is_null ? "null" : problem.message);
        return;
    }
    take_layout(&view, info);
    const gcnsim_image_level *first = &info->layout.levels[0];
    append(info, "%s, %ux%u", kinds[view.type - IMAGE_TYPE_1D], first->width, first->height);
    if (view.type >= IMAGE_TYPE_3D)
        append(info, "x%u", first->slices);
    append_format(info);
    append(info, ", %u level%s", view.level_count, view.level_count == 1 ? "" : "s");
    if (view.first_level)
        append(info, " from level %u", view.first_level);
    if (view.first_layer)
        append(info, ", from layer %u", view.first_layer);
    if (view.min_lod > 0)
        append(info, ", min_lod %g", view.min_lod);
}

static const char *filter_name(uint32_t field) {
    return field & XY_FILTER_LINEAR ? "linear" : "nearest";
}

// Settings that have their usual value are left out.
static void describe_sampler_details(const uint32_t *dwords, gcnsim_descriptor_info *info) {
    enum { BIAS_BITS = 14, USUAL_MAX_LOD = 15 * LOD_ONE };
    static const char *const comparisons[] = {"never",   "less",      "equal",         "less_equal",
                                              "greater", "not_equal", "greater_equal", "always"};
    static const char *const borders[] = {"transparent", "black", "white", "table"};
    static const char *const reductions[] = {"blend", "min", "max", "reserved"};
    if (sampler_get(dwords, SAMPLER_BORDER))
        append(info, ",border=%s", borders[sampler_get(dwords, SAMPLER_BORDER)]);
    if (sampler_get(dwords, SAMPLER_COMPARE))
        append(info, ",compare=%s", comparisons[sampler_get(dwords, SAMPLER_COMPARE)]);
    if (sampler_get(dwords, SAMPLER_MIN_LOD))
        append(info, ",min_lod=%g", (double)sampler_get(dwords, SAMPLER_MIN_LOD) / LOD_ONE);
    if (sampler_get(dwords, SAMPLER_MAX_LOD) < USUAL_MAX_LOD)
        append(info, ",max_lod=%g", (double)sampler_get(dwords, SAMPLER_MAX_LOD) / LOD_ONE);
    if (sampler_get(dwords, SAMPLER_LOD_BIAS))
        append(info, ",bias=%g",
               (double)sign_extend(sampler_get(dwords, SAMPLER_LOD_BIAS), BIAS_BITS) / LOD_ONE);
    if (sampler_get(dwords, SAMPLER_UNNORMALIZED))
        append(info, ",unnormalized");
    if (sampler_get(dwords, SAMPLER_CUBE_SEAMS))
        append(info, ",seams");
    if (sampler_get(dwords, SAMPLER_MAX_ANISOTROPY))
        append(info, ",anisotropy=%u", 1U << sampler_get(dwords, SAMPLER_MAX_ANISOTROPY));
    if (sampler_get(dwords, SAMPLER_REDUCTION))
        append(info, ",reduction=%s", reductions[sampler_get(dwords, SAMPLER_REDUCTION)]);
}

static void describe_sampler(const uint32_t *dwords, gcnsim_descriptor_info *info) {
    static const char *const mip_filters[] = {"none", "nearest", "linear", "reserved"};
    static const char *const modes[] = {"repeat",       "mirror",       "clamp",
                                        "mirror_clamp", "half_border",  "mirror_half_border",
                                        "border",       "mirror_border"};
    append(info, "mag=%s,min=%s,mip=%s", filter_name(sampler_get(dwords, SAMPLER_MAG_FILTER)),
           filter_name(sampler_get(dwords, SAMPLER_MIN_FILTER)),
           mip_filters[sampler_get(dwords, SAMPLER_MIP_FILTER)]);
    uint32_t axes = sampler_get(dwords, SAMPLER_ADDRESS_MODES);
    if (axes == (axes & 7) * 0111)
        append(info, ",%s", modes[axes & 7]);
    else
        append(info, ",u=%s,v=%s,w=%s", modes[axes & 7], modes[axes >> 3 & 7], modes[axes >> 6]);
    describe_sampler_details(dwords, info);
}

gcnsim_status gcnsim_describe_descriptor(const char *target, gcnsim_descriptor_kind kind,
                                         const uint32_t *dwords, gcnsim_descriptor_info *info,
                                         gcnsim_error *error) {
    const struct isa_target *processor;
    *info = (gcnsim_descriptor_info){0};
    TRY(processor_from_user(target, &processor, error));
    switch (kind) {
    case GCNSIM_DESCRIBES_BUFFER: describe_buffer(processor, dwords, info); break;
    case GCNSIM_DESCRIBES_IMAGE: describe_image(processor, dwords, info); break;
    case GCNSIM_DESCRIBES_SAMPLER: describe_sampler(dwords, info); break;
    default: return fail(error, GCNSIM_ERROR, "%d is no kind of descriptor", kind);
    }
    return GCNSIM_OK;
}
