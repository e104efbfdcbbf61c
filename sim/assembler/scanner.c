// Words, punctuation, numbers and strings.
#include "sim/assembler/assembler.h"

#include <locale.h>
#include <strings.h>

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool is_word_character(char character) {
    char lower = (char)(character | 0x20);
    return (lower >= 'a' && lower <= 'z') || is_digit(character) || character == '_' || character == '.' ||
           character == '$';
}

const char *here(struct assembler *assembler) {
    for (const char *at = assembler->cursor;; assembler->cursor = at) {
        if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\f') {
            at++;
        } else if (*at == ';' || (at[0] == '/' && at[1] == '/')) {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *start = at;
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/');)
                at++;
            if (*at)
                at += 2;
            else
                stop_at(assembler, start, GCNSIM_ERROR, "this comment has no */ to end it");
        } else {
            return at;
        }
    }
}

bool at_line_end(struct assembler *assembler) {
    return *here(assembler) == '\n' || !*assembler->cursor;
}

// The quote that ends a string, or the end of the line.
static const char *string_end(const char *at) {
    for (at++; *at && *at != '\n' && *at != '"'; at++)
        at += at[0] == '\\' && at[1] && at[1] != '\n';
    return at;
}

void skip_to_line_end(struct assembler *assembler) {
    take_text_before(assembler, '\n');
}

void skip_line(struct assembler *assembler) {
    skip_to_line_end(assembler);
    assembler->cursor += *assembler->cursor == '\n';
}

bool take_hash_comment(struct assembler *assembler) {
    if (!take(assembler, '#'))
        return false;
    assembler->cursor = strchrnul(assembler->cursor, '\n');
    return true;
}

bool word_starts_with(struct word word, const char *prefix) {
    return word.length >= strlen(prefix) && strncasecmp(word.start, prefix, strlen(prefix)) == 0;
}

bool words_are_equal(struct word a, struct word b) {
    return a.length == b.length && !memcmp(a.start, b.start, a.length);
}

bool word_is(struct word word, const char *text) {
    return text && word.length == strlen(text) && word_starts_with(word, text);
}

struct word peek_word(struct assembler *assembler) {
    struct word word = {here(assembler), 0};
    while (!is_digit(*word.start) && is_word_character(word.start[word.length]))
        word.length++;
    return word;
}

struct word take_word(struct assembler *assembler) {
    struct word word = peek_word(assembler);
    assembler->cursor += word.length;
    return word;
}

bool take(struct assembler *assembler, char character) {
    bool is_there = *here(assembler) == character;
    assembler->cursor += is_there;
    return is_there;
}

bool take_keyword(struct assembler *assembler, const char *text) {
    return word_is(peek_word(assembler), text) && take_word(assembler).length;
}

bool take_call(struct assembler *assembler, const char *name) {
    const char *start = here(assembler);
    if (take_keyword(assembler, name) && take(assembler, '('))
        return true;
    assembler->cursor = start;
    return false;
}

bool expect(struct assembler *assembler, char character) {
    return take(assembler, character) || expected(assembler, (char[]){'\'', character, '\'', '\0'});
}

bool expect_line_end(struct assembler *assembler) {
    return at_line_end(assembler) || expected(assembler, "the end of the line");
}

bool take_quoted(struct assembler *assembler, struct word *content) {
    const char *start = here(assembler), *end = string_end(start);
    *content = (struct word){start + 1, (size_t)(end - start - 1)};
    if (*end != '"')
        return error_at(assembler, start, "this string has no closing quote");
    assembler->cursor = end + 1;
    return true;
}

struct word take_text_before(struct assembler *assembler, char end) {
    struct word text = {here(assembler), 0};
    while (!at_line_end(assembler) && *assembler->cursor != end) {
        const char *last = *assembler->cursor == '"' ? string_end(assembler->cursor) : assembler->cursor;
        assembler->cursor = last + (*last && *last != '\n');
        text.length = (size_t)(assembler->cursor - text.start);
    }
    return text;
}

bool parse_name(struct assembler *assembler, struct word *name) {
    if (*here(assembler) != '"')
        *name = take_word(assembler);
    else if (!take_quoted(assembler, name))
        return false;
    return name->length || expected(assembler, "a name");
}

// 36 for a character that is no digit in any base.
static unsigned digit_value(char character) {
    char lower = (char)(character | 0x20);
    return is_digit(character)            ? (unsigned)(character - '0')
           : lower >= 'a' && lower <= 'z' ? lower - 'a' + 10U
                                          : 36;
}

// `*at` is past the backslash, and goes past the escape. -1 if there is no such escape.
static int read_escape(const char **at) {
    static const char letters[] = "bfnrt\"\\'", meanings[] = "\b\f\n\r\t\"\\'";
    const char *letter = **at ? strchr(letters, **at) : NULL;
    if (letter) {
        ++*at;
        return meanings[letter - letters];
    }
    bool is_hex = (**at | 0x20) == 'x';
    const char *first = *at += is_hex;
    unsigned value = 0, base = is_hex ? 16 : 8;
    for (; digit_value(**at) < base && (is_hex || *at - first < 3); ++*at)
        value = value * base + digit_value(**at);
    return *at == first || (!is_hex && value > UINT8_MAX) ? -1 : (uint8_t)value;
}

bool parse_string(struct assembler *assembler, struct word *string) {
    struct word raw;
    if (*here(assembler) != '"')
        return expected(assembler, "a string in double quotes");
    char *text = take_quoted(assembler, &raw) ? assembler_allocate(assembler, raw.length + 1) : NULL;
    if (!text)
        return false;
    *string = (struct word){text, 0};
    for (const char *at = raw.start; at < raw.start + raw.length;) {
        const char *start = at++;
        int character = *start == '\\' ? read_escape(&at) : (uint8_t)*start;
        if (character < 0)
            return error_at(assembler, start,
                            "unknown escape; expected one such as \\n, \\\\, \\x1f or \\037");
        text[string->length++] = (char)character;
    }
    return true;
}

// Whether a float such as 1.0, .5, 1e3 or 0x1p4 starts here, as against an integer or a name.
static bool starts_float(const char *at) {
    bool is_hex = at[0] == '0' && (at[1] | 0x20) == 'x';
    const char *end = at + (is_hex ? 2 : 0);
    while (digit_value(*end) < (is_hex ? 16U : 10U))
        end++;
    if (end == at)
        return *at == '.' && is_digit(at[1]);
    return *end == '.' || (*end | 0x20) == (is_hex ? 'p' : 'e');
}

bool take_any_float(struct assembler *assembler, bool is_single, double *number) {
    const char *start = here(assembler);
    if (at_line_end(assembler))
        return false;
    char *end;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    *number = is_single ? strtof_l(start, &end, plain) : strtod_l(start, &end, plain);
    freelocale(plain);
    if (!is_word_character(*end))
        assembler->cursor = end;
    return assembler->cursor != start;
}

bool take_float(struct assembler *assembler, double *number) {
    const char *start = here(assembler);
    bool is_negative = take(assembler, '-');
    if (starts_float(here(assembler)) && take_any_float(assembler, false, number)) {
        *number = is_negative ? -*number : *number;
        return true;
    }
    assembler->cursor = start;
    return false;
}

static bool parse_character(struct assembler *assembler, int64_t *number) {
    const char *start = assembler->cursor, *at = start + 1;
    *number = -1;
    if (*at && *at != '\n')
        *number = *at++ == '\\' ? read_escape(&at) : (uint8_t)start[1];
    if (*number < 0 || *at != '\'')
        return error_at(assembler, start, "expected one character between single quotes");
    assembler->cursor = at + 1;
    return true;
}

// 42, 0x2a, 2ah, 0b101010, 052 or '*'. C's suffixes U and L mean nothing.
bool parse_integer(struct assembler *assembler, int64_t *number) {
    struct word word = {here(assembler), 0};
    if (*word.start == '\'')
        return parse_character(assembler, number);
    if (starts_float(word.start) && !(word.start[strspn(word.start, "0123456789abcdefABCDEF")] == 'h'))
        return error_at(assembler, word.start,
                        "expected an integer; a float cannot be part of an expression");
    while (is_word_character(word.start[word.length]))
        word.length++;
    const char *at = word.start, *end = at + word.length;
    assembler->cursor = end;
    while ((end[-1] | 0x20) == 'u' || (end[-1] | 0x20) == 'l')
        end--;
    unsigned base = *at == '0' ? 8 : 10;
    if ((end[-1] | 0x20) == 'h') {
        base = 16;
        end--;
    } else if (end - at > 2 && (word_starts_with(word, "0x") || word_starts_with(word, "0b"))) {
        base = (at[1] | 0x20) == 'x' ? 16 : 2;
        at += 2;
    }
    uint64_t value = 0;
    for (; at < end; at++) {
        if (digit_value(*at) >= base)
            return error_at(assembler, word.start, "'%.*s' is not a number in base %u", QUOTE(word), base);
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*at), &value))
            return error_at(assembler, word.start, "'%.*s' does not fit in 64 bits", QUOTE(word));
    }
    *number = (int64_t)value;
    return true;
}
