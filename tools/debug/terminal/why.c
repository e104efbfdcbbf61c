// Prints the provenance of a value as a tree.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <string.h>

enum { DEFAULT_LIMIT = 12, MOST_INSTRUCTIONS = 10000, DEEPEST_INDENT = 20 };

gcnsim_status find_why_node(const struct terminal *terminal, const char *text, size_t *node,
                            gcnsim_error *error) {
    uint64_t number = 0;
    if (!terminal->why_rows.count)
        return refuse(error, "%s stands for a row of the last 'why', and there is none", text);
    if (parse_count(text + 1, 1, terminal->why_rows.count, &number, error))
        return refuse(error, "the last 'why' has rows #1 to #%zu", terminal->why_rows.count);
    *node = terminal->why_rows.items[number - 1];
    return GCNSIM_OK;
}

// The writer's wave is named only if it differs from the reader's.
static gcnsim_status print_writer(struct terminal *terminal, const struct why_node *node,
                                  gcnsim_error *error) {
    gcnsim_trace *trace = debugger_trace(terminal->debugger);
    print_safely(stdout, "  <- %s", node->instruction);
    print_source_position(node->line);
    if (node->writer.wave != node->seen_at.wave) {
        gcnsim_trace_wave wave, reader;
        TRY(gcnsim_trace_read_wave(trace, node->writer.wave, &wave, error));
        TRY(gcnsim_trace_read_wave(trace, node->seen_at.wave, &reader, error));
        if (wave.run != reader.run)
            printf(", launch %" PRIu64, gcnsim_trace_run_at(trace, wave.run)->number);
        fputs(", ", stdout);
        print_wave_name(&wave);
    }
    printf(", step %" PRIu64 "%s", node->writer.step, node->origin == ORIGIN_REPEAT ? ", as elsewhere" : "");
    return GCNSIM_OK;
}

static size_t row_number(struct terminal *terminal, size_t node) {
    for (size_t row = 0; row < terminal->why_rows.count; row++)
        if (terminal->why_rows.items[row] == node)
            return row + 1;
    LIST_PUSH(terminal->why_rows, node);
    return terminal->why_rows.count;
}

static gcnsim_status print_value(struct terminal *terminal, const struct why_node *node,
                                 gcnsim_error *error) {
    gcnsim_trace *trace = debugger_trace(terminal->debugger);
    gcnsim_trace_wave wave;
    char name[LOCATION_TEXT_SIZE], text[FORMATTED_SIZE];
    TRY(gcnsim_trace_read_wave(trace, node->seen_at.wave, &wave, error));
    uint64_t value;
    struct location location = shown_location_of_why_node(node, &value);
    name_location(gcnsim_trace_run_at(trace, wave.run), &location, name);
    format_why_value(node, format_of_why_node(node), text);
    print_safely(stdout, "%s = %s", name, text);
    return GCNSIM_OK;
}

// Unexplored inputs that are not data share one row, so that they do not crowd out the data.
static bool shares_row(const struct why_node *node, const struct why_node *next) {
    return node->origin == ORIGIN_UNEXPLORED && next->origin == ORIGIN_UNEXPLORED &&
           next->parent == node->parent && next->role == node->role && node->role != GCNSIM_INPUT_DATA;
}

// Moves `index` on to the last node of the row.
static gcnsim_status print_row(struct terminal *terminal, size_t *index, unsigned depth,
                               gcnsim_error *error) {
    const struct why *why = &terminal->why;
    const struct why_node *node = &why->items[*index];
    const char *role = role_name(node->role);
    printf("#%-3zu%*s%s%s", row_number(terminal, *index), 2 * (int)min_u64(depth, DEEPEST_INDENT) + 1, "",
           role, *role ? ": " : "");
    TRY(print_value(terminal, node, error));
    while (depth && *index + 1 < why->count && shares_row(node, &why->items[*index + 1])) {
        printf(", #%zu ", row_number(terminal, ++*index));
        TRY(print_value(terminal, &why->items[*index], error));
    }
    if (has_writer(node))
        TRY(print_writer(terminal, node, error));
    else if (node->origin == ORIGIN_UNEXPLORED)
        fputs("  ...", stdout);
    else
        print_safely(stdout, "  %s%s%s", origin_text(node->origin), node->content ? ": " : "",
                     node->content ? node->content : "");
    putchar('\n');
    return GCNSIM_OK;
}

static gcnsim_status print_tree(struct terminal *terminal, size_t first, size_t end, gcnsim_error *error) {
    const struct why *why = &terminal->why;
    for (size_t node = first; node != end && node < why->count; node = next_why_node(why, node, false))
        TRY(print_row(terminal, &node, why->items[node].depth - why->items[first].depth, error));
    if (why->was_interrupted)
        puts("Interrupted.");
    return GCNSIM_OK;
}

// A user who asks about a result before it is computed gets a hint on how to go there.
static void suggest_moving_forward(const struct terminal *terminal, const struct location *location) {
    const struct cursor *cursor = terminal->cursor;
    char name[LOCATION_TEXT_SIZE];
    name_location(cursor->run, location, name);
    if (terminal->why.is_written_later)
        print_safely(stdout, "It is written later; 'until write %s' goes there.\n", name);
    else if (!location->is_memory && !cursor->previous && cursor->next)
        puts("No step has run yet; 'goto end' goes to the wave's results.");
}

// Cuts off a trailing number as the limit, unless it is part of the location, as in "y + 4".
static gcnsim_status cut_limit(char *text, uint64_t *limit, gcnsim_error *error) {
    char *last = strrchr(text, ' '), *before = last;
    while (before && before > text && *before == ' ')
        before--;
    if (!last || last[1 + strspn(last + 1, "0123456789")] || strchr("+-*,:[", *before))
        return GCNSIM_OK;
    before[1] = '\0';
    return parse_count(last + 1, 1, MOST_INSTRUCTIONS, limit, error);
}

gcnsim_status why_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    struct why *why = &terminal->why;
    uint64_t limit = DEFAULT_LIMIT;
    TRY(cut_limit(request.text, &limit, error));
    if (*request.text == '#') {
        size_t node = 0;
        TRY(find_why_node(terminal, request.text, &node, error));
        if (why->items[node].origin == ORIGIN_UNEXPLORED)
            TRY(explore_why(terminal->debugger, why, node, limit, error));
        return print_tree(terminal, node, next_why_node(why, node, true), error);
    }
    struct location location;
    TRY(parse_location(terminal->debugger, request.text, &location, error));
    terminal->why_rows.count = 0;
    TRY(ask_why(terminal->debugger, &location, limit, why, error));
    TRY(print_tree(terminal, 0, SIZE_MAX, error));
    suggest_moving_forward(terminal, &location);
    return GCNSIM_OK;
}
