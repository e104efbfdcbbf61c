// The --bytes filters, which print one line for each line of standard input.
#ifndef CLI_LISTING_LINE_FILTER_H
#define CLI_LISTING_LINE_FILTER_H

#include "host/options/command.h"

gcnsim_status run_asm_filter(const struct invocation *invocation, gcnsim_error *error);
gcnsim_status run_disasm_filter(const struct invocation *invocation, gcnsim_error *error);

// Checks --target, and then gives the filter each byte of standard input, and EOF.
typedef void line_filter(void *context, const char *target, int character);
gcnsim_status run_line_filter(const struct invocation *invocation, line_filter *filter, void *context,
                              gcnsim_error *error);

#endif
