// One call from Python into gcnsim. Its steps return a status as everywhere else, and a step that has set a
// Python exception returns GCNSIM_ERROR.
#ifndef PYTHON_NATIVE_CALL_H
#define PYTHON_NATIVE_CALL_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "host/base/failure.h"
#include "host/settings/setting.h"

#include <jansson.h>

struct call {
    gcnsim_error error;
    struct option_values values; // the nodes that to_node has made
    PyThreadState *thread;       // while the GIL is released
    bool is_about_argument;      // a failure raises ArgumentError
    bool ran_out_of_memory;
    PyObject *result;
};

typedef gcnsim_status call_step(struct call *call, void *context);

// Runs a step in the C locale, so that numbers have a decimal point. A failure, or a lack of memory in
// tools/host, sets an exception. It returns with the GIL held.
bool run_step(struct call *call, call_step *step, void *context);

// Frees what the call owns. Returns its result, or NULL if an exception is set.
PyObject *finish_call(struct call *call);

void release_gil(struct call *call);
void acquire_gil(struct call *call);

// Passes on the result of a Python function that gives NULL when it fails.
static inline gcnsim_status python_status(const void *result) {
    return result ? GCNSIM_OK : GCNSIM_ERROR;
}

// Turns the exception that is set into a message, unless it is one that must get through, such as Ctrl-C's.
gcnsim_status refuse_with_exception(gcnsim_error *error);

// The name of an object's class, for a message.
struct class_name {
    char text[80];
};

struct class_name class_name(PyObject *object);

// Refuses text with a NUL in it, which C would cut short. The result lasts as long as the object.
gcnsim_status text_of(PyObject *object, const char **text, gcnsim_error *error);

// Makes a setting from numbers, text, paths, lists and dictionaries. None gives NULL. `name` is for messages.
gcnsim_status to_node(struct call *call, const char *name, PyObject *object, const struct node **node);

// The text of a setting, or NULL if there is none.
gcnsim_status read_text(const struct node *node, const char **text, gcnsim_error *error);

// Takes ownership of `json`.
PyObject *from_json(json_t *json);

#endif
