// One vector register, with the value of every lane written out.
#include "view/widgets.h"

#include <string.h>

enum { LABEL_CELLS = 3, NARROWEST = 9, DEFAULT_COLUMNS = 8 };

// Floats can lose digits; integers cannot.
static int cells_needed(const struct register_values *values) {
    int widest = max_int(NARROWEST, packed_count(values->format) > 2 ? 4 * PACKED_CELLS - 1 : 0);
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        char text[FORMATTED_SIZE];
        format_bits_briefly(values->format, values->bits[lane], NARROWEST, text);
        widest = max_int(widest, (int)strlen(text));
    }
    return widest;
}

static int column_count(const struct canvas *canvas, int width, const struct register_values *values) {
    int columns = DEFAULT_COLUMNS;
    while (columns > 1 && width / columns < cells_needed(values) * canvas->cell + scaled(canvas, 5))
        columns /= 2;
    return columns;
}

static void draw_title(struct view *view, struct pen *title, const struct register_values *values) {
    char name[LOCATION_TEXT_SIZE], text[FORMATTED_SIZE];
    struct location location = values->location;
    location.lane = view->cursor->lane;
    name_location(view->cursor->run, &location, name);
    snprintf(text, sizeof text, "%s%s", view->format == FORMAT_COUNT ? "auto: " : "",
             format_name(values->format));
    struct pen corner = *title;
    corner.x = title->right = max_int(title->x, title->right - (int)strlen(text) * view->canvas.cell -
                                                    2 * scaled(&view->canvas, 5));
    if (draw_button(view, &corner, text, view->format != FORMAT_COUNT,
                    (struct action){.kind = ACTION_FORMAT}))
        set_tooltip(view, "Click, or press x, for the next format.");
    print_left(title, COLOR_SELECTED | BOLD, "%s", name);
    format_bits(values->format, values->bits[location.lane], text);
    print_left(title, COLOR_DIM, " = ");
    print_left(title, COLOR_TEXT, "%s", text);
    format_bits(location.reg.count > 1 ? FORMAT_HEX64 : FORMAT_HEX, values->bits[location.lane], text);
    if (values->format != FORMAT_HEX && values->format != FORMAT_HEX64 &&
        cells_left(title) > (int)strlen(text) + 2)
        print_left(title, COLOR_FAINT, "  %s", text);
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    struct canvas *canvas = &view->canvas;
    const struct cursor *cursor = view->cursor;
    struct register_values values;
    read_register_values(view, view->shown_vector, &values);
    draw_title(view, title, &values);
    int width = body.width - LABEL_CELLS * canvas->cell, columns = column_count(canvas, width, &values);
    const struct scroll *scroll =
        scroll_rows(view, PANEL_LANES, body, GCNSIM_LANES / columns, cursor->lane / columns);
    for (int i = 0; i < scroll->visible; i++) {
        struct rect row = row_area(view, body, i);
        struct location location = values.location;
        location.lane = (uint32_t)((scroll->top + i) * columns);
        if ((scroll->top + i) % 2 == 0)
            highlight_row(view, row, COLOR_DIM, 0.05);
        struct pen label = pen_in(canvas, cut_left(&row, LABEL_CELLS * canvas->cell));
        print_left(&label, cursor->lane - location.lane < (uint32_t)columns ? COLOR_CURSOR : COLOR_FAINT,
                   "%2u", location.lane);
        for (int column = 0; column < columns; column++, location.lane++)
            draw_value(view, cut_left(&row, width / columns), location, values.format,
                       values.bits[location.lane],
                       (struct marks){!((cursor->exec | values.changed) >> location.lane & 1),
                                      values.changed >> location.lane & 1, location.lane == cursor->lane});
    }
}

static void move(struct view *view, int rows) {
    int64_t row_count = view->scrolls[PANEL_LANES].row_count;
    int lane =
        (int)view->cursor->lane + rows * (row_count ? (int)(GCNSIM_LANES / row_count) : DEFAULT_COLUMNS);
    if (lane >= 0 && lane < GCNSIM_LANES)
        select_location(view, (struct location){.reg = view->shown_vector, .lane = (uint32_t)lane});
}

const struct panel lanes_panel = {"Lanes", draw, move, NULL, NULL};
