#include "view/canvas.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "sim/support/utf8.h"

#include <math.h>

enum { DEFAULT_FONT_SIZE = 12, MAX_TEXT = 1024, ESCAPE_SIZE = 4, ELLIPSIS = 0x2026, OPAQUE = 255 };

gcnsim_status resize_canvas(struct canvas *canvas, int width, int height, int font_size,
                            gcnsim_error *error) {
    struct font *font = canvas->font;
    uint32_t *pixels = calloc((size_t)width * (size_t)height, sizeof *pixels);
    if (!pixels)
        return refuse(error, "out of memory for a window of %d x %d pixels", width, height);
    if (font_size != canvas->font_size) {
        if (open_font(font_size, &font, error) != GCNSIM_OK) {
            free(pixels);
            return GCNSIM_ERROR;
        }
        close_font(canvas->font);
    }
    free(canvas->pixels);
    *canvas = (struct canvas){pixels,
                              width,
                              height,
                              font,
                              font_size,
                              font_advance(font),
                              max_int(font_height(font), font_size * 4 / 3),
                              canvas->texts};
    return GCNSIM_OK;
}

void free_canvas(struct canvas *canvas) {
    close_font(canvas->font);
    free(canvas->pixels);
    *canvas = (struct canvas){0};
}

int scaled(const struct canvas *canvas, int points) {
    return (points * canvas->font_size + DEFAULT_FONT_SIZE / 2) / DEFAULT_FONT_SIZE;
}

static uint32_t blend(uint32_t under, uint32_t over, uint32_t opacity) {
    uint32_t share = opacity + (opacity >> 7), rest = 256 - share;
    uint32_t red_and_blue = ((under & 0xff00ff) * rest + (over & 0xff00ff) * share) >> 8;
    uint32_t green = ((under & 0xff00) * rest + (over & 0xff00) * share) >> 8;
    return (red_and_blue & 0xff00ff) | (green & 0xff00);
}

static uint32_t opacity_of(double share) {
    return share > 0 ? (uint32_t)(fmin(share, 1) * OPAQUE + 0.5) : 0;
}

uint32_t mix(uint32_t from, uint32_t to, double share) {
    return blend(from, to, opacity_of(share));
}

static void plot(struct canvas *canvas, int x, int y, uint32_t color, uint32_t opacity) {
    if (!opacity || !contains((struct rect){0, 0, canvas->width, canvas->height}, x, y))
        return;
    uint32_t *pixel = &canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x];
    *pixel = blend(*pixel, color, opacity);
}

void tint(struct canvas *canvas, struct rect rect, uint32_t color, double opacity) {
    uint32_t share = opacity_of(opacity);
    int left = max_int(rect.x, 0), right = min_int(rect.x + rect.width, canvas->width);
    for (int y = max_int(rect.y, 0); y < min_int(rect.y + rect.height, canvas->height); y++) {
        uint32_t *row = &canvas->pixels[(size_t)y * (size_t)canvas->width];
        for (int x = left; x < right; x++)
            row[x] = share == OPAQUE ? color : blend(row[x], color, share);
    }
}

void fill(struct canvas *canvas, struct rect rect, uint32_t color) {
    tint(canvas, rect, color, 1);
}

void fill_rounded(struct canvas *canvas, struct rect rect, int radius, uint32_t color) {
    radius = max_int(0, min_int(radius, min_int(rect.width, rect.height) / 2));
    fill(canvas, inset(rect, 0, radius), color);
    fill(canvas, (struct rect){rect.x + radius, rect.y, rect.width - 2 * radius, radius}, color);
    fill(canvas,
         (struct rect){rect.x + radius, rect.y + rect.height - radius, rect.width - 2 * radius, radius},
         color);
    for (int down = 0; down < radius; down++) {
        for (int across = 0; across < radius; across++) {
            uint32_t opacity = opacity_of(radius + 0.5 - hypot(radius - across - 0.5, radius - down - 0.5));
            for (int corner = 0; corner < 4; corner++)
                plot(canvas, rect.x + (corner & 1 ? rect.width - 1 - across : across),
                     rect.y + (corner & 2 ? rect.height - 1 - down : down), color, opacity);
        }
    }
}

void outline(struct canvas *canvas, struct rect rect, uint32_t color) {
    int width = scaled(canvas, 1);
    fill(canvas, cut_top(&rect, width), color);
    fill(canvas, cut_bottom(&rect, width), color);
    fill(canvas, cut_left(&rect, width), color);
    fill(canvas, cut_right(&rect, width), color);
}

struct rect cut_top(struct rect *rect, int height) {
    struct rect strip = {rect->x, rect->y, rect->width, clamp_int(height, 0, rect->height)};
    rect->y += strip.height;
    rect->height -= strip.height;
    return strip;
}

struct rect cut_bottom(struct rect *rect, int height) {
    height = clamp_int(height, 0, rect->height);
    rect->height -= height;
    return (struct rect){rect->x, rect->y + rect->height, rect->width, height};
}

struct rect cut_left(struct rect *rect, int width) {
    struct rect strip = {rect->x, rect->y, clamp_int(width, 0, rect->width), rect->height};
    rect->x += strip.width;
    rect->width -= strip.width;
    return strip;
}

struct rect cut_right(struct rect *rect, int width) {
    width = clamp_int(width, 0, rect->width);
    rect->width -= width;
    return (struct rect){rect->x + rect->width, rect->y, width, rect->height};
}

// Valid UTF-8 without control characters. Each character takes one cell, so none can move or hide another.
struct text {
    char bytes[MAX_TEXT * ESCAPE_SIZE];
    int length; // in characters
};

__attribute__((format(printf, 2, 0))) static void compose(struct text *text, const char *format,
                                                          va_list arguments) {
    char raw[MAX_TEXT];
    bool is_plain = true;
    vsnprintf(raw, sizeof raw, format, arguments);
    for (char *at = raw; *at; at++) {
        *at = *at == '\t' ? ' ' : *at;
        is_plain = is_plain && *at >= ' ' && *at <= '~';
    }
    FILE *stream = is_plain ? NULL : fmemopen(text->bytes, sizeof text->bytes, "w");
    if (stream) {
        print_safely(stream, "%s", raw);
        fclose(stream);
    } else {
        snprintf(text->bytes, sizeof text->bytes, "%s", is_plain ? raw : "");
    }
    text->length = 0;
    for (const char *at = text->bytes; *at; at++)
        text->length += !utf8_is_continuation(*at);
}

static void draw_glyph(struct canvas *canvas, int left, int top, uint32_t character, uint32_t color) {
    const struct glyph *glyph = font_glyph(canvas->font, character, color & BOLD);
    top += (canvas->line - font_height(canvas->font) - 1) / 2;
    for (int y = 0; glyph->coverage && y < min_int(glyph->height, canvas->line); y++)
        for (int x = 0; x < min_int(glyph->width, canvas->cell + scaled(canvas, 2)); x++)
            plot(canvas, left + x, top + y, color, glyph->coverage[y * glyph->width + x]);
}

static struct rect draw_text(const struct pen *pen, const struct text *text, uint32_t color,
                             bool is_at_right) {
    struct canvas *canvas = pen->canvas;
    int shown = clamp_int(cells_left(pen), 0, text->length);
    struct rect area = {is_at_right ? pen->right - shown * canvas->cell : pen->x, pen->y,
                        shown * canvas->cell, canvas->line};
    const char *at = text->bytes;
    for (int i = 0; i < shown; i++) {
        uint32_t character = ELLIPSIS;
        if (i < shown - 1 || shown == text->length)
            at += utf8_decode(at, SIZE_MAX, &character);
        if (character != ' ')
            draw_glyph(canvas, area.x + i * canvas->cell, area.y, character, color);
    }
    if (canvas->texts && shown)
        json_array_append_new(canvas->texts,
                              json_pack("{s:s, s:[iiii], s:b}", "text", text->bytes, "area", area.x, area.y,
                                        area.width, area.height, "cut", shown < text->length));
    return area;
}

struct rect print_left(struct pen *pen, uint32_t color, const char *format, ...) {
    struct text text;
    va_list arguments;
    va_start(arguments, format);
    compose(&text, format, arguments);
    va_end(arguments);
    struct rect area = draw_text(pen, &text, color, false);
    pen->x += area.width;
    return area;
}

struct rect print_right(struct pen *pen, uint32_t color, const char *format, ...) {
    struct text text;
    va_list arguments;
    va_start(arguments, format);
    compose(&text, format, arguments);
    va_end(arguments);
    struct rect area = draw_text(pen, &text, color, true);
    pen->right -= area.width;
    return area;
}
