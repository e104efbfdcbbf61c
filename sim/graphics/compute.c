// The compute stage of a graphics driver: a grid as a kernel has, but with user SGPRs for arguments.
#include "sim/device/run.h"
#include "sim/graphics/shader_run.h"
#include "sim/support/error.h"

static gcnsim_status prepare(struct shader_run *run, gcnsim_error *error) {
    if (!run->options)
        return fail(error, GCNSIM_ERROR, "a compute shader needs options with a grid");
    gcnsim_kernel_info limits = {0};
    for (unsigned axis = 0; run->shader->block[0] && axis < 3; axis++)
        limits.required_block[axis] = (uint32_t)max_u64(run->shader->block[axis], 1);
    run->dispatch.start.work_item_ids = 3;
    return resolve_geometry(&limits, run->options, &run->dispatch.geometry, error);
}

gcnsim_status gcnsim_run_compute(gcnsim_simulator *simulator, const gcnsim_shader *shader,
                                 const gcnsim_launch_options *options, const gcnsim_report **report,
                                 gcnsim_error *error) {
    struct shader_run run = {.stage.kind = GCNSIM_STAGE_COMPUTE,
                             .simulator = simulator,
                             .shader = shader,
                             .options = options,
                             .prepare = prepare};
    return run_shader(&run, report, error);
}
