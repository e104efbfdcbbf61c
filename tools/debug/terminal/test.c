// Shows how a test case failed, and goes to its wrong values.
#include "debug/terminal/terminal.h"
#include "host/data/values.h"

#include <string.h>

static void print_failure(const struct verdict *verdict, size_t index) {
    const struct test_failure *failure = &verdict->failures.items[index];
    print_safely(stdout, "failure %zu: %s:%u: %s\n", index + 1, verdict->file, failure->line,
                 failure->message);
    for (const char *line = failure->detail; *line;) {
        size_t length = strcspn(line, "\n");
        print_safely(stdout, "  %.*s\n", (int)length, line);
        line += length + (line[length] != '\0');
    }
}

void show_verdict(struct terminal *terminal) {
    const struct verdict *verdict = debugger_verdict(terminal->debugger);
    if (!has_failed(verdict))
        return;
    if (!verdict->failures.count) {
        print_safely(stdout, "The test FAILED: %s\n", verdict->message);
        return;
    }
    const struct test_failure *first = verdict->failures.items;
    print_safely(stdout, "The test FAILED: %s", first->message);
    if (first->value_count)
        print_safely(stdout, "; %s: expected %s, actual %s", verdict->values.items->at,
                     verdict->values.items->expected, verdict->values.items->actual);
    puts("\n'info test' says more, and 'failure' goes there.");
}

gcnsim_status info_test(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct verdict *verdict = debugger_verdict(terminal->debugger);
    (void)request, (void)error;
    if (!verdict->is_known) {
        puts("The trace has no verdict of a test for this launch.");
        return GCNSIM_OK;
    }
    print_safely(stdout, "%s: %s: %s%s%s\n", verdict->file, terminal->cursor->run->title,
                 verdict_text(verdict), *verdict->message ? ": " : "", verdict->message);
    for (size_t i = 0; i < verdict->failures.count; i++)
        print_failure(verdict, i);
    return GCNSIM_OK;
}

gcnsim_status failure_command(struct terminal *terminal, struct request request, gcnsim_error *error) {
    const struct verdict *verdict = debugger_verdict(terminal->debugger);
    uint64_t number = 1, recordings = terminal->session->recording_count;
    if (*request.text)
        TRY(parse_count(request.text, 1, UINT64_MAX, &number, error));
    if (number > verdict->failures.count)
        return refuse(error, "there is no failure %" PRIu64 "; 'info test' lists them", number);
    print_failure(verdict, number - 1);
    fflush(stdout);
    struct subject subject;
    gcnsim_status status = go_to_failure(terminal->session, number - 1, 0, &subject, error);
    notice_recordings(terminal, recordings);
    TRY(status);
    show_position(terminal);
    char name[LOCATION_TEXT_SIZE];
    if (subject.is_set) {
        name_location(terminal->cursor->run, &subject.location, name);
        print_safely(stdout, "'why %s' follows the value back.\n", name);
    }
    return GCNSIM_OK;
}
