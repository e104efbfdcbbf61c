#include "python/native/simulator.h"

#include "python/native/module.h"

#include <errno.h>
#include <gcnsim/runtime.h>
#include <time.h>

static void destroy_simulator(PyObject *capsule) {
    struct simulator *simulator = PyCapsule_GetPointer(capsule, SIMULATOR_CAPSULE);
    if (!simulator->is_broken)
        gcnsim_simulator_destroy(simulator->simulator);
    Py_XDECREF(simulator->settings);
    free(simulator->addresses.items);
    free(simulator);
}

PyObject *core_create_simulator(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    struct simulator *simulator = calloc(1, sizeof *simulator);
    if (!simulator || gcnsim_simulator_create(&simulator->simulator, NULL) != GCNSIM_OK) {
        free(simulator);
        return PyErr_NoMemory();
    }
    simulator->lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    return PyCapsule_New(simulator, SIMULATOR_CAPSULE, destroy_simulator);
}

// The thread that has the simulator may need the GIL to finish, and Ctrl-C must end the wait.
static gcnsim_status lock_simulator(struct run *run) {
    int cause = pthread_mutex_trylock(&run->simulator->lock);
    while (cause == EBUSY || cause == ETIMEDOUT) {
        if (PyErr_CheckSignals() != 0)
            return GCNSIM_ERROR;
        struct timespec end;
        clock_gettime(CLOCK_REALTIME, &end);
        end.tv_sec++;
        release_gil(&run->call);
        cause = pthread_mutex_timedlock(&run->simulator->lock, &end);
        acquire_gil(&run->call);
    }
    run->is_locked = !cause;
    return cause ? refuse(&run->call.error, "this thread is already running code of this module or wave")
                 : GCNSIM_OK;
}

// Runs the interpreter's signal handlers, and stops the launch if one raises an exception.
static void check_signals(void *context, uint64_t groups_done, uint64_t group_count) {
    (void)groups_done, (void)group_count;
    struct run *run = context;
    acquire_gil(&run->call);
    if (!PyErr_Occurred() && PyErr_CheckSignals() != 0)
        gcnsim_interrupt(run->simulator->simulator);
    release_gil(&run->call);
}

static gcnsim_status apply_settings(struct run *run) {
    struct simulator *simulator = run->simulator;
    run->settings = PyCapsule_GetPointer(run->settings_capsule, SETTINGS_CAPSULE);
    TRY(python_status(run->settings));
    run->request = (struct run_request){.simulator = simulator->simulator,
                                        .options = run->settings->launch,
                                        .leaves_signals_alone = true,
                                        .is_tallied_by_caller = true};
    run->request.options.on_progress = check_signals;
    run->request.options.context = run;
    if (simulator->settings == run->settings_capsule)
        return GCNSIM_OK;
    Py_CLEAR(simulator->settings);
    TRY(attach_session(&run->settings->session, simulator->simulator, NULL, &run->call.error));
    simulator->settings = Py_NewRef(run->settings_capsule);
    return GCNSIM_OK;
}

static gcnsim_status take_simulator(struct call *call, void *context) {
    struct run *run = context;
    run->simulator = PyCapsule_GetPointer(run->simulator_capsule, SIMULATOR_CAPSULE);
    TRY(python_status(run->simulator));
    TRY(lock_simulator(run));
    if (run->simulator->is_broken)
        return refuse(&call->error, "memory ran out in an earlier call, so the code must be loaded again");
    return run->settings_capsule ? apply_settings(run) : GCNSIM_OK;
}

gcnsim_status end_recording(struct run *run, json_t *json, gcnsim_error *error) {
    struct session *recording = run->recording;
    run->recording = NULL;
    if (recording->profile)
        gcnsim_profile_detach(recording->profile, run->simulator->simulator);
    gcnsim_status status = finish_recording(recording, json, error);
    free(recording);
    return status;
}

// For a run that failed before end_running.
static gcnsim_status drop_recording(struct call *call, void *context) {
    (void)call;
    json_t *ignored = must_exist(json_object());
    end_recording(context, ignored, &(gcnsim_error){""});
    json_decref(ignored);
    return GCNSIM_OK;
}

PyObject *run_on_simulator(struct run *run, call_step *step) {
    if (run_step(&run->call, take_simulator, run))
        run_step(&run->call, step, run);
    if (run->recording && !run->call.ran_out_of_memory)
        run_step(&run->call, drop_recording, run);
    if (run->is_locked) {
        run->simulator->is_broken |= run->call.ran_out_of_memory;
        gcnsim_cancel_interrupt(run->simulator->simulator);
        release_arrays(run);
        pthread_mutex_unlock(&run->simulator->lock);
    }
    json_decref(run->details);
    return finish_call(&run->call);
}

gcnsim_status begin_running(struct run *run) {
    const struct session_options *options = &run->settings->recording;
    if (options->trace.path || options->profile.row_limit) {
        run->recording = allocate(1, sizeof *run->recording);
        run->recording->options = *options;
        TRY(start_recording(run->recording, &run->call.error));
        TRY(attach_recording(run->recording, run->simulator->simulator, NULL, &run->call.error));
    }
    release_gil(&run->call);
    return GCNSIM_OK;
}
