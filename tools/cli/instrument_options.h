// The options that watch a run.
#ifndef CLI_INSTRUMENT_OPTIONS_H
#define CLI_INSTRUMENT_OPTIONS_H

#include "cli/command.h"
#include "common/instruments.h"

// clang-format off
#define INSTRUMENT_OPTIONS \
    {"--check", "[=LIST]", "turn on all checks, or the listed ones"}
// clang-format on

gcnsim_status read_instrument_options(const struct invocation *invocation, struct instrument_options *options,
                                      gcnsim_error *error);

#endif
