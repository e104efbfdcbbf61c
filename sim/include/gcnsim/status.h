// How a call ended. The library never prints and never exits.
#ifndef GCNSIM_STATUS_H
#define GCNSIM_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gcnsim_status {
    GCNSIM_OK,
    GCNSIM_FAULT,       // the kernel used a wild address or an illegal instruction
    GCNSIM_TRAP,        // the kernel ran s_trap
    GCNSIM_LIMIT,       // a wave reached the step limit
    GCNSIM_ERROR,       // bad input from the caller, or no memory
    GCNSIM_UNSUPPORTED, // valid code that gcnsim cannot execute
    GCNSIM_FINDINGS,    // the kernel ended, but a check found an error
    GCNSIM_INTERRUPTED, // gcnsim_interrupt stopped the run
} gcnsim_status;

// Receives the cause whenever a call does not return GCNSIM_OK. It may quote names from a file as they are.
// A caller that wants no message passes NULL.
typedef struct gcnsim_error {
    char message[512];
} gcnsim_error;

// "ok", "fault", "trap", "limit", "error", "unsupported", "findings" or "interrupted".
const char *gcnsim_status_name(gcnsim_status status);

const char *gcnsim_version(void);

#ifdef __cplusplus
}
#endif

#endif
