// Turns checks on by name, and sets which of their findings fail a run.
#include "sim/check/checks.h"

#include "sim/device/simulator.h"
#include "sim/support/error.h"

#include <gcnsim/suggestion.h>
#include <stdio.h>
#include <strings.h>

const struct observer stage_check = {0};

#define X(name, symbol, is_default) {name, &(symbol), is_default},
static const struct check {
    const char *name;
    const struct observer *observer;
    bool is_default;
} checks[] = {FOR_EACH_CHECK(X){0}};
#undef X

static gcnsim_status add_named(const char *name, unsigned *chosen, gcnsim_error *error) {
    bool is_all = !strcasecmp(name, "all"), is_known = is_all;
    struct gcnsim_suggestion suggestion = {.word = name};
    for (unsigned i = 0; checks[i].name; i++) {
        bool is_named = !strcasecmp(name, checks[i].name);
        if (is_named || (is_all && checks[i].is_default))
            *chosen |= 1U << i;
        is_known |= is_named;
        gcnsim_offer_suggestion(&suggestion, checks[i].name);
    }
    if (is_known)
        return GCNSIM_OK;
    if (suggestion.best)
        return fail(error, GCNSIM_ERROR, "there is no check '%s'; did you mean '%s'?", name, suggestion.best);
    fail(error, GCNSIM_ERROR, "there is no check '%s'; the checks are all", name);
    for (unsigned i = 0; checks[i].name; i++)
        append_to_list(error, checks[i].name, false);
    return GCNSIM_ERROR;
}

// A name with a minus is turned off, wherever it stands in the list. A list of only such names starts from
// all.
static gcnsim_status read_list(const char *list, unsigned *chosen, gcnsim_error *error) {
    static const char separators[] = ", \t";
    unsigned left_out = 0;
    while (*(list += strspn(list, separators))) {
        char name[64];
        size_t length = strcspn(list, separators);
        snprintf(name, sizeof name, "%.*s", (int)min_u64(length, sizeof name - 1), list);
        TRY(*name == '-' ? add_named(name + 1, &left_out, error) : add_named(name, chosen, error));
        list += length;
    }
    if (left_out && !*chosen)
        TRY(add_named("all", chosen, error));
    *chosen &= ~left_out;
    return GCNSIM_OK;
}

static bool is_chosen(unsigned chosen, const struct observer *observer) {
    unsigned index = 0;
    while (checks[index].observer != observer)
        index++;
    return chosen >> index & 1;
}

static gcnsim_status add_check(gcnsim_simulator *simulator, struct observer observer, gcnsim_error *error) {
    observer.context = &simulator->checks;
    return simulator_add_observer(simulator, &observer, error);
}

// Without the uninit check nothing marks what kernels write, so the marks would soon be wrong.
static void forget_definedness(struct address_space *memory) {
    for (size_t i = 0; i < memory->count; i++) {
        definedness_destroy(memory->regions[i].definedness);
        memory->regions[i].definedness = NULL;
    }
}

gcnsim_status gcnsim_set_checks(gcnsim_simulator *simulator, const char *list, gcnsim_error *error) {
    unsigned chosen = 0;
    TRY(read_list(list, &chosen, error));
    struct enabled_checks *enabled = &simulator->checks;
    simulator_remove_observers(simulator, enabled);
    simulator->chosen_checks = chosen;
    enabled->has_stage = is_chosen(chosen, &stage_check);
    enabled->has_descriptor = is_chosen(chosen, &descriptor_check);
    enabled->has_uninit = is_chosen(chosen, &uninit_check);
    enabled->has_bounds = is_chosen(chosen, &bounds_check);
    if (!enabled->has_uninit)
        forget_definedness(&simulator->memory);
    for (unsigned i = 0; checks[i].name; i++)
        if (chosen >> i & 1 && checks[i].observer != &stage_check)
            TRY(add_check(simulator, *checks[i].observer, error));
    if (is_chosen(chosen, &race_check))
        TRY(add_check(simulator, lane_stores_check, error));
    return enabled->has_uninit || enabled->has_bounds ? add_check(simulator, neighbours_check, error)
                                                      : GCNSIM_OK;
}

bool gcnsim_has_check(const gcnsim_simulator *simulator, const char *name) {
    for (unsigned i = 0; checks[i].name; i++)
        if (!strcasecmp(name, checks[i].name))
            return simulator->chosen_checks >> i & 1;
    return false;
}

void gcnsim_set_strict(gcnsim_simulator *simulator, bool is_strict) {
    simulator->policy.is_strict = is_strict;
}

static const char *copy_pattern(struct arena *arena, const char *pattern) {
    return pattern ? arena_text(arena, pattern, strlen(pattern)) : NULL;
}

gcnsim_status gcnsim_set_suppressions(gcnsim_simulator *simulator, const gcnsim_suppression *suppressions,
                                      size_t count, gcnsim_error *error) {
    struct arena arena = {0};
    gcnsim_suppression *copies = arena_allocate(&arena, count, sizeof *copies);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = suppressions[i];
        copies[i].check = copy_pattern(&arena, suppressions[i].check);
        copies[i].rule = copy_pattern(&arena, suppressions[i].rule);
        copies[i].kernel = copy_pattern(&arena, suppressions[i].kernel);
        copies[i].file = copy_pattern(&arena, suppressions[i].file);
    }
    if (arena.has_failed) {
        arena_free(&arena);
        return fail_no_memory(error);
    }
    struct policy *policy = &simulator->policy;
    arena_free(&policy->arena);
    *policy = (struct policy){policy->is_strict, copies, count, arena};
    return GCNSIM_OK;
}
