// Runs a shader, or draws with a vertex and a pixel shader. The keywords are the keys of a test file's case.
#include "python/native/code.h"
#include "python/native/module.h"
#include "python/native/simulator.h"

#include "host/shader/exports.h"
#include "host/shader/settings.h"

#define KEY(name) #name,

enum { EXPORT_TARGET_END = GCNSIM_TARGET_PARAM0 + GCNSIM_MAX_ATTRIBUTES };

struct shading {
    struct run run;
    PyObject *keywords, *input, *arrays;
    int wants_picture;

    struct words flags;
    struct code_store code;
    char target[TARGET_NAME_SIZE];
    struct shader_settings settings;
    struct named_memory memory;
    struct shader_request request;
    struct picture picture;
};

static void take_settings(const struct node *keywords, struct stage_settings *settings) {
    settings->place = keywords;
    settings->code.file.own = lookup(keywords, "file");
#define TAKE(name) settings->name.own = lookup(keywords, #name);
    STAGE_SETTINGS(TAKE)
}

static gcnsim_status read_keywords(struct shading *shading) {
    static const char *const keys[] = {"file", STAGE_SETTINGS(KEY) NULL};
    static const char *const vertex_keys[] = {"file", COMMON_SETTINGS(KEY) VERTEX_SETTINGS(KEY) NULL};
    struct call *call = &shading->run.call;
    const struct node *keywords;
    TRY(to_node(call, "", shading->keywords, &keywords));
    TRY(CHECK_KEYS(keywords, "the call", &call->error, keys));
    const struct node *vertex = lookup(keywords, "vertex_shader");
    if (vertex && (vertex->kind != NODE_MAPPING || vertex->count))
        TRY(CHECK_KEYS(vertex, "'vertex_shader'", &call->error, vertex_keys));
    take_settings(keywords, &shading->settings.main);
    take_settings(vertex, &shading->settings.vertex);
    shading->settings.is_for_picture = shading->wants_picture;
    return lookup(keywords, "file") ? GCNSIM_OK : refuse(&call->error, "the shader's file is missing");
}

// The arrays become named memory, which the settings can refer to.
static gcnsim_status name_arrays(struct shading *shading) {
    struct run *run = &shading->run;
    TRY(map_blocks(&shading->memory, (struct setting){0}, &run->call.error));
    TRY(map_arrays(run, false));
    for (size_t i = 0; i < run->mappings.count; i++) {
        const struct mapping *mapping = run->mappings.items[i];
        const struct array *array = &mapping->array;
        LIST_PUSH(shading->memory.blocks, ((struct memory_block){mapping->name.text,
                                                                 {mapping->address, array->data, array->size},
                                                                 .type = array->type,
                                                                 .number_type = array->type}));
    }
    return GCNSIM_OK;
}

static gcnsim_status add_stage(void *context, const struct shader_stage *stage, gcnsim_error *error) {
    (void)error;
    struct shading *shading = context;
    bool is_main = stage == &shading->request.main;
    const struct node *file = is_main ? NULL : value_of(shading->settings.vertex.code.file);
    file = file ? file : value_of(shading->settings.main.code.file);
    return add_result(&shading->run, &stage->result, file->text,
                      is_main && shading->request.vertex.result.report ? 2 : 0);
}

// Four dwords for each item, and a byte for each that has a bit for every channel that it exported.
static PyObject *read_exports(const struct shader_stage *stage, unsigned target) {
    gcnsim_export export;
    PyObject *bits = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(stage->item_count * sizeof export.bits));
    PyObject *channels = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)stage->item_count);
    for (size_t item = 0; bits && channels && item < stage->item_count; item++) {
        export = export_of(stage, item, target);
        memcpy(PyBytes_AsString(bits) + item * sizeof export.bits, export.values, sizeof export.values);
        PyBytes_AsString(channels)[item] = (char)(is_valid_item(stage, item) ? export.channels : 0);
    }
    return Py_BuildValue("(sNN)", name_export_target(target).text, bits, channels);
}

static PyObject *make_output(const struct shading *shading) {
    const struct shader_stage *stage = &shading->request.main;
    const struct picture *picture = &shading->picture;
    if (picture->pixels)
        return Py_BuildValue(
            "(IIN)", picture->height, picture->width,
            PyByteArray_FromStringAndSize((const char *)picture->pixels,
                                          (Py_ssize_t)picture->width * picture->height * CHANNELS));
    PyObject *list = PyList_New(0);
    for (unsigned target = 0; list && stage->result.exports && target < EXPORT_TARGET_END; target++) {
        if (!exported_channels(stage, target))
            continue;
        PyObject *exports = read_exports(stage, target);
        if (!exports || PyList_Append(list, exports) != 0)
            Py_CLEAR(list);
        Py_XDECREF(exports);
    }
    return list;
}

static gcnsim_status prepare_and_run(struct shading *shading) {
    struct run *run = &shading->run;
    struct shader_request *request = &shading->request;
    gcnsim_error *error = &run->call.error;
    const struct node *input;
    TRY(read_keywords(shading));
    TRY(to_node(&run->call, "", shading->input, &input));
    TRY(read_input(input, &shading->code.options, &shading->flags, error));
    TRY(add_named_arrays(run, shading->arrays));

    release_gil(&run->call);
    request->run = run->request;
    const char *target = shading->code.options.target;
    TRY(find_code(&shading->code, &shading->settings.main.code, target, &request->run.object, error));
    name_target(target, request->run.object, shading->target);
    shading->memory =
        (struct named_memory){request->run.simulator, request->run.object, .target = shading->target};
    request->memory = &shading->memory;
    TRY(name_arrays(shading));
    TRY(read_shader_request(&shading->settings, &shading->code, request, error));
    acquire_gil(&run->call);

    TRY(begin_running(run));
    TRY(run_shader_request(&run->settings->session, request, add_stage, shading, error));
    if (shading->wants_picture && has_ended(run->status))
        TRY(paint(request, &shading->picture, error));
    for (size_t i = 0; i < request->warnings.count; i++)
        add_warning(run, request->warnings.items[i]);
    TRY(end_running(run));
    run->call.result = Py_BuildValue("(NN)", run->call.result, make_output(shading));
    return python_status(run->call.result);
}

static gcnsim_status shade_step(struct call *call, void *context) {
    (void)call;
    return prepare_and_run(context);
}

// The simulator serves this one call, since the shader's buffers stay mapped in it.
PyObject *core_run_shader(PyObject *module, PyObject *arguments) {
    struct shading shading = {.code = EMPTY_CODE_STORE};
    if (!PyArg_ParseTuple(arguments, "OO!OOp", &shading.run.settings_capsule, &PyDict_Type, &shading.keywords,
                          &shading.input, &shading.arrays, &shading.wants_picture))
        return NULL;
    shading.run.simulator_capsule = core_create_simulator(module, NULL);
    PyObject *result = shading.run.simulator_capsule ? run_on_simulator(&shading.run, shade_step) : NULL;
    Py_XDECREF(shading.run.simulator_capsule);
    if (!shading.run.call.ran_out_of_memory) {
        free_picture(&shading.picture);
        free_shader_request(&shading.request);
        free_named_memory(&shading.memory);
        free_code_store(&shading.code);
        free_words(&shading.flags);
    }
    return result;
}
