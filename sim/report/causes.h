// Merges the records of a run into one finding for each cause.
#ifndef SIM_REPORT_CAUSES_H
#define SIM_REPORT_CAUSES_H

#include "sim/exec/observe/finding_list.h"
#include "sim/report/policy.h"
#include "sim/support/list.h"

// A rule's last finding also takes the places of any further causes, so that a report stays readable.
enum { MAX_FINDINGS_PER_RULE = 25 };

struct merged_findings {
    LIST(gcnsim_finding) findings, suppressed; // those of the whole run first, then in the order of the code
    uint64_t *places;                          // what the findings point into
};

// Returns false if memory runs out. Either way the caller releases `merged`, which starts as zeros.
bool merge_by_cause(const struct dispatch *dispatch, const struct policy *policy,
                    struct merged_findings *merged);
void merged_findings_release(struct merged_findings *merged);

#endif
