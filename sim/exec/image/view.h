// An image as a resource describes it.
#ifndef SIM_EXEC_IMAGE_VIEW_H
#define SIM_EXEC_IMAGE_VIEW_H

#include "isa/image_resource.h"
#include "isa/target.h"
#include "sim/format/format.h"

#include <gcnsim/resource.h>

struct image_view {
    bool is_null; // reads give zeros, and writes vanish
    uint64_t base;
    enum image_type type;
    struct format format;
    uint32_t selects;
    unsigned first_level, level_count;
    uint32_t first_layer, layer_count; // faces count as layers; a 3D image has one
    double min_lod;                    // counted from the first level
    unsigned border_alpha;             // the component in memory that a border's alpha stands in for
    gcnsim_image_layout layout;
    bool has_odd_pitch; // its rows are less aligned than hardware is known to support

    // If every component is a byte, these tables decode it: one for colours, and one for the fourth
    // component.
    bool has_byte_values;
    uint32_t byte_values[2][256];
};

// Returns GCNSIM_FAULT if the dwords are no image descriptor, and GCNSIM_UNSUPPORTED for an image that gcnsim
// does not model.
gcnsim_status decode_image(const struct isa_target *target, const uint32_t resource[IMAGE_RESOURCE_DWORDS],
                           bool forces_srgb, struct image_view *view, gcnsim_error *error);

// `level` counts from the view's first.
static inline const gcnsim_image_level *level_of(const struct image_view *view, unsigned level) {
    return &view->layout.levels[view->first_level + level];
}

static inline uint32_t slices_in(const struct image_view *view, const gcnsim_image_level *level) {
    return view->type == IMAGE_TYPE_3D ? level->slices : view->layer_count;
}

static inline uint64_t texel_address(const struct image_view *view, const gcnsim_image_level *level,
                                     uint32_t x, uint32_t y, uint32_t slice) {
    return view->base + level->offset + (view->first_layer + slice) * level->slice_pitch +
           y * level->row_pitch + (uint64_t)x * view->format.size;
}

// A component that the format lacks is 0, or 1 for the fourth.
void unpack_texel(const struct image_view *view, const uint8_t *bytes, uint32_t components[MAX_COMPONENTS]);

#endif
