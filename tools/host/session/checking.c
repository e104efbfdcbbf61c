// A tally has the counts "warnings" and "suppressed", and under "sets": the "entries" of suppressions that
// were in force, the ids of those that were "used", the "drafts" of new ones, and the "approximate" opcodes.
#include "host/session/checking.h"

#include "host/base/failure.h"
#include "host/base/file.h"
#include "host/base/text.h"
#include "host/report/findings.h"

#include <pthread.h>
#include <stdlib.h>

static const char *const count_names[] = {"warnings", "suppressed"};

static json_t *empty_tally(void) {
    return json_pack("{s:i, s:i, s:{s:{}, s:{}, s:{}, s:{}}}", "warnings", 0, "suppressed", 0, "sets",
                     "entries", "used", "drafts", "approximate");
}

static json_t *set_in(const json_t *tally, const char *name) {
    return json_object_get(json_object_get(tally, "sets"), name);
}

static void add_count(json_t *tally, const char *name, json_int_t more) {
    json_t *count = json_object_get(tally, name);
    json_integer_set(count, json_integer_value(count) + more);
}

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void add_entries(json_t *tally, const struct suppressions *suppressions) {
    for (size_t i = 0; i < suppressions->patterns.count; i++) {
        json_t *entry = json_array_get(suppressions->entries, i);
        json_object_set_new(set_in(tally, "entries"), text_in(entry, "id"), json_copy(entry));
    }
}

gcnsim_status apply_checking(const struct checking *checking, gcnsim_simulator *simulator,
                             gcnsim_error *error) {
    if (checking->options->list)
        TRY(gcnsim_set_checks(simulator, checking->options->list, error));
    gcnsim_set_strict(simulator, checking->options->is_strict);
    return gcnsim_set_suppressions(simulator, checking->suppressions.patterns.items,
                                   checking->suppressions.patterns.count, error);
}

static gcnsim_status check_list(const char *list, gcnsim_error *error) {
    gcnsim_simulator *simulator;
    TRY(gcnsim_simulator_create(&simulator, error));
    gcnsim_status status = gcnsim_set_checks(simulator, list, error);
    gcnsim_simulator_destroy(simulator);
    return status;
}

gcnsim_status start_checking(struct checking *checking, const struct check_options *options,
                             gcnsim_error *error) {
    if (options->list)
        TRY(check_list(options->list, error));
    for (size_t i = 0; i < options->suppression_path_count; i++)
        TRY(add_suppression_file(&checking->suppressions, options->suppression_paths[i], error));
    if (options->draft_path)
        TRY(check_suppression_output(options->draft_path, error));
    checking->options = options;
    checking->tally = must_exist(empty_tally());
    add_entries(checking->tally, &checking->suppressions);
    return GCNSIM_OK;
}

static void tally_suppressed(json_t *tally, const struct run_result *run,
                             const struct suppressions *suppressions, const char *draft_path) {
    const gcnsim_report *report = run->report;
    add_count(tally, "suppressed", (json_int_t)report->suppressed_count);
    for (size_t i = 0; i < report->suppressed_count; i++) {
        const json_t *entry = json_array_get(suppressions->entries, report->suppressed[i].suppression);
        json_object_set_new(set_in(tally, "used"), text_in(entry, "id"), json_true());
        if (draft_path && !names_same_file(draft_path, text_in(entry, "file")))
            draft_suppression(set_in(tally, "drafts"), run->object, report->name, &report->suppressed[i],
                              text_in(entry, "reason"));
    }
}

static void tally_findings(json_t *tally, const struct run_result *run, const bool *is_expected,
                           bool wants_drafts) {
    const gcnsim_report *report = run->report;
    for (size_t i = 0; i < report->finding_count; i++) {
        bool is_stop = !has_ended(run->status) && i + 1 == report->finding_count;
        if (is_stop || run->status == GCNSIM_INTERRUPTED || (is_expected && is_expected[i]))
            continue;
        add_count(tally, "warnings", report->findings[i].severity == GCNSIM_SEVERITY_WARNING);
        if (wants_drafts)
            draft_suppression(set_in(tally, "drafts"), run->object, report->name, &report->findings[i], NULL);
    }
}

json_t *tally_of_run(const struct checking *checking, const struct run_result *run, const bool *is_expected) {
    const gcnsim_report *report = run->report;
    if (!report->finding_count && !report->suppressed_count && !report->approximate_count &&
        !run->suppressions)
        return NULL;
    json_t *tally = empty_tally();
    if (run->suppressions)
        add_entries(tally, run->suppressions);
    tally_suppressed(tally, run, run->suppressions ? run->suppressions : &checking->suppressions,
                     checking->options->draft_path);
    tally_findings(tally, run, is_expected, checking->options->draft_path != NULL);
    for (size_t i = 0; i < report->approximate_count; i++)
        json_object_set_new(set_in(tally, "approximate"), report->approximate[i], json_true());
    return tally;
}

json_t *tally_of_finding(const struct checking *checking, const gcnsim_finding_site *site,
                         gcnsim_severity severity, size_t suppression) {
    json_t *tally = empty_tally();
    const json_t *entry = json_array_get(checking->suppressions.entries, suppression);
    const char *draft_path = checking->options->draft_path;
    add_count(tally, "suppressed", entry != NULL);
    add_count(tally, "warnings", !entry && severity == GCNSIM_SEVERITY_WARNING);
    if (entry)
        json_object_set_new(set_in(tally, "used"), text_in(entry, "id"), json_true());
    if (draft_path && !names_same_file(draft_path, text_in(entry, "file")))
        draft_suppression_at(set_in(tally, "drafts"), site, text_in(entry, "reason"));
    return tally;
}

void add_to_tally(struct checking *checking, json_t *tally) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!tally)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < sizeof count_names / sizeof *count_names; i++)
        add_count(checking->tally, count_names[i],
                  json_integer_value(json_object_get(tally, count_names[i])));
    json_object_update_recursive(json_object_get(checking->tally, "sets"), json_object_get(tally, "sets"));
    json_decref(tally);
    pthread_mutex_unlock(&lock);
}

size_t tally_count(const struct checking *checking, const char *what) {
    return (size_t)json_integer_value(json_object_get(checking->tally, what));
}

void print_suppressed_count(FILE *stream, const char *before, const struct checking *checking,
                            const char *after) {
    size_t count = tally_count(checking, "suppressed");
    if (count)
        fprintf(stream, "%s%zu finding%s suppressed%s", before, count, plural(count), after);
}

void print_tallied_approximations(FILE *stream, const struct checking *checking) {
    const char **names = sorted_keys(set_in(checking->tally, "approximate"));
    print_approximations(
        stream, "gcnsim: ",
        &(gcnsim_report){.approximate = names,
                         .approximate_count = json_object_size(set_in(checking->tally, "approximate"))});
    free((void *)names);
}

static json_t *report_unused(const struct checking *checking) {
    json_t *unused = json_array(), *entries = set_in(checking->tally, "entries");
    const char **ids = has_no_checks(checking->options) ? NULL : sorted_keys(entries);
    for (size_t i = 0; ids && ids[i]; i++) {
        const json_t *entry = json_object_get(entries, ids[i]);
        if (json_object_get(set_in(checking->tally, "used"), ids[i]))
            continue;
        json_int_t line = json_integer_value(json_object_get(entry, "line"));
        print_safely(stderr, "%s:%lld: note: this suppression is unused: it matched no finding of this run\n",
                     text_in(entry, "file"), (long long)line);
        json_array_append_new(unused, json_pack("{s:s, s:I}", "file", text_in(entry, "file"), "line", line));
    }
    free((void *)ids);
    return unused;
}

gcnsim_status finish_checking(struct checking *checking, json_t *json, gcnsim_error *error) {
    json_t *summary = json_pack("{s:I, s:o}", "suppressed", (json_int_t)tally_count(checking, "suppressed"),
                                "unused_suppressions", report_unused(checking));
    if (json)
        json_object_update(json, summary);
    json_decref(summary);
    const char *path = checking->options->draft_path;
    return path ? write_suppressions(path, set_in(checking->tally, "drafts"), error) : GCNSIM_OK;
}

void free_checking(struct checking *checking) {
    free_suppressions(&checking->suppressions);
    json_decref(checking->tally);
    *checking = (struct checking){0};
}
