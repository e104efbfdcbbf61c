// Recording a trace as the --trace options ask.
#ifndef HOST_SESSION_TRACING_H
#define HOST_SESSION_TRACING_H

#include <gcnsim/trace.h>

enum { GROUPS_TEXT_SIZE = 2048 };

// The filters are those of gcnsim_recorder_options. The arrays are inline so that the struct can be copied.
struct trace_options {
    const char *path; // NULL for no trace
    const char *kernel;
    uint64_t launch, first_step, max_size;
    gcnsim_group_range groups[GROUPS_TEXT_SIZE / 2];
    size_t group_count;
    char groups_text[GROUPS_TEXT_SIZE]; // the groups as the user wrote them, for a warning
};

// Reads X[,Y[,Z]], where each is a number, A-B or *. An axis that is left out is 0.
gcnsim_status parse_group_range(const char *text, gcnsim_group_range *range, gcnsim_error *error);

gcnsim_status start_tracing(const struct trace_options *options, gcnsim_recorder **recorder,
                            gcnsim_error *error);

// Closes the recorder, and warns on standard error if the trace is not what the user will expect.
gcnsim_status finish_tracing(const struct trace_options *options, gcnsim_recorder *recorder,
                             gcnsim_error *error);

// Warns on standard error if a trace that was opened is incomplete.
void warn_of_extent(const char *path, const gcnsim_trace_summary *summary);

#endif
