#include "host/report/buffer_printer.h"

#include "host/base/text.h"
#include "host/data/values.h"
#include "sim/support/bits.h"

#include <gcnsim/marks.h>

enum { MOST_ROWS = 32, LEADING_ROWS = 8, TRAILING_ROWS = 2, CELL_SIZE = VALUE_TEXT_SIZE + 16 };

struct table {
    const gcnsim_buffer *buffer;
    const gcnsim_simulator *tracker; // may be NULL
    gcnsim_type type;
    size_t value_size;
    size_t first, end; // in values
    size_t columns, rows;
    int index_width, cell_width;
};

static int format_cell(const struct table *table, size_t index, char cell[CELL_SIZE]) {
    size_t offset = index * table->value_size;
    size_t size = min_u64(table->buffer->size - offset, table->value_size);
    if (table->tracker &&
        gcnsim_find_undefined(table->tracker, table->buffer->address + offset, size).begin < size)
        return snprintf(cell, CELL_SIZE, "undefined");
    uint64_t bits = load_bytes((const char *)table->buffer->data + offset, size);
    char text[VALUE_TEXT_SIZE];
    format_value(table->type ? table->type : GCNSIM_TYPE_F32, &bits, text);
    if (table->type)
        return snprintf(cell, CELL_SIZE, "%s", text);
    return snprintf(cell, CELL_SIZE, "0x%08x (%s)", (unsigned)bits, text);
}

static size_t row_start(const struct table *table, size_t row) {
    return min_u64(table->first + row * table->columns, table->end);
}

static size_t next_shown_row(const struct table *table, size_t row) {
    return table->rows > MOST_ROWS && row + 1 == LEADING_ROWS ? table->rows - TRAILING_ROWS : row + 1;
}

static int widest_cell(const struct table *table) {
    int widest = 0;
    for (size_t row = 0; row < table->rows; row = next_shown_row(table, row)) {
        for (size_t index = row_start(table, row); index < row_start(table, row + 1); index++) {
            char cell[CELL_SIZE];
            int width = format_cell(table, index, cell);
            widest = width > widest ? width : widest;
        }
    }
    return widest;
}

static void print_row(FILE *stream, const struct table *table, size_t row) {
    size_t end = row_start(table, row + 1);
    fprintf(stream, "  [%*zu]", table->index_width, row_start(table, row));
    for (size_t index = row_start(table, row); index < end; index++) {
        char cell[CELL_SIZE];
        format_cell(table, index, cell);
        // Numbers line up on the right, hex on the left.
        fprintf(stream, "  %*s",
                table->type       ? table->cell_width
                : index + 1 < end ? -table->cell_width
                                  : 0,
                cell);
    }
    fputc('\n', stream);
}

void print_buffer(FILE *stream, const struct argument *argument, gcnsim_range range) {
    gcnsim_type type = argument->form.type;
    struct table table = {.buffer = &argument->buffer, .tracker = argument->tracker, .type = type};
    table.value_size = type ? type_size(type) : sizeof(uint32_t);
    table.first = range.begin / table.value_size;
    table.end = (range.end + table.value_size - 1) / table.value_size;
    table.columns = !type || type == GCNSIM_TYPE_F64 ? 4 : 8;
    table.rows = (table.end - table.first + table.columns - 1) / table.columns;
    table.index_width = snprintf(NULL, 0, "%zu", row_start(&table, table.rows - 1));
    table.cell_width = widest_cell(&table);

    print_safely(stream, "%s[%zu", argument_name(argument).text, table.first);
    if (table.end - table.first > 1)
        fprintf(stream, "..%zu", table.end - 1);
    fprintf(stream, "] (%s):\n", type ? type_name(type) : "dwords, in hex and as f32");
    for (size_t row = 0; row < table.rows; row = next_shown_row(&table, row)) {
        print_row(stream, &table, row);
        size_t left_out = next_shown_row(&table, row) - (row + 1);
        if (left_out)
            fprintf(stream, "  ... %zu more; --save keeps them all\n", left_out * table.columns);
    }
}
