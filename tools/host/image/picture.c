#include "host/image/picture.h"

#include "host/base/failure.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNATURE_SIZE = 8 };

static size_t row_size(const struct picture *picture) {
    return (size_t)picture->width * (picture->is_deep ? 8 : 4);
}

gcnsim_status create_picture(uint32_t width, uint32_t height, bool is_deep, struct picture *picture,
                             gcnsim_error *error) {
    *picture = (struct picture){width, height, is_deep, NULL};
    if (!width || !height || width > MAX_PICTURE_SIDE || height > MAX_PICTURE_SIDE)
        return refuse(error, "a picture cannot be %u x %u pixels; a side has 1 to %d", width, height,
                      MAX_PICTURE_SIDE);
    picture->pixels = calloc(height, row_size(picture));
    return picture->pixels ? GCNSIM_OK : refuse(error, "out of memory for %u x %u pixels", width, height);
}

void free_picture(struct picture *picture) {
    free(picture->pixels);
    *picture = (struct picture){0};
}

bool is_png(const struct file *file) {
    return file->size >= SIGNATURE_SIZE && !png_sig_cmp((png_const_bytep)file->bytes, 0, SIGNATURE_SIZE);
}

static void on_error(png_structp png, png_const_charp message) {
    if (errno == ENOMEM)
        fail_no_memory(png_get_error_ptr(png));
    else
        refuse(png_get_error_ptr(png), "bad PNG data: %s", message);
    png_longjmp(png, 1);
}

// libpng warns of chunks that do not concern the pixels.
static void on_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

struct reader {
    const char *next;
    size_t left;
};

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    struct reader *reader = png_get_io_ptr(png);
    if (size > reader->left)
        png_error(png, "the file is cut short");
    memcpy(bytes, reader->next, size);
    reader->next += size;
    reader->left -= size;
}

static gcnsim_status read_pixels(png_structp png, png_infop info, bool may_be_deep, struct picture *picture,
                                 gcnsim_error *error) {
    png_read_info(png, info);
    bool is_deep = may_be_deep && png_get_bit_depth(png, info) == 16;
    TRY(create_picture(png_get_image_width(png, info), png_get_image_height(png, info), is_deep, picture,
                       error));
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    if (is_deep)
        png_set_swap(png);
    else
        png_set_scale_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (uint32_t y = 0; picture->pixels && y < picture->height; y++)
            png_read_row(png, picture->pixels + y * row_size(picture), NULL);
    return GCNSIM_OK;
}

static gcnsim_status read_or_catch(png_structp png, png_infop info, bool may_be_deep, struct picture *picture,
                                   gcnsim_error *error) {
    errno = 0;
    if (setjmp(png_jmpbuf(png)))
        return GCNSIM_ERROR;
    return read_pixels(png, info, may_be_deep, picture, error);
}

gcnsim_status decode_picture(const struct file *file, bool may_be_deep, struct picture *picture,
                             gcnsim_error *error) {
    *picture = (struct picture){0};
    if (!is_png(file))
        return refuse(error, "it is not a PNG file");
    struct reader reader = {file->bytes, file->size};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = must_exist(png_create_info_struct(png));
    png_set_read_fn(png, &reader, read_bytes);
    gcnsim_status status = read_or_catch(png, info, may_be_deep, picture, error);
    png_destroy_read_struct(&png, &info, NULL);
    if (status != GCNSIM_OK)
        free_picture(picture);
    return status;
}

gcnsim_status read_picture(const char *path, struct picture *picture, gcnsim_error *error) {
    *picture = (struct picture){0};
    struct file file;
    TRY(open_file(path, &file, error));
    gcnsim_status status = map_file(&file, error);
    if (status == GCNSIM_OK)
        status = decode_picture(&file, false, picture, error);
    close_file(&file);
    return status == GCNSIM_OK ? status : refuse(error, "'%s': %s", path, error->message);
}

static void write_pixels(png_structp png, png_infop info, const struct picture *picture) {
    png_set_IHDR(png, info, picture->width, picture->height, picture->is_deep ? 16 : 8, PNG_COLOR_TYPE_RGBA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    for (uint32_t y = 0; y < picture->height; y++)
        png_write_row(png, picture->pixels + y * row_size(picture));
    png_write_end(png, info);
}

static gcnsim_status write_or_catch(png_structp png, png_infop info, const struct picture *picture) {
    errno = 0;
    if (setjmp(png_jmpbuf(png)))
        return GCNSIM_ERROR;
    write_pixels(png, info, picture);
    return GCNSIM_OK;
}

gcnsim_status encode_picture(const struct picture *picture, char **bytes, size_t *size, gcnsim_error *error) {
    *bytes = NULL;
    FILE *stream = open_text_stream(bytes, size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = must_exist(png_create_info_struct(png));
    png_init_io(png, stream);
    gcnsim_status status = write_or_catch(png, info, picture);
    png_destroy_write_struct(&png, &info);
    fclose(stream);
    if (status != GCNSIM_OK) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

gcnsim_status output_picture(struct output *output, const struct picture *picture, gcnsim_error *error) {
    char *bytes;
    TRY(encode_picture(picture, &bytes, &output->parts[0].size, error));
    output->parts[0].data = bytes;
    gcnsim_status status = write_outputs(output, 1, error);
    free(bytes);
    return status;
}

gcnsim_status write_picture(const char *path, const struct picture *picture, gcnsim_error *error) {
    struct output output;
    gcnsim_status status = prepare_output(path, &output, error);
    if (status == GCNSIM_OK)
        status = output_picture(&output, picture, error);
    free_output(&output);
    return status;
}

unsigned color_distance(const uint8_t *one, const uint8_t *other) {
    unsigned steps = 0;
    for (unsigned channel = 0; channel < PIXEL_SIZE; channel++)
        steps = (unsigned)max_u64(steps, (unsigned)abs(one[channel] - other[channel]));
    return steps;
}

struct picture_comparison compare_pictures(const struct picture *expected, const struct picture *actual,
                                           unsigned within, struct picture *difference) {
    struct picture_comparison comparison = {0};
    unsigned worst = 0;
    for (uint32_t y = 0; y < actual->height; y++) {
        for (uint32_t x = 0; x < actual->width; x++) {
            const uint8_t *want = color_at(expected, x, y), *got = color_at(actual, x, y);
            unsigned steps = color_distance(want, got);
            if (steps > worst) {
                worst = steps;
                comparison.worst_x = x;
                comparison.worst_y = y;
                memcpy(comparison.expected, want, PIXEL_SIZE);
                memcpy(comparison.actual, got, PIXEL_SIZE);
            }
            comparison.wrong += steps > within;
            uint8_t grey = steps > within ? 0 : (uint8_t)((want[0] + want[1] + want[2]) / 9);
            uint8_t shown[] = {steps > within ? (uint8_t)(128 + steps / 2) : grey, grey, grey, UINT8_MAX};
            memcpy(color_at(difference, x, y), shown, PIXEL_SIZE);
        }
    }
    return comparison;
}
