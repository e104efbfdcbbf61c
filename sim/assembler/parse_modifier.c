// Reads the modifiers after the operands, in any order. Whether the operation takes them is decided later,
// for each form.
#include "isa/names.h"
#include "isa/spelling.h"
#include "sim/assembler/statement.h"

#include <gcnsim/suggestion.h>
#include <stdio.h>

enum { DPP_CONTROL_COUNT = 512, EXPORT_TARGET_COUNT = 64, ATTRIBUTE_MAX = 32 };

// Spellings beside those of isa_modifier_name.
static const struct {
    char name[12];
    enum modifier modifier;
} other_spellings[] = {
    {FIRST_OFFSET_NAME, MOD_OFFSET0},
    {"inst_offset", MOD_OFFSET0},
    {"mul", MOD_OMOD},
    {"div", MOD_OMOD},
    {"format", MOD_DATA_FORMAT},
    {"dfmt", MOD_DATA_FORMAT},
    {"nfmt", MOD_NUMBER_FORMAT},
    {"neg", MOD_BLGP},
    {"fi", MOD_OP_SEL},
};

static const char *name_of(const struct assembler *assembler, const struct statement *statement,
                           enum modifier modifier) {
    // Only scalar memory has names of its own.
    enum encoding encoding = statement->operation->family == FAMILY_SMEM ? ENCODING_SMEM : ENCODING_MUBUF;
    return isa_modifier_name(&assembler->set, encoding, modifier);
}

// Looks for the first control from `from` on that has this name.
static const struct isa_dpp_control *find_dpp_control(const struct assembler *assembler, struct word name,
                                                      unsigned from) {
    for (unsigned value = from; value < DPP_CONTROL_COUNT; value++) {
        const struct isa_dpp_control *control = isa_dpp_control_of(&assembler->set, value);
        if (control && word_is(name, control->name))
            return control;
        value += control ? control->count - 1U : 0;
    }
    return NULL;
}

// MOD_COUNT if there is none of this name.
static enum modifier modifier_named(const struct assembler *assembler, const struct statement *statement,
                                    struct word name) {
    for (enum modifier modifier = 0; modifier < MOD_COUNT; modifier++)
        if (word_is(name, name_of(assembler, statement, modifier)))
            return modifier;
    for (size_t i = 0; i < COUNT_OF(other_spellings); i++)
        if (word_is(name, other_spellings[i].name))
            return other_spellings[i].modifier;
    bool may_be_dpp =
        word_starts_with(name, "quad_") || word_starts_with(name, "row_") || word_starts_with(name, "wave_");
    return may_be_dpp && find_dpp_control(assembler, name, 0) ? MOD_DPP_CTRL : MOD_COUNT;
}

// Where an operand is due, a word such as `done` is a symbol, and `a16` or `scc` a register.
bool starts_modifier(struct assembler *assembler, const struct statement *statement, bool has_room,
                     bool is_after_comma) {
    bool is_register = starts_register(assembler);
    struct word name = take_word(assembler);
    bool has_colon = take(assembler, ':'), is_call = take(assembler, '(');
    assembler->cursor = name.start;
    bool is_due = has_room && is_after_comma;
    if (!name.length || has_colon)
        return name.length;
    if (is_due && (is_register || find_symbol(assembler, name)))
        return false;
    if (is_register || is_due)
        return isa_takes(statement->operation, modifier_named(assembler, statement, name));
    return !has_room || !(is_call || word_is(name, "off") || find_symbol(assembler, name));
}

const struct written_modifier *written_modifier(const struct statement *statement, enum modifier modifier) {
    for (unsigned i = 0; i < statement->modifier_count; i++)
        if (statement->modifiers[i].modifier == modifier)
            return &statement->modifiers[i];
    return NULL;
}

static bool add_modifier(struct assembler *assembler, struct statement *statement,
                         struct written_modifier added) {
    for (unsigned i = 0; i < statement->modifier_count; i++) {
        const struct written_modifier *earlier = &statement->modifiers[i];
        if (earlier->modifier == added.modifier)
            return error_at(assembler, added.name.start, "'%.*s' sets what '%.*s' has already set",
                            QUOTE(added.name), QUOTE(earlier->name));
    }
    if (statement->modifier_count == MAX_WRITTEN_MODIFIERS)
        return error_at(assembler, added.name.start, "no instruction takes so many modifiers");
    statement->modifiers[statement->modifier_count++] = added;
    return true;
}

static bool parse_bit_list(struct assembler *assembler, int64_t *bits) {
    if (!expect(assembler, '['))
        return false;
    unsigned count = 0;
    do {
        int64_t bit;
        if (!parse_number(assembler, "each element", 0, 1, &bit))
            return false;
        *bits |= bit << count++;
    } while (count < 4 && take(assembler, ','));
    return expect(assembler, ']');
}

static bool parse_dpp_control(struct assembler *assembler, struct word name, int64_t *value) {
    const struct isa_dpp_control *control = find_dpp_control(assembler, name, 0);
    *value = control->first;
    if (control->first_number < 0)
        return true;
    if (!expect(assembler, ':'))
        return false;
    if (control->first == 0)
        return expect(assembler, '[') && parse_lane_list(assembler, value) && expect(assembler, ']');
    const struct isa_dpp_control *second = find_dpp_control(assembler, name, control->first + control->count);
    const char *at = here(assembler);
    int64_t number, most = second ? second->first_number : control->first_number + control->count - 1;
    if (!parse_number(assembler, control->name, control->first_number, most, &number))
        return false;
    if (second && number != control->first_number && number != most)
        return error_at(assembler, at, "%s must be %d or %d", control->name, control->first_number,
                        (int)most);
    *value = second && number == most ? second->first : control->first + number - control->first_number;
    return true;
}

static bool parse_output_modifier(struct assembler *assembler, struct word name, int64_t *omod) {
    int64_t factor;
    if (!parse_number(assembler, "the factor", INT32_MIN, INT32_MAX, &factor))
        return false;
    char text[32];
    struct word spelling = {text, (size_t)snprintf(text, sizeof text, "%.3s:%d", name.start, (int)factor)};
    for (*omod = 3; *omod && !word_is(spelling, isa_output_modifier_name((unsigned)*omod));)
        --*omod;
    return *omod || factor == 1 || error_at(assembler, name.start, "expected mul:2, mul:4 or div:2");
}

NAMER(selection_name, isa_selection_name(value))
NAMER(dst_unused_name, isa_dst_unused_name(value))
NAMER(data_format_name, isa_data_format_name(value))
NAMER(number_format_name, isa_number_format_name(&assembler->set, value))

// A number that holds both formats, or a list of their names.
static bool parse_buffer_format(struct assembler *assembler, struct statement *statement, struct word name) {
    struct written_modifier data = {MOD_DATA_FORMAT, name, 0}, number = {MOD_NUMBER_FORMAT, name, 0};
    if (!take(assembler, '[')) {
        if (!parse_number(assembler, "format", 0, 127, &data.value))
            return false;
        number.value = data.value >> 4;
        data.value &= 15;
        return add_modifier(assembler, statement, data) && add_modifier(assembler, statement, number);
    }
    struct names data_names = {"a data format", DATA_FORMAT_PREFIX, data_format_name, 16, 0};
    struct names number_names = {"a number format", NUMBER_FORMAT_PREFIX, number_format_name, 8, 0};
    do {
        bool is_number_format = word_starts_with(peek_word(assembler), NUMBER_FORMAT_PREFIX);
        struct written_modifier *part = is_number_format ? &number : &data;
        if (!parse_named(assembler, is_number_format ? number_names : data_names, &part->value) ||
            !add_modifier(assembler, statement, *part))
            return false;
    } while (take(assembler, ','));
    return expect(assembler, ']');
}

static bool has_value(enum modifier modifier) {
    static const enum modifier with_value[] = {
        MOD_NEG,        MOD_NEG_HI,   MOD_OMOD,        MOD_OP_SEL,        MOD_OP_SEL_HI, MOD_DST_SEL,
        MOD_DST_UNUSED, MOD_SRC0_SEL, MOD_SRC1_SEL,    MOD_ROW_MASK,      MOD_BANK_MASK, MOD_BOUND_CTRL,
        MOD_OFFSET0,    MOD_OFFSET1,  MOD_DATA_FORMAT, MOD_NUMBER_FORMAT, MOD_CBSZ,      MOD_ABID,
        MOD_BLGP,       MOD_BITOP3,   MOD_DMASK};
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        if (with_value[i] == modifier)
            return true;
    return false;
}

// What follows the colon.
static bool parse_value(struct assembler *assembler, const struct statement *statement,
                        struct written_modifier *written) {
    struct word name = written->name;
    int64_t *value = &written->value;
    switch (written->modifier) {
    case MOD_OMOD: return parse_output_modifier(assembler, name, value);
    case MOD_DST_UNUSED:
        return parse_named(assembler, (struct names){"what fills the rest", NULL, dst_unused_name, 3, 0},
                           value);
    case MOD_DST_SEL:
    case MOD_SRC0_SEL:
    case MOD_SRC1_SEL:
        return parse_named(
            assembler, (struct names){"a selection", NULL, selection_name, SDWA_SELECT_DWORD + 1, 0}, value);
    case MOD_BOUND_CTRL: return parse_number(assembler, "bound_ctrl", 0, 1, value);
    case MOD_OP_SEL:
        return word_is(name, "fi") ? parse_number(assembler, "fi", 0, 1, value)
                                   : parse_bit_list(assembler, value);
    case MOD_OP_SEL_HI:
    case MOD_NEG:
    case MOD_NEG_HI: return parse_bit_list(assembler, value);
    case MOD_BLGP:
        if (word_is(name, "neg"))
            return parse_bit_list(assembler, value);
        break;
    case MOD_OFFSET0:
        if (statement->opcode == OP_DS_SWIZZLE_B32 && take_call(assembler, "swizzle"))
            return parse_swizzle(assembler, value);
        break;
    default: break;
    }
    return parse_number(assembler, "the value", INT64_MIN, INT64_MAX, value);
}

static bool report_unknown(struct assembler *assembler, const struct statement *statement, struct word name) {
    static const char *const families[] = {"gfx900", "gfx942"}; // between them they have every name
    for (enum modifier modifier = 0; modifier < MOD_COUNT; modifier++) {
        for (size_t i = 0; i < COUNT_OF(families); i++) {
            struct isa_set other = isa_set_of(isa_target_named(families[i]));
            if (word_is(name, isa_modifier_name(&other, ENCODING_MUBUF, modifier)))
                return error_at(assembler, name.start,
                                "on %s, this instruction has no '%.*s'; that bit is '%s'",
                                target_name(assembler), QUOTE(name), name_of(assembler, statement, modifier));
        }
    }
    char word[32];
    snprintf(word, sizeof word, "%.*s", QUOTE(name));
    struct gcnsim_suggestion suggestion = {.word = word};
    for (unsigned i = 0; i < DPP_CONTROL_COUNT; i++) {
        const struct isa_dpp_control *control = isa_dpp_control_of(&assembler->set, i);
        if (control && control->first == i)
            gcnsim_offer_suggestion(&suggestion, control->name);
        if (i < MOD_COUNT && name_of(assembler, statement, i))
            gcnsim_offer_suggestion(&suggestion, name_of(assembler, statement, i));
    }
    return unknown_word(assembler, name, "modifier", suggestion.best);
}

bool parse_modifier(struct assembler *assembler, struct statement *statement) {
    struct word name = take_word(assembler);
    struct written_modifier written = {modifier_named(assembler, statement, name), name, 0};
    if (written.modifier == MOD_COUNT) {
        // A flag may be turned off, as in noglc.
        if (word_starts_with(name, "no"))
            written.modifier =
                modifier_named(assembler, statement, (struct word){name.start + 2, name.length - 2});
        if (written.modifier == MOD_COUNT || written.modifier == MOD_DPP_CTRL || has_value(written.modifier))
            return report_unknown(assembler, statement, name);
    } else if (written.modifier == MOD_DPP_CTRL) {
        if (!parse_dpp_control(assembler, name, &written.value))
            return false;
    } else if (!has_value(written.modifier)) {
        written.value = 1;
        // SP3 may give a flag a value, as in glc:1.
        if (statement->is_sp3 && take(assembler, ':') &&
            !parse_number(assembler, "the flag", 0, 1, &written.value))
            return false;
    } else if (statement->is_sp3 && written.modifier == MOD_BOUND_CTRL && *here(assembler) != ':') {
        written.value = 1;
    } else if (!expect(assembler, ':')) {
        return false;
    } else if (word_is(name, "format")) {
        return parse_buffer_format(assembler, statement, name);
    } else if (!parse_value(assembler, statement, &written)) {
        return false;
    }
    return add_modifier(assembler, statement, written);
}

bool parse_export_target(struct assembler *assembler, struct statement *statement) {
    struct word name = peek_word(assembler);
    for (unsigned number = 0; number < EXPORT_TARGET_COUNT; number++) {
        const struct isa_export_target *target = isa_export_target_of(number);
        char text[24];
        if (!target)
            continue;
        snprintf(text, sizeof text, target->count > 1 ? "%s%u" : "%s", target->name, number - target->first);
        if (take_keyword(assembler, text))
            return add_modifier(assembler, statement,
                                (struct written_modifier){MOD_EXPORT_TARGET, name, number});
    }
    return expected(assembler,
                    "an export target (mrt0 to mrt7, mrtz, null, pos0 to pos3, param0 to param31)");
}

bool parse_attribute(struct assembler *assembler, struct statement *statement) {
    static const char channels[] = CHANNEL_LETTERS;
    struct word name = peek_word(assembler);
    const char *digits = name.start + (word_starts_with(name, "attr") ? strlen("attr") : 0);
    const char *dot = digits + strspn(digits, "0123456789");
    bool has_shape =
        digits > name.start && dot > digits && *dot == '.' && dot + 2 == name.start + name.length;
    const char *channel = has_shape ? strchr(channels, dot[1] | 0x20) : NULL;
    if (!channel)
        return expected(assembler, "an attribute and its channel, such as attr0.x");
    take_word(assembler);
    int64_t number = strtoll(digits, NULL, 10);
    return check_range(assembler, digits, "the attribute's number", 0, ATTRIBUTE_MAX, number) &&
           add_modifier(assembler, statement, (struct written_modifier){MOD_ATTRIBUTE, name, number}) &&
           add_modifier(assembler, statement,
                        (struct written_modifier){MOD_CHANNEL, name, channel - channels});
}
