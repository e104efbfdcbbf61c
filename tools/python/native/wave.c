// A bare wave, which has a simulator to itself. Python keeps its code and its arrays alive.
#include "python/native/code.h"
#include "python/native/module.h"
#include "python/native/simulator.h"

#include "host/settings/float_mode.h"

#include <gcnsim/runtime.h>
#include <gcnsim/wave.h>

// A bare wave reports no progress, so it runs in parts, between which Ctrl-C can stop it.
enum { STEPS_BETWEEN_SIGNAL_CHECKS = 1 << 18 };

struct wave_call {
    struct run run;
    PyObject *object, *options;
    const char *name;
    const char *bytes; // to write, or NULL to read
    Py_ssize_t offset, size;
    int is_one_step;
};

static gcnsim_status find_wave(const struct run *run, gcnsim_wave **wave, gcnsim_error *error) {
    *wave = run->simulator->wave;
    return *wave ? GCNSIM_OK : refuse(error, "the simulator has no wave");
}

static gcnsim_status return_none(struct call *call) {
    call->result = Py_NewRef(Py_None);
    return GCNSIM_OK;
}

static gcnsim_status create_step(struct call *call, void *context) {
    struct wave_call *given = context;
    struct simulator *simulator = given->run.simulator;
    const struct code *code = PyCapsule_GetPointer(given->object, CODE_CAPSULE);
    TRY(python_status(code));
    const gcnsim_launch_options *launch = &given->run.settings->launch;
    gcnsim_wave_options options = {
        .stack_size = launch->stack_size, .simd = launch->simd, .jit = launch->jit};
    const struct node *keywords;
    TRY(to_node(call, "", given->options, &keywords));
    TRY(read_text(lookup(keywords, "function"), &options.function, &call->error));
    TRY(read_mode((struct setting){.option = lookup(keywords, "mode")}, &options.mode, &call->error));
    TRY(gcnsim_wave_create(simulator->simulator, code->object, &options, &simulator->wave, &call->error));
    return return_none(call);
}

PyObject *core_create_wave(PyObject *module, PyObject *arguments) {
    (void)module;
    struct wave_call given = {0};
    if (!PyArg_ParseTuple(arguments, "OOOO", &given.run.simulator_capsule, &given.run.settings_capsule,
                          &given.object, &given.options))
        return NULL;
    return run_on_simulator(&given.run, create_step);
}

// The bytes hold whole lanes, from lane 0 on.
static gcnsim_status register_step(struct call *call, void *context) {
    struct wave_call *given = context;
    gcnsim_wave *wave;
    gcnsim_register reg;
    TRY(find_wave(&given->run, &wave, &call->error));
    TRY(gcnsim_find_register(gcnsim_wave_target(wave), given->name, &reg, &call->error));
    size_t width = reg.count * sizeof(uint32_t), lanes = gcnsim_has_lanes(reg) ? GCNSIM_LANES : 1;
    if (given->bytes) {
        for (uint32_t lane = 0; lane < lanes && lane < (size_t)given->size / width; lane++)
            TRY(gcnsim_wave_write(wave, reg, lane, given->bytes + lane * width, &call->error));
        return return_none(call);
    }
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(lanes * width));
    call->result = Py_BuildValue("(Nn)", bytes, (Py_ssize_t)lanes);
    TRY(python_status(call->result));
    for (uint32_t lane = 0; lane < lanes; lane++)
        TRY(gcnsim_wave_read(wave, reg, lane, PyBytes_AsString(bytes) + lane * width, &call->error));
    return GCNSIM_OK;
}

PyObject *core_access_register(PyObject *module, PyObject *arguments) {
    (void)module;
    struct wave_call given = {0};
    if (!PyArg_ParseTuple(arguments, "Os|y#", &given.run.simulator_capsule, &given.name, &given.bytes,
                          &given.size))
        return NULL;
    return run_on_simulator(&given.run, register_step);
}

static gcnsim_status lds_step(struct call *call, void *context) {
    struct wave_call *given = context;
    gcnsim_wave *wave;
    size_t offset = (size_t)given->offset, size = (size_t)given->size;
    TRY(find_wave(&given->run, &wave, &call->error));
    if (given->offset < 0 || given->size < 0)
        return refuse(&call->error, "an offset or a size in LDS cannot be negative");
    if (given->bytes) {
        TRY(gcnsim_wave_write_lds(wave, offset, given->bytes, size, &call->error));
        return return_none(call);
    }
    call->result = PyBytes_FromStringAndSize(NULL, given->size);
    TRY(python_status(call->result));
    return gcnsim_wave_read_lds(wave, offset, PyBytes_AsString(call->result), size, &call->error);
}

PyObject *core_read_lds(PyObject *module, PyObject *arguments) {
    (void)module;
    struct wave_call given = {0};
    if (!PyArg_ParseTuple(arguments, "Onn", &given.run.simulator_capsule, &given.offset, &given.size))
        return NULL;
    return run_on_simulator(&given.run, lds_step);
}

PyObject *core_write_lds(PyObject *module, PyObject *arguments) {
    (void)module;
    struct wave_call given = {0};
    if (!PyArg_ParseTuple(arguments, "Ony#", &given.run.simulator_capsule, &given.offset, &given.bytes,
                          &given.size))
        return NULL;
    return run_on_simulator(&given.run, lds_step);
}

static void free_loan(PyObject *capsule) {
    struct array *array = PyCapsule_GetPointer(capsule, "gcnsim.loan");
    release_array(array);
    free(array);
}

// The result has the address, and an object that keeps the memory valid.
static gcnsim_status map_step(struct call *call, void *context) {
    struct wave_call *given = context;
    gcnsim_simulator *simulator = given->run.simulator->simulator;
    struct array *array = allocate(1, sizeof *array);
    call->result = PyCapsule_New(array, "gcnsim.loan", free_loan);
    TRY(python_status(call->result));
    TRY(borrow_array(given->object, array, &call->error));
    gcnsim_buffer buffer = {.data = array->data, .size = array->size};
    struct label label;
    snprintf(label.text, sizeof label.text, "buffer '%s'", given->name);
    TRY(gcnsim_map(simulator, &buffer, label.text, &call->error));
    describe_buffer(simulator, &buffer, array->type, array->is_read_only);
    gcnsim_status status = mark_poison(simulator, buffer.address, array, &call->error);
    call->result = Py_BuildValue("(KN)", (unsigned long long)buffer.address, call->result);
    if (status != GCNSIM_OK || !call->result)
        gcnsim_unmap(simulator, buffer.address, NULL);
    return call->result ? status : GCNSIM_ERROR;
}

PyObject *core_map_for_wave(PyObject *module, PyObject *arguments) {
    (void)module;
    struct wave_call given = {0};
    if (!PyArg_ParseTuple(arguments, "OOs", &given.run.simulator_capsule, &given.object, &given.name))
        return NULL;
    return run_on_simulator(&given.run, map_step);
}

static gcnsim_status run_in_parts(struct run *run, struct run_result *result) {
    uint64_t left =
        run->request.options.max_steps ? run->request.options.max_steps : GCNSIM_DEFAULT_MAX_STEPS;
    for (;;) {
        run->request.options.max_steps = min_u64(left, STEPS_BETWEEN_SIGNAL_CHECKS);
        left -= run->request.options.max_steps;
        if (run_in_session(&run->settings->session, &run->request, result, &run->call.error) !=
                GCNSIM_LIMIT ||
            !left || gcnsim_wave_is_finished(run->request.wave))
            return GCNSIM_OK;
        acquire_gil(&run->call);
        if (PyErr_CheckSignals() != 0)
            return GCNSIM_ERROR;
        release_gil(&run->call);
    }
}

static gcnsim_status run_wave_step(struct call *call, void *context) {
    struct wave_call *given = context;
    struct run *run = &given->run;
    const struct code *code = PyCapsule_GetPointer(given->object, CODE_CAPSULE);
    TRY(python_status(code));
    TRY(find_wave(run, &run->request.wave, &call->error));
    run->request.kind = RUN_WAVE;
    run->request.object = code->object;
    struct run_result result = {.object = code->object};
    if (given->is_one_step) {
        result.status = gcnsim_wave_step(run->request.wave, &call->error);
        result.report = gcnsim_wave_report(run->request.wave);
    } else {
        TRY(begin_running(run));
        TRY(run_in_parts(run, &result));
    }
    TRY(add_result(run, &result, code->name, 0));
    return end_running(run);
}

PyObject *core_run_wave(PyObject *module, PyObject *arguments) {
    (void)module;
    struct wave_call given = {0};
    if (!PyArg_ParseTuple(arguments, "OOOp", &given.run.simulator_capsule, &given.run.settings_capsule,
                          &given.object, &given.is_one_step))
        return NULL;
    return run_on_simulator(&given.run, run_wave_step);
}

static gcnsim_status state_step(struct call *call, void *context) {
    gcnsim_wave *wave;
    TRY(find_wave(context, &wave, &call->error));
    call->result = Py_BuildValue("(KN)", (unsigned long long)gcnsim_wave_pc(wave),
                                 PyBool_FromLong(gcnsim_wave_is_finished(wave)));
    return python_status(call->result);
}

PyObject *core_wave_state(PyObject *module, PyObject *simulator) {
    (void)module;
    struct run run = {.simulator_capsule = simulator};
    return run_on_simulator(&run, state_step);
}
