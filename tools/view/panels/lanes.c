// One vector register, with the value of every lane written out.
#include "view/widgets.h"

#include <string.h>

enum { LABEL_CELLS = 3, NARROWEST = 9, USUAL_COLUMNS = 8 };

// Floats can lose digits; integers cannot.
static int cells_needed(const struct register_values *values) {
    int widest = NARROWEST;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        char text[FORMATTED_SIZE];
        format_bits_briefly(values->format, values->bits[lane], NARROWEST, text);
        widest = max_int(widest, (int)strlen(text));
    }
    return widest;
}

static int column_count(const struct canvas *canvas, int width, const struct register_values *values) {
    int columns = USUAL_COLUMNS;
    while (columns > 1 && width / columns < cells_needed(values) * canvas->cell + scaled(canvas, 5))
        columns /= 2;
    return columns;
}

static void draw_title(struct view *view, struct pen *title, const struct register_values *values) {
    char name[PLACE_TEXT_SIZE], text[FORMATTED_SIZE];
    struct place place = values->place;
    place.lane = view->cursor->lane;
    name_place(view->cursor->run, &place, name);
    snprintf(text, sizeof text, "%s%s", view->format == FORMAT_COUNT ? "auto: " : "",
             format_name(values->format));
    struct pen corner = *title;
    corner.x = title->right = max_int(title->x, title->right - (int)strlen(text) * view->canvas.cell -
                                                    2 * scaled(&view->canvas, 5));
    if (put_chip(view, &corner, text, view->format != FORMAT_COUNT, (struct action){.kind = ACTION_FORMAT}))
        hint(view, "Click, or press x, for the next format.");
    print_left(title, COLOR_SELECTED | BOLD, "%s", name);
    format_bits(values->format, values->bits[place.lane], text);
    print_left(title, COLOR_DIM, " = ");
    print_left(title, COLOR_TEXT, "%s", text);
    format_bits(place.reg.count > 1 ? FORMAT_HEX64 : FORMAT_HEX, values->bits[place.lane], text);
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
        struct place place = values.place;
        place.lane = (uint32_t)((scroll->top + i) * columns);
        if ((scroll->top + i) % 2 == 0)
            highlight_row(view, row, COLOR_DIM, 0.05);
        struct pen label = pen_in(canvas, cut_left(&row, LABEL_CELLS * canvas->cell));
        print_left(&label, cursor->lane - place.lane < (uint32_t)columns ? COLOR_CURSOR : COLOR_FAINT, "%2u",
                   place.lane);
        for (int column = 0; column < columns; column++, place.lane++)
            put_value(view, cut_left(&row, width / columns), place, values.format, values.bits[place.lane],
                      (struct marks){!((cursor->exec | values.changed) >> place.lane & 1),
                                     values.changed >> place.lane & 1, place.lane == cursor->lane});
    }
}

static void move(struct view *view, int rows) {
    int64_t row_count = view->scrolls[PANEL_LANES].row_count;
    int lane = (int)view->cursor->lane + rows * (row_count ? (int)(GCNSIM_LANES / row_count) : USUAL_COLUMNS);
    if (lane >= 0 && lane < GCNSIM_LANES)
        select_place(view, (struct place){.reg = view->shown_vector, .lane = (uint32_t)lane});
}

const struct panel lanes_panel = {"Lanes", draw, move, NULL, NULL};
