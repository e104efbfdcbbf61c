// Lays out the panels, and draws a frame.
#include "view/widgets.h"

#include <math.h>

const struct panel *const panels[PANEL_COUNT] = {
    [PANEL_LISTING] = &listing_panel,   [PANEL_WHY] = &why_panel,
    [PANEL_VECTORS] = &vectors_panel,   [PANEL_LANES] = &lanes_panel,
    [PANEL_SCALARS] = &scalars_panel,   [PANEL_MEMORY] = &memory_panel,
    [PANEL_FINDINGS] = &findings_panel, [PANEL_TIMELINE] = &timeline_panel,
    [PANEL_SOURCE] = &source_panel,     [PANEL_VARIABLES] = &variables_panel,
    [PANEL_PICTURE] = &picture_panel,   [PANEL_SHADER] = &shader_panel,
    [PANEL_TEST] = &test_panel,
};

// In points.
enum { GAP = 5, PADDING = 10, TITLE_HEIGHT = 22, FOOT = 4, BAR_HEIGHT = 22, HEADER_HEIGHT = 30 };
// In characters and rows: what it takes to show every panel at once.
enum { FULL_COLUMNS = 165, FULL_ROWS = 41, REGISTER_COLUMNS = 91, LANE_ROWS = 8 };

bool panel_applies(const struct view *view, enum panel_id id) {
    switch (id) {
    case PANEL_FINDINGS: return view->cursor->run->finding_count;
    case PANEL_SOURCE: return view->has_source;
    case PANEL_VARIABLES: return view->has_debug_info || view->frame.depth || view->frame_number;
    case PANEL_PICTURE: return view->has_images || shown_stage(view)->quad_count;
    case PANEL_SHADER: return view->has_shader_io || shown_stage(view)->quad_count;
    case PANEL_TEST: return has_failed(debugger_verdict(view->debugger));
    default: return true;
    }
}

// A kernel with variables keeps its layout even if it uses images.
static bool has_shader_layout(const struct view *view) {
    return panel_applies(view, PANEL_SHADER) && !(view->has_source && view->has_debug_info);
}

unsigned machine_panels(const struct view *view) {
    unsigned set = 1 << PANEL_VECTORS | 1 << PANEL_LANES | 1 << PANEL_SCALARS | 1 << PANEL_MEMORY;
    for (enum panel_id id = PANEL_PICTURE; id <= PANEL_SHADER && !has_shader_layout(view); id++)
        set |= (unsigned)panel_applies(view, id) << id;
    return set;
}

static int panel_height(const struct canvas *canvas, int rows) {
    return scaled(canvas, TITLE_HEIGHT) + scaled(canvas, FOOT) + scaled(canvas, GAP) + rows * canvas->line;
}

// The area includes the gap below the panel.
static void draw_panel(struct view *view, enum panel_id id, struct rect area) {
    struct canvas *canvas = &view->canvas;
    cut_bottom(&area, scaled(canvas, GAP));
    if (area.height < scaled(canvas, TITLE_HEIGHT))
        return;
    bool has_focus = view->focus == id;
    int radius = scaled(canvas, 6), edge = scaled(canvas, 1);
    view->scrolls[id].area = area;
    add_hit_area(view, area, (struct action){.kind = ACTION_FOCUS, .number = id});
    fill_rounded(canvas, area, radius, has_focus ? mix(COLOR_PANEL, COLOR_CURSOR, 0.38) : COLOR_RAISED);
    fill_rounded(canvas, inset(area, edge, edge), radius - edge, COLOR_PANEL);

    struct rect body = inset(area, scaled(canvas, PADDING), 0);
    struct pen title = pen_in(canvas, cut_top(&body, scaled(canvas, TITLE_HEIGHT)));
    cut_bottom(&body, scaled(canvas, FOOT));
    print_left(&title, COLOR_FAINT, "%c ", "1234567890mhd"[id]);
    print_left(&title, (has_focus ? COLOR_CURSOR : COLOR_TEXT) | BOLD, "%s", panels[id]->name);
    skip_cells(&title, 2);
    panels[id]->draw(view, &title, body);
}

// Draws EXEC beside the tabs, since the panels that show it may be hidden.
static void draw_small_exec(struct view *view, struct pen *pen) {
    struct canvas *canvas = &view->canvas;
    int pitch = min_int((pen->right - pen->x - 6 * canvas->cell) / GCNSIM_LANES, scaled(canvas, 4));
    if (pitch < 1)
        return;
    pen->right -= pitch * GCNSIM_LANES;
    for (int lane = 0; lane < GCNSIM_LANES; lane++) {
        struct rect cell = {pen->right + lane * pitch, pen->y, pitch - (pitch > 2), canvas->line};
        fill(canvas, inset(cell, 0, scaled(canvas, lane == (int)view->cursor->lane ? 1 : 4)),
             view->cursor->exec >> lane & 1 ? COLOR_ACTIVE : COLOR_BORDER);
    }
    print_right(pen, COLOR_ACTIVE, "exec ");
}

static void draw_tabs(struct view *view, struct rect *area, unsigned set, enum panel_id shown) {
    struct rect strip = cut_top(area, view->canvas.line);
    struct pen pen = pen_in(&view->canvas, strip);
    cut_top(area, scaled(&view->canvas, GAP));
    for (enum panel_id id = 0; id < PANEL_COUNT; id++)
        if (set >> id & 1 && (id <= PANEL_TIMELINE || id == shown || panel_applies(view, id)))
            draw_button(view, &pen, panels[id]->name, id == shown,
                        (struct action){.kind = ACTION_FOCUS, .number = id});
    draw_small_exec(view, &pen);
}

// Draws the timeline, the findings and the failures, and splits the rest into two columns.
static struct rect lay_out_edges(struct view *view, struct rect *area) {
    const struct canvas *canvas = &view->canvas;
    const gcnsim_trace_run *run = view->cursor->run;
    int rows = area->height / canvas->line;
    // The waves of a draw have nothing to do with each other, so one is enough.
    int wave_rows = shown_stage(view)->quad_count ? 1 : (int)min_u64(run->wave_count, rows / 9);
    draw_panel(view, PANEL_TIMELINE, cut_bottom(area, panel_height(canvas, wave_rows)));
    struct rect right = cut_right(area, max_int(REGISTER_COLUMNS * canvas->cell, area->width / 2));
    cut_right(area, scaled(canvas, GAP));
    rows = area->height / canvas->line;
    if (run->finding_count)
        draw_panel(view, PANEL_FINDINGS,
                   cut_bottom(area, panel_height(canvas, (int)min_u64(run->finding_count, rows / 12))));
    if (panel_applies(view, PANEL_TEST))
        draw_panel(view, PANEL_TEST,
                   cut_bottom(area, panel_height(canvas, clamp_int(count_test_rows(view), 1, rows / 8))));
    return right;
}

static void lay_out_for_assembly(struct view *view, struct rect area) {
    const struct canvas *canvas = &view->canvas;
    const gcnsim_trace_run *run = view->cursor->run;
    struct rect right = lay_out_edges(view, &area);
    draw_panel(view, PANEL_WHY, cut_bottom(&area, panel_height(canvas, right.height / canvas->line * 2 / 7)));
    draw_panel(view, PANEL_LISTING, area);

    // The vectors and the scalars take what they need, up to a share, and memory gets the rest.
    int spare = (right.height - panel_height(canvas, LANE_ROWS) - 3 * panel_height(canvas, 0)) / canvas->line;
    int scalar_rows = clamp_int(((int)run->sgpr_count + 3) / 4, 1, spare / 4);
    int vector_rows =
        clamp_int((int)(run->vgpr_count + run->agpr_count) + 1, 2, spare - scalar_rows - spare / 4);
    draw_panel(view, PANEL_VECTORS, cut_top(&right, panel_height(canvas, vector_rows)));
    draw_panel(view, PANEL_LANES, cut_top(&right, panel_height(canvas, LANE_ROWS)));
    draw_panel(view, PANEL_SCALARS, cut_top(&right, panel_height(canvas, scalar_rows)));
    draw_panel(view, PANEL_MEMORY, right);
}

static void draw_machine_panel(struct view *view, struct rect *column) {
    const struct canvas *canvas = &view->canvas;
    int rows = max_int(LANE_ROWS, column->height / canvas->line / 4);
    struct rect machine = cut_bottom(column, panel_height(canvas, rows + 1) + scaled(canvas, GAP));
    draw_tabs(view, &machine, machine_panels(view), view->machine_panel);
    draw_panel(view, view->machine_panel, machine);
}

// Source and variables take the room of the registers and memory, which share one place under tabs.
static void lay_out_for_source(struct view *view, struct rect area) {
    struct rect right = lay_out_edges(view, &area);
    draw_panel(view, PANEL_SOURCE, cut_top(&area, area.height * 3 / 5));
    draw_panel(view, PANEL_LISTING, area);

    draw_machine_panel(view, &right);
    if (view->has_debug_info)
        draw_panel(view, PANEL_VARIABLES, cut_top(&right, right.height * 5 / 9));
    draw_panel(view, PANEL_WHY, right);
}

// The picture and the lane's inputs and outputs take that room too.
static void lay_out_for_shader(struct view *view, struct rect area) {
    const struct canvas *canvas = &view->canvas;
    struct rect right = lay_out_edges(view, &area);
    int rows = right.height / canvas->line;
    draw_panel(view, PANEL_WHY, cut_bottom(&area, panel_height(canvas, rows / 3)));
    if (view->has_source)
        draw_panel(view, PANEL_SOURCE, cut_top(&area, area.height / 2));
    draw_panel(view, PANEL_LISTING, area);

    draw_machine_panel(view, &right);
    // The height does not follow the lane's rows, so that the picture stays put under the mouse.
    if (panel_applies(view, PANEL_PICTURE))
        draw_panel(view, PANEL_PICTURE, cut_top(&right, right.height - panel_height(canvas, rows * 2 / 9)));
    draw_panel(view, PANEL_SHADER, right);
}

// Whether the layout of a large window has no place for the panel.
static bool needs_whole_window(const struct view *view, enum panel_id id) {
    return id == PANEL_VARIABLES ? !view->has_source || !view->has_debug_info : !panel_applies(view, id);
}

static void lay_out(struct view *view, struct rect area) {
    const struct canvas *canvas = &view->canvas;
    bool is_small = canvas->width < FULL_COLUMNS * canvas->cell || canvas->height < FULL_ROWS * canvas->line;
    if (view->is_enlarged || (!is_small && needs_whole_window(view, view->focus))) {
        draw_tabs(view, &area, ~0U, view->focus);
        draw_panel(view, view->focus, area);
    } else if (is_small) {
        int lower = max_int(area.height * 2 / 5, panel_height(canvas, LANE_ROWS + 1) + scaled(canvas, GAP));
        draw_panel(view, PANEL_LISTING, cut_top(&area, area.height - lower));
        draw_tabs(view, &area, ~(1U << PANEL_LISTING), view->lower_panel);
        draw_panel(view, view->lower_panel, area);
    } else if (has_shader_layout(view)) {
        lay_out_for_shader(view, area);
    } else if (view->has_source) {
        lay_out_for_source(view, area);
    } else {
        lay_out_for_assembly(view, area);
    }
}

void draw_frame(struct view *view) {
    struct canvas *canvas = &view->canvas;
    struct rect whole = {0, 0, canvas->width, canvas->height},
                area = inset(whole, scaled(canvas, GAP + 1), 0);
    view->hit_areas.count = 0;
    view->tooltip[0] = '\0';
    view->timeline.row_count = view->picture.viewport.frame_count = 0;
    view->memory.wanted.size = 0;
    for (size_t i = 0; i <= PANEL_COUNT; i++)
        view->scrolls[i].area = (struct rect){0};
    json_array_clear(canvas->texts);
    fill(canvas, whole, COLOR_BACKDROP);

    int margin = scaled(canvas, GAP);
    draw_header(view, inset(cut_top(&area, scaled(canvas, HEADER_HEIGHT)), margin, 0));
    cut_bottom(&area, scaled(canvas, 2));
    struct rect last_row = inset(cut_bottom(&area, scaled(canvas, BAR_HEIGHT)), margin, 0);
    view->status_area = inset(cut_bottom(&area, canvas->line), margin, 0);
    lay_out(view, area);
    // A message that is too long for its line, as a finding's may be, takes the place of the keys too.
    struct pen pen = pen_in(canvas, last_row);
    const char *rest = draw_status(view, view->status_area);
    if (*rest)
        print_left(&pen, view->message_color, "%s", rest);
    else
        draw_key_bar(view, last_row);
    if (view->shows_help)
        draw_help(view, whole);
}

bool load_deferred(struct view *view) {
    bool has_read = false;
    debugger_on_interrupt(view->debugger, view->should_pause, view->interrupt_context);
    // The panels are loaded in reverse, so that the slow Why panel comes late.
    for (size_t id = PANEL_COUNT; id-- > 0;)
        if (panels[id]->load_deferred && view->scrolls[id].area.width)
            has_read = panels[id]->load_deferred(view) || has_read;
    return has_read;
}

void draw_complete_frame(struct view *view) {
    do
        draw_frame(view);
    while (load_deferred(view));
}

gcnsim_status fit_canvas(struct view *view, int width, int height, double scale, gcnsim_error *error) {
    enum { SMALLEST_FONT = 6, DEFAULT_FONT = 12, LARGE_FONT = 15, LARGE_WIDTH = 1750, LARGE_HEIGHT = 950 };
    const struct canvas *canvas = &view->canvas;
    bool is_large = width >= LARGE_WIDTH * scale && height >= LARGE_HEIGHT * scale;
    int font_size = (int)lround(((is_large ? LARGE_FONT : DEFAULT_FONT) + view->text_zoom) * scale);
    // The font is kept small enough for the minimum layout to fit.
    font_size =
        min_int(font_size, min_int(width * DEFAULT_FONT / MIN_WIDTH, height * DEFAULT_FONT / MIN_HEIGHT));
    font_size = max_int(font_size, SMALLEST_FONT);
    if (width == canvas->width && height == canvas->height && font_size == canvas->font_size)
        return GCNSIM_OK;
    for (size_t id = 0; id < PANEL_COUNT; id++)
        view->scrolls[id].must_reveal = true;
    return resize_canvas(&view->canvas, width, height, font_size, error);
}
