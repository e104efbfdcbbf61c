// The extension module gcnsim._core. It keeps to the stable ABI, so one build serves every Python from 3.11.
#include "python/native/module.h"

#include "host/base/installation.h"

#include <gcnsim/code_object.h>
#include <gcnsim/marks.h>

static gcnsim_status set_program_step(struct call *call, void *path) {
    set_program_path(path);
    call->result = Py_NewRef(Py_None);
    return GCNSIM_OK;
}

PyObject *core_set_program(PyObject *module, PyObject *arguments) {
    (void)module;
    char *path;
    struct call call = {0};
    if (PyArg_ParseTuple(arguments, "y", &path))
        run_step(&call, set_program_step, path);
    return finish_call(&call);
}

static PyObject *list_targets(void) {
    size_t count = 0;
    while (gcnsim_target_at(count))
        count++;
    PyObject *targets = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; targets && i < count; i++) {
        PyObject *name = PyUnicode_FromString(gcnsim_target_at(i));
        if (!name || PyTuple_SetItem(targets, (Py_ssize_t)i, name) != 0)
            Py_CLEAR(targets);
    }
    return targets;
}

PyMODINIT_FUNC PyInit__core(void); // NOLINT(bugprone-reserved-identifier): Python chooses the name

PyMODINIT_FUNC PyInit__core(void) {
#define ROW(name, convention) {#name, core_##name, convention, NULL},
    static PyMethodDef functions[] = {CORE_FUNCTIONS(ROW){0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gcnsim._core", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition), *targets = module ? list_targets() : NULL;
    if (!targets || PyModule_AddObjectRef(module, "TARGETS", targets) != 0 ||
        PyModule_AddIntConstant(module, "POISON", GCNSIM_POISON) != 0 ||
        PyModule_AddStringConstant(module, "VERSION", gcnsim_version()) != 0)
        Py_CLEAR(module);
    Py_XDECREF(targets);
    return module;
}
