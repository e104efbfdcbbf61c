// Where frames go: a window, or a picture.
#ifndef VIEW_WINDOW_H
#define VIEW_WINDOW_H

#include "view/view.h"

enum { MIN_WIDTH = 640, MIN_HEIGHT = 400 };

struct screen_options {
    int width, height; // 0 leaves them to the viewer
    double scale;      // of the text; 0 leaves it to the viewer
    const char *keys;  // to press first
};

// Until the user closes it.
gcnsim_status show_window(struct view *view, const struct screen_options *options, gcnsim_error *error);

// screenshot.c

gcnsim_status take_screenshot(struct view *view, const struct screen_options *options, const char *path,
                              gcnsim_error *error);

// Gives the canvas its size, and a font to suit. `scale` is the pixels in one of an ordinary display.
gcnsim_status fit_canvas(struct view *view, int width, int height, double scale, gcnsim_error *error);

// Presses each key in a frame that is complete, as a patient user would.
void press_keys(struct view *view, const char *keys);

// frame_log.c

// If GCNSIM_VIEW_LOG names a file, each complete frame is added to it as a line of JSON, which tells tests
// what text is where.
void start_frame_log(struct view *view);
void log_frame(const struct view *view);

#endif
