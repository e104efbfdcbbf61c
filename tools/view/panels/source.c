// The source file in its own order. Picking a line picks its code in the listing, and the reverse.
#include "host/base/file.h"
#include "host/report/findings.h"
#include "view/widgets.h"

#include <ctype.h>
#include <string.h>

enum {
    MARGIN_CELLS = 2,
    TAB_WIDTH = 4,
    MAX_SHOWN = 400,
    MAX_VISIBLE_LINES = 1024,
    MOST_SCALARS_IN_TOOLTIP = 16
};

// What the listing says of one visible line.
struct line_facts {
    bool has_code, has_run, has_breakpoint;
    const gcnsim_finding *finding;
};

static bool is_in_shown_file(const struct view *view, const struct listing_row *row) {
    return row && has_source(row->line) && row->line->source == view->source.file;
}

void follow_frame(struct view *view) {
    view->frame = selected_frame(view->debugger, &view->frame_number);
    const struct listing_row *row = find_row(&view->listing, view->frame.code.pc);
    if (row && view->cursor->next)
        view->picked_row = (size_t)(row - view->listing.rows);
    // Code without a line of its own leaves the panel where it is.
    if (view->frame.source && view->frame.source->line_count) {
        view->source.file = view->frame.source;
        view->source.picked_line = view->frame.line;
    }
    view->source.followed_row = view->picked_row;
    view->variables.is_stale = view->lane_texts.is_stale = true;
    view->scrolls[PANEL_SOURCE].must_reveal = view->scrolls[PANEL_LISTING].must_reveal = true;
}

// Also finds a file to begin with.
static void follow_listing(struct view *view) {
    struct source_state *source = &view->source;
    if (source->file && source->followed_row == view->picked_row)
        return;
    source->followed_row = view->picked_row;
    for (size_t i = 0; i < view->listing.row_count; i++) {
        const gcnsim_trace_line *line =
            view->listing.rows[(view->picked_row + i) % view->listing.row_count].line;
        if (has_source(line) && line->source->line_count) {
            source->file = line->source;
            source->picked_line = line->source_line;
            view->scrolls[PANEL_SOURCE].must_reveal = true;
        }
        if (source->file)
            return;
    }
}

bool find_picked_line(const struct view *view, struct code_addresses *addresses, gcnsim_error *error) {
    return view->source.file ? !find_source_line(view->debugger, view->source.file->path,
                                                 view->source.picked_line, addresses, error)
                             : !refuse(error, "the trace has no source");
}

void pick_line(struct view *view, uint32_t line) {
    struct code_addresses addresses;
    gcnsim_error error;
    view->source.picked_line = line;
    const struct listing_row *row =
        find_picked_line(view, &addresses, &error) ? find_row(&view->listing, addresses.items[0]) : NULL;
    if (!row)
        return;
    view->source.followed_row = view->picked_row = (size_t)(row - view->listing.rows);
    view->scrolls[PANEL_LISTING].must_reveal = true;
}

static void gather_facts(const struct view *view, uint32_t first, size_t count, struct line_facts *facts) {
    const struct listing *listing = &view->listing;
    const struct breakpoint *point;
    for (const struct listing_row *row = listing->rows; row < listing->rows + listing->row_count; row++) {
        if (row->kind != ROW_INSTRUCTION || !is_in_shown_file(view, row) ||
            row->line->source_line - first >= count)
            continue;
        facts[row->line->source_line - first].has_code = true;
        facts[row->line->source_line - first].has_run |= row->executions > 0;
    }
    for (size_t i = 0; (point = breakpoint_at(view->debugger, i)); i++) {
        const struct listing_row *row =
            point->addresses.count ? find_row(listing, point->addresses.items[0]) : NULL;
        if (is_in_shown_file(view, row) && row->line->source_line - first < count &&
            breakpoint_on(view->debugger, row->address))
            facts[row->line->source_line - first].has_breakpoint = true;
    }
    for (size_t i = 0; i < view->cursor->run->finding_count; i++) {
        const gcnsim_finding *finding = &view->cursor->run->findings[i];
        const struct listing_row *row = finding->has_wave ? find_row(listing, finding->own_pc) : NULL;
        struct line_facts *line = is_in_shown_file(view, row) && row->line->source_line - first < count
                                      ? &facts[row->line->source_line - first]
                                      : NULL;
        if (line && (!line->finding || finding->severity > line->finding->severity))
            line->finding = finding;
    }
}

static void expand_tabs(const char *text, char expanded[MAX_SHOWN]) {
    size_t length = 0;
    for (; *text && length + TAB_WIDTH < MAX_SHOWN; text++) {
        size_t count = *text == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;
        memset(expanded + length, *text == '\t' ? ' ' : *text, count);
        length += count;
    }
    expanded[length] = '\0';
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

// The variable of the selected frame that a word means, or NULL. Only lines of the frame's own function
// count.
static const gcnsim_variable *variable_at(const struct view *view, const char *text, const char *word,
                                          int length, uint32_t line) {
    char name[GCNSIM_PART_NAME_SIZE];
    struct frame frame = view->frame;
    bool is_member =
        word > text && (word[-1] == '.' || (word[-1] == '>' && word > text + 1 && word[-2] == '-'));
    if (is_member || frame.source != view->source.file || line < view->source.first_line ||
        line > view->source.last_line)
        return NULL;
    snprintf(name, sizeof name, "%.*s", length, word);
    frame.line = line;
    const gcnsim_variable *variable = find_variable(&frame, name, NULL);
    return variable && (variable->line <= line || variable->kind == GCNSIM_VARIABLE_STATIC) ? variable : NULL;
}

static void find_lines_of_function(struct view *view) {
    gcnsim_trace_debug_info info = debug_info_of(view->debugger, view->frame.run);
    struct source_state *source = &view->source;
    const gcnsim_scope *function = view->frame.code.function;
    source->first_line = UINT32_MAX;
    source->last_line = 0;
    for (size_t i = 0; function && i < function->variable_count; i++)
        if (function->variables[i].line)
            source->first_line = (uint32_t)min_u64(source->first_line, function->variables[i].line);
    for (const gcnsim_code_range *range = info.ranges; function && range < info.ranges + info.range_count;
         range++) {
        gcnsim_frame frame = gcnsim_frame_at(range, range->start);
        while (frame.function != function && gcnsim_leave_inlined_frame(&frame))
            continue;
        if (frame.function != function || !frame.line.file || frame.line.file->source != source->file)
            continue;
        source->first_line = (uint32_t)min_u64(source->first_line, frame.line.number);
        source->last_line = (uint32_t)max_u64(source->last_line, frame.line.number);
    }
}

static void show_value_as_tooltip(struct view *view, const gcnsim_variable *variable) {
    struct answer answer;
    if (ask(view->debugger, (struct question){NULL, variable, FORMAT_COUNT, MOST_SCALARS_IN_TOOLTIP},
            view->cursor->lane, &answer, NULL))
        return;
    char *remark = describe_remark(&answer, variable->name);
    set_tooltip(view, "%s = %s%s. Click to select.", variable->name, answer.value.text, remark);
    free(remark);
    free_answer(&answer);
}

static void draw_variable(struct view *view, struct pen *pen, const gcnsim_variable *variable,
                          const char *word, int length, uint32_t color) {
    struct canvas *canvas = &view->canvas;
    struct rect area = {pen->x, pen->y, length * canvas->cell, canvas->line};
    bool is_hovered =
        add_hit_area(view, area, (struct action){.kind = ACTION_SELECT_VARIABLE, .variable = variable});
    bool is_selected = view->expression.variable == variable;
    if (is_selected || is_hovered)
        fill_rounded(canvas, inset(area, -scaled(canvas, 1), scaled(canvas, 1)), scaled(canvas, 3),
                     is_selected ? mix(COLOR_PANEL, COLOR_SELECTED, 0.25) : COLOR_BORDER);
    print_left(pen, is_selected ? COLOR_SELECTED : color, "%.*s", length, word);
    if (is_hovered)
        show_value_as_tooltip(view, variable);
}

// The text between variables is drawn in one piece. The last cell is kept for an ellipsis.
static void draw_text(struct view *view, struct pen *pen, const char *text, uint32_t line, uint32_t color) {
    const char *start = text, *comment = strstr(text, "//"), *end = comment ? comment : text + strlen(text);
    for (const char *word = text; word < end;) {
        int length = 0;
        while (is_in_word(word[length]))
            length++;
        const gcnsim_variable *variable = length ? variable_at(view, text, word, length, line) : NULL;
        if (variable && word + length - start < cells_left(pen)) {
            if (word > start)
                print_left(pen, color, "%.*s", (int)(word - start), start);
            draw_variable(view, pen, variable, word, length, color);
            start = word + length;
        }
        word += length ? length : 1;
    }
    bool fits = end - start < cells_left(pen);
    if (end > start)
        print_left(pen, color, "%.*s", fits ? (int)(end - start) : MAX_SHOWN, start);
    if (comment && fits)
        print_left(pen, mix(COLOR_PANEL, COLOR_SOURCE, 0.6), "%s", comment);
}

static void draw_line(struct view *view, struct rect area, uint32_t line, int number_cells,
                      struct line_facts facts) {
    struct canvas *canvas = &view->canvas;
    char text[MAX_SHOWN] = "";
    bool is_current =
        view->frame.source == view->source.file && view->frame.line == line && view->cursor->next;
    bool is_hovered = add_hit_area(view, area, (struct action){.kind = ACTION_PICK_LINE, .number = line});
    if (is_current)
        highlight_row(view, area, COLOR_CURSOR, 0.2);
    else if (line == view->source.picked_line || is_hovered)
        highlight_row(view, area, COLOR_DIM, line == view->source.picked_line ? 0.2 : 0.07);
    if (is_hovered && facts.finding)
        set_tooltip(view, "%s [%s]", finding_text(facts.finding).text, facts.finding->check);
    else if (is_hovered && facts.has_code)
        set_tooltip(view, "Click to show this line's code, and twice to run here.");
    struct rect margin = cut_left(&area, MARGIN_CELLS * canvas->cell);
    if (facts.has_code)
        draw_breakpoint_margin(view, margin, facts.has_breakpoint,
                               (struct action){.kind = ACTION_BREAKPOINT_ON_LINE, .number = line});
    struct pen pen = pen_in(canvas, area);
    print_left(&pen,
               is_current       ? COLOR_CURSOR
               : facts.has_code ? COLOR_DIM
                                : COLOR_FAINT,
               "%*u", number_cells, line);
    print_left(&pen, facts.finding ? severity_color(facts.finding) : COLOR_CURSOR,
               is_current      ? " ▶ "
               : facts.finding ? " ◆ "
                               : "   ");
    expand_tabs(view->source.file->lines[line - 1], text);
    draw_text(view, &pen, text, line, !facts.has_code ? COLOR_DIM : facts.has_run ? COLOR_TEXT : COLOR_FAINT);
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    follow_listing(view);
    const gcnsim_trace_source *file = view->source.file;
    if (!file) {
        draw_notice(view, body, "The trace has no source for this run.");
        return;
    }
    print_left(title, COLOR_SOURCE, "%s  ", file_name(file->path));
    if (view->frame.source == file && view->frame.code.function)
        print_left(title, COLOR_DIM, "%s", view->frame.code.function->name);
    find_lines_of_function(view);
    const struct scroll *scroll = scroll_rows(view, PANEL_SOURCE, body, (int64_t)file->line_count,
                                              (int64_t)view->source.picked_line - 1);
    struct line_facts facts[MAX_VISIBLE_LINES] = {0};
    int count = min_int(scroll->visible, MAX_VISIBLE_LINES),
        number_cells = max_int(snprintf(NULL, 0, "%zu", file->line_count), 3);
    gather_facts(view, (uint32_t)scroll->top + 1, (size_t)count, facts);
    for (int i = 0; i < count; i++)
        draw_line(view, row_area(view, body, i), (uint32_t)(scroll->top + i + 1), number_cells, facts[i]);
}

static void move(struct view *view, int rows) {
    if (view->source.file)
        pick_line(view, (uint32_t)clamp_int((int)view->source.picked_line + rows, 1,
                                            (int)view->source.file->line_count));
    view->scrolls[PANEL_SOURCE].must_reveal = true;
}

static void enter(struct view *view) {
    listing_panel.enter(view);
}

const struct panel source_panel = {"Source", draw, move, enter, NULL};
