#include "sim/device/simulator.h"

#include "sim/exec/schedule/thread_pool.h"
#include "sim/support/error.h"
#include "sim/wave/bare_wave.h"

#include <gcnsim/check.h>
#include <gcnsim/runtime.h>
#include <stdlib.h>

gcnsim_status gcnsim_simulator_create(gcnsim_simulator **simulator, gcnsim_error *error) {
    struct thread_pool *thread_pool = thread_pool_create();
    *simulator = thread_pool ? calloc(1, sizeof **simulator) : NULL;
    if (!*simulator) {
        thread_pool_destroy(thread_pool);
        return fail_no_memory(error);
    }
    (*simulator)->thread_pool = thread_pool;
    report_init(&(*simulator)->report);
    return gcnsim_set_checks(*simulator, "all", error);
}

void simulator_destroy_waves(gcnsim_simulator *simulator, const gcnsim_code_object *object) {
    for (struct bare_wave *wave = simulator->waves, *next; wave; wave = next) {
        next = wave->next;
        if (!object || wave->object == object)
            gcnsim_wave_destroy(&wave->handle);
    }
}

void gcnsim_simulator_destroy(gcnsim_simulator *simulator) {
    if (!simulator)
        return;
    simulator_destroy_waves(simulator, NULL);
    while (simulator->observer_count)
        simulator_remove_observers(simulator, simulator->observers[0].context);
    thread_pool_destroy(simulator->thread_pool);
    simulator_unload_all(simulator);
    hostcall_release(&simulator->hostcall);
    address_space_release(&simulator->memory);
    report_release(&simulator->report);
    arena_free(&simulator->policy.arena);
    free(simulator);
}

gcnsim_status gcnsim_set_approximation(gcnsim_simulator *simulator, gcnsim_approximation approximation,
                                       gcnsim_error *error) {
    if ((unsigned)approximation > GCNSIM_APPROXIMATE_HIGH)
        return fail(error, GCNSIM_ERROR, "%d is not a gcnsim_approximation", (int)approximation);
    simulator->approximation = approximation;
    return GCNSIM_OK;
}

void gcnsim_cancel_interrupt(gcnsim_simulator *simulator) {
    simulator->interruption = false;
}

void gcnsim_interrupt(gcnsim_simulator *simulator) {
    simulator->interruption = true;
}

// A bare wave keeps pointers to the observers between its steps, so it must let go before they change.
static void detach_waves(gcnsim_simulator *simulator) {
    for (struct bare_wave *wave = simulator->waves; wave; wave = wave->next)
        bare_wave_detach(wave);
}

gcnsim_status simulator_add_observer(gcnsim_simulator *simulator, const struct observer *observer,
                                     gcnsim_error *error) {
    if (simulator->observer_count == MAX_OBSERVERS)
        return fail(error, GCNSIM_ERROR, "a simulator can have %d checks, traces, profiles and observers",
                    MAX_OBSERVERS);
    detach_waves(simulator);
    simulator->observers[simulator->observer_count++] = *observer;
    return GCNSIM_OK;
}

void simulator_remove_observers(gcnsim_simulator *simulator, const void *context) {
    detach_waves(simulator);
    size_t kept = 0;
    for (size_t i = 0; i < simulator->observer_count; i++) {
        const struct observer *observer = &simulator->observers[i];
        if (observer->context != context)
            simulator->observers[kept++] = *observer;
        else if (observer->release)
            observer->release(observer->context);
    }
    simulator->observer_count = kept;
}
