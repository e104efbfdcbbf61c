#include "sim/graphics/shader_run.h"

#include "sim/device/run.h"
#include "sim/device/simulator.h"
#include "sim/exec/exports.h"
#include "sim/exec/worker.h"
#include "sim/graphics/inputs.h"
#include "sim/graphics/missing_inputs.h"
#include "sim/launch/wave_template.h"
#include "sim/loader/code_object.h"
#include "sim/loader/shader/shader.h"
#include "sim/support/clock.h"
#include "sim/support/error.h"
#include "sim/target/float_mode.h"

#include <inttypes.h>

gcnsim_status plan_waves(struct shader_run *run, uint64_t item_count, gcnsim_error *error) {
    const struct isa_target *target = run->dispatch.target;
    if (!isa_target_has_opcode(target, OP_EXP))
        return fail(error, GCNSIM_ERROR, "%s has no graphics stages", target->name);
    if (item_count > MAX_ITEMS)
        return fail(error, GCNSIM_ERROR, "%" PRIu64 " pixels or vertices are too many; the limit is %d",
                    item_count, MAX_ITEMS);
    uint32_t lane_count = (uint32_t)round_up(item_count, WAVE_LANES);
    run->dispatch.geometry = (gcnsim_geometry){{lane_count, 1, 1}, {WAVE_LANES, 1, 1}};
    run->stage.exports = exports_create(lane_count / WAVE_LANES);
    return run->stage.exports ? GCNSIM_OK : fail_no_memory(error);
}

void cover_lanes(const struct stage *stage, struct wave *wave, uint64_t lanes) {
    write_pair(wave, REG_EXEC, lanes);
    stage->exports->waves[wave->group->index].covered = lanes;
}

// Like a bare wave, a shader needs no s_endpgm after its last instruction. LLVM leaves that out of a shader
// that returns values. Such a shader ends at the next function, unless it may be calling that function.
static gcnsim_status enter_shader(struct dispatch *dispatch, const gcnsim_shader *shader,
                                  gcnsim_error *error) {
    const struct image_layout *layout = code_object_image_layout(shader->object);
    for (size_t i = 0; i < layout->part_count; i++) {
        const struct image_part *part = &layout->parts[i];
        if (part->executable && shader->entry - part->address < part->size) {
            dispatch->name = shader->name ? shader->name : "";
            dispatch->entry = dispatch->start.pc = dispatch->code_base + shader->entry;
            dispatch->end_address = scan_shader(shader->object, shader->entry).may_leave
                                        ? dispatch->code_base + part->address + part->size
                                        : dispatch->entry + shader_code(shader->object, shader->entry).size;
            return GCNSIM_OK;
        }
    }
    return fail(error, GCNSIM_ERROR, "the shader's entry, 0x%" PRIx64 ", is not in its code", shader->entry);
}

static gcnsim_status start_registers(struct dispatch *dispatch, const gcnsim_shader *shader,
                                     gcnsim_error *error) {
    struct wave_template *start = &dispatch->start;
    *start = bare_wave_template(dispatch->target, (uint32_t)round_up(shader->scratch_size, 4));
    if (shader->vgpr_count && shader->vgpr_count < VGPR_COUNT)
        start->vgpr_count = (unsigned)round_up(shader->vgpr_count, 4);
    struct system_sgprs sgprs = system_sgprs_of(shader);
    memcpy(start->workgroup_id_sgprs, sgprs.workgroup_ids, sizeof sgprs.workgroup_ids);
    memcpy(start->first_workgroup, shader->first_workgroup, sizeof start->first_workgroup);
    start->workgroup_info_sgpr = sgprs.workgroup_info;
    start->scratch_offset_sgpr = sgprs.scratch_offset;
    return mode_bits(&shader->mode, &start->mode, error);
}

static void check_user_sgprs(const struct dispatch *dispatch, const gcnsim_shader *shader) {
    bool has_more = dispatch->target->generation >= ISA_GFX9 && shader->stage != GCNSIM_STAGE_COMPUTE;
    unsigned most = has_more ? 32 : 16;
    if (dispatch->checks_stage && user_sgprs_of(shader) > most)
        note_run_finding(dispatch, ERROR_RULE("stage", "user-sgpr-count"),
                         "the shader has %u user SGPRs, but %s loads only %u for this stage",
                         user_sgprs_of(shader), dispatch->target->name, most);
}

static gcnsim_status prepare(struct shader_run *run, gcnsim_error *error) {
    const gcnsim_shader *shader = run->shader;
    struct dispatch *dispatch = &run->dispatch;
    if (shader->stage != run->stage.kind)
        return fail(error, GCNSIM_ERROR, "the shader's stage is %s, not %s", gcnsim_stage_name(shader->stage),
                    gcnsim_stage_name(run->stage.kind));
    const gcnsim_launch_options defaults = {0};
    TRY(start_dispatch(run->simulator, shader->object, run->options ? run->options : &defaults, dispatch,
                       error));
    run->stage.shader = shader;
    run->stage.shown_targets = shader->shown_targets;
    dispatch->stage = &run->stage;
    dispatch->must_stay_in_range = shader->must_stay_in_range;
    TRY(give_scratch(dispatch, shader->scratch_size, error));
    TRY(start_registers(dispatch, shader, error));
    TRY(enter_shader(dispatch, shader, error));
    TRY(place_user_data(&run->user_data, shader, dispatch, error));
    check_user_sgprs(dispatch, shader);
    const struct isa_target *target = dispatch->target;
    dispatch->lds_size =
        (uint32_t)round_up(min_u64(shader->lds_size, target->lds_bytes + 1), target->lds_granule);
    TRY(run->prepare(run, error));
    if (run->stage.exports)
        run->stage.exports->vgpr_count = dispatch->start.vgpr_count;
    if (dispatch->lds_size > target->lds_bytes)
        return fail(error, GCNSIM_ERROR, "the shader needs more than the %u bytes of LDS that %s has",
                    target->lds_bytes, target->name);
    record_given_registers(run);
    return GCNSIM_OK;
}

gcnsim_status run_shader(struct shader_run *run, const gcnsim_report **report, gcnsim_error *error) {
    double start = clock_seconds();
    gcnsim_simulator *simulator = run->simulator;
    report_clear(&simulator->report);
    if (report)
        *report = &simulator->report.view;
    gcnsim_status status = prepare(run, error);
    if (status == GCNSIM_OK && run->dispatch.geometry.grid[0])
        status = run_dispatch(simulator, &run->dispatch, NULL, NULL, error);
    release_user_data(&run->user_data, &simulator->memory);
    simulator->report.view.seconds = clock_seconds() - start;
    return status;
}
