// The SGPRs. The named registers are in the title.
#include "view/widgets.h"

#include <string.h>

enum { NAME_CELLS = 4, MAX_SCALARS = GCNSIM_TRACE_SCALARS };

// The SGPRs that the run used.
static int list_scalars(const struct view *view, gcnsim_register *list) {
    const gcnsim_trace_run *run = view->cursor->run;
    int count = 0;
    for (uint16_t i = 0; i < GCNSIM_TRACE_SCALARS; i++) {
        gcnsim_register reg = {GCNSIM_FILE_SCALAR, i, 1};
        gcnsim_register_name name = gcnsim_name_register(run->target, reg);
        if (name.text[0] == 's' && (i < run->sgpr_count || is_selected_register(view, reg)))
            list[count++] = reg;
    }
    return count;
}

static void draw_named(struct view *view, struct pen *title, const char *name, int value_cells) {
    struct canvas *canvas = &view->canvas;
    struct location location = {.lane = GCNSIM_EVERY_LANE};
    gcnsim_error error;
    int name_cells = (int)strlen(name);
    if (cells_left(title) < name_cells + value_cells + 1 ||
        gcnsim_find_register(view->cursor->run->target, name, &location.reg, &error) != GCNSIM_OK)
        return;
    uint64_t bits =
        load_bytes(gcnsim_trace_register(view->cursor->state, location.reg), location_size(&location));
    struct marks marks = {.is_changed = lanes_changed_by(view->cursor->previous, location.reg),
                          .is_selected = is_selected_register(view, location.reg)};
    struct rect area = {title->x, title->y, (name_cells + value_cells + 1) * canvas->cell, canvas->line};
    title->x += area.width + canvas->cell + scaled(canvas, 2);
    draw_register_name(view, cut_left(&area, name_cells * canvas->cell), location.reg);
    draw_value(view, area, location,
               value_cells == 1         ? FORMAT_U32
               : location.reg.count > 1 ? FORMAT_HEX64
                                        : FORMAT_HEX,
               bits, marks);
}

static int index_of_selection(const struct view *view, const gcnsim_register *list, int count) {
    for (int i = 0; i < count; i++)
        if (is_selected_register(view, list[i]))
            return i;
    return -1;
}

// Returns the register to scroll to: the selection, or else what the last instruction wrote.
static int index_of_interest(const struct view *view, const gcnsim_register *list, int count) {
    const gcnsim_trace_step *previous = view->cursor->previous;
    int index = index_of_selection(view, list, count);
    for (int i = 0; index < 0 && previous && i < count; i++)
        if (overlaps_any(list[i], previous->writes, previous->write_count))
            index = i;
    return index;
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    struct canvas *canvas = &view->canvas;
    draw_named(view, title, "exec", 16);
    draw_named(view, title, "vcc", 16);
    draw_named(view, title, "scc", 1);
    draw_named(view, title, "m0", 8);
    draw_named(view, title, "mode", 8);

    gcnsim_register list[MAX_SCALARS];
    int count = list_scalars(view, list), interest = index_of_interest(view, list, count);
    int value_cells = view->format == FORMAT_BINARY    ? 33
                      : packed_count(view->format) > 2 ? PACKED_CELLS * (int)packed_count(view->format)
                      : view->format == FORMAT_COUNT || view->format < FORMAT_F16_PAIR ? 12
                                                                                       : 21;
    int columns = 8;
    while (columns > 1 && body.width / columns < (NAME_CELLS + value_cells + 2) * canvas->cell)
        columns /= 2;
    if (!count)
        draw_notice(view, body, "The run uses no SGPRs.");
    const struct scroll *scroll = scroll_rows(view, PANEL_SCALARS, body, (count + columns - 1) / columns,
                                              interest < 0 ? -1 : interest / columns);
    for (int i = (int)scroll->top * columns;
         i < min_int(count, ((int)scroll->top + scroll->visible) * columns); i++) {
        struct rect cell = row_area(view, body, i / columns - (int)scroll->top);
        struct register_values values;
        cell.x += i % columns * (body.width / columns);
        cell.width = body.width / columns - (i % columns < columns - 1) * canvas->cell * 3 / 2;
        read_register_values(view, list[i], &values);
        highlight_row(view, inset(cell, 0, scaled(canvas, 1)), COLOR_DIM, 0.06);
        draw_register_name(view, cut_left(&cell, NAME_CELLS * canvas->cell), list[i]);
        draw_value(view, cell, values.location, values.format, values.bits[0],
                   (struct marks){false, values.changed, is_selected_register(view, list[i])});
    }
}

static void move(struct view *view, int rows) {
    gcnsim_register list[MAX_SCALARS];
    int count = list_scalars(view, list), index = index_of_selection(view, list, count);
    if (count)
        select_location(view,
                        (struct location){.reg = list[index < 0 ? 0 : clamp_int(index + rows, 0, count - 1)],
                                          .lane = GCNSIM_EVERY_LANE});
}

const struct panel scalars_panel = {"Scalars", draw, move, NULL, NULL};
