// Integer expressions, with GNU as's precedence.
#include "sim/assembler/value.h"
#include "sim/loader/elf_numbers.h"

#include <inttypes.h>

// An operator comes before any that is a prefix of it.
static const struct binary_operator {
    char text[3];
    uint8_t precedence, operation;
} binary_operators[] = {
    {"||", 1, VALUE_EITHER},
    {"&&", 2, VALUE_BOTH},
    {"==", 3, VALUE_EQUAL},
    {"!=", 3, VALUE_UNEQUAL},
    {"<>", 3, VALUE_UNEQUAL},
    {"<=", 3, VALUE_LESS_OR_EQUAL},
    {">=", 3, VALUE_GREATER_OR_EQUAL},
    {"<<", 6, VALUE_SHIFT_LEFT},
    {">>", 6, VALUE_SHIFT_RIGHT},
    {"<", 3, VALUE_LESS},
    {">", 3, VALUE_GREATER},
    {"+", 4, VALUE_ADD},
    {"-", 4, VALUE_SUBTRACT},
    {"|", 5, VALUE_OR},
    {"!", 5, VALUE_OR_NOT},
    {"^", 5, VALUE_XOR},
    {"&", 5, VALUE_AND},
    {"*", 6, VALUE_MULTIPLY},
    {"/", 6, VALUE_DIVIDE},
    {"%", 6, VALUE_REMAINDER},
};

static const struct function {
    const char *name;
    enum value_operator operation;
    unsigned arguments; // 0 for any number
} functions[] = {
    {"max", VALUE_MAX, 0},
    {"or", VALUE_OR, 0},
    {"alignto", VALUE_ALIGN, 2},
    {"totalnumvgprs", VALUE_TOTAL_VGPRS, 2},
    {"extrasgprs", VALUE_EXTRA_SGPRS, 3},
};

static const struct binary_operator *peek_operator(struct assembler *assembler) {
    const char *at = here(assembler);
    for (size_t i = 0; i < COUNT_OF(binary_operators); i++) {
        const char *text = binary_operators[i].text;
        if (at[0] == text[0] && (!text[1] || at[1] == text[1]))
            return &binary_operators[i];
    }
    return NULL;
}

static bool parse_binary(struct assembler *assembler, unsigned least_precedence, struct value *value) {
    if (!parse_term(assembler, value))
        return false;
    for (const struct binary_operator *found;
         (found = peek_operator(assembler)) && found->precedence >= least_precedence;) {
        const char *at = assembler->cursor;
        assembler->cursor += strlen(found->text);
        struct value right;
        if (!parse_binary(assembler, found->precedence + 1U, &right) ||
            !combine(assembler, at, found->operation, value, right))
            return false;
    }
    return true;
}

bool parse_expression(struct assembler *assembler, struct value *value) {
    return parse_binary(assembler, 1, value);
}

// Packs the last two arguments of extrasgprs into one value, so that it is a binary operation.
static bool parse_two_flags(struct assembler *assembler, const char *at, struct value *flags) {
    struct value second;
    return parse_expression(assembler, flags) && expect(assembler, ',') &&
           parse_expression(assembler, &second) &&
           combine(assembler, at, VALUE_BOTH, flags, number_value(1)) &&
           combine(assembler, at, VALUE_BOTH, &second, number_value(1)) &&
           combine(assembler, at, VALUE_MULTIPLY, &second, number_value(2)) &&
           combine(assembler, at, VALUE_OR, flags, second);
}

static bool parse_call(struct assembler *assembler, const char *at, const struct function *function,
                       struct value *value) {
    struct value next;
    if (!parse_expression(assembler, value))
        return false;
    if (function->arguments)
        return expect(assembler, ',') &&
               (function->arguments == 3 ? parse_two_flags(assembler, at, &next)
                                         : parse_expression(assembler, &next)) &&
               combine(assembler, at, function->operation, value, next) && expect(assembler, ')');
    while (take(assembler, ','))
        if (!parse_expression(assembler, &next) || !combine(assembler, at, function->operation, value, next))
            return false;
    return expect(assembler, ')');
}

// As in f@rel32@lo. Later versions leave these to clang, which can also link other files' symbols.
static bool parse_relocation(struct assembler *assembler, struct word name, struct value *value) {
    take(assembler, '@');
    struct word kind = take_word(assembler);
    bool is_relative = word_is(kind, "rel32");
    if (assembler->version != 2 || !(is_relative || word_is(kind, "abs32")) || !take(assembler, '@'))
        return needs_llvm(assembler, name.start, "the relocation '%.*s@%.*s'", QUOTE(name), QUOTE(kind));
    bool is_high = take_keyword(assembler, "hi");
    if (!is_high && !take_keyword(assembler, "lo"))
        return expected(assembler, "lo or hi");
    return combine(assembler, name.start, VALUE_RELOCATE, value,
                   number_value((is_relative ? R_REL32_LO : R_ABS32_LO) + is_high));
}

static bool parse_symbol(struct assembler *assembler, struct value *value) {
    const char *at = here(assembler);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (take_call(assembler, functions[i].name))
            return parse_call(assembler, at, &functions[i], value);
    struct word name;
    if (!parse_name(assembler, &name))
        return false;
    if (word_is(name, "occupancy") && take(assembler, '('))
        return needs_llvm(assembler, at, "occupancy()");
    if (word_is(name, ".")) {
        *value = current_address(assembler);
        return true;
    }
    // Version 2's symbols may be used above the first directive that shows the version.
    bool is_of_version_2 = word_starts_with(name, ".option.") || word_starts_with(name, ".kernel.");
    if (is_of_version_2 && !predefine_version_2_symbols(assembler))
        return false;
    struct symbol *symbol = symbol_named(assembler, name);
    return symbol && value_of_symbol(assembler, at, symbol, value) &&
           (*here(assembler) != '@' || parse_relocation(assembler, name, value));
}

// A number, or a reference such as 1f or 1b to the next or the last label of that number.
static bool parse_numeral(struct assembler *assembler, struct value *value) {
    struct word digits = {here(assembler), strspn(assembler->cursor, "0123456789")};
    const char *end = digits.start + digits.length;
    if ((*end != 'f' && *end != 'b') || is_word_character(end[1]))
        return parse_integer(assembler, &value->number);
    assembler->cursor = end + 1;
    struct symbol *label = numbered_label(assembler, digits, *end == 'f');
    return label && value_of_symbol(assembler, digits.start, label, value);
}

static bool parse_nested_term(struct assembler *assembler, struct value *value) {
    const char *at = here(assembler);
    if (take(assembler, '('))
        return parse_expression(assembler, value) && expect(assembler, ')');
    if (take(assembler, '+'))
        return parse_term(assembler, value);
    if (take(assembler, '-'))
        return parse_term(assembler, value) &&
               combine(assembler, at, VALUE_MULTIPLY, value, number_value(-1));
    if (take(assembler, '~'))
        return parse_term(assembler, value) && combine(assembler, at, VALUE_XOR, value, number_value(-1));
    if (take(assembler, '!'))
        return parse_term(assembler, value) && combine(assembler, at, VALUE_EQUAL, value, number_value(0)) &&
               combine(assembler, at, VALUE_AND, value, number_value(1));
    if ((*at >= '0' && *at <= '9') || *at == '\'')
        return parse_numeral(assembler, value);
    return is_word_character(*at) || *at == '"' ? parse_symbol(assembler, value)
                                                : expected(assembler, "a number or a symbol");
}

bool parse_term(struct assembler *assembler, struct value *value) {
    *value = number_value(0);
    if (assembler->nesting == MAX_NESTING)
        return error_at(assembler, here(assembler), "the expression is nested more than %d deep",
                        MAX_NESTING);
    assembler->nesting++;
    bool succeeded = parse_nested_term(assembler, value);
    assembler->nesting--;
    return succeeded;
}

bool check_range(struct assembler *assembler, const char *at, const char *what, int64_t least, int64_t most,
                 int64_t number) {
    return (number >= least && number <= most) ||
           error_at(assembler, at, "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, what, least,
                    most, number);
}

bool parse_number(struct assembler *assembler, const char *what, int64_t least, int64_t most,
                  int64_t *number) {
    const char *at = here(assembler);
    struct value value;
    *number = least;
    if (!parse_expression(assembler, &value) || !resolve_number(assembler, at, &value) ||
        !check_range(assembler, at, what, least, most, value.number))
        return false;
    *number = value.number;
    return true;
}
