// The options that name a file to write. A slip of the hand must cost the user no input, and no other output.
#ifndef HOST_OPTIONS_OUTPUT_OPTIONS_H
#define HOST_OPTIONS_OUTPUT_OPTIONS_H

#include "host/options/command.h"

// NULL if the option writes none.
const char *output_path(const struct given_option *option);

// Looks only at names: whether a file can be written is for its writer to find out.
gcnsim_status check_output_options(const struct invocation *invocation, gcnsim_error *error);

#endif
