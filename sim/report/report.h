// The storage behind a gcnsim_report.
#ifndef SIM_REPORT_REPORT_H
#define SIM_REPORT_REPORT_H

#include "sim/report/causes.h"

struct report {
    gcnsim_report view;
    char *printed, *printed_errors;
    struct finding_list found;
    struct merged_findings merged;
    const gcnsim_code_object *constructed; // the run was of its constructors, so the next may add to it
    uint64_t stop_place;                   // the one place of the finding that stopped the run
    const char *approximate[OP_COUNT];
};

// The report starts as zeros.
void report_init(struct report *report);
void report_release(struct report *report);

// Forgets the last run.
void report_clear(struct report *report);
// Empties only the public view and keeps what was found, for a bare wave that goes on.
void report_restart(struct report *report);

// Fills the view from what was found and from the outcome, and returns the status of the run.
gcnsim_status report_add_outcome(struct report *report, const struct dispatch *dispatch,
                                 const struct policy *policy, const struct outcome *outcome);

// Writes the message for a status other than GCNSIM_OK into `error`, and returns the status.
gcnsim_status report_explain(const struct report *report, gcnsim_status status, gcnsim_error *error);

#endif
