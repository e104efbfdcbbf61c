// gcnsim debug: the program is in tools/debug/terminal.
#include "host/options/front_end.h"

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    return start_front_end(invocation, "it is built and installed with gcnsim", error);
}

static const struct command_option options[] = {
    {"-ex", "COMMAND", "run this command first; repeat it for more"},
    {"-x", "FILE", "run the commands in this file first"},
    {"--batch", NULL, "quit after those, and leave standard input alone"},
    CURSOR_OPTIONS,
    RECORDING_OPTIONS,
    {0},
};

const struct command debug_command = {
    .name = "debug",
    .summary = "step through a run in the terminal, forwards and backwards",
    .usage = FRONT_END_USAGE,
    .options = options,
    .details = FRONT_END_DETAILS
    "\n"
    "Commands are spelt as in gdb, and 'help' lists them. They can come from a pipe too.\n"
    "\n"
    "Exit status: 0, however the kernel ended; 2 if there was nothing to debug, or if a command from a\n"
    "file or a pipe failed; 3 if the code is for a target that gcnsim cannot execute.\n"
    "\n"
    "Examples:\n"
    "  gcnsim debug saxpy.cl --grid 1024\n"
    "  gcnsim debug add.test.yaml --case 'adds in each lane' --target gfx900\n"
    "  gcnsim debug run.trace --workgroup 3 --step end -ex 'why v3[37]' --batch\n",
    .parses_own_words = true,
    .execute = execute,
};
