#include "view/viewport.h"

#include "view/theme.h"

#include <math.h>

enum { LARGEST_SCALE = 48, CHECKER_SIDE = 6 };

static double clamp_center(double center, double side, double visible) {
    return fmin(fmax(center, visible / 2), side - visible / 2);
}

struct rect fit_viewport(struct viewport *viewport, uint32_t width, uint32_t height, int room_across,
                         int room_down) {
    double fit = fmin((double)max_int(room_across, 1) / width, (double)max_int(room_down, 1) / height);
    if (width != viewport->width || height != viewport->height)
        *viewport = (struct viewport){.width = width, .height = height};
    // With a whole scale all pixels are equally large. A small one would waste too much of the room.
    fit = fit >= 3 ? floor(fit) : fit;
    viewport->zoom = fmax(1, fmin(viewport->zoom, LARGEST_SCALE / fit));
    viewport->scale =
        viewport->zoom > 1 && fit * viewport->zoom >= 3 ? round(fit * viewport->zoom) : fit * viewport->zoom;
    struct rect size = {.width = clamp_int((int)(width * viewport->scale), 1, max_int(room_across, 1)),
                        .height = clamp_int((int)(height * viewport->scale), 1, max_int(room_down, 1))};
    viewport->center_x = clamp_center(viewport->center_x, width, size.width / viewport->scale);
    viewport->center_y = clamp_center(viewport->center_y, height, size.height / viewport->scale);
    return size;
}

static double picture_x(const struct viewport *viewport, struct rect frame, double x) {
    return viewport->center_x + (x - frame.x - frame.width / 2.0) / viewport->scale;
}

static double picture_y(const struct viewport *viewport, struct rect frame, double y) {
    return viewport->center_y + (y - frame.y - frame.height / 2.0) / viewport->scale;
}

static uint32_t clamp_pixel(double at, uint32_t side) {
    return at > 0 ? (uint32_t)fmin(at, side - 1) : 0;
}

void reveal_pixel(struct viewport *viewport, struct rect frame, struct pixel pixel) {
    double across = frame.width / viewport->scale, down = frame.height / viewport->scale;
    if (fabs(pixel.x + 0.5 - viewport->center_x) > across / 2 - 0.5)
        viewport->center_x = clamp_center(pixel.x + 0.5, viewport->width, across);
    if (fabs(pixel.y + 0.5 - viewport->center_y) > down / 2 - 0.5)
        viewport->center_y = clamp_center(pixel.y + 0.5, viewport->height, down);
}

static uint32_t opaque_color(const uint8_t *color) {
    return (uint32_t)color[0] << 16 | (uint32_t)color[1] << 8 | color[2];
}

uint32_t screen_color(const uint8_t color[PIXEL_SIZE]) {
    return mix(COLOR_PANEL, opaque_color(color), (double)color[3] / UINT8_MAX);
}

static uint32_t shown_color(const uint8_t *color, enum shown_channels channels, uint32_t behind) {
    if (channels >= SHOW_RED)
        return color[channels - SHOW_RED] * 0x010101U;
    return channels == SHOW_RGB || color[3] == UINT8_MAX
               ? opaque_color(color)
               : mix(behind, opaque_color(color), (double)color[3] / UINT8_MAX);
}

static const uint8_t *reddest_in(const struct picture *picture, struct pixel first, struct pixel last) {
    const uint8_t *reddest = color_at(picture, first.x, first.y);
    for (uint32_t y = first.y; y <= last.y; y++)
        for (const uint8_t *color = color_at(picture, first.x, y); color <= color_at(picture, last.x, y);
             color += PIXEL_SIZE)
            reddest = color[0] > reddest[0] ? color : reddest;
    return reddest;
}

static struct pixel pixel_in(const struct viewport *viewport, struct rect frame, double x, double y) {
    return (struct pixel){clamp_pixel(picture_x(viewport, frame, x), viewport->width),
                          clamp_pixel(picture_y(viewport, frame, y), viewport->height)};
}

void draw_picture(struct canvas *canvas, const struct viewport *viewport, struct rect frame,
                  const struct picture *picture, enum shown_channels channels, bool keeps_reddest) {
    for (int y = max_int(frame.y, 0); y < min_int(frame.y + frame.height, canvas->height); y++) {
        for (int x = max_int(frame.x, 0); x < min_int(frame.x + frame.width, canvas->width); x++) {
            struct pixel pixel = pixel_in(viewport, frame, x + 0.5, y + 0.5);
            const uint8_t *color = color_at(picture, pixel.x, pixel.y);
            if (keeps_reddest && viewport->scale < 1)
                color = reddest_in(picture, pixel_in(viewport, frame, x, y),
                                   pixel_in(viewport, frame, x + 1, y + 1));
            bool is_light = ((x - frame.x) / CHECKER_SIDE + (y - frame.y) / CHECKER_SIDE) % 2;
            canvas->pixels[(size_t)y * (size_t)canvas->width + (size_t)x] =
                shown_color(color, channels, is_light ? COLOR_BORDER : COLOR_RAISED);
        }
    }
}

struct rect area_of_pixels(const struct viewport *viewport, struct rect frame, struct pixel first,
                           uint32_t side) {
    double left = (first.x - picture_x(viewport, frame, frame.x)) * viewport->scale;
    double top = (first.y - picture_y(viewport, frame, frame.y)) * viewport->scale,
           size = side * viewport->scale;
    if (left + size <= 0 || top + size <= 0 || left >= frame.width || top >= frame.height)
        return (struct rect){0};
    int x = clamp_int((int)lround(left), 0, frame.width - 1),
        y = clamp_int((int)lround(top), 0, frame.height - 1);
    return (struct rect){frame.x + x, frame.y + y,
                         clamp_int((int)lround(left + size) - x, 1, frame.width - x),
                         clamp_int((int)lround(top + size) - y, 1, frame.height - y)};
}

static const struct rect *frame_at(const struct viewport *viewport, int x, int y) {
    for (int i = 0; i < viewport->frame_count; i++)
        if (contains(viewport->frames[i], x, y))
            return &viewport->frames[i];
    return NULL;
}

bool pixel_at_point(const struct viewport *viewport, int x, int y, struct pixel *pixel) {
    const struct rect *frame = frame_at(viewport, x, y);
    if (frame)
        *pixel = pixel_in(viewport, *frame, x + 0.5, y + 0.5);
    return frame != NULL;
}

void zoom_viewport(struct viewport *viewport, double factor, int x, int y) {
    const struct rect *frame = frame_at(viewport, x, y);
    if (!viewport->frame_count)
        return;
    factor = fmax(fmin(factor, LARGEST_SCALE / viewport->scale), 1 / viewport->zoom);
    if (frame) {
        viewport->center_x += (picture_x(viewport, *frame, x) - viewport->center_x) * (1 - 1 / factor);
        viewport->center_y += (picture_y(viewport, *frame, y) - viewport->center_y) * (1 - 1 / factor);
    }
    viewport->zoom *= factor;
    viewport->scale *= factor;
    viewport->must_follow = !frame;
}

void drag_viewport(struct viewport *viewport, int x, int y) {
    if (!viewport->frame_count)
        return;
    viewport->center_x -= (x - viewport->drag_x) / viewport->scale;
    viewport->center_y -= (y - viewport->drag_y) / viewport->scale;
    viewport->drag_x = x;
    viewport->drag_y = y;
    viewport->must_follow = false;
}
