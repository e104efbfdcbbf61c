#include "host/settings/value.h"

#include "host/base/failure.h"
#include "host/data/values.h"
#include "host/settings/named_memory.h"

#include <ctype.h>
#include <gcnsim/suggestion.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_SIZE = 160 };

// Turns YAML's spellings (.inf, 1_000, 0b101, 0o17) into C's. False if the text is too long for a number.
static bool respell(const char *text, char number[NUMBER_SIZE]) {
    size_t length = 0;
    text += strspn(text, " ");
    if (*text == '-' || *text == '+')
        number[length++] = *text++;
    char *digits = number + length;
    text += !strcasecmp(text, ".inf") || !strcasecmp(text, ".nan");
    for (bool is_numeral = isdigit((unsigned char)*text); *text && length + 1 < NUMBER_SIZE; text++)
        if (*text != '_' || !is_numeral)
            number[length++] = *text;
    number[length] = '\0';
    bool is_binary = !strncasecmp(digits, "0b", 2);
    if (is_binary || !strncasecmp(digits, "0o", 2)) {
        size_t count = strspn(digits + 2, is_binary ? "01" : "01234567");
        if (count && !digits[2 + count] && count <= (is_binary ? 64U : 21U))
            snprintf(digits, NUMBER_SIZE - 1, "0x%llx", strtoull(digits + 2, NULL, is_binary ? 2 : 8));
    }
    return !*text;
}

static bool is_hex_integer(const char *text) {
    return !strncasecmp(text, "0x", 2) && text[2] && !text[2 + strspn(text + 2, "0123456789abcdefABCDEF")];
}

static bool is_integer(const char *text) {
    text += *text == '-' || *text == '+';
    return is_hex_integer(text) || (*text && !text[strspn(text, "0123456789")]);
}

static gcnsim_status parse_number(const char *text, gcnsim_type type, size_t size, struct value *value,
                                  gcnsim_error *error) {
    char number[NUMBER_SIZE];
    if (!respell(text, number))
        return refuse(error, "'%.40s...' is too long for a number", text);
    *value = (struct value){.type = type};
    if (!type) {
        value->is_bits = is_integer(number);
        value->type = find_type(!value->is_bits ? 'f' : *number == '-' ? 'i' : 'u', size);
        if (!value->type)
            return refuse(error, "'%s' is no byte; give 'type' to read the memory in another way", number);
    } else if (type_is_float(type) && is_hex_integer(number)) {
        value->is_bits = true;
        return parse_value(find_type('u', type_size(type)), number, &value->bits, error);
    }
    return parse_value(value->type, number, &value->bits, error);
}

gcnsim_status refuse_unknown_name(const struct named_memory *memory, const char *word, gcnsim_error *error) {
    struct gcnsim_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < memory->blocks.count; i++)
        gcnsim_offer_suggestion(&suggestion, memory->blocks.items[i].name);
    if (suggestion.best)
        return refuse(error, "no memory is called '%.80s'; did you mean '%s'?", word, suggestion.best);
    if (strchr(word, '.'))
        return refuse(error, "a file needs an @ before its name, and quotes: \"@%.200s\"", word);
    return refuse(error, "'%.80s' is not a number, and no 'memory' before it has that name", word);
}

static gcnsim_status parse_text(const struct named_memory *memory, const char *text, gcnsim_type type,
                                size_t size, struct value *value, gcnsim_error *error) {
    *value = (struct value){.type = GCNSIM_TYPE_U64};
    if (find_address(memory, text, &value->bits))
        return GCNSIM_OK;
    const char *colon = strchr(text, ':');
    if (colon) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", (int)(colon - text), text);
        TRY(parse_type(name, memory->target, &type, error));
        return parse_number(colon + 1, type, size, value, error);
    }
    gcnsim_status status = parse_number(text, type, size, value, error);
    bool is_a_name =
        isalpha((unsigned char)*text) && strcasecmp(text, "nan") != 0 && strcasecmp(text, "inf") != 0;
    return status != GCNSIM_OK && is_a_name ? refuse_unknown_name(memory, text, error) : status;
}

gcnsim_status read_value(const struct named_memory *memory, const struct node *node, gcnsim_type type,
                         size_t size, struct value *value, gcnsim_error *error) {
    TRY(need_text(node, "this", error));
    if (is_data_spec(node))
        return refuse_at(node, error, "'%.80s' stands for many values, but one belongs here", node->text);
    return blame(node, parse_text(memory, node->text, type, size, value, error), error);
}

gcnsim_status read_type(const struct named_memory *memory, const struct node *node, gcnsim_type *type,
                        gcnsim_error *error) {
    if (!node)
        return GCNSIM_OK;
    TRY(need_text(node, "'type'", error));
    return blame(node, parse_type(node->text, memory->target, type, error), error);
}

gcnsim_status read_dword(const struct node *node, uint32_t least, uint32_t most, uint32_t *count,
                         gcnsim_error *error) {
    uint64_t wide = *count;
    TRY(read_count(node, least, most, &wide, error));
    *count = (uint32_t)wide;
    return GCNSIM_OK;
}

gcnsim_status read_real(const struct node *node, double *number, gcnsim_error *error) {
    if (!node)
        return GCNSIM_OK;
    TRY(need_text(node, "this number", error));
    char text[NUMBER_SIZE];
    if (!respell(node->text, text))
        return refuse_at(node, error, "this is too long for a number");
    return blame(node, parse_value(GCNSIM_TYPE_F64, text, number, error), error);
}
