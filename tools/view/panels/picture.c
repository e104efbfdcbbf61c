// What a draw produced, beside what its test expected and the difference; or a texture.
#include "host/base/text.h"
#include "host/shader/exports.h"
#include "view/viewport.h"
#include "view/widgets.h"

#include <string.h>

enum { GAP = 8, LONGEST_BUTTON = 18 };

static void draw_choices(struct view *view, struct pen *title) {
    const struct picture_state *state = &view->picture;
    const struct lane_io *io = debugger_lane_io(view->debugger);
    char text[LONGEST_BUTTON + 1];
    for (uint32_t targets = shown_targets(view); targets; targets &= targets - 1) {
        unsigned target = (unsigned)__builtin_ctz(targets);
        const struct io_vector *output = find_output(io, target);
        snprintf(text, sizeof text, "%.*s", LONGEST_BUTTON,
                 output ? output->name : name_export_target(target).text);
        draw_button(view, title, text, !state->shows_texture && target == state->target,
                    (struct action){.kind = ACTION_SHOW_TARGET, .number = target});
    }
    for (size_t i = 0; i < io->descriptors.count; i++) {
        const struct used_descriptor *image = &io->descriptors.items[i];
        if (image->kind != GCNSIM_DESCRIBES_IMAGE)
            continue;
        snprintf(text, sizeof text, "%.*s", LONGEST_BUTTON, *image->name ? image->name : "image");
        if (draw_button(view, title, text, is_shown_image(view, image),
                        (struct action){.kind = ACTION_SHOW_TEXTURE, .number = i}))
            set_tooltip(view, "%s: %s. Click, or press m, to see it.", *image->name ? image->name : "image",
                        image->info.text);
    }
}

// Draws a button at the right end of the title, and returns whether the mouse is over it.
static bool draw_corner_button(struct view *view, struct pen *title, const char *text, bool is_on,
                               struct action action) {
    struct pen corner = *title;
    int width = (int)strlen(text) * view->canvas.cell + 2 * scaled(&view->canvas, 5);
    if (title->right - width < title->x)
        return false;
    corner.x = title->right - width;
    title->right = corner.x - scaled(&view->canvas, 4);
    return draw_button(view, &corner, text, is_on, action);
}

static void draw_title(struct view *view, struct pen *title) {
    static const char *const channels[] = {"rgba", "rgb", "red", "green", "blue", "alpha"};
    const struct picture_state *state = &view->picture;
    const gcnsim_image_layout *layout = &state->image.info.layout;
    char text[32];
    if (draw_corner_button(view, title, channels[state->channels], state->channels != SHOW_RGBA,
                           (struct action){.kind = ACTION_CHANNELS}))
        set_tooltip(view, "Click, or press a, to show other channels.");
    snprintf(text, sizeof text, "slice %u", state->slice);
    if (state->shows_texture && layout->level_count && layout->levels[state->level].slices > 1)
        draw_corner_button(view, title, text, false, (struct action){.kind = ACTION_LEVEL, .number = true});
    snprintf(text, sizeof text, "level %u", state->level);
    if (state->shows_texture && layout->level_count > 1 &&
        draw_corner_button(view, title, text, state->has_own_level, (struct action){.kind = ACTION_LEVEL}))
        set_tooltip(view, "Click for the next level, and with Shift for the one before.");
    draw_choices(view, title);
}

// A light line inside a dark one shows on any colour.
static void draw_marker(struct canvas *canvas, struct rect area, int least_side, uint32_t color) {
    if (!area.width)
        return;
    int grown = 1 + max_int(least_side - area.width, 0) / 2;
    outline(canvas, inset(area, -grown - 1, -grown - 1), COLOR_BACKDROP);
    outline(canvas, inset(area, -grown, -grown), color);
}

// The cursor's wave is outlined quad by quad once there is room, and its helper lanes get a dot.
static void draw_wave(struct view *view, struct rect frame) {
    const struct viewport *viewport = &view->picture.viewport;
    const gcnsim_trace_stage *stage = shown_stage(view);
    struct pixel pixel;
    for (uint32_t lane = 0; viewport->scale >= 4 && lane < GCNSIM_LANES; lane++) {
        size_t item = item_of(&view->cursor->wave, lane);
        if (!find_pixel_of(stage, item, &pixel))
            break;
        if (lane % QUAD_LANES == 0)
            outline(&view->canvas, area_of_pixels(viewport, frame, pixel, 2),
                    mix(COLOR_BACKDROP, COLOR_CURSOR, 0.6));
        struct rect area = area_of_pixels(viewport, frame, pixel, 1);
        if (is_helper(stage, item) && area.width)
            fill(&view->canvas, inset(area, area.width * 3 / 8, area.height * 3 / 8), COLOR_DIM);
    }
    if (find_cursor_pixel(view, &pixel))
        draw_marker(&view->canvas, area_of_pixels(viewport, frame, pixel, 1), scaled(&view->canvas, 5),
                    COLOR_TEXT);
}

static void draw_color(struct pen *pen, uint32_t text_color, const uint8_t *color) {
    skip_cells(pen, 1);
    draw_swatch(pen, color);
    pen->x += pen->canvas->cell / 2;
    print_left(pen, text_color, "%u,%u,%u,%u", color[0], color[1], color[2], color[3]);
}

static void draw_caption(struct view *view, struct rect row, int index) {
    const struct picture_state *state = &view->picture;
    const struct expected_picture *expected = debugger_expected_picture(view->debugger);
    struct pen pen = pen_in(&view->canvas, row);
    struct pixel pixel;
    bool has_pixel =
        find_cursor_pixel(view, &pixel) && pixel.x < state->drawn.width && pixel.y < state->drawn.height;
    if (index == MOST_PICTURES - 1) {
        char count[COUNT_TEXT_SIZE];
        size_t wrong = state->comparison.wrong;
        print_left(&pen, wrong ? COLOR_ERROR : COLOR_SOURCE, "%s pixel%s wrong",
                   wrong ? count_text(wrong, 7, count) : "no", wrong == 1 ? " is" : "s are");
        return;
    }
    bool is_wrong = has_pixel && state->difference.pixels &&
                    color_distance(color_at(&state->drawn, pixel.x, pixel.y),
                                   color_at(&expected->picture, pixel.x, pixel.y)) > expected->within;
    print_left(&pen, COLOR_DIM, index ? "expected" : "drawn");
    if (has_pixel && cells_left(&pen) >= (int)strlen("    255,255,255,255"))
        draw_color(&pen, is_wrong && !index ? COLOR_ERROR : COLOR_TEXT,
                   color_at(index ? &expected->picture : &state->drawn, pixel.x, pixel.y));
}

static void describe_pixel(struct view *view, struct pixel pixel) {
    const struct picture_state *state = &view->picture;
    const uint8_t *drawn = color_at(&state->drawn, pixel.x, pixel.y);
    char expectation[48] = "";
    if (state->difference.pixels) {
        const uint8_t *color =
            color_at(&debugger_expected_picture(view->debugger)->picture, pixel.x, pixel.y);
        snprintf(expectation, sizeof expectation, ", expected %u,%u,%u,%u", color[0], color[1], color[2],
                 color[3]);
    }
    set_tooltip(view, "Pixel %u,%u is %u,%u,%u,%u%s. Click to go to its lane; the wheel zooms.", pixel.x,
                pixel.y, drawn[0], drawn[1], drawn[2], drawn[3], expectation);
}

// Places a frame in the middle of its column, below the caption.
static struct rect place_frame(struct view *view, struct rect column, struct rect size) {
    struct viewport *viewport = &view->picture.viewport;
    struct rect frame = {column.x + (column.width - size.width) / 2, column.y + view->canvas.line, size.width,
                         size.height};
    viewport->frames[viewport->frame_count++] = frame;
    add_hit_area(view, frame, (struct action){.kind = ACTION_PIXEL});
    return frame;
}

static void draw_target(struct view *view, struct rect body) {
    struct picture_state *state = &view->picture;
    struct viewport *viewport = &state->viewport;
    const struct picture *pictures[MOST_PICTURES] = {
        &state->drawn, &debugger_expected_picture(view->debugger)->picture, &state->difference};
    int count = state->difference.pixels ? MOST_PICTURES : 1, gap = scaled(&view->canvas, GAP);
    int width = (body.width - (count - 1) * gap) / count;
    struct rect size = fit_viewport(viewport, state->drawn.width, state->drawn.height, width,
                                    body.height - view->canvas.line - 2);
    struct pixel pixel;
    if (viewport->must_follow && find_cursor_pixel(view, &pixel))
        reveal_pixel(viewport, size, pixel);
    viewport->must_follow = false;
    for (int i = 0; i < count; i++) {
        struct rect column = cut_left(&body, width), frame = place_frame(view, column, size);
        cut_left(&body, gap);
        int spare = max_int(column.width - max_int(size.width, 28 * view->canvas.cell), 0);
        draw_caption(view, inset(row_area(view, column, 0), spare / 2, 0), i);
        bool is_difference = pictures[i] == &state->difference;
        draw_picture(&view->canvas, viewport, frame, pictures[i], is_difference ? SHOW_RGB : state->channels,
                     is_difference);
        draw_wave(view, frame);
    }
    if (pixel_at_point(viewport, view->mouse_x, view->mouse_y, &pixel))
        describe_pixel(view, pixel);
}

static void describe_texel(struct view *view, struct pixel pixel) {
    const struct picture_state *state = &view->picture;
    double color[4];
    if (read_texel(&state->data, (struct texel){pixel.x, pixel.y, state->slice, state->level, 0}, color))
        set_tooltip(view, "Texel %u,%u is (%g, %g, %g, %g). Click to select it.", pixel.x, pixel.y, color[0],
                    color[1], color[2], color[3]);
    else
        set_tooltip(view,
                    "Texel %u,%u is unknown: no step touched it, and the trace has no copy of the image.",
                    pixel.x, pixel.y);
}

static void draw_texture(struct view *view, struct rect body) {
    struct picture_state *state = &view->picture;
    struct viewport *viewport = &state->viewport;
    struct pen pen = pen_in(&view->canvas, row_area(view, body, 0));
    struct rect size = fit_viewport(viewport, state->texels.width, state->texels.height, body.width,
                                    body.height - view->canvas.line - 2);
    if (viewport->must_follow && state->read_count && state->read->level == state->level)
        reveal_pixel(viewport, size, (struct pixel){state->read->x, state->read->y});
    viewport->must_follow = false;
    struct rect frame = place_frame(view, body, size);
    draw_picture(&view->canvas, viewport, frame, &state->texels, state->channels, false);
    size_t shown = 0;
    for (const struct texel *texel = state->read; texel < state->read + state->read_count; texel++) {
        if (texel->level != state->level || texel->slice != state->slice)
            continue;
        draw_marker(&view->canvas, area_of_pixels(viewport, frame, (struct pixel){texel->x, texel->y}, 1), 0,
                    COLOR_CURSOR);
        shown++;
    }
    if (shown)
        print_right(&pen, COLOR_CURSOR, "  lane %u uses %zu texel%s here", view->cursor->lane, shown,
                    plural(shown));
    print_left(&pen, COLOR_DIM, "%s", state->image.info.text);
    if (state->unknown_count)
        print_left(&pen, COLOR_WARNING, "  not all recorded");
    struct pixel pixel;
    if (pixel_at_point(viewport, view->mouse_x, view->mouse_y, &pixel))
        describe_texel(view, pixel);
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    const struct picture_state *state = &view->picture;
    draw_title(view, title);
    if (body.height < 2 * view->canvas.line)
        return;
    if (state->shows_texture && state->texels.pixels && state->data.bytes)
        draw_texture(view, body);
    else if (!state->shows_texture && state->drawn.pixels)
        draw_target(view, body);
    else if (state->shows_texture ? state->is_texture_loaded : state->is_target_loaded)
        draw_notice(view, body, state->problem);
}

static void move(struct view *view, int rows) {
    move_in_picture(view, 0, rows);
}

const struct panel picture_panel = {"Picture", draw, move, NULL, load_pictures};
