// The --save options of a run.
#ifndef CLI_RUN_SAVES_H
#define CLI_RUN_SAVES_H

#include "host/arguments/argument_list.h"
#include "host/base/output.h"
#include "host/options/command.h"

struct save {
    const struct argument *argument;
    char npy_header[NPY_MAX_WRITTEN_HEADER];
    char *image_bytes, *text; // made after the run
};

struct saves {
    struct output *outputs;
    struct save *items; // one for each output
    size_t count;
    bool use_standard_output;
};

// Checks every --save before the run. `saves` must be freed even if this fails.
gcnsim_status prepare_saves(const struct invocation *invocation, const struct argument_list *arguments,
                            struct saves *saves, gcnsim_error *error);
// Call it after the run.
gcnsim_status write_saves(struct saves *saves, gcnsim_error *error);
void free_saves(struct saves *saves);

#endif
