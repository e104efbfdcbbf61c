// Splits a macro's arguments and puts them into its body, by the rules of LLVM's assembler.
#include "sim/assembler/source.h"

#include <inttypes.h>
#include <stdio.h>

static void put(struct assembler *assembler, const char *text, size_t length) {
    if (assembler->scratch.size + length > MAX_POOL_SIZE)
        stop_at(assembler, assembler->statement, GCNSIM_ERROR,
                "the expansion is longer than the limit of 256 MiB");
    else
        append(assembler, &assembler->scratch, text, length);
}

static void put_number(struct assembler *assembler, int64_t number) {
    char digits[24];
    put(assembler, digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, number));
}

static struct word collected(const struct assembler *assembler) {
    return (struct word){assembler->scratch.size ? (const char *)assembler->scratch.bytes : "",
                         assembler->scratch.size};
}

// After .altmacro, <a b> is the text "a b", in which ! takes the next character as it is.
static bool take_bracketed(struct assembler *assembler) {
    const char *at = assembler->cursor;
    if (*at != '<')
        return false;
    for (at++; *at && *at != '\n' && *at != '>'; at++) {
        at += at[0] == '!' && at[1] && at[1] != '\n';
        put(assembler, at, 1);
    }
    if (*at == '>')
        assembler->cursor = at + 1;
    else
        assembler->scratch.size = 0;
    return *at == '>';
}

static bool is_operator(char character) {
    return character && strchr("+-~/*=|^&!<>", character);
}

// Takes a string without its quotes, a character constant, or else one character.
static bool collect_token(struct assembler *assembler) {
    const char *start = assembler->cursor;
    struct word token = {start, 1};
    if (*start == '\'' && start[1] && start[1] != '\n' && start[2] == '\'')
        token.length = 3;
    if (*start != '"')
        assembler->cursor += token.length;
    else if (!take_quoted(assembler, &token))
        return false;
    put(assembler, token.start, token.length);
    return true;
}

// A comma ends an argument. So does a blank, unless it is inside parentheses or beside an operator.
static bool collect_argument(struct assembler *assembler) {
    unsigned depth = 0;
    for (bool follows_operator = true;;) {
        const char *before = assembler->cursor;
        bool has_blank = here(assembler) != before;
        char next = *assembler->cursor;
        if (at_line_end(assembler))
            return !depth || expected(assembler, "')'");
        if (!depth && (next == ',' || (has_blank && !follows_operator && !is_operator(next))))
            return true;
        if (depth && has_blank)
            put(assembler, " ", 1);
        depth += (next == '(') - (next == ')' && depth);
        follows_operator = is_operator(next);
        if (!collect_token(assembler))
            return false;
    }
}

bool parse_macro_argument(struct assembler *assembler, bool takes_rest, struct word *value) {
    int64_t number;
    assembler->scratch.size = 0;
    here(assembler);
    if (assembler->has_alternate_macros && take(assembler, '%')) {
        if (!parse_number(assembler, "the value", INT64_MIN, INT64_MAX, &number))
            return false;
        put_number(assembler, number);
    } else if (!assembler->has_alternate_macros || !take_bracketed(assembler)) {
        if (takes_rest) {
            *value = take_text_before(assembler, '\n');
            return true;
        }
        const char *start = assembler->cursor;
        if (!collect_argument(assembler))
            return false;
        // Most arguments are a stretch of the text, and need no copy.
        *value = (struct word){start, assembler->scratch.size};
        if (!memcmp(start, collected(assembler).start, value->length))
            return true;
    }
    *value = collected(assembler);
    return keep_word(assembler, value);
}

static struct parameter *find_parameter(struct parameter *parameters, size_t count, struct word name) {
    for (size_t i = 0; i < count; i++)
        if (words_are_equal(parameters[i].name, name))
            return &parameters[i];
    return NULL;
}

static struct word name_at(const char *start) {
    struct word name = {start, 0};
    while (is_word_character(start[name.length]))
        name.length++;
    return name;
}

// After .altmacro, LLVM replaces a name without a backslash only from release 19 on. A body that writes the
// backslash may be older, and use the bare name for something else.
static void mark_escaped(struct word body, struct parameter *parameters, size_t count) {
    const char *end = body.start + body.length;
    for (const char *at = body.start; (at = memchr(at, '\\', (size_t)(end - at)));) {
        struct parameter *parameter = find_parameter(parameters, count, name_at(++at));
        if (parameter)
            parameter->is_escaped = true;
    }
}

// Returns the length of the \@, \+ or \() that starts here, or 0.
static size_t substitute_escape(struct assembler *assembler, const char *at, uint64_t count) {
    if (at[0] != '\\')
        return 0;
    if (at[1] == '@' || at[1] == '+') {
        put_number(assembler, (int64_t)(at[1] == '@' ? assembler->expansion_count : count));
        return 2;
    }
    return at[1] == '(' && at[2] == ')' ? 3 : 0;
}

struct word substitute(struct assembler *assembler, struct word body, struct parameter *parameters,
                       size_t parameter_count, uint64_t count) {
    bool takes_bare_names = assembler->has_alternate_macros && assembler->version != 2;
    if (takes_bare_names)
        mark_escaped(body, parameters, parameter_count);
    const char *at = body.start, *end = at + body.length;
    assembler->scratch.size = 0;
    while (at < end && !assembler->stop) {
        const char *start = at;
        if (!takes_bare_names && *at != '\\') {
            at = memchr(at, '\\', (size_t)(end - at));
            at = at ? at : end;
            put(assembler, start, (size_t)(at - start));
            continue;
        }
        at += substitute_escape(assembler, at, count);
        if (at != start)
            continue;
        struct word name = name_at(start + (*start == '\\'));
        at = name.length ? name.start + name.length : start + 1;
        const struct parameter *parameter = find_parameter(parameters, parameter_count, name);
        if (parameter && parameter->is_escaped && name.start == start)
            parameter = NULL;
        struct word text = parameter ? parameter->value : (struct word){start, (size_t)(at - start)};
        put(assembler, text.start, text.length);
        at += parameter && assembler->has_alternate_macros && *at == '&';
    }
    return collected(assembler);
}
