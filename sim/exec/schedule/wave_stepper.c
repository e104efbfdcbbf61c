#include "sim/exec/schedule/wave_stepper.h"

#include "sim/exec/observe/observer_set.h"
#include "sim/support/pages.h"

#include <fenv.h>

enum { SLICE = 4096 }; // instructions between two checks of the code cache's size

struct wave_stepper *wave_stepper_create(const struct dispatch *dispatch) {
    struct wave_stepper *stepper = pages_allocate(sizeof *stepper, PAGES_SPARSE);
    if (!stepper)
        return NULL;
    shared_code_init(&stepper->code);
    shared_state_init(&stepper->shared, dispatch, &stepper->code);
    worker_prepare(&stepper->worker, &stepper->shared);
    struct workgroup *group = stepper->worker.resident = workgroup_create(&stepper->worker);
    if (!group) {
        wave_stepper_destroy(stepper);
        return NULL;
    }
    workgroup_start(&stepper->worker, group, 0);
    stepper->wave = group->waves;
    return stepper;
}

void wave_stepper_destroy(struct wave_stepper *stepper) {
    if (!stepper)
        return;
    if (stepper->worker.resident)
        workgroup_destroy(&stepper->shared, stepper->worker.resident);
    code_cache_clear(&stepper->worker.code);
    code_cache_clear(&stepper->worker.temporary_code);
    shared_code_release(&stepper->code);
    shared_state_release(&stepper->shared);
    pages_free(stepper, sizeof *stepper);
}

// Ops keep pointers to regions, which move if the owner maps memory between two runs.
static void forget_stale_translations(struct wave_stepper *stepper) {
    uint64_t version = stepper->worker.dispatch->memory->version;
    if (version == stepper->memory_version && stepper->worker.code.size < MAX_CODE_CACHE_SIZE)
        return;
    stepper->memory_version = version;
    code_cache_clear(&stepper->worker.code);
    shared_code_clear(&stepper->code);
    stepper->wave->next_block = stepper->worker.first_block = NULL;
}

// With no other wave to wait for, a barrier opens at once.
static void run_to_event(struct wave_stepper *stepper) {
    struct wave *wave = stepper->wave;
    do {
        wave->event = EVENT_NONE;
        if (must_stop(stepper->worker.dispatch)) {
            stop_wave(wave, NULL, GCNSIM_INTERRUPTED, ERROR_RULE("interrupt", "stop"),
                      read_pair(wave, REG_EXEC), "the wave was interrupted here");
            place_finding(wave, wave->pc, wave->steps + 1, &stepper->worker.stop_finding);
            return;
        }
        forget_stale_translations(stepper);
        run_wave(wave, SLICE);
        if (wave->event == EVENT_BLOCKED)
            stop_in_deadlock(wave);
        if (wave->event == EVENT_BARRIER) {
            NOTIFY_OBSERVERS(&stepper->worker.dispatch->observers, wave->group, pass_barrier, wave->group);
        }
    } while (wave->event != EVENT_END && wave->event != EVENT_STOP);
}

void wave_stepper_run(struct wave_stepper *stepper) {
    struct worker *worker = &stepper->worker;
    if (!worker_track_writes(worker)) {
        worker->outcome.status = GCNSIM_ERROR;
        return;
    }
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    run_to_event(stepper);
    fesetenv(&environment);
    worker_publish_writes(worker);
    worker->outcome.wave_instructions = stepper->wave->steps;
    worker->outcome.status = stepper->wave->event == EVENT_STOP ? worker->stop_status : GCNSIM_OK;
    worker->outcome.stop.finding = worker->stop_finding;
}
