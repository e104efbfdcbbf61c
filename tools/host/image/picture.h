// PNG files. Values are kept as they are stored: no gamma is applied, and alpha is not multiplied in.
#ifndef HOST_IMAGE_PICTURE_H
#define HOST_IMAGE_PICTURE_H

#include "host/base/file.h"
#include "host/base/output.h"

#include <stdint.h>

enum { MAX_PICTURE_SIDE = 16384 };

struct picture {
    uint32_t width, height;
    bool is_deep;    // a channel has 16 bits, little-endian, instead of 8
    uint8_t *pixels; // red, green, blue and alpha, in rows from the top with no gaps; from malloc
};

// What follows, up to create_picture, is for a picture that is not deep.
enum { PIXEL_SIZE = 4 };

static inline uint8_t *color_at(const struct picture *picture, uint32_t x, uint32_t y) {
    return picture->pixels + ((size_t)y * picture->width + x) * PIXEL_SIZE;
}

// By how many steps of 1/255 the channels differ at most.
unsigned color_distance(const uint8_t *one, const uint8_t *other);

struct picture_comparison {
    size_t wrong;                                     // pixels
    uint32_t worst_x, worst_y;                        // the first that is furthest off
    uint8_t expected[PIXEL_SIZE], actual[PIXEL_SIZE]; // its colours
};

// The pictures have one size. `difference`, which may be either of the others, gets the pixels that are more
// than `within` off in red, on a dim copy of the expected picture.
struct picture_comparison compare_pictures(const struct picture *expected, const struct picture *actual,
                                           unsigned within, struct picture *difference);

// Transparent black.
gcnsim_status create_picture(uint32_t width, uint32_t height, bool is_deep, struct picture *picture,
                             gcnsim_error *error);
void free_picture(struct picture *picture);

// Reads a PNG of any colour type as 8-bit RGBA. Messages name the file.
gcnsim_status read_picture(const char *path, struct picture *picture, gcnsim_error *error);

// These two take a mapped file. A file of 16 bits gives a deep picture if `may_be_deep`.
bool is_png(const struct file *file);
gcnsim_status decode_picture(const struct file *file, bool may_be_deep, struct picture *picture,
                             gcnsim_error *error);

// The bytes of a PNG file, for an output of host/base/output.h. The caller frees them.
gcnsim_status encode_picture(const struct picture *picture, char **bytes, size_t *size, gcnsim_error *error);

// Whole or not at all: into an output that is prepared, or under a name.
gcnsim_status output_picture(struct output *output, const struct picture *picture, gcnsim_error *error);
gcnsim_status write_picture(const char *path, const struct picture *picture, gcnsim_error *error);

#endif
