#include "test/result.h"

#include "host/base/allocate.h"
#include "host/base/failure.h"
#include "host/base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct failure *add_failure(struct test_result *result, const struct node *node, const char *format, ...) {
    if (result->status == GCNSIM_OK)
        result->status = GCNSIM_FINDINGS;
    struct failure *failures =
        must_exist(reallocarray(result->failures, result->failure_count + 1, sizeof *failures));
    result->failures = failures;
    struct failure *failure = &failures[result->failure_count];
    *failure = (struct failure){.line = node->line};
    va_list arguments;
    va_start(arguments, format);
    failure->message = vformat_text(format, arguments);
    va_end(arguments);
    result->failure_count++;
    return failure;
}

// False if the set had it already.
static bool add_to_set(json_t **set, const char *text) {
    if (json_object_get(*set, text))
        return false;
    if (!*set)
        *set = json_object();
    json_object_set_new_nocheck(*set, text, json_null());
    return true;
}

void add_assumption(struct test_result *result, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_to_set(&result->assumptions, text);
}

void add_warning(struct test_result *result, const char *line) {
    if (!add_to_set(&result->setup_warnings, line))
        return;
    FILE *text = open_text_stream(&result->warnings, NULL);
    print_safely(text, "%s\n", line);
    fclose(text);
}

void add_approximations(struct test_result *result, const gcnsim_report *report) {
    struct words *known = &result->approximate;
    for (size_t i = 0; i < report->approximate_count; i++) {
        size_t at = 0;
        while (at < known->count && strcmp(known->items[at], report->approximate[i]) != 0)
            at++;
        if (at == known->count)
            add_word(known, "%s", report->approximate[i]);
    }
}

void print_assumptions_of(FILE *stream, const char *prefix, const struct test_result *result) {
    const char *assumption;
    json_t *unused;
    json_object_foreach (result->assumptions, assumption, unused)
        print_safely(stream, "%sassuming %s\n", prefix, assumption);
}

void free_test_result(struct test_result *result) {
    for (size_t i = 0; i < result->failure_count; i++) {
        free(result->failures[i].message);
        free(result->failures[i].detail);
        free(result->failures[i].site_name);
        free(result->failures[i].origin);
        json_decref(result->failures[i].values);
    }
    free(result->failures);
    free(result->message);
    free(result->warnings);
    free(result->notes);
    json_decref(result->findings);
    json_decref(result->assumptions);
    json_decref(result->setup_warnings);
    free_words(&result->approximate);
    *result = (struct test_result){0};
}
