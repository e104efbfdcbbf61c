// Compares an instruction with the encoding in its comment. Where both mean the same, the listing's bytes
// are used, since assemblers differ in the bits that have no effect and in which of two forms they choose.
#include "sim/assembler/listing.h"
#include "sim/assembler/source.h"

#include <ctype.h>

// As in "// 00000000001C: D2960000 00020502" or "; d2960000 00020502".
bool find_listed_encoding(struct assembler *assembler, struct listed_encoding *listed) {
    const char *at = assembler->cursor + strcspn(assembler->cursor, ";/\n");
    if (current_frame(assembler)->source->kind != SOURCE_FILE ||
        !(*at == ';' || (*at == '/' && at[1] == '/')))
        return false;
    at += strspn(at, ";/ \t");
    size_t digits = strspn(at, HEX_DIGITS);
    *listed = (struct listed_encoding){.has_address = digits >= 8 && at[digits] == ':'};
    if (listed->has_address)
        at += digits + 1 + strspn(at + digits + 1, " \t");
    listed->at = at;
    while (strspn(at, HEX_DIGITS) == 8 && !is_word_character(at[8]) &&
           listed->size / 4 < MAX_INSTRUCTION_DWORDS) {
        listed->words[listed->size / 4] = (uint32_t)strtoul(at, NULL, 16);
        listed->size += 4;
        at += 8 + strspn(at + 8, " \t\r");
    }
    if (!listed->size || !(listed->has_address || *at == '\n' || !*at))
        return false;
    decode_instruction(assembler->set.target, (const uint8_t *)listed->words, listed->size, &listed->decoded);
    listed->is_valid = listed->decoded.is_printable && listed->decoded.size == listed->size;
    return true;
}

static bool operands_agree(const struct operand *a, const struct operand *b) {
    if (a->kind != b->kind || a->kind == OPERAND_NONE)
        return a->kind == b->kind;
    return a->kind == OPERAND_CONSTANT ? a->value == b->value
                                       : a->index == b->index && a->dwords == b->dwords;
}

// This holds across the short and the long form, and between a literal and an inline constant.
static bool parts_agree(const struct instruction *a, const struct instruction *b) {
    bool agree = a->opcode == b->opcode && a->extension == b->extension &&
                 !memcmp(a->modifiers, b->modifiers, sizeof a->modifiers);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        agree &= operands_agree(&a->operands[role], &b->operands[role]);
    return agree;
}

// The text leaves out the bits that have no effect.
static bool texts_agree(const struct isa_target *target, const struct instruction *a,
                        const struct instruction *b, bool is_branch) {
    char first[INSTRUCTION_TEXT_SIZE], second[INSTRUCTION_TEXT_SIZE];
    print_instruction(target, a, is_branch ? "label" : NULL, first);
    print_instruction(target, b, is_branch ? "label" : NULL, second);
    return !strcmp(first, second);
}

bool encodings_agree(struct assembler *assembler, const struct listed_encoding *listed, const uint32_t *words,
                     size_t size, bool is_branch) {
    struct instruction own;
    decode_instruction(assembler->set.target, (const uint8_t *)words, size, &own);
    bool agree = listed->is_valid && (parts_agree(&own, &listed->decoded) ||
                                      texts_agree(assembler->set.target, &own, &listed->decoded, is_branch));
    assembler->listing.is_recognised |= agree;
    return agree;
}

void report_disagreement(struct assembler *assembler, const struct listed_encoding *listed) {
    if (!listed->has_address && !assembler->listing.is_recognised)
        return; // eight digits in a comment need not be an encoding
    char text[INSTRUCTION_TEXT_SIZE] = "";
    if (listed->is_valid)
        print_instruction(assembler->set.target, &listed->decoded, NULL, text);
    assembler->listing.has_disagreement = true;
    if (assembler->listing.must_agree)
        error_at(assembler, listed->at, "on %s this encoding is not what the text says",
                 assembler->set.target->name);
    else if (listed->is_valid)
        warn_at(assembler, listed->at, "the text is used, but this encoding differs from it: it is '%s'",
                text);
    else
        warn_at(assembler, listed->at, "the text is used, but this encoding is no instruction of %s",
                assembler->set.target->name);
}

// A mnemonic of another operation shows that the line was edited, or that the target is wrong. One that the
// target lacks may be SP3's name for the operation.
static bool may_name(const struct assembler *assembler, struct word mnemonic, enum isa_opcode listed) {
    enum isa_opcode named = opcode_named(assembler, mnemonic);
    return named == listed || (named == OP_COUNT && assembler->listing.has_asic);
}

// Finds the next register such as v7 or s[4:7], and gives its letter and its first number as one key.
static bool next_register(struct word *text, unsigned long *key) {
    for (const char *at = text->start, *end = at + text->length; at < end;) {
        const char *word = at++;
        while (at < end && is_word_character(*word) && is_word_character(*at))
            at++;
        const char *digits = word + 1 + (word[1] == '[');
        if (strchr("vsa", tolower((unsigned char)*word)) && isdigit((unsigned char)*digits)) {
            *key = strtoul(digits, NULL, 10) << 8 | (unsigned)tolower((unsigned char)*word);
            *text = (struct word){at, (size_t)(end - at)};
            return true;
        }
    }
    return false;
}

// Other registers show that the line was edited, and that its encoding is out of date.
static bool name_same_registers(struct word written, const char *printed) {
    struct word listed = {printed, strlen(printed)};
    for (;;) {
        unsigned long first = 0, second = 0;
        bool has_more = next_register(&written, &first);
        next_register(&listed, &second);
        if (first != second || !has_more)
            return first == second;
    }
}

bool trust_encoding(struct assembler *assembler, const struct listed_encoding *listed, struct word mnemonic,
                    struct diagnostic_counts before) {
    uint64_t target;
    if (assembler->stop || !listed->is_valid || assembler->reported.errors == before.errors ||
        !may_name(assembler, mnemonic, listed->decoded.opcode) ||
        instruction_branch_target(&listed->decoded, 0, &target))
        return false;
    struct diagnostic first = assembler->diagnostics[before.errors + before.warnings];
    char text[INSTRUCTION_TEXT_SIZE];
    print_instruction(assembler->set.target, &listed->decoded, NULL, text);
    if (!name_same_registers((struct word){mnemonic.start, (size_t)(listed->at - mnemonic.start)}, text))
        return false;
    take_back_diagnostics(assembler, before);
    warn_at(assembler, first.at, "%.160s; the line's encoding is used instead, which is '%.150s'",
            first.message, text);
    return true;
}
