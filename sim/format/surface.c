#include "sim/format/surface.h"

#include "isa/image_resource.h"
#include "sim/support/bits.h"

enum { GFX6_ROW_BYTES = 64, GFX6_ROW_TEXELS = 8, GFX6_SLICE_TEXELS = 64 };

static uint32_t shrunk(uint32_t size, unsigned level) {
    return (uint32_t)max_u64(size >> level, 1);
}

static uint32_t power_of_two_from(uint32_t size) {
    return size > 1 ? 1U << (32 - __builtin_clz(size - 1)) : 1;
}

// A texel of three dwords is aligned as three texels of one.
static uint32_t texels_in(const struct surface *surface, uint32_t bytes) {
    return bytes / (surface->texel_size % 3 ? surface->texel_size : surface->texel_size / 3);
}

uint32_t row_alignment(const struct surface *surface) {
    if (surface->generation >= ISA_GFX9)
        return texels_in(surface, IMAGE_ALIGNMENT);
    return (uint32_t)max_u64(GFX6_ROW_TEXELS, texels_in(surface, GFX6_ROW_BYTES));
}

// The pitch grows until each slice is aligned too.
static uint32_t gfx6_pitch(const struct surface *surface, uint32_t width, uint32_t rows) {
    uint64_t slice_alignment = max_u64(GFX6_SLICE_TEXELS, texels_in(surface, IMAGE_ALIGNMENT));
    uint64_t pitch = round_up(width, row_alignment(surface));
    while (pitch * rows % slice_alignment)
        pitch += row_alignment(surface);
    return (uint32_t)pitch;
}

// Each level holds all of its slices. Those after the first have sizes that are powers of two.
static void place_gfx6_levels(const struct surface *surface, gcnsim_image_layout *layout) {
    uint32_t first_pitch = surface->width;
    for (unsigned i = 0; i < layout->level_count; i++) {
        gcnsim_image_level *level = &layout->levels[i];
        uint32_t pitch = shrunk(first_pitch, i), rows = level->height, slices = level->slices;
        if (i || surface->pads_to_power_of_two) {
            pitch = power_of_two_from(pitch);
            rows = power_of_two_from(rows);
            slices = power_of_two_from(slices);
        }
        pitch = !i && surface->pitch ? surface->pitch : gfx6_pitch(surface, pitch, rows);
        if (!i)
            first_pitch = pitch;
        level->offset = round_up(layout->size, IMAGE_ALIGNMENT);
        level->row_pitch = (uint64_t)pitch * surface->texel_size;
        level->slice_pitch = level->row_pitch * rows;
        layout->size = level->offset + level->slice_pitch * slices;
    }
}

// Each slice holds all of its levels, one below the other and with one pitch. Halved heights are rounded up.
static void place_gfx9_levels(const struct surface *surface, gcnsim_image_layout *layout) {
    uint64_t pitch = surface->pitch ? surface->pitch : round_up(surface->width, row_alignment(surface));
    uint64_t row_pitch = pitch * surface->texel_size, slice_pitch = 0;
    for (unsigned i = 0, rows = surface->height; i < layout->level_count; i++, rows = (rows + 1) / 2) {
        layout->levels[i].offset = slice_pitch;
        layout->levels[i].row_pitch = row_pitch;
        slice_pitch += rows * row_pitch;
    }
    for (unsigned i = 0; i < layout->level_count; i++)
        layout->levels[i].slice_pitch = slice_pitch;
    layout->size = slice_pitch * surface->slices;
}

void lay_out_surface(const struct surface *surface, gcnsim_image_layout *layout) {
    *layout = (gcnsim_image_layout){.level_count = surface->levels};
    for (unsigned i = 0; i < surface->levels; i++)
        layout->levels[i] = (gcnsim_image_level){.width = shrunk(surface->width, i),
                                                 .height = shrunk(surface->height, i),
                                                 .slices = shrunk(surface->slices, surface->is_3d ? i : 0)};
    if (surface->generation < ISA_GFX9)
        place_gfx6_levels(surface, layout);
    else
        place_gfx9_levels(surface, layout);
}
