// The keys: what they do, the bar that shows the main ones, and the help that shows all.
#include "view/widgets.h"

#include <string.h>

struct binding {
    int key;           // 0 for a heading, or for a row that only the help has
    const char *label; // NULL if the help leaves it out
    const char *name;  // in the bar; NULL if that leaves it out
    const char *help;
    struct action action;
};

#define DOES(what) {.kind = ACTION_##what}
#define RUNS_TO(goal) {.kind = ACTION_RUN_TO, .number = GOAL_##goal}
#define UNDOES(what) {.kind = ACTION_##what, .is_reversed = true}

static const struct binding bindings[] = {
    {0, NULL, NULL, "Move; with Shift, backward", DOES(NONE)},
    {'s', "s", "step", "one instruction", DOES(STEP)},
    {'l', "l", "line", "one source line, over any calls", {.kind = ACTION_LINE, .number = LINE_OVER}},
    {'i', "i", "into", "one source line, into any calls", {.kind = ACTION_LINE, .number = LINE_INTO}},
    {'o', "o", "out", "out of the function", {.kind = ACTION_LINE, .number = LINE_OUT}},
    {'c', "c", "continue", "to a breakpoint, watchpoint or finding", DOES(CONTINUE)},
    {'w', "w", "write", "to a write of the selection; W is its writer", RUNS_TO(WRITE)},
    {'f', "f", "finding", "to a finding", RUNS_TO(FINDING)},
    {'d', "d", NULL, "to a failed test's next wrong value", DOES(NEXT_FAILURE)},
    {'e', "e", "exec", "to a change of EXEC", RUNS_TO(EXEC)},
    {'b', "b", "barrier", "to a barrier", RUNS_TO(BARRIER)},
    {'n', "n", "NaN", "to an instruction that gives a NaN", RUNS_TO(NAN)},
    {'r', "r", NULL, "to the picked row of the listing", RUNS_TO(ADDRESS)},
    {'j', "j", NULL, "to the end of the wave; also End and Home", DOES(EDGE)},
    {'v', "v", "wave", "next wave", DOES(WAVE)},
    {'g', "g", NULL, "next workgroup, recorded anew if need be", DOES(WORKGROUP)},
    {'k', "k", NULL, "next launch or test case", DOES(LAUNCH)},
    {'u', "u", "undo", "undo a jump; U does it again", UNDOES(HISTORY)},
    {KEY_RIGHT, "← →", "lane", "lane", DOES(LANE)},
    {0, NULL, NULL, "Colours", DOES(NONE)},
    {0, "■", NULL, "the cursor, and what runs next", {.number = COLOR_CURSOR}},
    {0, "■", NULL, "the selection, and its other uses", {.number = COLOR_SELECTED}},
    {0, "■", NULL, "changed by the last instruction", {.number = COLOR_CHANGED}},
    {0, "■", NULL, "a lane that is on", {.number = COLOR_ACTIVE}},
    {0, "■", NULL, "a lane that is off, or code that never ran", {.number = COLOR_FAINT}},

    {0, NULL, NULL, "Look", DOES(NONE)},
    {'/', "/", "go to", "go to a value, step, line; break, watch", DOES(PROMPT)},
    {'x', "x", "format", "next format of values", DOES(FORMAT)},
    {'p', "p", "break", "breakpoint on the picked row; also Space", DOES(BREAKPOINT)},
    {'t', "t", NULL, "watchpoint on the selection", DOES(WATCH)},
    {']', "[ ]", NULL, "the frame that was called; its caller", DOES(NEXT_FRAME)},
    {'m', "m", NULL, "next picture or texture; a: its channels", DOES(NEXT_PICTURE)},
    {'h', "h", NULL, "a shader's inputs and outputs", {.kind = ACTION_FOCUS, .number = PANEL_SHADER}},
    {'\t', "Tab", NULL, "next panel; also its digit", DOES(NEXT_PANEL)},
    {KEY_DOWN, "↑ ↓", NULL, "move in the panel; also Page Up and Down", {.kind = ACTION_MOVE, .number = 1}},
    {'\n', "Enter", NULL, "go to the row, or to the value's writer", DOES(ENTER)},
    {0, "Space", NULL, "in Why: open or fold a value's inputs", DOES(NONE)},
    {'z', "z", NULL, "give the panel the whole window", DOES(ENLARGE)},
    {'+', "+ -", NULL, "zoom the timeline or picture; Ctrl: the text", DOES(ZOOM_TIME)},
    {KEY_ESCAPE, "Esc", NULL, "stop a search, or drop the selection", DOES(ESCAPE)},
    {'?', "?", NULL, "this help", DOES(HELP)},
    {'q', "q", NULL, "quit", DOES(QUIT)},
    {0, NULL, NULL, "Mouse", DOES(NONE)},
    {0, "click", NULL, "a value selects it; again, to its writer", DOES(NONE)},
    {0, "click", NULL, "a row of Why or Findings goes there", DOES(NONE)},
    {0, "click", NULL, "a row's margin sets a breakpoint", DOES(NONE)},
    {0, "click", NULL, "a pixel goes to its lane", DOES(NONE)},
    {0, "twice", NULL, "on an instruction or a line runs to it", DOES(NONE)},
    {0, "drag", NULL, "along the timeline moves the cursor", DOES(NONE)},
    {0, "wheel", NULL, "scrolls; zooms the timeline or a picture", DOES(NONE)},

    {'[', NULL, NULL, NULL, UNDOES(NEXT_FRAME)},
    {'a', NULL, NULL, NULL, DOES(CHANNELS)},
    {KEY_LEFT, NULL, NULL, NULL, UNDOES(LANE)},
    {KEY_UP, NULL, NULL, NULL, {.kind = ACTION_MOVE, .number = 1, .is_reversed = true}},
    {KEY_PAGE_DOWN, NULL, NULL, NULL, DOES(PAGE)},
    {KEY_PAGE_UP, NULL, NULL, NULL, UNDOES(PAGE)},
    {KEY_END, NULL, NULL, NULL, DOES(EDGE)},
    {KEY_HOME, NULL, NULL, NULL, UNDOES(EDGE)},
    {' ', NULL, NULL, NULL, DOES(BREAKPOINT)},
    {':', NULL, NULL, NULL, DOES(PROMPT)},
    {'=', NULL, NULL, NULL, DOES(ZOOM_TIME)},
    {'-', NULL, NULL, NULL, UNDOES(ZOOM_TIME)},
    {KEY_TEXT_LARGER, NULL, NULL, NULL, DOES(ZOOM_TEXT)},
    {KEY_TEXT_SMALLER, NULL, NULL, NULL, UNDOES(ZOOM_TEXT)},
};

enum { BINDING_COUNT = COUNT_OF(bindings), LABEL_CELLS = 7, HELP_COLUMN_CELLS = 54 };

struct action action_of_key(int key, bool has_shift) {
    if (key >= '0' && key <= '9')
        return (struct action){.kind = ACTION_FOCUS, .number = (uint64_t)(key == '0' ? 9 : key - '1')};
    for (size_t i = 0; key && i < BINDING_COUNT; i++) {
        struct action action = bindings[i].action;
        action.is_reversed ^= has_shift;
        if (bindings[i].key == key)
            return action;
    }
    return (struct action)DOES(NONE);
}

static void draw_key(struct view *view, struct pen *pen, const struct binding *binding, const char *name) {
    struct canvas *canvas = &view->canvas;
    int padding = scaled(canvas, 4), label_cells = binding->key < KEY_LEFT ? 1 : 3;
    struct rect cap = {pen->x, pen->y, label_cells * canvas->cell + 2 * padding, canvas->line}, whole = cap;
    whole.width += padding + (int)strlen(name) * canvas->cell;
    if (whole.x + whole.width > pen->right)
        return;
    bool is_hovered = add_hit_area(view, whole, binding->action);
    fill_rounded(canvas, cap, scaled(canvas, 3), is_hovered ? COLOR_FAINT : COLOR_RAISED);
    pen->x += padding;
    print_left(pen, COLOR_TEXT, "%s", binding->label);
    pen->x += 2 * padding;
    print_left(pen, COLOR_DIM, "%s", name);
    pen->x += scaled(canvas, 12);
    if (is_hovered)
        set_tooltip(view, "%s: %s", binding->label, binding->help);
}

void draw_key_bar(struct view *view, struct rect area) {
    struct pen help = pen_in(&view->canvas, cut_right(&area, 8 * view->canvas.cell));
    struct pen pen = pen_in(&view->canvas, area);
    print_right(&pen, COLOR_FAINT, "  Shift reverses  ");
    for (const struct binding *binding = bindings; binding < bindings + BINDING_COUNT; binding++) {
        bool needs_calls = binding->action.kind == ACTION_LINE && binding->action.number != LINE_OVER;
        if (binding->name && (view->has_debug_info || !needs_calls))
            draw_key(view, &pen, binding, binding->name);
        if (binding->action.kind == ACTION_HELP)
            draw_key(view, &help, binding, "help");
    }
}

static void draw_help_row(struct pen pen, const struct binding *binding) {
    int left = pen.x;
    if (!binding->label) {
        print_left(&pen, COLOR_TEXT | BOLD, "%s", binding->help);
        return;
    }
    bool is_swatch = binding->action.kind == ACTION_NONE && binding->action.number;
    print_left(&pen, is_swatch ? (uint32_t)binding->action.number : COLOR_CURSOR, "%s", binding->label);
    pen.x = left + LABEL_CELLS * pen.canvas->cell;
    print_left(&pen, COLOR_DIM, "%s", binding->help);
}

void draw_help(struct view *view, struct rect area) {
    struct canvas *canvas = &view->canvas;
    // A blank row comes before each heading.
    const struct binding *rows[2 * BINDING_COUNT] = {0};
    int count = 0;
    for (const struct binding *binding = bindings; binding->help; binding++) {
        count += !binding->label;
        rows[count++] = binding;
    }
    int padding = scaled(canvas, 20), column_width = HELP_COLUMN_CELLS * canvas->cell;
    int columns = area.width >= 2 * column_width + 2 * padding ? 2 : 1,
        height = (count + columns - 1) / columns;
    struct rect card = inset(area, max_int((area.width - columns * column_width) / 2 - padding, 0),
                             max_int((area.height - (height + 1) * canvas->line) / 2, canvas->line));
    view->hit_areas.count = 0;
    json_array_clear(canvas->texts);
    add_hit_area(view, area, (struct action)DOES(HELP));
    tint(canvas, area, COLOR_BACKDROP, 0.8);
    fill_rounded(canvas, card, scaled(canvas, 10), COLOR_BORDER);
    fill_rounded(canvas, inset(card, scaled(canvas, 1), scaled(canvas, 1)), scaled(canvas, 9), COLOR_PANEL);

    struct rect body = inset(card, padding, 0);
    view->scrolls[PANEL_HELP].area = area;
    const struct scroll *scroll = scroll_rows(view, PANEL_HELP, body, height, -1);
    for (int column = 0; column < columns; column++) {
        struct rect strip = cut_left(&body, column_width);
        for (int row = 0; row < scroll->visible; row++)
            if (rows[column * height + scroll->top + row])
                draw_help_row(pen_in(canvas, row_area(view, strip, row)),
                              rows[column * height + scroll->top + row]);
    }
}
