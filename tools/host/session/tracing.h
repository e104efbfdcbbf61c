// Recording a trace as the --trace options ask.
#ifndef HOST_SESSION_TRACING_H
#define HOST_SESSION_TRACING_H

#include <gcnsim/trace.h>

enum { GROUPS_TEXT_SIZE = 2048 };

// As the user wrote them; each may be NULL or, for the groups, empty.
struct trace_options {
    const char *path;
    char groups[GROUPS_TEXT_SIZE]; // each X[,Y[,Z]], with spaces between
    const char *kernel, *launch, *first_step, *limit;
};

// Reads X[,Y[,Z]], where each is a number, A-B or *. An axis that is left out is 0.
gcnsim_status parse_group_range(const char *text, gcnsim_group_range *range, gcnsim_error *error);

gcnsim_status start_tracing(const struct trace_options *options, gcnsim_recorder **recorder,
                            gcnsim_error *error);

// Closes the recorder, and warns on standard error if the trace is not what the user will expect.
gcnsim_status finish_tracing(const struct trace_options *options, gcnsim_recorder *recorder,
                             gcnsim_error *error);

// Says on standard error if a trace that was opened lacks its end.
void warn_of_extent(const char *path, const gcnsim_trace_summary *summary);

#endif
