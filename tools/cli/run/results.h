// The output that kernels and shaders have in common.
#ifndef CLI_RUN_RESULTS_H
#define CLI_RUN_RESULTS_H

#include "host/arguments/argument.h"
#include "host/options/command.h"
#include "host/session/totals.h"

#include <jansson.h>
#include <stdio.h>

// The bytes of a buffer or an image that the last launch wrote. Empty for any other argument.
gcnsim_range written_part(const gcnsim_simulator *simulator, const struct argument *argument);
void print_part(FILE *stream, const struct argument *argument, gcnsim_range range);

// Prints each finding with the command that views it. `path` stands in for a missing source position, and
// `launch` is as in `struct view_position`.
void print_findings(const struct invocation *invocation, const struct run_result *result, const char *path,
                    uint64_t launch);

// Keeps main from repeating an error that a finding has already reported. `json`, unless NULL, still gets it.
void leave_message_to_finding(json_t *json, gcnsim_error *error);

#endif
