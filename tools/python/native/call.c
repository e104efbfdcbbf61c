#include "python/native/call.h"

#include <locale.h>

enum { DEEPEST_SETTING = 16 };

struct attempt {
    struct call *call;
    call_step *step;
    void *context;
    gcnsim_status status;
};

static void attempt_step(void *context) {
    struct attempt *attempt = context;
    attempt->status = attempt->step(attempt->call, attempt->context);
}

static PyObject *decode(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

static void raise_error(const struct call *call, gcnsim_status status) {
    const char *name = status == GCNSIM_UNSUPPORTED ? "UnsupportedError"
                       : call->is_about_argument    ? "ArgumentError"
                                                    : "InputError";
    PyObject *module = PyImport_ImportModule("gcnsim._errors");
    PyObject *type = module ? PyObject_GetAttrString(module, name) : NULL;
    PyObject *message = type ? decode(call->error.message) : NULL;
    if (message)
        PyErr_SetObject(type, message);
    Py_XDECREF(message);
    Py_XDECREF(type);
    Py_XDECREF(module);
}

bool run_step(struct call *call, call_step *step, void *context) {
    static locale_t c_locale; // the GIL guards it
    if (!c_locale)
        c_locale = newlocale(LC_ALL_MASK, "C", NULL);
    struct attempt attempt = {call, step, context, GCNSIM_ERROR};
    locale_t own_locale = uselocale(c_locale);
    call->ran_out_of_memory |= !run_recoverably(attempt_step, &attempt);
    uselocale(own_locale);
    acquire_gil(call);
    if (call->ran_out_of_memory)
        PyErr_NoMemory();
    else if (attempt.status != GCNSIM_OK && !PyErr_Occurred() && PyErr_CheckSignals() == 0)
        raise_error(call, attempt.status); // Ctrl-C also ends a compiler, whose failure is then no news
    return !PyErr_Occurred();
}

PyObject *finish_call(struct call *call) {
    if (!call->ran_out_of_memory)
        free_option_values(&call->values);
    if (PyErr_Occurred())
        Py_CLEAR(call->result);
    return call->result;
}

void release_gil(struct call *call) {
    call->thread = PyEval_SaveThread();
}

void acquire_gil(struct call *call) {
    if (call->thread)
        PyEval_RestoreThread(call->thread);
    call->thread = NULL;
}

gcnsim_status refuse_with_exception(gcnsim_error *error) {
    if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError))
        return GCNSIM_ERROR;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *message = PyObject_Str(value ? value : type);
    const char *text = message ? PyUnicode_AsUTF8AndSize(message, NULL) : NULL;
    if (text)
        refuse(error, "%s", text);
    Py_XDECREF(message);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return GCNSIM_ERROR;
}

struct class_name class_name(PyObject *object) {
    struct class_name name;
    PyObject *text = PyType_GetName(Py_TYPE(object));
    const char *letters = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    snprintf(name.text, sizeof name.text, "%s", letters ? letters : "?");
    Py_XDECREF(text);
    return name;
}

gcnsim_status text_of(PyObject *object, const char **text, gcnsim_error *error) {
    Py_ssize_t size;
    *text = PyUnicode_AsUTF8AndSize(object, &size);
    if (!*text)
        return refuse_with_exception(error);
    return strlen(*text) == (size_t)size ? GCNSIM_OK : refuse(error, "the text has a NUL character");
}

// A path may hold any bytes, so all text is encoded as paths are.
static gcnsim_status convert_scalar(struct call *call, const char *name, PyObject *object,
                                    const struct node **node) {
    bool is_number = PyLong_Check(object) || PyFloat_Check(object);
    PyObject *text = is_number ? PyObject_Str(object) : Py_NewRef(object), *bytes = NULL;
    bool is_converted = text && PyUnicode_FSConverter(text, (void *)&bytes);
    Py_XDECREF(text);
    if (!is_converted) {
        refuse_with_exception(&call->error);
        return refuse(&call->error, "%s: %s", name, call->error.message);
    }
    *node = make_option_node(&call->values, name, NODE_SCALAR, PyBytes_AsString(bytes));
    Py_DECREF(bytes);
    return GCNSIM_OK;
}

static gcnsim_status convert(struct call *call, const char *name, PyObject *object, unsigned depth,
                             const struct node **node);

// `items` is a tuple, whose items are pairs for a mapping. An entry whose value is None is left out.
static gcnsim_status convert_items(struct call *call, PyObject *items, unsigned depth, struct node *node) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(items); i++) {
        PyObject *item = PyTuple_GetItem(items, i);
        const struct node *key = NULL, *value = NULL;
        if (node->kind == NODE_MAPPING) {
            TRY(convert_scalar(call, node->path, PyTuple_GetItem(item, 0), &key));
            item = PyTuple_GetItem(item, 1);
            if (item == Py_None)
                continue;
        }
        // The keys of the outermost mapping are the keywords of a call, which messages should name.
        TRY(convert(call, key && !depth ? key->text : node->path, item, depth + 1, &value));
        add_node_item(node, key, value);
    }
    return GCNSIM_OK;
}

static gcnsim_status convert(struct call *call, const char *name, PyObject *object, unsigned depth,
                             const struct node **node) {
    if (PyLong_Check(object) || PyFloat_Check(object) || PyUnicode_Check(object))
        return convert_scalar(call, name, object, node);
    if (depth > DEEPEST_SETTING)
        return refuse(&call->error, "%s: the value is nested too deeply", name);
    bool is_mapping = PyDict_Check(object);
    if (!is_mapping && !PyList_Check(object) && !PyTuple_Check(object)) {
        if (!PyObject_HasAttrString(object, "tolist"))
            return convert_scalar(call, name, object, node);
        PyObject *plain = PyObject_CallMethod(object, "tolist", NULL);
        gcnsim_status status = plain ? convert(call, name, plain, depth + 1, node) : GCNSIM_ERROR;
        Py_XDECREF(plain);
        return status;
    }
    PyObject *list = is_mapping ? PyDict_Items(object) : Py_NewRef(object);
    PyObject *items = list ? PySequence_Tuple(list) : NULL;
    Py_XDECREF(list);
    TRY(python_status(items));
    struct node *made = make_option_node(&call->values, name, is_mapping ? NODE_MAPPING : NODE_LIST, "");
    *node = made;
    gcnsim_status status = convert_items(call, items, depth, made);
    Py_DECREF(items);
    return status;
}

gcnsim_status to_node(struct call *call, const char *name, PyObject *object, const struct node **node) {
    *node = NULL;
    return object == Py_None ? GCNSIM_OK : convert(call, name, object, 0, node);
}

gcnsim_status read_text(const struct node *node, const char **text, gcnsim_error *error) {
    *text = node ? node->text : NULL;
    return node ? need_text(node, "this", error) : GCNSIM_OK;
}

PyObject *from_json(json_t *json) {
    char *text = json ? json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    json_decref(json);
    if (!text)
        return PyErr_NoMemory();
    PyObject *module = PyImport_ImportModule("json");
    PyObject *object = module ? PyObject_CallMethod(module, "loads", "s", text) : NULL;
    Py_XDECREF(module);
    free(text);
    return object;
}
