// Launches a kernel.
#include "python/native/arguments.h"
#include "python/native/code.h"
#include "python/native/module.h"

#include "host/settings/value.h"

struct launch {
    struct run run;
    PyObject *code;
    Py_ssize_t kernel;
    PyObject *positional, *named, *grid, *groups, *block, *offset, *lds, *memory;
    int is_cooperative;
    struct python_arguments arguments;
};

static gcnsim_status read_geometry(struct launch *launch, gcnsim_launch_options *options) {
    struct call *call = &launch->run.call;
    struct setting items = {0}, groups = {0};
    const struct node *grid, *block, *offset, *lds;
    TRY(to_node(call, "grid", launch->grid, &items.option));
    TRY(to_node(call, "groups", launch->groups, &groups.option));
    TRY(to_node(call, "block", launch->block, &block));
    TRY(to_node(call, "offset", launch->offset, &offset));
    TRY(to_node(call, "lds", launch->lds, &lds));
    TRY(choose_grid(items, groups, &grid, &options->grid_counts_groups, &call->error));
    if (!grid)
        return refuse(&call->error, "the launch needs a size: give grid, in work-items, or groups");
    options->cooperative = launch->is_cooperative;
    TRY(read_dword(lds, 0, UINT32_MAX, &options->dynamic_lds_size, &call->error));
    return read_launch_sizes(grid, block, offset, options, &call->error);
}

static gcnsim_status prepare_and_run(struct launch *launch) {
    struct run *run = &launch->run;
    struct run_request *request = &run->request;
    const struct code *code = PyCapsule_GetPointer(launch->code, CODE_CAPSULE);
    TRY(python_status(code));
    if ((size_t)launch->kernel >= gcnsim_kernel_count(code->object))
        return refuse(&run->call.error, "there is no kernel %zd", launch->kernel);
    request->object = code->object;
    request->kernel = gcnsim_kernel_at(code->object, (size_t)launch->kernel);

    run->call.is_about_argument = true;
    TRY(take_arguments(run, launch->positional, launch->named, &launch->arguments));
    if (launch->memory != Py_None)
        TRY(add_named_arrays(run, launch->memory, "memory"));
    run->call.is_about_argument = false;
    TRY(read_geometry(launch, &request->options));
    TRY(apply_triton_metadata(&code->triton, request->kernel, &request->options, &run->call.error));
    TRY(map_arrays(run, launch->memory != Py_None));
    pass_arguments(run, &launch->arguments);

    struct run_result result;
    TRY(begin_running(run));
    run_in_session(&run->settings->session, request, &result, &run->call.error);
    TRY(add_result(run, &result, code->name, 0));
    return_arguments(run, &launch->arguments);
    return end_running(run);
}

static gcnsim_status launch_step(struct call *call, void *context) {
    struct launch *launch = context;
    gcnsim_status status = prepare_and_run(launch);
    acquire_gil(call);
    free_python_arguments(&launch->run, &launch->arguments);
    return status;
}

PyObject *core_launch_kernel(PyObject *module, PyObject *arguments) {
    (void)module;
    struct launch launch = {0};
    if (!PyArg_ParseTuple(arguments, "OOOnO!O!OOOOOpO", &launch.run.simulator_capsule,
                          &launch.run.settings_capsule, &launch.code, &launch.kernel, &PyTuple_Type,
                          &launch.positional, &PyDict_Type, &launch.named, &launch.grid, &launch.groups,
                          &launch.block, &launch.offset, &launch.lds, &launch.is_cooperative, &launch.memory))
        return NULL;
    return run_on_simulator(&launch.run, launch_step);
}
