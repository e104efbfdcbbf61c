// What the run's checks and faults found.
#include "host/report/findings.h"
#include "host/base/text.h"
#include "view/widgets.h"

static void draw_finding(struct view *view, struct rect row, size_t index) {
    const gcnsim_finding *finding = &view->cursor->run->findings[index];
    const struct listing_row *code = find_row(&view->listing, finding->own_pc);
    struct pen pen = pen_in(&view->canvas, row);
    char count[COUNT_TEXT_SIZE];
    bool is_hovered = add_hit_area(view, row, (struct action){.kind = ACTION_FINDING, .number = index});
    if (is_finding_of(finding, &view->cursor->wave) && finding->step == view->cursor->position.step)
        highlight_row(view, row, severity_color(finding), 0.16);
    else if (is_hovered || (view->focus == PANEL_FINDINGS && index == view->picked_finding))
        highlight_row(view, row, COLOR_DIM, is_hovered ? 0.1 : 0.2);
    if (is_hovered)
        set_tooltip(view, "%s", finding_text(finding).text);
    if (code && has_source(code->line) && finding->instruction[0])
        print_right(&pen, COLOR_FAINT, " line %u", code->line->source_line);
    if (finding->count > 1)
        print_right(&pen, COLOR_FAINT, " ×%s", count_text(finding->count, 5, count));
    print_left(&pen, severity_color(finding), "◆ %.16s ", finding->check);
    print_left(&pen, COLOR_TEXT, "%s", finding_text(finding).text);
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    const gcnsim_trace_run *run = view->cursor->run;
    size_t errors = 0;
    for (size_t i = 0; i < run->finding_count; i++)
        errors += run->findings[i].severity == GCNSIM_SEVERITY_ERROR;
    if (errors)
        print_left(title, COLOR_ERROR, "%zu error%s  ", errors, plural(errors));
    if (run->finding_count > errors)
        print_left(title, COLOR_WARNING, "%zu warning%s", run->finding_count - errors,
                   plural(run->finding_count - errors));
    if (!run->finding_count)
        draw_notice(view, body,
                    run->has_ended ? "None." : "The trace ends before the run does, and has none.");
    const struct scroll *scroll =
        scroll_rows(view, PANEL_FINDINGS, body, (int64_t)run->finding_count, (int64_t)view->picked_finding);
    for (int i = 0; i < scroll->visible; i++)
        draw_finding(view, row_area(view, body, i), (size_t)(scroll->top + i));
}

static void move(struct view *view, int rows) {
    view->picked_finding =
        (size_t)clamp_int((int)view->picked_finding + rows, 0, (int)view->cursor->run->finding_count - 1);
    view->scrolls[PANEL_FINDINGS].must_reveal = true;
}

static void enter(struct view *view) {
    move_cursor(view, (struct action){.kind = ACTION_FINDING, .number = view->picked_finding});
}

const struct panel findings_panel = {"Findings", draw, move, enter, NULL};
