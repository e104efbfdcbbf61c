#ifndef HOST_BASE_FAILURE_H
#define HOST_BASE_FAILURE_H

#include "host/base/allocate.h"
#include "sim/support/bits.h"
#include "sim/support/error.h"

// Writes the message, and returns GCNSIM_ERROR so that a caller can fail in one line.
// The arguments may include the message that `error` holds, to put context around it.
__attribute__((format(printf, 2, 3))) gcnsim_status refuse(gcnsim_error *error, const char *format, ...);

int exit_code(gcnsim_status status);

// The end of main(): flushes standard output, prints the message of an error, and gives the exit code.
int conclude_program(gcnsim_status status, const gcnsim_error *error);

// Whether a run with this status ran to completion, and so has results.
static inline bool has_ended(gcnsim_status status) {
    return status == GCNSIM_OK || status == GCNSIM_FINDINGS;
}

#endif
