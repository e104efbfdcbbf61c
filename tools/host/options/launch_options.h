// The options of every command that launches a kernel.
#ifndef HOST_OPTIONS_LAUNCH_OPTIONS_H
#define HOST_OPTIONS_LAUNCH_OPTIONS_H

#include "host/options/command.h"

#include <gcnsim/launch.h>

#define TEXT_OF(number) #number
#define NUMBER_TEXT(macro) TEXT_OF(macro)

// clang-format off
#define LAUNCH_OPTIONS \
    {"--kernel", "NAME", "mangled or plain; needless when the file has one kernel"}, \
    {"--grid", "X[,Y[,Z]]", "size in work-items (default: one workgroup)"}, \
    {"--groups", "X[,Y[,Z]]", "size in workgroups instead"}, \
    {"--block", "X[,Y[,Z]]", "workgroup size (default: the required size, else one that divides the grid)"}, \
    {"--offset", "X[,Y[,Z]]", "OpenCL's global offset"}, \
    {"--arg", "[NAME=]SPEC", "the next argument, or the named one"}, \
    {"--save", "ARG=FILE", "write a buffer, by name or index from 0, afterwards: .npy, or else raw"}, \
    {"--cooperative", NULL, "keep all workgroups resident, and prepare a grid-wide sync"}, \
    {"--lds", "BYTES", "dynamic LDS"}, \
    SIMULATION_OPTIONS

// Those that can hold for every launch of a program.
#define SIMULATION_OPTIONS \
    {"--stack", "BYTES", "dynamic stack per work-item (default " NUMBER_TEXT(GCNSIM_DEFAULT_STACK_SIZE) ")"}, \
    {"--max-steps", "N", "instructions that a wave may run (default " NUMBER_TEXT(GCNSIM_DEFAULT_MAX_STEPS) \
                         "); 0 lifts the limit"}, \
    {"--threads", "N", "host threads (default: one per core); with 1, a run repeats exactly"}, \
    {"--simd", "LEVEL", "baseline, avx2 or avx512 (default: the host's best); results are the same"}
// clang-format on

// Reads all but --kernel, --arg and --save. Without a size, `dimensions` is left at 0.
gcnsim_status read_launch_options(const struct invocation *invocation, gcnsim_launch_options *options,
                                  gcnsim_error *error);

#endif
