// Registers and constants, with the modifiers that are written around them.
#include "sim/assembler/statement.h"

// A file of numbered registers, or the halves of a named pair.
struct bank {
    enum written_kind kind;
    const struct isa_register_range *range; // of scalars
};

static bool is_all_digits(struct word word) {
    return word.length && strspn(word.start, "0123456789") >= word.length;
}

static struct word after(struct word word, size_t length) {
    return (struct word){word.start + length, word.length - length};
}

// Whether the word is the prefix and a number, or the prefix alone with a bracket to come.
static bool is_numbered(struct assembler *assembler, struct word word, const char *prefix,
                        struct word *rest) {
    if (!word_starts_with(word, prefix))
        return false;
    *rest = after(word, strlen(prefix));
    return rest->length ? is_all_digits(*rest) : *here(assembler) == '[';
}

static bool names_range(struct assembler *assembler, struct word word, const struct isa_register_range *range,
                        struct word *rest) {
    if (range->is_numbered)
        return is_numbered(assembler, word, range->name, rest);
    *rest = after(word, word.length);
    if (range->first >= SCALAR_REGISTER_COUNT && word_is(word, range->name + strlen("src_")))
        return true;
    if (!word_starts_with(word, range->name))
        return false;
    *rest = after(word, strlen(range->name));
    return !rest->length || (range->count == 2 && (word_is(*rest, "_lo") || word_is(*rest, "_hi")));
}

// LLVM knows registers only in lower case, so a symbol may be called V0.
static bool may_be_symbol(struct word word) {
    return word.length && *word.start < 'a';
}

// Looks for the bank that the word just taken names, on this target or else on any. `rest` follows its name.
static bool find_bank(struct assembler *assembler, struct word word, struct bank *bank, struct word *rest) {
    const struct symbol *symbol = may_be_symbol(word) ? find_symbol(assembler, word) : NULL;
    if (!word.length || (symbol && !symbol->is_register))
        return false;
    *bank = (struct bank){WRITTEN_VGPR, NULL};
    if (is_numbered(assembler, word, "v", rest))
        return true;
    bank->kind = WRITTEN_AGPR;
    if (is_numbered(assembler, word, "a", rest) || is_numbered(assembler, word, "acc", rest))
        return true;
    bank->kind = WRITTEN_SCALAR;
    const struct isa_register_range *range;
    for (size_t i = 0; (range = isa_register_range_at(i)); i++) {
        struct word its_rest;
        if (!names_range(assembler, word, range, &its_rest))
            continue;
        bank->range = range;
        *rest = its_rest;
        if (isa_in(&assembler->set, range->group))
            break;
    }
    return bank->range != NULL;
}

bool starts_register(struct assembler *assembler) {
    const char *start = here(assembler);
    struct bank bank;
    struct word rest;
    bool is_register = *start == '[' || find_bank(assembler, take_word(assembler), &bank, &rest);
    assembler->cursor = start;
    return is_register;
}

static bool parse_numbers(struct assembler *assembler, struct word digits, unsigned count,
                          struct written_operand *operand) {
    static const char what[] = "the register's number";
    int64_t first, last;
    if (digits.length) {
        first = last = strtoll(digits.start, NULL, 10);
        if (!check_range(assembler, digits.start, what, 0, count - 1, first))
            return false;
    } else {
        if (!expect(assembler, '[') || !parse_number(assembler, what, 0, count - 1, &first))
            return false;
        last = first;
        if ((take(assembler, ':') &&
             !parse_number(assembler, "the last register's number", first, count - 1, &last)) ||
            !expect(assembler, ']'))
            return false;
    }
    operand->index += (unsigned)first;
    operand->dwords = (unsigned)(last - first + 1);
    return true;
}

static bool parse_plain_register(struct assembler *assembler, struct written_operand *operand) {
    struct word word = take_word(assembler), rest;
    struct bank bank;
    if (!find_bank(assembler, word, &bank, &rest)) {
        assembler->cursor = word.start;
        return expected(assembler, "a register");
    }
    if (bank.range ? !isa_in(&assembler->set, bank.range->group)
                   : bank.kind == WRITTEN_AGPR && !isa_has(assembler->set.target, FEATURE_AGPRS))
        return error_at(assembler, word.start, "%s has no %s", target_name(assembler),
                        bank.range ? bank.range->name : "accumulation registers");
    struct symbol *reserved = may_be_symbol(word) ? symbol_named(assembler, word) : NULL;
    if (reserved)
        reserved->is_register = true;
    operand->kind = bank.kind;
    operand->range = bank.range;
    operand->index = bank.range ? bank.range->first : 0;
    if (!bank.range || bank.range->is_numbered)
        return parse_numbers(assembler, rest, bank.range ? bank.range->count : VGPR_COUNT, operand);
    operand->index += word_is(rest, "_hi");
    operand->dwords = rest.length ? 1 : bank.range->count;
    return true;
}

// As in [s2, s3].
static bool parse_register_list(struct assembler *assembler, struct written_operand *operand) {
    if (!parse_plain_register(assembler, operand))
        return false;
    while (take(assembler, ',')) {
        const char *at = here(assembler);
        struct written_operand next = {0};
        if (!parse_plain_register(assembler, &next))
            return false;
        if (next.kind != operand->kind || next.range != operand->range ||
            next.index != operand->index + operand->dwords)
            return error_at(assembler, at, "expected the register that follows the last one in the list");
        operand->dwords += next.dwords;
    }
    return expect(assembler, ']');
}

static void count_registers(struct symbol *counter, const struct written_operand *operand) {
    if (counter && counter->value.number < operand->index + operand->dwords)
        counter->value.number = operand->index + operand->dwords;
}

static bool parse_register(struct assembler *assembler, struct written_operand *operand) {
    if (!(take(assembler, '[') ? parse_register_list : parse_plain_register)(assembler, operand))
        return false;
    bool is_sgpr = operand->range && operand->range->first == 0;
    if (is_sgpr || operand->kind == WRITTEN_VGPR) {
        count_registers(is_sgpr ? assembler->next_free_sgpr : assembler->next_free_vgpr, operand);
        count_registers(is_sgpr ? assembler->kernel_sgpr_count : assembler->kernel_vgpr_count, operand);
    }
    return true;
}

// Between the bars of |x| only a term is read, since an expression would take the closing bar for an
// operator.
static bool parse_bare_operand(struct assembler *assembler, bool is_in_bars,
                               struct written_operand *operand) {
    if (starts_register(assembler))
        return parse_register(assembler, operand);
    operand->lit = take_call(assembler, "lit");
    operand->kind = take_float(assembler, &operand->real) ? WRITTEN_FLOAT : WRITTEN_INTEGER;
    if (operand->kind == WRITTEN_INTEGER) {
        char next = *here(assembler);
        if (!is_word_character(next) && !(next && strchr("(+-~!'\"", next)))
            return expected(assembler, "a register or a constant");
        if (!(is_in_bars && !operand->lit ? parse_term : parse_expression)(assembler, &operand->value))
            return false;
    }
    return !operand->lit || expect(assembler, ')');
}

static bool parse_magnitude(struct assembler *assembler, struct written_operand *operand) {
    char closer = take(assembler, '|') ? '|' : take_call(assembler, "abs") ? ')' : '\0';
    operand->abs = closer;
    return parse_bare_operand(assembler, closer == '|', operand) && (!closer || expect(assembler, closer));
}

// Before a number, a minus belongs to the number.
static bool take_negation(struct assembler *assembler) {
    const char *start = here(assembler);
    if (take(assembler, '-') &&
        (*here(assembler) == '|' || word_is(peek_word(assembler), "abs") || starts_register(assembler)))
        return true;
    assembler->cursor = start;
    return false;
}

bool parse_operand(struct assembler *assembler, struct written_operand *operand) {
    operand->kind = WRITTEN_OFF;
    if (take_keyword(assembler, "off"))
        return true;
    if (assembler->cursor[0] == '-' && assembler->cursor[1] == '-')
        return error_at(assembler, assembler->cursor, "two minus signs are ambiguous; write neg(-1)");
    operand->sext = take_call(assembler, "sext");
    if (operand->sext)
        return parse_bare_operand(assembler, false, operand) && expect(assembler, ')');
    bool is_call = take_call(assembler, "neg");
    operand->neg = is_call || take_negation(assembler);
    return parse_magnitude(assembler, operand) && (!is_call || expect(assembler, ')'));
}
