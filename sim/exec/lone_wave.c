#include "sim/exec/lone_wave.h"

#include "sim/exec/audience.h"
#include "sim/memory/pages.h"

#include <fenv.h>

enum { SLICE = 4096 }; // instructions between two looks at the size of the code cache

struct lone_wave *lone_wave_create(const struct dispatch *dispatch) {
    struct lone_wave *lone = pages_allocate(sizeof *lone, PAGES_SPARSE);
    if (!lone)
        return NULL;
    team_prepare(&lone->team, dispatch);
    worker_prepare(&lone->worker, &lone->team);
    struct workgroup *group = lone->worker.resident = workgroup_create(&lone->worker);
    if (!group) {
        lone_wave_destroy(lone);
        return NULL;
    }
    workgroup_start(&lone->worker, group, 0);
    lone->wave = group->waves;
    return lone;
}

void lone_wave_destroy(struct lone_wave *lone) {
    if (!lone)
        return;
    if (lone->worker.resident)
        workgroup_destroy(&lone->team, lone->worker.resident);
    code_cache_clear(&lone->worker.code);
    code_cache_clear(&lone->worker.temporary_code);
    team_release(&lone->team);
    pages_free(lone, sizeof *lone);
}

// Ops remember regions, which move when the owner maps memory between two runs.
static void forget_stale_translations(struct lone_wave *lone) {
    uint64_t version = lone->worker.dispatch->memory->version;
    if (version == lone->memory_version && lone->worker.code.size < MAX_CODE_CACHE_SIZE)
        return;
    lone->memory_version = version;
    code_cache_clear(&lone->worker.code);
    lone->wave->next_block = NULL;
}

// With no other wave to wait for, a barrier opens at once.
static void run_to_event(struct lone_wave *lone) {
    struct wave *wave = lone->wave;
    wave->next_block = NULL; // the owner may have changed MODE
    do {
        wave->event = EVENT_NONE;
        if (must_stop(lone->worker.dispatch)) {
            stop_wave(wave, NULL, GCNSIM_INTERRUPTED, ERROR_RULE("interrupt", "stop"),
                      read_pair(wave, REG_EXEC), "the wave was interrupted here");
            place_finding(wave, wave->pc, wave->steps + 1, &lone->worker.stop_finding);
            return;
        }
        forget_stale_translations(lone);
        run_wave(wave, SLICE);
        if (wave->event == EVENT_BLOCKED)
            stop_in_deadlock(wave);
        if (wave->event == EVENT_BARRIER) {
            TELL_AUDIENCE(&lone->worker.dispatch->audience, wave->group, pass_barrier, wave->group);
        }
    } while (wave->event != EVENT_END && wave->event != EVENT_STOP);
}

void lone_wave_run(struct lone_wave *lone) {
    struct worker *worker = &lone->worker;
    if (!worker_track_writes(worker)) {
        worker->outcome.status = GCNSIM_ERROR;
        return;
    }
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    run_to_event(lone);
    fesetenv(&environment);
    worker_publish_writes(worker);
    worker->outcome.wave_instructions = lone->wave->steps;
    worker->outcome.status = lone->wave->event == EVENT_STOP ? worker->stop_status : GCNSIM_OK;
    worker->outcome.stop.finding = worker->stop_finding;
}
