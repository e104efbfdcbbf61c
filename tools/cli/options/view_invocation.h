// The `gcnsim view` command that shows what another command has run.
#ifndef CLI_OPTIONS_VIEW_INVOCATION_H
#define CLI_OPTIONS_VIEW_INVOCATION_H

#include "host/options/command.h"

// For print_view_command: the command opens this invocation's trace, or else repeats the run without its
// output files. The caller frees it.
char *quote_view_invocation(const struct invocation *invocation);

#endif
