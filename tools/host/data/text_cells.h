// Cuts text into rows and cells.
#ifndef HOST_DATA_TEXT_CELLS_H
#define HOST_DATA_TEXT_CELLS_H

#include <gcnsim/status.h>
#include <stdbool.h>
#include <stddef.h>

enum { CELL_SIZE = 1024, BLANKS = ' ' };

struct scanner {
    const char *at, *end;
    size_t line;         // of `at`, from 1
    char separator;      // BLANKS stands for any run of spaces and tabs
    bool is_stated;      // by a line such as "sep=;"
    bool has_open_quote; // a quote was never closed
};

// Without its quotes and the blanks around it.
struct cell {
    char text[CELL_SIZE];
    bool is_cut; // it was longer
    bool is_quoted;
};

// Finds the encoding and the separator. If the text had to be converted, `*converted` holds it, and the
// caller frees that.
gcnsim_status start_scanner(const char *bytes, size_t size, struct scanner *scanner, char **converted,
                            gcnsim_error *error);

// Reads the next cell of a row. Returns false if it was the last, and is then at the start of the next row.
// A comment is an empty cell.
bool read_cell(struct scanner *scanner, struct cell *cell);

#endif
