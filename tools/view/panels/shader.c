// The cursor's lane as a shader sees it: its pixel and quad, its attributes and exports, and its descriptors.
#include "view/widgets.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { KIND_CELLS = 5, NAME_CELLS = 14, VALUE_CELLS = 12, DIGITS = 5, MOST_FRAGMENTS = 16 };

struct shader_row {
    enum { ROW_VECTOR, ROW_EXPECTED, ROW_DISCARD, ROW_QUAD, ROW_FRAGMENT, ROW_DESCRIPTOR } kind;
    size_t index; // of a vector or a descriptor, or a fragment's item
};

struct shader_rows {
    LIST(struct shader_row);
};

static bool has_wrong_channel(struct view *view, const struct io_vector *vector) {
    for (unsigned i = 0; vector->is_output && i < vector->count; i++)
        if (wrong_export(view->debugger, vector->target, i))
            return true;
    return false;
}

// A pixel's fragments are listed only if it has another than the cursor's.
static void add_fragments(const struct view *view, struct pixel pixel, struct shader_rows *rows) {
    const gcnsim_trace_stage *stage = shown_stage(view);
    size_t first = rows->count, visible = visible_fragment(stage, pixel);
    for (size_t item = 0; (item = next_fragment(stage, pixel, item)) != NO_ITEM; item++)
        if (rows->count - first < MOST_FRAGMENTS || item == visible)
            LIST_PUSH(*rows, ((struct shader_row){ROW_FRAGMENT, item}));
    if (rows->count == first + 1 && visible == item_of(&view->cursor->wave, view->cursor->lane))
        rows->count--;
}

// The caller frees the items.
static struct shader_rows list_rows(struct view *view) {
    const struct lane_io *io = debugger_lane_io(view->debugger);
    struct shader_rows rows = {0};
    struct pixel pixel;
    for (size_t i = 0; i < io->vectors.count; i++) {
        LIST_PUSH(rows, ((struct shader_row){ROW_VECTOR, i}));
        if (has_wrong_channel(view, &io->vectors.items[i]))
            LIST_PUSH(rows, ((struct shader_row){ROW_EXPECTED, i}));
    }
    if (io->is_discarded)
        LIST_PUSH(rows, ((struct shader_row){ROW_DISCARD, 0}));
    if (find_cursor_pixel(view, &pixel)) {
        LIST_PUSH(rows, ((struct shader_row){ROW_QUAD, 0}));
        add_fragments(view, pixel, &rows);
    }
    for (size_t i = 0; i < io->descriptors.count; i++)
        LIST_PUSH(rows, ((struct shader_row){ROW_DESCRIPTOR, i}));
    return rows;
}

static int count_shader_rows(struct view *view) {
    struct shader_rows rows = list_rows(view);
    free(rows.items);
    return (int)rows.count;
}

// Prints the two columns at the left, and leaves the pen after them.
static void draw_label(struct pen *pen, const char *kind, uint32_t color, const char *name) {
    int cell = pen->canvas->cell;
    struct pen column = {pen->canvas, pen->x, pen->y,
                         min_int(pen->x + (KIND_CELLS + NAME_CELLS - 1) * cell, pen->right)};
    print_left(&column, COLOR_FAINT, "%-*s", KIND_CELLS, kind);
    print_left(&column, color, "%s", name);
    skip_cells(pen, KIND_CELLS + NAME_CELLS);
}

static struct rect next_cell(struct pen *pen, int cells) {
    struct rect cell = {pen->x, pen->y, max_int(min_int(cells * pen->canvas->cell, pen->right - pen->x), 0),
                        pen->canvas->line};
    pen->x += cell.width;
    return cell;
}

static struct action jump_to(const struct view *view, uint64_t step, gcnsim_register reg) {
    return (struct action){
        .kind = ACTION_VALUE, .number = step, .location = {.reg = reg, .lane = view->cursor->lane}};
}

static void draw_channel(struct view *view, struct rect cell, const struct io_vector *vector,
                         unsigned channel) {
    const struct io_value *value = &vector->channels[channel];
    struct pen pen = pen_in(&view->canvas, inset(cell, scaled(&view->canvas, 2), 0));
    char text[FORMATTED_SIZE];
    bool is_hovered = value->step && add_hit_area(view, cell, jump_to(view, value->step, value->reg));
    bool is_selected = value->step == view->cursor->position.step && is_selected_register(view, value->reg);
    if (is_hovered || is_selected)
        fill_rounded(&view->canvas, cell, scaled(&view->canvas, 3),
                     is_selected ? mix(COLOR_PANEL, COLOR_SELECTED, 0.34) : COLOR_BORDER);
    if (is_hovered)
        set_tooltip(view, "%s = %s is in %s at step %" PRIu64 ". Click to go there.", value->name,
                    format_io_value(value, 0, text),
                    gcnsim_name_register(view->cursor->run->target, value->reg).text, value->step);
    bool is_wrong =
        isnan(value->value) || (vector->is_output && wrong_export(view->debugger, vector->target, channel));
    bool is_later = !value->step || value->step > view->cursor->position.step;
    print_right(&pen,
                is_wrong   ? COLOR_ERROR
                : is_later ? COLOR_FAINT
                           : COLOR_TEXT,
                "%s", format_io_value(value, DIGITS, text));
}

static void draw_vector(struct view *view, struct pen *pen, const struct io_vector *vector) {
    draw_label(pen, vector->is_output ? "out" : "in", COLOR_ACTIVE, vector->name);
    if (strcmp(vector->name, vector->slot) != 0 && cells_left(pen) > VECTOR_SIZE * VALUE_CELLS + 12)
        print_right(pen, COLOR_FAINT, "%s", vector->slot);
    for (unsigned channel = 0; channel < VECTOR_SIZE; channel++) {
        struct rect cell = next_cell(pen, VALUE_CELLS);
        if (channel < vector->count)
            draw_channel(view, cell, vector, channel);
    }
    skip_cells(pen, 1);
    if (vector->has_color)
        draw_swatch(pen, vector->color);
}

static void draw_expected(struct view *view, struct pen *pen, const struct io_vector *vector) {
    draw_label(pen, "", COLOR_SOURCE, "expected");
    for (unsigned channel = 0; channel < vector->count; channel++) {
        const struct wrong_value *wrong = wrong_export(view->debugger, vector->target, channel);
        struct pen cell =
            pen_in(&view->canvas, inset(next_cell(pen, VALUE_CELLS), scaled(&view->canvas, 2), 0));
        if (wrong)
            print_right(&cell, COLOR_SOURCE, "%s", wrong->expected);
    }
}

static void draw_quad(struct view *view, struct pen *pen) {
    const gcnsim_trace_stage *stage = shown_stage(view);
    const struct cursor *cursor = view->cursor;
    uint32_t first = cursor->lane - cursor->lane % QUAD_LANES;
    char text[LANE_TEXT_SIZE];
    snprintf(text, sizeof text, "lanes %u-%u", first, first + QUAD_LANES - 1);
    draw_label(pen, "quad", COLOR_DIM, text);
    for (uint32_t lane = first; lane < first + QUAD_LANES; lane++) {
        size_t item = item_of(&cursor->wave, lane);
        struct pixel pixel = {0};
        find_pixel_of(stage, item, &pixel);
        snprintf(text, sizeof text, "%u,%u%s", pixel.x, pixel.y,
                 is_helper(stage, item)      ? " helper"
                 : is_discarded(stage, item) ? " discarded"
                                             : "");
        draw_button(view, pen, text, lane == cursor->lane,
                    (struct action){.kind = ACTION_SET_LANE, .number = lane});
    }
}

static void draw_fragment(struct view *view, struct pen *pen, size_t item) {
    const gcnsim_trace_stage *stage = shown_stage(view);
    const gcnsim_trace_colors *parts;
    gcnsim_error ignored;
    struct pixel pixel = {0};
    char name[LANE_TEXT_SIZE];
    bool is_own = item == item_of(&view->cursor->wave, view->cursor->lane);
    snprintf(name, sizeof name, "primitive %u", stage->quads[item / QUAD_LANES].primitive);
    draw_label(pen, "frag", is_own ? COLOR_CURSOR : COLOR_DIM, name);
    gcnsim_trace_read_colors(debugger_trace(view->debugger), view->cursor->wave.run, view->picture.target,
                             &parts, &ignored);
    const gcnsim_trace_colors *part = parts ? &parts[item / GCNSIM_LANES] : NULL;
    if (part && part->painted >> item % GCNSIM_LANES & 1) {
        const uint8_t *color = part->colors[item % GCNSIM_LANES];
        draw_swatch(pen, color);
        print_left(pen, COLOR_TEXT, " %u,%u,%u,%u  ", color[0], color[1], color[2], color[3]);
    }
    find_pixel_of(stage, item, &pixel);
    print_left(pen, COLOR_DIM,
               is_discarded(stage, item)                ? "discarded"
               : item == visible_fragment(stage, pixel) ? "visible"
                                                        : "drawn over");
}

static void draw_descriptor(struct view *view, struct pen *pen, const struct used_descriptor *descriptor) {
    draw_label(pen, "", COLOR_DIM, descriptor_kind_name(descriptor->kind));
    print_right(pen, COLOR_FAINT, " %s",
                gcnsim_name_register(view->cursor->run->target, descriptor->reg).text);
    if (*descriptor->name)
        print_left(pen, COLOR_ACTIVE, "%s  ", descriptor->name);
    print_left(pen, COLOR_TEXT, "%s", descriptor->info.text);
}

static struct action action_of_row(struct view *view, struct shader_row row) {
    const struct lane_io *io = debugger_lane_io(view->debugger);
    if (row.kind == ROW_VECTOR || row.kind == ROW_EXPECTED) {
        const struct io_value *value = first_channel(&io->vectors.items[row.index]);
        return jump_to(view, value->step, value->reg);
    }
    if (row.kind == ROW_DISCARD)
        return jump_to(view, io->valid_step, exec_register());
    if (row.kind == ROW_FRAGMENT)
        return (struct action){.kind = ACTION_FRAGMENT, .number = row.index};
    if (row.kind == ROW_QUAD)
        return (struct action){.kind = ACTION_NONE};
    const struct used_descriptor *descriptor = &io->descriptors.items[row.index];
    return descriptor->kind == GCNSIM_DESCRIBES_IMAGE
               ? (struct action){.kind = ACTION_SHOW_TEXTURE, .number = row.index}
               : jump_to(view, descriptor->step, descriptor->reg);
}

static void draw_row(struct view *view, struct rect area, struct shader_row row, bool is_picked) {
    const struct lane_io *io = debugger_lane_io(view->debugger);
    struct pen pen = pen_in(&view->canvas, area);
    bool is_hovered = add_hit_area(view, area, action_of_row(view, row));
    if (is_picked || is_hovered)
        highlight_row(view, area, COLOR_DIM, is_picked ? 0.16 : 0.08);
    switch (row.kind) {
    case ROW_VECTOR: draw_vector(view, &pen, &io->vectors.items[row.index]); break;
    case ROW_EXPECTED: draw_expected(view, &pen, &io->vectors.items[row.index]); break;
    case ROW_QUAD: draw_quad(view, &pen); break;
    case ROW_FRAGMENT: draw_fragment(view, &pen, row.index); break;
    case ROW_DISCARD:
        draw_label(&pen, "out", COLOR_WARNING, "discarded");
        print_left(&pen, COLOR_DIM, "the lane is off at the export of step %" PRIu64, io->valid_step);
        break;
    case ROW_DESCRIPTOR:
        draw_descriptor(view, &pen, &io->descriptors.items[row.index]);
        if (is_hovered)
            set_tooltip(view, "%s", io->descriptors.items[row.index].info.text);
        break;
    }
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    size_t item = item_of(&view->cursor->wave, view->cursor->lane);
    char text[LANE_TEXT_SIZE];
    if (*name_item(shown_stage(view), item, text))
        print_left(title, COLOR_CURSOR | BOLD, "%s  ", text);
    else
        print_left(title, COLOR_CURSOR | BOLD, "lane %u", view->cursor->lane);
    print_left(title, COLOR_DIM, "%s", describe_fragment(shown_stage(view), item, text));
    struct shader_rows rows = list_rows(view);
    view->picked_shader_row = clamp_int(view->picked_shader_row, 0, (int)rows.count - 1);
    const struct scroll *scroll = scroll_rows(view, PANEL_SHADER, body, (int64_t)rows.count,
                                              view->focus == PANEL_SHADER ? view->picked_shader_row : -1);
    for (int i = 0; rows.items && i < scroll->visible; i++)
        draw_row(view, row_area(view, body, i), rows.items[scroll->top + i],
                 view->focus == PANEL_SHADER && scroll->top + i == view->picked_shader_row);
    if (!rows.count)
        draw_notice(view, body, "This lane has no attributes, descriptors or exports.");
    free(rows.items);
}

static void move(struct view *view, int rows) {
    view->picked_shader_row = clamp_int(view->picked_shader_row + rows, 0, count_shader_rows(view) - 1);
    view->scrolls[PANEL_SHADER].must_reveal = true;
}

static void enter(struct view *view) {
    struct shader_rows rows = list_rows(view);
    if (rows.items && (size_t)view->picked_shader_row < rows.count)
        perform_action(view, action_of_row(view, rows.items[view->picked_shader_row]));
    free(rows.items);
}

const struct panel shader_panel = {"Shader", draw, move, enter, NULL};
