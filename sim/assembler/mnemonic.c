// Finds the operation for a mnemonic and its suffix, or suggests what was meant.
#include "sim/assembler/statement.h"

#include <ctype.h>
#include <gcnsim/suggestion.h>
#include <stdio.h>

enum { SUFFIX_ROOM = 8 };

// Searching the table takes microseconds, so each spelling is looked up once.
struct known_mnemonic {
    struct word spelling;
    enum isa_opcode opcode;
    enum form form; // FORM_COUNT without a suffix
};

static const char suffixes[FORM_COUNT + 1][SUFFIX_ROOM] = {"_e32", "_e64", "_sdwa", "_dpp", ""};

// Gives the name in lower case and without its suffix.
static enum form split_suffix(struct word mnemonic, char name[MNEMONIC_SIZE + SUFFIX_ROOM]) {
    size_t length = 0;
    for (; length < mnemonic.length && length + 1 < MNEMONIC_SIZE + SUFFIX_ROOM; length++)
        name[length] = (char)tolower((unsigned char)mnemonic.start[length]);
    name[length] = '\0';
    // AMD's older tools write "lg" where the others write "ne" for integers.
    char *relation = !strncmp(name, "v_cmp", strlen("v_cmp")) ? strstr(name, "_lg_") : NULL;
    if (relation && relation[4] != 'f') {
        relation[1] = 'n';
        relation[2] = 'e';
    }
    char *last = strrchr(name, '_');
    for (enum form form = 0; last && form < FORM_COUNT; form++) {
        if (!strcmp(last, suffixes[form])) {
            *last = '\0';
            return form;
        }
    }
    return FORM_COUNT;
}

static uint64_t targets_with(const char *name) {
    uint64_t targets = 0;
    for (size_t i = 0; isa_target_at(i); i++) {
        struct isa_set set = isa_set_of(isa_target_at(i));
        if (!isa_is_generic(set.target) && isa_opcode_named(&set, name) != OP_COUNT)
            targets |= UINT64_C(1) << i;
    }
    return targets;
}

// What this target calls the operation that others know by this name, or NULL.
static const char *name_here(const struct assembler *assembler, const char *name) {
    for (size_t i = 0; isa_target_at(i); i++) {
        struct isa_set set = isa_set_of(isa_target_at(i));
        enum isa_opcode opcode = isa_opcode_named(&set, name);
        if (opcode != OP_COUNT && isa_target_has_opcode(assembler->set.target, opcode))
            return isa_mnemonic(assembler->set.target, opcode);
    }
    return NULL;
}

static bool report_unknown(struct assembler *assembler, struct word mnemonic, const char *name,
                           enum form form) {
    char text[160];
    list_targets(targets_with(name), text, sizeof text);
    if (*text) {
        const char *other = name_here(assembler, name);
        return error_at(assembler, mnemonic.start, "%s has no %s, which is on %s%s%s", target_name(assembler),
                        name, text, other ? "; here it is called " : "", other ? other : "");
    }
    struct gcnsim_suggestion suggestion = {.word = name};
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        if (isa_target_has_opcode(assembler->set.target, opcode))
            gcnsim_offer_suggestion(&suggestion, isa_mnemonic(assembler->set.target, opcode));
    if (suggestion.best)
        snprintf(text, sizeof text, "%s%s", suggestion.best, suffixes[form]);
    return unknown_word(assembler, mnemonic, "instruction", suggestion.best ? text : NULL);
}

enum isa_opcode opcode_named(const struct assembler *assembler, struct word mnemonic) {
    char name[MNEMONIC_SIZE + SUFFIX_ROOM];
    split_suffix(mnemonic, name);
    return isa_opcode_named(&assembler->set, name);
}

static const struct known_mnemonic *look_up(struct assembler *assembler, struct word mnemonic) {
    const struct known_mnemonic *found = find_by_word(&assembler->mnemonic_table, mnemonic);
    if (found)
        return found;
    char name[MNEMONIC_SIZE + SUFFIX_ROOM];
    enum form form = split_suffix(mnemonic, name);
    enum isa_opcode opcode = isa_opcode_named(&assembler->set, name);
    if (opcode == OP_COUNT) {
        report_unknown(assembler, mnemonic, name, form);
        return NULL;
    }
    struct known_mnemonic *known = assembler_allocate(assembler, sizeof *known);
    if (known) {
        *known = (struct known_mnemonic){mnemonic, opcode, form};
        put_by_word(assembler, &assembler->mnemonic_table, &known->spelling);
    }
    return known;
}

bool find_operation(struct assembler *assembler, struct statement *statement) {
    const struct known_mnemonic *known = look_up(assembler, statement->mnemonic);
    if (!known)
        return false;
    statement->opcode = known->opcode;
    statement->operation = isa_operation(known->opcode);
    statement->forms = known->form == FORM_COUNT ? (1U << FORM_COUNT) - 1 : 1U << known->form;
    return true;
}
