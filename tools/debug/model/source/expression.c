// Parses an expression, and evaluates it on the way.
#include "debug/model/source/expression.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

enum { MAX_NAME = 128, MAX_NESTING = 100, DWORD = 4 };

struct parser {
    struct evaluator *evaluator;
    const char *at;
    unsigned nesting;
    bool is_in_address; // as in lds[...], where pointers and buffers count in bytes
    gcnsim_error *error;
};

// A longer sign comes before any that it starts with.
static const struct {
    const char *sign;
    enum operator_kind kind;
    unsigned precedence;
} operators[] = {
    {"||", OPERATOR_OR_ELSE, 1},   {"&&", OPERATOR_AND_THEN, 2},   {"|", OPERATOR_OR, 3},
    {"^", OPERATOR_XOR, 4},        {"&", OPERATOR_AND, 5},         {"==", OPERATOR_EQUAL, 6},
    {"!=", OPERATOR_UNEQUAL, 6},   {"<<", OPERATOR_SHIFT_LEFT, 8}, {">>", OPERATOR_SHIFT_RIGHT, 8},
    {"<=", OPERATOR_AT_MOST, 7},   {">=", OPERATOR_AT_LEAST, 7},   {"<", OPERATOR_LESS, 7},
    {">", OPERATOR_GREATER, 7},    {"@", OPERATOR_REPEAT, 9},      {"+", OPERATOR_ADD, 10},
    {"-", OPERATOR_SUBTRACT, 10},  {"*", OPERATOR_MULTIPLY, 11},   {"/", OPERATOR_DIVIDE, 11},
    {"%", OPERATOR_REMAINDER, 11},
};

static gcnsim_status parse_expression(struct parser *parser, struct typed_value *value);
static gcnsim_status parse_unary(struct parser *parser, struct typed_value *value);

static bool is_at(struct parser *parser, const char *sign) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return !strncmp(parser->at, sign, strlen(sign));
}

static bool take(struct parser *parser, const char *sign) {
    bool is_there = is_at(parser, sign);
    parser->at += is_there ? strlen(sign) : 0;
    return is_there;
}

static gcnsim_status refuse_syntax(const struct parser *parser, const char *expected) {
    if (*parser->at == '=')
        return refuse(parser->error, "a recording cannot be changed; to compare, write ==");
    return *parser->at ? refuse(parser->error, "expected %s at '%.60s'", expected, parser->at)
                       : refuse(parser->error, "the expression ends where %s should follow", expected);
}

static gcnsim_status expect(struct parser *parser, const char *sign) {
    char quoted[8];
    snprintf(quoted, sizeof quoted, "'%s'", sign);
    return take(parser, sign) ? GCNSIM_OK : refuse_syntax(parser, quoted);
}

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || (unsigned char)character >= 0x80;
}

// The name may have namespaces. It is empty if none starts here, and is cut if it is too long to match any.
static bool take_name(struct parser *parser, char name[MAX_NAME]) {
    is_at(parser, "");
    const char *start = parser->at;
    while (!isdigit((unsigned char)*start) &&
           (is_name_character(*parser->at) ||
            (parser->at > start && !strncmp(parser->at, "::", 2) && is_name_character(parser->at[2]))))
        parser->at += *parser->at == ':' ? 2 : 1;
    snprintf(name, MAX_NAME, "%.*s", (int)(parser->at - start), start);
    return *name;
}

static gcnsim_status parse_real(struct parser *parser, struct typed_value *value) {
    char *end;
    double number = strtod(parser->at, &end);
    int suffix = tolower((unsigned char)*end);
    const gcnsim_source_type *type = basic_type(GCNSIM_KIND_FLOAT, suffix == 'h' ? 2 : suffix == 'f' ? 4 : 8);
    parser->at = end + (type->size < 8);
    *value = constant_value(parser->evaluator, type, bits_of_real(type, number));
    return GCNSIM_OK;
}

// An integer takes the first type that holds it, as in C.
static gcnsim_status parse_number(struct parser *parser, struct typed_value *value) {
    char *end, *end_of_real;
    bool is_decimal = *parser->at != '0', is_binary = !strncasecmp(parser->at, "0b", 2);
    errno = 0;
    uint64_t number = strtoull(parser->at + 2 * is_binary, &end, is_binary ? 2 : 0);
    bool is_too_large = errno == ERANGE;
    (void)strtod(parser->at, &end_of_real);
    if (end_of_real > end && strcspn(parser->at, ".eEpP") < (size_t)(end_of_real - parser->at))
        return parse_real(parser, value);
    size_t suffix = strspn(end, "uUlL");
    if (is_too_large || is_name_character(end[suffix]))
        return refuse(parser->error, "'%.40s' is no number of up to 64 bits", parser->at);
    bool is_unsigned = strcspn(end, "uU") < suffix;
    bool is_long =
        strcspn(end, "lL") < suffix || number > (is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX);
    is_unsigned |= number > (is_long ? INT64_MAX : INT32_MAX);
    parser->at = end + suffix;
    *value = constant_value(
        parser->evaluator,
        basic_type(is_unsigned ? GCNSIM_KIND_UNSIGNED : GCNSIM_KIND_SIGNED, is_long ? 8 : 4), number);
    return GCNSIM_OK;
}

// Reads a whole number that must be known, such as a lane.
static gcnsim_status parse_known(struct parser *parser, const char *what, uint64_t most, uint64_t *number) {
    struct typed_value value;
    TRY(parse_expression(parser, &value));
    if (is_real(value.type) || read_scalar(parser->evaluator, value, number) || *number > most)
        return refuse(parser->error, "%s must be a known number from 0 to %" PRIu64, what, most);
    return GCNSIM_OK;
}

// Up to 8 bytes are one integer, and more are an array of dwords or of bytes.
static const gcnsim_source_type *raw_type(struct evaluator *evaluator, uint64_t size) {
    const gcnsim_source_type *integer =
        basic_type(size == DWORD ? GCNSIM_KIND_SIGNED : GCNSIM_KIND_UNSIGNED, size);
    return integer        ? integer
           : size % DWORD ? array_of(evaluator, basic_type(GCNSIM_KIND_UNSIGNED, 1), size)
                          : array_of(evaluator, basic_type(GCNSIM_KIND_SIGNED, DWORD), size / DWORD);
}

// What follows "lds[". Scratch is left to parse_location, since its addresses are not a lane's.
static gcnsim_status parse_raw_memory(struct parser *parser, gcnsim_pointer_space space,
                                      struct typed_value *value) {
    bool was_in_address = parser->is_in_address;
    uint64_t address, size = DWORD;
    parser->is_in_address = true;
    TRY(parse_expression(parser, value));
    TRY(apply_cast(parser->evaluator, value, basic_type(GCNSIM_KIND_UNSIGNED, 8), parser->error));
    parser->is_in_address = was_in_address;
    if (take(parser, ","))
        TRY(parse_known(parser, "a size", MAX_LOCATION_SIZE, &size));
    const gcnsim_source_type *type = raw_type(parser->evaluator, size);
    enum absence absence = read_scalar(parser->evaluator, *value, &address);
    *value = absence ? absent_value(parser->evaluator, type, absence)
                     : memory_value(parser->evaluator, type, space, address);
    value->is_untyped = true;
    return expect(parser, "]");
}

// A register's name may go on in brackets, as in s[4:5].
static bool take_register(struct parser *parser, const char *name, gcnsim_register *reg) {
    const char *target = parser->evaluator->run->target, *end = strchr(parser->at, ']');
    char whole[2 * MAX_NAME];
    if (gcnsim_find_register(target, name, reg, NULL) == GCNSIM_OK)
        return true;
    if (*parser->at != '[' || !end || end - parser->at >= MAX_NAME)
        return false;
    snprintf(whole, sizeof whole, "%s%.*s", name, (int)(end + 1 - parser->at), parser->at);
    if (gcnsim_find_register(target, whole, reg, NULL))
        return false;
    parser->at = end + 1;
    return true;
}

static gcnsim_status parse_register(struct parser *parser, gcnsim_register reg, struct typed_value *value) {
    struct evaluator *evaluator = parser->evaluator;
    uint64_t lane = evaluator->lane;
    bool is_mask = !gcnsim_has_lanes(reg) && reg.count == 2;
    bool names_lane = (gcnsim_has_lanes(reg) || is_mask) && take(parser, "[");
    if (names_lane) {
        TRY(parse_known(parser, "a lane", UINT32_MAX, &lane));
        if (lane >= GCNSIM_LANES)
            return refuse_lane(lane, parser->error);
        TRY(expect(parser, "]"));
    }
    evaluator->uses_every_lane |= gcnsim_has_lanes(reg) && !names_lane;
    *value =
        value_in_registers(evaluator, raw_type(evaluator, (uint64_t)DWORD * reg.count), reg, (uint32_t)lane);
    value->is_untyped = true;
    if (is_mask && names_lane)
        *value = member_of(*value, &(gcnsim_member){"", basic_type(GCNSIM_KIND_UNSIGNED, DWORD), lane, 1});
    return GCNSIM_OK;
}

// Finds what is not the program's own: a builtin, a register, raw memory or a buffer.
static gcnsim_status parse_machine_name(struct parser *parser, const char *name, struct typed_value *value) {
    gcnsim_register reg;
    if (find_builtin(parser->evaluator, name, value))
        return GCNSIM_OK;
    if (is_builtin_function(name) && take(parser, "(")) {
        TRY(parse_expression(parser, value));
        TRY(expect(parser, ")"));
        return call_builtin(parser->evaluator, name, value, parser->error);
    }
    if (take_register(parser, name, &reg))
        return parse_register(parser, reg, value);
    if (find_buffer(parser->evaluator, name, value))
        return GCNSIM_OK;
    bool is_lds = !strcmp(name, "lds"), is_gds = !strcmp(name, "gds");
    if ((is_lds || is_gds || !strcmp(name, "mem")) && take(parser, "["))
        return parse_raw_memory(parser,
                                is_lds   ? GCNSIM_POINTER_LDS
                                : is_gds ? GCNSIM_POINTER_GDS
                                         : GCNSIM_POINTER_GENERIC,
                                value);
    if (is_at(parser, "("))
        return refuse(parser->error, "'%s' cannot be called, since a recording runs no code", name);
    return refuse_name(parser->evaluator, name, parser->error);
}

static gcnsim_status parse_primary(struct parser *parser, struct typed_value *value) {
    char name[MAX_NAME];
    if (take(parser, "(")) {
        TRY(parse_expression(parser, value));
        return expect(parser, ")");
    }
    if (isdigit((unsigned char)parser->at[*parser->at == '.']))
        return parse_number(parser, value);
    if (*parser->at == '\'' && parser->at[1] && parser->at[2] == '\'') {
        *value = constant_value(parser->evaluator, basic_type(GCNSIM_KIND_SIGNED, 1), (uint8_t)parser->at[1]);
        parser->at += strlen("'x'");
        return GCNSIM_OK;
    }
    bool has_dollar = take(parser, "$");
    if (!take_name(parser, name))
        return refuse_syntax(parser, "a value");
    if (take(parser, "@entry"))
        return find_launch_value(parser->evaluator, name, value)
                   ? GCNSIM_OK
                   : refuse(parser->error, "@entry is for the kernel's parameters, and '%s' is none", name);
    return !has_dollar && find_source_name(parser->evaluator, name, value)
               ? GCNSIM_OK
               : parse_machine_name(parser, name, value);
}

static gcnsim_status parse_postfix(struct parser *parser, struct typed_value *value) {
    char name[MAX_NAME];
    TRY(parse_primary(parser, value));
    for (;;) {
        if (take(parser, "[")) {
            struct typed_value index;
            TRY(parse_expression(parser, &index));
            TRY(expect(parser, "]"));
            TRY(apply_index(parser->evaluator, value, index, parser->error));
        } else if (take(parser, ".") || take(parser, "->")) {
            if (!take_name(parser, name))
                return refuse_syntax(parser, "a member's name");
            TRY(apply_member(parser->evaluator, value, name, parser->error));
        } else if (parser->is_in_address &&
                   (value->type->kind == GCNSIM_KIND_POINTER || has_elements(value->type))) {
            return apply_cast(parser->evaluator, value, basic_type(GCNSIM_KIND_UNSIGNED, 8), parser->error);
        } else {
            return GCNSIM_OK;
        }
    }
}

// Words that may stand in a cast and that say nothing of the type itself.
static bool is_qualifier(const char *word) {
    static const char *const qualifiers[] = {"const", "volatile", "struct",  "union",
                                             "enum",  "global",   "constant"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (!strcmp(word, qualifiers[i]))
            return true;
    return false;
}

// Takes "(TYPE)" if that is next, and otherwise returns NULL and stays.
static const gcnsim_source_type *take_cast(struct parser *parser) {
    struct parser ahead = *parser;
    char words[2 * MAX_NAME] = "", word[MAX_NAME];
    gcnsim_pointer_space space = GCNSIM_POINTER_GENERIC;
    if (!take(&ahead, "("))
        return NULL;
    while (strlen(words) < MAX_NAME && take_name(&ahead, word)) {
        if (!strcmp(word, "local") || !strcmp(word, "private"))
            space = *word == 'l' ? GCNSIM_POINTER_LDS : GCNSIM_POINTER_PRIVATE;
        else if (!is_qualifier(word))
            snprintf(words + strlen(words), MAX_NAME, "%s%.120s", *words ? " " : "", word);
    }
    const gcnsim_source_type *type = *words ? find_type_named(parser->evaluator, words) : NULL;
    if (!type || find_variable(&parser->evaluator->frame, words, NULL))
        return NULL;
    for (; take(&ahead, "*"); space = GCNSIM_POINTER_GENERIC)
        type = pointer_to(parser->evaluator, type, space);
    if (!take(&ahead, ")"))
        return NULL;
    parser->at = ahead.at;
    return type;
}

static gcnsim_status parse_sizeof(struct parser *parser, struct typed_value *value) {
    const gcnsim_source_type *type = take_cast(parser);
    if (!type)
        TRY(parse_unary(parser, value));
    *value = constant_value(parser->evaluator, basic_type(GCNSIM_KIND_UNSIGNED, 8),
                            (type ? type : value->type)->size);
    return GCNSIM_OK;
}

static gcnsim_status parse_prefixed(struct parser *parser, struct typed_value *value) {
    const gcnsim_source_type *type = take_cast(parser);
    if (type) {
        TRY(parse_unary(parser, value));
        return apply_cast(parser->evaluator, value, type, parser->error);
    }
    if (is_at(parser, "sizeof") && !is_name_character(parser->at[strlen("sizeof")]) && take(parser, "sizeof"))
        return parse_sizeof(parser, value);
    char sign = *parser->at;
    if (!sign || !strchr("+-!~*&", sign))
        return parse_postfix(parser, value);
    parser->at++;
    TRY(parse_unary(parser, value));
    return apply_unary(parser->evaluator, sign, value, parser->error);
}

// Every recursion of the parser passes through here.
static gcnsim_status parse_nested(struct parser *parser,
                                  gcnsim_status (*parse)(struct parser *, struct typed_value *),
                                  struct typed_value *value) {
    if (parser->nesting == MAX_NESTING) {
        refuse(parser->error, "the expression is nested too deeply");
        return GCNSIM_ERROR;
    }
    parser->nesting++;
    gcnsim_status status = parse(parser, value);
    parser->nesting--;
    return status;
}

static gcnsim_status parse_unary(struct parser *parser, struct typed_value *value) {
    return parse_nested(parser, parse_prefixed, value);
}

static gcnsim_status parse_binary(struct parser *parser, unsigned least_precedence,
                                  struct typed_value *value) {
    TRY(parse_unary(parser, value));
    for (;;) {
        size_t i = 0;
        while (i < COUNT_OF(operators) && !is_at(parser, operators[i].sign))
            i++;
        if (i == COUNT_OF(operators) || operators[i].precedence < least_precedence)
            return GCNSIM_OK;
        struct typed_value right;
        take(parser, operators[i].sign);
        TRY(parse_binary(parser, operators[i].precedence + 1, &right));
        TRY(apply_binary(parser->evaluator, operators[i].kind, value, right, parser->error));
    }
}

static gcnsim_status parse_conditional(struct parser *parser, struct typed_value *value) {
    struct typed_value yes, no;
    bool is_true;
    TRY(parse_binary(parser, 0, value));
    if (!take(parser, "?"))
        return GCNSIM_OK;
    TRY(make_scalar(parser->evaluator, value, parser->error));
    TRY(parse_expression(parser, &yes));
    TRY(expect(parser, ":"));
    TRY(parse_expression(parser, &no));
    enum absence absence = read_truth(parser->evaluator, *value, &is_true);
    *value = absence ? absent_value(parser->evaluator, yes.type, absence) : is_true ? yes : no;
    return GCNSIM_OK;
}

static gcnsim_status parse_expression(struct parser *parser, struct typed_value *value) {
    return parse_nested(parser, parse_conditional, value);
}

gcnsim_status evaluate(struct evaluator *evaluator, const char *text, struct typed_value *value,
                       gcnsim_error *error) {
    struct parser parser = {.evaluator = evaluator, .at = text, .error = error};
    TRY(parse_expression(&parser, value));
    is_at(&parser, "");
    return *parser.at ? refuse_syntax(&parser, "an operator") : GCNSIM_OK;
}

bool is_plain_place(struct debugger *debugger, const char *text, struct location *location) {
    struct evaluator evaluator = open_evaluator_at_cursor(debugger);
    struct parser parser = {.evaluator = &evaluator, .at = text};
    struct typed_value value;
    gcnsim_register reg;
    gcnsim_error error;
    char name[MAX_NAME];
    bool is_plain = parse_location(debugger, text, location, &error) == GCNSIM_OK;
    if (is_plain && location->is_memory) {
        take(&parser, "$");
        is_plain = take(&parser, "*") || (take_name(&parser, name) && !take_register(&parser, name, &reg));
    }
    // Within mem[y+20], a buffer and a variable of one name mean the same.
    bool is_raw = !strncmp(text + strspn(text, " \t"), "mem[", strlen("mem["));
    for (parser.at = text; is_plain && !is_raw && *parser.at;) {
        bool has_dollar = take(&parser, "$");
        if (take_name(&parser, name))
            is_plain = has_dollar || !find_source_name(&evaluator, name, &value);
        else
            parser.at += max_u64(strspn(parser.at, "0123456789abcdefxABCDEFX"), *parser.at != '\0');
    }
    close_evaluator(&evaluator);
    return is_plain;
}
