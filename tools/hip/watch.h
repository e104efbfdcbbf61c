// Running a kernel under the instruments that `gcnsim exec` was given, and telling what came of it.
#ifndef HIP_WATCH_H
#define HIP_WATCH_H

#include "hip/module.h"

// A kernel that fails has still been launched: its error waits for the next call that synchronises.
hipError_t run_watched(const struct symbol *symbol, const gcnsim_launch_options *options);

// Closes a code object, now or when the instruments have no more use for it.
void retire_code_object(gcnsim_code_object *object);

// Each process writes files of its own: the second adds ".2" to their names. A descriptor, such as the
// debugger gives, is for the first alone. The path may be NULL, and the new one lasts as long as the process.
gcnsim_status number_file(const char **path, unsigned number, gcnsim_error *error);

bool is_writing_files(void);
void finish_watching(void);

#endif
