#include "cli/commands.h"

const char program_usage[] = "Usage: gcnsim FILE [options]           short for 'gcnsim run'\n"
                             "       gcnsim COMMAND FILE [options]\n"
                             "       gcnsim [COMMAND] --help\n"
                             "       gcnsim --version | --targets | --manual\n";

const char program_description[] =
    "gcnsim runs AMD GCN kernels and shaders on the CPU, instruction by instruction.\n"
    "FILE is a code object, an offload bundle, a host binary that embeds one, or source (.cl, .hip, .ll, "
    ".s).\n";

struct option_form option_form(const struct command_option *option) {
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
