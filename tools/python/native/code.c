#include "python/native/code.h"

#include "host/base/text.h"
#include "python/native/module.h"
#include "python/native/simulator.h"

#include <gcnsim/layout.h>
#include <gcnsim/runtime.h>

gcnsim_status read_input(const struct node *options, struct input_options *input, struct words *flags,
                         gcnsim_error *error) {
    TRY(read_text(lookup(options, "target"), &input->target, error));
    TRY(read_text(lookup(options, "clang"), &input->clang, error));
    const struct node *list = lookup(options, "flags");
    for (size_t i = 0; i < item_count(list); i++) {
        const char *flag;
        TRY(read_text(item_at(list, i), &flag, error));
        add_word(flags, "%s", flag);
    }
    input->compiler_flags = (const char *const *)flags->items;
    input->compiler_flag_count = flags->count;
    return GCNSIM_OK;
}

struct opening {
    PyObject *name, *options;
    const char *bytes; // NULL if the name is a file's
    Py_ssize_t size;
    struct words flags;
};

static void close_code(PyObject *capsule) {
    struct code *code = PyCapsule_GetPointer(capsule, CODE_CAPSULE);
    gcnsim_code_object_close(code->object);
    free(code->name);
    free(code);
}

static gcnsim_status open_step(struct call *call, void *context) {
    struct opening *opening = context;
    const struct node *name, *options;
    struct input_options input = {0};
    TRY(to_node(call, "the file", opening->name, &name));
    TRY(to_node(call, "", opening->options, &options));
    TRY(read_input(options, &input, &opening->flags, &call->error));
    struct code *code = allocate(1, sizeof *code);
    call->result = PyCapsule_New(code, CODE_CAPSULE, close_code);
    TRY(python_status(call->result));
    code->name = copy_text(name ? name->text : "");
    release_gil(call);
    if (opening->bytes)
        return open_input_bytes(code->name, opening->bytes, (size_t)opening->size, &input, &code->object,
                                &call->error);
    code->triton = read_triton_metadata(code->name);
    return open_input(code->name, &input, &code->object, &call->error);
}

PyObject *core_open_code(PyObject *module, PyObject *arguments) {
    (void)module;
    struct opening opening = {0};
    struct call call = {0};
    if (PyArg_ParseTuple(arguments, "Oz#O", &opening.name, &opening.bytes, &opening.size, &opening.options))
        run_step(&call, open_step, &opening);
    if (!call.ran_out_of_memory)
        free_words(&opening.flags);
    return finish_call(&call);
}

static json_t *describe_parameters(const gcnsim_kernel_info *info) {
    static const char *const kinds[] = {
        [GCNSIM_PARAMETER_VALUE] = "value",     [GCNSIM_PARAMETER_BUFFER] = "buffer",
        [GCNSIM_PARAMETER_LOCAL] = "local",     [GCNSIM_PARAMETER_IMAGE] = "image",
        [GCNSIM_PARAMETER_SAMPLER] = "sampler", [GCNSIM_PARAMETER_OTHER] = "other"};
    json_t *list = json_array();
    for (const gcnsim_parameter *each = info->parameters; each < info->parameters + info->parameter_count;
         each++)
        json_array_append_new(
            list, json_pack("{s:o, s:s, s:o, s:s?, s:I}", "name", json_text(each->name), "kind",
                            kinds[each->kind], "type_name", json_text(each->type_name), "dtype",
                            each->type ? dtype_name(each->type) : NULL, "size", (json_int_t)each->size));
    return list;
}

static json_t *describe_kernel(const gcnsim_kernel *kernel) {
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(kernel);
    gcnsim_layout layout = gcnsim_kernel_layout(kernel);
    return json_pack("{s:o, s:o, s:o, s:I, s:I, s:I, s:I}", "name", json_text(info->plain_name), "symbol",
                     json_text(info->name), "parameters", describe_parameters(info), "lds_size",
                     (json_int_t)info->lds_size, "scratch_size", (json_int_t)info->scratch_size,
                     "vector_registers", (json_int_t)layout.vgpr_count + layout.agpr_count, "max_block_size",
                     (json_int_t)info->max_block_size);
}

static gcnsim_status describe_step(struct call *call, void *context) {
    const struct code *code = context;
    json_t *kernels = json_array();
    for (size_t i = 0; i < gcnsim_kernel_count(code->object); i++)
        if (json_array_append_new(kernels, describe_kernel(gcnsim_kernel_at(code->object, i))) != 0)
            exit_out_of_memory();
    call->result = from_json(
        json_pack("{s:s, s:o}", "target", gcnsim_code_object_target(code->object), "kernels", kernels));
    return python_status(call->result);
}

PyObject *core_describe_code(PyObject *module, PyObject *capsule) {
    (void)module;
    struct code *code = PyCapsule_GetPointer(capsule, CODE_CAPSULE);
    struct call call = {0};
    if (code)
        run_step(&call, describe_step, code);
    return finish_call(&call);
}

struct search {
    struct run run;
    PyObject *code;
    const char *name;
};

static gcnsim_status find_kernel_step(struct call *call, void *context) {
    const struct search *search = context;
    const struct code *code = PyCapsule_GetPointer(search->code, CODE_CAPSULE);
    TRY(python_status(code));
    const gcnsim_kernel *kernel;
    if (gcnsim_find_kernel(code->object, search->name, &kernel, &call->error) != GCNSIM_OK)
        return refuse(&call->error, "%s: %s", code->name, call->error.message);
    size_t index = 0;
    while (gcnsim_kernel_at(code->object, index) != kernel)
        index++;
    call->result = PyLong_FromSize_t(index);
    return python_status(call->result);
}

PyObject *core_find_kernel(PyObject *module, PyObject *arguments) {
    (void)module;
    struct search search = {0};
    if (PyArg_ParseTuple(arguments, "Oz", &search.code, &search.name))
        run_step(&search.run.call, find_kernel_step, &search);
    return finish_call(&search.run.call);
}

static gcnsim_status find_variable_step(struct call *call, void *context) {
    const struct search *search = context;
    const struct code *code = PyCapsule_GetPointer(search->code, CODE_CAPSULE);
    TRY(python_status(code));
    gcnsim_buffer variable;
    TRY(gcnsim_find_variable(search->run.simulator->simulator, code->object, search->name, &variable,
                             &call->error));
    call->result = Py_BuildValue("(Nn)", PyLong_FromVoidPtr(variable.data), (Py_ssize_t)variable.size);
    return python_status(call->result);
}

PyObject *core_find_variable(PyObject *module, PyObject *arguments) {
    (void)module;
    struct search search = {0};
    if (!PyArg_ParseTuple(arguments, "OOs", &search.run.simulator_capsule, &search.code, &search.name))
        return NULL;
    return run_on_simulator(&search.run, find_variable_step);
}

static gcnsim_status describe_target_step(struct call *call, void *target) {
    gcnsim_target_info info;
    TRY(gcnsim_describe_target(target, &info, &call->error));
    call->result = Py_BuildValue("(sII)", info.processor, info.lds_size, info.waves_per_cu);
    return python_status(call->result);
}

PyObject *core_describe_target(PyObject *module, PyObject *arguments) {
    (void)module;
    char *target;
    struct call call = {0};
    if (PyArg_ParseTuple(arguments, "s", &target))
        run_step(&call, describe_target_step, target);
    return finish_call(&call);
}
