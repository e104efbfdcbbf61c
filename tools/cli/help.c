#include "cli/command.h"

#include <string.h>

static void print_option(FILE *stream, const struct command_option *option) {
    const char *value = option->value_name ? option->value_name : "";
    bool is_compiler_flag = option->name[1] != '-';
    const char *joint = !is_compiler_flag ? " " : strlen(option->name) > 2 ? "=" : "";
    if (!is_compiler_flag && value[0] == '[' && value[1] == '=')
        joint = "";
    char form[64];
    snprintf(form, sizeof form, "%s%s%s", option->name, joint, value);
    fprintf(stream, "  %-22s %s\n", form, option->help);
}

static void print_options_and_details(FILE *stream, const struct command *command) {
    for (const struct command_option *option = command->options; option->name; option++)
        print_option(stream, option);
    if (command->details)
        fprintf(stream, "\n%s", command->details);
}

void print_command_help(FILE *stream, const struct command *command) {
    fprintf(stream, "gcnsim %s: %s\n\nUsage: gcnsim %s %s\n\nOptions:\n", command->name, command->summary,
            command->name, command->usage);
    print_options_and_details(stream, command);
}

void print_program_help(FILE *stream, const struct command *const *commands) {
    fputs("gcnsim runs AMD GCN kernels on the CPU, instruction by instruction.\n\n"
          "Usage: gcnsim FILE [options]           short for 'gcnsim run'\n"
          "       gcnsim COMMAND FILE [options]\n"
          "       gcnsim [COMMAND] --help\n"
          "       gcnsim --version\n\n"
          "FILE is a code object, an offload bundle, a host binary that embeds one, or source (.cl, .ll, "
          ".s).\n\n"
          "Commands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fprintf(stream, "\nOptions of %s:\n", run_command.name);
    print_options_and_details(stream, &run_command);
}
