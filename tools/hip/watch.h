// The process's session, which runs kernels with the checks, trace and profile that `gcnsim exec` asks for.
#ifndef HIP_WATCH_H
#define HIP_WATCH_H

#include "hip/module.h"

// A kernel that fails has still been launched: its error waits for the next call that synchronises.
hipError_t run_watched(const struct symbol *symbol, const gcnsim_launch_options *options);

// Closes a code object, now or at exit if a trace or a profile still needs it.
void retire_code_object(gcnsim_code_object *object);

// Each process writes files of its own: the second adds ".2" to their names. A descriptor, such as the
// debugger gives, is for the first alone. The path may be NULL, and the new one lasts as long as the process.
const char *numbered_path(const char *path, unsigned number);

bool is_writing_files(void);
void finish_watching(void);

#endif
