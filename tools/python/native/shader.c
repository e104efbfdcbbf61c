// Runs a shader, or draws with a vertex and a pixel shader. The keywords are the keys of a test file's case.
#include "python/native/code.h"
#include "python/native/module.h"
#include "python/native/simulator.h"

#include "host/data/values.h"
#include "host/shader/exports.h"
#include "host/shader/settings.h"

#define KEY(name) #name,

enum { EXPORT_TARGET_END = GCNSIM_TARGET_PARAM0 + GCNSIM_MAX_ATTRIBUTES };

struct shading {
    struct run run;
    PyObject *keywords, *shaders_capsule, *memory_arrays, *arrays;
    int wants_picture;

    struct shaders *shaders;
    size_t memory_count; // of the run's mappings; the rest are arguments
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
                                                                 .number_type = array->type,
                                                                 .is_array = i >= shading->memory_count,
                                                                 .is_read_only = array->is_read_only}));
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

// Takes ownership of the item. The list becomes NULL if anything fails.
static void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) != 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *list_exports(const struct shader_stage *stage) {
    PyObject *list = PyList_New(0);
    for (unsigned target = 0; list && stage->result.exports && target < EXPORT_TARGET_END; target++)
        if (exported_channels(stage, target))
            append(&list, read_exports(stage, target));
    return list;
}

// Which channels of which target each of a shader file's outputs is.
static PyObject *list_outputs(const struct module_stage *stage) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && stage && i < stage->outputs.count; i++) {
        const struct shader_output *output = &stage->outputs.items[i];
        if (type_size(output->type) == sizeof(uint32_t))
            append(&list,
                   Py_BuildValue("(ssIIs)", output->name.text, name_export_target(output->target).text,
                                 output->first_channel, output->channel_count, dtype_name(output->type)));
    }
    return list;
}

static PyObject *make_output(const struct shading *shading) {
    const struct shader_stage *stage = &shading->request.main;
    const struct picture *picture = &shading->picture;
    if (picture->pixels)
        return Py_BuildValue(
            "(IIN)", picture->height, picture->width,
            PyByteArray_FromStringAndSize((const char *)picture->pixels,
                                          (Py_ssize_t)picture->width * picture->height * CHANNELS));
    return Py_BuildValue("(NN)", list_exports(stage), list_outputs(stage->module));
}

static gcnsim_status prepare_and_run(struct shading *shading) {
    struct run *run = &shading->run;
    struct shader_request *request = &shading->request;
    gcnsim_error *error = &run->call.error;
    TRY(read_keywords(shading));
    shading->shaders = PyCapsule_GetPointer(shading->shaders_capsule, SHADERS_CAPSULE);
    TRY(python_status(shading->shaders));
    if (shading->shaders->is_broken)
        return refuse(error, "memory ran out in an earlier call, so the shader must be loaded again");
    struct code_store *store = &shading->shaders->store;
    run->call.is_about_argument = true;
    TRY(add_named_arrays(run, shading->memory_arrays, "memory"));
    shading->memory_count = run->mappings.count;
    TRY(add_named_arrays(run, shading->arrays, "argument"));
    run->call.is_about_argument = false;

    release_gil(&run->call);
    request->run = run->request;
    TRY(prepare_code(store, &shading->settings.main.code, store->options.target, &request->run.object,
                     shading->target, error));
    shading->memory =
        (struct named_memory){request->run.simulator, request->run.object, .target = shading->target};
    request->memory = &shading->memory;
    TRY(name_arrays(shading));
    TRY(read_shader_request(&shading->settings, store, request, error));
    acquire_gil(&run->call);

    TRY(begin_running(run));
    TRY(run_shader_request(&run->settings->session, request, add_stage, shading, error));
    return_copied_arrays(request->vertex.module);
    return_copied_arrays(request->main.module);
    if (shading->wants_picture && has_ended(run->status))
        TRY(paint(request, &shading->picture, error));
    for (size_t i = 0; i < request->warnings.count; i++)
        add_warning(run, request->warnings.items[i]);
    // A shader file's argument that nobody gave gets a default, which a test must not rely on unawares.
    for (size_t i = 0; request->main.module && i < request->assumptions.count; i++) {
        gcnsim_error warning;
        refuse(&warning, "assuming %s", request->assumptions.items[i]);
        add_warning(run, warning.message);
    }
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
    struct shading shading = {0};
    if (!PyArg_ParseTuple(arguments, "OO!OOOp", &shading.run.settings_capsule, &PyDict_Type,
                          &shading.keywords, &shading.shaders_capsule, &shading.memory_arrays,
                          &shading.arrays, &shading.wants_picture))
        return NULL;
    shading.run.simulator_capsule = core_create_simulator(module, NULL);
    PyObject *result = shading.run.simulator_capsule ? run_on_simulator(&shading.run, shade_step) : NULL;
    Py_XDECREF(shading.run.simulator_capsule);
    if (!shading.run.call.ran_out_of_memory) {
        free_picture(&shading.picture);
        free_shader_request(&shading.request);
        free_named_memory(&shading.memory);
    } else if (shading.shaders) {
        shading.shaders->is_broken = true;
    }
    return result;
}
