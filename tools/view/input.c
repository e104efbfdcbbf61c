// From keys and the mouse to actions. It knows nothing of SDL, so --keys takes the same path as a window.
#include "sim/support/utf8.h"
#include "view/view.h"
#include "view/viewport.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { ROWS_PER_NOTCH = 3 };

static void edit_prompt(struct view *view, int key) {
    size_t length = strlen(view->prompt);
    if (key == '\n' || key == KEY_ESCAPE)
        view->shows_prompt = false;
    if (key == '\n') {
        run_prompt(view);
    } else if (key == '\b' && length) {
        while (length > 1 && utf8_is_continuation(view->prompt[length - 1]))
            length--;
        view->prompt[length - 1] = '\0';
    } else if (key >= ' ' && key < KEY_LEFT && length + 1 < sizeof view->prompt) {
        view->prompt[length] = (char)key;
        view->prompt[length + 1] = '\0';
    }
}

void press_key(struct view *view, int key, bool has_shift) {
    struct action action = action_of_key(key, has_shift);
    bool scrolls = action.kind == ACTION_MOVE || action.kind == ACTION_PAGE;
    if (view->shows_prompt)
        edit_prompt(view, key);
    else if (view->shows_help && scrolls)
        view->scrolls[PANEL_HELP].top += action.is_reversed ? -ROWS_PER_NOTCH : ROWS_PER_NOTCH;
    else if (view->shows_help)
        view->shows_help = false;
    else if (action.kind == ACTION_LANE && view->focus == PANEL_PICTURE)
        move_in_picture(view, action.is_reversed ? -1 : 1, 0);
    else if (key == ' ' && view->focus == PANEL_WHY)
        perform_action(view, (struct action){.kind = ACTION_FOLD, .number = view->why.current});
    else
        perform_action(view, action);
}

void type_text(struct view *view, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        press_key(view, view->shows_prompt ? *at : tolower(*at), isupper(*at));
}

void press_keys(struct view *view, const char *keys) {
    for (; keys && *keys; keys++) {
        bool is_escaped = keys[0] == '\\' && keys[1];
        keys += is_escaped;
        draw_complete_frame(view);
        const char *names = "ntelrud", *name = is_escaped ? strchr(names, *keys) : NULL;
        if (name)
            press_key(view,
                      (int[]){'\n', '\t', KEY_ESCAPE, KEY_LEFT, KEY_RIGHT, KEY_UP, KEY_DOWN}[name - names],
                      false);
        else
            type_text(view, (char[]){*keys, '\0'});
    }
}

static void perform_at_mouse(struct view *view, struct hit_area hit) {
    hit.action.across = fmin(fmax((view->mouse_x - hit.area.x + 0.5) / hit.area.width, 0), 1);
    hit.action.down = fmin(fmax((view->mouse_y - hit.area.y + 0.5) / hit.area.height, 0), 1);
    perform_action(view, hit.action);
}

static enum panel_id panel_at_mouse(const struct view *view) {
    enum panel_id id = PANEL_HELP;
    while (id > PANEL_LISTING && !contains(view->scrolls[id].area, view->mouse_x, view->mouse_y))
        id--;
    return id;
}

// The hit area that was added last is on top.
void press_button(struct view *view, bool has_shift, bool is_double_click) {
    size_t index = view->hit_areas.count;
    while (index && !contains(view->hit_areas.items[index - 1].area, view->mouse_x, view->mouse_y))
        index--;
    view->shows_prompt = false;
    view->dragged = index ? view->hit_areas.items[index - 1] : (struct hit_area){0};
    view->dragged.action.is_reversed ^= has_shift;
    view->dragged.action.is_double_click = is_double_click;
    enum panel_id panel = panel_at_mouse(view);
    if (panel != PANEL_HELP && contains(view->scrolls[panel].area, view->mouse_x, view->mouse_y))
        view->focus = panel;
    if (index)
        perform_at_mouse(view, view->dragged);
}

void drag_mouse(struct view *view) {
    enum action_kind kind = view->dragged.action.kind;
    view->dragged.action.is_drag = true;
    if (kind == ACTION_SCROLL || kind == ACTION_SCRUB || kind == ACTION_PIXEL)
        perform_at_mouse(view, view->dragged);
}

void scroll_wheel(struct view *view, int down, int across) {
    struct timeline_state *timeline = &view->timeline;
    enum panel_id panel = panel_at_mouse(view);
    if (panel == PANEL_TIMELINE && view->mouse_x >= timeline->track.x && timeline->track.width > 0) {
        zoom_timeline(view, pow(1.5, -down),
                      (double)(view->mouse_x - timeline->track.x) / timeline->track.width);
        timeline->first += across * timeline->span / 10;
    } else if (panel == PANEL_PICTURE) {
        zoom_viewport(&view->picture.viewport, pow(1.5, -down), view->mouse_x, view->mouse_y);
    } else {
        view->scrolls[panel].top +=
            down * min_int(ROWS_PER_NOTCH, max_int(view->scrolls[panel].visible / 2, 1));
    }
}
