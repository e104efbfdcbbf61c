// Turns the options that several commands share into the typed settings of tools/host.
#ifndef CLI_OPTIONS_OPTIONS_H
#define CLI_OPTIONS_OPTIONS_H

#include "host/compile/input.h"
#include "host/options/run_options.h"
#include "host/session/session.h"

// Reads INPUT_OPTIONS. The caller frees the result.
struct input_options read_input_options(const struct invocation *invocation);
void free_input_options(struct input_options *options);

// Opens the invocation's file as INPUT_OPTIONS direct.
gcnsim_status open_invocation_file(const struct invocation *invocation, gcnsim_code_object **object,
                                   gcnsim_error *error);

// Reads LAUNCH_OPTIONS, except --kernel, --arg and --save. Without a size, `dimensions` is left at 0.
gcnsim_status read_launch_options(const struct invocation *invocation, gcnsim_launch_options *options,
                                  gcnsim_error *error);

// Reads SESSION_OPTIONS into a result that starts as zeros.
gcnsim_status read_session_options(const struct invocation *invocation, struct session_options *options,
                                   gcnsim_error *error);

// The name of the first --trace-* option that was given, or NULL.
const char *trace_limiting_option(const struct invocation *invocation);

#endif
