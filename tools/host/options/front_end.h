// `gcnsim debug` and `gcnsim view` are programs of their own, so that no other command loads their libraries.
// Each command is defined once, and linked into gcnsim for its help and into its program for its options.
#ifndef HOST_OPTIONS_FRONT_END_H
#define HOST_OPTIONS_FRONT_END_H

#include "host/base/installation.h"
#include "host/options/run_options.h"

// clang-format off
#define CURSOR_OPTIONS \
    {"--launch", "N", "start in this launch, counting from 1"}, \
    {"--workgroup", "X[,Y[,Z]]", "start in this workgroup"}, \
    {"--wave", "N", "start in this wave of the workgroup, counting from 0"}, \
    {"--step", "N|end", "start just before this step of the wave, counting from 1"}, \
    {"--lane", "N", "start in this lane"}, \
    {"--pixel", "X,Y", "start in the lane that shaded this pixel, at its export"}

// These are passed on to the gcnsim command that records the trace.
#define RECORDING_OPTIONS \
    {"--case", "NAME", "the case of a test file"}, LAUNCH_OPTIONS, SESSION_OPTIONS, INPUT_OPTIONS, \
    {"--json", NULL, "print the run's JSON object on standard output, and all else on standard error"}
// clang-format on

// Each command's `execute` replaces this process by gcnsim-COMMAND, and returns only if it cannot.
extern const struct command debug_command, viewer_command;

#endif
