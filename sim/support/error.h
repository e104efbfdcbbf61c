#ifndef SIM_SUPPORT_ERROR_H
#define SIM_SUPPORT_ERROR_H

#include <gcnsim/status.h>
#include <stdbool.h>

// Writes the message, and returns `status` so that a caller can fail in one line. `error` may be NULL
// in all of these.
__attribute__((format(printf, 3, 4))) gcnsim_status fail(gcnsim_error *error, gcnsim_status status,
                                                         const char *format, ...);

gcnsim_status fail_no_memory(gcnsim_error *error);

// Appends a name to a comma-separated list at the end of the message. If the name does not fit, this appends
// "..." instead and returns false.
bool append_to_list(gcnsim_error *error, const char *name, bool is_first);

// Returns from the caller unless the call succeeds.
#define TRY(call)                           \
    do {                                    \
        gcnsim_status try_status_ = (call); \
        if (try_status_ != GCNSIM_OK)       \
            return try_status_;             \
    } while (0)

#endif
