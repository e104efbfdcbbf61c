// Python objects as a kernel's arguments.
#ifndef PYTHON_NATIVE_ARGUMENTS_H
#define PYTHON_NATIVE_ARGUMENTS_H

#include "python/native/simulator.h"

#include "host/arguments/argument_list.h"

// It starts as zeros.
struct python_arguments {
    struct argument_list list;
    struct borrowed {
        const struct mapping *mapping; // of a buffer that is the caller's array
        struct array texels;           // of an image, which get what the kernel writes
    } *borrowed;                       // for each of the list
};

// `positional` is a tuple, and `named` a dictionary. They must be freed even if this fails.
gcnsim_status take_arguments(struct run *run, PyObject *positional, PyObject *named,
                             struct python_arguments *arguments);

// Hands them to the run's request, once its arrays are mapped.
void pass_arguments(struct run *run, struct python_arguments *arguments);

// Copies written images back, and adds the arguments' warnings to the run.
void return_arguments(struct run *run, const struct python_arguments *arguments);

void free_python_arguments(const struct run *run, struct python_arguments *arguments);

#endif
