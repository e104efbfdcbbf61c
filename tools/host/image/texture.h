// Images and samplers, made from the SPECs that docs/images.md describes. A SPEC may leave out its leading
// "image:" or "sampler:".
//
//   image:@wall.png   image:srgba8:mips:@wall.png   image:rgba32f:4,4:@texels.bin   image:r8:cube:4,4:iota
//   sampler:linear,clamp,normalized   sampler:nearest,repeat,compare=less,max_lod=2
#ifndef HOST_IMAGE_TEXTURE_H
#define HOST_IMAGE_TEXTURE_H

#include "host/data/npy.h"
#include "host/image/picture.h"

#include <gcnsim/resource.h>
#include <gcnsim/simulator.h>

struct texture_request {
    gcnsim_simulator *simulator;
    const char *target;
    const char *label;  // for findings, such as "image 'wall'"
    const char *folder; // where relative paths start, or NULL
    uint64_t seed;      // of random texels
    bool has_kind;      // whether `kind` stands in if the SPEC names none; otherwise the size decides
    gcnsim_image_kind kind;
    const gcnsim_format *format; // stands in if the SPEC names none; may be NULL
};

// The simulator owns its memory, so there is nothing to free.
struct texture {
    gcnsim_image image; // with no size left at zero
    gcnsim_image_layout layout;
    gcnsim_buffer buffer;
    uint32_t descriptor[GCNSIM_IMAGE_DESCRIPTOR_DWORDS];
};

// Messages do not quote the SPEC.
gcnsim_status make_texture(const struct texture_request *request, const char *spec, struct texture *texture,
                           gcnsim_error *error);

gcnsim_status parse_sampler(const char *spec, gcnsim_sampler *sampler, gcnsim_error *error);
gcnsim_status make_sampler(const char *target, const char *spec,
                           uint32_t descriptor[GCNSIM_SAMPLER_DESCRIPTOR_DWORDS], gcnsim_error *error);

static inline bool has_rows(gcnsim_image_kind kind) {
    return kind != GCNSIM_IMAGE_1D && kind != GCNSIM_IMAGE_1D_ARRAY;
}

static inline bool has_slices(gcnsim_image_kind kind) {
    return kind != GCNSIM_IMAGE_1D && kind != GCNSIM_IMAGE_2D;
}

static inline uint8_t *texel_at(const struct texture *texture, unsigned level, uint32_t x, uint32_t y,
                                uint32_t z) {
    const gcnsim_image_level *place = &texture->layout.levels[level];
    return (uint8_t *)texture->buffer.data + place->offset + z * place->slice_pitch + y * place->row_pitch +
           (size_t)x * texture->image.format->size;
}

// The first level as an array with no gaps: slices, rows, texels, values. Sizes that the image's kind lacks
// are left out of the shape.
struct array_form texture_form(const struct texture *texture);
size_t packed_texture_size(const struct texture *texture);
void pack_texture(const struct texture *texture, void *packed);
uint64_t address_of_packed_byte(const struct texture *texture, size_t offset);
// How many of the packed bytes lie before the offset `end` in the texture's buffer.
size_t packed_size_up_to(const struct texture *texture, size_t end);

// The first level, with its slices one below the other.
gcnsim_status picture_of_texture(const struct texture *texture, struct picture *picture, gcnsim_error *error);

#endif
