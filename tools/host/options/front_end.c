#include "host/options/front_end.h"

#include "host/base/failure.h"
#include "host/base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRONT_END_USAGE "[draw|exec] FILE|TRACE [options]"
#define FRONT_END_DETAILS                                                                                 \
    "FILE is a kernel or a test file, which is run and recorded first. With 'draw' or 'exec' in front,\n" \
    "the words are those of that command. What a large launch has no room for is recorded when you go\n"  \
    "there.\n"

// `advice` is for a user who lacks the program.
static gcnsim_status start_front_end(const struct invocation *invocation, const char *advice,
                                     gcnsim_error *error) {
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "gcnsim-%s", invocation->command->name);
    TRY(find_beside_program(name, path, error));
    // The word before the arguments is the command's name. The program's name takes its place, as argv[0].
    char **words = invocation->words - 1, *command_name = *words;
    *words = name;
    execv(path, words);
    *words = command_name;
    if (errno == ENOENT)
        return refuse(error, "'%s' is missing; %s", path, advice);
    return refuse(error, "cannot run '%s': %s", path, strerror(errno));
}

static gcnsim_status start_debugger(const struct invocation *invocation, gcnsim_error *error) {
    return start_front_end(invocation, "it is built and installed with gcnsim", error);
}

static const struct command_option debugger_options[] = {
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
    .options = debugger_options,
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
    .execute = start_debugger,
};

static gcnsim_status start_viewer(const struct invocation *invocation, gcnsim_error *error) {
    return start_front_end(invocation,
                           "install libsdl2-dev, libsdl2-ttf-dev, libfontconfig-dev and fonts-dejavu-core "
                           "and build again, or "
                           "give the same words to 'gcnsim debug'",
                           error);
}

static const struct command_option viewer_options[] = {
    {"--screenshot", "OUT.png", "write a picture instead of opening a window; needs no display"},
    {"--window", "WIDTHxHEIGHT", "of the window or the picture, in pixels (default for a picture: 1280x720)"},
    {"--scale", "FACTOR", "of the text and all else (default: to suit the display or the size)"},
    {"--select", "VALUE", "start with this selected, such as total, v3[37], lds[0x40] or y[5]"},
    {"--keys", "TEXT", "press these first: \\n is Enter, \\t Tab, \\e Esc, and \\l \\r \\u \\d the arrows"},
    CURSOR_OPTIONS,
    RECORDING_OPTIONS,
    {0},
};

const struct command viewer_command = {
    .name = "view",
    .summary = "step through a run in a window",
    .usage = FRONT_END_USAGE,
    .options = viewer_options,
    .details = FRONT_END_DETAILS
    "\n"
    "In the window, ? lists the keys.\n"
    "\n"
    "Exit status: 0, however the kernel ended; 2 if there was nothing to show or nowhere to show it; 3 if\n"
    "the code is for a target that gcnsim cannot execute.\n"
    "\n"
    "Examples:\n"
    "  gcnsim view saxpy.cl --grid 1024\n"
    "  gcnsim view run.trace --workgroup 3 --step end --select 'v3[37]' --screenshot out.png\n",
    .parses_own_words = true,
    .execute = start_viewer,
};
