// The process of the program that gcnsim exec runs.
#ifndef CLI_RUN_PROGRAM_H
#define CLI_RUN_PROGRAM_H

#include "host/session/shared_results.h"

#include <gcnsim/status.h>

// Runs it against the stand-ins for libamdhip64 and the GPU's kernel driver, and passes signals on. `outcome`
// is as waitpid gives it.
gcnsim_status run_simulated_program(char **words, struct shared_results *shared, int *outcome,
                                    gcnsim_error *error);

// Exits with the program's status, or dies by its signal.
_Noreturn void end_as_program_did(int outcome);

#endif
