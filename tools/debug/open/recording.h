// Has gcnsim record a command, and opens the trace.
#ifndef DEBUG_OPEN_RECORDING_H
#define DEBUG_OPEN_RECORDING_H

#include "debug/open/session.h"

// As the user's own --trace options say, and with the command's output shown.
gcnsim_status record_first(const struct opening *opening, gcnsim_trace **trace, gcnsim_error *error);

// In silence, and only the spot's launch and workgroup, as far as it names them, from `first_step` on.
gcnsim_status record_again(const struct opening *opening, const struct spot *spot, uint64_t first_step,
                           gcnsim_trace **trace, gcnsim_error *error);

#endif
