// Drawing into pixels in memory, so that a window and a screenshot show the same.
#ifndef VIEW_CANVAS_H
#define VIEW_CANVAS_H

#include "view/font.h"

#include <jansson.h>

// A flag that is ORed into the colour of text.
enum { BOLD = 1 << 24 };

struct rect {
    int x, y, width, height;
};

struct canvas {
    uint32_t *pixels; // 0xRRGGBB, in rows from the top
    int width, height;
    struct font *font;
    int font_size;
    int cell, line; // the width of a character and the height of a row
    json_t *texts;  // if set, a log for tests of each text that is drawn, and where
};

// Writes along one row. Text that does not fit before `right` ends in an ellipsis.
struct pen {
    struct canvas *canvas;
    int x, y, right;
};

// The canvas starts as zeros. After a failure it is as it was.
gcnsim_status resize_canvas(struct canvas *canvas, int width, int height, int font_size, gcnsim_error *error);
void free_canvas(struct canvas *canvas);

// Converts points to pixels. A point is one pixel at the default font size.
int scaled(const struct canvas *canvas, int points);

// Interpolates between two colours: `from` at a share of 0, and `to` at 1.
uint32_t mix(uint32_t from, uint32_t to, double share);

void fill(struct canvas *canvas, struct rect rect, uint32_t color);
void tint(struct canvas *canvas, struct rect rect, uint32_t color, double opacity);
void fill_rounded(struct canvas *canvas, struct rect rect, int radius, uint32_t color);
void outline(struct canvas *canvas, struct rect rect, uint32_t color);

// The text may hold any bytes. These give the area that it took, and move the pen's `x` or `right` past it.
__attribute__((format(printf, 3, 4))) struct rect print_left(struct pen *pen, uint32_t color,
                                                             const char *format, ...);
__attribute__((format(printf, 3, 4))) struct rect print_right(struct pen *pen, uint32_t color,
                                                              const char *format, ...);

static inline int min_int(int a, int b) {
    return a < b ? a : b;
}

static inline int max_int(int a, int b) {
    return a > b ? a : b;
}

static inline int clamp_int(int value, int least, int most) {
    return max_int(least, min_int(value, most));
}

static inline struct pen pen_in(struct canvas *canvas, struct rect rect) {
    return (struct pen){canvas, rect.x, rect.y + (rect.height - canvas->line) / 2, rect.x + rect.width};
}

static inline int cells_left(const struct pen *pen) {
    return (pen->right - pen->x) / pen->canvas->cell;
}

static inline void skip_cells(struct pen *pen, int count) {
    pen->x += count * pen->canvas->cell;
}

static inline bool contains(struct rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

static inline struct rect inset(struct rect rect, int across, int down) {
    return (struct rect){rect.x + across, rect.y + down, rect.width - 2 * across, rect.height - 2 * down};
}

// These take a strip off one side of a rectangle, and give it.
struct rect cut_top(struct rect *rect, int height);
struct rect cut_bottom(struct rect *rect, int height);
struct rect cut_left(struct rect *rect, int width);
struct rect cut_right(struct rect *rect, int width);

#endif
