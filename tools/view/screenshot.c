// Frames without a display.
#include "host/image/picture.h"
#include "view/window.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720 };

gcnsim_status take_screenshot(struct view *view, const struct screen_options *options, const char *path,
                              gcnsim_error *error) {
    double scale = options->scale;
    int width = options->width ? options->width : (int)lround(DEFAULT_WIDTH * fmax(scale, 1));
    int height = options->height ? options->height : (int)lround(DEFAULT_HEIGHT * fmax(scale, 1));
    if (!scale)
        scale = max_int(min_int(width / DEFAULT_WIDTH, height / DEFAULT_HEIGHT), 1);
    TRY(fit_canvas(view, width, height, scale, error));
    press_keys(view, options->keys);
    draw_complete_frame(view);
    log_frame(view);

    struct picture picture;
    TRY(create_picture((uint32_t)width, (uint32_t)height, false, &picture, error));
    for (size_t i = 0; i < (size_t)width * (size_t)height; i++) {
        uint32_t color = view->canvas.pixels[i];
        memcpy(&picture.pixels[4 * i], (uint8_t[]){color >> 16 & 0xff, color >> 8 & 0xff, color & 0xff, 0xff},
               4);
    }
    gcnsim_status status = write_picture(path, &picture, error);
    free_picture(&picture);
    return status;
}
