// A variable or an expression as the selection, and the actions on source lines and frames.
#include "view/view.h"

#include <string.h>

static bool has_variable(const struct frame *frame, const gcnsim_variable *variable) {
    for (const gcnsim_scope *scope = frame->code.scope; scope; scope = scope->parent)
        for (size_t i = 0; i < scope->variable_count; i++)
            if (&scope->variables[i] == variable)
                return true;
    return false;
}

// A variable stays selected while the cursor is in a function that its own has called.
static gcnsim_status find_frame_of_selection(struct view *view, struct frame *frame, gcnsim_error *error) {
    *frame = view->frame;
    while (view->expression.variable && !has_variable(frame, view->expression.variable))
        if (!move_to_caller(view->debugger, frame))
            return refuse(error, "%s is not in scope here", view->expression.text);
    return GCNSIM_OK;
}

gcnsim_status ask_selection(struct view *view, uint32_t lane, size_t most_scalars, struct answer *answer,
                            gcnsim_error *error) {
    const struct selected_expression *selected = &view->expression;
    struct frame frame;
    TRY(find_frame_of_selection(view, &frame, error));
    return ask_in_frame(view->debugger, view->cursor->position, &frame,
                        (struct question){selected->text, selected->variable, view->format, most_scalars},
                        lane, answer, error);
}

// The other panels mark the register or the memory that holds the value now.
void follow_expression(struct view *view) {
    struct answer answer;
    gcnsim_error error;
    if (!has_expression(view))
        return;
    view->selection = (struct location){.lane = GCNSIM_EVERY_LANE}; // no register
    if (ask_selection(view, view->cursor->lane, 1, &answer, &error))
        return;
    if (answer.part_count && !answer.earlier)
        show_location(view, answer.parts[0]);
    free_answer(&answer);
}

gcnsim_status select_expression(struct view *view, const char *text, const gcnsim_variable *variable,
                                gcnsim_error *error) {
    struct answer answer;
    variable = variable ? variable : find_variable(&view->frame, text, NULL);
    TRY(ask(view->debugger, (struct question){text, variable, FORMAT_COUNT, 1}, view->cursor->lane, &answer,
            error));
    free_answer(&answer);
    snprintf(view->expression.text, sizeof view->expression.text, "%s", text);
    view->expression.variable = variable;
    view->is_following = false;
    view->why.is_stale = view->variables.is_stale = view->lane_texts.is_stale = true;
    follow_expression(view);
    return GCNSIM_OK;
}

void click_variable(struct view *view, const gcnsim_variable *variable) {
    gcnsim_error error;
    if (view->expression.variable == variable)
        move_cursor(view, action_of_key('w', true));
    else
        check_status(view, select_expression(view, variable->name, variable, &error), &error);
}

void choose_frame(struct view *view, uint64_t number) {
    gcnsim_error error;
    if (!check_status(view, select_frame(view->debugger, number, &error), &error))
        return;
    follow_frame(view);
    follow_expression(view);
    view->why.is_stale |= has_expression(view);
}

void toggle_line_breakpoint(struct view *view) {
    struct code_addresses addresses;
    gcnsim_error error;
    if (find_picked_line(view, &addresses, &error))
        toggle_breakpoint_at(view, &addresses);
    else
        show_message(view, COLOR_ERROR, "%s", error.message);
}

static bool is_selection(const struct view *view, const struct breakpoint *point) {
    return point->is_watchpoint && point->expression && !strcmp(point->expression, view->expression.text) &&
           (!watches_expression(point) ||
            (point->wave == view->cursor->position.wave && point->location.lane == view->cursor->lane));
}

void toggle_expression_watchpoint(struct view *view) {
    struct breakpoint *point;
    gcnsim_error error;
    for (size_t i = 0; (point = breakpoint_at(view->debugger, i)); i++) {
        if (is_selection(view, point)) {
            show_message(view, COLOR_TEXT, "Watchpoint %u on %s is deleted", point->number,
                         point->expression);
            delete_breakpoint(view->debugger, point->number);
            return;
        }
    }
    struct breakpoint watch;
    if (check_status(view, watch_selection(view, &watch, &error), &error))
        show_message(view, COLOR_TEXT, "Watchpoint %u on %s; c runs to its next change",
                     add_prepared_watchpoint(view->debugger, &watch)->number, view->expression.text);
}

gcnsim_status watch_selection(struct view *view, struct breakpoint *watch, gcnsim_error *error) {
    const struct selected_expression *selected = &view->expression;
    struct frame frame;
    TRY(find_frame_of_selection(view, &frame, error));
    return prepare_watchpoint(view->debugger, &frame, view->expression.text, selected->variable, watch,
                              error);
}
