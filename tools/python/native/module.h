// The functions of gcnsim._core, whose names in C start with core_. gcnsim/_core.pyi has their signatures.
#ifndef PYTHON_NATIVE_MODULE_H
#define PYTHON_NATIVE_MODULE_H

#include "python/native/call.h"

#define CORE_FUNCTIONS(X)            \
    X(create_simulator, METH_NOARGS) \
    X(create_settings, METH_O)       \
    X(open_code, METH_VARARGS)       \
    X(describe_code, METH_O)         \
    X(describe_target, METH_VARARGS) \
    X(find_kernel, METH_VARARGS)     \
    X(find_variable, METH_VARARGS)   \
    X(launch_kernel, METH_VARARGS)   \
    X(create_wave, METH_VARARGS)     \
    X(access_register, METH_VARARGS) \
    X(read_lds, METH_VARARGS)        \
    X(write_lds, METH_VARARGS)       \
    X(map_for_wave, METH_VARARGS)    \
    X(run_wave, METH_VARARGS)        \
    X(wave_state, METH_O)            \
    X(set_program, METH_VARARGS)     \
    X(is_shader_file, METH_VARARGS)  \
    X(open_shader, METH_VARARGS)     \
    X(run_shader, METH_VARARGS)

#define DECLARE(name, convention) PyObject *core_##name(PyObject *module, PyObject *arguments);
CORE_FUNCTIONS(DECLARE)
#undef DECLARE

#endif
