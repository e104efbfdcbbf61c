// gcnsim asm --bytes: the bytes of each line.
#include "cli/listing/line_filter.h"
#include "cli/options/options.h"
#include "host/base/failure.h"
#include "host/base/text.h"
#include "host/compile/assemble.h"
#include "host/compile/flags.h"

#include <stdlib.h>

enum { MAX_LINE_SIZE = 1 << 16 };

// One input line of the filter.
struct line {
    char text[MAX_LINE_SIZE];
    size_t size; // may be more than the text holds
    uint64_t number;
    struct input_options options;
    gcnsim_error first_error;
};

// Warnings go to standard error, so that each line still has one answer.
static void note_diagnostic(const gcnsim_diagnostic *diagnostic, void *context) {
    struct line *line = context;
    gcnsim_diagnostic numbered = *diagnostic;
    numbered.line = (uint32_t)line->number;
    if (diagnostic->is_warning)
        print_diagnostic(stderr, &numbered);
    else if (!line->first_error.message[0])
        refuse(&line->first_error, "%s", diagnostic->message);
}

static void answer_line(struct line *line) {
    gcnsim_assembly_options options = {
        .file_name = "<stdin>", .code_only = true, .report = note_diagnostic, .context = line};
    gcnsim_error error;
    uint8_t *bytes = NULL;
    size_t size = 0;
    line->number++;
    line->first_error.message[0] = '\0';
    if (line->size > sizeof line->text)
        refuse(&error, "the line is longer than %d bytes", MAX_LINE_SIZE);
    else if (assemble_text(line->text, line->size, options, &line->options, &bytes, &size, &error) ==
                 GCNSIM_OK &&
             !size)
        refuse(&error, "the line has no instruction");
    if (!size)
        print_safely(stdout, "error: %s\n",
                     (line->first_error.message[0] ? &line->first_error : &error)->message);
    for (size_t i = 0; i < size; i++)
        printf("0x%02x%c", bytes[i], i + 1 < size ? ',' : '\n');
    free(bytes);
    line->size = 0;
}

static void add_character(void *context, const char *target, int character) {
    (void)target; // the line's options hold it
    struct line *line = context;
    if (character == '\n' || (character == EOF && line->size))
        answer_line(line);
    else if (character != EOF && line->size++ < sizeof line->text)
        line->text[line->size - 1] = (char)character;
}

gcnsim_status run_asm_filter(const struct invocation *invocation, gcnsim_error *error) {
    struct line line = {.options = read_input_options(invocation)};
    struct defined_symbols symbols = {0};
    gcnsim_status status = read_defined_symbols(&line.options, &symbols, error); // a bad -D ends the command
    if (status == GCNSIM_OK)
        status = run_line_filter(invocation, add_character, &line, error);
    free_defined_symbols(&symbols);
    free_input_options(&line.options);
    return status;
}
