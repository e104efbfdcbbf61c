// The list of checks, and turning them on by name.
#include "sim/check/checks.h"

#include "sim/check/descriptor.h"
#include "sim/check/hazard/hazard.h"
#include "sim/check/memory_checks.h"
#include "sim/check/waitcnt/waitcnt.h"
#include "sim/launch/simulator.h"
#include "sim/support/error.h"

#include <gcnsim/suggestion.h>
#include <stdio.h>
#include <strings.h>

// Each check is an observer. Its context is the simulator's mask of checks, which it may ignore.
static const struct check {
    const char *name;
    const struct observer *observer; // NULL if the engine applies all its rules
    bool only_by_name;               // "all" leaves it out
} checks[] = {
    {"waitcnt", &waitcnt_check, false},
    {"hazard", &hazard_check, false},
    {"uninit", &uninit_check, false},
    {"race", &race_check, false},
    {"barrier", &barrier_check, false},
    {"bounds", &bounds_check, false},
    {"descriptor", &descriptor_check, false},
    {"stage", NULL, false},
    {"buffer-range", &buffer_range_check, true},
    {0},
};

static gcnsim_status add_named(const char *name, unsigned *chosen, gcnsim_error *error) {
    bool is_all = !strcasecmp(name, "all"), is_known = is_all;
    struct gcnsim_suggestion suggestion = {.word = name};
    for (unsigned i = 0; checks[i].name; i++) {
        bool is_named = !strcasecmp(name, checks[i].name);
        if (is_named || (is_all && !checks[i].only_by_name))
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

// A name after a minus is left out, wherever it stands. A list of only such names starts from all.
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

bool check_is_on(const gcnsim_simulator *simulator, const char *name) {
    for (unsigned i = 0; checks[i].name; i++)
        if (!strcmp(name, checks[i].name))
            return simulator->checks >> i & 1;
    return false;
}

gcnsim_status gcnsim_set_checks(gcnsim_simulator *simulator, const char *list, gcnsim_error *error) {
    unsigned chosen = 0;
    TRY(read_list(list, &chosen, error));
    simulator_remove_observers(simulator, &simulator->checks);
    simulator->checks = chosen;
    for (unsigned i = 0; checks[i].name; i++) {
        if (!(chosen >> i & 1) || !checks[i].observer)
            continue;
        struct observer observer = *checks[i].observer;
        observer.context = &simulator->checks;
        TRY(simulator_add_observer(simulator, &observer, error));
    }
    return GCNSIM_OK;
}
