// One vector register or the selected expression, with the value of every lane written out.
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
    draw_expectation(view, title, location, values->bits[location.lane]);
    format_bits(location.reg.count > 1 ? FORMAT_HEX64 : FORMAT_HEX, values->bits[location.lane], text);
    if (values->format != FORMAT_HEX && values->format != FORMAT_HEX64 &&
        cells_left(title) > (int)strlen(text) + 2)
        print_left(title, COLOR_FAINT, "  %s", text);
}

// A line parts the quads of a pixel shader, and a letter marks a helper lane or a discarded one.
static struct rect mark_pixel(struct view *view, struct rect cell, uint32_t lane) {
    const gcnsim_trace_stage *stage = shown_stage(view);
    size_t item = item_of(&view->cursor->wave, lane);
    struct pixel pixel;
    if (!find_pixel_of(stage, item, &pixel))
        return cell;
    if (lane % QUAD_LANES == 0)
        fill(&view->canvas, (struct rect){cell.x, cell.y, scaled(&view->canvas, 1), cell.height},
             COLOR_BORDER);
    if (is_helper(stage, item) || is_discarded(stage, item)) {
        cut_left(&cell, scaled(&view->canvas, 2));
        struct pen pen = pen_in(&view->canvas, cut_left(&cell, view->canvas.cell));
        print_left(&pen, COLOR_WARNING, is_helper(stage, item) ? "h" : "d");
    }
    return cell;
}

// Draws the stripe and the number of a row, and returns the rest of it.
static struct rect start_row(struct view *view, struct rect body, int index, uint32_t first_lane,
                             int columns) {
    struct rect row = row_area(view, body, index);
    if (first_lane / (uint32_t)columns % 2 == 0)
        highlight_row(view, row, COLOR_DIM, 0.05);
    struct pen label = pen_in(&view->canvas, cut_left(&row, LABEL_CELLS * view->canvas.cell));
    print_left(&label, view->cursor->lane - first_lane < (uint32_t)columns ? COLOR_CURSOR : COLOR_FAINT,
               "%2u", first_lane);
    return row;
}

void forget_lane_texts(struct view *view) {
    while (view->lane_texts.count)
        free_answer(&view->lane_texts.answers[--view->lane_texts.count]);
    view->lane_texts.is_stale = true;
}

static bool load_lane_texts(struct view *view) {
    enum { MOST_SCALARS = 4 };
    struct lane_texts *texts = &view->lane_texts;
    gcnsim_error error;
    if (!texts->is_stale || !has_expression(view))
        return false;
    forget_lane_texts(view);
    while (texts->count < GCNSIM_LANES &&
           !ask_selection(view, (uint32_t)texts->count, MOST_SCALARS, &texts->answers[texts->count], &error))
        texts->count++;
    if (texts->count < GCNSIM_LANES)
        forget_lane_texts(view);
    texts->is_stale = false;
    return true;
}

// A value that is not available is a dash, and the tooltip says why.
static const char *lane_text(const struct answer *answer) {
    return answer->earlier ? answer->earlier : answer->value.absence ? "-" : answer->value.text;
}

// A float drops digits to fit its cell.
static const char *fit_text(const char *text, int cells, char shorter[FORMATTED_SIZE]) {
    char *end;
    double number = strtod(text, &end);
    if (*end || !strchr(text, '.') || (int)strlen(text) <= cells)
        return text;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    format_bits_briefly(FORMAT_F64, bits, (size_t)max_int(cells, 0), shorter);
    return shorter;
}

static void draw_lane_text(struct view *view, struct rect cell, uint32_t lane) {
    struct canvas *canvas = &view->canvas;
    const struct answer *answer = &view->lane_texts.answers[lane];
    char shorter[FORMATTED_SIZE];
    struct pen pen = pen_in(canvas, inset(cell, scaled(canvas, 2), 0));
    const char *text = fit_text(lane_text(answer), max_int(cells_left(&pen) - 1, NARROWEST), shorter);
    bool is_hovered = add_hit_area(view, cell, (struct action){.kind = ACTION_SET_LANE, .number = lane});
    if (lane == view->cursor->lane || is_hovered)
        fill_rounded(canvas, inset(cell, scaled(canvas, 1), 0), scaled(canvas, 3),
                     lane == view->cursor->lane ? mix(COLOR_PANEL, COLOR_SELECTED, 0.34) : COLOR_BORDER);
    bool is_faint = answer->value.absence || !(view->cursor->exec >> lane & 1);
    uint32_t color = !strcmp(text + (*text == '-'), "nan") ? COLOR_ERROR
                     : !is_faint                           ? COLOR_TEXT
                     : lane == view->cursor->lane          ? COLOR_DIM
                                                           : COLOR_FAINT;
    skip_cells(&pen, max_int(cells_left(&pen) - (int)strlen(text), 0));
    print_left(&pen, color, "%s", text);
    if (!is_hovered)
        return;
    char *remark = describe_remark(answer, view->expression.text);
    set_tooltip(view, "In lane %u, %s = %s%s. Click to choose the lane.", lane, view->expression.text,
                answer->value.text, remark);
    free(remark);
}

static void draw_expression(struct view *view, struct pen *title, struct rect body) {
    enum { WIDEST = 40 };
    const struct lane_texts *texts = &view->lane_texts;
    int width = body.width - LABEL_CELLS * view->canvas.cell, columns = DEFAULT_COLUMNS, widest = 0;
    print_left(title, COLOR_SELECTED | BOLD, "%s", view->expression.text);
    if (!texts->count) {
        draw_notice(view, body, texts->is_stale ? "" : "It is not in scope here.");
        return;
    }
    const struct answer *own = &texts->answers[view->cursor->lane];
    print_left(title, COLOR_DIM, "  %s%s", own->type.text, own->earlier ? ", as last known" : "");
    for (uint32_t lane = 0; lane < GCNSIM_LANES; lane++)
        widest = clamp_int(
            (int)strlen(fit_text(lane_text(&texts->answers[lane]), NARROWEST, (char[FORMATTED_SIZE]){0})),
            widest, WIDEST);
    while (columns > 1 && width / columns < widest * view->canvas.cell + scaled(&view->canvas, 4))
        columns /= 2;
    const struct scroll *scroll =
        scroll_rows(view, PANEL_LANES, body, GCNSIM_LANES / columns, view->cursor->lane / columns);
    for (int i = 0; i < scroll->visible; i++) {
        uint32_t lane = (uint32_t)((scroll->top + i) * columns);
        struct rect row = start_row(view, body, i, lane, columns);
        for (int column = 0; column < columns; column++)
            draw_lane_text(view, cut_left(&row, width / columns), lane++);
    }
}

static void draw_register(struct view *view, struct pen *title, struct rect body) {
    struct canvas *canvas = &view->canvas;
    const struct cursor *cursor = view->cursor;
    struct register_values values;
    read_register_values(view, view->shown_vector, &values);
    draw_title(view, title, &values);
    int width = body.width - LABEL_CELLS * canvas->cell, columns = column_count(canvas, width, &values);
    const struct scroll *scroll =
        scroll_rows(view, PANEL_LANES, body, GCNSIM_LANES / columns, cursor->lane / columns);
    for (int i = 0; i < scroll->visible; i++) {
        struct location location = values.location;
        location.lane = (uint32_t)((scroll->top + i) * columns);
        struct rect row = start_row(view, body, i, location.lane, columns);
        for (int column = 0; column < columns; column++, location.lane++)
            draw_value(view, mark_pixel(view, cut_left(&row, width / columns), location.lane), location,
                       values.format, values.bits[location.lane],
                       (struct marks){!((cursor->exec | values.changed) >> location.lane & 1),
                                      values.changed >> location.lane & 1, location.lane == cursor->lane});
    }
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    (has_expression(view) ? draw_expression : draw_register)(view, title, body);
}

static void move(struct view *view, int rows) {
    int64_t row_count = view->scrolls[PANEL_LANES].row_count;
    int lane =
        (int)view->cursor->lane + rows * (row_count ? (int)(GCNSIM_LANES / row_count) : DEFAULT_COLUMNS);
    if (lane < 0 || lane >= GCNSIM_LANES)
        return;
    if (has_expression(view))
        move_cursor(view, (struct action){.kind = ACTION_SET_LANE, .number = (uint64_t)lane});
    else
        select_location(view, (struct location){.reg = view->shown_vector, .lane = (uint32_t)lane});
}

const struct panel lanes_panel = {"Lanes", draw, move, NULL, load_lane_texts};
