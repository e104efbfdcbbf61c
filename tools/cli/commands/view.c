// gcnsim view: the program is built only where SDL2 is installed.
#include "host/options/front_end.h"

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    return start_front_end(invocation,
                           "install libsdl2-dev, libsdl2-ttf-dev, libfontconfig-dev and fonts-dejavu-core "
                           "and build again, or "
                           "give the same words to 'gcnsim debug'",
                           error);
}

static const struct command_option options[] = {
    {"--screenshot", "OUT.png", "write a picture instead of opening a window; needs no display"},
    {"--window", "WIDTHxHEIGHT", "of the window or the picture, in pixels (default for a picture: 1280x720)"},
    {"--scale", "FACTOR", "of the text and all else (default: to suit the display or the size)"},
    {"--select", "VALUE", "start with this selected, such as v3[37], lds[0x40] or y[5]"},
    {"--keys", "TEXT", "press these first: \\n is Enter, \\t Tab, \\e Esc, and \\l \\r \\u \\d the arrows"},
    CURSOR_OPTIONS,
    RECORDING_OPTIONS,
    {0},
};

const struct command viewer_command = {
    .name = "view",
    .summary = "step through a run in a window",
    .usage = FRONT_END_USAGE,
    .options = options,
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
    .execute = execute,
};
