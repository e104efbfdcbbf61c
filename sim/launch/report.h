// The storage behind a gcnsim_report.
#ifndef SIM_LAUNCH_REPORT_H
#define SIM_LAUNCH_REPORT_H

#include "sim/exec/dispatch.h"

// Warnings from the descriptor, from the run and from printf, and the finding that stopped the kernel.
enum { MAX_FINDINGS = 1 + WARNING_COUNT + 1 + 1 };

struct report {
    gcnsim_report view;
    gcnsim_finding findings[MAX_FINDINGS];
    const char *approximate[OP_COUNT];
    char *printed;
};

void report_clear(struct report *report);
void report_add_finding(struct report *report, const gcnsim_finding *finding);
void report_warn_of_kernel(struct report *report, const gcnsim_kernel *kernel, const char *check,
                           const char *message);
void report_add_outcome(struct report *report, const struct isa_target *target,
                        const struct outcome *outcome);

#endif
