#include "sim/support/bits.h"

#include <ctype.h>
#include <gcnsim/suggestion.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_SUGGESTION = 48 };

// Counts insertions, deletions, substitutions and swaps of neighbouring letters. Letter case is ignored.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = min_u64(cost[i - 1][j - 1] + differ, min_u64(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = min_u64(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void gcnsim_offer_suggestion(struct gcnsim_suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->word), candidate_length = strlen(candidate);
    if (length > LONGEST_SUGGESTION || candidate_length > LONGEST_SUGGESTION)
        return;
    bool is_prefix = length > 3 && !strncmp(suggestion->word, candidate, length);
    if (!is_prefix && (candidate_length > length + length / 3 || candidate_length < length - length / 3))
        return;
    size_t distance = edit_distance(suggestion->word, length, candidate, candidate_length);
    bool is_close = distance <= length / 3 || is_prefix;
    if (is_close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
