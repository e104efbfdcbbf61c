// Chooses the device's processor. Each binary votes for the processors that it has code for.
#include "hip/module.h"

#include <errno.h>
#include <string.h>

static const char preferred[] = "gfx900";

// The program's own code counts for more than that of all its libraries.
enum { LIBRARY_VOTES = 2, PROGRAM_VOTES = 1 << 20 };

struct candidate {
    const char *processor;
    unsigned votes, last_voter;
};

struct election {
    LIST(struct candidate);
    unsigned voter, votes;
};

static const char *chosen;

static void vote(const char *target, void *context) {
    struct election *election = context;
    gcnsim_target_info info;
    gcnsim_error error;
    if (gcnsim_describe_target(target, &info, &error))
        return;
    unsigned i = 0;
    while (i < election->count && strcmp(election->items[i].processor, info.processor) != 0)
        i++;
    if (i == election->count)
        LIST_PUSH(*election, ((struct candidate){info.processor, !strcmp(info.processor, preferred), 0}));
    struct candidate *candidate = &election->items[i];
    if (candidate->last_voter != election->voter)
        candidate->votes += election->votes;
    candidate->last_voter = election->voter;
}

static void count_votes(struct election *election, const struct module *module) {
    size_t size;
    gcnsim_error error;
    election->voter++;
    election->votes = module->file == program_invocation_name ? PROGRAM_VOTES : LIBRARY_VOTES;
    gcnsim_survey_binary(module->bytes, module->size, &size, vote, election, &error);
}

// Frees the election. Returns NULL if there was no candidate.
static const char *winner(const struct election *election) {
    const struct candidate *best = NULL;
    for (unsigned i = 0; i < election->count; i++)
        if (!best || election->items[i].votes > best->votes)
            best = &election->items[i];
    const char *processor = best ? best->processor : NULL;
    free(election->items);
    return processor;
}

// Only the first fat binary of each file votes, so that a large library need not be read whole.
static const char *elect_embedded_target(void) {
    struct election election = {0};
    const char *last_file = NULL;
    for (struct module *module = NULL; (module = next_module(module));) {
        locate_module(module);
        if (module->is_embedded && module->file != last_file)
            count_votes(&election, module);
        last_file = module->file;
    }
    return winner(&election);
}

static const char *find_target(void) {
    if (!chosen)
        chosen = runtime.process.settings.target;
    if (!chosen)
        chosen = elect_embedded_target();
    return chosen;
}

const char *device_target(void) {
    return find_target() ? chosen : preferred;
}

void offer_target(const struct module *module) {
    if (find_target())
        return;
    struct election election = {0};
    count_votes(&election, module);
    chosen = winner(&election);
}
