// The storage behind a gcnsim_report.
#ifndef SIM_LAUNCH_REPORT_H
#define SIM_LAUNCH_REPORT_H

#include "sim/exec/dispatch.h"

// Warnings of the whole kernel and of its waves, and the finding that stopped it.
enum { MAX_KERNEL_WARNINGS = 4, MAX_FINDINGS = MAX_KERNEL_WARNINGS + WARNING_COUNT + 1 };

struct report {
    gcnsim_report view;
    gcnsim_finding findings[MAX_FINDINGS];
    const char *approximate[OP_COUNT];
    char *printed;
};

void report_clear(struct report *report);
void report_add_finding(struct report *report, const gcnsim_finding *finding);
__attribute__((format(printf, 4, 5))) void report_warn_of_kernel(struct report *report,
                                                                 const gcnsim_kernel *kernel,
                                                                 const char *check, const char *format, ...);
void report_add_outcome(struct report *report, const struct isa_target *target,
                        const struct outcome *outcome);

#endif
