#include "host/data/text_numbers.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/data/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MINUS_SIGN "\xe2\x88\x92"

static bool is_real(const char *text) {
    char *end;
    (void)strtod(text, &end);
    return end != text && !*end;
}

static bool stands_for_a_value(const char *text) {
    static const char *const words[] = {"NA", "N/A", "<NA>", "null", "None", "true", "false", "-", "?"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!strcasecmp(text, words[i]))
            return true;
    return *text == '#' || is_real(text);
}

// In UTF-8, signs such as the minus, the euro and the no-break space start with 0xc2 or 0xe2.
static bool starts_letter(unsigned char byte) {
    return isalpha(byte) || (byte > 0xc2 && byte != 0xe2);
}

// The digits that East Asian and Arabic keyboards type: U+FF10, U+0660 and U+06F0, each with the nine after
// it.
static bool starts_with_other_digit(const char *text) {
    static const char *const zeros[] = {"\xef\xbc\x90", "\xd9\xa0", "\xdb\xb0"};
    for (size_t i = 0; i < COUNT_OF(zeros); i++) {
        size_t last = strlen(zeros[i]) - 1;
        if (!strncmp(text, zeros[i], last) && (unsigned char)(text[last] - zeros[i][last]) < 10)
            return true;
    }
    return false;
}

// Past a plus or a minus, which may be typographic or of full width.
static const char *skip_sign(const char *text) {
    if (starts_with(text, MINUS_SIGN) || starts_with(text, "\xef\xbc\x8d"))
        return text + strlen(MINUS_SIGN);
    return text + (*text == '-' || *text == '+');
}

bool is_name(const char *text) {
    if (stands_for_a_value(text) || starts_with_other_digit(skip_sign(text)))
        return false;
    if (!strpbrk(text, DIGITS))
        return true;
    size_t letters = 0;
    for (const char *at = text; *at; at++)
        letters += starts_letter((unsigned char)*at);
    if (isdigit((unsigned char)text[strspn(text, "+-.")]))
        return letters > 3 && strchr(text, ' ');
    // x1 is a name, but l.5 is a mistyped number.
    return letters > 1 || (starts_letter((unsigned char)*text) && !strpbrk(text, ".,"));
}

bool is_plain_integer(const char *text) {
    text += *text == '-';
    return *text && !text[strspn(text, DIGITS)];
}

bool may_have_thousands(const char *text, char mark) {
    text = skip_sign(text);
    size_t count = strspn(text, DIGITS);
    return count >= 1 && count <= 3 && *text != '0' && text[count] == mark &&
           strspn(text + count + 1, DIGITS) == 3 && tolower((unsigned char)text[count + 4]) != 'e';
}

// Rewrites a decimal float, such as 1.50e+01, as an integer. It moves digits, since a double cannot hold
// every 64-bit integer. False if there is a fraction.
static bool respell_as_integer(char text[CELL_SIZE]) {
    enum { MOST_DIGITS = 21 }; // more than any type holds
    char digits[CELL_SIZE], *start = text + (*text == '-' || *text == '+');
    const char *at = start;
    long count = 0, point = (long)strspn(at, DIGITS);
    for (; isdigit((unsigned char)*at) || *at == '.'; at++) {
        if (*at == '0' && !count)
            point--;
        else if (*at != '.')
            digits[count++] = *at;
    }
    while (count && digits[count - 1] == '0')
        count--;
    long exponent = *at ? strtol(at + 1, NULL, 10) : 0;
    if (count && exponent < count - point)
        return false;
    long length = !count ? 1 : exponent > MOST_DIGITS - point ? MOST_DIGITS : point + exponent;
    memset(start, '0', (size_t)length);
    memcpy(start, digits, (size_t)(count < length ? count : length));
    start[length] = '\0';
    return true;
}

static gcnsim_status refuse_cell(const char *text, gcnsim_error *error) {
    const char *digits = skip_sign(text), *mark = strpbrk(digits, ".,' \xc2\xe2");
    bool is_grouped = mark && isdigit((unsigned char)*digits) &&
                      !digits[strspn(digits, DIGITS ".,' \xc2\xa0\xe2\x80\xaf\x99")] &&
                      (may_have_thousands(text, *mark) || *mark & 0x80);
    if (is_grouped)
        return refuse(error, "'%.40s' seems to have thousands separators; save the numbers without them",
                      text);
    return refuse(error, "'%.40s' is not a number", text);
}

gcnsim_status parse_cell(const struct cell *cell, gcnsim_type type, void *value, gcnsim_error *error) {
    if (cell->is_cut)
        return refuse(error, "'%.40s...' is too long for a number", cell->text);
    char text[CELL_SIZE];
    if (starts_with(cell->text, MINUS_SIGN))
        snprintf(text, sizeof text, "-%s", skip_sign(cell->text));
    else
        memcpy(text, cell->text, strlen(cell->text) + 1);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    if (parse_value(type, text, value, error) == GCNSIM_OK)
        return GCNSIM_OK;
    if (!is_real(text))
        return refuse_cell(cell->text, error);
    if (type_is_float(type) || is_plain_integer(text) || strpbrk(text, "xXnN"))
        return GCNSIM_ERROR;
    if (!respell_as_integer(text))
        return refuse(error, "%.40s is not an integer, as %s needs", cell->text, type_name(type));
    if (parse_value(type, text, value, error) != GCNSIM_OK)
        return refuse(error, "%.40s does not fit %s", cell->text, type_name(type));
    return GCNSIM_OK;
}
