// From a kernel and options to a dispatch, and from its outcome to a report.
#include "sim/bits.h"
#include "sim/clock.h"
#include "sim/error.h"
#include "sim/launch/wave_template.h"
#include "sim/simulator.h"

#include <inttypes.h>
#include <sched.h>

enum {
    WAVE_SCRATCH_GRANULE = 1024,
    MAX_SCRATCH_SIZE = 8191 * WAVE_SCRATCH_GRANULE / WAVE_LANES, // COMPUTE_TMPRING_SIZE.WAVESIZE has 13 bits
    MAX_THREADS = 1024,
    ENTRY_ALIGNMENT = 256,
};

static unsigned usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (unsigned)CPU_COUNT(&cores);
}

static gcnsim_status check_host_options(const gcnsim_launch_options *options, gcnsim_error *error) {
    if (options->threads > MAX_THREADS)
        return fail(error, GCNSIM_ERROR, "%u threads are too many; the limit is %d", options->threads,
                    MAX_THREADS);
    if (options->simd != GCNSIM_SIMD_BEST && !simd_is_available(options->simd))
        return fail(error, GCNSIM_ERROR, "this processor lacks the SIMD level that was asked for");
    return GCNSIM_OK;
}

// Before version 5 a descriptor does not say that the stack is dynamic: the compiler adds a guess instead.
static gcnsim_status size_scratch(struct launch_plan *plan, gcnsim_error *error) {
    const gcnsim_kernel_info *info = &plan->kernel->info;
    uint64_t stack = plan->options->stack_size;
    if (!stack && info->uses_dynamic_stack)
        stack = GCNSIM_DEFAULT_STACK_SIZE;
    uint64_t size = round_up(info->scratch_size + stack, 4);
    if (size > MAX_SCRATCH_SIZE)
        return fail(error, GCNSIM_ERROR, "a work-item needs %" PRIu64 " bytes of scratch; hardware allows %d",
                    size, MAX_SCRATCH_SIZE);
    plan->scratch_size = (uint32_t)size;
    return GCNSIM_OK;
}

// OpenCL C forbids recursion, so clang gives a kernel that recurses anyway too little scratch. It can still
// run.
static uint32_t spare_scratch_size(const struct launch_plan *plan) {
    return plan->scratch_size && !plan->kernel->info.uses_dynamic_stack ? GCNSIM_DEFAULT_STACK_SIZE : 0;
}

static gcnsim_status make_plan(gcnsim_simulator *simulator, struct launch_plan *plan, gcnsim_error *error) {
    gcnsim_status status = check_host_options(plan->options, error);
    if (!status)
        status = gcnsim_resolve_geometry(plan->kernel, plan->options, &plan->geometry, error);
    if (!status)
        status = size_scratch(plan, error);
    if (!status)
        status = simulator_load(simulator, plan->kernel->object, &plan->code_base, error);
    return status;
}

static struct dispatch make_dispatch(gcnsim_simulator *simulator, const struct launch_plan *plan,
                                     const struct launch_layout *layout, const struct segments *segments) {
    const gcnsim_launch_options *options = plan->options;
    const struct isa_target *target = code_object_target(plan->kernel->object);
    gcnsim_simd best = simd_is_available(GCNSIM_SIMD_AVX2) ? GCNSIM_SIMD_AVX2 : GCNSIM_SIMD_BASELINE;
    return (struct dispatch){
        .target = target,
        .sram_ecc = code_object_uses_sram_ecc(plan->kernel->object),
        .memory = &simulator->memory,
        .code_base = plan->code_base,
        .geometry = plan->geometry,
        .start = wave_template_for(plan, layout, segments),
        .lds_size = (uint32_t)round_up(segments->lds_size, target->lds_granule),
        .wave_scratch_size =
            (uint32_t)round_up((uint64_t)plan->scratch_size * WAVE_LANES, WAVE_SCRATCH_GRANULE),
        .spare_scratch_size = spare_scratch_size(plan) * WAVE_LANES,
        .has_dynamic_stack = plan->kernel->info.uses_dynamic_stack,
        .threads = options->threads ? options->threads : usable_cores(),
        .max_steps = options->max_steps ? options->max_steps : GCNSIM_DEFAULT_MAX_STEPS,
        .simd = options->simd == GCNSIM_SIMD_BEST ? best : options->simd,
        .on_progress = options->on_progress,
        .context = options->context,
    };
}

static gcnsim_status collect_printed(struct report *report, const gcnsim_kernel *kernel,
                                     const struct segments *segments, gcnsim_error *error) {
    if (!segments->printf_buffer)
        return GCNSIM_OK;
    bool overflowed = false;
    gcnsim_status status =
        printf_buffer_format(kernel->object, segments->printf_buffer, segments->printf_buffer_size,
                             &report->printed, &report->view.printed_size, &overflowed, error);
    if (report->printed)
        report->view.printed = report->printed;
    if (overflowed)
        report_warn_of_kernel(report, kernel, "limit", "the printf buffer is full, so later output was lost");
    return status;
}

static void warn_of_descriptor(struct report *report, const gcnsim_kernel *kernel,
                               const struct launch_layout *layout, const struct segments *segments) {
    if (layout->summary.warning[0])
        report_warn_of_kernel(report, kernel, "descriptor", "%s", layout->summary.warning);
    if (kernel->info.entry % ENTRY_ALIGNMENT)
        report_warn_of_kernel(
            report, kernel, "descriptor",
            "the entry point is no multiple of %d, so hardware would start before it: is .p2align 8 missing?",
            ENTRY_ALIGNMENT);
    if (segments->missing_argument_size)
        report_warn_of_kernel(report, kernel, "descriptor",
                              "the arguments leave the last %zu of the kernel's %u kernarg bytes at zero",
                              segments->missing_argument_size, kernel->info.kernarg_size);
}

static gcnsim_status run(gcnsim_simulator *simulator, const struct launch_plan *plan,
                         const struct segments *segments, gcnsim_error *error) {
    struct report *report = &simulator->report;
    struct launch_layout layout = launch_layout_of(plan->kernel);
    warn_of_descriptor(report, plan->kernel, &layout, segments);
    struct dispatch dispatch = make_dispatch(simulator, plan, &layout, segments);
    struct outcome outcome;
    dispatch_run(&dispatch, &outcome);
    gcnsim_status printed = collect_printed(report, plan->kernel, segments, error);
    report_add_outcome(report, dispatch.target, &outcome);
    if (outcome.status == GCNSIM_ERROR)
        return fail_no_memory(error);
    return outcome.status ? fail(error, outcome.status, "%s", outcome.stop.finding.message) : printed;
}

gcnsim_status gcnsim_launch(gcnsim_simulator *simulator, const gcnsim_kernel *kernel,
                            const gcnsim_launch_options *options, const gcnsim_report **report,
                            gcnsim_error *error) {
    double start = clock_seconds();
    report_clear(&simulator->report);
    *report = &simulator->report.view;
    struct launch_plan plan = {
        .kernel = kernel, .options = options, .dispatch_id = simulator->launch_count++};
    struct segments segments = {0};
    gcnsim_status status = make_plan(simulator, &plan, error);
    if (!status)
        status = segments_prepare(&segments, &plan, &simulator->memory, error);
    if (!status)
        status = run(simulator, &plan, &segments, error);
    segments_release(&segments, &simulator->memory);
    simulator->report.view.seconds = clock_seconds() - start;
    return status;
}
