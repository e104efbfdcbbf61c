// Writes an array as rows of numbers.
#include "host/base/failure.h"
#include "host/data/text.h"
#include "host/data/values.h"

#include <stdlib.h>

// `marks_data` puts a plus before the first value that has no minus.
static gcnsim_status write_rows(const struct array_form *form, const char *values, char separator,
                                bool marks_data, char **text, size_t *size, gcnsim_error *error) {
    size_t count = element_count(form), columns = form->rank > 1 ? form->shape[form->rank - 1] : 1;
    FILE *stream = open_memstream(text, size);
    bool is_written = stream != NULL;
    for (size_t i = 0; is_written && i < count; i++) {
        char number[VALUE_TEXT_SIZE];
        format_value_exactly(form->type, values + i * type_size(form->type), number);
        is_written = fprintf(stream, "%s%s%c", marks_data && *number != '-' ? "+" : "", number,
                             (i + 1) % columns ? separator : '\n') > 0;
        marks_data &= *number == '-';
    }
    if (!stream || fclose(stream) != 0 || !is_written || !*text)
        return refuse(error, "out of memory for the text of %zu values", count);
    return GCNSIM_OK;
}

static bool is_ambiguous(const char *text, size_t size, char separator, gcnsim_type type) {
    struct text_array array;
    gcnsim_error ignored;
    gcnsim_status status = read_text_array(text, size, separator, type, &array, &ignored);
    free(array.values);
    return status != GCNSIM_OK || *array.warning;
}

// Plain integers can look like a header, an index or thousands. One plus rules those out.
gcnsim_status write_text_array(const struct array_form *form, const void *values, char separator, char **text,
                               size_t *size, gcnsim_error *error) {
    *text = NULL;
    TRY(write_rows(form, values, separator, false, text, size, error));
    if (type_is_float(form->type) || !is_ambiguous(*text, *size, separator, form->type))
        return GCNSIM_OK;
    free(*text);
    *text = NULL;
    return write_rows(form, values, separator, true, text, size, error);
}
