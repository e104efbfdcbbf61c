#include "test/report/report.h"

#include "host/base/interruption.h"
#include "host/base/text.h"
#include "host/report/findings.h"
#include "host/report/view_command.h"

#include <stdlib.h>
#include <string.h>

static const char *const verdict_names[] = {"passed", "failed", "error", "unsupported"};

enum verdict verdict_of(const struct test_result *result) {
    switch (result->status) {
    case GCNSIM_OK: return VERDICT_PASSED;
    case GCNSIM_ERROR: return VERDICT_ERROR;
    case GCNSIM_UNSUPPORTED: return VERDICT_UNSUPPORTED;
    default: return VERDICT_FAILED;
    }
}

struct tally count_verdicts(const struct suite_entry *entries, size_t count) {
    struct tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        tally.counts[verdict_of(&entries[i].run.result)]++;
        tally.seconds += entries[i].run.result.totals.seconds;
    }
    return tally;
}

gcnsim_status suite_status(const struct suite *suite) {
    struct tally tally = count_verdicts(suite->entries.items, suite->entries.count);
    if (was_interrupted())
        return GCNSIM_INTERRUPTED;
    if (tally.counts[VERDICT_ERROR])
        return GCNSIM_ERROR;
    for (size_t i = 0; i < suite->entries.count; i++)
        if (verdict_of(&suite->entries.items[i].run.result) == VERDICT_FAILED)
            return suite->entries.items[i].run.result.status;
    return tally.counts[VERDICT_UNSUPPORTED] ? GCNSIM_UNSUPPORTED : GCNSIM_OK;
}

void print_heading(FILE *stream, const struct suite_entry *entry) {
    static const char *const labels[] = {"ok", "FAIL", "ERROR", "UNSUPPORTED"};
    const struct test_run *run = &entry->run;
    print_safely(stream, "%-5s %s", labels[verdict_of(&run->result)], entry->path);
    if (run->test)
        print_safely(stream, ": %s", run->test->name);
    if (run->result.target[0])
        print_safely(stream, " [%s]", run->result.target);
    fputc('\n', stream);
}

static void print_indented(FILE *stream, int indent, const char *lines) {
    while (lines && *lines) {
        size_t length = strcspn(lines, "\n");
        fprintf(stream, "%*s%.*s\n", indent, "", (int)length, lines);
        lines += length + (lines[length] != '\0');
    }
}

// Such as "gcnsim test FILE --case NAME --target T". The caller frees it.
static char *command_text(const char *command, const struct suite_entry *entry, const char *const *options) {
    const char *name = entry->run.test->name;
    char *text = NULL;
    FILE *stream = open_text_stream(&text, NULL);
    fprintf(stream, "gcnsim %s %s", command, *entry->path == '-' ? "./" : "");
    print_shell_word(stream, entry->path);
    fputs(*name == '-' ? " --case=" : " --case ", stream);
    print_shell_word(stream, name);
    if (entry->run.target) {
        fputs(" --target ", stream);
        print_shell_word(stream, entry->run.result.target);
    }
    if (*entry->run.result.schedule.text)
        fprintf(stream, " --schedule %s", entry->run.result.schedule.text);
    for (; options && *options; options++) {
        fputc(' ', stream);
        print_shell_word(stream, *options);
    }
    fclose(stream);
    return text;
}

// The viewer opens at the first failure that has a step.
static void print_view_of_failure(FILE *stream, const struct suite_entry *entry, const char *const *options) {
    const struct test_result *result = &entry->run.result;
    const struct position *at = &result->failures.items[0].position;
    for (size_t i = 1; i < result->failures.count && !at->step; i++)
        at = &result->failures.items[i].position;
    gcnsim_finding step = {.has_wave = true,
                           .workgroup = {at->workgroup[0], at->workgroup[1], at->workgroup[2]},
                           .wave = at->wave,
                           .lanes = UINT64_C(1) << at->lane % GCNSIM_LANES,
                           .step = at->step};
    struct view_position place = {.finding = at->step ? &step : NULL};
    if (entry->run.launch > 1)
        place.launch = at->step ? at->launch + 1 : entry->run.launch;
    char *command = command_text("view", entry, options);
    print_view_command(stream, command, place);
    free(command);
}

void print_explanation(FILE *stream, const struct suite_entry *entry, const char *const *options) {
    const struct test_result *result = &entry->run.result;
    for (size_t i = 0; i < result->failures.count; i++) {
        const struct failure *failure = &result->failures.items[i];
        print_safely(stream, "  %s:%u: %s\n", entry->path, failure->line, failure->message);
        print_indented(stream, 4, failure->detail);
        print_indented(stream, 4, failure->origin);
    }
    if (result->message)
        print_safely(stream, "  %s\n", result->message);
    print_indented(stream, 2, result->warnings);
    const char *assumption;
    json_t *unused;
    json_object_foreach (result->assumptions, assumption, unused)
        print_safely(stream, "  assuming %s\n", assumption);
    print_approximations(
        stream, "  ",
        &(gcnsim_report){.approximate = (const char *const *)result->totals.approximate.items,
                         .approximate_count = result->totals.approximate.count});
    if (!result->failures.count)
        return;
    print_indented(stream, 2, result->notes);
    char *rerun = command_text("test", entry, options);
    fprintf(stream, "  rerun: %s\n", rerun);
    free(rerun);
    print_view_of_failure(stream, entry, options);
}

void print_test_list(FILE *stream, const struct suite *suite) {
    for (size_t i = 0; i < suite->entries.count; i++) {
        const struct test_run *run = &suite->entries.items[i].run;
        print_safely(stream, "%s: %s", suite->entries.items[i].path, run->test->name);
        if (run->target)
            print_safely(stream, " [%s]", run->target);
        fputc('\n', stream);
    }
}

void add_test_list_to_json(json_t *json, const struct suite *suite) {
    json_t *tests = json_array();
    for (size_t i = 0; i < suite->entries.count; i++) {
        const struct test_run *run = &suite->entries.items[i].run;
        json_array_append_new(tests, json_pack("{s:o, s:I, s:o, s:o}", "file",
                                               json_text(suite->entries.items[i].path), "line",
                                               (json_int_t)run->test->node->line, "name",
                                               json_text(run->test->name), "target", json_text(run->target)));
    }
    json_object_set_new(json, "tests", tests);
}

void print_summary(FILE *stream, const struct suite *suite) {
    struct tally tally = count_verdicts(suite->entries.items, suite->entries.count);
    fprintf(stream, "%zu passed", tally.counts[VERDICT_PASSED]);
    for (enum verdict verdict = VERDICT_FAILED; verdict < VERDICT_COUNT; verdict++)
        if (tally.counts[verdict])
            fprintf(stream, ", %zu %s%s", tally.counts[verdict], verdict_names[verdict],
                    verdict == VERDICT_ERROR ? plural(tally.counts[verdict]) : "");
    print_suppressed_count(stream, "; ", &suite->options.session->checking, "");
    if (suite->unstarted_count)
        fprintf(stream, "; interrupted, so %zu more did not run", suite->unstarted_count);
    if (!suite->entries.count)
        fprintf(stream, "; this shard has none of the %zu test%s", suite->selected_count,
                plural(suite->selected_count));
    fputc('\n', stream);
}

static json_t *failure_as_json(const struct failure *failure) {
    const struct position *at = &failure->position;
    json_t *json =
        json_pack("{s:I, s:o}", "line", (json_int_t)failure->line, "message", json_text(failure->message));
    if (failure->values)
        json_object_set(json, "values", failure->values);
    if (at->step)
        json_object_update_new(json, json_pack("{s:I, s:o, s:I, s:I}", "launch", (json_int_t)at->launch + 1,
                                               "workgroup", json_triple(at->workgroup), "wave",
                                               (json_int_t)at->wave, "step", (json_int_t)at->step));
    return json;
}

static json_t *command_as_json(const struct suite_entry *entry, const char *const *options) {
    char *command = command_text("test", entry, options);
    json_t *json = json_text(command);
    free(command);
    return json;
}

static json_t *set_as_json(json_t *set) {
    json_t *list = json_array(), *unused;
    const char *text;
    json_object_foreach (set, text, unused)
        json_array_append_new(list, json_text(text));
    return list;
}

static json_t *entry_as_json(const struct suite_entry *entry, const char *const *options) {
    const struct test_case *test = entry->run.test;
    const struct test_result *result = &entry->run.result;
    json_t *failures = json_array();
    for (size_t i = 0; i < result->failures.count; i++)
        json_array_append_new(failures, failure_as_json(&result->failures.items[i]));
    json_t *json = json_pack("{s:o, s:o, s:o, s:o, s:s, s:o}", "file", json_text(entry->path), "line",
                             test ? json_integer(test->node->line) : json_null(), "name",
                             json_text(test ? test->name : NULL), "target",
                             json_text(result->target[0] ? result->target : NULL), "result",
                             verdict_names[verdict_of(result)], "failures", failures);
    add_totals_to_json(json, &result->totals);
    json_object_set_new(json, "assumed", set_as_json(result->assumptions));
    json_object_set_new(json, "warnings", set_as_json(result->setup_warnings));
    if (result->message)
        json_object_set_new(json, "message", json_text(result->message));
    if (result->failures.count)
        json_object_set_new(json, "rerun", command_as_json(entry, options));
    return json;
}

void add_suite_to_json(json_t *json, const struct suite *suite, const char *const *options) {
    static const char *const keys[] = {"passed", "failed", "errors", "unsupported"};
    struct tally tally = count_verdicts(suite->entries.items, suite->entries.count);
    for (enum verdict verdict = VERDICT_PASSED; verdict < VERDICT_COUNT; verdict++)
        json_object_set_new(json, keys[verdict], json_integer((json_int_t)tally.counts[verdict]));
    json_t *tests = json_array();
    for (size_t i = 0; i < suite->entries.count; i++)
        json_array_append_new(tests, entry_as_json(&suite->entries.items[i], options));
    json_object_set_new(json, "tests", tests);
}
