#include "host/compile/assemble.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "sim/support/utf8.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

enum { SHOWN_AROUND_CARET = 120 };

// Prints blanks as wide as the escaped text. Tabs are kept, so that the caret lines up at any tab width.
static void print_blanks_for(FILE *stream, const char *text, size_t size) {
    char *safe = NULL;
    size_t safe_size = 0;
    FILE *memory = open_text_stream(&safe, &safe_size);
    print_lines_safely(memory, text, size);
    fclose(memory);
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), previous = uselocale(utf8);
    uint32_t character;
    for (size_t at = 0; at < safe_size;) {
        at += utf8_decode(safe + at, safe_size - at, &character);
        if (character == '\t')
            fputc('\t', stream);
        else
            fprintf(stream, "%*s", abs(wcwidth((wchar_t)character)), ""); // -1 means unprintable
    }
    uselocale(previous);
    if (utf8)
        freelocale(utf8);
    free(safe);
}

void print_diagnostic(FILE *stream, const char *path, const gcnsim_diagnostic *diagnostic) {
    print_safely(stream, "%s:%" PRIu32 ":%" PRIu32 ": %s: %s\n", path, diagnostic->line, diagnostic->column,
                 diagnostic->is_warning ? "warning" : "error", diagnostic->message);
    const char *text = diagnostic->line_text;
    size_t caret = diagnostic->column - 1,
           first = caret > SHOWN_AROUND_CARET ? caret - SHOWN_AROUND_CARET : 0;
    size_t end = caret + SHOWN_AROUND_CARET < diagnostic->line_size ? caret + SHOWN_AROUND_CARET
                                                                    : diagnostic->line_size;
    while (first && first < caret && utf8_is_continuation(text[first]))
        first++;
    while (end < diagnostic->line_size && end > caret && utf8_is_continuation(text[end]))
        end--;
    fputs(first ? "..." : "", stream);
    print_lines_safely(stream, text + first, end - first);
    fprintf(stream, "%s\n%s", end < diagnostic->line_size ? "..." : "", first ? "   " : "");
    print_blanks_for(stream, text + first, caret - first);
    fputs("^\n", stream);
}

struct report {
    const char *path;
    FILE *stream;
    gcnsim_error first_error;
};

static void report_diagnostic(const gcnsim_diagnostic *diagnostic, void *context) {
    struct report *report = context;
    if (!diagnostic->is_warning && !report->first_error.message[0])
        refuse(&report->first_error, "%s:%" PRIu32 ":%" PRIu32 ": %s", report->path, diagnostic->line,
               diagnostic->column, diagnostic->message);
    print_diagnostic(report->stream, report->path, diagnostic);
}

static gcnsim_status store(const uint8_t *bytes, size_t size, struct file *code, gcnsim_error *error) {
    TRY(create_memory_file(code, error));
    gcnsim_status status = write_fully(code->descriptor, bytes, size)
                               ? map_file(code, error)
                               : refuse(error, "cannot hold the assembled code: %s", strerror(errno));
    if (status != GCNSIM_OK)
        close_file(code);
    return status;
}

gcnsim_status assemble_file(const char *path, const struct file *source, const char *target,
                            struct file *code, gcnsim_error *error) {
    char *messages = NULL;
    size_t messages_size = 0, size;
    struct report report = {path, open_text_stream(&messages, &messages_size), {""}};
    char *directory = getcwd(NULL, 0);
    gcnsim_assembly_options options = {target, path, directory, .report = report_diagnostic,
                                       .context = &report};
    uint8_t *bytes;
    gcnsim_status status = gcnsim_assemble(source->bytes, source->size, &options, &bytes, &size, error);
    fclose(report.stream);
    if (messages && status != GCNSIM_UNSUPPORTED)
        fwrite(messages, 1, messages_size, stderr);
    if (status == GCNSIM_OK)
        status = store(bytes, size, code, error);
    else if (status == GCNSIM_ERROR && report.first_error.message[0])
        refuse(error, "it does not assemble: %s", report.first_error.message);
    free(bytes);
    free(directory);
    free(messages);
    return status;
}
