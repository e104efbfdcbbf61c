// Loads GLSL and SPIR-V, which become machine code only when they run.
#include "python/native/code.h"
#include "python/native/module.h"

struct opening {
    PyObject *file, *options;
    struct shaders *shaders;
};

static void close_shaders(PyObject *capsule) {
    struct shaders *shaders = PyCapsule_GetPointer(capsule, SHADERS_CAPSULE);
    if (shaders->is_broken)
        return;
    free_code_store(&shaders->store);
    free_words(&shaders->flags);
    free_option_values(&shaders->values);
    free(shaders);
}

// Compiles the file at once, if there is one, so that its errors show where it is loaded.
static gcnsim_status open_step(struct call *call, void *context) {
    struct opening *opening = context;
    struct code_settings code = {0};
    const struct node *options;
    TRY(to_node(call, "", opening->file, &code.file.own));
    TRY(to_node(call, "", opening->options, &options));
    struct shaders *shaders = opening->shaders = allocate(1, sizeof *shaders);
    *shaders = (struct shaders){.values = call->values, .store = EMPTY_CODE_STORE};
    call->values = (struct option_values){0};
    call->result = PyCapsule_New(shaders, SHADERS_CAPSULE, close_shaders);
    TRY(python_status(call->result));
    TRY(read_input(options, &shaders->store.options, &shaders->flags, &call->error));
    char target[TARGET_NAME_SIZE] = "";
    const gcnsim_code_object *object = NULL;
    struct spirv_module *module;
    release_gil(call);
    if (code.file.own) {
        TRY(prepare_code(&shaders->store, &code, shaders->store.options.target, &object, target,
                         &call->error));
        TRY(find_module(&shaders->store, &code, NULL, GCNSIM_STAGE_UNKNOWN, &module, &call->error));
    }
    acquire_gil(call);
    call->result = Py_BuildValue("(Ns)", call->result, target);
    return python_status(call->result);
}

PyObject *core_open_shader(PyObject *module, PyObject *arguments) {
    (void)module;
    struct opening opening = {0};
    struct call call = {0};
    if (PyArg_ParseTuple(arguments, "OO", &opening.file, &opening.options))
        run_step(&call, open_step, &opening);
    if (call.ran_out_of_memory && call.result)
        opening.shaders->is_broken = true;
    return finish_call(&call);
}

PyObject *core_is_shader_file(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    Py_ssize_t size;
    return PyArg_ParseTuple(arguments, "y#", &path, &size)
               ? PyBool_FromLong(strlen(path) == (size_t)size && is_shader_file(path))
               : NULL;
}
