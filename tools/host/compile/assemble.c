#include "host/compile/assemble.h"

#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/compile/flags.h"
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

static void print_message(FILE *stream, const char *kind, const gcnsim_diagnostic *diagnostic) {
    print_safely(stream, "%s:%" PRIu32 ":%" PRIu32 ": %s: %s\n", diagnostic->file_name, diagnostic->line,
                 diagnostic->column, kind, diagnostic->message);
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

void print_diagnostic(FILE *stream, const gcnsim_diagnostic *diagnostic) {
    print_message(stream, diagnostic->is_warning ? "warning" : "error", diagnostic);
    for (const gcnsim_diagnostic *note = diagnostic->origin; note; note = note->origin)
        print_message(stream, "note", note);
}

struct assembly {
    gcnsim_assembly_options options; // as the caller gave them
    const struct input_options *input;
    char *included_path;
    struct file included;
};

static void forward_diagnostic(const gcnsim_diagnostic *diagnostic, void *context) {
    const struct assembly *assembly = context;
    assembly->options.report(diagnostic, assembly->options.context);
}

// Keeps the path if the folder has the file. `length` may count a slash at the folder's end.
static bool find_in(struct assembly *assembly, const char *folder, size_t length, const char *name) {
    free(assembly->included_path);
    assembly->included_path =
        format_text("%.*s%s%s", (int)length, folder, length && folder[length - 1] != '/' ? "/" : "", name);
    return access(assembly->included_path, F_OK) == 0;
}

static bool find_beside(struct assembly *assembly, const char *path, const char *name) {
    return find_in(assembly, path, (size_t)(file_name(path) - path), name);
}

// The order is clang's, so that both assemblers read the same file. clang does not try the last place.
static bool find_included(struct assembly *assembly, const char *name, const char *includer) {
    if (find_in(assembly, "", 0, name))
        return true;
    if (*name == '/')
        return false;
    if (find_beside(assembly, assembly->options.file_name, name))
        return true;
    for (size_t i = 0; i < assembly->input->compiler_flag_count; i++) {
        const char *flag = assembly->input->compiler_flags[i];
        if (starts_with(flag, "-I") && find_in(assembly, flag + 2, strlen(flag + 2), name))
            return true;
    }
    return find_beside(assembly, includer, name);
}

static gcnsim_status read_included(const char *name, const char *includer, gcnsim_included_file *file,
                                   void *context, gcnsim_error *error) {
    struct assembly *assembly = context;
    close_file(&assembly->included);
    if (!find_included(assembly, name, includer))
        return refuse(error, "cannot find '%s'; name its folder with -I", name);
    TRY(open_file(assembly->included_path, &assembly->included, error));
    TRY(map_file(&assembly->included, error));
    *file =
        (gcnsim_included_file){assembly->included_path, assembly->included.bytes, assembly->included.size};
    return GCNSIM_OK;
}

gcnsim_status assemble_text(const char *text, size_t text_size, gcnsim_assembly_options options,
                            const struct input_options *input, uint8_t **bytes, size_t *size,
                            gcnsim_error *error) {
    struct assembly assembly = {options, input, NULL, CLOSED_FILE};
    struct defined_symbols symbols = {0};
    *bytes = NULL;
    *size = 0;
    gcnsim_status status =
        is_preprocessed(options.file_name) ? GCNSIM_OK : read_defined_symbols(input, &symbols, error);
    char *directory = getcwd(NULL, 0);
    options.target = input->target;
    options.directory = directory;
    options.report = forward_diagnostic;
    options.include = read_included;
    options.context = &assembly;
    options.symbols = symbols.items;
    options.symbol_count = symbols.count;
    if (status == GCNSIM_OK)
        status = gcnsim_assemble(text, text_size, &options, bytes, size, error);
    free(directory);
    free_defined_symbols(&symbols);
    free(assembly.included_path);
    close_file(&assembly.included);
    return status;
}

struct report {
    struct clang_need *need;
    gcnsim_error first_error;
    FILE *stream;
};

static void report_diagnostic(const gcnsim_diagnostic *diagnostic, void *context) {
    struct report *report = context;
    *report->need = (struct clang_need){diagnostic->need, diagnostic->processor};
    if (!diagnostic->is_warning && !report->first_error.message[0])
        refuse(&report->first_error, "%s:%" PRIu32 ":%" PRIu32 ": %s", diagnostic->file_name,
               diagnostic->line, diagnostic->column, diagnostic->message);
    print_diagnostic(report->stream, diagnostic);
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

gcnsim_status assemble_file(const char *path, const struct file *source, const struct input_options *input,
                            struct file *code, struct clang_need *need, gcnsim_error *error) {
    char *messages = NULL;
    size_t messages_size = 0, size;
    struct report report = {need, {""}, open_text_stream(&messages, &messages_size)};
    gcnsim_assembly_options options = {.file_name = path, .report = report_diagnostic, .context = &report};
    uint8_t *bytes;
    gcnsim_status status = assemble_text(source->bytes, source->size, options, input, &bytes, &size, error);
    fclose(report.stream);
    if (messages && status != GCNSIM_UNSUPPORTED)
        fwrite(messages, 1, messages_size, stderr);
    if (status == GCNSIM_OK)
        status = store(bytes, size, code, error);
    else if (status == GCNSIM_ERROR && report.first_error.message[0])
        refuse(error, "it does not assemble: %s", report.first_error.message);
    free(bytes);
    free(messages);
    return status;
}
