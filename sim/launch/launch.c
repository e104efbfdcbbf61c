// Launches a kernel: turns it and its options into a dispatch, runs that, and collects what it printed.
#include "sim/device/run.h"
#include "sim/device/simulator.h"
#include "sim/launch/wave_template.h"
#include "sim/services/printf_buffer.h"
#include "sim/support/bits.h"
#include "sim/support/clock.h"
#include "sim/support/error.h"

#include <gcnsim/runtime.h>
#include <inttypes.h>

struct launch {
    struct report *report;
    struct hostcall *hostcall; // NULL if the kernel makes no host calls
    struct launch_plan plan;
    struct segments segments;
    struct dispatch dispatch;
};

// Before version 5 a descriptor does not say that the stack is dynamic: the compiler adds a guess instead.
static gcnsim_status size_scratch(struct launch *launch, gcnsim_error *error) {
    const gcnsim_kernel_info *info = &launch->plan.kernel->info;
    uint64_t stack = launch->plan.options->stack_size;
    if (!stack && info->uses_dynamic_stack)
        stack = GCNSIM_DEFAULT_STACK_SIZE;
    uint64_t size = round_up(info->scratch_size + stack, 4);
    TRY(give_scratch(&launch->dispatch, size, error));
    launch->plan.scratch_size = (uint32_t)size;
    launch->dispatch.has_dynamic_stack = info->uses_dynamic_stack;
    // OpenCL C forbids recursion, so clang gives a kernel that recurses anyway too little scratch. It can
    // still run.
    if (size && !info->uses_dynamic_stack)
        launch->dispatch.spare_scratch_size = GCNSIM_DEFAULT_STACK_SIZE * WAVE_LANES;
    return GCNSIM_OK;
}

static bool has_hidden(const gcnsim_kernel *kernel, enum hidden_kind kind) {
    for (size_t i = 0; i < kernel->hidden_count; i++)
        if (kernel->hidden[i].kind == kind)
            return true;
    return false;
}

static void collect_host_calls(const struct launch *launch) {
    struct report *report = launch->report;
    struct messages *messages = &launch->hostcall->messages;
    messages_finish(messages);
    const struct printed_text *output = &messages->streams[STREAM_OUTPUT];
    const struct printed_text *errors = &messages->streams[STREAM_ERROR];
    if (output->text) {
        report->view.printed = report->printed = output->text;
        report->view.printed_size = output->size;
    }
    if (errors->text) {
        report->view.printed_errors = report->printed_errors = errors->text;
        report->view.printed_errors_size = errors->size;
    }
    if (messages->has_lost_text)
        note_run_finding(&launch->dispatch, WARNING_RULE("limit", "printf"),
                         "the kernel printed more than %d MiB, or than memory holds, so output was lost",
                         MAX_PRINTED_SIZE >> 20);
    *messages = (struct messages){0};
}

static gcnsim_status collect_printed(void *context, gcnsim_error *error) {
    const struct launch *launch = context;
    const struct segments *segments = &launch->segments;
    struct report *report = launch->report;
    if (launch->hostcall)
        collect_host_calls(launch);
    if (!segments->printf_buffer || report->printed)
        return GCNSIM_OK;
    bool overflowed = false;
    gcnsim_status status =
        printf_buffer_format(launch->dispatch.object, segments->printf_buffer, segments->printf_buffer_size,
                             &report->printed, &report->view.printed_size, &overflowed, error);
    if (report->printed)
        report->view.printed = report->printed;
    if (overflowed)
        note_run_finding(&launch->dispatch, WARNING_RULE("limit", "printf"),
                         "the printf buffer is full, so later output was lost");
    return status;
}

static gcnsim_status prepare_services(gcnsim_simulator *simulator, struct launch *launch,
                                      gcnsim_error *error) {
    struct dispatch *dispatch = &launch->dispatch;
    uint64_t groups = count_groups(&dispatch->geometry);
    dispatch->is_cooperative = launch->plan.options->cooperative;
    if (dispatch->is_cooperative &&
        groups > GCNSIM_MAX_COOPERATIVE_WAVES / count_group_waves(&dispatch->geometry))
        return fail(error, GCNSIM_ERROR,
                    "%" PRIu64 " workgroups are too many for a cooperative launch, which may have %d waves",
                    groups, GCNSIM_MAX_COOPERATIVE_WAVES);
    if (!has_hidden(dispatch->kernel, HIDDEN_HOSTCALL_BUFFER) && !has_hidden(dispatch->kernel, HIDDEN_HEAP))
        return GCNSIM_OK;
    TRY(hostcall_begin(&simulator->hostcall, dispatch, launch->plan.options->heap_size, error));
    launch->hostcall = &simulator->hostcall;
    simulator->checks.has_missed_heap_calls |= !simulator->checks.has_uninit && !simulator->checks.has_bounds;
    return GCNSIM_OK;
}

static gcnsim_status prepare(gcnsim_simulator *simulator, struct launch *launch, gcnsim_error *error) {
    struct launch_plan *plan = &launch->plan;
    struct dispatch *dispatch = &launch->dispatch;
    const gcnsim_kernel *kernel = plan->kernel;
    TRY(gcnsim_resolve_geometry(kernel, plan->options, &plan->geometry, error));
    TRY(start_dispatch(simulator, kernel->object, plan->options, dispatch, error));
    TRY(size_scratch(launch, error));
    plan->code_base = dispatch->code_base;
    TRY(segments_prepare(&launch->segments, plan, &simulator->memory, error));
    struct launch_layout layout = launch_layout_of(kernel);
    dispatch->kernel = kernel;
    dispatch->arguments = plan->options->arguments;
    dispatch->name = kernel->info.plain_name;
    dispatch->entry = dispatch->code_base + kernel->info.entry;
    dispatch->geometry = plan->geometry;
    dispatch->start = wave_template_for(plan, &layout, &launch->segments);
    dispatch->lds_size = (uint32_t)round_up(launch->segments.lds_size, dispatch->target->lds_granule);
    if (launch->segments.missing_argument_size)
        note_run_finding(dispatch, WARNING_RULE("descriptor", "missing-arguments"),
                         "the arguments leave the last %zu of the kernel's %u kernarg bytes at zero",
                         launch->segments.missing_argument_size, kernel->info.kernarg_size);
    return prepare_services(simulator, launch, error);
}

static gcnsim_status run_kernel(gcnsim_simulator *simulator, const gcnsim_kernel *kernel,
                                const gcnsim_launch_options *options, gcnsim_error *error) {
    struct launch launch = {
        .report = &simulator->report,
        .plan = {.kernel = kernel, .options = options, .dispatch_id = simulator->launch_count++}};
    gcnsim_status status = prepare(simulator, &launch, error);
    if (!status)
        status = run_dispatch(simulator, &launch.dispatch, collect_printed, &launch, error);
    if (launch.hostcall)
        launch.hostcall->is_clean = status == GCNSIM_OK || status == GCNSIM_FINDINGS;
    segments_release(&launch.segments, &simulator->memory);
    return status;
}

// Puts `earlier`, which it frees, before what the report's run has printed.
static bool put_text_first(struct report *report, char *earlier, size_t size) {
    gcnsim_report *view = &report->view;
    char *joined = realloc(earlier, size + view->printed_size + 1);
    if (!joined) {
        free(earlier);
        return false;
    }
    memcpy(joined + size, view->printed, view->printed_size);
    view->printed_size += size;
    joined[view->printed_size] = '\0';
    free(report->printed);
    view->printed = report->printed = joined;
    return true;
}

// The report starts empty, unless it holds what this code object's constructors have found and printed.
static gcnsim_status run_after_constructors(gcnsim_simulator *simulator, const gcnsim_kernel *kernel,
                                            const gcnsim_launch_options *options, gcnsim_error *error) {
    struct report *report = &simulator->report;
    char *earlier = NULL;
    size_t earlier_size = report->view.printed_size;
    if (report->constructed == kernel->object) {
        earlier = report->printed;
        free(report->printed_errors);
        report->printed = report->printed_errors = NULL;
        report->constructed = NULL;
        report_restart(report);
    } else {
        report_clear(report);
    }
    gcnsim_status status = run_kernel(simulator, kernel, options, error);
    return !earlier || put_text_first(report, earlier, earlier_size) ? status : fail_no_memory(error);
}

// A trace, a profile or the caller's observer would take the constructors for a launch of the user's.
static gcnsim_status run_constructor(gcnsim_simulator *simulator, const gcnsim_kernel *kernel,
                                     gcnsim_error *error) {
    struct observer all[MAX_OBSERVERS];
    size_t count = simulator->observer_count;
    memcpy(all, simulator->observers, sizeof all);
    simulator->observer_count = 0;
    for (size_t i = 0; i < count; i++)
        if (all[i].context == &simulator->checks)
            simulator->observers[simulator->observer_count++] = all[i];
    gcnsim_launch_options options = {.dimensions = 1, .grid = {1}, .block = {1}, .threads = 1};
    gcnsim_status status = run_after_constructors(simulator, kernel, &options, error);
    memcpy(simulator->observers, all, sizeof all);
    simulator->observer_count = count;
    simulator->report.constructed = kernel->object;
    return status;
}

gcnsim_status gcnsim_run_constructors(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                      gcnsim_error *error) {
    bool is_first;
    TRY(simulator_begin_construction(simulator, object, &is_first, error));
    gcnsim_status status = GCNSIM_OK;
    gcnsim_error cause;
    // A host binary has a constructor for each of its source files.
    for (size_t i = 0; is_first && i < gcnsim_kernel_count(object) && (!status || status == GCNSIM_FINDINGS);
         i++)
        if (gcnsim_kernel_at(object, i)->is_constructor)
            status = run_constructor(simulator, gcnsim_kernel_at(object, i), &cause);
    return status ? fail(error, status, "in a constructor of device variables: %s", cause.message)
                  : GCNSIM_OK;
}

gcnsim_status gcnsim_launch(gcnsim_simulator *simulator, const gcnsim_kernel *kernel,
                            const gcnsim_launch_options *options, const gcnsim_report **report,
                            gcnsim_error *error) {
    double start = clock_seconds();
    if (report)
        *report = &simulator->report.view;
    if (simulator->report.constructed != kernel->object)
        report_clear(&simulator->report);
    // A caller that launches a constructor itself does not want it to run twice.
    bool is_first;
    gcnsim_status status = kernel->is_constructor
                               ? simulator_begin_construction(simulator, kernel->object, &is_first, error)
                               : gcnsim_run_constructors(simulator, kernel->object, error);
    if (!status || status == GCNSIM_FINDINGS)
        status = run_after_constructors(simulator, kernel, options, error);
    simulator->report.view.seconds = clock_seconds() - start;
    return status;
}
