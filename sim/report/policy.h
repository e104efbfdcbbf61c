// Decides which findings fail a run. The caller can suppress some, and can make warnings count as errors.
#ifndef SIM_REPORT_POLICY_H
#define SIM_REPORT_POLICY_H

#include "sim/exec/dispatch.h"
#include "sim/support/arena.h"

#include <gcnsim/check.h>

#define NOT_SUPPRESSED SIZE_MAX

struct policy {
    bool is_strict;
    gcnsim_suppression *suppressions;
    size_t suppression_count;
    struct arena arena; // holds the suppressions and their texts
};

// The index of the first suppression that accepts a finding of this rule at this place, or NOT_SUPPRESSED.
size_t find_suppression(const struct policy *policy, const struct dispatch *dispatch, const struct rule *rule,
                        const gcnsim_location *location);

#endif
