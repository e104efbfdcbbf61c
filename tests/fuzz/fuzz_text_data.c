// The first byte chooses a type and a file's ending. The rest is read as numbers in text, and also taken as
// the bits of an array. Both arrays must read back unchanged after they are written as text.
#include "host/data/text.h"
#include "host/data/values.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

static void check_round_trip(const struct array_form *form, const void *values, char separator) {
    gcnsim_error error = {""};
    struct text_array again;
    size_t count = element_count(form), size;
    char *text;
    assert(write_text_array(form, values, separator, &text, &size, &error) == GCNSIM_OK);
    assert(read_text_array(text, size, separator, form->type, &again, &error) == GCNSIM_OK);
    assert(!*again.warning && element_count(&again.form) == count);
    assert(!memcmp(values, again.values, count * type_size(form->type)));
    free(again.values);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { TYPES = GCNSIM_TYPE_BF8_FNUZ, MOST_COLUMNS = 3 };
    if (!size)
        return 0;
    gcnsim_type type = (gcnsim_type)(1 + *data % TYPES);
    char separator = ",\t "[*data / TYPES % 3];
    gcnsim_error error = {""};
    struct text_array array;
    if (succeeds(read_text_array((const char *)data + 1, size - 1, separator, type, &array, &error), &error))
        check_round_trip(&array.form, array.values, separator);
    free(array.values);

    size_t columns = 1 + size % MOST_COLUMNS, rows = (size - 1) / type_size(type) / columns;
    if (rows)
        check_round_trip(&(struct array_form){type, .rank = 2, .shape = {rows, columns}}, data + 1,
                         separator);
    return 0;
}
