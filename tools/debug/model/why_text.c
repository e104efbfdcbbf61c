#include "debug/model/why_text.h"

#include "host/base/text.h"

#include <inttypes.h>

enum { DEEPEST_INDENT = 20 };

void print_wave_name(FILE *stream, const gcnsim_trace_wave *wave) {
    fprintf(stream, "workgroup (%u,%u,%u), wave %u", wave->workgroup[0], wave->workgroup[1],
            wave->workgroup[2], wave->index);
}

void print_source_position(FILE *stream, const gcnsim_trace_line *line) {
    if (has_source(line))
        print_safely(stream, " (%s:%u)", line->source->path, line->source_line);
}

// The writer's wave is named only if it differs from the reader's.
static gcnsim_status print_writer(const struct why_printer *printer, const struct why_node *node,
                                  gcnsim_error *error) {
    gcnsim_trace *trace = debugger_trace(printer->debugger);
    print_safely(printer->stream, "  <- %s", node->instruction);
    print_source_position(printer->stream, node->line);
    if (node->writer.wave != node->seen_at.wave) {
        gcnsim_trace_wave wave, reader;
        TRY(gcnsim_trace_read_wave(trace, node->writer.wave, &wave, error));
        TRY(gcnsim_trace_read_wave(trace, node->seen_at.wave, &reader, error));
        if (wave.run != reader.run)
            fprintf(printer->stream, ", launch %" PRIu64, gcnsim_trace_run_at(trace, wave.run)->number);
        fputs(", ", printer->stream);
        print_wave_name(printer->stream, &wave);
    }
    fprintf(printer->stream, ", step %" PRIu64 "%s", node->writer.step,
            node->origin == ORIGIN_REPEAT ? ", as elsewhere" : "");
    return GCNSIM_OK;
}

static size_t row_number(const struct why_printer *printer, size_t node) {
    for (size_t row = 0; row < printer->rows->count; row++)
        if (printer->rows->items[row] == node)
            return row + 1;
    LIST_PUSH(*printer->rows, node);
    return printer->rows->count;
}

static gcnsim_status print_value(const struct why_printer *printer, const struct why_node *node,
                                 gcnsim_error *error) {
    gcnsim_trace *trace = debugger_trace(printer->debugger);
    gcnsim_trace_wave wave;
    char name[WHY_NAME_SIZE], text[FORMATTED_SIZE];
    TRY(gcnsim_trace_read_wave(trace, node->seen_at.wave, &wave, error));
    name_why_node(gcnsim_trace_run_at(trace, wave.run), node, name);
    format_why_value(node, format_of_why_node(node), text);
    print_safely(printer->stream, "%s = %s", name, text);
    return GCNSIM_OK;
}

// Unexplored inputs that are not data share one row, so that they do not crowd out the data.
static bool shares_row(const struct why_node *node, const struct why_node *next) {
    return node->origin == ORIGIN_UNEXPLORED && next->origin == ORIGIN_UNEXPLORED &&
           next->parent == node->parent && next->role == node->role && node->role != GCNSIM_INPUT_DATA;
}

// Moves `index` on to the last node of the row.
static gcnsim_status print_row(const struct why_printer *printer, size_t *index, unsigned depth,
                               gcnsim_error *error) {
    const struct why *why = printer->why;
    const struct why_node *node = &why->items[*index];
    const char *role = role_name(node->role);
    fprintf(printer->stream, "#%-3zu%*s%s%s", row_number(printer, *index),
            2 * (int)min_u64(depth, DEEPEST_INDENT) + 1, "", role, *role ? ": " : "");
    TRY(print_value(printer, node, error));
    while (depth && *index + 1 < why->count && shares_row(node, &why->items[*index + 1])) {
        fprintf(printer->stream, ", #%zu ", row_number(printer, ++*index));
        TRY(print_value(printer, &why->items[*index], error));
    }
    if (has_writer(node))
        TRY(print_writer(printer, node, error));
    else if (node->origin == ORIGIN_UNEXPLORED)
        fputs("  ...", printer->stream);
    else
        print_safely(printer->stream, "  %s%s%s", origin_text(node->origin), content_of(node) ? ": " : "",
                     content_of(node) ? content_of(node) : "");
    fputc('\n', printer->stream);
    return GCNSIM_OK;
}

gcnsim_status print_why(const struct why_printer *printer, size_t first, size_t end, gcnsim_error *error) {
    const struct why *why = printer->why;
    for (size_t node = first; node != end && node < why->count; node = next_why_node(why, node, false))
        TRY(print_row(printer, &node, why->items[node].depth - why->items[first].depth, error));
    if (why->was_interrupted)
        fputs("Interrupted.\n", printer->stream);
    return GCNSIM_OK;
}
