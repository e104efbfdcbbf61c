// Shows frames in a window, or saves one as a picture.
#ifndef VIEW_WINDOW_H
#define VIEW_WINDOW_H

#include "view/view.h"

struct screen_options {
    int width, height; // 0 leaves them to the viewer
    double scale;      // of the text; 0 leaves it to the viewer
    const char *keys;  // to press first
};

// Returns when the user closes the window.
gcnsim_status show_window(struct view *view, const struct screen_options *options, gcnsim_error *error);

// screenshot.c

gcnsim_status take_screenshot(struct view *view, const struct screen_options *options, const char *path,
                              gcnsim_error *error);

// frame_log.c

// If GCNSIM_VIEW_LOG names a file, each complete frame is added to it as a line of JSON, which tells tests
// what text is where.
void start_frame_log(struct view *view);
void log_frame(const struct view *view);

#endif
