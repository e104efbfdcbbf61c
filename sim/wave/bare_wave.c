// Making a bare wave, and running it.
#include "sim/wave/bare_wave.h"

#include "sim/device/run.h"
#include "sim/device/simulator.h"
#include "sim/exec/exports.h"
#include "sim/exec/observe/observer_set.h"
#include "sim/launch/wave_template.h"
#include "sim/memory/address_map.h"
#include "sim/memory/scratch.h"
#include "sim/support/clock.h"
#include "sim/support/error.h"
#include "sim/target/float_mode.h"

#include <gcnsim/runtime.h>
#include <stdlib.h>

// LLVM's calling convention. The stack pointer, s32, starts at zero.
enum { SCRATCH_RESOURCE_SGPR = 0, RETURN_ADDRESS_SGPR = 30, WORK_ITEM_IDS_VGPR = 31 };

static gcnsim_status enter_function(struct dispatch *dispatch, const char *name, gcnsim_error *error) {
    uint64_t address;
    TRY(code_object_find_function(dispatch->object, name, &address, &dispatch->name, error));
    dispatch->entry = dispatch->code_base + address;
    dispatch->end_address = ADDRESS_RETURN;
    describe_scratch(dispatch->target, &dispatch->start.sgprs[SCRATCH_RESOURCE_SGPR]);
    store_bytes(&dispatch->start.sgprs[RETURN_ADDRESS_SGPR], ADDRESS_RETURN, 8);
    return GCNSIM_OK;
}

static gcnsim_status enter_code(struct dispatch *dispatch, gcnsim_error *error) {
    const struct image_layout *layout = code_object_image_layout(dispatch->object);
    for (const struct image_part *part = layout->parts; part < layout->parts + layout->part_count; part++) {
        if (part->executable && part->size) {
            dispatch->entry = dispatch->code_base + part->address;
            dispatch->end_address = dispatch->entry + part->size;
            return GCNSIM_OK;
        }
    }
    return fail(error, GCNSIM_ERROR, "there are no instructions to run");
}

static gcnsim_status describe_run(struct bare_wave *bare, const gcnsim_code_object *object,
                                  const gcnsim_wave_options *options, gcnsim_error *error) {
    struct dispatch *dispatch = &bare->dispatch;
    gcnsim_launch_options host = {.threads = 1, .simd = options->simd, .jit = options->jit};
    TRY(start_dispatch(bare->simulator, object, &host, dispatch, error));
    uint64_t stack_size = options->stack_size ? options->stack_size : GCNSIM_DEFAULT_STACK_SIZE;
    TRY(give_scratch(dispatch, stack_size, error));
    dispatch->has_dynamic_stack = dispatch->is_bare_wave = true;
    dispatch->geometry = (gcnsim_geometry){{WAVE_LANES, 1, 1}, {WAVE_LANES, 1, 1}};
    dispatch->lds_size = dispatch->target->lds_bytes;
    dispatch->findings = &bare->report.found;
    dispatch->start = bare_wave_template(dispatch->target, (uint32_t)round_up(stack_size, 4));
    TRY(mode_bits(&options->mode, &dispatch->start.mode, error));
    TRY(options->function ? enter_function(dispatch, options->function, error) : enter_code(dispatch, error));
    dispatch->start.pc = dispatch->entry;
    return GCNSIM_OK;
}

static gcnsim_status prepare(struct bare_wave *bare, const gcnsim_code_object *object,
                             const gcnsim_wave_options *options, gcnsim_error *error) {
    TRY(gcnsim_run_constructors(bare->simulator, object, error));
    TRY(describe_run(bare, object, options, error));
    bare->stage.exports = exports_create(1);
    if (!bare->stage.exports)
        return fail_no_memory(error);
    bare->stage.exports->waves[0].covered = ALL_LANES;
    bare->dispatch.stage = &bare->stage;
    bare->stepper = wave_stepper_create(&bare->dispatch);
    if (!bare->stepper)
        return fail_no_memory(error);
    bare->handle.state = bare->stepper->wave;
    for (unsigned lane = 0; options->function && lane < WAVE_LANES; lane++)
        bare->stepper->wave->registers[vgpr_slot(WORK_ITEM_IDS_VGPR) + lane] = lane;
    return GCNSIM_OK;
}

gcnsim_status gcnsim_wave_create(gcnsim_simulator *simulator, const gcnsim_code_object *object,
                                 const gcnsim_wave_options *options, gcnsim_wave **wave,
                                 gcnsim_error *error) {
    *wave = NULL;
    struct bare_wave *bare = calloc(1, sizeof *bare);
    if (!bare)
        return fail_no_memory(error);
    bare->handle.bare = bare;
    bare->simulator = simulator;
    bare->object = code_object_reopen(object);
    bare->next = simulator->waves;
    simulator->waves = bare;
    report_init(&bare->report);
    gcnsim_status status = prepare(bare, object, options ? options : &(gcnsim_wave_options){0}, error);
    if (status)
        gcnsim_wave_destroy(&bare->handle);
    else
        *wave = &bare->handle;
    return status;
}

void gcnsim_wave_destroy(gcnsim_wave *wave) {
    if (!wave)
        return;
    struct bare_wave *bare = wave->bare;
    bare_wave_detach(bare);
    struct bare_wave **link = &bare->simulator->waves;
    while (*link != bare)
        link = &(*link)->next;
    *link = bare->next;
    wave_stepper_destroy(bare->stepper);
    gcnsim_exports_destroy(bare->stage.exports);
    report_release(&bare->report);
    gcnsim_code_object_close(bare->object);
    free(bare);
}

static void write_report(struct bare_wave *bare) {
    report_restart(&bare->report);
    bare->status = report_add_outcome(&bare->report, &bare->dispatch, &bare->simulator->policy,
                                      &bare->stepper->worker.outcome);
    bare->report.view.seconds = bare->seconds;
}

void bare_wave_detach(struct bare_wave *bare) {
    if (!bare->is_attached)
        return;
    observers_end_group(&bare->dispatch.observers, bare->stepper->wave->group);
    write_report(bare);
    observers_end_run(&bare->dispatch, bare->status, &bare->report.view);
    bare->is_attached = false;
}

static gcnsim_status attach(struct bare_wave *bare, gcnsim_error *error) {
    const gcnsim_simulator *simulator = bare->simulator;
    TRY(observers_start_run(&bare->dispatch, simulator->observers, simulator->observer_count, error));
    if (!observers_start_group(&bare->dispatch.observers, bare->stepper->wave->group)) {
        observers_end_run(&bare->dispatch, GCNSIM_ERROR, &bare->report.view);
        return fail_no_memory(error);
    }
    bare->is_attached = true;
    bare->is_changed = false;
    return GCNSIM_OK;
}

static gcnsim_status advance(struct bare_wave *bare, uint64_t budget, gcnsim_error *error) {
    double start = clock_seconds();
    struct wave *wave = bare->stepper->wave;
    if (!bare->is_attached)
        TRY(attach(bare, error));
    if (bare->is_changed) {
        NOTIFY_OBSERVERS(&bare->dispatch.observers, wave->group, wave_changed, wave);
    }
    bare->is_changed = false;
    bare->dispatch.max_steps = wave->steps + min_u64(budget, UINT64_MAX - wave->steps);
    wave_stepper_run(bare->stepper);
    bare->seconds += clock_seconds() - start;
    gcnsim_status status = bare->stepper->worker.outcome.status;
    if (status == GCNSIM_INTERRUPTED)
        bare->simulator->interruption = false;
    bare->is_finished = (status != GCNSIM_LIMIT && status != GCNSIM_INTERRUPTED) || wave->gws_ticket;
    if (bare->is_finished)
        bare_wave_detach(bare);
    else
        write_report(bare);
    return GCNSIM_OK;
}

gcnsim_status gcnsim_wave_run(gcnsim_wave *wave, uint64_t budget, gcnsim_error *error) {
    struct bare_wave *bare = wave->bare;
    if (!bare->is_finished)
        TRY(advance(bare, budget ? budget : GCNSIM_DEFAULT_MAX_STEPS, error));
    return report_explain(&bare->report, bare->status, error);
}

gcnsim_status gcnsim_wave_step(gcnsim_wave *wave, gcnsim_error *error) {
    struct bare_wave *bare = wave->bare;
    gcnsim_status status = gcnsim_wave_run(wave, 1, error);
    if (status != GCNSIM_LIMIT || bare->is_finished)
        return status;
    // Using up the budget of one step is not a finding.
    bare->stepper->worker.outcome.status = GCNSIM_OK;
    write_report(bare);
    return GCNSIM_OK;
}

bool gcnsim_wave_is_finished(const gcnsim_wave *wave) {
    return wave->bare ? wave->bare->is_finished : wave->state->event == EVENT_END;
}

const gcnsim_report *gcnsim_wave_report(const gcnsim_wave *wave) {
    static const gcnsim_report none = EMPTY_REPORT;
    return wave->bare ? &wave->bare->report.view : &none;
}

const gcnsim_exports *gcnsim_wave_exports(const gcnsim_wave *wave) {
    return wave->bare ? wave->bare->stage.exports : NULL;
}
