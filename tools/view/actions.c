// The actions that do not move the cursor.
#include "view/viewport.h"
#include "view/widgets.h"

#include <stdarg.h>

enum { MAX_TEXT_ZOOM = 12, MIN_TEXT_ZOOM = -4 };

void show_message(struct view *view, uint32_t color, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view->message, sizeof view->message, format, arguments);
    va_end(arguments);
    view->message_color = color;
}

bool check_status(struct view *view, gcnsim_status status, const gcnsim_error *error) {
    if (status != GCNSIM_OK)
        show_message(view, COLOR_ERROR, "%s", error->message);
    return status == GCNSIM_OK;
}

void select_location(struct view *view, struct location location) {
    gcnsim_error error;
    if (location.lane != GCNSIM_EVERY_LANE)
        debugger_set_lane(view->debugger, location.lane, &error);
    view->expression = (struct selected_expression){0};
    view->is_following = false;
    view->why.is_stale = view->variables.is_stale = true;
    show_location(view, location);
}

void show_location(struct view *view, struct location location) {
    location.lane = GCNSIM_EVERY_LANE;
    view->selection = location;
    if (location.is_memory) {
        show_memory_at(view, location.span);
    } else if (gcnsim_has_lanes(location.reg)) {
        view->shown_vector = (gcnsim_register){location.reg.file, location.reg.first, 1};
        view->scrolls[PANEL_VECTORS].must_reveal = view->scrolls[PANEL_LANES].must_reveal = true;
    } else {
        view->scrolls[PANEL_SCALARS].must_reveal = true;
    }
}

void select_subject(struct view *view, struct subject subject) {
    if (subject.is_set)
        select_location(view, subject.location);
    else
        view->is_following = true;
}

struct location selected_value(const struct view *view) {
    struct location location = view->selection;
    if (!location.is_memory &&
        (gcnsim_has_lanes(location.reg) || (gcnsim_is_exec(location.reg) && view->has_shader_io)))
        location.lane = view->cursor->lane;
    return location;
}

static bool is_same_location(const struct location *a, const struct location *b) {
    if (a->is_memory || b->is_memory)
        return a->is_memory == b->is_memory && a->span.space == b->span.space &&
               a->span.address == b->span.address;
    return a->reg.file == b->reg.file && a->reg.first == b->reg.first && a->lane == b->lane;
}

static void click_value(struct view *view, struct location location) {
    struct location selected = selected_value(view);
    if (!location.is_memory && gcnsim_has_lanes(location.reg) && location.lane == GCNSIM_EVERY_LANE)
        location.lane = view->cursor->lane;
    if (!view->is_following && !has_expression(view) && is_same_location(&location, &selected)) {
        move_cursor(view, action_of_key('w', true));
        return;
    }
    // What was clicked must not scroll away from under the mouse.
    int64_t top = view->scrolls[view->focus].top;
    select_location(view, location);
    view->scrolls[view->focus].top = top;
    view->scrolls[view->focus].must_reveal = false;
}

void toggle_breakpoint_at(struct view *view, const struct code_addresses *addresses) {
    struct breakpoint *point = breakpoint_on(view->debugger, addresses->items[0]);
    char name[CODE_NAME_SIZE];
    name_address(&view->listing, addresses->items[0], name);
    if (point) {
        show_message(view, COLOR_TEXT, "Breakpoint %u is deleted", point->number);
        delete_breakpoint(view->debugger, point->number);
    } else {
        show_message(view, COLOR_TEXT, "Breakpoint %u at %s",
                     add_breakpoint(view->debugger, addresses)->number, name);
    }
}

static void toggle_breakpoint(struct view *view, size_t index) {
    if (index < view->listing.row_count)
        toggle_breakpoint_at(view, &(struct code_addresses){1, {view->listing.rows[index].address}});
}

static void toggle_watchpoint(struct view *view) {
    struct location location = selected_value(view);
    struct breakpoint *point;
    char name[LOCATION_TEXT_SIZE];
    name_location(view->cursor->run, &location, name);
    view->is_following = false;
    for (size_t i = 0; (point = breakpoint_at(view->debugger, i)); i++) {
        if (point->is_watchpoint && !watches_expression(point) &&
            is_same_location(&point->location, &location) &&
            (location.is_memory || point->wave == view->cursor->position.wave)) {
            show_message(view, COLOR_TEXT, "Watchpoint %u on %s is deleted", point->number, name);
            delete_breakpoint(view->debugger, point->number);
            return;
        }
    }
    point = add_watchpoint(view->debugger, &location);
    show_message(view, COLOR_TEXT, "Watchpoint %u on %s; c runs to its next change", point->number, name);
}

static void change_format(struct view *view, int direction) {
    do
        view->format =
            (enum value_format)(((int)view->format + direction + FORMAT_COUNT + 1) % (FORMAT_COUNT + 1));
    while (!is_format_of_target(view->format, view->cursor->run->target));
    view->scrolls[PANEL_LANES].must_reveal = view->scrolls[PANEL_SCALARS].must_reveal = true;
    view->memory.must_follow = view->variables.is_stale = view->lane_texts.is_stale = true;
}

static void focus_on(struct view *view, enum panel_id panel) {
    if (panel >= PANEL_PICTURE && !panel_applies(view, panel))
        return;
    view->focus = panel;
    if (panel != PANEL_LISTING)
        view->lower_panel = panel;
    if (machine_panels(view) >> panel & 1)
        view->machine_panel = panel;
}

static void focus_on_next(struct view *view, int direction) {
    enum panel_id id = view->focus;
    do
        id = (enum panel_id)(((int)id + direction + PANEL_COUNT) % PANEL_COUNT);
    while (!panel_applies(view, id));
    focus_on(view, id);
}

// The key first brings the panel into view, if it is hidden.
static void show_next_picture(struct view *view, struct action action) {
    if (view->scrolls[PANEL_PICTURE].area.width || !panel_applies(view, PANEL_PICTURE))
        perform_picture_action(view, action);
    focus_on(view, PANEL_PICTURE);
}

static void escape(struct view *view) {
    if (view->is_enlarged) {
        view->is_enlarged = false;
    } else if (!view->is_following) {
        view->is_following = true;
        view->expression = (struct selected_expression){0};
        follow_cursor(view);
        show_message(view, COLOR_TEXT, "The selection follows what the instructions write");
    }
}

static void pick_row(struct view *view, struct action action) {
    view->picked_row = action.number;
    view->scrolls[PANEL_LISTING].must_reveal = !contains(
        (struct rect){0, (int)view->scrolls[PANEL_LISTING].top, 1, view->scrolls[PANEL_LISTING].visible}, 0,
        (int)action.number);
    if (action.is_double_click)
        listing_panel.enter(view);
}

static void zoom_about_cursor(struct view *view, double factor) {
    const struct timeline_state *timeline = &view->timeline;
    if (view->focus == PANEL_PICTURE)
        zoom_viewport(&view->picture.viewport, factor, -1, -1);
    else if (timeline->span > 0)
        zoom_timeline(view, factor, ((double)view->cursor->position.step - timeline->first) / timeline->span);
}

void perform_action(struct view *view, struct action action) {
    const struct panel *panel = panels[view->focus];
    int direction = action.is_reversed ? -1 : 1;
    view->message[0] = '\0';
    switch (action.kind) {
    case ACTION_NONE: break;
    case ACTION_SELECT: click_value(view, action.location); break;
    case ACTION_PICK_ROW: pick_row(view, action); break;
    case ACTION_PICK_LINE:
        pick_line(view, (uint32_t)action.number);
        if (action.is_double_click)
            source_panel.enter(view);
        break;
    case ACTION_SELECT_VARIABLE: click_variable(view, action.variable); break;
    case ACTION_FRAME: choose_frame(view, action.number); break;
    case ACTION_NEXT_FRAME:
        if (!action.is_reversed || view->frame_number)
            choose_frame(view, view->frame_number + (uint64_t)direction);
        break;
    case ACTION_BREAKPOINT:
        if (view->focus == PANEL_SOURCE)
            toggle_line_breakpoint(view);
        else
            toggle_breakpoint(view, view->picked_row);
        break;
    case ACTION_BREAKPOINT_ON_LINE:
        pick_line(view, (uint32_t)action.number);
        toggle_line_breakpoint(view);
        break;
    case ACTION_BREAKPOINT_AT: toggle_breakpoint(view, action.number); break;
    case ACTION_WATCH: (has_expression(view) ? toggle_expression_watchpoint : toggle_watchpoint)(view); break;
    case ACTION_FOLD: fold_why_node(view, action.number); break;
    case ACTION_WHY_NODE: go_to_why_node(view, action.number); break;
    case ACTION_SHOW_MEMORY: show_memory_at(view, action.location.span); break;
    case ACTION_PIXEL:
    case ACTION_SHOW_TARGET:
    case ACTION_SHOW_TEXTURE:
    case ACTION_LEVEL:
    case ACTION_CHANNELS: perform_picture_action(view, action); break;
    case ACTION_NEXT_PICTURE: show_next_picture(view, action); break;
    case ACTION_FORMAT: change_format(view, direction); break;
    case ACTION_ZOOM_TIME: zoom_about_cursor(view, action.is_reversed ? 0.5 : 2); break;
    case ACTION_ZOOM_TEXT:
        view->text_zoom = clamp_int(view->text_zoom + direction, MIN_TEXT_ZOOM, MAX_TEXT_ZOOM);
        break;
    case ACTION_FOCUS: focus_on(view, (enum panel_id)action.number); break;
    case ACTION_NEXT_PANEL: focus_on_next(view, direction); break;
    case ACTION_ENLARGE: view->is_enlarged = !view->is_enlarged; break;
    case ACTION_MOVE: panel->move(view, direction); break;
    case ACTION_PAGE:
        panel->move(view, direction * max_int(view->scrolls[view->focus].visible - 1, 1));
        break;
    case ACTION_ENTER:
        if (panel->enter)
            panel->enter(view);
        else
            move_cursor(view, action_of_key('w', true));
        break;
    case ACTION_SCROLL: {
        struct scroll *scroll = &view->scrolls[action.number];
        scroll->top = (int64_t)(action.down * (double)scroll->row_count) - scroll->visible / 2;
        break;
    }
    case ACTION_PROMPT:
        view->shows_prompt = true;
        view->prompt[0] = '\0';
        break;
    case ACTION_HELP: view->shows_help = !view->shows_help; break;
    case ACTION_ESCAPE: escape(view); break;
    case ACTION_QUIT: view->wants_to_quit = true; break;
    default: move_cursor(view, action); break;
    }
}
