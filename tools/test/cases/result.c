#include "test/cases/result.h"

#include "host/base/allocate.h"
#include "host/base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct failure *add_failure(struct test_result *result, const struct node *node, const char *format, ...) {
    if (result->status == GCNSIM_OK)
        result->status = GCNSIM_FINDINGS;
    va_list arguments;
    va_start(arguments, format);
    LIST_PUSH(result->failures,
              ((struct failure){.line = node->line, .message = vformat_text(format, arguments)}));
    va_end(arguments);
    return &result->failures.items[result->failures.count - 1];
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

void free_test_result(struct test_result *result) {
    for (size_t i = 0; i < result->failures.count; i++) {
        free(result->failures.items[i].message);
        free(result->failures.items[i].detail);
        free(result->failures.items[i].site_name);
        free(result->failures.items[i].origin);
        json_decref(result->failures.items[i].values);
        json_decref(result->failures.items[i].wrong_values);
    }
    free(result->failures.items);
    free(result->message);
    free(result->warnings);
    free(result->notes);
    json_decref(result->assumptions);
    json_decref(result->setup_warnings);
    free_totals(&result->totals);
    *result = (struct test_result){0};
}
