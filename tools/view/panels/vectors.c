// The register-by-lane grid: a row for each vector register, and a cell for each lane, shaded by its value.
#include "view/widgets.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NAME_CELLS = 5, VALUE_CELLS = 12, LANES_PER_GROUP = 8, GROUPS = GCNSIM_LANES / LANES_PER_GROUP };

struct grid {
    int left, pitch, gap; // of the cells; a gap follows each group of lanes
    int value_left;
};

static int vgpr_count(const gcnsim_trace_run *run) {
    return clamp_int((int)run->vgpr_count, 1, GCNSIM_TRACE_VECTORS);
}

static int row_count(const gcnsim_trace_run *run) {
    return vgpr_count(run) + clamp_int((int)run->agpr_count, 0, GCNSIM_TRACE_VECTORS);
}

static gcnsim_register register_in_row(const gcnsim_trace_run *run, int row) {
    if (row < vgpr_count(run))
        return (gcnsim_register){GCNSIM_FILE_VECTOR, (uint16_t)row, 1};
    return (gcnsim_register){GCNSIM_FILE_ACCUMULATOR, (uint16_t)(row - vgpr_count(run)), 1};
}

static int row_of(const gcnsim_trace_run *run, gcnsim_register reg) {
    return reg.first + (reg.file == GCNSIM_FILE_ACCUMULATOR ? vgpr_count(run) : 0);
}

static struct rect lane_area(const struct grid *grid, struct rect row, unsigned lane) {
    return (struct rect){grid->left + (int)lane * grid->pitch + (int)lane / LANES_PER_GROUP * grid->gap,
                         row.y, grid->pitch, row.height};
}

static struct rect shaded_part(const struct canvas *canvas, struct rect area) {
    area.width -= area.width > 3 ? scaled(canvas, 1) : 0;
    return inset(area, 0, scaled(canvas, 2));
}

static double number_of(enum value_format format, uint64_t bits) {
    float single;
    double wide;
    memcpy(&single, &bits, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    switch (format) {
    case FORMAT_F32: return single;
    case FORMAT_F64: return wide;
    case FORMAT_I32: return (int32_t)bits;
    case FORMAT_I64: return (double)(int64_t)bits;
    default: return (double)bits;
    }
}

// Shades the active lanes from dark for the lowest value to light for the highest, so that an outlier stands
// out.
static void shade_lanes(const struct register_values *values, uint64_t exec, uint32_t colors[GCNSIM_LANES]) {
    double least = INFINITY, most = -INFINITY;
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        double number = number_of(values->format, values->bits[lane]);
        if (isfinite(number) && (exec >> lane & 1 || !exec)) {
            least = fmin(least, number);
            most = fmax(most, number);
        }
    }
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        double number = number_of(values->format, values->bits[lane]);
        double share = most > least ? (number - least) / (most - least) : 0.25;
        bool is_changed = values->changed >> lane & 1;
        uint32_t color = is_changed ? mix(mix(COLOR_PANEL, COLOR_CHANGED, 0.35), COLOR_CHANGED, share)
                         : values->bits[lane] ? mix(COLOR_LOW, COLOR_HIGH, share * 0.8)
                                              : COLOR_RAISED;
        color = isnan(number) ? COLOR_ERROR : color;
        colors[lane] = exec >> lane & 1 || is_changed ? color : mix(COLOR_PANEL, color, 0.22);
    }
}

static void draw_register(struct view *view, const struct grid *grid, struct rect row, gcnsim_register reg) {
    struct canvas *canvas = &view->canvas;
    const struct cursor *cursor = view->cursor;
    struct register_values values;
    uint32_t colors[GCNSIM_LANES];
    read_register_values(view, reg, &values);
    shade_lanes(&values, cursor->exec, colors);
    bool is_selected = is_selected_register(view, reg);
    if (is_selected)
        highlight_row(view, row, COLOR_SELECTED, 0.14);
    draw_register_name(view, (struct rect){row.x, row.y, NAME_CELLS * canvas->cell, row.height}, reg);
    struct location location = values.location;
    for (location.lane = 0; location.lane < GCNSIM_LANES; location.lane++) {
        struct rect area = lane_area(grid, row, location.lane);
        fill(canvas, shaded_part(canvas, area), colors[location.lane]);
        add_value_hit_area(view, area, location, values.bits[location.lane]);
    }
    location.lane = cursor->lane;
    draw_value(
        view, (struct rect){grid->value_left, row.y, row.x + row.width - grid->value_left, row.height},
        location, values.format, values.bits[location.lane],
        (struct marks){!(cursor->exec >> location.lane & 1), values.changed >> location.lane & 1, false});
}

static void draw_exec(struct view *view, const struct grid *grid, struct rect row) {
    struct canvas *canvas = &view->canvas;
    const struct cursor *cursor = view->cursor;
    uint64_t changed = cursor->previous ? cursor->previous->exec ^ cursor->exec : 0;
    struct pen pen = pen_in(canvas, row);
    print_left(&pen, COLOR_ACTIVE, "exec");
    print_right(&pen, changed ? COLOR_CHANGED : COLOR_ACTIVE, "%d on", __builtin_popcountll(cursor->exec));
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane++) {
        struct rect area = lane_area(grid, row, lane);
        bool is_on = cursor->exec >> lane & 1;
        uint32_t off_color = changed >> lane & 1 ? mix(COLOR_PANEL, COLOR_CHANGED, 0.3) : COLOR_RAISED;
        fill(canvas, inset(shaded_part(canvas, area), 0, scaled(canvas, 2)),
             is_on ? COLOR_ACTIVE : off_color);
        if (add_hit_area(view, area, (struct action){.kind = ACTION_SET_LANE, .number = lane}))
            set_tooltip(view, "Lane %u is %s. EXEC is 0x%016" PRIx64 ".", lane, is_on ? "on" : "off",
                        cursor->exec);
    }
}

// The lanes' numbers go in the title's row, where there is room for them.
static void draw_ruler(struct view *view, const struct grid *grid, struct pen *title) {
    print_right(title, COLOR_CURSOR, "lane %u", view->cursor->lane);
    for (unsigned lane = 0; lane < GCNSIM_LANES; lane += LANES_PER_GROUP) {
        int x = lane_area(grid, (struct rect){0}, lane).x;
        if (x >= title->x) {
            title->x = x;
            print_left(title, COLOR_FAINT, "%u", lane);
        }
    }
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    struct canvas *canvas = &view->canvas;
    const gcnsim_trace_run *run = view->cursor->run;
    int value_cells =
        view->format == FORMAT_COUNT || view->format < FORMAT_F16_PAIR ? VALUE_CELLS : VALUE_CELLS + 6;
    value_cells = max_int(value_cells, PACKED_CELLS * (int)packed_count(view->format));
    struct grid grid = {.left = body.x + NAME_CELLS * canvas->cell, .gap = scaled(canvas, 3)};
    int room = body.width - (NAME_CELLS + value_cells) * canvas->cell - GROUPS * grid.gap;
    grid.pitch = max_int(room / GCNSIM_LANES, 1);
    grid.value_left = grid.left + GCNSIM_LANES * grid.pitch + GROUPS * grid.gap;
    draw_ruler(view, &grid, title);
    if (body.height < canvas->line)
        return;
    struct rect column = lane_area(&grid, body, view->cursor->lane);
    draw_exec(view, &grid, cut_top(&body, canvas->line));
    const struct scroll *scroll =
        scroll_rows(view, PANEL_VECTORS, body, row_count(run), row_of(run, view->shown_vector));
    for (int i = 0; i < scroll->visible; i++)
        draw_register(view, &grid, row_area(view, body, i), register_in_row(run, (int)scroll->top + i));
    int edge = scaled(canvas, 1);
    outline(canvas,
            (struct rect){column.x - edge, column.y + edge, column.width + edge,
                          (scroll->visible + 1) * canvas->line - 2 * edge},
            COLOR_TEXT);
}

static void move(struct view *view, int rows) {
    const gcnsim_trace_run *run = view->cursor->run;
    int row = clamp_int(row_of(run, view->shown_vector) + rows, 0, row_count(run) - 1);
    select_location(view, (struct location){.reg = register_in_row(run, row), .lane = GCNSIM_EVERY_LANE});
}

const struct panel vectors_panel = {"Vectors", draw, move, NULL, NULL};
