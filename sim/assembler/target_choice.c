// Which processor the text is for: the one that was asked for, the one that it states, or a guess.
#include "sim/assembler/assembler.h"

#include <stdio.h>

void choose_target(struct assembler *assembler, const struct target_id *id) {
    const struct isa_target *target = isa_target_named(id->processor);
    assembler->set = isa_set_of(target);
    assembler->target_id = *id;
    assembler->target_id.xnack = isa_has(target, FEATURE_XNACK) ? id->xnack : SETTING_ABSENT;
    assembler->target_id.sram_ecc = isa_has(target, FEATURE_SRAM_ECC) ? id->sram_ecc : SETTING_ABSENT;
}

// The lines above may have depended on the guess, so all are read again.
static bool restarts_for(struct assembler *assembler, const struct target_id *id) {
    if (!assembler->may_restart || !strcmp(id->processor, assembler->target_id.processor))
        return false;
    assembler->restart_id = *id;
    assembler->stop = GCNSIM_ERROR;
    return true;
}

static bool refuse_target(struct assembler *assembler, const char *at, const char *stated) {
    char name[TARGET_ID_TEXT_SIZE], message[256];
    target_id_print(&assembler->target_id, name);
    snprintf(message, sizeof message, "%.120s does not match %s, %s", stated, name,
             assembler->options->target ? "which was asked for" : "which the file names too");
    return stop_at(assembler, at, GCNSIM_ERROR, message);
}

bool state_target(struct assembler *assembler, const char *at, const char *text) {
    const struct target_id *current = &assembler->target_id;
    struct target_id id;
    gcnsim_error error;
    gcnsim_status status = target_id_from_user(text, &id, &error);
    if (status != GCNSIM_OK)
        return stop_at(assembler, at, status, error.message);
    if (restarts_for(assembler, &id))
        return false;
    if (strcmp(id.processor, current->processor) != 0 || settings_conflict(current->xnack, id.xnack) ||
        settings_conflict(current->sram_ecc, id.sram_ecc)) {
        snprintf(error.message, sizeof error.message, "the target id '%.80s'", text);
        return refuse_target(assembler, at, error.message);
    }
    id.xnack = current->xnack >= SETTING_OFF ? current->xnack : id.xnack;
    id.sram_ecc = current->sram_ecc >= SETTING_OFF ? current->sram_ecc : id.sram_ecc;
    assembler->target_is_fixed = true;
    assembler->may_restart = false;
    choose_target(assembler, &id);
    return true;
}

bool state_generation(struct assembler *assembler, const char *at, const char *usual_processor) {
    struct target_id id;
    target_id_parse(usual_processor, &id);
    return !restarts_for(assembler, &id) &&
           (isa_target_named(usual_processor)->generation == assembler->set.target->generation ||
            refuse_target(assembler, at, "this asic"));
}

// "gfx90a" is version 9.0.10, "gfx9-generic" 9.0.0 and "gfx9-4-generic" 9.4.0.
struct machine_version machine_version(const struct isa_target *target) {
    const char *rest = target->name + strlen("gfx9");
    uint32_t digits = (uint32_t)(*rest == '-' ? 16 * strtol(rest + 1, NULL, 10) : strtol(rest, NULL, 16));
    return (struct machine_version){target->generation, digits / 16, digits % 16};
}

void list_targets(uint64_t chosen, char *list, size_t size) {
    *list = '\0';
    for (size_t first = 0; isa_target_at(first); first++) {
        if (!(chosen >> first & 1))
            continue;
        size_t last = first, used = strlen(list);
        while (chosen >> (last + 1) & 1)
            last++;
        snprintf(list + used, size - used, "%s%s%s%s", used ? ", " : "", isa_target_at(first)->name,
                 last == first       ? ""
                 : last == first + 1 ? ", "
                                     : " to ",
                 last > first ? isa_target_at(last)->name : "");
        first = last;
    }
}
