#include "sim/launch/report.h"

#include "sim/error.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void report_init(struct report *report) {
    pthread_mutex_init(&report->found.lock, NULL);
    report_restart(report);
}

void report_release(struct report *report) {
    free(report->printed);
    free(report->printed_errors);
    pthread_mutex_destroy(&report->found.lock);
}

void report_restart(struct report *report) {
    report->view = (gcnsim_report)EMPTY_REPORT;
    report->view.findings = report->findings;
    report->view.approximate = report->approximate;
}

void report_clear(struct report *report) {
    free(report->printed);
    free(report->printed_errors);
    report->printed = report->printed_errors = NULL;
    struct finding_list *found = &report->found;
    found->count = found->warning_count = found->left_out = 0;
    found->has_errors = false;
    report_restart(report);
}

static gcnsim_finding *add_finding(struct report *report, const gcnsim_finding *finding) {
    assert(report->view.finding_count < MAX_FINDINGS);
    gcnsim_finding *added = &report->findings[report->view.finding_count++];
    *added = *finding;
    added->count = max_u64(finding->count, 1);
    return added;
}

// Findings of the whole run come first, and the rest in the order of the code, whatever the threads did.
static int compare_findings(const void *left, const void *right) {
    const gcnsim_finding *a = left, *b = right;
    if (a->has_wave != b->has_wave)
        return a->has_wave ? 1 : -1;
    if (a->pc != b->pc)
        return a->pc < b->pc ? -1 : 1;
    int by_check = strcmp(a->check, b->check);
    return by_check ? by_check : strcmp(a->message, b->message);
}

static void add_listed_findings(struct report *report) {
    const struct finding_list *found = &report->found;
    for (size_t i = 0; i < found->count; i++)
        add_finding(report, &found->items[i].finding);
    qsort(report->findings, found->count, sizeof *report->findings, compare_findings);
    if (!found->left_out)
        return;
    gcnsim_finding *note = add_finding(report, &(gcnsim_finding){.check = "limit",
                                                                 .severity = GCNSIM_SEVERITY_WARNING,
                                                                 .pc = report->findings[0].pc});
    snprintf(note->message, sizeof note->message,
             "%" PRIu64 " more findings were left out: a run lists %d, of which %d may be warnings",
             found->left_out, MAX_LISTED_FINDINGS, MAX_LISTED_WARNINGS);
}

// A check that is on reports as an error what a plain run warns of.
static bool is_listed_as_error(const struct finding_list *found, const gcnsim_finding *warning) {
    for (size_t i = 0; i < found->count; i++) {
        const gcnsim_finding *listed = &found->items[i].finding;
        if (listed->severity == GCNSIM_SEVERITY_ERROR && listed->has_wave && listed->pc == warning->pc &&
            !strcmp(listed->check, warning->check))
            return true;
    }
    return false;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

gcnsim_status report_add_outcome(struct report *report, const struct isa_target *target,
                                 const struct outcome *outcome) {
    gcnsim_report *view = &report->view;
    view->wave_instructions = outcome->wave_instructions;
    for (enum isa_opcode opcode = 0; opcode < OP_COUNT; opcode++)
        if (outcome->approximate[opcode])
            report->approximate[view->approximate_count++] = isa_mnemonic(target, opcode);
    qsort((void *)report->approximate, view->approximate_count, sizeof *report->approximate, compare_names);
    add_listed_findings(report);
    for (enum warning warning = 0; warning < WARNING_COUNT; warning++)
        if (outcome->warnings[warning].finding.check &&
            !is_listed_as_error(&report->found, &outcome->warnings[warning].finding))
            add_finding(report, &outcome->warnings[warning].finding);
    if (outcome->status != GCNSIM_OK && outcome->status != GCNSIM_ERROR)
        add_finding(report, &outcome->stop.finding);
    return !outcome->status && report->found.has_errors ? GCNSIM_FINDINGS : outcome->status;
}

gcnsim_status report_explain(const struct report *report, gcnsim_status status, gcnsim_error *error) {
    if (status == GCNSIM_OK)
        return status;
    if (status == GCNSIM_ERROR)
        return fail_no_memory(error);
    const gcnsim_finding *cause = &report->findings[report->view.finding_count - 1];
    if (status == GCNSIM_FINDINGS)
        for (cause = report->findings; cause->severity != GCNSIM_SEVERITY_ERROR;)
            cause++;
    return fail(error, status, "%s", cause->message);
}
