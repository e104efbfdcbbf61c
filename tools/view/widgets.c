#include "view/widgets.h"

#include "debug/model/packed.h"
#include "view/viewport.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

bool add_hit_area(struct view *view, struct rect area, struct action action) {
    if (area.width > 0)
        LIST_PUSH(view->hit_areas, ((struct hit_area){area, action}));
    return contains(area, view->mouse_x, view->mouse_y);
}

void set_tooltip(struct view *view, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view->tooltip, sizeof view->tooltip, format, arguments);
    va_end(arguments);
}

bool draw_button(struct view *view, struct pen *pen, const char *text, bool is_on, struct action action) {
    struct canvas *canvas = &view->canvas;
    int padding = scaled(canvas, 5);
    struct rect area = {pen->x, pen->y, (int)strlen(text) * canvas->cell + 2 * padding, canvas->line};
    if (area.x + area.width > pen->right)
        return false;
    bool is_hovered = add_hit_area(view, area, action);
    fill_rounded(canvas, area, scaled(canvas, 4),
                 mix(COLOR_RAISED, COLOR_CURSOR, is_on * 0.25 + is_hovered * 0.12));
    struct pen inside = pen_in(canvas, inset(area, padding, 0));
    print_left(&inside, is_on || is_hovered ? COLOR_TEXT : COLOR_DIM, "%s", text);
    pen->x += area.width + scaled(canvas, 4);
    return is_hovered;
}

static void reveal(struct scroll *scroll, int64_t row) {
    int margin = min_int(3, (scroll->visible - 1) / 3);
    if (row < scroll->top - scroll->visible || row >= scroll->top + 2 * scroll->visible)
        scroll->top = row - scroll->visible / 2;
    else if (row < scroll->top + margin)
        scroll->top = row - margin;
    else if (row >= scroll->top + scroll->visible - margin)
        scroll->top = row - scroll->visible + margin + 1;
}

static void draw_scroll_bar(struct view *view, enum panel_id panel, struct rect body) {
    struct canvas *canvas = &view->canvas;
    const struct scroll *scroll = &view->scrolls[panel];
    struct rect track = {body.x + body.width, body.y, scaled(canvas, 10), scroll->visible * canvas->line};
    bool is_hovered = add_hit_area(view, track, (struct action){.kind = ACTION_SCROLL, .number = panel});
    int length =
        max_int((int)(track.height * (double)scroll->visible / (double)scroll->row_count), canvas->line / 2);
    double share = (double)scroll->top / (double)(scroll->row_count - scroll->visible);
    struct rect thumb = {track.x + scaled(canvas, 4), track.y + (int)((track.height - length) * share),
                         scaled(canvas, 3), length};
    fill_rounded(canvas, thumb, thumb.width, is_hovered ? COLOR_DIM : mix(COLOR_BORDER, COLOR_FAINT, 0.4));
}

const struct scroll *scroll_rows(struct view *view, enum panel_id panel, struct rect body, int64_t row_count,
                                 int64_t current) {
    struct scroll *scroll = &view->scrolls[panel];
    int room = max_int(body.height / view->canvas.line, 0);
    scroll->row_count = row_count;
    scroll->visible = row_count < room ? (int)row_count : room;
    if (scroll->must_reveal && current >= 0)
        reveal(scroll, current);
    scroll->must_reveal = false;
    if (scroll->top > row_count - scroll->visible)
        scroll->top = row_count - scroll->visible;
    if (scroll->top < 0)
        scroll->top = 0;
    if (room && row_count > room)
        draw_scroll_bar(view, panel, body);
    return scroll;
}

void highlight_row(struct view *view, struct rect row, uint32_t color, double strength) {
    struct canvas *canvas = &view->canvas;
    fill_rounded(canvas, inset(row, -scaled(canvas, 3), 0), scaled(canvas, 3),
                 mix(COLOR_PANEL, color, strength));
}

void draw_breakpoint_margin(struct view *view, struct rect area, bool is_set, struct action toggle) {
    struct canvas *canvas = &view->canvas;
    int size = scaled(canvas, 8);
    struct rect dot = {area.x, area.y + (area.height - size) / 2, size, size};
    bool is_hovered = add_hit_area(view, area, toggle);
    if (is_set || is_hovered)
        fill_rounded(canvas, dot, size, is_set ? COLOR_ERROR : mix(COLOR_PANEL, COLOR_ERROR, 0.4));
    if (is_hovered)
        set_tooltip(view, "Click to %s", is_set ? "delete the breakpoint." : "set a breakpoint.");
}

void draw_notice(struct view *view, struct rect body, const char *text) {
    struct pen pen = pen_in(&view->canvas, row_area(view, body, 0));
    if (body.height >= view->canvas.line)
        print_left(&pen, COLOR_FAINT, "%s", text);
}

void draw_swatch(struct pen *pen, const uint8_t color[PIXEL_SIZE]) {
    int side = pen->canvas->line - scaled(pen->canvas, 4);
    if (pen->right - pen->x < side)
        return;
    struct rect area = {pen->x, pen->y + scaled(pen->canvas, 2), side, side};
    fill(pen->canvas, area, screen_color(color));
    outline(pen->canvas, area, COLOR_FAINT);
    pen->x += side;
}

void draw_expectation(struct view *view, struct pen *pen, struct location location, uint64_t bits) {
    const struct wrong_value *wrong = wrong_value_in(view->debugger, &location, bits);
    if (wrong)
        print_left(pen, COLOR_ERROR, "  expected %s", wrong->expected);
}

// Such as " (pixel 3,4)", for a lane of a shader's vector register; otherwise empty.
static const char *describe_owner(const struct view *view, struct location location,
                                  char text[2 * LANE_TEXT_SIZE]) {
    char item[LANE_TEXT_SIZE] = "";
    if (!location.is_memory && gcnsim_has_lanes(location.reg) && location.lane != GCNSIM_EVERY_LANE)
        name_item(shown_stage(view), item_of(&view->cursor->wave, location.lane), item);
    snprintf(text, 2 * LANE_TEXT_SIZE, "%s%s%s", *item ? " (" : "", item, *item ? ")" : "");
    return text;
}

void add_value_hit_area(struct view *view, struct rect area, struct location location, uint64_t bits) {
    if (!add_hit_area(view, area, (struct action){.kind = ACTION_SELECT, .location = location}))
        return;
    char name[LOCATION_TEXT_SIZE], texts[3][FORMATTED_SIZE];
    const enum value_format formats[] = {FORMAT_HEX, FORMAT_I32, FORMAT_F32};
    name_location(view->cursor->run, &location, name);
    for (size_t i = 0; i < 3; i++)
        format_bits(location_size(&location) > sizeof(uint32_t) ? widen_format(formats[i]) : formats[i], bits,
                    texts[i]);
    char owner[2 * LANE_TEXT_SIZE];
    const struct wrong_value *wrong = wrong_value_in(view->debugger, &location, bits);
    bool is_packed = !location.is_memory && packed_format_of(view->debugger, location.reg) == FORMAT_F16_PAIR;
    if (is_packed)
        format_bits(FORMAT_F16_PAIR, bits, texts[2]);
    set_tooltip(view, "%s%s = %s, integer %s, %s %s%s%s. Click to select, and again to go to its writer.",
                name, describe_owner(view, location, owner), texts[0], texts[1], is_packed ? "f16" : "float",
                texts[2], wrong ? "; the test expects " : "", wrong ? wrong->expected : "");
}

void draw_value(struct view *view, struct rect cell, struct location location, enum value_format format,
                uint64_t bits, struct marks marks) {
    struct canvas *canvas = &view->canvas;
    char text[FORMATTED_SIZE];
    struct pen pen = pen_in(canvas, cell);
    pen.right -= scaled(canvas, 2);
    // The gap between two cells must be wider than that between the halves of one.
    int gap = packed_count(format) == 2 && cells_left(&pen) > 10 ? 2 : 0;
    format_bits_briefly(format, bits, (size_t)max_int(cells_left(&pen) - gap, 0), text);
    add_value_hit_area(view, cell, location, bits);
    struct rect plate = {cell.x + scaled(canvas, 1), cell.y, cell.width - scaled(canvas, 1), cell.height};
    if (marks.is_selected)
        fill_rounded(canvas, plate, scaled(canvas, 3), mix(COLOR_PANEL, COLOR_SELECTED, 0.34));
    else if (contains(cell, view->mouse_x, view->mouse_y))
        fill_rounded(canvas, plate, scaled(canvas, 3), COLOR_BORDER);
    bool is_wrong = wrong_value_in(view->debugger, &location, bits) != NULL;
    if (is_wrong)
        outline(canvas, plate, mix(COLOR_PANEL, COLOR_ERROR, 0.6));
    uint32_t color = is_wrong || strstr(text, "nan") ? COLOR_ERROR
                     : marks.is_changed              ? COLOR_CHANGED
                                                     : COLOR_TEXT;
    print_right(&pen, marks.is_off ? (marks.is_selected ? COLOR_DIM : COLOR_FAINT) : color, "%s", text);
}

enum value_format format_for(const struct view *view, const uint32_t *dwords, uint64_t lanes) {
    int votes[FORMAT_COUNT] = {0};
    if (view->format != FORMAT_COUNT)
        return view->format;
    for (; lanes; lanes &= lanes - 1) {
        uint32_t bits = dwords[__builtin_ctzll(lanes)];
        votes[guess_format(bits)] += bits != 0;
    }
    // A clear majority is enough, since a few outliers among floats are what the user is looking for. A bare
    // majority is not, since random bits often look like floats.
    if (votes[FORMAT_F32] > 3 * (votes[FORMAT_HEX] + votes[FORMAT_I32]))
        return FORMAT_F32;
    return votes[FORMAT_F32] || votes[FORMAT_HEX] ? FORMAT_HEX : FORMAT_I32;
}

uint64_t lanes_changed_by(const gcnsim_trace_step *step, gcnsim_register reg) {
    uint64_t lanes = 0;
    for (size_t i = 0; step && i < step->change_count; i++)
        if (registers_overlap(step->changes[i].reg, reg))
            lanes |= changed_lanes(&step->changes[i]);
    return lanes;
}

void read_register_values(const struct view *view, gcnsim_register reg, struct register_values *values) {
    const struct cursor *cursor = view->cursor;
    const uint32_t *dwords = gcnsim_trace_register(cursor->state, reg);
    size_t lanes = gcnsim_has_lanes(reg) ? GCNSIM_LANES : 1;
    // Lanes that are off often hold leftovers of another type.
    values->format = format_for(view, dwords,
                                !gcnsim_has_lanes(reg) ? 1
                                : cursor->exec         ? cursor->exec
                                                       : UINT64_MAX);
    enum value_format packed =
        view->format == FORMAT_COUNT ? packed_format_of(view->debugger, reg) : FORMAT_COUNT;
    values->format = packed == FORMAT_COUNT ? values->format : packed;
    reg.count = (uint16_t)(format_size(values->format) / sizeof *dwords);
    if (!gcnsim_name_register(cursor->run->target, reg).text[0]) {
        reg.count = 1;
        values->format = FORMAT_HEX;
    }
    values->location = (struct location){.reg = reg, .lane = GCNSIM_EVERY_LANE};
    values->changed = lanes_changed_by(cursor->previous, reg);
    for (size_t lane = 0; lane < lanes; lane++)
        values->bits[lane] = dwords[lane] | (reg.count > 1 ? (uint64_t)dwords[lanes + lane] << 32 : 0);
}

bool overlaps_any(gcnsim_register reg, const gcnsim_register *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (registers_overlap(reg, list[i]))
            return true;
    return false;
}

bool is_selected_register(const struct view *view, gcnsim_register reg) {
    return !view->selection.is_memory && registers_overlap(view->selection.reg, reg);
}

void draw_register_name(struct view *view, struct rect area, gcnsim_register reg) {
    const gcnsim_trace_step *next = view->cursor->next;
    gcnsim_register_name name = gcnsim_name_register(view->cursor->run->target, reg);
    bool is_read = next && overlaps_any(reg, next->reads, next->read_count);
    bool is_written = next && overlaps_any(reg, next->writes, next->write_count);
    struct pen pen = pen_in(&view->canvas, area);
    uint32_t color = is_selected_register(view, reg) ? COLOR_SELECTED | BOLD
                     : is_read || is_written         ? COLOR_CURSOR
                                                     : COLOR_DIM;
    struct rect text = print_left(&pen, color, "%s", name.text);
    if (is_written)
        fill(&view->canvas, cut_bottom(&text, scaled(&view->canvas, 1)), COLOR_CURSOR);
    struct location location = {.reg = reg, .lane = GCNSIM_EVERY_LANE};
    if (add_hit_area(view, area, (struct action){.kind = ACTION_SELECT, .location = location}))
        set_tooltip(view, "%s%s%s. Click to select.", name.text,
                    is_read ? ", which the next instruction reads" : "",
                    !is_written ? ""
                    : is_read   ? " and writes"
                                : ", which the next instruction writes");
}

const char *count_text(uint64_t count, size_t width, char text[COUNT_TEXT_SIZE]) {
    char digits[COUNT_TEXT_SIZE], *end = text;
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    *end = '\0';
    if (strlen(text) > width && length > 3) {
        int whole = (length - 1) % 3 + 1;
        snprintf(text, COUNT_TEXT_SIZE, "%.*s%s%.*s%c", whole, digits, whole < 3 ? "." : "", whole < 3,
                 digits + whole, "kMGTPE"[(length - 4) / 3]);
    }
    return text;
}
