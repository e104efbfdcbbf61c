// Results as JUnit XML: a suite for each file, and a test for each case and target.
#include "host/base/text.h"
#include "host/base/xml.h"
#include "test/report/report.h"

#include <stdlib.h>

// The value is followed by any target, in brackets.
static void print_attribute(FILE *stream, const char *name, const char *value, const char *target) {
    char *text = *target ? format_text("%s [%s]", value, target) : copy_text(value);
    print_xml_attribute(stream, name, text);
    free(text);
}

// What cannot be run is an error and not a skip, since the exit status does not let it pass either.
static void print_counts(FILE *stream, const struct suite_entry *entries, size_t count) {
    struct tally tally = count_verdicts(entries, count);
    fprintf(stream, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n", count,
            tally.counts[VERDICT_FAILED], tally.counts[VERDICT_ERROR] + tally.counts[VERDICT_UNSUPPORTED],
            tally.seconds);
}

static void print_body(FILE *stream, const struct suite_entry *entry, const char *const *options) {
    const struct test_result *result = &entry->run.result;
    enum verdict verdict = verdict_of(result);
    const char *element = verdict == VERDICT_PASSED   ? "system-out"
                          : verdict == VERDICT_FAILED ? "failure"
                                                      : "error";
    fprintf(stream, "      <%s", element);
    if (verdict != VERDICT_PASSED) {
        const char *message = result->message          ? result->message
                              : result->failures.count ? result->failures.items->message
                                                       : "";
        print_attribute(stream, "message", message, "");
        fprintf(stream, " type=\"%s\"", gcnsim_status_name(result->status));
    }
    char *explanation = NULL;
    FILE *text = open_text_stream(&explanation, NULL);
    print_explanation(text, entry, options);
    fclose(text);
    fputc('>', stream);
    print_xml_text(stream, explanation);
    fprintf(stream, "</%s>\n", element);
    free(explanation);
}

static void print_test(FILE *stream, const struct suite_entry *entry, const char *const *options) {
    const struct test_run *run = &entry->run;
    fputs("    <testcase", stream);
    print_attribute(stream, "classname", entry->path, "");
    print_attribute(stream, "name", run->test ? run->test->name : entry->path, run->result.target);
    print_attribute(stream, "file", entry->path, "");
    if (run->test)
        fprintf(stream, " line=\"%u\"", run->test->node->line);
    bool has_body = run->result.status != GCNSIM_OK || run->result.warnings || run->result.assumptions ||
                    run->result.totals.approximate.count;
    fprintf(stream, " time=\"%.3f\"%s>\n", run->result.totals.seconds, has_body ? "" : "/");
    if (has_body) {
        print_body(stream, entry, options);
        fputs("    </testcase>\n", stream);
    }
}

void print_junit(FILE *stream, const struct suite *suite, const char *const *options) {
    const struct suite_entry *entries = suite->entries.items;
    // Tests that never started are errors here, or an interrupted run could look like one that passed.
    size_t count = suite->entries.count + suite->unstarted_count;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gcnsim\"", stream);
    print_counts(stream, entries, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].path == entries[first].path)
            end++;
        fputs("  <testsuite", stream);
        print_attribute(stream, "name", entries[first].path, "");
        print_counts(stream, entries + first, end - first);
        for (size_t i = first; i < end; i++)
            print_test(stream, &entries[i], options);
        fputs("  </testsuite>\n", stream);
    }
    fputs("</testsuites>\n", stream);
}
