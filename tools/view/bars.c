// The header, which says where the cursor is, and the status line.
#include "view/widgets.h"

#include <inttypes.h>
#include <string.h>

static const char *run_name(const gcnsim_trace_run *run) {
    return run->name[0] ? run->name : run->title[0] ? run->title : "wave";
}

void describe_position(const struct view *view, char text[POSITION_TEXT_SIZE]) {
    const struct cursor *cursor = view->cursor;
    const uint32_t *group = cursor->wave.workgroup;
    char selection[LOCATION_TEXT_SIZE];
    name_location(cursor->run, &view->selection, selection);
    if (has_expression(view))
        snprintf(selection, sizeof selection, "%.90s", view->expression.text);
    snprintf(text, POSITION_TEXT_SIZE, "%.60s: workgroup %u,%u,%u wave %u step %" PRIu64 " lane %u, %s",
             run_name(cursor->run), group[0], group[1], group[2], cursor->wave.index, cursor->position.step,
             cursor->lane, selection);
}

// Draws a field of the header, from the right. A click performs the action, and Shift reverses it.
static void draw_field(struct view *view, struct pen *pen, const char *label, const char *value,
                       const char *limit, enum action_kind kind) {
    int right = pen->right;
    if (limit && view->canvas.width > 120 * view->canvas.cell)
        print_right(pen, COLOR_FAINT, "/%s", limit);
    print_right(pen, COLOR_TEXT | BOLD, "%s", value);
    struct rect area = print_right(pen, COLOR_DIM, "%s ", label);
    area.width = right - area.x;
    if (add_hit_area(view, area, (struct action){.kind = kind}))
        set_tooltip(view, "Click for the next %s, and with Shift for the one before.", label);
    pen->right -= (view->canvas.width > 120 * view->canvas.cell ? 3 : 2) * view->canvas.cell;
}

static void draw_cursor(struct view *view, struct pen *pen) {
    const struct cursor *cursor = view->cursor;
    const uint32_t *group = cursor->wave.workgroup;
    uint64_t run_count = gcnsim_trace_describe(debugger_trace(view->debugger))->run_count;
    char value[3 * COUNT_TEXT_SIZE], limit[COUNT_TEXT_SIZE];
    // Padding keeps the fields still while the numbers grow.
    snprintf(value, sizeof value, "%-2u", cursor->lane);
    draw_field(view, pen, "lane", value, NULL, ACTION_LANE);
    count_text(cursor->wave.end_step - 1, SIZE_MAX, limit);
    char step[COUNT_TEXT_SIZE];
    snprintf(value, sizeof value, "%*s", min_int((int)strlen(limit), COUNT_TEXT_SIZE),
             cursor->next ? count_text(cursor->position.step, SIZE_MAX, step) : "end");
    draw_field(view, pen, "step", value, limit, ACTION_STEP);
    draw_field(view, pen, "wave", count_text(cursor->wave.index, SIZE_MAX, value), NULL, ACTION_WAVE);
    snprintf(value, sizeof value, "%u,%u,%u", group[0], group[1], group[2]);
    draw_field(view, pen, "workgroup", value, NULL, ACTION_WORKGROUP);
    if (run_count > 1)
        draw_field(view, pen, "launch", count_text(cursor->run->number, SIZE_MAX, value), NULL,
                   ACTION_LAUNCH);
}

static void draw_badge(struct view *view, struct pen *pen, uint32_t color, const char *text) {
    struct canvas *canvas = &view->canvas;
    struct rect area = {pen->x + canvas->cell, pen->y, ((int)strlen(text) + 2) * canvas->cell, canvas->line};
    if (area.x + area.width > pen->right)
        return;
    fill_rounded(canvas, area, canvas->line / 2, mix(COLOR_BACKDROP, color, 0.18));
    skip_cells(pen, 2);
    print_left(pen, color, "%s", text);
    skip_cells(pen, 1);
}

void draw_header(struct view *view, struct rect area) {
    const gcnsim_trace_run *run = view->cursor->run;
    gcnsim_trace_extent extent = gcnsim_trace_describe(debugger_trace(view->debugger))->extent;
    struct pen pen = pen_in(&view->canvas, area);
    char item[LANE_TEXT_SIZE];
    if (*name_item(shown_stage(view), item_of(&view->cursor->wave, view->cursor->lane), item) &&
        view->canvas.width > 120 * view->canvas.cell)
        print_right(&pen, COLOR_CURSOR, "  %-22s", item);
    draw_cursor(view, &pen);
    print_left(&pen, COLOR_TEXT | BOLD, "%.60s", run_name(run));
    draw_badge(view, &pen, COLOR_DIM, run->target);
    // The verdict of a test stands in for an "ok", which would say that all is well.
    const struct verdict *verdict = debugger_verdict(view->debugger);
    if (verdict->is_known)
        draw_badge(view, &pen, verdict->has_passed ? COLOR_SOURCE : COLOR_ERROR, verdict_text(verdict));
    if (run->has_ended && (!verdict->is_known || run->status != GCNSIM_OK))
        draw_badge(view, &pen, run->status == GCNSIM_OK ? COLOR_SOURCE : COLOR_ERROR,
                   gcnsim_status_name(run->status));
    if (extent != GCNSIM_TRACE_WHOLE)
        draw_badge(view, &pen, COLOR_WARNING,
                   extent == GCNSIM_TRACE_SIZE_LIMIT ? "trace reached its size limit" : "trace cut short");
    skip_cells(&pen, 2);
    if (run->name[0] && cells_left(&pen) > 8)
        print_left(&pen, COLOR_DIM, "%s", run->title);
}

static void draw_prompt(struct view *view, struct pen *pen) {
    print_left(pen, COLOR_CURSOR | BOLD, "Go to ");
    size_t length = strlen(view->prompt), room = (size_t)max_int(cells_left(pen) - 1, 0);
    print_left(pen, COLOR_TEXT, "%s", view->prompt + (length > room ? length - room : 0));
    fill(pen->canvas, (struct rect){pen->x, pen->y, scaled(pen->canvas, 2), pen->canvas->line}, COLOR_CURSOR);
    if (!length)
        print_left(
            pen, COLOR_FAINT,
            view->has_debug_info
                ? "  total   tile[i + 1]   v3[37]   step 120   line 12   break 12 if i == 3   watch total"
                : "  v3[37]   lds[0x40]   y[5]   step 120   line 12   label   wave 2   workgroup 3,0,0");
}

const char *draw_status(struct view *view, struct rect area) {
    struct pen pen = pen_in(&view->canvas, area);
    int length = (int)strlen(view->message);
    fill(&view->canvas, area, COLOR_BACKDROP);
    if (view->shows_prompt) {
        draw_prompt(view, &pen);
        return "";
    }
    const char *blank =
        length > cells_left(&pen) ? memrchr(view->message, ' ', (size_t)max_int(cells_left(&pen), 0)) : NULL;
    if (length)
        print_left(&pen, view->message_color, "%.*s", blank ? (int)(blank - view->message) : length,
                   view->message);
    else if (!view->shows_help)
        print_left(&pen, COLOR_DIM, "%s", view->tooltip);
    return blank ? blank + 1 : "";
}
