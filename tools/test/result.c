#include "test/result.h"

#include "common/failure.h"
#include "common/shortage.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct failure *add_failure(struct test_result *result, const struct node *node, const char *format, ...) {
    if (result->status == GCNSIM_OK)
        result->status = GCNSIM_FINDINGS;
    struct failure *failures = reallocarray(result->failures, result->failure_count + 1, sizeof *failures);
    if (!failures) {
        note_shortage();
        return NULL;
    }
    result->failures = failures;
    struct failure *failure = &failures[result->failure_count];
    *failure = (struct failure){.line = node->line};
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&failure->message, format, arguments);
    va_end(arguments);
    if (length < 0) {
        note_shortage();
        return NULL;
    }
    result->failure_count++;
    return failure;
}

gcnsim_status open_text(struct text_stream *text, gcnsim_error *error) {
    *text = (struct text_stream){0};
    text->stream = open_text_stream(&text->bytes, &text->size);
    return text->stream ? GCNSIM_OK : refuse_no_memory(error);
}

void close_text(struct text_stream *text, char **destination) {
    fclose(text->stream);
    size_t length = *destination ? strlen(*destination) : 0;
    char *joined = text->size ? realloc(*destination, length + text->size + 1) : NULL;
    if (joined) {
        memcpy(joined + length, text->bytes, text->size + 1);
        *destination = joined;
    } else if (text->size) {
        note_shortage();
    }
    free(text->bytes);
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
    *result = (struct test_result){0};
}
