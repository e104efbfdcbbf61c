// The provenance of the selected value, as a tree. Moving to one of its nodes does not rebuild it.
#include "view/widgets.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_LIMIT = 48, FURTHER_LIMIT = 12, WHERE_CELLS = 13 };

// Addresses would crowd out the data, so a node shows them only once the user has been to it.
enum { IS_FOLDED = 1, IS_VISITED = 2 };

static bool has_flag(const struct why_state *why, size_t node, unsigned flag) {
    return node < why->flags.count && why->flags.items[node] & flag;
}

static void set_flag(struct why_state *why, size_t node, unsigned flag, bool is_set) {
    while (why->flags.count <= node)
        LIST_PUSH(why->flags, 0);
    why->flags.items[node] =
        (uint8_t)(is_set ? why->flags.items[node] | flag : why->flags.items[node] & ~flag);
}

static bool is_closed(const struct why_state *why, size_t node) {
    return why->tree.items[node].origin == ORIGIN_UNEXPLORED || has_flag(why, node, IS_FOLDED);
}

static bool is_hidden(const struct why_state *why, size_t index) {
    const struct why_node *node = &why->tree.items[index];
    return node->role == GCNSIM_INPUT_ADDRESS && !has_flag(why, node->parent, IS_VISITED);
}

static size_t next_shown(const struct why_state *why, size_t node) {
    do
        node = next_why_node(&why->tree, node, has_flag(why, node, IS_FOLDED));
    while (node != SIZE_MAX && is_hidden(why, node));
    return node;
}

static size_t node_in_row(const struct why_state *why, int64_t row) {
    size_t node = 0;
    for (; row > 0 && next_shown(why, node) != SIZE_MAX; row--)
        node = next_shown(why, node);
    return node;
}

// Returns the total number of rows if the node is not shown.
static int64_t row_of_node(const struct why_state *why, size_t wanted) {
    int64_t row = 0;
    for (size_t node = 0; node < why->tree.count && node != wanted; node = next_shown(why, node))
        row++;
    return row;
}

static bool has_later_sibling(const struct why_state *why, size_t node) {
    const struct why_node *parent = &why->tree.items[why->tree.items[node].parent];
    while (++node < parent->first_input + parent->input_count)
        if (!is_hidden(why, node))
            return true;
    return false;
}

// The indentation of the tree. It starts at the shallowest visible row, and narrows when the tree is deep.
struct indent {
    int left, step;
    unsigned least;
};

static int left_of(const struct indent *indent, unsigned depth) {
    return indent->left + (int)(depth - indent->least) * indent->step;
}

static void draw_branches(struct view *view, struct rect row, size_t index, const struct indent *indent) {
    struct canvas *canvas = &view->canvas;
    const struct why *tree = &view->why.tree;
    int width = scaled(canvas, 1), middle = row.height / 2;
    for (size_t at = index; tree->items[at].depth > indent->least; at = tree->items[at].parent) {
        int x = left_of(indent, tree->items[at].depth - 1) + canvas->cell / 2;
        int height = has_later_sibling(&view->why, at) ? row.height : at == index ? middle + width : 0;
        fill(canvas, (struct rect){x, row.y, width, height}, mix(COLOR_BORDER, COLOR_FAINT, 0.4));
        if (at == index)
            fill(canvas, (struct rect){x, row.y + middle, indent->step - canvas->cell / 2 - width, width},
                 mix(COLOR_BORDER, COLOR_FAINT, 0.4));
    }
}

static enum value_format format_of_node(const struct view *view, const struct why_node *node) {
    bool fits = view->format != FORMAT_COUNT && format_size(view->format) == location_size(&node->location);
    return fits ? view->format : format_of_why_node(node);
}

static void draw_writer_position(struct view *view, struct pen *pen, const struct why_node *node) {
    char step[COUNT_TEXT_SIZE];
    gcnsim_trace_wave wave, own;
    gcnsim_error error;
    gcnsim_trace *trace = debugger_trace(view->debugger);
    uint64_t own_wave = view->why.tree.items[0].seen_at.wave;
    struct pen column = {pen->canvas, pen->right - WHERE_CELLS * pen->canvas->cell, pen->y, pen->right};
    pen->right = column.x;
    print_right(&column, COLOR_FAINT, " %5s", count_text(node->writer.step, 5, step));
    if (node->writer.wave != own_wave && !gcnsim_trace_read_wave(trace, node->writer.wave, &wave, &error) &&
        !gcnsim_trace_read_wave(trace, own_wave, &own, &error)) {
        bool is_same_group = node->writer.wave - wave.index == own_wave - own.index;
        if (is_same_group)
            print_right(&column, COLOR_CURSOR, "w%u", wave.index);
        else
            print_right(&column, COLOR_CURSOR, wave.run == own.run ? "wg" : "run");
    }
    if (has_source(node->line))
        print_left(&column, mix(COLOR_PANEL, COLOR_SOURCE, 0.72), " %3u", node->line->source_line);
}

static void draw_origin(struct view *view, struct pen *pen, const struct why_node *node) {
    const char *role = role_name(node->role);
    if (has_writer(node))
        draw_writer_position(view, pen, node);
    if (*role)
        print_left(pen, COLOR_FAINT, has_writer(node) || *origin_text(node->origin) ? "%s: " : "%s", role);
    if (has_writer(node))
        print_left(pen, node->origin == ORIGIN_REPEAT ? COLOR_FAINT : COLOR_DIM, "%s", node->instruction);
    else
        print_left(pen, node->origin == ORIGIN_UNWRITTEN ? COLOR_WARNING : COLOR_ACTIVE, "%s",
                   content_of(node) ? content_of(node) : origin_text(node->origin));
}

static void draw_node(struct view *view, struct rect row, size_t index, const struct indent *indent) {
    struct canvas *canvas = &view->canvas;
    const struct why_node *node = &view->why.tree.items[index];
    bool is_hovered = add_hit_area(view, row, (struct action){.kind = ACTION_WHY_NODE, .number = index});
    if (index == view->why.current || is_hovered)
        highlight_row(view, row, index == view->why.current ? COLOR_SELECTED : COLOR_DIM,
                      index == view->why.current ? 0.14 : 0.08);
    draw_branches(view, row, index, indent);
    struct pen pen = {canvas, left_of(indent, node->depth), row.y, row.x + row.width};
    bool has_more = is_closed(&view->why, index);
    const char *mark = has_more ? "▸" : node->input_count ? "▾" : "·";
    struct rect handle = print_left(&pen, has_more ? COLOR_CURSOR : COLOR_FAINT, "%s", mark);
    pen.x += canvas->cell / 2;
    handle.width += canvas->cell / 2;

    char name[WHY_NAME_SIZE], value[FORMATTED_SIZE];
    bool is_secondary = node->role >= GCNSIM_INPUT_CONDITION;
    name_why_node(view->cursor->run, node, name);
    format_why_value(node, format_of_node(view, node), value);
    print_left(&pen,
               is_secondary                 ? COLOR_FAINT
               : index == view->why.current ? COLOR_SELECTED
                                            : COLOR_DIM,
               "%s = ", name);
    print_left(&pen, is_secondary ? COLOR_DIM : strstr(value, "nan") ? COLOR_ERROR : COLOR_TEXT, "%s", value);
    pen.x = max_int(pen.x + 2 * canvas->cell, row.x + row.width * 2 / 5);
    if (cells_left(&pen) > WHERE_CELLS)
        draw_origin(view, &pen, node);
    if (is_hovered && has_writer(node))
        set_tooltip(view, "%s = %s from %s, at step %" PRIu64 "%s. Click to go there.", name, value,
                    node->instruction, node->writer.step,
                    node->origin == ORIGIN_REPEAT ? ", whose inputs are in another row" : "");
    if ((has_more || node->input_count) &&
        add_hit_area(view, handle, (struct action){.kind = ACTION_FOLD, .number = index}))
        set_tooltip(view, "Click to %s.", has_more ? "follow this value" : "fold its inputs");
}

static struct indent indent_for(const struct view *view, struct rect body, size_t first, int count) {
    const struct why_state *why = &view->why;
    unsigned least = UINT32_MAX, most = 0;
    for (size_t node = first; count-- > 0; node = next_shown(why, node)) {
        least = why->tree.items[node].depth < least ? why->tree.items[node].depth : least;
        most = why->tree.items[node].depth > most ? why->tree.items[node].depth : most;
    }
    int step = clamp_int(body.width / 6 / (int)(most - least + 1), 1, view->canvas.cell * 3 / 2);
    return (struct indent){body.x, step, least};
}

static void draw(struct view *view, struct pen *title, struct rect body) {
    const struct why_state *why = &view->why;
    char name[WHY_NAME_SIZE], step[COUNT_TEXT_SIZE];
    if (why->is_stale || !why->tree.count) {
        draw_notice(view, body, why->is_stale ? "Following the value back…" : why->problem.message);
        return;
    }
    const struct why_node *root = &why->tree.items[0];
    name_location(view->cursor->run, &root->location, name);
    if (*root->variable || *root->name)
        name_why_node(view->cursor->run, root, name);
    print_right(title, COLOR_FAINT, "line     step");
    print_left(title, COLOR_SELECTED | BOLD, "%s", name);
    print_left(title, COLOR_DIM, " at step %s", count_text(root->seen_at.step, SIZE_MAX, step));
    draw_expectation(view, title, root->location, root->value);
    const struct scroll *scroll =
        scroll_rows(view, PANEL_WHY, body, row_of_node(why, SIZE_MAX), row_of_node(why, why->current));
    size_t node = node_in_row(why, scroll->top);
    struct indent indent = indent_for(view, body, node, scroll->visible);
    for (int i = 0; i < scroll->visible; i++, node = next_shown(why, node))
        draw_node(view, row_area(view, body, i), node, &indent);
    cut_top(&body, scroll->visible * view->canvas.line);
    if (why->tree.is_written_later)
        draw_notice(view, body, "It is written later; w goes there.");
}

// Unfolds the nodes breadth first while they fit the panel, so that one long branch does not hide the others.
static void fold_to_fit(struct view *view) {
    struct why_state *why = &view->why;
    int room = view->scrolls[PANEL_WHY].area.height / view->canvas.line - 1;
    for (size_t node = why->tree.count; node-- > 0;) {
        set_flag(why, node, IS_FOLDED, node >= why->tree.root_count && why->tree.items[node].input_count);
        set_flag(why, node, IS_VISITED, node < why->tree.root_count);
    }
    for (size_t node = why->tree.root_count; node < why->tree.count; node++) {
        set_flag(why, node, IS_FOLDED, false);
        set_flag(why, node, IS_FOLDED,
                 why->tree.items[node].input_count && row_of_node(why, SIZE_MAX) > room);
    }
    for (size_t node = why->tree.root_count; node < why->tree.count; node++) {
        set_flag(why, node, IS_VISITED, true);
        set_flag(why, node, IS_VISITED,
                 !has_flag(why, node, IS_FOLDED) && row_of_node(why, SIZE_MAX) <= room);
    }
}

// An expression that has no place is no error, and the panel says so.
static void ask_why_of_selection(struct view *view) {
    struct why_state *why = &view->why;
    struct answer answer;
    why->tree.count = why->tree.root_count = 0;
    why->tree.was_interrupted = false;
    if (ask_selection(view, view->cursor->lane, 1, &answer, &why->problem))
        return;
    ask_why_of_answer(view->debugger, &answer, FIRST_LIMIT, &why->tree, &why->problem);
    free_answer(&answer);
}

static bool rebuild_tree(struct view *view) {
    struct why_state *why = &view->why;
    struct location location = selected_value(view);
    gcnsim_error error;
    if (!why->is_stale)
        return false;
    why->problem = (gcnsim_error){""};
    if (has_expression(view))
        ask_why_of_selection(view);
    else
        check_status(view, ask_why(view->debugger, &location, FIRST_LIMIT, &why->tree, &error), &error);
    why->is_stale = why->tree.was_interrupted;
    why->flags.count = why->current = 0;
    fold_to_fit(view);
    view->scrolls[PANEL_WHY].top = 0;
    return true;
}

void fold_why_node(struct view *view, size_t node) {
    struct why_state *why = &view->why;
    gcnsim_error error;
    if (why->is_stale || node >= why->tree.count)
        return;
    bool was_closed = is_closed(why, node);
    debugger_on_interrupt(view->debugger, view->should_cancel, view->interrupt_context);
    check_status(view, explore_why(view->debugger, &why->tree, node, FURTHER_LIMIT, &error), &error);
    set_flag(why, node, IS_FOLDED, !was_closed && why->tree.items[node].input_count);
    set_flag(why, node, IS_VISITED, true);
    why->current = node;
    // Scrolls far enough to show the node's inputs too.
    struct scroll *scroll = &view->scrolls[PANEL_WHY];
    int64_t row = row_of_node(why, node), last = row + (int64_t)why->tree.items[node].input_count;
    if (was_closed && last >= scroll->top + scroll->visible)
        scroll->top = last - scroll->visible + 1 < row ? last - scroll->visible + 1 : row;
}

void go_to_why_node(struct view *view, size_t index) {
    struct why_state *why = &view->why;
    gcnsim_error error;
    if (why->is_stale || index >= why->tree.count)
        return;
    if (is_closed(why, index))
        fold_why_node(view, index);
    set_flag(why, index, IS_VISITED, true);
    const struct why_node *node = &why->tree.items[index];
    struct bookmark before = bookmark_here(view);
    if (!check_status(view,
                      debugger_go_to(view->debugger, has_writer(node) ? node->writer : node->seen_at, &error),
                      &error))
        return;
    keep_bookmark(view, before);
    struct location location = node->location;
    // Memory was written by the lane whose data is its first input.
    if (location.is_memory && node->input_count)
        location.lane = why->tree.items[node->first_input].location.lane;
    select_location(view, location);
    follow_cursor(view);
    why->current = index;
    why->is_stale = view->scrolls[PANEL_WHY].must_reveal = false;
}

static void move(struct view *view, int rows) {
    struct why_state *why = &view->why;
    if (why->tree.count)
        why->current = node_in_row(why, row_of_node(why, why->current) + rows);
    view->scrolls[PANEL_WHY].must_reveal = true;
}

static void enter(struct view *view) {
    go_to_why_node(view, view->why.current);
}

const struct panel why_panel = {"Why", draw, move, enter, rebuild_tree};
