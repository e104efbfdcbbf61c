// Finding and running clang, and finding the device libraries that OpenCL C and HIP need.
#ifndef HOST_COMPILE_TOOLCHAIN_H
#define HOST_COMPILE_TOOLCHAIN_H

#include "host/base/allocate.h"
#include "host/base/file.h"

#include <limits.h>

struct clang {
    char program[PATH_MAX];
    int version; // the major one
};

// `chosen` is a name or a path, or NULL for the newest clang or clang-N on PATH.
gcnsim_status find_clang(const char *chosen, struct clang *clang, gcnsim_error *error);

// Adds the flags that link the device libraries for a processor such as gfx900. After a failure it has added
// none.
gcnsim_status add_device_libraries(struct words *words, const struct clang *clang, const char *processor,
                                   bool for_hip, bool for_version_4, gcnsim_error *error);

struct program_result {
    bool succeeded;
    struct file output, messages; // mapped
};

#define NO_PROGRAM_RESULT ((struct program_result){.output = CLOSED_FILE, .messages = CLOSED_FILE})

// Fails only if the program could not be run. `input` may be NULL. The result must be freed in any case.
gcnsim_status run_program(const struct words *words, const struct file *input, struct program_result *result,
                          gcnsim_error *error);
void free_program_result(struct program_result *result);

#endif
