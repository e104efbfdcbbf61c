// Errors and warnings are kept until the end, because text that turns out to need LLVM's assembler must get
// none.
#include "sim/assembler/source.h"
#include "sim/support/error.h"
#include "sim/support/utf8.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_NOTES = 6 };

static unsigned count_of(const struct assembler *assembler) {
    return assembler->reported.errors + assembler->reported.warnings;
}

static void report(struct assembler *assembler, const char *at, bool is_warning, const char *format,
                   va_list arguments) {
    unsigned *count = is_warning ? &assembler->reported.warnings : &assembler->reported.errors;
    if (assembler->stop || *count >= (is_warning ? MAX_WARNINGS : assembler->error_limit))
        return;
    struct diagnostic *diagnostic = &assembler->diagnostics[count_of(assembler)];
    diagnostic->at = at;
    diagnostic->is_warning = is_warning;
    vsnprintf(diagnostic->message, sizeof diagnostic->message, format, arguments);
    // Each pass of a loop makes the same mistake.
    for (const struct diagnostic *earlier = assembler->diagnostics; earlier < diagnostic; earlier++)
        if (earlier->at == at && earlier->is_warning == is_warning &&
            !strcmp(earlier->message, diagnostic->message))
            return;
    if (!is_warning && !*count)
        assembler->first_error_statement = assembler->statement_count;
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
    if (!assembler->stop)
        assembler->need = assembler->version == 2 ? GCNSIM_NEEDS_OLD_LLVM : GCNSIM_NEEDS_LLVM;
    return stop_at(assembler, at, GCNSIM_UNSUPPORTED, message);
}

void take_back_diagnostics(struct assembler *assembler, struct diagnostic_counts kept) {
    if (!assembler->stop)
        assembler->reported = kept;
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

// What one line of the main text leads to keeps the order in which it was reported.
static int compare_places(const void *a, const void *b) {
    const struct diagnostic *first = a, *second = b;
    return first->root != second->root ? (first->root > second->root ? 1 : -1)
                                       : compare_numbers(first->number, second->number);
}

static void sort_diagnostics(struct assembler *assembler) {
    for (unsigned i = 0; i < count_of(assembler); i++) {
        struct diagnostic *diagnostic = &assembler->diagnostics[i];
        const struct source *source = source_holding(assembler, diagnostic->at);
        if (!source) // the place is a name that the assembler made
            diagnostic->at = assembler->text;
        diagnostic->number = i;
        for (diagnostic->root = diagnostic->at; source && source->parent; source = source->parent)
            diagnostic->root = source->entered_at;
    }
    qsort(assembler->diagnostics, count_of(assembler), sizeof *assembler->diagnostics, compare_places);
}

static gcnsim_diagnostic locate(const struct source *source, const char *at, const char *message) {
    gcnsim_diagnostic shown = {.line = source->start.line,
                               .message = message,
                               .line_text = source->text,
                               .file_name = source->start.file->name.start};
    const char *end;
    for (; (end = strchrnul(shown.line_text, '\n')) < at && *end; shown.line_text = end + 1)
        shown.line++;
    shown.line_size = (size_t)(end - shown.line_text) - (end > shown.line_text && end[-1] == '\r');
    size_t offset = (size_t)(at - shown.line_text);
    shown.column = 1 + (uint32_t)(offset < shown.line_size ? offset : shown.line_size);
    return shown;
}

struct notes {
    gcnsim_diagnostic shown[MAX_NOTES];
    char messages[MAX_NOTES][120];
};

// Of a long chain, the innermost steps and the outermost are kept.
static const gcnsim_diagnostic *describe_origin(const struct assembler *assembler,
                                                const struct source *source, struct notes *notes) {
    const struct source *steps[MAX_NOTES];
    size_t count = 0;
    for (; source->parent; source = source->parent)
        if (source->kind != SOURCE_LOOP)
            steps[count < MAX_NOTES ? count++ : MAX_NOTES - 1] = source;
    for (size_t i = 0; i < count; i++) {
        if (steps[i]->kind == SOURCE_MACRO)
            snprintf(notes->messages[i], sizeof notes->messages[i], "in the macro '%.*s', which is used here",
                     QUOTE(steps[i]->macro_name));
        else
            snprintf(notes->messages[i], sizeof notes->messages[i], "in the file that is included here");
        const char *at = steps[i]->entered_at;
        notes->shown[i] = locate(source_holding(assembler, at), at, notes->messages[i]);
        notes->shown[i].origin = i + 1 < count ? &notes->shown[i + 1] : NULL;
    }
    return count ? notes->shown : NULL;
}

gcnsim_status deliver_diagnostics(struct assembler *assembler, const char *advice, gcnsim_error *error) {
    if (assembler->stop && !count_of(assembler))
        return fail_no_memory(error);
    sort_diagnostics(assembler);
    gcnsim_status status = GCNSIM_OK;
    for (unsigned i = 0; i < count_of(assembler); i++) {
        struct diagnostic *diagnostic = &assembler->diagnostics[i];
        bool is_first_error = !diagnostic->is_warning && status == GCNSIM_OK;
        size_t length = strlen(diagnostic->message);
        if (is_first_error)
            snprintf(diagnostic->message + length, sizeof diagnostic->message - length, "%s", advice);
        const struct source *source = source_holding(assembler, diagnostic->at);
        struct notes notes;
        gcnsim_diagnostic shown = locate(source, diagnostic->at, diagnostic->message);
        shown.is_warning = diagnostic->is_warning;
        shown.origin = describe_origin(assembler, source, &notes);
        shown.need = assembler->need;
        shown.processor = assembler->set.target->name;
        if (assembler->options->report)
            assembler->options->report(&shown, assembler->options->context);
        bool is_included = source->start.file->number != 1;
        if (is_first_error)
            status = fail(error, assembler->stop ? assembler->stop : GCNSIM_ERROR,
                          "%s%sline %u, column %u: %s", is_included ? shown.file_name : "",
                          is_included ? ", " : "", shown.line, shown.column, shown.message);
    }
    return status;
}
