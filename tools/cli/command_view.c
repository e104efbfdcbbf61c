// gcnsim view: the program is built only where SDL2 is installed.
#include "cli/front_end.h"

static gcnsim_status execute(const struct invocation *invocation, gcnsim_error *error) {
    return start_front_end(invocation,
                           "install libsdl2-dev, libsdl2-ttf-dev and libfontconfig-dev and build again, or "
                           "give the same words to 'gcnsim debug'",
                           error);
}

static const struct command_option options[] = {CURSOR_OPTIONS, RECORDING_OPTIONS, {0}};

const struct command viewer_command = {
    .name = "view",
    .summary = "step through a run in a window",
    .usage = FRONT_END_USAGE,
    .options = options,
    .details = FRONT_END_DETAILS,
    .parses_own_words = true,
    .execute = execute,
};
