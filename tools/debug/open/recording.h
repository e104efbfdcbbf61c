// Runs gcnsim with --trace in a child process, and opens the resulting trace. The caller closes it.
#ifndef DEBUG_OPEN_RECORDING_H
#define DEBUG_OPEN_RECORDING_H

#include "debug/open/session.h"

// Records with the user's --trace options, and shows the command's output.
gcnsim_status record_first(const struct debug_session *session, gcnsim_trace **trace, gcnsim_error *error);

// Records from `first_step` on, and only the launch and the workgroup of `where` if it names them. The
// command's output is discarded.
gcnsim_status record_again(const struct debug_session *session, const struct user_position *where,
                           uint64_t first_step, gcnsim_trace **trace, gcnsim_error *error);

#endif
