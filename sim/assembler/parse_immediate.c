// Immediates that have a syntax of their own.
#include "isa/names.h"
#include "isa/spelling.h"
#include "sim/assembler/statement.h"

#include <stdio.h>

static bool take_named(struct assembler *assembler, struct names names, int64_t *value) {
    struct word word = peek_word(assembler);
    size_t skipped = names.prefix ? strlen(names.prefix) : 0;
    if (skipped && !word_starts_with(word, names.prefix))
        return false;
    for (unsigned i = 0; i < names.count; i++) {
        if (word_is((struct word){word.start + skipped, word.length - skipped},
                    names.name_of(assembler, names.context, i))) {
            take_word(assembler);
            *value = i;
            return true;
        }
    }
    return false;
}

static bool expected_one_of(struct assembler *assembler, struct names names) {
    char text[200];
    int length = snprintf(text, sizeof text, "%s (", names.what);
    const char *separator = "";
    for (unsigned i = 0; i < names.count; i++) {
        const char *name = names.name_of(assembler, names.context, i);
        if (!name)
            continue;
        bool is_full = length > 130;
        length += snprintf(text + length, sizeof text - (size_t)length, "%s%s%s", separator,
                           names.prefix && !is_full ? names.prefix : "", is_full ? "..." : name);
        separator = ", ";
        if (is_full)
            break;
    }
    snprintf(text + length, sizeof text - (size_t)length, ")");
    return expected(assembler, text);
}

bool parse_named(struct assembler *assembler, struct names names, int64_t *value) {
    return take_named(assembler, names, value) || expected_one_of(assembler, names);
}

// A word that is neither one of the names nor a symbol is more likely a wrong name.
static bool parse_named_or_number(struct assembler *assembler, struct names names, int64_t *value) {
    if (take_named(assembler, names, value))
        return true;
    struct word word = peek_word(assembler);
    if (word.length && !find_symbol(assembler, word) && word.start[word.length] != '(')
        return expected_one_of(assembler, names);
    return parse_number(assembler, names.what, 0, names.count - 1, value);
}

NAMER(hardware_register_name, isa_hardware_register_name(&assembler->set, value))
NAMER(message_name, isa_message_name(&assembler->set, value))
NAMER(message_operation_name, isa_message_operation_name(&assembler->set, context, value))
NAMER(index_mode_name, isa_index_mode_name(value))
NAMER(parameter_name, isa_parameter_name(value))

static bool parse_counter(struct assembler *assembler, uint32_t words[MAX_INSTRUCTION_DWORDS]) {
    for (enum isa_counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const char *name = isa_counter_name(counter);
        char saturating_name[16];
        snprintf(saturating_name, sizeof saturating_name, "%s_sat", name);
        bool saturates = take_call(assembler, saturating_name);
        if (!saturates && !take_call(assembler, name))
            continue;
        struct isa_bits bits = isa_counter_bits(assembler->set.target, counter);
        int64_t count, most = (1 << isa_bits_width(&bits)) - 1;
        if (!parse_number(assembler, name, 0, saturates ? INT64_MAX : most, &count))
            return false;
        isa_bits_set(&bits, words, (uint32_t)(count < most ? count : most));
        return expect(assembler, ')');
    }
    return expected(assembler, "vmcnt(N), expcnt(N) or lgkmcnt(N)");
}

// A counter that is not named stays at its maximum.
static bool parse_wait_counts(struct assembler *assembler, int64_t *value) {
    uint32_t words[MAX_INSTRUCTION_DWORDS] = {0};
    for (enum isa_counter counter = 0; counter < COUNTER_COUNT; counter++) {
        struct isa_bits bits = isa_counter_bits(assembler->set.target, counter);
        isa_bits_set(&bits, words, UINT32_MAX);
    }
    do {
        if (!parse_counter(assembler, words))
            return false;
    } while (take(assembler, '&') || take(assembler, ',') || !at_line_end(assembler));
    *value = words[0];
    return true;
}

struct hardware_register {
    int64_t id, offset, width;
};

static bool parse_register_id(struct assembler *assembler, struct hardware_register *field) {
    struct names names = {"a hardware register", NULL, hardware_register_name, HWREG_ID_MAX + 1, 0};
    return parse_named_or_number(assembler, names, &field->id);
}

static bool parse_register_offset(struct assembler *assembler, struct hardware_register *field) {
    return parse_number(assembler, "the first bit", 0, HWREG_OFFSET_MAX, &field->offset);
}

static bool parse_register_width(struct assembler *assembler, struct hardware_register *field) {
    return parse_number(assembler, "the number of bits", 1, 32, &field->width);
}

// As in {id: 1, offset: 0, size: 4}.
static bool parse_register_members(struct assembler *assembler, struct hardware_register *field) {
    do {
        bool (*parse)(struct assembler *, struct hardware_register *) =
            take_keyword(assembler, "id")       ? parse_register_id
            : take_keyword(assembler, "offset") ? parse_register_offset
            : take_keyword(assembler, "size")   ? parse_register_width
                                                : NULL;
        if (!parse)
            return expected(assembler, "id, offset or size");
        if (!expect(assembler, ':') || !parse(assembler, field))
            return false;
    } while (take(assembler, ','));
    return expect(assembler, '}');
}

static bool parse_register_arguments(struct assembler *assembler, struct hardware_register *field) {
    return parse_register_id(assembler, field) &&
           (!take(assembler, ',') || (parse_register_offset(assembler, field) && expect(assembler, ',') &&
                                      parse_register_width(assembler, field))) &&
           expect(assembler, ')');
}

static bool parse_hardware_register(struct assembler *assembler, bool has_members, int64_t *value) {
    struct hardware_register field = {.width = 32};
    if (!(has_members ? parse_register_members : parse_register_arguments)(assembler, &field))
        return false;
    *value = field.id | field.offset << HWREG_OFFSET_SHIFT | (field.width - 1) << HWREG_WIDTH_SHIFT;
    return true;
}

// A message that is given by name must have just the arguments that it takes.
static bool parse_message(struct assembler *assembler, int64_t *value) {
    int64_t id, operation = 0, stream = 0;
    const char *at = here(assembler);
    struct names messages = {"a message", NULL, message_name, MESSAGE_ID_MAX + 1, 0};
    bool is_named = take_named(assembler, messages, &id);
    if (!is_named && !parse_named_or_number(assembler, messages, &id))
        return false;
    struct names operations = {"an operation", NULL, message_operation_name, MESSAGE_OPERATION_MAX + 1,
                               (unsigned)id};
    bool is_geometry = id == MESSAGE_GS || id == MESSAGE_GS_DONE, has_operation = take(assembler, ',');
    if (is_named && has_operation != (is_geometry || id == MESSAGE_SYSTEM))
        return error_at(assembler, at, "this message %s operation", has_operation ? "takes no" : "needs an");
    if (has_operation && !parse_named_or_number(assembler, operations, &operation))
        return false;
    if (is_named && has_operation && !message_operation_name(assembler, (unsigned)id, (unsigned)operation))
        return error_at(assembler, at, "this message has no operation %d", (int)operation);
    if (has_operation && take(assembler, ',')) {
        if (is_named && !(is_geometry && operation))
            return error_at(assembler, here(assembler), "this operation takes no stream");
        if (!parse_number(assembler, "the stream", 0, MESSAGE_STREAM_MAX, &stream))
            return false;
    }
    *value = id | operation << MESSAGE_OPERATION_SHIFT | stream << MESSAGE_STREAM_SHIFT;
    return expect(assembler, ')');
}

static bool parse_index_mode(struct assembler *assembler, int64_t *value) {
    if (take(assembler, ')'))
        return true;
    do {
        int64_t bit;
        if (!parse_named(assembler, (struct names){"an operand", NULL, index_mode_name, 4, 0}, &bit))
            return false;
        *value |= 1 << bit;
    } while (take(assembler, ','));
    return expect(assembler, ')');
}

bool parse_immediate(struct assembler *assembler, const struct isa_operand *spec,
                     struct written_operand *operand) {
    int64_t *value = &operand->value.number;
    struct word word = peek_word(assembler);
    operand->kind = WRITTEN_INTEGER;
    switch ((enum isa_syntax)spec->syntax) {
    case SYNTAX_BRANCH: return parse_expression(assembler, &operand->value);
    case SYNTAX_PARAMETER:
        return parse_named(assembler, (struct names){"a parameter", NULL, parameter_name, 3, 0}, value);
    case SYNTAX_WAIT_COUNTS:
        if (word.length && !find_symbol(assembler, word))
            return parse_wait_counts(assembler, value);
        break;
    case SYNTAX_HARDWARE_REGISTER:
        if (take_call(assembler, "hwreg") || take(assembler, '{'))
            return parse_hardware_register(assembler, !word.length, value);
        break;
    case SYNTAX_MESSAGE:
        if (take_call(assembler, "sendmsg"))
            return parse_message(assembler, value);
        break;
    case SYNTAX_INDEX_MODE:
        return take_call(assembler, "gpr_idx") ? parse_index_mode(assembler, value)
                                               : parse_number(assembler, "the index mode", 0, 15, value);
    default: break;
    }
    return parse_operand(assembler, operand);
}

bool parse_lane_list(struct assembler *assembler, int64_t *lanes) {
    *lanes = 0;
    for (unsigned i = 0; i < 4; i++) {
        int64_t lane;
        if ((i && !expect(assembler, ',')) || !parse_number(assembler, "a lane of the quad", 0, 3, &lane))
            return false;
        *lanes |= lane << 2 * i;
    }
    return true;
}

static bool parse_group_size(struct assembler *assembler, int64_t least, int64_t most, int64_t *size) {
    const char *at = here(assembler);
    return parse_number(assembler, "the group's size", least, most, size) &&
           (!(*size & (*size - 1)) || error_at(assembler, at, "the group's size must be a power of two"));
}

static bool parse_bitmask(struct assembler *assembler, int64_t *pattern) {
    const char *at = here(assembler);
    struct word mask;
    if (!parse_string(assembler, &mask))
        return false;
    if (mask.length != 5 || strspn(mask.start, SWIZZLE_BIT_LETTERS) != 5)
        return error_at(assembler, at, "expected five characters, each of them 0, 1, p or i");
    // In the order of SWIZZLE_BIT_LETTERS: clear, keep, keep and flip, set.
    static const unsigned effects[] = {0, 1, 1 | 1 << SWIZZLE_FLIP_SHIFT, 1 << SWIZZLE_SET_SHIFT};
    static const char letters[] = SWIZZLE_BIT_LETTERS;
    for (size_t i = 0; i < mask.length; i++)
        *pattern = *pattern << 1 | effects[strchr(letters, mask.start[i]) - letters];
    return true;
}

enum swizzle_mode { QUAD_PERM, BITMASK_PERM, BROADCAST, SWAP, REVERSE, ROTATE, FFT, SWIZZLE_MODE_COUNT };
static const char swizzle_modes[][16] = {"QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP",
                                         "REVERSE",   "ROTATE",       "FFT"};
NAMER(swizzle_mode_name, value < ROTATE || isa_in(&assembler->set, GROUP_GFX9) ? swizzle_modes[value] : NULL)

bool parse_swizzle(struct assembler *assembler, int64_t *pattern) {
    int64_t mode, a = 0, b = 0;
    if (!parse_named(assembler, (struct names){"a mode", NULL, swizzle_mode_name, SWIZZLE_MODE_COUNT, 0},
                     &mode) ||
        !expect(assembler, ','))
        return false;
    bool parsed;
    *pattern = 0;
    switch (mode) {
    case QUAD_PERM:
        parsed = parse_lane_list(assembler, &a);
        *pattern = SWIZZLE_QUAD | a;
        break;
    case BITMASK_PERM: parsed = parse_bitmask(assembler, pattern); break;
    case BROADCAST:
        parsed = parse_group_size(assembler, 2, 32, &a) && expect(assembler, ',') &&
                 parse_number(assembler, "the lane", 0, a - 1, &b);
        *pattern = (32 - a) | b << SWIZZLE_SET_SHIFT;
        break;
    case SWAP:
        parsed = parse_group_size(assembler, 1, 16, &a);
        *pattern = SWIZZLE_LANE_MAX | a << SWIZZLE_FLIP_SHIFT;
        break;
    case REVERSE:
        parsed = parse_group_size(assembler, 2, 32, &a);
        *pattern = SWIZZLE_LANE_MAX | (a - 1) << SWIZZLE_FLIP_SHIFT;
        break;
    case ROTATE:
        parsed = parse_number(assembler, "the direction", 0, 1, &a) && expect(assembler, ',') &&
                 parse_number(assembler, "the number of lanes", 0, SWIZZLE_LANE_MAX, &b);
        *pattern = SWIZZLE_ROTATE | a << SWIZZLE_FLIP_SHIFT | b << SWIZZLE_SET_SHIFT;
        break;
    default:
        parsed = parse_number(assembler, "the mask", 0, SWIZZLE_LANE_MAX, &a);
        *pattern = SWIZZLE_FFT | a;
    }
    return parsed && expect(assembler, ')');
}
