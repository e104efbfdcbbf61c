// Finds the likeliest meaning of a misspelt word. Set `word`, offer each candidate, and then read `best`,
// which points to one of the candidates.
#ifndef GCNSIM_SUGGESTION_H
#define GCNSIM_SUGGESTION_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct gcnsim_suggestion {
    const char *word;
    const char *best; // NULL if nothing came close
    size_t distance;
};

void gcnsim_offer_suggestion(struct gcnsim_suggestion *suggestion, const char *candidate);

#ifdef __cplusplus
}
#endif

#endif
