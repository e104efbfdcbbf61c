// Draws a picture at any zoom, and maps between its pixels and the screen's.
#ifndef VIEW_VIEWPORT_H
#define VIEW_VIEWPORT_H

#include "view/picture_state.h"

// Sets the scale for frames of at most this size, and returns the size that they take.
struct rect fit_viewport(struct viewport *viewport, uint32_t width, uint32_t height, int room_across,
                         int room_down);
void reveal_pixel(struct viewport *viewport, struct rect frame, struct pixel pixel);

// `keeps_reddest` keeps single red pixels visible in a picture that is scaled down.
void draw_picture(struct canvas *canvas, const struct viewport *viewport, struct rect frame,
                  const struct picture *picture, enum shown_channels channels, bool keeps_reddest);

// The part of the frame that these pixels take. It is at least one pixel of the screen, or empty outside.
struct rect area_of_pixels(const struct viewport *viewport, struct rect frame, struct pixel first,
                           uint32_t side);

// Returns false if the point is in no frame.
bool pixel_at_point(const struct viewport *viewport, int x, int y, struct pixel *pixel);

// Zooms about a point of the screen, or about the middle if the point is in no frame.
void zoom_viewport(struct viewport *viewport, double factor, int x, int y);
void drag_viewport(struct viewport *viewport, int x, int y);

// As 0xRRGGBB, on the panel's background.
uint32_t screen_color(const uint8_t color[PIXEL_SIZE]);

#endif
