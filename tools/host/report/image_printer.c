// Shows the texels that a kernel wrote, as memory holds them.
#include "host/base/text.h"
#include "host/data/values.h"
#include "host/report/buffer_printer.h"

enum { MOST_ROWS = 8, VALUES_IN_A_ROW = 16 };

static void print_texel(FILE *stream, const gcnsim_format *format, const uint8_t *texel) {
    size_t size = type_size(format->type), count = format->size / size;
    for (size_t i = 0; i < count; i++) {
        char text[VALUE_TEXT_SIZE];
        format_value(format->type, texel + i * size, text);
        fprintf(stream, "%s%s", i ? ", " : count > 1 ? "  (" : "  ", text);
    }
    fputs(count > 1 ? ")" : "", stream);
}

// From texel `first` up to `end`.
static void print_row(FILE *stream, const struct texture *texture, unsigned level, size_t first, size_t end,
                      uint32_t y, uint32_t z) {
    const gcnsim_format *format = texture->image.format;
    gcnsim_image_kind kind = texture->image.kind;
    size_t most = VALUES_IN_A_ROW * type_size(format->type) / format->size;
    fprintf(stream, "  [%zu", first);
    if (has_rows(kind))
        fprintf(stream, ",%u", y);
    if (has_slices(kind))
        fprintf(stream, ",%u", z);
    fprintf(stream, level ? "] of level %u" : "]", level);
    for (size_t x = first; x < end && x < first + most; x++)
        print_texel(stream, format, texel_at(texture, level, (uint32_t)x, y, z));
    if (end - first > most)
        fprintf(stream, "  ... %zu more", end - first - most);
    fputc('\n', stream);
}

// `rows` counts the rows of earlier levels that the range touches. Returns that count including this level.
static size_t print_level(FILE *stream, const struct texture *texture, unsigned index, gcnsim_range range,
                          size_t rows) {
    const gcnsim_image_level *level = &texture->layout.levels[index];
    size_t size = texture->image.format->size;
    for (uint32_t z = 0; z < level->slices; z++) {
        for (uint32_t y = 0; y < level->height; y++) {
            size_t start = (size_t)(texel_at(texture, index, 0, y, z) - (uint8_t *)texture->buffer.data);
            size_t first = range.begin > start ? (range.begin - start) / size : 0;
            size_t end = range.end > start ? (range.end - start + size - 1) / size : 0;
            end = end < level->width ? end : level->width;
            if (first < end && rows++ < MOST_ROWS)
                print_row(stream, texture, index, first, end, y, z);
        }
    }
    return rows;
}

void print_image(FILE *stream, const struct argument *argument, gcnsim_range range) {
    const struct texture *texture = &argument->texture;
    const gcnsim_image *image = &texture->image;
    print_safely(stream, "%s (%s, %u", argument_name(argument).text, image->format->name, image->width);
    if (has_rows(image->kind))
        fprintf(stream, " x %u", image->height);
    if (has_slices(image->kind))
        fprintf(stream, " x %u", image->slices);
    fputs("):\n", stream);
    size_t rows = 0;
    for (unsigned level = 0; level < image->levels; level++)
        rows = print_level(stream, texture, level, range, rows);
    if (rows > MOST_ROWS)
        fprintf(stream, "  ... %zu more row%s; --save keeps them all\n", rows - MOST_ROWS,
                plural(rows - MOST_ROWS));
}
