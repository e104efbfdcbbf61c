// Finds the table of numbers in a text file, below any titles and header.
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/text_doubts.h"
#include "host/data/text_numbers.h"
#include "host/data/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The outline of a row. Its cells are those from the first to the last that is not empty.
struct row {
    size_t line, first_column, count;
    size_t width;         // in cells, with the empty ones
    size_t names, values; // how many cells are of each kind
    bool starts_with_name, starts_with_index;
    struct example odd; // the first name
};

struct reader {
    struct scanner scanner;
    struct evidence evidence;
    struct row first_row;
    size_t count, room; // in values
    struct text_array *array;
    gcnsim_error *error;
};

char text_separator(const char *path) {
    return (char)(has_ending(path, ".csv")   ? ','
                  : has_ending(path, ".tsv") ? '\t'
                  : has_ending(path, ".txt") ? BLANKS
                                             : 0);
}

static bool names_an_index(const char *text) {
    return !strcasecmp(text, "index") || !strcasecmp(text, "id") || !strcmp(text, "Unnamed: 0");
}

static struct row outline_row(struct scanner *scanner) {
    struct row row = {.line = scanner->line};
    struct cell cell;
    for (size_t column = 0, has_more = true; has_more; column++) {
        has_more = read_cell(scanner, &cell);
        row.width++;
        if (!*cell.text)
            continue;
        bool is_word = is_name(cell.text);
        if (!row.count) {
            row.first_column = column;
            row.starts_with_name = is_word;
            row.starts_with_index = names_an_index(cell.text);
        }
        row.count = column + 1 - row.first_column;
        row.names += is_word;
        row.values += !is_word;
        if (is_word && !row.odd.line) {
            row.odd.line = row.line;
            snprintf(row.odd.text, sizeof row.odd.text, "%.40s", cell.text);
        }
    }
    return row;
}

static gcnsim_status refuse_mixed_row(const struct row *row, gcnsim_error *error) {
    return refuse(error,
                  "line %zu: '%s' is not a number, but its row has numbers; if the row is a title or a "
                  "header, start it with #",
                  row->line, row->odd.text);
}

static gcnsim_status refuse_empty_cell(size_t line, size_t column, gcnsim_error *error) {
    return refuse(error, "line %zu: column %zu is empty; give it a number, or nan", line, column + 1);
}

// `header` is the last row of names above the numbers, if there is one.
static gcnsim_status take_header(struct reader *reader, const struct row *header) {
    const struct row *first = &reader->first_row;
    if (!header->count || header->values)
        return GCNSIM_OK;
    if (header->first_column == first->first_column + 1 && header->count + 1 == first->count)
        return refuse(reader->error,
                      "line %zu: the first column has no name, so it seems to be an index of the rows; "
                      "remove it, or save with index=False",
                      header->line);
    if (reader->scanner.separator != BLANKS && header->count > 1 && header->count < first->count)
        return refuse(
            reader->error,
            "line %zu has %zu values, but line %zu names %zu columns; remove any index column or decimal "
            "commas, or start a title with #",
            first->line, first->count, header->line, header->count);
    size_t end = first->first_column + first->count;
    if (reader->scanner.separator != BLANKS && header->count > first->count && header->width == first->width)
        return refuse_empty_cell(first->line,
                                 header->first_column < first->first_column ? header->first_column : end,
                                 reader->error);
    // A single name above several columns is a title.
    if (header->count >= first->count) {
        reader->evidence.header_columns = header->count;
        reader->evidence.is_index_named = header->starts_with_index;
    }
    return GCNSIM_OK;
}

// Moves to the first row of numbers. A row such as "Run 3" is a title, unless it would fit the table, and so
// may be data with a typing error.
static gcnsim_status skip_titles(struct reader *reader) {
    struct row header = {0}, *first = &reader->first_row;
    const struct scanner top = reader->scanner;
    for (struct scanner next = top;; reader->scanner = next) {
        if (next.has_open_quote)
            return refuse(reader->error, "line %zu: a quote is never closed", first->line);
        if (next.at == next.end)
            return header.values ? refuse_mixed_row(&header, reader->error)
                                 : refuse(reader->error, "it holds no numbers; name raw bytes .bin");
        *first = outline_row(&next);
        if (first->values && !first->names)
            break;
        header = first->count ? *first : header;
    }
    for (struct scanner above = top; above.at < reader->scanner.at;) {
        struct row row = outline_row(&above);
        if (row.values && (row.count == first->count || (!row.starts_with_name && row.names <= row.values)))
            return refuse_mixed_row(&row, reader->error);
    }
    // Right above a single column, "Sensor 2" is its name, but "about 2" may be its first value.
    if (first->count == 1 && header.names == 1 && header.values == 1 &&
        !isupper((unsigned char)*header.odd.text))
        return refuse_mixed_row(&header, reader->error);
    return take_header(reader, &header);
}

static gcnsim_status add_value(struct reader *reader, const struct cell *cell, size_t line) {
    gcnsim_type type = reader->evidence.type;
    if (reader->count == reader->room) {
        reader->room = 2 * reader->room + 64;
        void *grown = realloc(reader->array->values, reader->room * type_size(type));
        if (!grown)
            return refuse(reader->error, "line %zu: out of memory after %zu values", line, reader->count);
        reader->array->values = grown;
    }
    char *value = (char *)reader->array->values + reader->count++ * type_size(type);
    if (parse_cell(cell, type, value, reader->error) != GCNSIM_OK)
        return refuse(reader->error, "line %zu: %s", line, reader->error->message);
    return GCNSIM_OK;
}

static gcnsim_status read_row(struct reader *reader) {
    const struct row *first = &reader->first_row;
    size_t line = reader->scanner.line, count = 0;
    struct cell cell;
    for (size_t column = 0, has_more = true; has_more; column++) {
        has_more = read_cell(&reader->scanner, &cell);
        if (reader->scanner.has_open_quote)
            return refuse(reader->error, "line %zu: a quote is never closed", line);
        // pandas writes a missing value of a single column as "".
        if (!*cell.text && cell.is_quoted && !column && !has_more && first->count == 1)
            return refuse_empty_cell(line, column, reader->error);
        if (!*cell.text)
            continue;
        if (column < first->first_column)
            return refuse(reader->error,
                          "line %zu: column %zu is empty; give it a number, or if it is an index of the "
                          "rows, remove it or save with index=False",
                          first->line, column + 1);
        if (column > first->first_column + count)
            return refuse_empty_cell(line, first->first_column + count, reader->error);
        TRY(add_value(reader, &cell, line));
        note_cell(&reader->evidence, &cell, count++, line);
    }
    if (count && count != first->count)
        return refuse(reader->error, "line %zu has %zu value%s, but line %zu has %zu%s", line, count,
                      plural(count), first->line, first->count,
                      reader->scanner.separator == ',' && !reader->evidence.point.first.line &&
                              !reader->scanner.is_stated
                          ? "; if the commas are decimal commas, add the first line 'sep=;'"
                          : "");
    reader->evidence.rows += count > 0;
    return GCNSIM_OK;
}

static gcnsim_status read_table(struct reader *reader) {
    struct evidence *evidence = &reader->evidence;
    TRY(skip_titles(reader));
    evidence->separator = reader->scanner.separator;
    evidence->is_separator_stated = reader->scanner.is_stated;
    evidence->columns = reader->first_row.count;
    evidence->first_line = reader->first_row.line;
    while (reader->scanner.at < reader->scanner.end)
        TRY(read_row(reader));
    if (evidence->rows > 1 && evidence->columns > 1)
        reader->array->form =
            (struct array_form){evidence->type, .rank = 2, .shape = {evidence->rows, evidence->columns}};
    else
        reader->array->form = (struct array_form){evidence->type, .rank = 1, .shape = {reader->count}};
    return judge_evidence(evidence, reader->array, reader->error);
}

gcnsim_status read_text_array(const char *bytes, size_t size, char usual_separator, gcnsim_type type,
                              struct text_array *array, gcnsim_error *error) {
    *array = (struct text_array){0};
    struct reader reader = {
        .evidence = {.type = type, .usual_separator = usual_separator}, .array = array, .error = error};
    char *converted = NULL;
    gcnsim_status status = start_scanner(bytes, size, &reader.scanner, &converted, error);
    if (status == GCNSIM_OK)
        status = read_table(&reader);
    free(converted);
    return status;
}
