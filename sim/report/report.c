#include "sim/report/report.h"

#include "sim/report/source_names.h"
#include "sim/support/error.h"

#include <stdlib.h>
#include <string.h>

void report_init(struct report *report) {
    pthread_mutex_init(&report->found.lock, NULL);
    report_restart(report);
}

void report_release(struct report *report) {
    report_clear(report);
    pthread_mutex_destroy(&report->found.lock);
}

void report_restart(struct report *report) {
    merged_findings_release(&report->merged);
    report->view = (gcnsim_report)EMPTY_REPORT;
    report->view.approximate = report->approximate;
}

void report_clear(struct report *report) {
    free(report->printed);
    free(report->printed_errors);
    report->printed = report->printed_errors = NULL;
    report->constructed = NULL;
    finding_list_clear(&report->found);
    report_restart(report);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void add_approximations(struct report *report, const struct isa_target *target,
                               const struct outcome *outcome) {
    size_t *count = &report->view.approximate_count;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        if (outcome->approximate[opcode])
            report->approximate[(*count)++] = isa_mnemonic(target, opcode);
    qsort((void *)report->approximate, *count, sizeof *report->approximate, compare_names);
}

static bool add_stop(struct report *report, const struct dispatch *dispatch, gcnsim_finding stop) {
    report->stop_place = stop.own_pc =
        own_address(dispatch->object, stop.pc, stop.callers, stop.caller_count);
    stop.places = &report->stop_place;
    stop.place_count = 1;
    stop.count = 1;
    return LIST_ADD(report->merged.findings, stop);
}

static const gcnsim_finding *first_error(const gcnsim_report *view) {
    for (size_t i = 0; i < view->finding_count; i++)
        if (view->findings[i].severity == GCNSIM_SEVERITY_ERROR)
            return &view->findings[i];
    return NULL;
}

gcnsim_status report_add_outcome(struct report *report, const struct dispatch *dispatch,
                                 const struct policy *policy, const struct outcome *outcome) {
    gcnsim_report *view = &report->view;
    view->name = dispatch->name;
    view->wave_instructions = outcome->wave_instructions;
    view->waited_ticks = outcome->waited_ticks;
    add_approximations(report, dispatch->target, outcome);
    bool is_stopped = outcome->status != GCNSIM_OK && outcome->status != GCNSIM_ERROR;
    if (!merge_by_cause(dispatch, policy, &report->merged) ||
        (is_stopped && !add_stop(report, dispatch, outcome->stop.finding)))
        return GCNSIM_ERROR;
    view->findings = report->merged.findings.items;
    view->finding_count = report->merged.findings.count;
    view->suppressed = report->merged.suppressed.items;
    view->suppressed_count = report->merged.suppressed.count;
    bool fails = policy->is_strict ? view->finding_count > 0 : first_error(view) != NULL;
    return !outcome->status && fails ? GCNSIM_FINDINGS : outcome->status;
}

gcnsim_status report_explain(const struct report *report, gcnsim_status status, gcnsim_error *error) {
    if (status == GCNSIM_OK)
        return status;
    if (status == GCNSIM_ERROR)
        return fail_no_memory(error);
    const gcnsim_report *view = &report->view;
    const gcnsim_finding *cause = &view->findings[view->finding_count - 1];
    if (status == GCNSIM_FINDINGS)
        cause = first_error(view) ? first_error(view) : view->findings;
    return fail(error, status, "%s", cause->message);
}
