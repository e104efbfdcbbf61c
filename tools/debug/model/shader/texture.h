// The texels of an image that a wave uses.
#ifndef DEBUG_MODEL_SHADER_TEXTURE_H
#define DEBUG_MODEL_SHADER_TEXTURE_H

#include "debug/model/shader/lane_io.h"

struct texel {
    uint32_t x, y, slice, level;
    uint32_t offset; // within the texel, in bytes
};

// Returns false if the address is in none of the image's texels.
bool find_texel(const gcnsim_descriptor_info *image, uint64_t address, struct texel *texel);
uint64_t address_of_texel(const gcnsim_descriptor_info *image, struct texel texel);

// An image's memory at the cursor. It starts as zeros.
struct texture_data {
    gcnsim_descriptor_info image;
    uint8_t *bytes;
    bool *known;
};

// Replaces the data. Texels that no step touched are unknown if the trace has no copy of the image.
gcnsim_status load_texture(struct debugger *debugger, const gcnsim_descriptor_info *image,
                           struct texture_data *data, gcnsim_error *error);
void free_texture_data(struct texture_data *data);

// As the shader sees it. Returns false if it is unknown.
bool read_texel(const struct texture_data *data, struct texel texel, double color[4]);

// Paints one slice of one level, with unknown texels transparent, and counts those. An integer N is N/255.
gcnsim_status paint_texture(const struct texture_data *data, uint32_t level, uint32_t slice,
                            struct picture *picture, size_t *unknown_count, gcnsim_error *error);

#endif
