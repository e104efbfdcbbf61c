#include "sim/launch/report.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void report_clear(struct report *report) {
    free(report->printed);
    report->printed = NULL;
    report->view =
        (gcnsim_report){.findings = report->findings, .approximate = report->approximate, .printed = ""};
}

void report_add_finding(struct report *report, const gcnsim_finding *finding) {
    assert(report->view.finding_count < MAX_FINDINGS);
    report->findings[report->view.finding_count++] = *finding;
}

void report_warn_of_kernel(struct report *report, const gcnsim_kernel *kernel, const char *check,
                           const char *format, ...) {
    gcnsim_finding finding = {
        .check = check, .severity = GCNSIM_SEVERITY_WARNING, .pc = gcnsim_kernel_describe(kernel)->entry};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.message, sizeof finding.message, format, arguments);
    va_end(arguments);
    report_add_finding(report, &finding);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void report_add_outcome(struct report *report, const struct isa_target *target,
                        const struct outcome *outcome) {
    gcnsim_report *view = &report->view;
    view->wave_instructions = outcome->wave_instructions;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        if (outcome->approximate[opcode])
            report->approximate[view->approximate_count++] = isa_mnemonic(target, opcode);
    qsort((void *)report->approximate, view->approximate_count, sizeof *report->approximate, compare_names);
    for (enum warning warning = 0; warning < WARNING_COUNT; warning++)
        if (outcome->warnings[warning].finding.check)
            report_add_finding(report, &outcome->warnings[warning].finding);
    if (outcome->status != GCNSIM_OK && outcome->status != GCNSIM_ERROR)
        report_add_finding(report, &outcome->stop.finding);
}
