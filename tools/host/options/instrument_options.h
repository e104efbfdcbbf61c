// The options that watch a run.
#ifndef HOST_OPTIONS_INSTRUMENT_OPTIONS_H
#define HOST_OPTIONS_INSTRUMENT_OPTIONS_H

#include "host/options/command.h"
#include "host/session/instruments.h"

// clang-format off
#define INSTRUMENT_OPTIONS \
    {"--check", "[=LIST]", "run only the listed checks; all,-hazard leaves one out (default: all)"}, \
    {"--no-check", NULL, "turn the checks off, so that only faults fail a run"}, \
    {"--strict", NULL, "fail on warnings too"}, \
    {"--suppress", "FILE", "accept the findings that this YAML file describes; repeat it for more files"}, \
    {"--write-suppressions", "FILE", "write, or add to, a file that accepts the findings of this run"}, \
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

gcnsim_status read_instrument_options(const struct invocation *invocation, struct instrument_options *options,
                                      gcnsim_error *error);

// The name of the first --trace-* option that was given, or NULL.
const char *trace_limiting_option(const struct invocation *invocation);

#endif
