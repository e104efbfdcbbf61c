#include "sim/target/target_id.h"

#include "isa/target.h"
#include "sim/support/error.h"

#include <ctype.h>
#include <gcnsim/code_object.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *generic, *member;
} generic_members[] = {
    {"gfx9-generic", "gfx900"},   {"gfx9-generic", "gfx902"},   {"gfx9-generic", "gfx904"},
    {"gfx9-generic", "gfx906"},   {"gfx9-generic", "gfx909"},   {"gfx9-generic", "gfx90c"},
    {"gfx9-4-generic", "gfx942"}, {"gfx9-4-generic", "gfx950"},
};

// Reads ":name+" or ":name-", or "+name" as versions 2 and 3 spell it.
static bool take_feature(const char **text, const char *name, enum setting *setting) {
    size_t length = strlen(name);
    if (strncasecmp(*text + 1, name, length) != 0)
        return false;
    const char *end = *text + 1 + length;
    if (**text == '+')
        *setting = SETTING_ON;
    else if (**text == ':' && (*end == '+' || *end == '-'))
        *setting = *end++ == '+' ? SETTING_ON : SETTING_OFF;
    else
        return false;
    *text = end;
    return true;
}

bool target_id_parse(const char *text, struct target_id *id) {
    *id = (struct target_id){.sram_ecc = SETTING_ANY, .xnack = SETTING_ANY};
    const char *after_triple = strcasestr(text, "-gfx");
    if (after_triple)
        text = after_triple + 1;
    size_t length = strcspn(text, ":+");
    for (size_t i = 0; i < length && i + 1 < sizeof id->processor; i++)
        id->processor[i] = (char)tolower((unsigned char)text[i]);
    for (text += length; *text;)
        if (!take_feature(&text, "xnack", &id->xnack) && !take_feature(&text, "sramecc", &id->sram_ecc) &&
            !take_feature(&text, "sram-ecc", &id->sram_ecc))
            return false;
    return true;
}

void target_id_print(const struct target_id *id, char text[TARGET_ID_TEXT_SIZE]) {
    static const char *const sram_ecc[] = {"", "", ":sramecc-", ":sramecc+"};
    static const char *const xnack[] = {"", "", ":xnack-", ":xnack+"};
    snprintf(text, TARGET_ID_TEXT_SIZE, "%s%s%s", id->processor, sram_ecc[id->sram_ecc], xnack[id->xnack]);
}

gcnsim_status target_id_from_user(const char *text, struct target_id *id, gcnsim_error *error) {
    bool features_known = target_id_parse(text, id);
    if (isa_is_foreign_target(id->processor))
        return fail(error, GCNSIM_UNSUPPORTED, "%s is not simulated; gcnsim runs gfx6 to gfx9 (GCN and CDNA)",
                    id->processor);
    const struct isa_target *target = isa_target_named(id->processor);
    if (!target)
        return fail(error, GCNSIM_ERROR, "unknown target '%s'; expected a processor such as gfx900", text);
    if (!features_known)
        return fail(error, GCNSIM_ERROR,
                    "unknown feature in target '%s'; expected :sramecc or :xnack, followed by + or -", text);
    snprintf(id->processor, sizeof id->processor, "%s", target->name);
    return GCNSIM_OK;
}

gcnsim_status processor_from_user(const char *text, const struct isa_target **processor,
                                  gcnsim_error *error) {
    *processor = isa_target_named(text);
    if (*processor)
        return GCNSIM_OK;
    struct target_id id;
    TRY(target_id_from_user(text, &id, error));
    *processor = isa_target_named(id.processor);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_check_target(const char *target, gcnsim_error *error) {
    struct target_id id;
    return target_id_from_user(target, &id, error);
}

const char *first_member(const char *processor) {
    for (size_t i = 0; i < COUNT_OF(generic_members); i++)
        if (strcmp(generic_members[i].generic, processor) == 0)
            return generic_members[i].member;
    return processor;
}

static bool generic_covers(const char *generic, const char *processor) {
    for (size_t i = 0; i < COUNT_OF(generic_members); i++)
        if (strcmp(generic_members[i].generic, generic) == 0 &&
            strcmp(generic_members[i].member, processor) == 0)
            return true;
    return false;
}

bool settings_conflict(enum setting built, enum setting wanted) {
    return built >= SETTING_OFF && wanted >= SETTING_OFF && built != wanted;
}

bool gcnsim_targets_agree(const char *one, const char *other) {
    struct target_id first, second;
    gcnsim_error ignored;
    return target_id_from_user(one, &first, &ignored) == GCNSIM_OK &&
           target_id_from_user(other, &second, &ignored) == GCNSIM_OK &&
           strcmp(first.processor, second.processor) == 0 && target_id_fit(&first, &second) > 0;
}

unsigned target_id_fit(const struct target_id *built, const struct target_id *wanted) {
    bool exact = strcmp(built->processor, wanted->processor) == 0;
    if ((!exact && !generic_covers(built->processor, wanted->processor)) ||
        settings_conflict(built->sram_ecc, wanted->sram_ecc) ||
        settings_conflict(built->xnack, wanted->xnack))
        return 0;
    // Where the choice is left open, take the usual settings of a device: XNACK off and SRAM ECC on.
    return 1U + 4U * exact + 2U * (built->xnack != SETTING_ON) + (built->sram_ecc != SETTING_OFF);
}

const char *gcnsim_target_at(size_t index) {
    const struct isa_target *target = isa_target_at(index);
    return target ? target->name : NULL;
}

// Version 2 gave some processors a second stepping, mostly to say that XNACK is on.
static unsigned processor_stepping(unsigned major, unsigned minor, unsigned stepping) {
    if (major == 8 && minor == 0)
        return stepping == 0 ? 2 : stepping == 4 ? 3 : stepping;
    return major == 9 && minor == 0 && stepping < 8 ? stepping & ~1U : stepping;
}

void version_2_processor(unsigned major, unsigned minor, unsigned stepping, char name[PROCESSOR_NAME_SIZE]) {
    snprintf(name, PROCESSOR_NAME_SIZE, "gfx%u%u%x", major, minor,
             processor_stepping(major, minor, stepping));
}
