// `gcnsim debug` and `gcnsim view` are programs of their own, so that no other command loads their libraries.
// Each command is defined once, and linked into gcnsim for its help and into its program for its options.
#ifndef HOST_OPTIONS_FRONT_END_H
#define HOST_OPTIONS_FRONT_END_H

#include "host/options/instrument_options.h"
#include "host/options/launch_options.h"

#include <limits.h>

// clang-format off
#define CURSOR_OPTIONS \
    {"--launch", "N", "start in this launch, counting from 1"}, \
    {"--workgroup", "X[,Y[,Z]]", "start in this workgroup"}, \
    {"--wave", "N", "start in this wave of the workgroup, counting from 0"}, \
    {"--step", "N|end", "start just before this step of the wave, counting from 1"}, \
    {"--lane", "N", "start in this lane"}

// What is passed on to the command that records.
#define RECORDING_OPTIONS \
    {"--case", "NAME", "the case of a test file"}, LAUNCH_OPTIONS, INSTRUMENT_OPTIONS, INPUT_OPTIONS, \
    {"--json", NULL, "print the run's JSON object on standard output, and all else on standard error"}
// clang-format on

#define FRONT_END_USAGE "[draw|exec] FILE|TRACE [options]"
#define FRONT_END_DETAILS                                                                                 \
    "FILE is a kernel or a test file, which is run and recorded first. With 'draw' or 'exec' in front,\n" \
    "the words are those of that command. What a large launch has no room for is recorded when you go\n"  \
    "there.\n"

// A path as seen from this program's own folder.
gcnsim_status find_beside_program(const char *name, char path[PATH_MAX], gcnsim_error *error);

// Becomes gcnsim-COMMAND, and returns only if it cannot. `advice` is for a user who lacks that program.
gcnsim_status start_front_end(const struct invocation *invocation, const char *advice, gcnsim_error *error);

#endif
