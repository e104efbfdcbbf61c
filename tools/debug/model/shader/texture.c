#include "debug/model/shader/texture.h"

#include "sim/support/span.h"

#include <inttypes.h>
#include <math.h>

enum { LARGEST_IMAGE = 1 << 29 }; // in bytes; each takes another for its flag

bool find_texel(const gcnsim_descriptor_info *image, uint64_t address, struct texel *texel) {
    for (uint32_t i = 0; i < image->layout.level_count; i++) {
        const gcnsim_image_level *level = &image->layout.levels[i];
        uint64_t offset = address - image->address - level->offset, in_slice = offset % level->slice_pitch;
        uint64_t slice = offset / level->slice_pitch, y = in_slice / level->row_pitch;
        uint64_t x = in_slice % level->row_pitch / image->texel_size;
        if (slice < level->slices && y < level->height && x < level->width) {
            *texel = (struct texel){(uint32_t)x, (uint32_t)y, (uint32_t)slice, i,
                                    (uint32_t)(in_slice % level->row_pitch % image->texel_size)};
            return true;
        }
    }
    return false;
}

uint64_t address_of_texel(const gcnsim_descriptor_info *image, struct texel texel) {
    const gcnsim_image_level *level = &image->layout.levels[texel.level];
    return image->address + level->offset + texel.slice * level->slice_pitch + texel.y * level->row_pitch +
           (uint64_t)texel.x * image->texel_size;
}

void free_texture_data(struct texture_data *data) {
    free(data->bytes);
    free(data->known);
    *data = (struct texture_data){0};
}

gcnsim_status load_texture(struct debugger *debugger, const gcnsim_descriptor_info *image,
                           struct texture_data *data, gcnsim_error *error) {
    free_texture_data(data);
    if (!image->layout.level_count)
        return refuse(error, "the image cannot be shown: %s", image->text);
    if (image->size > LARGEST_IMAGE)
        return refuse(error, "the image has %" PRIu64 " bytes, and the most that can be shown is %d",
                      image->size, LARGEST_IMAGE);
    *data = (struct texture_data){*image, malloc(image->size), malloc(image->size * sizeof *data->known)};
    gcnsim_trace_span span = {GCNSIM_SPACE_GLOBAL, image->address, image->size};
    gcnsim_status status =
        data->bytes && data->known
            ? gcnsim_trace_read_image(debugger_trace(debugger), debugger_cursor(debugger)->position, span,
                                      data->bytes, data->known, error)
            : refuse(error, "out of memory for an image of %" PRIu64 " bytes", image->size);
    if (status != GCNSIM_OK)
        free_texture_data(data);
    return status;
}

bool read_texel(const struct texture_data *data, struct texel texel, double color[4]) {
    uint64_t offset = address_of_texel(&data->image, texel) - data->image.address;
    if (!range_fits(offset, data->image.texel_size, data->image.size) ||
        memchr(data->known + offset, false, data->image.texel_size))
        return false;
    gcnsim_decode_described_texel(&data->image, data->bytes + offset, color);
    return true;
}

// A shader sees an sRGB texel as linear, but a screen wants it as it is stored.
static double encode_srgb(double linear) {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static void paint_texel(const gcnsim_descriptor_info *image, const double color[4], uint8_t *pixel) {
    for (unsigned channel = 0; channel < PIXEL_SIZE; channel++) {
        bool is_alpha = channel == PIXEL_SIZE - 1;
        double value = image->is_srgb && !is_alpha ? encode_srgb(color[channel]) : color[channel];
        // An integer image has no opacity, and a missing alpha reads as 1.
        pixel[channel] = image->is_integer && is_alpha
                             ? UINT8_MAX
                             : gcnsim_channel_to_byte(value / (image->is_integer ? UINT8_MAX : 1));
    }
}

gcnsim_status paint_texture(const struct texture_data *data, uint32_t level, uint32_t slice,
                            struct picture *picture, size_t *unknown_count, gcnsim_error *error) {
    const gcnsim_image_layout *layout = &data->image.layout;
    *picture = (struct picture){0};
    *unknown_count = 0;
    if (level >= layout->level_count)
        return refuse(error, "there is no level %u; the last is %u", level, layout->level_count - 1);
    if (slice >= layout->levels[level].slices)
        return refuse(error, "there is no slice %u; the last is %u", slice, layout->levels[level].slices - 1);
    TRY(create_picture(layout->levels[level].width, layout->levels[level].height, false, picture, error));
    for (struct texel texel = {.slice = slice, .level = level}; texel.y < picture->height; texel.y++) {
        for (texel.x = 0; texel.x < picture->width; texel.x++) {
            double color[4];
            if (read_texel(data, texel, color))
                paint_texel(&data->image, color, color_at(picture, texel.x, texel.y));
            else
                ++*unknown_count;
        }
    }
    return GCNSIM_OK;
}
