// A row for each wave, along its own steps. A bar's height is the number of lanes that are on.
#include "view/widgets.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Lanes are sampled only while a bar stands for few steps, since otherwise that would unpack the whole trace.
enum { LABEL_CELLS = 11, FEWEST_STEPS = 8, MOST_STEPS_PER_BAR = 64, NOT_SAMPLED = 0xff };

enum { GROUP_NAME_SIZE = 40 };

static int x_of(const struct timeline_state *timeline, double step) {
    double share = (step - timeline->first) / timeline->span;
    return timeline->track.x + (int)floor(fmin(fmax(share, -1), 2) * timeline->track.width);
}

static double steps_per_bar(const struct timeline_row *row) {
    return row->span / row->bar_count;
}

static uint64_t step_of_bar(const struct timeline_row *row, int bar) {
    return (uint64_t)(row->first + bar * steps_per_bar(row));
}

void zoom_timeline(struct view *view, double factor, double across) {
    struct timeline_state *timeline = &view->timeline;
    double span = fmax(timeline->span / factor, FEWEST_STEPS);
    timeline->first += (timeline->span - span) * fmin(fmax(across, 0), 1);
    timeline->span = span;
    timeline->is_zoomed = true;
}

// Returns the wave's cached bars, which are discarded when the visible range of steps changes.
static struct timeline_row *row_for(struct timeline_state *timeline, uint64_t wave) {
    struct timeline_row *row = &timeline->rows[wave % MAX_TIMELINE_ROWS];
    int bars = (int)fmin(timeline->span, min_int(timeline->track.width, MAX_BARS));
    if (row->wave != wave || row->first != timeline->first || row->span != timeline->span ||
        row->bar_count != bars) {
        row->wave = wave;
        row->first = timeline->first;
        row->span = timeline->span;
        row->bar_count = bars;
        row->filled = 0;
    }
    return row;
}

static void draw_bar(struct view *view, struct rect area, const struct timeline_row *row, int bar,
                     uint32_t color) {
    struct canvas *canvas = &view->canvas;
    const struct listing_row *code = find_row(&view->listing, row->bars[bar].pc);
    int lanes = row->bars[bar].lanes, edge = scaled(canvas, 1);
    struct rect inside = inset(area, 0, scaled(canvas, 2)), level = inside;
    level.width -= level.width > 5 * edge ? edge : 0;
    if (lanes != NOT_SAMPLED)
        fill(canvas, cut_bottom(&level, (inside.height * lanes + GCNSIM_LANES - 1) / GCNSIM_LANES), color);
    if (row->bars[bar].has_barrier)
        fill(
            canvas,
            (struct rect){area.x, area.y + edge, area.width > edge ? 2 * edge : edge, area.height - 2 * edge},
            COLOR_DIM);
    if (lanes == NOT_SAMPLED || !code)
        return;
    struct pen pen = pen_in(canvas, inset(area, 4 * edge, 0));
    if (cells_left(&pen) >= 8)
        print_left(&pen, COLOR_TEXT, "%.*s", (int)strcspn(code->text, " "), code->text);
    if (contains(area, view->mouse_x, view->mouse_y))
        set_tooltip(view, "Step %" PRIu64 ", with %d lanes on: %s", step_of_bar(row, bar), lanes, code->text);
}

static void draw_marks(struct view *view, struct rect area, const gcnsim_trace_wave *wave, bool is_own) {
    struct canvas *canvas = &view->canvas;
    const struct timeline_state *timeline = &view->timeline;
    const gcnsim_trace_run *run = view->cursor->run;
    int size = scaled(canvas, 8), last = area.x + area.width;
    for (size_t i = 0; i < run->finding_count; i++) {
        const gcnsim_finding *finding = &run->findings[i];
        int x = x_of(timeline, (double)finding->step + 0.5);
        if (!is_finding_of(finding, wave) || x < area.x || x > last)
            continue;
        struct rect dot = {x - size / 2, area.y + (area.height - size) / 2, size, size};
        fill_rounded(canvas, inset(dot, -scaled(canvas, 1), -scaled(canvas, 1)), size, COLOR_PANEL);
        fill_rounded(canvas, dot, size, severity_color(finding));
        if (add_hit_area(view, dot, (struct action){.kind = ACTION_FINDING, .number = i}))
            set_tooltip(view, "%s [%s]", finding->message, finding->check);
    }
    int x = x_of(timeline, (double)view->cursor->position.step);
    if (is_own && x >= area.x && x <= last)
        fill_rounded(canvas,
                     (struct rect){x - scaled(canvas, 1), area.y - scaled(canvas, 1), scaled(canvas, 3),
                                   area.height + scaled(canvas, 2)},
                     scaled(canvas, 1), COLOR_CURSOR);
}

// Gives the name's length.
static int name_group(const gcnsim_geometry *geometry, const uint32_t id[3], char name[GROUP_NAME_SIZE]) {
    if (geometry->grid[2] > geometry->block[2])
        return snprintf(name, GROUP_NAME_SIZE, "%u,%u,%u", id[0], id[1], id[2]);
    if (geometry->grid[1] > geometry->block[1])
        return snprintf(name, GROUP_NAME_SIZE, "%u,%u", id[0], id[1]);
    return snprintf(name, GROUP_NAME_SIZE, "wg %u", id[0]);
}

// The last workgroup has the longest name.
static int label_cells(const gcnsim_geometry *geometry) {
    char name[GROUP_NAME_SIZE];
    uint32_t last[3];
    for (unsigned axis = 0; axis < 3; axis++)
        last[axis] = (geometry->grid[axis] - 1) / geometry->block[axis];
    return max_int(LABEL_CELLS, name_group(geometry, last, name) + (int)strlen(" w15 "));
}

static void draw_wave(struct view *view, struct rect area, uint64_t number, const gcnsim_trace_wave *wave) {
    struct canvas *canvas = &view->canvas;
    struct timeline_state *timeline = &view->timeline;
    bool is_own = number == view->cursor->position.wave;
    struct pen label = pen_in(canvas, cut_left(&area, timeline->track.x - area.x));
    char name[GROUP_NAME_SIZE];
    label.right -= canvas->cell;
    print_right(&label, is_own ? COLOR_CURSOR | BOLD : COLOR_DIM, " w%-2u", wave->index);
    name_group(&view->cursor->run->geometry, wave->workgroup, name);
    print_right(&label, COLOR_FAINT, "%s", name);
    if (add_hit_area(view, area, (struct action){.kind = ACTION_SCRUB, .number = number}))
        set_tooltip(view, "Click or drag to move the cursor. The wheel zooms, and with Shift it pans.");

    const struct timeline_row *row = row_for(timeline, number);
    uint32_t color = mix(COLOR_PANEL, COLOR_ACTIVE, is_own ? 0.5 : 0.26);
    int begin = max_int(x_of(timeline, (double)wave->first_step), area.x);
    int end = min_int(x_of(timeline, (double)wave->end_step), area.x + area.width);
    fill(canvas, inset((struct rect){begin, area.y, end - begin, area.height}, 0, scaled(canvas, 2)),
         steps_per_bar(row) > MOST_STEPS_PER_BAR ? color : COLOR_RAISED);
    for (int bar = 0; bar < row->filled; bar++) {
        int left = area.x + bar * area.width / row->bar_count,
            right = area.x + (bar + 1) * area.width / row->bar_count;
        draw_bar(view, (struct rect){left, area.y, right - left, area.height}, row, bar, color);
    }
    draw_marks(view, area, wave, is_own);
}

// The ticks are at round numbers of steps, in the title's row.
static void draw_axis(struct view *view, struct pen *title) {
    const struct timeline_state *timeline = &view->timeline;
    double least = timeline->span * 14 * view->canvas.cell / timeline->track.width, tick = 1;
    for (int i = 0; tick < least; i++)
        tick *= i % 3 == 1 ? 2.5 : 2;
    for (int i = 0; i <= timeline->span / tick; i++) {
        char text[COUNT_TEXT_SIZE];
        double step = (ceil(timeline->first / tick) + i) * tick;
        int x = x_of(timeline, step), length = (int)strlen(count_text((uint64_t)step, SIZE_MAX, text));
        if (x < title->x || x + (length + 1) * view->canvas.cell > title->right)
            continue;
        fill(&view->canvas,
             (struct rect){x, title->y + scaled(&view->canvas, 4), scaled(&view->canvas, 1),
                           view->canvas.line - scaled(&view->canvas, 3)},
             COLOR_BORDER);
        title->x = x + scaled(&view->canvas, 4);
        print_left(title, COLOR_FAINT, "%s", text);
    }
}

// Rounds the visible range to whole steps, and clamps it to the steps from `begin` to `end`.
static void clamp_step_range(struct view *view, double begin, double end, bool must_reveal) {
    struct timeline_state *timeline = &view->timeline;
    double step = (double)view->cursor->position.step;
    timeline->is_zoomed = timeline->is_zoomed && timeline->span < end - begin;
    timeline->span = round(timeline->is_zoomed ? timeline->span : fmax(end - begin, FEWEST_STEPS));
    if (must_reveal && (step < timeline->first || step > timeline->first + timeline->span))
        timeline->first = step - timeline->span / 2;
    timeline->first = round(fmax(fmin(timeline->first, end - timeline->span), begin));
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    struct timeline_state *timeline = &view->timeline;
    const struct cursor *cursor = view->cursor;
    gcnsim_trace_wave waves[MAX_TIMELINE_ROWS] = {0};
    gcnsim_error error;
    bool must_reveal = view->scrolls[PANEL_TIMELINE].must_reveal;
    body.height = min_int(body.height, MAX_TIMELINE_ROWS * view->canvas.line);
    const struct scroll *scroll = scroll_rows(view, PANEL_TIMELINE, body, (int64_t)cursor->run->wave_count,
                                              (int64_t)(cursor->position.wave - cursor->run->first_wave));
    timeline->track = body;
    cut_left(&timeline->track, label_cells(&cursor->run->geometry) * view->canvas.cell);
    if (timeline->track.width <= 0)
        return;
    timeline->first_wave = cursor->run->first_wave + (uint64_t)scroll->top;
    double begin = (double)cursor->wave.first_step, end = (double)cursor->wave.end_step;
    for (int i = 0; i < scroll->visible; i++, timeline->row_count++) {
        if (gcnsim_trace_read_wave(debugger_trace(view->debugger), timeline->first_wave + (uint64_t)i,
                                   &waves[i], &error))
            break;
        begin = fmin(begin, (double)waves[i].first_step);
        end = fmax(end, (double)waves[i].end_step);
    }
    clamp_step_range(view, begin, end, must_reveal);
    draw_axis(view, title);
    for (int i = 0; i < timeline->row_count; i++)
        draw_wave(view, row_area(view, body, i), timeline->first_wave + (uint64_t)i, &waves[i]);
}

// Returns false if the trace is damaged there.
static bool read_bar(gcnsim_trace *trace, const gcnsim_trace_wave *wave, struct timeline_row *row, int bar) {
    gcnsim_trace_position position = {row->wave, step_of_bar(row, bar)};
    uint64_t end = step_of_bar(row, bar + 1);
    gcnsim_trace_step step;
    gcnsim_error error;
    row->bars[bar].lanes = NOT_SAMPLED;
    row->bars[bar].has_barrier = false;
    if (position.step < wave->first_step || position.step >= wave->end_step)
        return true;
    if (row->next_barrier < position.step) {
        size_t count;
        if (gcnsim_trace_read_barriers(trace, position, &row->next_barrier, 1, &count, &error) || !count)
            row->next_barrier = UINT64_MAX;
    }
    row->bars[bar].has_barrier = row->next_barrier < end;
    if (steps_per_bar(row) > MOST_STEPS_PER_BAR)
        return true;
    if (gcnsim_trace_read_step(trace, position, &step, &error))
        return false;
    row->bars[bar].lanes = (uint8_t)__builtin_popcountll(step.exec);
    row->bars[bar].pc = step.pc;
    return true;
}

static bool read_bars(struct view *view) {
    struct timeline_state *timeline = &view->timeline;
    gcnsim_trace *trace = debugger_trace(view->debugger);
    bool has_read = false;
    for (int i = 0; i < timeline->row_count; i++) {
        struct timeline_row *row = row_for(timeline, timeline->first_wave + (uint64_t)i);
        gcnsim_trace_wave wave;
        gcnsim_error error;
        if (row->filled == row->bar_count || gcnsim_trace_read_wave(trace, row->wave, &wave, &error))
            continue;
        has_read = true;
        row->next_barrier = 0;
        for (bool is_intact = true; row->filled < row->bar_count; row->filled++) {
            if (row->filled % 16 == 15 && view->should_pause && view->should_pause(view->interrupt_context))
                return true;
            row->bars[row->filled].lanes = NOT_SAMPLED;
            is_intact = is_intact && read_bar(trace, &wave, row, row->filled);
        }
    }
    return has_read;
}

static void move(struct view *view, int rows) {
    move_cursor(view, (struct action){.kind = ACTION_WAVE, .is_reversed = rows < 0});
}

const struct panel timeline_panel = {"Timeline", draw, move, NULL, read_bars};
