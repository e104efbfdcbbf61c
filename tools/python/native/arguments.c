#include "python/native/arguments.h"

#include "host/base/text.h"
#include "host/data/values.h"

static gcnsim_status refuse_kind(const struct argument *argument, const char *given, gcnsim_error *error) {
    static const char *const wanted[] = {
        [GCNSIM_PARAMETER_VALUE] = "a value",
        [GCNSIM_PARAMETER_BUFFER] = "a pointer; give an array, or None",
        [GCNSIM_PARAMETER_LOCAL] = "a local pointer; give its size in bytes, as in gcnsim.local(1024)",
        [GCNSIM_PARAMETER_IMAGE] = "an image; give a gcnsim.Image",
        [GCNSIM_PARAMETER_SAMPLER] = "a sampler, such as \"sampler:linear,clamp,normalized\"",
    };
    if (!argument->parameter)
        return refuse(error,
                      "this is %s, but the kernel has no metadata; give an array, or a number with its type, "
                      "such as np.uint32(7)",
                      given);
    return refuse(error, "this is %s, but the kernel takes %s", given, wanted[argument->parameter->kind]);
}

static bool takes_value(const struct argument *argument) {
    return argument->parameter && argument->parameter->kind == GCNSIM_PARAMETER_VALUE;
}

// The type of a parameter that is one number, if the metadata tells it.
static gcnsim_type number_type(const struct argument *argument) {
    const gcnsim_parameter *parameter = argument->parameter;
    if (!parameter || parameter->kind != GCNSIM_PARAMETER_VALUE)
        return GCNSIM_TYPE_UNKNOWN;
    return parameter->size == type_size(parameter->type) ? parameter->type : GCNSIM_TYPE_UNKNOWN;
}

static gcnsim_status check_type(const struct argument *argument, gcnsim_type given, gcnsim_error *error) {
    gcnsim_type wanted = argument->parameter ? argument->parameter->type : GCNSIM_TYPE_UNKNOWN;
    if (!is_misread_as(given, wanted))
        return GCNSIM_OK;
    return refuse(
        error, "the array holds %s, but the kernel reads %s; convert it, or pass its bits with .view(\"%s\")",
        dtype_name(given), dtype_name(wanted), dtype_name(wanted));
}

static gcnsim_status give_bytes(struct argument *argument, const void *bytes, size_t size,
                                gcnsim_error *error) {
    if (argument->parameter && argument->parameter->size != size)
        return refuse(error, "this has %zu byte%s, but the kernel takes a value of %u", size, plural(size),
                      argument->parameter->size);
    argument->bytes = memcpy(allocate(size, 1), bytes, size);
    argument->size = size;
    argument->kind = ARGUMENT_VALUE;
    return GCNSIM_OK;
}

// Where the metadata has no type, an int is an integer and a float a float, of the parameter's size.
static gcnsim_status give_number(struct argument *argument, PyObject *number, gcnsim_error *error) {
    if (!takes_value(argument))
        return refuse_kind(argument, "a number", error);
    bool is_integer = PyIndex_Check(number);
    gcnsim_type type = number_type(argument);
    PyObject *plain = is_integer ? PyNumber_Index(number) : PyNumber_Float(number);
    PyObject *text = plain ? PyObject_Repr(plain) : NULL;
    const char *digits = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    gcnsim_status status = digits ? GCNSIM_OK : refuse_with_exception(error);
    if (digits && !argument->parameter->type)
        type = find_type(!is_integer ? 'f' : *digits == '-' ? 'i' : 'u', argument->parameter->size);
    if (digits && !type)
        status = refuse(
            error, "this is one number, but the kernel takes a value of %u bytes; give an array or bytes",
            argument->parameter->size);
    uint64_t bits;
    if (status == GCNSIM_OK)
        status = parse_value(type, digits, &bits, error);
    Py_XDECREF(text);
    Py_XDECREF(plain);
    return status == GCNSIM_OK ? give_bytes(argument, &bits, type_size(type), error) : status;
}

// A NumPy scalar is converted like any number where the parameter's type is known, and is otherwise taken as
// it is.
static gcnsim_status give_array_value(struct argument *argument, PyObject *object, const struct array *array,
                                      gcnsim_error *error) {
    if (array->is_scalar && array->type && array->size == type_size(array->type) && number_type(argument) &&
        array->type != number_type(argument) && !carries_bits_of(number_type(argument), array->type))
        return give_number(argument, object, error);
    TRY(check_type(argument, array->type, error));
    if (number_type(argument) && !array->is_scalar && array->type)
        return refuse_kind(argument, "an array", error);
    return give_bytes(argument, array->data, array->size, error);
}

// Metadata written by hand may call a pointer a value of 8 bytes, or there may be none. In doubt the array is
// taken as a value: as a pointer that faults, whereas a pointer in place of a value would go unnoticed.
static bool is_meant_as_value(const struct argument *argument, PyObject *object, const struct array *array) {
    const gcnsim_parameter *parameter = argument->parameter;
    return parameter ? parameter->type_name || parameter->size == array->size
                     : array->is_scalar || PyBytes_Check(object);
}

static gcnsim_status give_array(struct run *run, struct argument *argument, PyObject *object,
                                struct borrowed *borrowed) {
    gcnsim_error *error = &run->call.error;
    struct mapping *mapping;
    TRY(add_array(run, argument_name(argument).text, object, &mapping));
    bool may_be_value = !argument->parameter || takes_value(argument);
    bool may_be_pointer = check_takes_pointer(argument, "", error) == GCNSIM_OK;
    if (!may_be_value && !may_be_pointer)
        return refuse_kind(argument, "an array", error);
    if (may_be_value && (!may_be_pointer || is_meant_as_value(argument, object, &mapping->array))) {
        gcnsim_status status = give_array_value(argument, object, &mapping->array, error);
        release_array(&mapping->array);
        free(run->mappings.items[--run->mappings.count]);
        return status;
    }
    if (mapping->array.is_scalar && mapping->array.is_read_only)
        return refuse_kind(argument, "a number", error);
    argument->kind = ARGUMENT_BUFFER;
    borrowed->mapping = mapping;
    return check_type(argument, mapping->array.type, error);
}

static gcnsim_status give_spec(struct run *run, struct argument *argument, PyObject *spec) {
    const char *text;
    if (text_of(spec, &text, &run->call.error) != GCNSIM_OK)
        return refuse(&run->call.error, "%s: %s", argument_title(argument).text, run->call.error.message);
    return make_argument(run->simulator->simulator, text, argument, &run->call.error);
}

// The SPEC of a gcnsim.Image names a file with its texels.
static gcnsim_status give_image(struct run *run, struct argument *argument, PyObject *image,
                                struct borrowed *borrowed) {
    PyObject *texels = PyObject_GetAttrString(image, "texels");
    PyObject *spec = texels ? PyObject_CallMethod(image, "_spec", NULL) : NULL;
    gcnsim_status status = spec ? give_spec(run, argument, spec) : GCNSIM_ERROR;
    if (status == GCNSIM_OK && borrow_array(texels, &borrowed->texels, &run->call.error) != GCNSIM_OK)
        status = refuse(&run->call.error, "%s: %s", argument_title(argument).text, run->call.error.message);
    Py_XDECREF(spec);
    Py_XDECREF(texels);
    return status;
}

static gcnsim_status give(struct run *run, struct argument *argument, PyObject *object,
                          struct borrowed *borrowed) {
    gcnsim_error *error = &run->call.error;
    gcnsim_status status;
    if (argument->kind != ARGUMENT_UNSET)
        return refuse(error, "%s is given twice", argument_title(argument).text);
    if (PyUnicode_Check(object))
        return give_spec(run, argument, object);
    if (object == Py_None)
        status = check_takes_pointer(argument, "", error) == GCNSIM_OK
                     ? give_bytes(argument, &(uint64_t){0}, sizeof(uint64_t), error)
                     : refuse_kind(argument, "None", error);
    else if (PyLong_Check(object) || PyFloat_CheckExact(object))
        status = give_number(argument, object, error);
    else if (is_array(object))
        status = give_array(run, argument, object, borrowed);
    else if (PyObject_HasAttrString(object, "_spec"))
        return give_image(run, argument, object, borrowed);
    else
        status = refuse(error, "this is a %s; give an array or a number", class_name(object).text);
    return status == GCNSIM_OK ? status
                               : refuse(error, "%s: %s", argument_title(argument).text, error->message);
}

static gcnsim_status give_by_name(struct run *run, PyObject *named, struct python_arguments *arguments) {
    PyObject *key, *object;
    for (Py_ssize_t position = 0; PyDict_Next(named, &position, &key, &object);) {
        const char *name;
        struct argument *argument;
        TRY(text_of(key, &name, &run->call.error));
        TRY(find_argument(&arguments->list, name, strlen(name), &argument, &run->call.error));
        TRY(give(run, argument, object, &arguments->borrowed[argument->index]));
    }
    return GCNSIM_OK;
}

gcnsim_status take_arguments(struct run *run, PyObject *positional, PyObject *named,
                             struct python_arguments *arguments) {
    struct argument_list *list = &arguments->list;
    const gcnsim_kernel_info *info = gcnsim_kernel_describe(run->request.kernel);
    size_t count = (size_t)PyTuple_Size(positional);
    TRY(start_arguments(list, run->simulator->simulator, run->request.kernel, &run->call.error));
    if (!info->has_metadata)
        append_arguments(list, count);
    arguments->borrowed = allocate(list->count, sizeof *arguments->borrowed);
    if (count > list->count)
        return refuse(&run->call.error, "'%s' takes %zu argument%s, but was given %zu", info->plain_name,
                      list->count, plural(list->count), count);
    for (size_t i = 0; i < count; i++)
        TRY(give(run, &list->items[i], PyTuple_GetItem(positional, (Py_ssize_t)i), &arguments->borrowed[i]));
    TRY(give_by_name(run, named, arguments));
    for (const struct argument *argument = list->items; argument < list->items + list->count; argument++)
        if (argument->kind == ARGUMENT_UNSET)
            return refuse(&run->call.error, "%s is missing; if an option has its name, give it by position",
                          argument_title(argument).text);
    return GCNSIM_OK;
}

void pass_arguments(struct run *run, struct python_arguments *arguments) {
    for (size_t i = 0; i < arguments->list.count; i++)
        if (arguments->borrowed[i].mapping)
            arguments->list.items[i].buffer.address = arguments->borrowed[i].mapping->address;
    hand_over_arguments(&arguments->list, &run->request.options);
}

static void return_image(struct run *run, const struct argument *argument, const struct array *texels) {
    gcnsim_range written = gcnsim_written_range(run->simulator->simulator, &argument->texture.buffer);
    if (written.begin == written.end)
        return;
    if (!texels->is_read_only && texels->size == packed_texture_size(&argument->texture)) {
        pack_texture(&argument->texture, texels->data);
        return;
    }
    gcnsim_error warning;
    refuse(&warning, "%s: the kernel wrote to the image, but its array is read-only",
           argument_title(argument).text);
    add_warning(run, warning.message);
}

void return_arguments(struct run *run, const struct python_arguments *arguments) {
    for (size_t i = 0; i < arguments->list.count; i++) {
        const struct argument *argument = &arguments->list.items[i];
        if (arguments->borrowed[i].texels.data && argument->kind == ARGUMENT_IMAGE)
            return_image(run, argument, &arguments->borrowed[i].texels);
        if (argument->warning[0]) {
            gcnsim_error warning;
            refuse(&warning, "%s: %s", argument_title(argument).text, argument->warning);
            add_warning(run, warning.message);
        }
    }
}

void free_python_arguments(const struct run *run, struct python_arguments *arguments) {
    for (size_t i = 0; arguments->borrowed && i < arguments->list.count; i++) {
        release_array(&arguments->borrowed[i].texels);
        free_argument_memory(run->simulator->simulator, &arguments->list.items[i]);
    }
    free(arguments->borrowed);
    free_arguments(&arguments->list);
}
