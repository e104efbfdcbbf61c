// The options of the commands that run code. The debugger and the viewer pass them on to gcnsim.
#ifndef HOST_OPTIONS_RUN_OPTIONS_H
#define HOST_OPTIONS_RUN_OPTIONS_H

#include "host/options/command.h"

#include <gcnsim/launch.h>

#define TEXT_OF(number) #number
#define NUMBER_TEXT(macro) TEXT_OF(macro)

// clang-format off
#define ROBUST_OPTION {"--robust", NULL, "for GLSL and SPIR-V: allow accesses outside a buffer, as robust access does"}

#define LAUNCH_OPTIONS \
    {"--kernel", "NAME", "mangled or plain; needless when the file has one kernel"}, \
    {"--grid", "X[,Y[,Z]]", "size in work-items (default: one workgroup)"}, \
    {"--groups", "X[,Y[,Z]]", "size in workgroups instead"}, \
    {"--block", "X[,Y[,Z]]", "workgroup size (default: the required size, else one that divides the grid)"}, \
    {"--offset", "X[,Y[,Z]]", "OpenCL's global offset"}, \
    {"--arg", "[NAME=]SPEC", "the next argument, or the named one"}, \
    {"--kernarg", "@FILE", "the raw kernarg segment; --arg NAME@OFFSET=SPEC puts a buffer's address in it"}, \
    {"--save", "ARG=FILE", "write a buffer, by name or index from 0: .npy, .csv, .tsv, .txt or raw"}, \
    {"--cooperative", NULL, "keep all workgroups resident, and prepare a grid-wide sync"}, \
    {"--lds", "BYTES", "dynamic LDS"}, \
    ROBUST_OPTION, \
    SIMULATION_OPTIONS

// These can apply to every launch of a program.
#define SIMULATION_OPTIONS \
    {"--stack", "BYTES", "dynamic stack per work-item (default " NUMBER_TEXT(GCNSIM_DEFAULT_STACK_SIZE) ")"}, \
    {"--max-steps", "N", "instructions that a wave may run (default " NUMBER_TEXT(GCNSIM_DEFAULT_MAX_STEPS) \
                         "); 0 lifts the limit"}, \
    {"--threads", "N", "host threads (default: one per core); with 1, a run repeats exactly"}, \
    {"--simd", "LEVEL", "baseline, avx2 or avx512 (default: the host's best); results are the same"}, \
    JIT_OPTION, \
    SCHEDULE_OPTION

#define JIT_OPTION \
    {"--jit", "WHEN", "compile to host code: hot (default), always or never; results are the same"}

#define SCHEDULE_OPTION \
    {"--schedule", "ORDER", "of waves and their loads into LDS: in-order (default), interleaved or random[:SEED]"}

// The checks, approximation, profile and trace of a session.
#define SESSION_OPTIONS \
    {"--check", "[=LIST]", "run only the listed checks; all,-hazard leaves one out (default: all)"}, \
    {"--no-check", NULL, "turn the checks off, so that only faults fail a run"}, \
    {"--strict", NULL, "fail on warnings too"}, \
    {"--suppress", "FILE", "accept the findings that this YAML file describes; repeat it for more files"}, \
    {"--write-suppressions", "FILE", "write, or add to, a file that accepts the findings of this run"}, \
    {"--approximate", "SIDE", "approximate opcodes give the nearest value (default), or the low or high neighbour"}, \
    {"--profile", "[=ROWS]", "count what ran, and print the top rows of each table (default 10), or 'all'"}, \
    {"--callgrind", "FILE", "write those counts for KCachegrind"}, \
    {"--lcov", "FILE", "write the coverage of source lines, for genhtml"}, \
    {"--trace", "FILE", "record each step, for 'gcnsim debug', 'view' and 'trace'; uses one thread"}, \
    {"--trace-group", "X[,Y[,Z]]", "record only this workgroup; each may be A-B or *; repeat it for more"}, \
    {"--trace-kernel", "NAME", "record only the launches of this kernel"}, \
    {"--trace-launch", "N", "record only the Nth launch, of that kernel if one is named"}, \
    {"--trace-from", "STEP", "record a workgroup only from when one of its waves gets to this step"}, \
    {"--trace-limit", "BYTES", "stop recording at this size (default 4G); 0 lifts the limit"}
// clang-format on

#endif
