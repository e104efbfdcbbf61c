#include "host/data/text_cells.h"

#include "host/base/failure.h"
#include "host/base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

// The text holds no NUL, so that stands for its end.
static char peek(const struct scanner *scanner) {
    return (char)(scanner->at < scanner->end ? *scanner->at : '\0');
}

static bool comes_next(const struct scanner *scanner, const char *word) {
    return (size_t)(scanner->end - scanner->at) >= strlen(word) &&
           !strncasecmp(scanner->at, word, strlen(word));
}

static bool is_at_line_end(const struct scanner *scanner) {
    char letter = peek(scanner);
    return !letter || letter == '\n' || letter == '\r';
}

static void advance(struct scanner *scanner) {
    if (scanner->at == scanner->end)
        return;
    char letter = *scanner->at++;
    scanner->line += letter == '\n' || (letter == '\r' && peek(scanner) != '\n');
}

static void skip_any(struct scanner *scanner, const char *letters) {
    while (is_one_of(peek(scanner), letters))
        advance(scanner);
}

static void skip_line(struct scanner *scanner) {
    for (size_t line = scanner->line; scanner->line == line && peek(scanner);)
        advance(scanner);
}

// A spreadsheet's error values start with # too, but stand in place of a number.
static bool is_at_comment(const struct scanner *scanner) {
    static const char *const errors[] = {"#N/A",    "#NV",    "#DIV/0!", "#NAME?",  "#NULL!",
                                         "#NUM!",   "#REF!",  "#VALUE!", "#SPILL!", "#CALC!",
                                         "#ERROR!", "#WERT!", "#ZAHL!"};
    if (peek(scanner) != '#')
        return peek(scanner) == '/' && comes_next(scanner, "//");
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (comes_next(scanner, errors[i]))
            return false;
    return true;
}

static bool is_at_separator(const struct scanner *scanner) {
    return peek(scanner) == scanner->separator || (scanner->separator == BLANKS && peek(scanner) == '\t');
}

static void skip_padding(struct scanner *scanner) {
    skip_any(scanner, scanner->separator == '\t' ? " " : " \t");
}

static void take_letter(struct scanner *scanner, struct cell *cell, size_t *length) {
    bool is_blank = peek(scanner) == ' ' || peek(scanner) == '\t';
    if (*length + 1 == CELL_SIZE)
        cell->is_cut |= !is_blank;
    else if (*length || !is_blank)
        cell->text[(*length)++] = peek(scanner);
    advance(scanner);
}

static void take_quoted(struct scanner *scanner, struct cell *cell, size_t *length) {
    for (advance(scanner); peek(scanner); take_letter(scanner, cell, length)) {
        if (peek(scanner) != '"')
            continue;
        advance(scanner);
        if (peek(scanner) != '"')
            return;
    }
    scanner->has_open_quote = true;
}

// A spreadsheet puts quotes around a comment that holds its separator.
static bool is_at_quoted_comment(struct scanner scanner) {
    skip_any(&scanner, "\"");
    return comes_next(&scanner, "# ");
}

bool read_cell(struct scanner *scanner, struct cell *cell) {
    size_t length = 0;
    skip_padding(scanner);
    cell->is_cut = false;
    cell->is_quoted = peek(scanner) == '"' && !is_at_quoted_comment(*scanner);
    if (cell->is_quoted)
        take_quoted(scanner, cell, &length);
    else if (peek(scanner) == '"')
        skip_any(scanner, "\"");
    // Only after a blank does a comment start within a cell, so that 1.#INF is not read as 1.
    while (!is_at_line_end(scanner) && !is_at_separator(scanner) &&
           !((!length || cell->text[length - 1] == ' ' || cell->text[length - 1] == '\t') &&
             is_at_comment(scanner)))
        take_letter(scanner, cell, &length);
    while (length && is_one_of(cell->text[length - 1], " \t"))
        length--;
    cell->text[length] = '\0';
    bool has_more = is_at_separator(scanner);
    if (has_more)
        advance(scanner);
    else
        skip_line(scanner);
    return has_more;
}

struct marks {
    bool has_semicolon, has_tab, has_comma, has_spaced_comma;
    bool has_row_of_spaces; // a row whose values only spaces separate
};

// Notes what stands outside quotes in a line that starts like a number. Titles may hold anything.
static void note_marks(struct scanner *scanner, struct marks *marks) {
    const char *start = scanner->at;
    struct scanner first = *scanner;
    skip_any(&first, " \t,;\"+-.");
    bool is_numeric = isdigit((unsigned char)peek(&first)) || comes_next(&first, "nan,") ||
                      comes_next(&first, "inf,") || comes_next(&first, "nan;") ||
                      comes_next(&first, "inf;") || comes_next(&first, "nan(");
    bool has_tab = false, has_space = false;
    for (bool is_quoted = false; is_numeric && !is_at_line_end(scanner) && !is_at_comment(scanner);
         advance(scanner)) {
        char letter = peek(scanner);
        is_quoted ^= letter == '"';
        if (is_quoted)
            continue;
        marks->has_semicolon |= letter == ';';
        marks->has_comma |= letter == ',';
        marks->has_spaced_comma |= letter == '\t' && scanner->at > start && scanner->at[-1] == ',';
        has_tab |= letter == '\t' && scanner->at > first.at;
        has_space |= scanner->at > first.at && scanner->at[-1] == ' ' && is_one_of(letter, "0123456789+-.");
    }
    marks->has_tab |= has_tab;
    marks->has_row_of_spaces |= has_space && !has_tab;
    skip_line(scanner);
}

// Beside semicolons or tabs, a comma is part of a number.
static char find_separator(struct scanner scanner) {
    struct marks marks = {0};
    while (peek(&scanner) && !marks.has_semicolon)
        note_marks(&scanner, &marks);
    if (marks.has_semicolon)
        return ';';
    if (marks.has_tab && !marks.has_spaced_comma && (marks.has_comma || !marks.has_row_of_spaces))
        return '\t';
    return (char)(marks.has_comma ? ',' : BLANKS);
}

// Takes Excel's line "sep=;".
static void read_stated_separator(struct scanner *scanner) {
    struct scanner line = *scanner;
    skip_any(&line, "\"\r\n");
    if (!comes_next(&line, "sep="))
        return;
    line.at += strlen("sep=");
    if (!is_one_of(peek(&line), ",;\t|: "))
        return;
    line.separator = peek(&line);
    line.is_stated = true;
    skip_line(&line);
    *scanner = line;
}

static gcnsim_status convert_utf16(struct scanner *scanner, char **converted, gcnsim_error *error) {
    size_t left = (size_t)(scanner->end - scanner->at), room = left / 2 * 3;
    char *from = (char *)scanner->at, *to = *converted = malloc(room);
    if (!to)
        return refuse(error, "out of memory for %zu bytes of text", room);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return refuse(error, "this system cannot convert UTF-16; save the file as UTF-8");
    size_t result = iconv(converter, &from, &left, &to, &room);
    iconv_close(converter);
    scanner->at = *converted;
    scanner->end = to;
    return result == SIZE_MAX ? refuse(error, "it starts as UTF-16, but is damaged or cut short") : GCNSIM_OK;
}

gcnsim_status start_scanner(const char *bytes, size_t size, struct scanner *scanner, char **converted,
                            gcnsim_error *error) {
    *scanner = (struct scanner){bytes + byte_order_mark_size(bytes, size), bytes + size, .line = 1};
    if (comes_next(scanner, "\xff\xfe") || comes_next(scanner, "\xfe\xff"))
        TRY(convert_utf16(scanner, converted, error));
    if (memchr(scanner->at, '\0', (size_t)(scanner->end - scanner->at)))
        return refuse(error,
                      "it is not text in UTF-8, or in UTF-16 with a byte order mark; name raw bytes .bin");
    read_stated_separator(scanner);
    if (!scanner->is_stated)
        scanner->separator = find_separator(*scanner);
    return GCNSIM_OK;
}
