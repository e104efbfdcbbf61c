#include "python/native/array.h"

#include "host/base/text.h"
#include "host/data/values.h"
#include "python/native/dlpack.h"

#include <gcnsim/marks.h>
#include <gcnsim/runtime.h>

static gcnsim_status refuse_layout(gcnsim_error *error) {
    return refuse(
        error, "the array is not contiguous in C order, so the kernel would see other elements than you do; "
               "give a contiguous one, as from np.ascontiguousarray() or tensor.contiguous()");
}

bool is_array(PyObject *object) {
    return PyObject_CheckBuffer(object) || PyObject_HasAttrString(object, "__dlpack__");
}

const char *dtype_name(gcnsim_type type) {
    static const char *const names[] = {
        [GCNSIM_TYPE_UNKNOWN] = "void", [GCNSIM_TYPE_U8] = "uint8",    [GCNSIM_TYPE_I8] = "int8",
        [GCNSIM_TYPE_U16] = "uint16",   [GCNSIM_TYPE_I16] = "int16",   [GCNSIM_TYPE_U32] = "uint32",
        [GCNSIM_TYPE_I32] = "int32",    [GCNSIM_TYPE_U64] = "uint64",  [GCNSIM_TYPE_I64] = "int64",
        [GCNSIM_TYPE_F16] = "float16",  [GCNSIM_TYPE_F32] = "float32", [GCNSIM_TYPE_F64] = "float64",
    };
    return type < COUNT_OF(names) ? names[type] : other_type_name(type);
}

// The format is that of Python's struct module. The names of a struct's fields stand between colons.
static gcnsim_status read_format(const char *format, size_t item_size, gcnsim_type *type,
                                 gcnsim_error *error) {
    bool is_name = false;
    for (const char *letter = format; *letter; letter++) {
        is_name ^= *letter == ':';
        if (!is_name && *letter == 'O')
            return refuse(error, "the array holds Python objects; give it a dtype of numbers");
        if (!is_name && (*letter == '>' || *letter == '!'))
            return refuse(error, "the array is big-endian, and the GPU is little-endian");
    }
    format += strspn(format, "@=<^");
    if (*format == 'Z')
        *type = find_type('f', item_size / 2);
    else if (strlen(format) == 1 && strchr("efdbhilqnBHILQN?", *format))
        *type = find_type(strchr("efd", *format) ? 'f' : strchr("bhilqn", *format) ? 'i' : 'u', item_size);
    return GCNSIM_OK;
}

// The buffer protocol has no format for the types of ml_dtypes. Those that gcnsim has no name for are bytes.
static gcnsim_status read_dtype(PyObject *object, gcnsim_type *type, gcnsim_error *error) {
    PyObject *dtype = PyObject_GetAttrString(object, "dtype");
    PyObject *name = dtype ? PyObject_GetAttrString(dtype, "name") : NULL;
    const char *text = name ? PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    gcnsim_status status = text ? GCNSIM_OK : refuse_with_exception(error);
    if (text && (starts_with(text, "float") || starts_with(text, "bfloat") || starts_with(text, "int") ||
                 starts_with(text, "uint")))
        *type = type_with_name(text) ? type_with_name(text) : GCNSIM_TYPE_U8;
    else if (text)
        status = refuse(error, "a kernel cannot take the dtype %s", text);
    Py_XDECREF(name);
    Py_XDECREF(dtype);
    return status;
}

static gcnsim_status borrow_buffer(PyObject *object, struct array *array, gcnsim_error *error) {
    Py_buffer *view = &array->view;
    if (PyObject_GetBuffer(object, view, PyBUF_RECORDS_RO) == 0) {
        if (!PyBytes_Check(object) && !PyByteArray_Check(object) && view->format)
            TRY(read_format(view->format, (size_t)view->itemsize, &array->type, error));
    } else {
        PyErr_Clear();
        if (PyObject_GetBuffer(object, view, PyBUF_STRIDED_RO) != 0)
            return refuse_with_exception(error);
        TRY(read_dtype(object, &array->type, error));
    }
    array->data = view->buf;
    array->size = (size_t)view->len;
    array->is_scalar = !view->ndim;
    array->is_read_only = view->readonly;
    return PyBuffer_IsContiguous(view, 'C') ? GCNSIM_OK : refuse_layout(error);
}

static gcnsim_type dlpack_type(const struct dlpack_tensor *tensor) {
    size_t size = tensor->bits / 8;
    switch (tensor->code) {
    case DLPACK_INT: return find_type('i', size);
    case DLPACK_UINT:
    case DLPACK_BOOL: return find_type('u', size);
    case DLPACK_FLOAT: return find_type('f', size);
    case DLPACK_COMPLEX: return find_type('f', size / 2);
    case DLPACK_BFLOAT: return GCNSIM_TYPE_BF16;
    case DLPACK_E4M3FN: return GCNSIM_TYPE_FP8_OCP;
    case DLPACK_E4M3FNUZ: return GCNSIM_TYPE_FP8_FNUZ;
    case DLPACK_E5M2: return GCNSIM_TYPE_BF8_OCP;
    case DLPACK_E5M2FNUZ: return GCNSIM_TYPE_BF8_FNUZ;
    default: return GCNSIM_TYPE_U8;
    }
}

static gcnsim_status read_tensor(const struct dlpack_tensor *tensor, struct array *array,
                                 gcnsim_error *error) {
    if (tensor->device_type != DLPACK_CPU)
        return refuse(error, "the array is not in the host's memory");
    uint64_t count = 1;
    bool is_contiguous = true;
    for (int32_t axis = tensor->rank; axis-- > 0;) {
        is_contiguous &=
            !tensor->strides || tensor->shape[axis] == 1 || (uint64_t)tensor->strides[axis] == count;
        count *= (uint64_t)tensor->shape[axis];
    }
    array->data = count ? (char *)tensor->data + tensor->byte_offset : NULL;
    array->size = count * tensor->bits * tensor->lanes / 8;
    array->type = dlpack_type(tensor);
    array->is_scalar = !tensor->rank;
    return is_contiguous || !count ? GCNSIM_OK : refuse_layout(error);
}

// A producer from before version 1 takes no keywords.
static PyObject *export_tensor(PyObject *object) {
    PyObject *method = PyObject_GetAttrString(object, "__dlpack__");
    PyObject *none = PyTuple_New(0), *keywords = Py_BuildValue("{s:(ii)}", "max_version", 1, 1);
    PyObject *capsule = method && none && keywords ? PyObject_Call(method, none, keywords) : NULL;
    if (method && !capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        capsule = PyObject_CallNoArgs(method);
    }
    Py_XDECREF(method);
    Py_XDECREF(none);
    Py_XDECREF(keywords);
    return capsule;
}

// The capsule keeps its name, so it still owns the tensor, and frees that when it is released.
static gcnsim_status borrow_tensor(PyObject *object, struct array *array, gcnsim_error *error) {
    array->capsule = export_tensor(object);
    if (!array->capsule)
        return refuse_with_exception(error);
    if (PyCapsule_IsValid(array->capsule, "dltensor"))
        return read_tensor(PyCapsule_GetPointer(array->capsule, "dltensor"), array, error);
    if (!PyCapsule_IsValid(array->capsule, "dltensor_versioned"))
        return refuse(error, "its __dlpack__ gave no DLPack capsule");
    const struct dlpack_versioned *versioned = PyCapsule_GetPointer(array->capsule, "dltensor_versioned");
    if (versioned->major != 1)
        return refuse(error, "it uses version %u of DLPack, and gcnsim knows version 1", versioned->major);
    array->is_read_only = versioned->flags & (DLPACK_READ_ONLY | DLPACK_IS_COPIED);
    return read_tensor(&versioned->tensor, array, error);
}

gcnsim_status borrow_array(PyObject *object, struct array *array, gcnsim_error *error) {
    static char nothing[sizeof(uint64_t)] __attribute__((aligned));
    if (PyObject_CheckBuffer(object))
        TRY(borrow_buffer(object, array, error));
    else if (is_array(object))
        TRY(borrow_tensor(object, array, error));
    else
        return refuse(error, "this is a %s, not an array", class_name(object).text);
    // The test of the class spares plain arrays a lookup that fails.
    array->is_poisoned = PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_HEAPTYPE) && !array->is_read_only &&
                         PyObject_HasAttrString(object, "_is_poisoned");
    if (!array->size)
        array->data = nothing;
    if (!array->data)
        return refuse(error, "the array has no memory");
    if (array->type && (uintptr_t)array->data % type_size(array->type))
        return refuse(error, "the array's elements are not aligned; give a copy");
    return GCNSIM_OK;
}

void release_array(struct array *array) {
    if (array->view.obj)
        PyBuffer_Release(&array->view);
    Py_CLEAR(array->capsule);
}

void describe_buffer(gcnsim_simulator *simulator, const gcnsim_buffer *buffer, gcnsim_type type,
                     bool is_read_only) {
    gcnsim_set_element_type(simulator, buffer, type);
    if (is_read_only)
        gcnsim_set_read_only(simulator, buffer);
}

gcnsim_status mark_poison(gcnsim_simulator *simulator, uint64_t address, const struct array *array,
                          gcnsim_error *error) {
    if (!array->is_poisoned)
        return GCNSIM_OK;
    return gcnsim_mark_undefined(simulator, address, array->size, GCNSIM_ONLY_POISON, error);
}
