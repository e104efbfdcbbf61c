#include "sim/device/run.h"

#include "sim/device/simulator.h"
#include "sim/exec/observe/observer_set.h"
#include "sim/exec/observe/proofs.h"
#include "sim/loader/code_object.h"
#include "sim/support/error.h"

#include <gcnsim/runtime.h>
#include <inttypes.h>
#include <sched.h>

enum {
    WAVE_SCRATCH_GRANULE = 1024,
    MAX_SCRATCH_SIZE = 8191 * WAVE_SCRATCH_GRANULE / WAVE_LANES, // COMPUTE_TMPRING_SIZE.WAVESIZE has 13 bits
    MAX_THREADS = 1024,
};

static unsigned usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (unsigned)CPU_COUNT(&cores);
}

gcnsim_status start_dispatch(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                             const gcnsim_launch_options *options, struct dispatch *dispatch,
                             gcnsim_error *error) {
    if (options->threads > MAX_THREADS)
        return fail(error, GCNSIM_ERROR, "%u threads are too many; the limit is %d", options->threads,
                    MAX_THREADS);
    if (options->simd != GCNSIM_SIMD_BEST && !simd_is_available(options->simd))
        return fail(error, GCNSIM_ERROR, "this processor lacks the SIMD level that was asked for");
    if ((unsigned)options->schedule.kind > GCNSIM_SCHEDULE_RANDOM)
        return fail(error, GCNSIM_ERROR, "%u is no gcnsim_schedule_kind", (unsigned)options->schedule.kind);
    if ((unsigned)options->jit > GCNSIM_JIT_NEVER)
        return fail(error, GCNSIM_ERROR, "%u is no gcnsim_jit", (unsigned)options->jit);
    unsigned threads = options->threads ? options->threads : usable_cores();
    if (code_object_ran_out_of_memory(object))
        return fail_no_memory(error); // the caller may have got wrong types for the arguments
    *dispatch = (struct dispatch){
        .object = object,
        .name = "",
        .target = code_object_target(object),
        .sram_ecc = code_object_uses_sram_ecc(object),
        .memory = &simulator->memory,
        .threads = options->schedule.kind == GCNSIM_SCHEDULE_RANDOM ? 1 : threads,
        .schedule = options->schedule,
        .max_steps = options->max_steps ? options->max_steps : GCNSIM_DEFAULT_MAX_STEPS,
        .simd = options->simd == GCNSIM_SIMD_BEST ? best_simd() : options->simd,
        .jit = options->jit,
        .approximation = simulator->approximation,
        .checks_stage = simulator->checks.has_stage,
        .checks_descriptors = simulator->checks.has_descriptor,
        .thread_pool = simulator->thread_pool,
        .interruption = &simulator->interruption,
        .findings = &simulator->report.found,
        .on_progress = options->on_progress,
        .on_stall = options->on_stall,
        .on_footprint = options->on_footprint,
        .context = options->context,
    };
    return gcnsim_code_address(simulator, object, &dispatch->code_base, error);
}

gcnsim_status give_scratch(struct dispatch *dispatch, uint64_t size, gcnsim_error *error) {
    if (size > MAX_SCRATCH_SIZE)
        return fail(error, GCNSIM_ERROR, "a work-item needs %" PRIu64 " bytes of scratch; hardware allows %d",
                    size, MAX_SCRATCH_SIZE);
    dispatch->wave_scratch_size = (uint32_t)round_up(size * WAVE_LANES, WAVE_SCRATCH_GRANULE);
    return GCNSIM_OK;
}

gcnsim_status run_dispatch(gcnsim_simulator *simulator, struct dispatch *dispatch,
                           gcnsim_status (*finish)(void *context, gcnsim_error *error), void *context,
                           gcnsim_error *error) {
    struct report *report = &simulator->report;
    TRY(observers_start_run(dispatch, simulator->observers, simulator->observer_count, error));
    struct proofs *proofs = simulator_proofs(simulator, dispatch->object);
    drop_proved_observers(proofs, dispatch);
    struct outcome outcome;
    dispatch_run(dispatch, &outcome);
    count_work_for_proofs(proofs, dispatch, &outcome);
    if (outcome.status == GCNSIM_INTERRUPTED)
        simulator->interruption = false;
    gcnsim_status finished = finish ? finish(context, error) : GCNSIM_OK;
    gcnsim_status status = report_add_outcome(report, dispatch, &simulator->policy, &outcome);
    observers_end_run(dispatch, status, &report->view);
    return status ? report_explain(report, status, error) : finished;
}
