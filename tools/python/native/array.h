// The memory of a Python object, borrowed without a copy through the buffer protocol or DLPack.
#ifndef PYTHON_NATIVE_ARRAY_H
#define PYTHON_NATIVE_ARRAY_H

#include "python/native/call.h"

#include <gcnsim/simulator.h>

struct array {
    char *data;
    size_t size;
    gcnsim_type type; // unknown for structs and plain bytes
    bool is_scalar, is_read_only;
    bool is_poisoned; // it is from gcnsim.undefined, so its poison stands for memory that was never written

    Py_buffer view;    // lends the memory, if its `obj` is set
    PyObject *capsule; // or else DLPack's does
};

bool is_array(PyObject *object);

// Refuses what a kernel cannot use as it lies, such as a transposed view. The array starts as zeros, and must
// be released even if this fails.
gcnsim_status borrow_array(PyObject *object, struct array *array, gcnsim_error *error);
void release_array(struct array *array);

// Tells the simulator what a mapped buffer is like: its type and whether it is read-only.
void describe_buffer(gcnsim_simulator *simulator, const gcnsim_buffer *buffer, gcnsim_type type,
                     bool is_read_only);

// Marks what still holds poison as never written, if the array that is mapped at this address is poisoned.
gcnsim_status mark_poison(gcnsim_simulator *simulator, uint64_t address, const struct array *array,
                          gcnsim_error *error);

// As NumPy spells it: "float32".
const char *dtype_name(gcnsim_type type);

#endif
