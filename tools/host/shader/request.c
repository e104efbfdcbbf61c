#include "host/shader/request.h"

#include "host/base/failure.h"
#include "host/session/trace_sections.h"
#include "host/shader/exports.h"

#include <string.h>

gcnsim_status allocate_floats(const struct named_memory *memory, size_t count, float **floats,
                              gcnsim_error *error) {
    void *data = NULL;
    TRY(allocate_data(memory, (count + 1) * sizeof **floats, &data, error));
    *floats = data;
    return GCNSIM_OK;
}

static gcnsim_status blame_stage(const struct shader_stage *stage, gcnsim_status status,
                                 gcnsim_error *error) {
    return stage->place ? blame(stage->place, status, error) : status;
}

enum { NO_SOURCE = GCNSIM_TARGET_COUNT, SOURCE_IS_PRIMITIVE_ID };

// The export target of the vertex stage that feeds a parameter. Shader files are compiled apart, and meet by
// location.
static unsigned source_of(const struct shader_request *request, unsigned parameter) {
    const struct module_stage *fragment = request->main.module;
    if (!fragment)
        return GCNSIM_TARGET_PARAM0 + parameter;
    if (fragment->location_of[parameter] == NO_LOCATION)
        return parameter < fragment->parameter_count ? SOURCE_IS_PRIMITIVE_ID : NO_SOURCE;
    int source = request->vertex.module->parameter_of[fragment->location_of[parameter]];
    return source == NO_PARAMETER ? NO_SOURCE : GCNSIM_TARGET_PARAM0 + (unsigned)source;
}

// Gives the draw the positions and parameters that the vertex stage has exported.
static gcnsim_status take_vertices(struct shader_request *request, gcnsim_error *error) {
    const struct shader_stage *vertices = &request->vertex;
    gcnsim_draw *draw = &request->main.draw;
    for (unsigned parameter = 0; parameter < GCNSIM_MAX_ATTRIBUTES; parameter++) {
        unsigned source = source_of(request, parameter);
        unsigned channels = source == SOURCE_IS_PRIMITIVE_ID ? 1 : exported_channels(vertices, source);
        draw->missing_channels[parameter] = (uint8_t)(0xf & ~channels);
        draw->parameter_count = channels ? parameter + 1 : draw->parameter_count;
    }
    float *positions, *parameters;
    TRY(allocate_floats(request->memory, vertices->item_count * CHANNELS, &positions, error));
    TRY(allocate_floats(request->memory, vertices->item_count * draw->parameter_count * CHANNELS, &parameters,
                        error));
    draw->positions = positions;
    draw->parameters = parameters;
    draw->primitive_count = vertices->item_count / PRIMITIVE_VERTICES;
    for (size_t item = 0; item < vertices->item_count; item++, positions += CHANNELS) {
        gcnsim_export position = export_of(vertices, item, GCNSIM_TARGET_POS0);
        if (!position.channels)
            return blame_stage(vertices, refuse(error, "vertex %zu exported nothing to pos0", item), error);
        memcpy(positions, position.values, sizeof position.values);
        positions[3] = position.channels >> 3 ? positions[3] : 1;
        for (unsigned i = 0; i < draw->parameter_count; i++, parameters += CHANNELS) {
            gcnsim_export parameter = export_of(vertices, item, source_of(request, i));
            if (source_of(request, i) == SOURCE_IS_PRIMITIVE_ID)
                store_bytes(parameter.values, item % vertices->vertices.count / PRIMITIVE_VERTICES,
                            sizeof(uint32_t));
            memcpy(parameters, parameter.values, sizeof parameter.values);
        }
    }
    return GCNSIM_OK;
}

// The driver gives every launch the same addresses, so its memory is mapped only while its stage runs.
static void run_with_driver_memory(struct session *session, const struct run_request *run,
                                   struct shader_stage *stage, gcnsim_error *error) {
    static const gcnsim_report nothing = {.printed = "", .printed_errors = "", .name = ""};
    const struct driver_launch *launch = stage->module ? &stage->module->launch : &(struct driver_launch){0};
    size_t mapped = 0;
    while (mapped < launch->memory.count &&
           !gcnsim_map(run->simulator, &launch->memory.items[mapped], "the driver's memory", error))
        mapped++;
    if (mapped == launch->memory.count)
        run_in_session(session, run, &stage->result, error);
    else
        stage->result = (struct run_result){GCNSIM_ERROR, &nothing, .object = run->object};
    while (mapped--)
        gcnsim_free(run->simulator, launch->memory.items[mapped].address, NULL);
}

static void run_stage(struct session *session, struct run_request run, struct shader_stage *stage,
                      gcnsim_error *error) {
    const gcnsim_vertices *vertices = &stage->vertices;
    stage->shader.bindings = stage->bindings.items;
    stage->shader.binding_count = stage->bindings.count;
    run.object = stage->shader.object;
    run.shader = &stage->shader;
    run.draw = &stage->draw;
    run.vertices = vertices;
    run.kind = RUN_COMPUTE;
    if (stage->shader.stage == GCNSIM_STAGE_PIXEL) {
        run.kind = RUN_PIXELS;
        stage->item_count = stage->draw.quad_count * QUAD_PIXELS;
    } else if (stage->shader.stage == GCNSIM_STAGE_VERTEX) {
        run.kind = RUN_VERTICES;
        stage->item_count =
            (size_t)vertices->count * (vertices->instance_count ? vertices->instance_count : 1);
    }
    run_with_driver_memory(session, &run, stage, error);
}

gcnsim_status run_shader_request(struct session *session, struct shader_request *request,
                                 stage_callback *ended, void *context, gcnsim_error *error) {
    struct shader_stage *stage = &request->main;
    if (request->vertex.shader.object) {
        run_stage(session, request->run, &request->vertex, error);
        TRY(ended(context, &request->vertex, error));
        if (!has_ended(request->vertex.result.status))
            return GCNSIM_OK;
        TRY(take_vertices(request, error));
    }
    if (stage->has_picture) {
        gcnsim_quad *quads = NULL;
        TRY(blame_stage(stage, gcnsim_rasterize(&stage->draw, &quads, &stage->draw.quad_count, error),
                        error));
        stage->draw.quads = quads;
    }
    run_stage(session, request->run, stage, error);
    if (session->recorder && stage->has_picture)
        gcnsim_recorder_add_section(session->recorder, BACKGROUND_SECTION, request->background, CHANNELS);
    return ended(context, stage, error);
}

static void free_stage(struct shader_stage *stage) {
    gcnsim_exports_destroy(stage->result.exports);
    free((void *)stage->draw.quads);
    free(stage->bindings.items);
    free(stage->resources.items);
    free_module_stage(stage->module);
}

void free_shader_request(struct shader_request *request) {
    free_stage(&request->main);
    free_stage(&request->vertex);
    free_words(&request->warnings);
    free_words(&request->assumptions);
}
