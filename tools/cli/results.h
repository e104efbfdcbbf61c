// What the runs of kernels and of shaders tell in the same way.
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include "host/arguments/argument.h"

#include <jansson.h>
#include <stdio.h>

// The bytes of a buffer or an image that the last launch wrote. Empty for any other argument.
gcnsim_range written_part(const gcnsim_simulator *simulator, const struct argument *argument);
void print_part(FILE *stream, const struct argument *argument, gcnsim_range range);

// For an error that a finding has told already: it stays out of standard error, but not out of `json`, which
// may be NULL.
void leave_message_to_finding(json_t *json, gcnsim_error *error);

#endif
