// Prints the provenance of a value as a tree of numbered rows.
#ifndef DEBUG_MODEL_WHY_TEXT_H
#define DEBUG_MODEL_WHY_TEXT_H

#include "debug/model/why.h"

// The nodes of a tree, in the order in which they were first printed. The owner frees `items`.
struct why_rows {
    LIST(size_t);
};

struct why_printer {
    FILE *stream;
    struct debugger *debugger;
    const struct why *why;
    struct why_rows *rows;
};

// Prints the nodes from `first` up to `end`, depth first. SIZE_MAX is the end of the tree.
gcnsim_status print_why(const struct why_printer *printer, size_t first, size_t end, gcnsim_error *error);

void print_wave_name(FILE *stream, const gcnsim_trace_wave *wave);
// " (FILE:LINE)", if the line has one.
void print_source_position(FILE *stream, const gcnsim_trace_line *line);

#endif
