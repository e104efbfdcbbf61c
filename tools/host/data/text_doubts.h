// Finds text files whose cells are all numbers, but which may have been meant in another way.
#ifndef HOST_DATA_TEXT_DOUBTS_H
#define HOST_DATA_TEXT_DOUBTS_H

#include "host/data/text.h"
#include "host/data/text_cells.h"

// The first cell of some kind. `line` is 0 if there is none.
struct example {
    size_t line;
    char text[48];
};

// How a point or a comma is used within cells.
struct mark_use {
    struct example first;
    bool is_decimal; // some cell shows that it does not separate thousands
};

// What the cells have shown so far. Those of the flags that start with `is_not` rule a doubt out.
struct evidence {
    gcnsim_type type;
    char separator, usual_separator;
    bool is_separator_stated;
    size_t rows, columns, first_line;
    size_t header_columns; // 0 without a header
    size_t first_index;    // 1 if the first cell is 1, or else 0
    bool is_index_named;   // the header calls the first column an index

    struct mark_use point, comma;
    struct example first_pair, padded_pair; // two neighbours that may be one number
    char previous[24];                      // the cell to the left, if it is a short plain integer
    bool has_short_start, has_padded_start;
    bool is_not_decimal_pair, is_not_thousands_pair;
    bool is_not_header, is_not_counting, is_not_index;
    bool has_later_integer, has_float;
};

// `columns` must be set, and `rows` counts the rows before this one.
void note_cell(struct evidence *evidence, const struct cell *cell, size_t column, size_t line);

// Fails if the file is ambiguous, or sets the array's warning.
gcnsim_status judge_evidence(const struct evidence *evidence, struct text_array *array, gcnsim_error *error);

#endif
