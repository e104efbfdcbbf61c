#include "host/data/text_doubts.h"

#include "host/base/failure.h"
#include "host/data/text_numbers.h"
#include "host/data/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void note_mark(struct mark_use *use, char mark, const char *text, size_t line) {
    if (!strchr(text, mark))
        return;
    use->is_decimal |= !may_have_thousands(text, mark);
    if (!use->first.line) {
        use->first.line = line;
        snprintf(use->first.text, sizeof use->first.text, "%.40s", text);
    }
}

static bool is_padded(const char *text) {
    return text[0] == '0' && isdigit((unsigned char)text[1]);
}

static void keep_pair(const struct evidence *evidence, const char *text, size_t line, struct example *pair) {
    if (pair->line)
        return;
    pair->line = line;
    snprintf(pair->text, sizeof pair->text, "%s%c%.20s", evidence->previous, evidence->separator, text);
}

// A separator may have cut one number in two, at its decimal comma or after its thousands.
static void note_pair(struct evidence *evidence, const struct cell *cell, size_t line) {
    const char *text = cell->text;
    size_t digits = strspn(text, DIGITS),
           start_digits = strlen(evidence->previous) - (*evidence->previous == '-');
    bool may_continue = *evidence->previous && digits && !cell->is_quoted;
    bool is_fraction = may_continue && evidence->separator == ',' && !strpbrk(text, ".xX");
    bool is_group = may_continue && digits == 3 && start_digits <= 3 && strcmp(evidence->previous, "0") != 0;
    evidence->is_not_decimal_pair |= !is_fraction;
    evidence->is_not_thousands_pair |= !is_group;
    evidence->has_short_start |= start_digits < 3;
    keep_pair(evidence, text, line, &evidence->first_pair);
    if (is_padded(text) && (is_group || (is_fraction && type_is_float(evidence->type))))
        keep_pair(evidence, text, line, &evidence->padded_pair);
}

static bool spells(const char *text, size_t number) {
    return isdigit((unsigned char)*text) && !is_padded(text) && is_plain_integer(text) &&
           strtoull(text, NULL, 10) == number;
}

// Unless it is told not to, pandas numbers the columns in a first row, and the rows in a first column.
static void note_numbering(struct evidence *evidence, const char *text, size_t column) {
    if (evidence->rows == 0)
        evidence->is_not_header |= !spells(text, column);
    if (evidence->rows == 1)
        evidence->is_not_counting |= !spells(text, evidence->columns + column);
    if (column == 0 && evidence->rows == 0)
        evidence->first_index = spells(text, 1);
    if (column == 0 && !evidence->is_not_index)
        evidence->is_not_index = !spells(text, evidence->first_index + evidence->rows);
    evidence->has_later_integer |= evidence->rows && is_plain_integer(text);
    evidence->has_float |= !is_plain_integer(text + (*text == '+'));
}

void note_cell(struct evidence *evidence, const struct cell *cell, size_t column, size_t line) {
    const char *text = cell->text;
    note_mark(&evidence->point, '.', text, line);
    note_mark(&evidence->comma, ',', text, line);
    note_numbering(evidence, text, column);
    if (column)
        note_pair(evidence, cell, line);
    else
        evidence->has_padded_start |= is_padded(text);
    *evidence->previous = '\0';
    if (is_plain_integer(text) && strlen(text) < sizeof evidence->previous && !cell->is_quoted)
        memcpy(evidence->previous, text, strlen(text) + 1);
}

static gcnsim_status judge_marks(const struct evidence *evidence, gcnsim_error *error) {
    const struct example *point = &evidence->point.first, *comma = &evidence->comma.first;
    if (point->line && comma->line)
        return refuse(
            error,
            "line %zu: '%s' has a comma, but '%s' on line %zu has a point; use one decimal mark, and no "
            "thousands separators",
            comma->line, comma->text, point->text, point->line);
    // Semicolons come from countries in which a point separates thousands.
    bool doubts_point = point->line && !evidence->point.is_decimal &&
                        (evidence->separator == ';' || !type_is_float(evidence->type));
    if (!doubts_point && (!comma->line || evidence->comma.is_decimal))
        return GCNSIM_OK;
    const struct example *example = doubts_point ? point : comma;
    return refuse(
        error,
        "line %zu: the %s in '%s' may mark decimals or thousands; remove thousands separators, or write "
        "this number with a fourth decimal",
        example->line, doubts_point ? "point" : "comma", example->text);
}

static gcnsim_status judge_pairs(const struct evidence *evidence, gcnsim_error *error) {
    char separator = evidence->separator;
    if ((separator != ',' && separator != BLANKS) || evidence->is_separator_stated ||
        evidence->header_columns == evidence->columns)
        return GCNSIM_OK;
    bool is_padding_odd = evidence->padded_pair.line && !evidence->has_padded_start;
    bool may_be_decimal = !evidence->is_not_decimal_pair && type_is_float(evidence->type);
    bool may_be_thousands =
        !evidence->is_not_thousands_pair && evidence->has_short_start && evidence->rows > 1;
    if (!is_padding_odd && !(evidence->columns == 2 && (may_be_decimal || may_be_thousands)))
        return GCNSIM_OK;
    const struct example *pair = is_padding_odd ? &evidence->padded_pair : &evidence->first_pair;
    return refuse(
        error,
        "line %zu: '%s' may be two numbers or one; for two, add the first line 'sep=%c'; for one, %sremove "
        "any thousands separators",
        pair->line, pair->text, separator,
        separator == ',' ? "add 'sep=;' if that is a decimal comma, and " : "");
}

static gcnsim_status judge_header(const struct evidence *evidence, struct text_array *array,
                                  gcnsim_error *error) {
    bool is_from_pandas =
        evidence->columns > 1 ? evidence->separator != BLANKS : evidence->usual_separator != BLANKS;
    if (!is_from_pandas || evidence->header_columns || evidence->is_not_header || !evidence->is_not_counting)
        return GCNSIM_OK;
    // pandas writes every value of a column of floats with a point.
    if (evidence->columns == 1 && evidence->has_float && evidence->has_later_integer)
        return GCNSIM_OK;
    refuse(error,
           "line %zu: this row may be data, or the column numbers that pandas writes; for data, write its 0 "
           "as +0; otherwise remove it, or save with header=False",
           evidence->first_line);
    if (evidence->columns > 1 || evidence->has_float)
        return GCNSIM_ERROR;
    // Too many columns of integers start with 0 to refuse them all.
    snprintf(array->warning, sizeof array->warning, "%.250s", error->message);
    return GCNSIM_OK;
}

// Tables of integers often count by chance, so they are doubted only in the form that pandas writes.
static bool first_column_counts_rows(const struct evidence *evidence) {
    bool is_from_pandas = evidence->first_index == 0 && evidence->separator != BLANKS;
    if (evidence->is_not_index || evidence->rows < (is_from_pandas && evidence->has_float ? 2 : 3))
        return false;
    return is_from_pandas || evidence->has_float || evidence->header_columns;
}

static gcnsim_status judge_index(const struct evidence *evidence, gcnsim_error *error) {
    if (evidence->columns == 1 || !(evidence->is_index_named || first_column_counts_rows(evidence)))
        return GCNSIM_OK;
    const char *remedy = evidence->is_index_named ? "give it another name"
                         : evidence->first_index  ? "write its 1 as +1"
                                                  : "write its 0 as +0";
    return refuse(error,
                  "line %zu: the first column may be data, or an index of the rows; for data, %s; "
                  "otherwise remove it, or save with index=False",
                  evidence->first_line, remedy);
}

gcnsim_status judge_evidence(const struct evidence *evidence, struct text_array *array, gcnsim_error *error) {
    TRY(judge_marks(evidence, error));
    TRY(judge_pairs(evidence, error));
    TRY(judge_header(evidence, array, error));
    return judge_index(evidence, error);
}
