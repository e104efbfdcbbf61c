// Reads the settings of shader files into a request. The driver decides all that the settings of machine code
// would, so what is left is the arguments and the size of the work.
#include "host/shader/module/steps.h"

#include "host/arguments/defaults.h"
#include "host/settings/value.h"

#include <string.h>

enum { PA_SU_SC_MODE_CNTL = 0xa205, FACE_IS_CLOCKWISE = 1 << 2 };

static gcnsim_stage stage_of(const struct module_stage *stage) {
    return stage->module->reflection.entry.stage;
}

static gcnsim_status refuse_register_settings(const struct stage_settings *settings, gcnsim_error *error) {
#define ROW(name) {#name, settings->name},
    const struct {
        const char *name;
        struct setting setting;
    } rows[] = {ROW(given) ROW(user_sgprs) ROW(address_high) ROW(driver) ROW(scratch) ROW(lds) ROW(mode) ROW(
        input_ena) ROW(input_addr) ROW(color_formats) ROW(attributes) ROW(flat) ROW(workgroup_ids)};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (value_of(rows[i].setting))
            return refuse_at(
                value_of(rows[i].setting), error,
                "'%s' is for machine code; for GLSL and SPIR-V the driver decides that, and values "
                "are arguments with the shader's names",
                rows[i].name);
    return GCNSIM_OK;
}

static gcnsim_status start_stage(const struct stage_setup *setup, const struct code_settings *code,
                                 struct code_store *store, gcnsim_stage kind, bool is_robust,
                                 gcnsim_error *error) {
    const struct node *function = value_of(setup->settings->function);
    struct module_stage *stage = setup->stage->module = allocate(1, sizeof *stage);
    setup->stage->place = place_of_settings(setup->settings);
    stage->memory = setup->request->memory;
    stage->request.is_robust = is_robust;
    snprintf(stage->request.target, sizeof stage->request.target, "%.*s",
             (int)strcspn(stage->memory->target, ":"), stage->memory->target);
    if (function)
        TRY(need_text(function, "'function'", error));
    TRY(refuse_register_settings(setup->settings, error));
    return find_module(store, code, function ? function->text : NULL, kind, &stage->module, error);
}

// Vulkan dispatches whole workgroups, so a grid is rounded up.
static gcnsim_status size_dispatch(const struct stage_setup *setup, uint32_t grid[3], gcnsim_error *error) {
    struct module_stage *stage = setup->stage->module;
    gcnsim_launch_options *options = &setup->request->run.options;
    const struct node *node, *stated = value_of(setup->settings->block);
    uint64_t sizes[3], stated_block[3];
    uint32_t block[3];
    unsigned count, block_count;
    TRY(choose_grid(setup->settings->grid, setup->settings->groups, &node, &options->grid_counts_groups,
                    error));
    TRY(read_sizes(node, 1, UINT32_MAX, sizes, &count, error));
    TRY(read_sizes(stated, 1, UINT32_MAX, stated_block, &block_count, error));
    bool counts_items = node && !options->grid_counts_groups, is_rounded = false, is_as_stated = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        block[axis] = specialised_count(stage->module->reflection.entry.block[axis], stage->constants.items,
                                        stage->constants.count);
        uint64_t side = max_u64(block[axis], 1),
                 groups = counts_items ? (sizes[axis] + side - 1) / side : sizes[axis];
        if (groups * side > UINT32_MAX)
            return refuse_at(node, error, "the grid may have %u work-items along an axis", UINT32_MAX);
        options->grid[axis] = stage->request.groups[axis] = (uint32_t)groups;
        grid[axis] = (uint32_t)(groups * side);
        is_rounded |= counts_items && grid[axis] != sizes[axis];
        is_as_stated &= !stated || stated_block[axis] == block[axis];
    }
    double items = (double)block[0] * block[1] * block[2];
    if (items < 1 || items > 1024)
        return refuse(error, "%s: the shader's workgroup is %s, but it must have 1 to 1024 invocations",
                      stage->module->path, sizes_text(block, 3).text);
    if (!is_as_stated)
        return refuse_at(
            stated, error,
            "the shader's workgroup is %s; only its source or a specialisation constant can change that",
            sizes_text(block, 3).text);
    options->dimensions = 3;
    options->grid_counts_groups = true;
    if (!node || is_rounded)
        add_word(&setup->request->assumptions, "groups = %s",
                 sizes_text(options->grid, node ? count : 1).text);
    return GCNSIM_OK;
}

// By default there are as many vertices as the inputs have values.
static gcnsim_status size_vertices(const struct stage_setup *setup, uint32_t grid[3], gcnsim_error *error) {
    struct module_stage *stage = setup->stage->module;
    const gcnsim_vertices *vertices = &setup->stage->vertices;
    TRY(read_vertices(setup, (uint32_t)count_given_vertices(stage), error));
    uint64_t needed = vertices->ids ? 0 : vertices->count;
    for (uint32_t i = 0; vertices->ids && i < vertices->count; i++)
        needed = max_u64(needed, vertices->ids[i] + 1ULL);
    grid[0] = (uint32_t)min_u64(needed, UINT32_MAX);
    return blame(setup->stage->place, complete_inputs(stage, needed, &setup->request->assumptions, error),
                 error);
}

static gcnsim_status launch_stage(const struct stage_setup *setup, gcnsim_error *error) {
    struct module_stage *stage = setup->stage->module;
    uint32_t grid[3] = {1, 1, 1};
    if (stage_of(stage) == GCNSIM_STAGE_COMPUTE) {
        TRY(size_dispatch(setup, grid, error));
    } else if (stage_of(stage) == GCNSIM_STAGE_VERTEX) {
        TRY(size_vertices(setup, grid, error));
    } else {
        TRY(read_front(setup, &stage->request.is_front_counterclockwise, error));
        TRY(read_picture_size(setup, (uint32_t[2]){0}, grid, error));
    }
    TRY(blame(setup->stage->place, assume_arguments(stage, grid, &setup->request->assumptions, error),
              error));
    return blame(setup->stage->place, launch_module(setup->stage, error), error);
}

gcnsim_status read_fragment_inputs(const struct stage_setup *setup, gcnsim_error *error) {
    struct module_stage *stage = setup->stage->module;
    gcnsim_draw *draw = &setup->stage->draw;
    uint64_t given = count_given_vertices(stage);
    if (!draw->primitive_count)
        draw->primitive_count = max_u64(given / PRIMITIVE_VERTICES, 1);
    size_t count = draw->primitive_count * PRIMITIVE_VERTICES;
    if (given && given != count)
        return refuse_at(setup->stage->place, error,
                         "an input has values for %zu vertices; it needs them for %zu, or one for all",
                         (size_t)given, count);
    TRY(blame(setup->stage->place, complete_inputs(stage, count, &setup->request->assumptions, error),
              error));
    const struct byte_buffer *values = &(struct byte_buffer){0};
    for (size_t i = 0; i < stage->slots.count; i++)
        values = stage->slots.items[i].kind == VARIABLE_INPUT ? &stage->slots.items[i].staged : values;
    float *parameters;
    draw->parameter_count = stage->parameter_count;
    TRY(allocate_floats(setup->request->memory, count * draw->parameter_count * CHANNELS, &parameters,
                        error));
    draw->parameters = parameters;
    for (size_t vertex = 0; vertex < count; vertex++) {
        for (unsigned i = 0; i < draw->parameter_count; i++, parameters += CHANNELS) {
            if (stage->location_of[i] == NO_LOCATION)
                store_bytes(parameters, vertex / PRIMITIVE_VERTICES, sizeof *parameters);
            else if (values->size)
                memcpy(parameters,
                       values->bytes + vertex * stage->request.vertex_stride +
                           (size_t)stage->location_of[i] * LOCATION_SIZE,
                       LOCATION_SIZE);
        }
    }
    return GCNSIM_OK;
}

static gcnsim_status check_clipping(const struct module_stage *stage, gcnsim_error *error) {
    if (!stage || !stage->module->reflection.entry.has_clip_distances)
        return GCNSIM_OK;
    refuse(error, "%s: the rasteriser does not support gl_ClipDistance and gl_CullDistance",
           stage->module->path);
    return GCNSIM_UNSUPPORTED;
}

static gcnsim_status read_draw(const struct shader_settings *settings, const struct stage_setup *fragment,
                               const struct stage_setup *vertex, gcnsim_error *error) {
    struct shader_request *request = fragment->request;
    TRY(check_clipping(request->main.module, error));
    TRY(check_clipping(request->vertex.module, error));
    if (request->vertex.module) {
        TRY(blame(request->vertex.place,
                  check_interface(request->vertex.module, request->main.module, &request->warnings, error),
                  error));
        TRY(launch_stage(vertex, error));
        TRY(use_for_triangles(vertex, error));
    }
    TRY(read_scene(fragment, settings, error));
    request->main.draw.is_front_counterclockwise =
        !(gcnsim_read_driver_register(request->main.module->launch.registers, PA_SU_SC_MODE_CNTL) &
          FACE_IS_CLOCKWISE);
    return GCNSIM_OK;
}

// A vertex shader with no file of its own is another entry point of the fragment shader's.
gcnsim_status read_module_request(const struct shader_settings *settings, gcnsim_stage kind,
                                  struct code_store *store, struct shader_request *request,
                                  gcnsim_error *error) {
    const struct stage_setup main = {request, &settings->main, &request->main, settings->is_for_picture};
    const struct stage_setup vertex = {request, &settings->vertex, &request->vertex, true};
    bool is_robust = false, is_inline;
    TRY(read_switch(value_of(settings->main.robust), &is_robust, error));
    TRY(start_stage(&main, &settings->main.code, store, kind, is_robust, error));
    kind = stage_of(request->main.module);
    TRY(check_stage_settings(&settings->main, kind, error));
    if (kind == GCNSIM_STAGE_PIXEL && value_of(settings->main.vertex_shader)) {
        const struct node *file = code_node(&settings->vertex.code, &is_inline);
        if (file && !names_shader_file(&settings->vertex.code))
            return refuse_at(file, error,
                             "a fragment shader in GLSL or SPIR-V needs a vertex shader in one of them too");
        TRY(start_stage(&vertex, file ? &settings->vertex.code : &settings->main.code, store,
                        GCNSIM_STAGE_VERTEX, is_robust, error));
    }
    TRY(give_arguments(settings, request, error));
    TRY(launch_stage(&main, error));
    return kind == GCNSIM_STAGE_PIXEL ? read_draw(settings, &main, &vertex, error) : GCNSIM_OK;
}
