// What the actions do, but for those that move the cursor.
#include "view/widgets.h"

#include <stdarg.h>
#include <string.h>

enum { MAX_TEXT_ZOOM = 12, MIN_TEXT_ZOOM = -4 };

void say(struct view *view, uint32_t color, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view->message, sizeof view->message, format, arguments);
    va_end(arguments);
    view->message_color = color;
}

bool succeeds(struct view *view, gcnsim_status status, const gcnsim_error *error) {
    if (status != GCNSIM_OK)
        say(view, COLOR_ERROR, "%s", error->message);
    return status == GCNSIM_OK;
}

void select_place(struct view *view, struct place place) {
    gcnsim_error error;
    if (place.lane != GCNSIM_EVERY_LANE)
        debugger_set_lane(view->debugger, place.lane, &error);
    place.lane = GCNSIM_EVERY_LANE;
    view->selection = place;
    view->is_following = false;
    view->why.is_stale = true;
    if (place.is_memory) {
        show_memory_at(view, place.span);
    } else if (gcnsim_has_lanes(place.reg)) {
        view->shown_vector = (gcnsim_register){place.reg.file, place.reg.first, 1};
        view->scrolls[PANEL_VECTORS].must_reveal = view->scrolls[PANEL_LANES].must_reveal = true;
    } else {
        view->scrolls[PANEL_SCALARS].must_reveal = true;
    }
}

struct place selected_value(const struct view *view) {
    struct place place = view->selection;
    if (!place.is_memory && gcnsim_has_lanes(place.reg))
        place.lane = view->cursor->lane;
    return place;
}

static bool is_same_place(const struct place *a, const struct place *b) {
    if (a->is_memory || b->is_memory)
        return a->is_memory == b->is_memory && a->span.space == b->span.space &&
               a->span.address == b->span.address;
    return a->reg.file == b->reg.file && a->reg.first == b->reg.first && a->lane == b->lane;
}

static void click_value(struct view *view, struct place place) {
    struct place selected = selected_value(view);
    if (!place.is_memory && gcnsim_has_lanes(place.reg) && place.lane == GCNSIM_EVERY_LANE)
        place.lane = view->cursor->lane;
    if (!view->is_following && is_same_place(&place, &selected)) {
        move_cursor(view, action_of_key('w', true));
        return;
    }
    // What was clicked must not scroll away from under the mouse.
    int64_t top = view->scrolls[view->focus].top;
    select_place(view, place);
    view->scrolls[view->focus].top = top;
    view->scrolls[view->focus].must_reveal = false;
}

static void toggle_breakpoint(struct view *view, size_t index) {
    const struct listing *listing = &view->listing;
    if (index >= listing->row_count)
        return;
    struct code_addresses addresses = {1, {listing->rows[index].address}};
    struct breakpoint *point = breakpoint_on(view->debugger, addresses.items[0]);
    char name[CODE_NAME_SIZE];
    gcnsim_error error;
    name_address(listing, addresses.items[0], name);
    if (point) {
        say(view, COLOR_TEXT, "Breakpoint %u is deleted", point->number);
        delete_breakpoint(view->debugger, point->number);
    } else if (succeeds(view, add_breakpoint(view->debugger, &addresses, &point, &error), &error)) {
        say(view, COLOR_TEXT, "Breakpoint %u at %s", point->number, name);
    }
}

static void toggle_watchpoint(struct view *view) {
    struct place place = selected_value(view);
    struct breakpoint *point;
    char name[PLACE_TEXT_SIZE];
    gcnsim_error error;
    name_place(view->cursor->run, &place, name);
    view->is_following = false;
    for (size_t i = 0; (point = breakpoint_at(view->debugger, i)); i++) {
        if (point->is_watchpoint && is_same_place(&point->place, &place) &&
            (place.is_memory || point->wave == view->cursor->position.wave)) {
            say(view, COLOR_TEXT, "Watchpoint %u on %s is deleted", point->number, name);
            delete_breakpoint(view->debugger, point->number);
            return;
        }
    }
    if (succeeds(view, add_watchpoint(view->debugger, &place, &point, &error), &error))
        say(view, COLOR_TEXT, "Watchpoint %u on %s; c runs to its next change", point->number, name);
}

static void change_format(struct view *view, int direction) {
    view->format =
        (enum value_format)(((int)view->format + direction + FORMAT_COUNT + 1) % (FORMAT_COUNT + 1));
    view->scrolls[PANEL_LANES].must_reveal = view->scrolls[PANEL_SCALARS].must_reveal = true;
    view->memory.must_follow = true;
}

static void focus_on(struct view *view, enum panel_id panel) {
    view->focus = panel;
    if (panel != PANEL_LISTING)
        view->lower_panel = panel;
}

static void focus_on_next(struct view *view, int direction) {
    do
        focus_on(view, (enum panel_id)(((int)view->focus + direction + PANEL_COUNT) % PANEL_COUNT));
    while (view->focus == PANEL_FINDINGS && !view->cursor->run->finding_count);
}

static void escape(struct view *view) {
    if (view->is_enlarged) {
        view->is_enlarged = false;
    } else if (!view->is_following) {
        view->is_following = true;
        follow_cursor(view);
        say(view, COLOR_TEXT, "The selection follows what the instructions write");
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
    if (timeline->span > 0)
        zoom_timeline(view, factor, ((double)view->cursor->position.step - timeline->first) / timeline->span);
}

void perform(struct view *view, struct action action) {
    const struct panel *panel = panels[view->focus];
    int direction = action.is_reversed ? -1 : 1;
    view->message[0] = '\0';
    switch (action.kind) {
    case ACTION_NONE: break;
    case ACTION_SELECT: click_value(view, action.place); break;
    case ACTION_PICK_ROW: pick_row(view, action); break;
    case ACTION_BREAKPOINT: toggle_breakpoint(view, view->picked_row); break;
    case ACTION_BREAKPOINT_AT: toggle_breakpoint(view, action.number); break;
    case ACTION_WATCH: toggle_watchpoint(view); break;
    case ACTION_FOLD: fold_why_node(view, action.number); break;
    case ACTION_WHY_NODE: go_to_why_node(view, action.number); break;
    case ACTION_SHOW_MEMORY: show_memory_at(view, action.place.span); break;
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
