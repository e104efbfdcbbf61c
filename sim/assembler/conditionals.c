// .if and its relatives.
#include "sim/assembler/source.h"
#include "sim/assembler/value.h"

// A directive's argument is a test, with INVERTED added if the directive asks for the opposite.
enum test { NONZERO, POSITIVE, NEGATIVE, DEFINED, BLANK, SAME_TEXT, SAME_STRING, INVERTED = 0x10 };

bool is_skipping(const struct assembler *assembler) {
    size_t count = assembler->conditions.count;
    return count && !assembler->conditions.items[count - 1].is_active;
}

static bool test_strings(struct assembler *assembler, bool *holds) {
    struct word first, second;
    if (!parse_string(assembler, &first) || !expect(assembler, ',') || !parse_string(assembler, &second))
        return false;
    *holds = words_are_equal(first, second);
    return true;
}

static bool test_texts(struct assembler *assembler, bool *holds) {
    struct word first = take_text_before(assembler, ',');
    if (!expect(assembler, ','))
        return false;
    *holds = words_are_equal(first, take_text_before(assembler, '\n'));
    return true;
}

static bool test_symbol(struct assembler *assembler, bool *holds) {
    struct word name;
    if (!parse_name(assembler, &name))
        return false;
    struct symbol *symbol = find_symbol(assembler, name);
    *holds = symbol && symbol->is_defined;
    if (symbol)
        symbol->is_unread = false;
    return true;
}

static bool parse_test(struct assembler *assembler, enum test test, bool *holds) {
    int64_t number;
    switch (test) {
    case DEFINED: return test_symbol(assembler, holds);
    case SAME_TEXT: return test_texts(assembler, holds);
    case SAME_STRING: return test_strings(assembler, holds);
    case BLANK: *holds = !take_text_before(assembler, '\n').length; return true;
    default:
        if (!parse_number(assembler, "the condition", INT64_MIN, INT64_MAX, &number))
            return false;
        *holds = test == POSITIVE ? number > 0 : test == NEGATIVE ? number < 0 : number != 0;
        return true;
    }
}

// After a test that cannot be read, no branch is taken, so that one mistake gives one error.
static bool choose_branch(struct assembler *assembler, struct condition *condition, int test) {
    bool holds = false;
    condition->is_active = false;
    if (condition->is_settled) {
        skip_to_line_end(assembler);
        return true;
    }
    bool is_valid = parse_test(assembler, test & ~INVERTED, &holds) && expect_line_end(assembler);
    condition->is_active = is_valid && holds != !!(test & INVERTED);
    condition->is_settled = condition->is_active || !is_valid;
    return is_valid;
}

static bool parse_if(struct assembler *assembler, int test) {
    struct condition condition = {.at = assembler->statement, .is_settled = is_skipping(assembler)};
    bool is_valid = choose_branch(assembler, &condition, test);
    return (LIST_ADD(assembler->conditions, condition) || out_of_memory(assembler)) && is_valid;
}

static struct condition *open_condition(struct assembler *assembler, bool needs_branch) {
    if (assembler->conditions.count <= current_frame(assembler)->condition_count) {
        error_at(assembler, assembler->statement, "no .if is open here");
        return NULL;
    }
    struct condition *condition = &assembler->conditions.items[assembler->conditions.count - 1];
    if (!needs_branch || !condition->has_else)
        return condition;
    error_at(assembler, assembler->statement, "this .if has had its .else; expected .endif");
    return NULL;
}

static bool parse_else_if(struct assembler *assembler, int test) {
    struct condition *condition = open_condition(assembler, true);
    return condition && choose_branch(assembler, condition, test);
}

static bool parse_else(struct assembler *assembler, int unused) {
    (void)unused;
    struct condition *condition = open_condition(assembler, true);
    if (!condition)
        return false;
    condition->is_active = !condition->is_settled;
    condition->has_else = true;
    return expect_line_end(assembler);
}

static bool parse_end_if(struct assembler *assembler, int unused) {
    (void)unused;
    if (!open_condition(assembler, false))
        return false;
    assembler->conditions.count--;
    return expect_line_end(assembler);
}

const struct directive conditional_directives[] = {
    {".if", parse_if, NONZERO},
    {".endif", parse_end_if, 0},
    {".else", parse_else, 0},
    {".elseif", parse_else_if, NONZERO},
    {".ifne", parse_if, NONZERO},
    {".ifeq", parse_if, NONZERO | INVERTED},
    {".ifgt", parse_if, POSITIVE},
    {".ifle", parse_if, POSITIVE | INVERTED},
    {".iflt", parse_if, NEGATIVE},
    {".ifge", parse_if, NEGATIVE | INVERTED},
    {".ifdef", parse_if, DEFINED},
    {".ifndef", parse_if, DEFINED | INVERTED},
    {".ifnotdef", parse_if, DEFINED | INVERTED},
    {".ifb", parse_if, BLANK},
    {".ifnb", parse_if, BLANK | INVERTED},
    {".ifc", parse_if, SAME_TEXT},
    {".ifnc", parse_if, SAME_TEXT | INVERTED},
    {".ifeqs", parse_if, SAME_STRING},
    {".ifnes", parse_if, SAME_STRING | INVERTED},
    {0},
};

void skip_statement(struct assembler *assembler) {
    if (take_hash_comment(assembler))
        return;
    struct word name = take_word(assembler);
    const struct directive *directive = find_directive(conditional_directives, name);
    assembler->statement = name.start;
    if (directive)
        directive->parse(assembler, directive->argument);
}

void close_conditionals(struct assembler *assembler, size_t kept) {
    for (; assembler->conditions.count > kept; assembler->conditions.count--)
        error_at(assembler, assembler->conditions.items[assembler->conditions.count - 1].at,
                 "this conditional has no .endif");
}
