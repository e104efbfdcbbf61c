// The text of --help and the manual page, both made from the descriptions of the commands.
#include "cli/commands.h"

static const char program_usage[] = "Usage: gcnsim FILE [options]           short for 'gcnsim run'\n"
                                    "       gcnsim COMMAND FILE [options]\n"
                                    "       gcnsim [COMMAND] --help\n"
                                    "       gcnsim --version | --targets | --manual\n";

static const char program_description[] =
    "gcnsim runs AMD GCN kernels and shaders on the CPU, instruction by instruction.\n"
    "FILE is a code object, an offload bundle, a host binary that embeds one, SPIR-V, or source\n"
    "(.cl, .hip, .ll, .s, .comp, .vert, .frag).\n";

// An option as help shows it, such as "--grid X[,Y[,Z]]".
struct option_form {
    char text[64];
};

static struct option_form option_form(const struct command_option *option) {
    const char *value = option->value_name ? option->value_name : "";
    struct option_form form;
    snprintf(form.text, sizeof form.text, "%s%s%s", option->name,
             takes_only_attached_value(option) ? "" : " ", value);
    return form;
}

static void print_options_and_details(FILE *stream, const struct command *command) {
    for (const struct command_option *option = command->options; option->name; option++)
        fprintf(stream, "  %-22s %s\n", option_form(option).text, option->help);
    if (command->details)
        fprintf(stream, "\n%s", command->details);
}

void print_command_help(FILE *stream, const struct command *command) {
    fprintf(stream, "gcnsim %s: %s\n\nUsage: gcnsim %s %s\n\nOptions:\n", command->name, command->summary,
            command->name, command->usage);
    print_options_and_details(stream, command);
}

void print_program_help(FILE *stream, const struct command *const *commands) {
    fprintf(stream, "%s\n%s\nCommands:\n", program_description, program_usage);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream, "\nOptions of %s:\n", run_command.name);
    print_options_and_details(stream, &run_command);
}

// Escapes the text for roff, the format of manual pages.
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
