#include "sim/report/causes.h"

#include "sim/exec/worker.h"
#include "sim/report/source_names.h"

#include <stdio.h>

// A record, with the keys that decide which finding it is merged into.
struct place {
    const struct finding_record *record;
    uint64_t own_pc;
    size_t suppression;
    const char *file; // with `line`, the cause under CAUSE_IS_SOURCE_LINE; otherwise empty
    uint32_t line;
    const struct finding_record *leader; // the first occurrence of its cause
};

static struct place place_of_record(const struct dispatch *dispatch, const struct policy *policy,
                                    const struct finding_record *record) {
    uint64_t own_pc = own_address(dispatch->object, record->pc, record->callers->pcs, record->callers->count);
    gcnsim_location location = gcnsim_locate(dispatch->object, own_pc);
    bool is_line = record->has_wave && record->cause == CAUSE_IS_SOURCE_LINE && location.file;
    return (struct place){.record = record,
                          .own_pc = own_pc,
                          .suppression = find_suppression(policy, dispatch, &record->rule, &location),
                          .file = is_line ? location.file : "",
                          .line = is_line ? location.line : 0};
}

static int compare_instructions(const void *left, const void *right) {
    const struct finding_record *a = ((const struct place *)left)->record,
                                *b = ((const struct place *)right)->record;
    int order = compare_numbers(a->pc, b->pc);
    order = order ? order : a->has_wave - b->has_wave;
    order = order ? order : strcmp(a->rule.check, b->rule.check);
    return order ? order : (int)b->rule.severity - (int)a->rule.severity;
}

// A warning adds nothing where its check has an error at the same instruction. Returns how many places are
// left.
static size_t drop_outranked_warnings(struct place *places, size_t count) {
    qsort(places, count, sizeof *places, compare_instructions);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const struct finding_record *record = places[i].record, *last = kept ? places[kept - 1].record : NULL;
        if (!last || !last->has_wave || last->pc != record->pc ||
            last->rule.severity == record->rule.severity || strcmp(last->rule.check, record->rule.check) != 0)
            places[kept++] = places[i];
    }
    return kept;
}

static int compare_kinds(const struct place *a, const struct place *b) {
    int order = compare_numbers(a->suppression, b->suppression);
    return order ? order : compare_rules(&a->record->rule, &b->record->rule);
}

static int compare_causes(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    int order = compare_kinds(a, b);
    order = order ? order : a->record->has_wave - b->record->has_wave;
    order = order ? order : compare_numbers(a->record->cause, b->record->cause);
    order = order ? order : compare_numbers(a->line, b->line);
    order = order ? order : strcmp(a->file, b->file);
    if (order || a->record->cause != CAUSE_IS_SOURCE_LINE || a->line)
        return order;
    return a->record->has_wave ? compare_numbers(a->record->pc, b->record->pc)
                               : strcmp(a->record->message, b->record->message);
}

// Orders occurrences by workgroup and step, so that the order does not depend on threads.
static int compare_occurrences(const struct finding_record *a, const struct finding_record *b) {
    int order = a->has_wave - b->has_wave;
    order = order ? order : compare_numbers(a->group, b->group);
    order = order ? order : compare_numbers(a->step, b->step);
    order = order ? order : compare_numbers(a->pc, b->pc);
    return order ? order : strcmp(a->message, b->message);
}

static void choose_leaders(struct place *places, size_t count) {
    qsort(places, count, sizeof *places, compare_causes);
    for (size_t first = 0, end; first < count; first = end) {
        const struct finding_record *leader = places[first].record;
        for (end = first + 1; end < count && !compare_causes(&places[first], &places[end]); end++)
            if (compare_occurrences(places[end].record, leader) < 0)
                leader = places[end].record;
        for (size_t i = first; i < end; i++)
            places[i].leader = leader;
    }
}

static int compare_leaders(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    int order = compare_kinds(a, b);
    return order ? order : compare_occurrences(a->leader, b->leader);
}

// The finding's addresses go to `addresses`, which has room for one for each place.
static gcnsim_finding finding_of(const struct dispatch *dispatch, const struct place *places, size_t count,
                                 uint64_t *addresses) {
    const struct finding_record *leader = places->leader;
    gcnsim_finding finding = {.check = leader->rule.check,
                              .rule = leader->rule.name,
                              .severity = leader->rule.severity,
                              .pc = leader->pc,
                              .has_wave = leader->has_wave,
                              .workgroup = {leader->workgroup[0], leader->workgroup[1], leader->workgroup[2]},
                              .wave = leader->wave,
                              .lanes = leader->lanes,
                              .step = leader->step,
                              .places = addresses,
                              .suppression = places->suppression,
                              .buffer = leader->buffer,
                              .caller_count = leader->callers->count};
    memcpy(finding.callers, leader->callers->pcs, finding.caller_count * sizeof *finding.callers);
    finding.own_pc = own_address(dispatch->object, finding.pc, finding.callers, finding.caller_count);
    name_variable(dispatch, leader, finding.variable);
    snprintf(finding.message, sizeof finding.message, "%s", leader->message);
    if (finding.has_wave)
        quote_instruction(dispatch, &finding);
    for (size_t i = 0; i < count; i++) {
        finding.count += places[i].record->count;
        addresses[i] = places[i].own_pc;
    }
    qsort(addresses, count, sizeof *addresses, compare_by_address);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || addresses[i] != addresses[i - 1])
            addresses[finding.place_count++] = addresses[i];
    return finding;
}

static bool add_findings(const struct dispatch *dispatch, struct place *places, size_t count,
                         struct merged_findings *merged) {
    qsort(places, count, sizeof *places, compare_leaders);
    for (size_t first = 0, end, in_rule = 0; first < count; first = end) {
        in_rule = first && !compare_kinds(&places[first - 1], &places[first]) ? in_rule + 1 : 1;
        bool takes_the_rest = in_rule == MAX_FINDINGS_PER_RULE;
        for (end = first + 1; end < count && !compare_kinds(&places[first], &places[end]); end++)
            if (!takes_the_rest && places[end].leader != places[first].leader)
                break;
        gcnsim_finding finding = finding_of(dispatch, &places[first], end - first, &merged->places[first]);
        if (!(finding.suppression == NOT_SUPPRESSED ? LIST_ADD(merged->findings, finding)
                                                    : LIST_ADD(merged->suppressed, finding)))
            return false;
    }
    return true;
}

static int compare_findings(const void *left, const void *right) {
    const gcnsim_finding *a = left, *b = right;
    int order = a->has_wave - b->has_wave;
    order = order ? order : compare_numbers(a->own_pc, b->own_pc);
    order = order ? order : compare_numbers(a->pc, b->pc);
    order = order ? order : strcmp(a->check, b->check);
    return order ? order : strcmp(a->message, b->message);
}

bool merge_by_cause(const struct dispatch *dispatch, const struct policy *policy,
                    struct merged_findings *merged) {
    const struct finding_list *list = dispatch->findings;
    if (!list->records.count)
        return !list->is_out_of_memory;
    struct place *places = calloc(list->records.count, sizeof *places);
    merged->places = calloc(list->records.count, sizeof *merged->places);
    bool is_complete = places && merged->places && !list->is_out_of_memory;
    if (is_complete) {
        struct place *next = places;
        for (const struct finding_record *record = list->newest; record; record = record->next)
            *next++ = place_of_record(dispatch, policy, record);
        size_t count = drop_outranked_warnings(places, list->records.count);
        choose_leaders(places, count);
        is_complete = add_findings(dispatch, places, count, merged);
    }
    free(places);
    LIST_SORT(merged->findings, compare_findings);
    LIST_SORT(merged->suppressed, compare_findings);
    return is_complete;
}

void merged_findings_release(struct merged_findings *merged) {
    free(merged->findings.items);
    free(merged->suppressed.items);
    free(merged->places);
    *merged = (struct merged_findings){0};
}
