// Errors and warnings are kept until the end, because text that turns out to need LLVM's assembler must get
// none.
#include "sim/assembler/assembler.h"
#include "sim/support/error.h"
#include "sim/support/utf8.h"

#include <stdarg.h>
#include <stdio.h>

static unsigned count_of(const struct assembler *assembler) {
    return assembler->reported.errors + assembler->reported.warnings;
}

static void report(struct assembler *assembler, const char *at, bool is_warning, const char *format,
                   va_list arguments) {
    unsigned *count = is_warning ? &assembler->reported.warnings : &assembler->reported.errors;
    if (assembler->stop || *count == (is_warning ? MAX_WARNINGS : MAX_ERRORS))
        return;
    struct diagnostic *diagnostic = &assembler->diagnostics[count_of(assembler)];
    diagnostic->at = at;
    diagnostic->is_warning = is_warning;
    vsnprintf(diagnostic->message, sizeof diagnostic->message, format, arguments);
    ++*count;
}

bool error_at(struct assembler *assembler, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(assembler, at, false, format, arguments);
    va_end(arguments);
    return false;
}

void warn_at(struct assembler *assembler, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(assembler, at, true, format, arguments);
    va_end(arguments);
}

bool stop_at(struct assembler *assembler, const char *at, gcnsim_status status, const char *message) {
    if (assembler->stop)
        return false;
    assembler->reported = (struct diagnostic_counts){0};
    error_at(assembler, at, "%s", message);
    assembler->stop = status;
    return false;
}

bool needs_llvm(struct assembler *assembler, const char *at, const char *subject, ...) {
    char what[200], message[sizeof what + 40];
    va_list arguments;
    va_start(arguments, subject);
    vsnprintf(what, sizeof what, subject, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "%s needs clang's assembler", what);
    return stop_at(assembler, at, GCNSIM_UNSUPPORTED, message);
}

bool out_of_memory(struct assembler *assembler) {
    return stop_at(assembler, assembler->cursor, GCNSIM_ERROR, "out of memory");
}

bool expected(struct assembler *assembler, const char *what) {
    const char *at = here(assembler);
    if (at_line_end(assembler))
        return error_at(assembler, at, "expected %s before the end of the line", what);
    struct word found = {at, 1};
    while (is_word_character(*at) ? is_word_character(at[found.length])
                                  : utf8_is_continuation(at[found.length]))
        found.length++;
    return error_at(assembler, at, "expected %s, not '%.*s'", what, QUOTE(found));
}

bool unknown_word(struct assembler *assembler, struct word word, const char *kind, const char *suggestion) {
    if (suggestion)
        return error_at(assembler, word.start, "unknown %s '%.*s'; did you mean '%s'?", kind, QUOTE(word),
                        suggestion);
    return error_at(assembler, word.start, "unknown %s '%.*s'", kind, QUOTE(word));
}

static int compare_places(const void *a, const void *b) {
    const struct diagnostic *first = a, *second = b;
    return first->at != second->at ? (first->at > second->at ? 1 : -1)
                                   : strcmp(first->message, second->message);
}

gcnsim_status deliver_diagnostics(struct assembler *assembler, gcnsim_error *error) {
    qsort(assembler->diagnostics, count_of(assembler), sizeof *assembler->diagnostics, compare_places);
    gcnsim_diagnostic shown = {.line = assembler->options->lines_before + 1, .line_text = assembler->text};
    gcnsim_status status = GCNSIM_OK;
    for (unsigned i = 0; i < count_of(assembler); i++) {
        const struct diagnostic *diagnostic = &assembler->diagnostics[i];
        const char *end;
        for (; (end = strchrnul(shown.line_text, '\n')) < diagnostic->at; shown.line_text = end + 1)
            shown.line++;
        shown.is_warning = diagnostic->is_warning;
        shown.message = diagnostic->message;
        shown.line_size = (size_t)(end - shown.line_text) - (end > shown.line_text && end[-1] == '\r');
        size_t offset = (size_t)(diagnostic->at - shown.line_text);
        shown.column = 1 + (uint32_t)(offset < shown.line_size ? offset : shown.line_size);
        if (assembler->options->report)
            assembler->options->report(&shown, assembler->options->context);
        if (!shown.is_warning && status == GCNSIM_OK)
            status = fail(error, assembler->stop ? assembler->stop : GCNSIM_ERROR, "line %u, column %u: %s",
                          shown.line, shown.column, shown.message);
    }
    return status;
}
