#include "sim/wave/register.h"

#include "isa/registers.h"
#include "sim/support/error.h"
#include "sim/target/target_id.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Registers that share a name. Scalar ones come from the instruction set's own list.
struct bank {
    const char *name;
    gcnsim_register all;
    bool is_numbered;
};

// Returns false past the last bank. One that the target lacks is empty.
static bool bank_at(const struct isa_target *target, size_t index, struct bank *bank) {
    const struct bank others[] = {
        {"v", {GCNSIM_FILE_VECTOR, 0, VGPR_COUNT}, true},
        {"a", {GCNSIM_FILE_ACCUMULATOR, 0, isa_has(target, FEATURE_AGPRS) ? VGPR_COUNT : 0}, true},
        {"scc", {GCNSIM_FILE_SCC, 0, 1}, false},
        {"mode", {GCNSIM_FILE_MODE, 0, 1}, false},
    };
    if (index < COUNT_OF(others)) {
        *bank = others[index];
        return true;
    }
    const struct isa_register_range *range = isa_register_range_at(index - COUNT_OF(others));
    if (!range)
        return false;
    struct isa_set set = isa_set_of(target);
    bool exists = range->first < SCALAR_REGISTER_COUNT && isa_in(&set, range->group);
    *bank = (struct bank){
        range->name, {GCNSIM_FILE_SCALAR, range->first, exists ? range->count : 0}, range->is_numbered};
    return true;
}

static bool bank_holding(const struct isa_target *target, gcnsim_register reg, struct bank *bank) {
    for (size_t i = 0; reg.count && bank_at(target, i, bank); i++)
        if (bank->all.file == reg.file && reg.first >= bank->all.first &&
            reg.first + reg.count <= bank->all.first + bank->all.count)
            return true;
    return false;
}

bool register_exists(const struct isa_target *target, gcnsim_register reg) {
    struct bank bank;
    return bank_holding(target, reg, &bank);
}

static gcnsim_register_name register_name(const struct isa_target *target, gcnsim_register reg) {
    gcnsim_register_name name = {""};
    struct bank bank;
    if (!bank_holding(target, reg, &bank))
        return name;
    unsigned number = reg.first - bank.all.first;
    if (bank.is_numbered && reg.count == 1)
        snprintf(name.text, sizeof name.text, "%s%u", bank.name, number);
    else if (bank.is_numbered)
        snprintf(name.text, sizeof name.text, "%s[%u:%u]", bank.name, number, number + reg.count - 1);
    else
        snprintf(name.text, sizeof name.text, "%s%s", bank.name,
                 reg.count == bank.all.count ? "" : (number ? "_hi" : "_lo"));
    return name;
}

// Moves past blanks and one character, if that is next.
static bool skip(const char **text, char character) {
    *text += strspn(*text, " \t");
    bool is_there = **text == character;
    *text += is_there;
    return is_there;
}

static bool read_number(const char **text, unsigned long *number) {
    *text += strspn(*text, " \t");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *number = strtoul(*text, &end, 10);
    *text = end;
    return true;
}

// Reads what follows a bank's name, as the first and last of its registers.
static bool read_span(const struct bank *bank, const char *text, unsigned long *first, unsigned long *last) {
    if (!bank->is_numbered) {
        *first = !strcasecmp(text, "_hi");
        *last = *text ? *first : bank->all.count - 1UL;
        return !*text || (bank->all.count == 2 && (*first || !strcasecmp(text, "_lo")));
    }
    bool is_range = skip(&text, '[');
    if (!read_number(&text, first))
        return false;
    *last = *first;
    if (is_range && ((skip(&text, ':') && !read_number(&text, last)) || !skip(&text, ']')))
        return false;
    return !*text && *first <= *last;
}

static gcnsim_status find_register(const struct isa_target *target, const char *name, gcnsim_register *found,
                                   gcnsim_error *error) {
    struct bank bank;
    bool is_well_formed = false;
    for (size_t i = 0; bank_at(target, i, &bank); i++) {
        unsigned long first, last;
        size_t length = strlen(bank.name);
        if (strncasecmp(name, bank.name, length) != 0 || !read_span(&bank, name + length, &first, &last))
            continue;
        is_well_formed = true;
        if (last >= bank.all.count)
            continue;
        *found = (gcnsim_register){bank.all.file, (uint16_t)(bank.all.first + first),
                                   (uint16_t)(last - first + 1)};
        return GCNSIM_OK;
    }
    if (is_well_formed)
        return fail(error, GCNSIM_ERROR, "%s has no register %.100s", target->name, name);
    return fail(error, GCNSIM_ERROR,
                "'%.100s' is no register; expected one such as v0, s[4:5], vcc, exec, m0 or scc", name);
}

gcnsim_status gcnsim_find_register(const char *target, const char *name, gcnsim_register *found,
                                   gcnsim_error *error) {
    const struct isa_target *processor;
    TRY(processor_from_user(target, &processor, error));
    return find_register(processor, name, found, error);
}

gcnsim_register_name gcnsim_name_register(const char *target, gcnsim_register reg) {
    const struct isa_target *processor;
    gcnsim_error error;
    return processor_from_user(target, &processor, &error) ? (gcnsim_register_name){""}
                                                           : register_name(processor, reg);
}
