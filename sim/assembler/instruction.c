// Reads an instruction, and emits the first of its operation's forms that can hold it.
#include "sim/assembler/listing.h"
#include "sim/assembler/source.h"
#include "sim/assembler/statement.h"

#include <elf.h>

// The operation's operand that the text has in this place, or NULL.
static const struct isa_operand *visible_operand(const struct isa_operation *operation, unsigned place) {
    for (const struct isa_operand *spec = operation->operands; spec->dwords; spec++)
        if (!(spec->flags & IS_HIDDEN) && place-- == 0)
            return spec;
    return NULL;
}

static bool parse_next_operand(struct assembler *assembler, struct statement *statement,
                               const struct isa_operand *spec) {
    const char *start = here(assembler);
    if (!spec)
        return error_at(assembler, start, "too many operands; expected a modifier or the end of the line");
    struct written_operand *operand = &statement->operands[statement->operand_count++];
    *operand = (struct written_operand){0};
    if (!(spec->syntax == SYNTAX_SOURCE ? parse_operand(assembler, operand)
                                        : parse_immediate(assembler, spec, operand)))
        return false;
    operand->text = (struct word){start, (size_t)(assembler->cursor - start)};
    while (operand->text.length && strchr(" \t\r", start[operand->text.length - 1]))
        operand->text.length--;
    statement->end = start + operand->text.length;
    if (statement->operation->family != FAMILY_INTERP || spec->role != ROLE_SRC0)
        return true;
    take(assembler, ',');
    return parse_attribute(assembler, statement);
}

// As in LLVM, commas may be left out.
static bool parse_arguments(struct assembler *assembler, struct statement *statement) {
    statement->end = assembler->cursor;
    if (statement->operation->family == FAMILY_EXPORT) {
        if (!parse_export_target(assembler, statement))
            return false;
        take(assembler, ',');
    }
    for (bool is_after_comma = true; !at_line_end(assembler); is_after_comma = take(assembler, ',')) {
        const struct isa_operand *spec = visible_operand(statement->operation, statement->operand_count);
        bool is_modifier = starts_modifier(assembler, statement, spec, is_after_comma);
        if (!(is_modifier ? parse_modifier(assembler, statement)
                          : parse_next_operand(assembler, statement, spec)))
            return false;
    }
    return true;
}

void set_field(struct encoder *encoder, unsigned field, uint32_t value) {
    const struct isa_bits *bits = isa_field_bits(&encoder->variant, field);
    if (bits)
        isa_bits_set(bits, encoder->words, value);
}

static enum isa_format own_format(const struct assembler *assembler, const struct statement *statement) {
    const struct isa_number *number = statement->operation->numbers;
    while (!number->is_present || number->era != assembler->set.era ||
           !isa_in(&assembler->set, number->group))
        number++;
    return number->format;
}

// Tests whether the operation has the form, and if so sets the bits that identify it.
static bool begin_form(struct encoder *encoder, enum form form) {
    const struct statement *statement = encoder->statement;
    struct isa_variant *variant = &encoder->variant;
    enum isa_format format = own_format(encoder->assembler, statement);
    bool is_long = format == FORMAT_VOP3 || format == FORMAT_VOP3P || format == FORMAT_SCALED_MFMA;
    if (form == FORM_OWN && is_long)
        return false;
    if (form == FORM_VOP3 && !is_long)
        format = FORMAT_VOP3;
    int number = isa_number_of(&variant->set, format, statement->opcode);
    if (number < 0)
        return false;
    variant->layout = isa_layout(&variant->set, format);
    memcpy(encoder->words, variant->layout->prefix, sizeof encoder->words);
    set_field(encoder, FIELD_OPCODE, (uint32_t)number);
    if (form < FORM_SDWA)
        return true;
    if (!isa_extend_variant(variant, form == FORM_SDWA ? EXTENSION_SDWA : EXTENSION_DPP))
        return false;
    encoder->words[0] |= variant->extension_layout->prefix[0];
    return true;
}

static size_t size_of(const struct encoder *encoder) {
    const struct isa_variant *variant = &encoder->variant;
    return 4 * ((variant->extension ? variant->extension_layout : variant->layout)->dwords +
                !!encoder->literal_source);
}

// The decoder checks the result, so that its rules need no copy here. LLVM assembles whatever it can print.
static bool check_decodable(struct encoder *encoder) {
    const char *at = encoder->statement->mnemonic.start;
    struct instruction decoded;
    const char *problem = decode_instruction(encoder->variant.set.target, (const uint8_t *)encoder->words,
                                             size_of(encoder), &decoded);
    if (!decoded.is_printable)
        return error_at(encoder->assembler, at, "%s", problem);
    if (problem)
        warn_at(encoder->assembler, at, "this cannot be run: %s", problem);
    return true;
}

static bool encode(struct encoder *encoder) {
    if (!choose_modifiers(encoder) || !encode_operands(encoder))
        return false;
    encode_modifiers(encoder);
    return check_restrictions(encoder) && check_decodable(encoder);
}

// Modifiers that only SDWA or only DPP has settle the form, as a suffix does.
static unsigned possible_forms(const struct statement *statement) {
    unsigned forms = 1U << FORM_OWN | 1U << FORM_VOP3;
    for (unsigned i = 0; i < statement->operand_count; i++)
        if (statement->operands[i].sext)
            forms = 1U << FORM_SDWA;
    for (unsigned i = 0; i < statement->modifier_count; i++) {
        enum modifier modifier = statement->modifiers[i].modifier;
        if (modifier >= MOD_DST_SEL && modifier <= MOD_SRC1_SEL)
            forms = 1U << FORM_SDWA;
        else if (modifier >= MOD_DPP_CTRL && modifier <= MOD_BANK_MASK)
            forms = 1U << FORM_DPP;
    }
    bool has_suffix = __builtin_popcount(statement->forms) == 1;
    return has_suffix ? statement->forms : forms;
}

static bool emit_words(struct assembler *assembler, const uint32_t *words, size_t size, struct place place) {
    struct section *section = assembler->section;
    if (!add_line_row(assembler, place) || !emit_bytes(assembler, assembler->statement, words, size))
        return false;
    if (section->alignment < 4)
        section->alignment = 4;
    assembler->listing.last_section = section;
    assembler->listing.last_size = size;
    assembler->listing.last_end = section->content.size;
    return true;
}

// Returns the line's encoding if there is one and it means what the text does. Otherwise NULL.
static const struct listed_encoding *matching_encoding(const struct encoder *encoder) {
    const struct listed_encoding *listed = encoder->statement->listed;
    if (!listed)
        return NULL;
    uint32_t words[MAX_INSTRUCTION_DWORDS];
    memcpy(words, encoder->words, sizeof words);
    if (encoder->literal_source)
        words[1] = (uint32_t)encoder->literal.number;
    // A value that is not known yet has nothing to be compared with.
    if ((encoder->literal_source && !is_number(encoder->literal)) ||
        (encoder->late_immediate && !encoder->is_branch))
        return NULL;
    if (encodings_agree(encoder->assembler, listed, words, size_of(encoder), encoder->is_branch))
        return listed;
    report_disagreement(encoder->assembler, listed);
    return NULL;
}

static bool emit_instruction(struct encoder *encoder, struct place place) {
    struct assembler *assembler = encoder->assembler;
    size_t offset = assembler->section->content.size;
    const struct listed_encoding *listed = matching_encoding(encoder);
    if (!emit_words(assembler, listed ? listed->words : encoder->words,
                    listed ? listed->size : size_of(encoder), place))
        return false;
    const struct written_operand *late = encoder->late_immediate, *source = encoder->literal_source;
    enum fixup_kind kind = encoder->is_branch ? FIXUP_BRANCH : FIXUP_DATA;
    if (late && !add_fixup(assembler, (struct fixup){kind, 2, NULL, offset, late->value, late->text.start,
                                                     listed ? listed->at : NULL}))
        return false;
    return !source || listed ||
           add_fixup(assembler, (struct fixup){FIXUP_DATA, 4, NULL, offset + 4, encoder->literal,
                                               source->text.start, NULL});
}

// Where no form will do, the errors are those of the last, which is the least restricted.
static bool choose_form(struct assembler *assembler, const struct statement *statement, struct place place) {
    static const char *const form_names[FORM_COUNT] = {"32-bit", "64-bit", "SDWA", "DPP"};
    unsigned forms = possible_forms(statement);
    // LLVM falls back on SDWA if no other form has the modifiers, as with clamp on v_and_b32.
    bool has_fallback = forms != statement->forms && forms & 1U << FORM_OWN;
    const struct diagnostic_counts before = assembler->reported;
    bool was_tried = false;
    for (enum form form = 0; form < FORM_COUNT && !assembler->stop; form++) {
        struct encoder encoder = {assembler, statement,
                                  .variant = {.set = assembler->set, .operation = statement->operation}};
        bool is_fallback = has_fallback && form == FORM_SDWA;
        if (!(forms >> form & 1 || is_fallback) || !begin_form(&encoder, form))
            continue;
        if (is_fallback) {
            struct diagnostic_counts failed = assembler->reported;
            struct encoder trial = encoder;
            bool works = encode(&trial);
            take_back_diagnostics(assembler, failed);
            if (!works)
                break;
        }
        was_tried = true;
        assembler->reported = before;
        if (encode(&encoder))
            return emit_instruction(&encoder, place);
    }
    if (!was_tried)
        error_at(assembler, statement->mnemonic.start, "%s has no %s form on %s",
                 isa_mnemonic(assembler->set.target, statement->opcode), form_names[__builtin_ctz(forms)],
                 target_name(assembler));
    return false;
}

bool parse_instruction(struct assembler *assembler, struct word mnemonic) {
    struct place place = instruction_place(assembler);
    struct listed_encoding listed;
    struct statement statement = {.mnemonic = mnemonic};
    assembler->cursor = mnemonic.start + mnemonic.length + (*assembler->statement == '"');
    statement.listed = find_listed_encoding(assembler, &listed) ? &listed : NULL;
    statement.is_sp3 = assembler->listing.is_in_shader || (statement.listed && listed.has_address);
    const struct diagnostic_counts before = assembler->reported;
    size_t size = assembler->output_size;
    if (find_operation(assembler, &statement) && parse_arguments(assembler, &statement) &&
        choose_form(assembler, &statement, place))
        return true;
    if (!statement.listed || size != assembler->output_size ||
        !trust_encoding(assembler, &listed, mnemonic, before))
        return false;
    skip_to_line_end(assembler);
    return emit_words(assembler, listed.words, listed.size, place);
}
