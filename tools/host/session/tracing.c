#include "host/session/tracing.h"

#include "host/base/failure.h"
#include "host/base/number.h"
#include "host/base/text.h"
#include "host/report/view_command.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static gcnsim_status parse_axis(char *text, uint32_t *first, uint32_t *last, gcnsim_error *error) {
    uint64_t low = 0, high = UINT32_MAX;
    if (strcmp(text, "*") != 0) {
        char *dash = *text ? strchr(text + 1, '-') : NULL;
        if (dash)
            *dash = '\0';
        TRY(parse_count(text, 0, UINT32_MAX, &low, error));
        TRY(parse_count(dash ? dash + 1 : text, low, UINT32_MAX, &high, error));
    }
    *first = (uint32_t)low;
    *last = (uint32_t)high;
    return GCNSIM_OK;
}

gcnsim_status parse_group_range(const char *text, gcnsim_group_range *range, gcnsim_error *error) {
    char copy[128], *rest = copy;
    size_t length = strlen(text);
    // Findings show a workgroup in parentheses.
    bool is_enclosed = length > 1 && text[0] == '(' && text[length - 1] == ')';
    bool fits = length < sizeof copy;
    snprintf(copy, sizeof copy, "%.*s", (int)(is_enclosed ? length - 2 : length), text + is_enclosed);
    *range = (gcnsim_group_range){0};
    for (unsigned axis = 0; rest; axis++) {
        if (!fits || axis == 3)
            return refuse(error, "a workgroup has one to three numbers, as X[,Y[,Z]]");
        TRY(parse_axis(strsep(&rest, ","), &range->first[axis], &range->last[axis], error));
    }
    return GCNSIM_OK;
}

static void restore_earlier_trace(void *recorder) {
    gcnsim_recorder_restore_file(recorder);
}

gcnsim_status start_tracing(const struct trace_options *options, gcnsim_recorder **recorder,
                            gcnsim_error *error) {
    gcnsim_recorder_options filters = {options->groups, options->group_count, options->kernel,
                                       options->launch, options->first_step,  options->max_size};
    TRY(gcnsim_recorder_create(options->path, &filters, recorder, error));
    add_cleanup(restore_earlier_trace, *recorder);
    return GCNSIM_OK;
}

static void warn_of_empty_trace(const struct trace_options *options, const gcnsim_trace_summary *summary) {
    char launch[48] = "";
    if (options->launch)
        snprintf(launch, sizeof launch, " --trace-launch %" PRIu64, options->launch);
    if (!summary->run_count && (options->kernel || options->launch))
        print_safely(stderr, "gcnsim: warning: %s was not written, since no launch fits%s%s%s\n",
                     options->path, options->kernel ? " --trace-kernel " : "",
                     options->kernel ? options->kernel : "", launch);
    else if (summary->run_count && options->group_count && !options->first_step)
        print_safely(stderr,
                     "gcnsim: warning: %s has no steps, since no workgroup that ran fits --trace-group %s "
                     "(commas part X, Y and Z; repeat the option for several)\n",
                     options->path, options->groups_text);
    else if (summary->run_count && options->first_step)
        print_safely(stderr,
                     "gcnsim: warning: %s has no steps, since no chosen wave got to step %" PRIu64 "\n",
                     options->path, options->first_step);
}

gcnsim_status finish_tracing(const struct trace_options *options, gcnsim_recorder *recorder,
                             gcnsim_error *error) {
    gcnsim_trace_summary summary;
    remove_cleanup(recorder);
    TRY(gcnsim_recorder_close(recorder, &summary, error));
    if (getenv(DEBUGGER_VARIABLE))
        return GCNSIM_OK;
    if (summary.extent == GCNSIM_TRACE_SIZE_LIMIT)
        print_safely(stderr,
                     "gcnsim: warning: %s reached its size limit, and has only the first %" PRIu64
                     " steps; --trace-limit raises it, and --trace-group records less\n",
                     options->path, summary.step_count);
    else if (!summary.wave_count)
        warn_of_empty_trace(options, &summary);
    return GCNSIM_OK;
}

void warn_of_extent(const char *path, const gcnsim_trace_summary *summary) {
    if (summary->extent != GCNSIM_TRACE_WHOLE)
        print_safely(stderr, "gcnsim: warning: %s ends after %" PRIu64 " steps: %s\n", path,
                     summary->step_count,
                     summary->extent == GCNSIM_TRACE_SIZE_LIMIT
                         ? "it reached its size limit"
                         : "the recording was interrupted, or the file is truncated or damaged");
}
