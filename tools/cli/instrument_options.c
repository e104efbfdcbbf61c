#include "cli/instrument_options.h"

gcnsim_status read_instrument_options(const struct invocation *invocation, struct instrument_options *options,
                                      gcnsim_error *error) {
    (void)error;
    const char *checks = option_value(invocation, "--check");
    options->checks = checks && !*checks ? "all" : checks;
    return GCNSIM_OK;
}
