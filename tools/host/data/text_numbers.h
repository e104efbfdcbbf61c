// What one cell of a text file holds.
#ifndef HOST_DATA_TEXT_NUMBERS_H
#define HOST_DATA_TEXT_NUMBERS_H

#include "host/data/text_cells.h"

#include <gcnsim/code_object.h>

#define DIGITS "0123456789"

// Whether the text is a name or a word of a title, and neither a number nor a faulty or missing one.
bool is_name(const char *text);

// Whether the text is digits alone, perhaps after a minus.
bool is_plain_integer(const char *text);

// Whether the text starts with one to three digits, the mark, and exactly three digits, as 12,345 does.
bool may_have_thousands(const char *text, char mark);

// As parse_value, but it also takes a decimal comma, a typographic minus, and an integer that is written as a
// float.
gcnsim_status parse_cell(const struct cell *cell, gcnsim_type type, void *value, gcnsim_error *error);

#endif
