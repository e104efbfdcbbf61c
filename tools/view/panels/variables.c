// The call stack, with the variables of the selected frame in the cursor's lane.
#include "host/base/file.h"
#include "view/widgets.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_FRAMES = 200, MOST_SCALARS = 24, MOST_NAME_CELLS = 18 };

static void clear_rows(struct variables_state *state) {
    for (size_t i = 0; i < state->rows.count; i++)
        free_answer(&state->rows.items[i].answer);
    free(state->rows.items);
    state->rows.items = NULL;
    state->rows.count = state->rows.capacity = 0;
}

void forget_variables(struct view *view) {
    clear_rows(&view->variables);
    forget_lane_texts(view);
    view->variables.is_stale = true;
}

static bool has_changed(const struct view *view, const struct variables_state *before,
                        const struct variable_row *row) {
    for (size_t i = 0; before->lane == view->cursor->lane && before->wave == view->cursor->position.wave &&
                       i < before->rows.count;
         i++) {
        const struct variable_row *old = &before->rows.items[i];
        if (old->kind == row->kind && old->variable == row->variable && !row->answer.value.absence &&
            !old->answer.launched == !row->answer.launched)
            return before->step == view->cursor->position.step
                       ? old->has_changed
                       : strcmp(old->answer.earlier ? old->answer.earlier : old->answer.value.text,
                                row->answer.value.text) != 0;
    }
    return false;
}

static void add_variables(struct view *view, const struct variables_state *before) {
    struct variable_list variables = {0};
    gcnsim_error error;
    struct variable_row row = {.kind = VARIABLE_ROW_EXPRESSION};
    if (has_expression(view) && !view->expression.variable &&
        !ask_selection(view, view->cursor->lane, MOST_SCALARS, &row.answer, &error))
        LIST_PUSH(view->variables.rows, row);
    list_variables(&view->frame, &variables);
    for (size_t i = 0; i < variables.count; i++) {
        row = (struct variable_row){.kind = VARIABLE_ROW_VARIABLE, .variable = variables.items[i]};
        if (ask(view->debugger, (struct question){NULL, row.variable, view->format, MOST_SCALARS},
                view->cursor->lane, &row.answer, &error))
            continue;
        row.has_changed = has_changed(view, before, &row);
        LIST_PUSH(view->variables.rows, row);
    }
    free((void *)variables.items);
}

static bool rebuild_rows(struct view *view) {
    struct variables_state *state = &view->variables, before = *state;
    if (!state->is_stale)
        return false;
    *state = (struct variables_state){
        .lane = view->cursor->lane, .wave = view->cursor->position.wave, .step = view->cursor->position.step};
    struct frame frame = innermost_frame(view->debugger, view->cursor->position), caller = frame;
    bool has_stack = move_to_caller(view->debugger, &caller), has_more = true;
    for (size_t number = 0; has_more && (number < MOST_FRAMES || number <= view->frame_number); number++) {
        if (has_stack)
            LIST_PUSH(state->rows, ((struct variable_row){
                                       .kind = VARIABLE_ROW_FRAME, .frame = frame, .frame_number = number}));
        if (number == view->frame_number) {
            state->current = state->rows.count - has_stack;
            add_variables(view, &before);
        }
        has_more = move_to_caller(view->debugger, &frame);
    }
    for (size_t i = 0; i < state->rows.count && has_expression(view); i++)
        if (state->rows.items[i].kind != VARIABLE_ROW_FRAME &&
            state->rows.items[i].variable == view->expression.variable)
            state->current = i;
    view->scrolls[PANEL_VARIABLES].must_reveal = has_expression(view) || has_stack;
    clear_rows(&before);
    return true;
}

static struct action action_of_row(const struct variable_row *row) {
    return row->kind == VARIABLE_ROW_FRAME
               ? (struct action){.kind = ACTION_FRAME, .number = row->frame_number}
           : row->variable ? (struct action){.kind = ACTION_SELECT_VARIABLE, .variable = row->variable}
                           : (struct action){.kind = ACTION_NONE};
}

static void draw_frame_row(struct view *view, struct pen *pen, const struct variable_row *row) {
    const struct frame *frame = &row->frame;
    bool is_selected = row->frame_number == view->frame_number;
    if (frame->file)
        print_right(pen, frame->is_own ? mix(COLOR_PANEL, COLOR_SOURCE, 0.8) : COLOR_FAINT, " %.40s:%u",
                    file_name(frame->file), frame->line);
    print_left(pen, COLOR_FAINT, "#%zu ", row->frame_number);
    print_left(pen,
               is_selected     ? COLOR_CURSOR | BOLD
               : frame->is_own ? COLOR_DIM
                               : COLOR_FAINT,
               "%s", frame->code.name ? frame->code.name : "?");
    if (is_inlined(frame) && cells_left(pen) > (int)strlen("  inlined"))
        print_left(pen, COLOR_FAINT, "  inlined");
}

// A value that is only known from earlier is faint, and says so.
static void draw_value_row(struct view *view, struct pen *pen, const struct variable_row *row, int name_cells,
                           bool is_selected) {
    const struct answer *answer = &row->answer;
    const char *text = answer->earlier ? answer->earlier : answer->value.text;
    int value_x = pen->x + (name_cells + 1) * view->canvas.cell;
    print_left(pen, is_selected ? COLOR_SELECTED : COLOR_DIM, "%.60s ",
               row->variable ? row->variable->name : view->expression.text);
    pen->x = max_int(pen->x, value_x);
    if (answer->earlier)
        print_right(pen, COLOR_FAINT, " last known, at step %" PRIu64, answer->position.step);
    else if (answer->launched && !answer->value.absence)
        print_right(pen, COLOR_FAINT, " as launched");
    else if (cells_left(pen) > (int)(strlen(text) + strlen(answer->type.text)) + 2)
        print_right(pen, COLOR_FAINT, "%s", answer->type.text);
    uint32_t color = answer->value.absence ? COLOR_FAINT : row->has_changed ? COLOR_CHANGED : COLOR_TEXT;
    print_left(pen, !strcmp(text + (*text == '-'), "nan") ? COLOR_ERROR : color, "%s", text);
}

static void draw_row(struct view *view, struct rect area, size_t index, int name_cells) {
    const struct variables_state *state = &view->variables;
    const struct variable_row *row = &state->rows.items[index];
    bool is_hovered = add_hit_area(view, area, action_of_row(row));
    bool is_selected =
        row->kind != VARIABLE_ROW_FRAME && has_expression(view) && row->variable == view->expression.variable;
    struct pen pen = pen_in(&view->canvas, area);
    if (is_selected || is_hovered || (view->focus == PANEL_VARIABLES && index == state->current))
        highlight_row(view, area, is_selected ? COLOR_SELECTED : COLOR_DIM, is_selected ? 0.14 : 0.08);
    if (row->kind == VARIABLE_ROW_FRAME) {
        draw_frame_row(view, &pen, row);
        if (is_hovered)
            set_tooltip(view, "Click to show this frame's variables; also [ and ].");
        return;
    }
    skip_cells(&pen, state->rows.items->kind == VARIABLE_ROW_FRAME ? 3 : 0);
    draw_value_row(view, &pen, row, name_cells, is_selected);
    if (is_hovered && row->variable) {
        char *remark = describe_remark(&row->answer, row->variable->name);
        set_tooltip(view, "%s %s = %s%s. Click to select, and again to go to its last change.",
                    row->answer.type.text, row->variable->name, row->answer.value.text, remark);
        free(remark);
    }
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    const struct variables_state *state = &view->variables;
    int name_cells = 0;
    print_right(title, COLOR_CURSOR, "lane %u%s", view->cursor->lane,
                view->cursor->exec >> view->cursor->lane & 1 ? "" : ", off");
    if (view->frame.code.name)
        print_left(title, COLOR_DIM, "%s", view->frame.code.name);
    if (!state->rows.count && !state->is_stale)
        draw_notice(view, body,
                    view->frame.code.scope ? "None here."
                                           : "This code has no debug information on variables.");
    for (size_t i = 0; i < state->rows.count; i++)
        if (state->rows.items[i].variable)
            name_cells =
                clamp_int((int)strlen(state->rows.items[i].variable->name) + 1, name_cells, MOST_NAME_CELLS);
    const struct scroll *scroll =
        scroll_rows(view, PANEL_VARIABLES, body, (int64_t)state->rows.count, (int64_t)state->current);
    for (int i = 0; i < scroll->visible; i++)
        draw_row(view, row_area(view, body, i), (size_t)(scroll->top + i), name_cells);
}

static void move(struct view *view, int rows) {
    struct variables_state *state = &view->variables;
    state->current = (size_t)clamp_int((int)state->current + rows, 0, (int)state->rows.count - 1);
    view->scrolls[PANEL_VARIABLES].must_reveal = true;
}

static void enter(struct view *view) {
    if (view->variables.current < view->variables.rows.count)
        perform_action(view, action_of_row(&view->variables.rows.items[view->variables.current]));
}

const struct panel variables_panel = {"Variables", draw, move, enter, rebuild_rows};
