// The manual page, in roff, from the tables behind --help.
#include "cli/commands.h"

static void put_text(FILE *stream, const char *text) {
    for (bool starts_line = true; *text; starts_line = *text++ == '\n') {
        if (starts_line && (*text == '.' || *text == '\''))
            fputs("\\&", stream);
        switch (*text) {
        case '\\': fputs("\\e", stream); break;
        case '-': fputs("\\-", stream); break;
        case '\'': fputs("\\(aq", stream); break;
        default: fputc(*text, stream); break;
        }
    }
}

static void put_between(FILE *stream, const char *before, const char *text, const char *after) {
    fputs(before, stream);
    put_text(stream, text);
    fputs(after, stream);
}

static void describe_command(FILE *stream, const struct command *command) {
    fprintf(stream, ".SH GCNSIM %s\n\\fBgcnsim %s\\fR ", command->name, command->name);
    put_between(stream, "", command->usage, "\n");
    put_between(stream, ".br\n\\(em ", command->summary, "\n");
    for (const struct command_option *option = command->options; option->name; option++) {
        put_between(stream, ".TP\n\\fB", option_form(option).text, "\\fR\n");
        put_between(stream, "", option->help, "\n");
    }
    if (command->details)
        put_between(stream, ".PP\n.nf\n", command->details, ".fi\n");
}

void print_manual(FILE *stream, const struct command *const *commands) {
    fprintf(stream, ".TH GCNSIM 1 \"\" \"gcnsim %s\"\n.nh\n.ad l\n", gcnsim_version());
    fputs(".SH NAME\ngcnsim \\- run, test and debug AMD GCN code on the CPU\n", stream);
    put_between(stream, ".SH SYNOPSIS\n.nf\n", program_usage, ".fi\n");
    put_between(stream, ".SH DESCRIPTION\n", program_description, "");
    for (const struct command *const *command = commands; *command; command++)
        describe_command(stream, *command);
    fputs(
        ".SH SEE ALSO\nThe full manual and the example kernels are installed in \\fIshare/doc/gcnsim\\fR.\n",
        stream);
}
