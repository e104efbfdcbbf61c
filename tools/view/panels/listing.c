// The code with its source. It is also the profile: how often each instruction ran, and with how many lanes.
#include "host/base/file.h"
#include "host/report/findings.h"
#include "view/widgets.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MARGIN_CELLS = 2, HITS_CELLS = 7, LANES_CELLS = 7, MNEMONIC_CELLS = 19 };

struct columns {
    int address_cells;
    bool has_profile;
    const struct listing_row *current;
};

// Returns the source line if it is this instruction's own assembly text, or else NULL.
static const char *assembly_of(const gcnsim_trace_line *line) {
    const char *text = source_text(line);
    size_t length = strcspn(text, " \t");
    return length > strlen("v_") && !strncmp(text, line->listing.text, length) ? text : NULL;
}

// Whether the source line has the instruction's mnemonic anywhere, as a line of a test file does.
static bool spells_instruction(const gcnsim_trace_line *line) {
    const char *mnemonic = line->listing.text, *text = source_text(line);
    size_t length = strcspn(mnemonic, " "), suffix = strlen("_e32");
    length -= length > suffix && !strncmp(mnemonic + length - suffix, "_e", 2) ? suffix : 0;
    return memmem(text, strlen(text), mnemonic, length) != NULL;
}

void copy_listing(struct view *view) {
    const struct listing *whole = debugger_listing(view->debugger);
    struct listing_row *rows = allocate(whole->row_count, sizeof *rows);
    free((void *)view->listing.rows);
    view->listing = (struct listing){whole->target, rows, 0, whole->most_executions};
    bool has_text = false, has_assembly = false;
    for (const struct listing_row *row = whole->rows; row < whole->rows + whole->row_count; row++) {
        has_text |= row->kind == ROW_SOURCE && row->line->source->line_count;
        has_assembly |= row->kind == ROW_SOURCE && spells_instruction(row->line);
        if (row->kind != ROW_SOURCE || !assembly_of(row->line))
            rows[view->listing.row_count++] = *row;
    }
    view->has_debug_info = debug_info_of(view->debugger, view->cursor->wave.run).range_count > 0;
    view->has_source = has_text && (view->has_debug_info || !has_assembly);
}

static void draw_comment(struct pen *pen, const char *assembly) {
    enum { FEWEST_CELLS = 10 };
    const char *comment = strstr(assembly, "//") ? strstr(assembly, "//") : strchr(assembly, ';');
    skip_cells(pen, 2);
    if (comment && cells_left(pen) >= FEWEST_CELLS)
        print_left(pen, mix(COLOR_PANEL, COLOR_SOURCE, 0.72), "%s", comment);
}

static const gcnsim_finding *finding_at(const gcnsim_trace_run *run, uint64_t pc) {
    const gcnsim_finding *worst = NULL;
    for (const gcnsim_finding *finding = run->findings; finding < run->findings + run->finding_count;
         finding++)
        if (finding->pc == pc && finding->instruction[0] && (!worst || finding->severity > worst->severity))
            worst = finding;
    return worst;
}

static void draw_profile(struct view *view, struct rect *area, const struct listing_row *row,
                         bool is_vector) {
    struct canvas *canvas = &view->canvas;
    struct rect lanes = cut_right(area, LANES_CELLS * canvas->cell),
                hits = cut_right(area, HITS_CELLS * canvas->cell);
    if (!row->executions)
        return;
    char text[COUNT_TEXT_SIZE], cost[COST_TEXT_SIZE];
    describe_cost(row, cost);
    double heat = (double)row->executions / (double)view->listing.most_executions;
    double average = fmin((double)row->lanes / (double)row->executions, GCNSIM_LANES);
    struct rect bar = inset(hits, 0, scaled(canvas, 1));
    tint(canvas, cut_right(&bar, (int)ceil(heat * (bar.width - canvas->cell))), COLOR_CURSOR, 0.12);
    struct pen pen = pen_in(canvas, inset(hits, scaled(canvas, 2), 0));
    print_right(&pen, COLOR_DIM, "%s", count_text(row->executions, HITS_CELLS - 2, text));
    if (contains((struct rect){hits.x, hits.y, hits.width + lanes.width, hits.height}, view->mouse_x,
                 view->mouse_y))
        set_tooltip(view, "The recorded waves ran this %s times, with %.1f lanes on%s%s on average.",
                    count_text(row->executions, SIZE_MAX, text), average, *cost ? " and " : "", cost);
    if (!is_vector)
        return;
    pen = pen_in(canvas, cut_right(&lanes, 3 * canvas->cell));
    print_right(&pen, COLOR_DIM, "%.0f", average);
    cut_left(&lanes, canvas->cell);
    bar = inset(lanes, 0, (lanes.height - scaled(canvas, 4)) / 2);
    fill(canvas, bar, COLOR_BORDER);
    fill(canvas, cut_left(&bar, (int)ceil(bar.width * average / GCNSIM_LANES)),
         mix(COLOR_PANEL, COLOR_ACTIVE, 0.75));
}

// A token is a name or a number with any brackets, or else one character.
static int token_length(const char *text) {
    int length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_.$", text[length])))
        length++;
    if (length && text[length] == '[' && strchr(text, ']'))
        return (int)(strchr(text, ']') - text) + 1;
    return length ? length : 1;
}

static void draw_register(struct view *view, struct pen *pen, const char *name, gcnsim_register reg,
                          bool has_run) {
    struct canvas *canvas = &view->canvas;
    struct rect area = {pen->x, pen->y, clamp_int(cells_left(pen), 0, (int)strlen(name)) * canvas->cell,
                        canvas->line};
    struct location location = {.reg = reg, .lane = GCNSIM_EVERY_LANE};
    bool is_hovered = add_hit_area(view, area, (struct action){.kind = ACTION_SELECT, .location = location});
    bool is_selected = is_selected_register(view, reg);
    if (area.width && (is_selected || is_hovered))
        fill_rounded(canvas, inset(area, -scaled(canvas, 2), scaled(canvas, 1)), scaled(canvas, 3),
                     is_selected ? mix(COLOR_PANEL, COLOR_SELECTED, 0.25) : COLOR_BORDER);
    print_left(pen, is_selected ? COLOR_SELECTED : has_run ? COLOR_TEXT : COLOR_FAINT, "%s", name);
    if (is_hovered)
        set_tooltip(view, "Click to select %s and mark its other uses.", name);
}

static void draw_link(struct view *view, struct pen *pen, const char *text, const struct listing_row *from,
                      const struct listing_row *to) {
    const struct listing *listing = &view->listing;
    struct rect area = print_left(pen, COLOR_CURSOR, "%s", text), line = area;
    if (cells_left(pen) >= 2)
        print_left(pen, COLOR_FAINT, to > from ? " ↓" : " ↑");
    bool is_hovered = add_hit_area(
        view, area, (struct action){.kind = ACTION_PICK_ROW, .number = (uint64_t)(to - listing->rows)});
    tint(&view->canvas, cut_bottom(&line, scaled(&view->canvas, 1)), COLOR_CURSOR, is_hovered ? 1 : 0.4);
    if (is_hovered)
        set_tooltip(view, "Click to show where the branch leads.");
}

static void draw_instruction(struct view *view, struct pen *pen, const struct listing_row *row,
                             const gcnsim_instruction_info *info, uint32_t color) {
    const struct listing *listing = &view->listing;
    const struct listing_row *target = info->is_branch ? find_row(listing, info->branch_target) : NULL;
    int length = (int)strcspn(row->text, " "), start = pen->x;
    print_left(pen, color, "%.*s", length, row->text);
    const char *at = row->text + length + (row->text[length] == ' ');
    pen->x = max_int(pen->x + pen->canvas->cell,
                     start + (cells_left(pen) > 30) * MNEMONIC_CELLS * pen->canvas->cell);
    // The last cell is kept for an ellipsis.
    struct pen tail = *pen;
    pen->right -= (int)strlen(at) > cells_left(pen) ? pen->canvas->cell : 0;
    for (; *at; at += length) {
        char token[sizeof(gcnsim_register_name)];
        gcnsim_register reg;
        gcnsim_error error;
        length = token_length(at);
        snprintf(token, sizeof token, "%.*s", length, at);
        if (length > cells_left(pen)) {
            tail.x = pen->x;
            print_left(&tail, COLOR_DIM, "%s", at);
            pen->x = tail.x;
            return;
        }
        if (target && !strchr(at, ' ')) {
            draw_link(view, pen, at, row, target);
            return;
        }
        if (isalpha((unsigned char)*at) && !gcnsim_find_register(listing->target, token, &reg, &error))
            draw_register(view, pen, token, gcnsim_canonical_register(reg, view->cursor->run->accum_offset),
                          row->executions);
        else
            print_left(pen, row->executions ? COLOR_DIM : COLOR_FAINT, "%.*s", length, at);
    }
}

// Draws the cost at the right if there is room. The tooltip of the counts always has it.
static void draw_cost(struct view *view, struct pen *pen, const struct listing_row *row) {
    char cost[COST_TEXT_SIZE];
    int length = (int)strlen(describe_cost(row, cost));
    if (!length || cells_left(pen) < length + 2)
        return;
    print_right(pen, row->bank_conflicts > 0 ? COLOR_WARNING : COLOR_FAINT, "%s", cost);
    pen->right -= view->canvas.cell;
}

static void draw_code_row(struct view *view, struct rect area, const struct listing_row *row,
                          const struct columns *columns) {
    struct canvas *canvas = &view->canvas;
    const struct listing *listing = &view->listing;
    const gcnsim_finding *finding = finding_at(view->cursor->run, row->address);
    gcnsim_instruction_info info = {0};
    describe_row(listing, row, &info);
    if (finding && contains(area, view->mouse_x, view->mouse_y))
        set_tooltip(view, "%s [%s]", finding_text(finding).text, finding->check);
    draw_breakpoint_margin(
        view, cut_left(&area, MARGIN_CELLS * canvas->cell), breakpoint_on(view->debugger, row->address),
        (struct action){.kind = ACTION_BREAKPOINT_AT, .number = (uint64_t)(row - listing->rows)});
    if (columns->has_profile)
        draw_profile(view, &area, row, info.is_vector);
    struct pen pen = pen_in(canvas, area);
    bool is_current = row == columns->current;
    const char *assembly = assembly_of(row->line);
    if (assembly)
        print_left(&pen, mix(COLOR_PANEL, COLOR_SOURCE, is_current ? 1 : 0.6), "%*u", columns->address_cells,
                   row->line->source_line);
    else
        print_left(&pen, is_current ? COLOR_CURSOR : COLOR_FAINT, "%*" PRIx64, columns->address_cells,
                   row->address);
    print_left(&pen, finding ? severity_color(finding) : COLOR_CURSOR,
               is_current ? " ▶ "
               : finding  ? " ◆ "
                          : "   ");
    uint32_t color = finding            ? severity_color(finding)
                     : !row->executions ? COLOR_FAINT
                     : info.is_memory   ? COLOR_CURSOR
                     : info.is_vector   ? COLOR_ACTIVE
                                        : COLOR_DIM;
    draw_instruction(view, &pen, row, &info, color | (is_current ? BOLD : 0));
    if (columns->has_profile)
        draw_cost(view, &pen, row);
    if (assembly)
        draw_comment(&pen, assembly);
    else if (io_name_of(&view->listing, row))
        print_left(&pen, mix(COLOR_PANEL, COLOR_SOURCE, 0.72), "  ; %s", io_name_of(&view->listing, row));
}

static void draw_source_row(struct view *view, struct rect area, const struct listing_row *row,
                            const struct columns *columns) {
    bool is_current = columns->current && is_same_source_line(row->line, columns->current->line);
    uint32_t color = is_current ? COLOR_SOURCE : mix(COLOR_PANEL, COLOR_SOURCE, 0.72);
    const char *text = row->text;
    struct pen pen = pen_in(&view->canvas, area);
    print_left(&pen, color, "%*u ", MARGIN_CELLS + columns->address_cells, row->line->source_line);
    print_left(&pen, color, "%s", *text ? text : file_name(row->line->source->path));
    if (contains(area, view->mouse_x, view->mouse_y))
        set_tooltip(view, "%s:%u: %s", file_name(row->line->source->path), row->line->source_line, text);
}

static void draw_row(struct view *view, struct rect area, size_t index, const struct columns *columns) {
    const struct listing_row *row = &view->listing.rows[index];
    struct pen pen = pen_in(&view->canvas, area);
    bool is_hovered = add_hit_area(view, area, (struct action){.kind = ACTION_PICK_ROW, .number = index});
    if (columns->current && row == columns->current)
        highlight_row(view, area, COLOR_CURSOR, 0.2);
    else if (index == view->picked_row || is_hovered)
        highlight_row(view, area, COLOR_DIM, index == view->picked_row ? 0.2 : 0.07);
    if (view->scrolls[PANEL_SOURCE].area.width && row->kind == ROW_INSTRUCTION &&
        row->line->source == view->source.file && row->line->source_line == view->source.picked_line)
        fill(&view->canvas,
             (struct rect){area.x - scaled(&view->canvas, 5), area.y, scaled(&view->canvas, 2), area.height},
             COLOR_SOURCE);
    if (is_hovered && row->kind == ROW_INSTRUCTION)
        set_tooltip(view, "0x%" PRIx64 "  %s. Click twice to run here.", row->address,
                    assembly_of(row->line) ? assembly_of(row->line) : row->text);
    skip_cells(&pen, MARGIN_CELLS);
    if (row->kind == ROW_SOURCE)
        draw_source_row(view, area, row, columns);
    else if (row->kind == ROW_FUNCTION)
        print_left(&pen, COLOR_TEXT | BOLD,
                   "%s:", row->line->listing.remark ? row->line->listing.remark : row->text);
    else if (row->kind == ROW_LABEL)
        print_left(&pen, COLOR_CURSOR, "%s:", row->text);
    else
        draw_code_row(view, area, row, columns);
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    struct canvas *canvas = &view->canvas;
    const struct listing *listing = &view->listing;
    if (!listing->row_count) {
        draw_notice(view, body, "The trace has no code for this run.");
        return;
    }
    const struct listing_row *at_pc = find_row(listing, view->cursor->state->pc);
    struct columns columns = {
        .address_cells =
            max_int(snprintf(NULL, 0, "%" PRIx64, listing->rows[listing->row_count - 1].address), 3),
        .has_profile = body.width > 60 * canvas->cell,
        .current = view->cursor->next ? at_pc : NULL,
    };
    if (columns.has_profile)
        print_right(title, COLOR_FAINT, "%*s%*s", HITS_CELLS, "hits", LANES_CELLS, "lanes");
    if (at_pc && has_source(at_pc->line))
        print_left(title, COLOR_SOURCE, "%s:%u  ", file_name(at_pc->line->source->path),
                   at_pc->line->source_line);
    char name[CODE_NAME_SIZE];
    name_address(listing, view->cursor->state->pc, name);
    if (columns.current)
        print_left(title, COLOR_DIM, "%s", name);

    if (body.height >= 3 * canvas->line)
        draw_effect(view, cut_bottom(&body, canvas->line + scaled(canvas, 3)), at_pc);
    const struct scroll *scroll =
        scroll_rows(view, PANEL_LISTING, body, (int64_t)listing->row_count, (int64_t)view->picked_row);
    for (int i = 0; i < scroll->visible; i++)
        draw_row(view, row_area(view, body, i), (size_t)(scroll->top + i), &columns);
}

static void move(struct view *view, int rows) {
    const struct listing *listing = &view->listing;
    int direction = rows < 0 ? -1 : 1;
    for (size_t at = view->picked_row + direction; rows && at < listing->row_count; at += direction) {
        if (listing->rows[at].kind == ROW_INSTRUCTION) {
            view->picked_row = at;
            rows -= direction;
        }
    }
    view->scrolls[PANEL_LISTING].must_reveal = true;
}

static void enter(struct view *view) {
    struct action run = action_of_key('r', false);
    run.is_double_click = true;
    move_cursor(view, run);
}

const struct panel listing_panel = {"Listing", draw, move, enter, NULL};
