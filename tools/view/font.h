// A monospace font at one size, whose glyphs are rendered once.
#ifndef VIEW_FONT_H
#define VIEW_FONT_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stdint.h>

struct glyph {
    int width, height;
    uint8_t *coverage; // rows from the top; NULL if there is nothing to draw
};

struct font;

// DejaVu Sans Mono, or the system's monospace font without it.
gcnsim_status open_font(int pixels, struct font **font, gcnsim_error *error);
void close_font(struct font *font);

int font_advance(const struct font *font);
int font_height(const struct font *font);

// It lasts until the next call.
const struct glyph *font_glyph(struct font *font, uint32_t character, bool is_bold);

#endif
