// Frames without a display.
#include "host/image/picture.h"
#include "view/window.h"

#include <math.h>
#include <string.h>

enum { USUAL_WIDTH = 1280, USUAL_HEIGHT = 720, ROOMY_WIDTH = 1750, ROOMY_HEIGHT = 950 };

gcnsim_status fit_canvas(struct view *view, int width, int height, double scale, gcnsim_error *error) {
    enum { SMALLEST_FONT = 6, USUAL_FONT = 12, ROOMY_FONT = 15 };
    const struct canvas *canvas = &view->canvas;
    bool is_roomy = width >= ROOMY_WIDTH * scale && height >= ROOMY_HEIGHT * scale;
    int font_size = (int)lround(((is_roomy ? ROOMY_FONT : USUAL_FONT) + view->text_zoom) * scale);
    // The text stays small enough for the least that a frame needs.
    font_size = min_int(font_size, min_int(width * USUAL_FONT / MIN_WIDTH, height * USUAL_FONT / MIN_HEIGHT));
    font_size = max_int(font_size, SMALLEST_FONT);
    if (width == canvas->width && height == canvas->height && font_size == canvas->font_size)
        return GCNSIM_OK;
    for (size_t id = 0; id < PANEL_COUNT; id++)
        view->scrolls[id].must_reveal = true;
    return resize_canvas(&view->canvas, width, height, font_size, error);
}

static void draw_complete_frame(struct view *view) {
    do
        draw_frame(view);
    while (catch_up(view));
}

void press_keys(struct view *view, const char *keys) {
    for (; keys && *keys; keys++) {
        bool is_escaped = keys[0] == '\\' && keys[1];
        keys += is_escaped;
        draw_complete_frame(view);
        const char *names = "ntelrud", *name = is_escaped ? strchr(names, *keys) : NULL;
        if (name)
            press_key(view,
                      (int[]){'\n', '\t', KEY_ESCAPE, KEY_LEFT, KEY_RIGHT, KEY_UP, KEY_DOWN}[name - names],
                      false);
        else
            type_text(view, (char[]){*keys, '\0'});
    }
}

gcnsim_status take_screenshot(struct view *view, const struct screen_options *options, const char *path,
                              gcnsim_error *error) {
    double scale = options->scale;
    int width = options->width ? options->width : (int)lround(USUAL_WIDTH * fmax(scale, 1));
    int height = options->height ? options->height : (int)lround(USUAL_HEIGHT * fmax(scale, 1));
    if (!scale)
        scale = max_int(min_int(width / USUAL_WIDTH, height / USUAL_HEIGHT), 1);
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
