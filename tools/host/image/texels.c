// Work on a texture's texels: conversion, mip maps, and copies for saving.
#include "host/base/failure.h"
#include "host/data/values.h"
#include "host/image/texture_spec.h"

#include <string.h>

const gcnsim_format *picture_format(bool is_deep, const gcnsim_format *other) {
    const char *name =
        other && other->is_integer ? (is_deep ? "rgba16ui" : "rgba8ui") : (is_deep ? "rgba16" : "rgba8");
    const gcnsim_format *format;
    gcnsim_find_format(name, &format, &(gcnsim_error){""});
    return format;
}

// Returns the UNORM format that has the same layout as an sRGB one.
static const gcnsim_format *without_srgb(const gcnsim_format *format) {
    const gcnsim_format *plain = format;
    if (format->is_srgb)
        gcnsim_find_format(format->name + 1, &plain, &(gcnsim_error){""});
    return plain;
}

void convert_texels(const gcnsim_format *from, const void *source, const gcnsim_format *to, void *result,
                    size_t count) {
    from = without_srgb(from);
    to = without_srgb(to);
    if (from == to) {
        memcpy(result, source, count * to->size);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double color[4];
        gcnsim_decode_texel(from, (const char *)source + i * from->size, color);
        gcnsim_encode_texel(to, color, (char *)result + i * to->size);
    }
}

// The texels of a level that one texel of the next covers along an axis. An odd size has it cover three.
struct span {
    uint32_t first, count;
    double weights[3];
};

static struct span span_of(uint32_t index, uint32_t larger, uint32_t smaller) {
    if (larger == smaller)
        return (struct span){index, 1, {1}};
    if (larger == 2 * smaller)
        return (struct span){2 * index, 2, {0.5, 0.5}};
    double size = larger;
    return (struct span){2 * index, 3, {(smaller - index) / size, smaller / size, (index + 1) / size}};
}

static void average(const struct texture *texture, unsigned level, const struct span spans[3],
                    double sum[4]) {
    for (uint32_t z = 0; z < spans[2].count; z++) {
        for (uint32_t y = 0; y < spans[1].count; y++) {
            for (uint32_t x = 0; x < spans[0].count; x++) {
                double color[4], weight = spans[0].weights[x] * spans[1].weights[y] * spans[2].weights[z];
                gcnsim_decode_texel(
                    texture->image.format,
                    texel_at(texture, level, spans[0].first + x, spans[1].first + y, spans[2].first + z),
                    color);
                for (unsigned i = 0; i < 4; i++)
                    sum[i] += weight * color[i];
            }
        }
    }
}

void generate_level(const struct texture *texture, unsigned level) {
    const gcnsim_image_level *larger = &texture->layout.levels[level - 1], *smaller = larger + 1;
    for (uint32_t z = 0; z < smaller->slices; z++) {
        for (uint32_t y = 0; y < smaller->height; y++) {
            for (uint32_t x = 0; x < smaller->width; x++) {
                struct span spans[3] = {span_of(x, larger->width, smaller->width),
                                        span_of(y, larger->height, smaller->height),
                                        span_of(z, larger->slices, smaller->slices)};
                double color[4] = {0};
                average(texture, level - 1, spans, color);
                gcnsim_encode_texel(texture->image.format, color, texel_at(texture, level, x, y, z));
            }
        }
    }
}

struct array_form texture_form(const struct texture *texture) {
    const gcnsim_image *image = &texture->image;
    struct array_form form = {.type = image->format->type};
    if (has_slices(image->kind))
        form.shape[form.rank++] = image->slices;
    if (has_rows(image->kind))
        form.shape[form.rank++] = image->height;
    form.shape[form.rank++] = image->width;
    form.shape[form.rank++] = image->format->size / type_size(form.type);
    return form;
}

size_t packed_texture_size(const struct texture *texture) {
    const gcnsim_image *image = &texture->image;
    return (size_t)image->width * image->height * image->slices * image->format->size;
}

static void convert_first_level(const struct texture *texture, const gcnsim_format *format, uint8_t *result) {
    const gcnsim_image *image = &texture->image;
    for (uint32_t z = 0; z < image->slices; z++)
        for (uint32_t y = 0; y < image->height; y++, result += (size_t)image->width * format->size)
            convert_texels(image->format, texel_at(texture, 0, 0, y, z), format, result, image->width);
}

void pack_texture(const struct texture *texture, void *packed) {
    convert_first_level(texture, texture->image.format, packed);
}

uint64_t address_of_packed_byte(const struct texture *texture, size_t offset) {
    const gcnsim_image_level *level = &texture->layout.levels[0];
    size_t row_size = (size_t)level->width * texture->image.format->size, row = offset / row_size;
    return texture->buffer.address + row / level->height * level->slice_pitch +
           row % level->height * level->row_pitch + offset % row_size;
}

size_t packed_size_up_to(const struct texture *texture, size_t end) {
    const gcnsim_image_level *level = &texture->layout.levels[0];
    size_t row_size = (size_t)level->width * texture->image.format->size, size = packed_texture_size(texture);
    while (size && address_of_packed_byte(texture, size - row_size) >= texture->buffer.address + end)
        size -= row_size;
    size_t last_row =
        size ? texture->buffer.address + end - address_of_packed_byte(texture, size - row_size) : 0;
    return size && last_row < row_size ? size - row_size + last_row : size;
}

// An integer format without alpha reads as alpha 1, which would be almost transparent in a picture.
static void make_opaque_if_without_alpha(const gcnsim_format *format, struct picture *picture) {
    double color[4];
    gcnsim_decode_texel(format, (uint8_t[GCNSIM_MAX_TEXEL_SIZE]){0}, color);
    size_t channel_size = picture->is_deep ? 2 : 1;
    for (size_t i = 0; color[3] != 0 && i < (size_t)picture->width * picture->height; i++)
        memset(picture->pixels + (4 * i + 3) * channel_size, 0xff, channel_size);
}

gcnsim_status picture_of_texture(const struct texture *texture, struct picture *picture,
                                 gcnsim_error *error) {
    const gcnsim_image *image = &texture->image;
    bool is_deep = strstr(image->format->name, "16") && !type_is_float(image->format->type);
    TRY(create_picture(image->width, image->height * image->slices, is_deep, picture, error));
    convert_first_level(texture, picture_format(is_deep, image->format), picture->pixels);
    make_opaque_if_without_alpha(image->format, picture);
    return GCNSIM_OK;
}
