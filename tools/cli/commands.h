// The commands of the gcnsim program, and their help.
// To add one, define it in commands/NAME.c, declare it here, and list it in main.c and CMakeLists.txt.
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "host/options/front_end.h"

#include <stdio.h>

extern const struct command asm_command, diff_command, disasm_command, draw_command, exec_command,
    info_command, run_command, test_command, trace_command;

// `commands` ends with NULL.
void print_manual(FILE *stream, const struct command *const *commands);
void print_program_help(FILE *stream, const struct command *const *commands);
void print_command_help(FILE *stream, const struct command *command);

#endif
