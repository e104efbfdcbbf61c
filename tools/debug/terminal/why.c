// Prints the story of a value as a tree.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LIMIT = 12, MOST_INSTRUCTIONS = 10000, DEEPEST_INDENT = 20 };

gcnsim_status find_why_node(const struct terminal *terminal, const char *text, size_t *node,
                            gcnsim_error *error) {
    uint64_t number = 0;
    if (!terminal->why_row_count)
        return refuse(error, "%s stands for a row of the last 'why', and there is none", text);
    if (parse_count(text + 1, 1, terminal->why_row_count, &number, error))
        return refuse(error, "the last 'why' has rows #1 to #%zu", terminal->why_row_count);
    *node = terminal->why_rows[number - 1];
    return GCNSIM_OK;
}

// The wave is named where the story passes to another.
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
    for (size_t row = 0; row < terminal->why_row_count; row++)
        if (terminal->why_rows[row] == node)
            return row + 1;
    terminal->why_rows[terminal->why_row_count] = node;
    return ++terminal->why_row_count;
}

static gcnsim_status print_value(struct terminal *terminal, const struct why_node *node,
                                 gcnsim_error *error) {
    gcnsim_trace *trace = debugger_trace(terminal->debugger);
    gcnsim_trace_wave wave;
    char name[PLACE_TEXT_SIZE];
    TRY(gcnsim_trace_read_wave(trace, node->seen_at.wave, &wave, error));
    uint64_t value;
    struct place place = meaning_of_why_node(node, &value);
    name_place(gcnsim_trace_run_at(trace, wave.run), &place, name);
    print_safely(stdout, "%s = ", name);
    if (node->is_known)
        print_in_format(place.reg.count > 1 ? FORMAT_U32 : format_of_why_node(node), value);
    else
        putchar('?');
    return GCNSIM_OK;
}

// The parts of an address that has not been followed would crowd out the data.
static bool shares_row(const struct why_node *node, const struct why_node *next) {
    return node->origin == ORIGIN_UNEXPLORED && next->origin == ORIGIN_UNEXPLORED &&
           next->parent == node->parent && next->role == node->role && node->role != GCNSIM_INPUT_DATA;
}

// Moves `index` on to the last node of the row.
static gcnsim_status print_row(struct terminal *terminal, size_t *index, unsigned depth,
                               gcnsim_error *error) {
    const struct why *why = &terminal->why;
    const struct why_node *node = &why->nodes[*index];
    const char *role = role_name(node->role);
    printf("#%-3zu%*s%s%s", row_number(terminal, *index),
           2 * (int)(depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT) + 1, "", role, *role ? ": " : "");
    TRY(print_value(terminal, node, error));
    while (depth && *index + 1 < why->node_count && shares_row(node, &why->nodes[*index + 1])) {
        printf(", #%zu ", row_number(terminal, ++*index));
        TRY(print_value(terminal, &why->nodes[*index], error));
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
    size_t *rows = reallocarray(terminal->why_rows, why->node_count + 1, sizeof *rows);
    if (!rows)
        return refuse_no_memory(error);
    terminal->why_rows = rows;
    for (size_t node = first; node != end && node < why->node_count; node = next_why_node(why, node, false))
        TRY(print_row(terminal, &node, why->nodes[node].depth - why->nodes[first].depth, error));
    if (why->was_interrupted)
        puts("Interrupted.");
    return GCNSIM_OK;
}

// Whoever asks about a result before moving the cursor would learn only that it is not there yet.
static void point_ahead(const struct terminal *terminal, const struct place *place) {
    const struct cursor *cursor = terminal->cursor;
    char name[PLACE_TEXT_SIZE];
    name_place(cursor->run, place, name);
    if (terminal->why.is_written_later)
        print_safely(stdout, "It is written later; 'until write %s' goes there.\n", name);
    else if (!place->is_memory && !cursor->previous && cursor->next)
        puts("No step has run yet; 'goto end' goes to the wave's results.");
}

// A limit is a last word of digits, unless it belongs to the place, as in "y + 4".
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
        if (why->nodes[node].origin == ORIGIN_UNEXPLORED)
            TRY(explore_why(terminal->debugger, why, node, limit, error));
        return print_tree(terminal, node, next_why_node(why, node, true), error);
    }
    struct place place;
    TRY(parse_place(terminal->debugger, request.text, &place, error));
    terminal->why_row_count = 0;
    TRY(ask_why(terminal->debugger, &place, limit, why, error));
    TRY(print_tree(terminal, 0, SIZE_MAX, error));
    point_ahead(terminal, &place);
    return GCNSIM_OK;
}
