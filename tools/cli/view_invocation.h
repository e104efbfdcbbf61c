// The words with which the viewer shows what a command has run.
#ifndef CLI_VIEW_INVOCATION_H
#define CLI_VIEW_INVOCATION_H

#include "host/options/command.h"

// For print_view_command: what opens this invocation's trace, or else runs it again without writing its
// files. The caller frees it.
char *quote_view_invocation(const struct invocation *invocation);

#endif
