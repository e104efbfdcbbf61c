// Defines macros and expands them, and starts the loops .rept, .irp and .irpc.
#include "sim/assembler/source.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_PARAMETERS = 256 };

struct macro {
    struct word name; // first, as the key of the table
    struct body body;
    struct parameter *parameters;
    size_t parameter_count;
    uint64_t use_count;
    bool is_purged;
};

static struct macro *find_macro(const struct assembler *assembler, struct word name) {
    struct macro *macro = find_by_word(&assembler->macro_table, name);
    return macro && !macro->is_purged ? macro : NULL;
}

static int nesting_change(struct word word, bool is_macro) {
    if (is_macro)
        return word_is(word, ".macro") - (word_is(word, ".endm") || word_is(word, ".endmacro"));
    return (word_is(word, ".rept") || word_is(word, ".rep") || word_is(word, ".irp") ||
            word_is(word, ".irpc")) -
           word_is(word, ".endr");
}

// Leaves the cursor after the directive that ends the body.
static bool parse_body(struct assembler *assembler, bool is_macro, struct body *body) {
    pass_line(assembler);
    *body = (struct body){{assembler->cursor, 0}, current_place(assembler)};
    for (int depth = 1; *assembler->cursor; pass_line(assembler)) {
        body->text.length = (size_t)(assembler->cursor - body->text.start);
        if (!take_hash_comment(assembler))
            depth += nesting_change(take_word(assembler), is_macro);
        if (!depth)
            return true;
    }
    return error_at(assembler, assembler->statement, "this %s has no %s", is_macro ? "macro" : "loop",
                    is_macro ? ".endm" : ".endr");
}

static bool parse_parameter(struct assembler *assembler, struct parameter *parameter) {
    *parameter = (struct parameter){.name = take_word(assembler), .value = {"", 0}};
    if (!parameter->name.length)
        return expected(assembler, "a parameter's name");
    if (take(assembler, ':')) {
        parameter->is_required = take_keyword(assembler, "req");
        parameter->takes_rest = !parameter->is_required && take_keyword(assembler, "vararg");
        if (!parameter->is_required && !parameter->takes_rest)
            return expected(assembler, "req or vararg");
    }
    return !take(assembler, '=') || parse_macro_argument(assembler, false, &parameter->value);
}

static size_t parameter_index(const struct parameter *parameters, size_t count, struct word name) {
    size_t index = 0;
    while (index < count && !words_are_equal(parameters[index].name, name))
        index++;
    return index;
}

static bool parse_parameters(struct assembler *assembler, struct macro *macro) {
    struct parameter parameters[MAX_PARAMETERS];
    size_t count = 0;
    for (take(assembler, ','); !at_line_end(assembler); take(assembler, ','), count++) {
        const char *at = assembler->cursor;
        if (count == MAX_PARAMETERS)
            return error_at(assembler, at, "a macro has at most %d parameters", MAX_PARAMETERS);
        if (count && parameters[count - 1].takes_rest)
            return error_at(assembler, at, "no parameter can follow one that is vararg");
        if (!parse_parameter(assembler, &parameters[count]))
            return false;
        if (parameter_index(parameters, count, parameters[count].name) < count)
            return error_at(assembler, at, "the macro already has this parameter");
    }
    macro->parameter_count = count;
    macro->parameters = assembler_allocate(assembler, count * sizeof *parameters + 1);
    return macro->parameters && memcpy(macro->parameters, parameters, count * sizeof *parameters);
}

static bool parse_definition(struct assembler *assembler, int unused) {
    (void)unused;
    struct macro *macro = assembler_allocate(assembler, sizeof *macro);
    if (!macro)
        return false;
    bool has_head = parse_name(assembler, &macro->name) && parse_parameters(assembler, macro);
    if (!parse_body(assembler, true, &macro->body) || !has_head)
        return false;
    if (find_macro(assembler, macro->name))
        return error_at(assembler, macro->name.start, "the macro '%.*s' is already defined",
                        QUOTE(macro->name));
    return put_by_word(assembler, &assembler->macro_table, &macro->name);
}

static bool parse_purge(struct assembler *assembler, int unused) {
    (void)unused;
    struct word name;
    if (!parse_name(assembler, &name))
        return false;
    struct macro *macro = find_macro(assembler, name);
    if (!macro)
        return unknown_word(assembler, name, "macro", NULL);
    macro->is_purged = true;
    return true;
}

// Tests for the `name=` before an argument.
static bool take_argument_name(struct assembler *assembler, struct word *name) {
    *name = take_word(assembler);
    if (name->length && take(assembler, '=') && *assembler->cursor != '=')
        return true;
    assembler->cursor = name->start;
    return false;
}

// `given` starts as a copy of the macro's parameters. An empty argument leaves the default.
static bool parse_arguments(struct assembler *assembler, const struct macro *macro, struct parameter *given) {
    size_t count = macro->parameter_count;
    bool has_names = false;
    for (size_t next = 0; !at_line_end(assembler); take(assembler, ','), next++) {
        struct word name, value;
        bool is_named = take_argument_name(assembler, &name);
        size_t index = is_named ? parameter_index(given, count, name) : next;
        if (is_named && index == count)
            return unknown_word(assembler, name, "parameter", NULL);
        if (has_names && !is_named)
            return expected(assembler, "NAME=VALUE, as in the argument before");
        if (index >= count)
            return error_at(assembler, name.start, "too many arguments; the macro '%.*s' takes %zu",
                            QUOTE(macro->name), count);
        has_names = is_named;
        if (!parse_macro_argument(assembler, given[index].takes_rest, &value))
            return false;
        if (value.length)
            given[index] =
                (struct parameter){given[index].name, value, .takes_rest = given[index].takes_rest};
    }
    for (size_t i = 0; i < count; i++)
        if (given[i].is_required)
            return error_at(assembler, assembler->cursor, "the macro '%.*s' needs a value for '%.*s'",
                            QUOTE(macro->name), QUOTE(given[i].name));
    return true;
}

// A few lines can expand without bound, so this limits the time that they take.
static bool count_expansion(struct assembler *assembler, const char *at, uint64_t size) {
    uint64_t limit =
        assembler->options->expansion_limit ? assembler->options->expansion_limit : MAX_TEXT_SIZE;
    assembler->expanded_size += size;
    if (assembler->expanded_size <= limit)
        return true;
    char message[100];
    snprintf(message, sizeof message,
             "the macros and loops expand to more than the limit of %" PRIu64 " bytes", limit);
    return stop_at(assembler, at, GCNSIM_ERROR, message);
}

bool is_macro(const struct assembler *assembler, struct word name) {
    return find_macro(assembler, name) != NULL;
}

bool expand_macro(struct assembler *assembler, struct word name) {
    struct macro *macro = find_macro(assembler, name);
    struct source source = {.kind = SOURCE_MACRO,
                            .start = macro->body.start,
                            .macro_name = macro->name,
                            .entered_at = name.start,
                            .entry = current_place(assembler)};
    struct parameter given[MAX_PARAMETERS];
    memcpy(given, macro->parameters, macro->parameter_count * sizeof *given);
    if (!parse_arguments(assembler, macro, given))
        return false;
    struct word text =
        substitute(assembler, macro->body.text, given, macro->parameter_count, macro->use_count++);
    assembler->expansion_count++;
    return count_expansion(assembler, name.start, text.length + 1) &&
           enter_source(assembler, source, text, NULL);
}

bool start_iteration(struct assembler *assembler, struct loop *loop) {
    struct parameter parameter = {.name = loop->parameter};
    if (loop->values)
        parameter.value = loop->values[loop->done];
    struct word text = substitute(assembler, loop->body.text, &parameter, loop->values != NULL, loop->done);
    struct source source = {
        .kind = SOURCE_LOOP, .start = loop->body.start, .entered_at = loop->at, .entry = loop->place};
    bool has_entered = enter_source(assembler, source, text, loop);
    loop->source = assembler->next_source;
    return has_entered;
}

enum loop_kind { REPEAT, EACH_ARGUMENT, EACH_CHARACTER };

static bool parse_count(struct assembler *assembler, struct loop *loop) {
    int64_t count;
    bool is_valid = parse_number(assembler, "the count", 0, MAX_TEXT_SIZE, &count);
    loop->count = (uint64_t)count;
    return is_valid && expect_line_end(assembler);
}

static bool parse_values(struct assembler *assembler, enum loop_kind kind, struct loop *loop) {
    if (!parse_name(assembler, &loop->parameter) || !expect(assembler, ','))
        return false;
    LIST(struct word) values = {0};
    bool is_valid = true;
    for (struct word value; is_valid && !at_line_end(assembler); take(assembler, ',')) {
        is_valid = parse_macro_argument(assembler, false, &value);
        if (is_valid && kind == EACH_ARGUMENT)
            is_valid = LIST_ADD(values, value) || out_of_memory(assembler);
        for (size_t i = 0; is_valid && kind == EACH_CHARACTER && i < value.length; i++)
            is_valid = LIST_ADD(values, ((struct word){value.start + i, 1})) || out_of_memory(assembler);
    }
    struct word *kept = is_valid ? assembler_allocate(assembler, (values.count + 1) * sizeof *kept) : NULL;
    if (kept && values.count)
        memcpy(kept, values.items, values.count * sizeof *kept);
    free(values.items);
    loop->values = kept;
    loop->count = values.count;
    return kept != NULL;
}

static bool parse_loop(struct assembler *assembler, int kind) {
    struct loop *loop = assembler_allocate(assembler, sizeof *loop);
    if (!loop)
        return false;
    loop->at = assembler->statement;
    loop->place = current_place(assembler);
    bool has_head = kind == REPEAT ? parse_count(assembler, loop) : parse_values(assembler, kind, loop);
    if (!parse_body(assembler, false, &loop->body) || !has_head)
        return false;
    struct word body = loop->body.text;
    loop->is_plain = kind == REPEAT && !memmem(body.start, body.length, "\\+", 2);
    return count_expansion(assembler, loop->at, loop->count * (body.length + 1)) &&
           (!loop->count || start_iteration(assembler, loop));
}

static bool set_alternate_syntax(struct assembler *assembler, int is_on) {
    assembler->has_alternate_macros = is_on;
    return true;
}

static bool refuse_end(struct assembler *assembler, int is_macro) {
    return error_at(assembler, assembler->statement, "no %s is open here", is_macro ? "macro" : "loop");
}

static bool parse_message(struct assembler *assembler, int is_warning) {
    struct word message = {"", 0};
    if (!at_line_end(assembler) && !parse_string(assembler, &message))
        return false;
    const char *text = message.length ? message.start : "the file reports a problem here";
    if (!is_warning)
        return error_at(assembler, assembler->statement, "%s", text);
    warn_at(assembler, assembler->statement, "%s", text);
    return true;
}

const struct directive macro_directives[] = {
    {".macro", parse_definition, 0},
    {".endm", refuse_end, true},
    {".endmacro", refuse_end, true},
    {".exitm", leave_expansion, 0},
    {".purgem", parse_purge, 0},
    {".altmacro", set_alternate_syntax, true},
    {".noaltmacro", set_alternate_syntax, false},
    {".rept", parse_loop, REPEAT},
    {".rep", parse_loop, REPEAT},
    {".irp", parse_loop, EACH_ARGUMENT},
    {".irpc", parse_loop, EACH_CHARACTER},
    {".endr", refuse_end, false},
    {".include", parse_include, 0},
    {".error", parse_message, false},
    {".err", parse_message, false},
    {".abort", parse_message, false},
    {".warning", parse_message, true},
    {".print", parse_message, true},
    {0},
};
