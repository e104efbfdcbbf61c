// The options that name a file to write. A typing mistake must not overwrite an input or another output.
#ifndef HOST_OPTIONS_OUTPUT_OPTIONS_H
#define HOST_OPTIONS_OUTPUT_OPTIONS_H

#include "host/options/command.h"

// The path that the option writes, or NULL.
const char *output_path(const struct given_option *option);

// Refuses paths that clash. Whether a file can be written is checked by the code that writes it.
gcnsim_status check_output_options(const struct invocation *invocation, gcnsim_error *error);

#endif
