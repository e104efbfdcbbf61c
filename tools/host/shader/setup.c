// Reads a shader's settings into a request, apart from its bindings and its scene.
#include "host/shader/setup.h"

#include "host/base/failure.h"
#include "host/settings/float_mode.h"
#include "host/settings/value.h"

#include <ctype.h>
#include <stdlib.h>

// Reads a mask from numbers, and from words that stand for the bit at their index in `words`.
static gcnsim_status read_bits(const struct node *node, const char *const *words, uint32_t most,
                               uint32_t *mask, gcnsim_error *error) {
    *mask = 0;
    for (size_t i = 0; i < item_count(node); i++) {
        const struct node *item = item_at(node, i);
        uint64_t bits = 0;
        unsigned bit = 0;
        bool is_number = isdigit((unsigned char)*item->text);
        TRY(is_number ? read_count(item, 0, most, &bits, error) : read_choice(item, words, &bit, error));
        *mask |= is_number ? (uint32_t)bits : 1U << bit;
    }
    return GCNSIM_OK;
}

static void count_pixel_shader(const gcnsim_shader *shader, void *count) {
    *(size_t *)count += shader->stage == GCNSIM_STAGE_PIXEL;
}

// A PAL note has one register for all pixel shaders, in which LLVM sets the bits of each.
static gcnsim_status warn_of_merged_inputs(const struct stage_setup *setup, gcnsim_error *error) {
    const gcnsim_shader *shader = &setup->stage->shader;
    size_t count = 0;
    if (shader->driver == GCNSIM_DRIVER_PAL && __builtin_popcount(shader->input_addr) > 1)
        TRY(gcnsim_list_shaders(shader->object, count_pixel_shader, &count, error));
    if (count < 2)
        return GCNSIM_OK;
    add_word(
        &setup->request->warnings,
        "gcnsim: warning: the file's SPI_PS_INPUT_ADDR, 0x%x, merges those of its %zu pixel shaders, and "
        "may be wrong for '%.80s'; give input_addr, or compile it alone or for mesa3d",
        shader->input_addr, count, shader->name);
    return GCNSIM_OK;
}

static gcnsim_status read_pixel_inputs(const struct stage_setup *setup, gcnsim_error *error) {
    gcnsim_shader *shader = &setup->stage->shader;
    const char *names[GCNSIM_INPUT_COUNT + 1];
    for (unsigned bit = 0; bit <= GCNSIM_INPUT_COUNT; bit++)
        names[bit] = gcnsim_pixel_input_name(bit);
    const struct node *enabled = value_of(setup->settings->input_ena);
    const struct node *addressed = value_of(setup->settings->input_addr);
    bool is_stated_by_file = shader->input_addr;
    TRY(addressed ? read_bits(addressed, names, UINT16_MAX, &shader->input_addr, error)
                  : warn_of_merged_inputs(setup, error));
    if (enabled)
        TRY(read_bits(enabled, names, UINT16_MAX, &shader->input_ena, error));
    else if (addressed)
        shader->input_ena = shader->input_addr & (is_stated_by_file ? shader->input_ena : UINT16_MAX);
    return GCNSIM_OK;
}

static gcnsim_status read_color_formats(const struct stage_setup *setup, gcnsim_error *error) {
    static const char *const names[] = {"any",     "32_r",   "32_gr",  "32_ar",   "fp16", "unorm16",
                                        "snorm16", "uint16", "sint16", "32_abgr", NULL};
    const struct node *node = value_of(setup->settings->color_formats);
    if (item_count(node) > GCNSIM_TARGET_MRTZ)
        return refuse_at(node, error, "there are only %d colour targets", GCNSIM_TARGET_MRTZ);
    for (size_t mrt = 0; mrt < item_count(node); mrt++) {
        unsigned format = 0;
        TRY(read_choice(item_at(node, mrt), names, &format, error));
        setup->stage->shader.color_formats[mrt] = format;
    }
    return GCNSIM_OK;
}

static gcnsim_status read_system_sgprs(const struct stage_setup *setup, gcnsim_error *error) {
    static const char *const names[] = {"x", "y", "z", "info", NULL};
    const struct node *node = value_of(setup->settings->workgroup_ids);
    if (!node)
        return GCNSIM_OK;
    uint32_t mask;
    TRY(read_bits(node, names, 0xf, &mask, error));
    for (unsigned axis = 0; axis < 3; axis++)
        setup->stage->shader.has_workgroup_id[axis] = mask >> axis & 1;
    setup->stage->shader.has_workgroup_info = mask >> 3 & 1;
    return GCNSIM_OK;
}

static gcnsim_status read_settings(const struct stage_setup *setup, gcnsim_error *error) {
    static const char *const drivers[] = {"none", "pal", "mesa", NULL};
    gcnsim_shader *shader = &setup->stage->shader;
    unsigned driver = shader->driver;
    TRY(read_choice(value_of(setup->settings->driver), drivers, &driver, error));
    shader->driver = driver;
    TRY(read_dword(value_of(setup->settings->user_sgprs), 0, GCNSIM_MAX_USER_SGPRS, &shader->user_sgpr_count,
                   error));
    TRY(read_dword(value_of(setup->settings->address_high), 0, UINT32_MAX, &shader->address_high, error));
    TRY(read_dword(value_of(setup->settings->scratch), 0, UINT32_MAX, &shader->scratch_size, error));
    TRY(read_dword(value_of(setup->settings->lds), 0, UINT32_MAX, &shader->lds_size, error));
    TRY(read_mode(setup->settings->mode, &shader->mode, error));
    TRY(read_pixel_inputs(setup, error));
    TRY(read_color_formats(setup, error));
    TRY(read_flat_attributes(setup, error));
    return read_system_sgprs(setup, error);
}

// 'vertices' is a count, or a list of ids.
gcnsim_status read_vertices(const struct stage_setup *setup, uint32_t usual_count, gcnsim_error *error) {
    enum { MOST_VERTICES = 1 << 22 };
    gcnsim_vertices *vertices = &setup->stage->vertices;
    const struct node *node = value_of(setup->settings->vertices);
    vertices->count = usual_count ? usual_count : setup->is_for_picture ? PRIMITIVE_VERTICES : GCNSIM_LANES;
    if (node && node->kind == NODE_LIST) {
        TRY(need_items(node, "'vertices'", error));
        void *ids;
        TRY(allocate_data(setup->request->memory, node->count * sizeof *vertices->ids, &ids, error));
        for (size_t i = 0; i < node->count; i++)
            TRY(read_dword(node->items[i], 0, UINT32_MAX, (uint32_t *)ids + i, error));
        *vertices = (gcnsim_vertices){.count = (uint32_t)node->count, .ids = ids};
    } else {
        TRY(read_dword(node, 1, MOST_VERTICES, &vertices->count, error));
    }
    uint32_t most_instances = vertices->count ? MOST_VERTICES / vertices->count : 1;
    return read_dword(value_of(setup->settings->instances), 1, most_instances, &vertices->instance_count,
                      error);
}

static gcnsim_status read_grid(const struct stage_setup *setup, gcnsim_error *error) {
    gcnsim_launch_options *options = &setup->request->run.options;
    gcnsim_shader *shader = &setup->stage->shader;
    const struct node *node;
    uint64_t grid[3], block[3];
    unsigned grid_count, block_count;
    TRY(choose_grid(setup->settings->grid, setup->settings->groups, &node, &options->grid_counts_groups,
                    error));
    TRY(read_sizes(node, 1, UINT32_MAX, grid, &grid_count, error));
    TRY(read_sizes(value_of(setup->settings->block), 1, UINT32_MAX, block, &block_count, error));
    options->dimensions = 3;
    options->grid_counts_groups |= !node; // so the default is one workgroup
    for (unsigned axis = 0; axis < 3; axis++) {
        options->grid[axis] = (uint32_t)grid[axis];
        if (block_count)
            shader->block[axis] = (uint32_t)block[axis];
    }
    if (!shader->block[0] && options->grid_counts_groups)
        add_word(&setup->request->assumptions, "block = %d", GCNSIM_LANES);
    else if (!shader->block[0] && grid[0] * grid[1] > GCNSIM_LANES / grid[2])
        add_word(&setup->request->assumptions, "a block that divides the grid");
    return GCNSIM_OK;
}

// If a case chooses its own stage, the keys at the top of the file may be meant for cases of another.
gcnsim_status check_stage_settings(const struct stage_settings *settings, gcnsim_stage stage,
                                   gcnsim_error *error) {
#define PIXEL_ROW(name) {GCNSIM_STAGE_PIXEL, #name, settings->name},
#define VERTEX_ROW(name) {GCNSIM_STAGE_VERTEX, #name, settings->name},
#define COMPUTE_ROW(name) {GCNSIM_STAGE_COMPUTE, #name, settings->name},
    const struct {
        gcnsim_stage stage;
        const char *name;
        struct setting setting;
    } rows[] = {PIXEL_SETTINGS(PIXEL_ROW) VERTEX_SETTINGS(VERTEX_ROW) COMPUTE_SETTINGS(COMPUTE_ROW)};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const struct node *stray =
            own_value(settings->stage) ? own_value(rows[i].setting) : value_of(rows[i].setting);
        if (stray && rows[i].stage != stage)
            return refuse_at(stray, error, "'%s' has no meaning for a %s shader", rows[i].name,
                             gcnsim_stage_name(stage));
    }
    return GCNSIM_OK;
}

const struct node *place_of_settings(const struct stage_settings *settings) {
    static const struct node command_line = {.path = "", .text = ""};
    return settings->place ? settings->place : &command_line;
}

// Finds the shader, and applies the settings that all stages have. If `stage` is unknown, the code decides.
static gcnsim_status set_up_shader(const struct stage_setup *setup, const gcnsim_code_object *object,
                                   gcnsim_stage stage, gcnsim_error *error) {
    const struct node *place = place_of_settings(setup->settings);
    const struct node *stray = own_value(setup->settings->args) ? own_value(setup->settings->args)
                                                                : own_value(setup->settings->robust);
    if (stray)
        return refuse_at(stray, error,
                         "this is for GLSL and SPIR-V; a shader in machine code takes 'given', as in s0: "
                         "\"buffer:zeros:f32:64\"");
    const struct node *function = value_of(setup->settings->function);
    gcnsim_shader *shader = &setup->stage->shader;
    setup->stage->place = place;
    if (function)
        TRY(need_text(function, "'function'", error));
    TRY(blame(function ? function : place,
              gcnsim_find_shader(object, function ? function->text : NULL, stage, shader, error), error));
    if (!shader->stage)
        return refuse_at(place, error, "give 'stage': pixel, vertex or compute");
    TRY(read_settings(setup, error));
    return read_bindings(setup, error);
}

static gcnsim_status choose_stage(const struct shader_settings *settings, gcnsim_stage *stage,
                                  gcnsim_error *error) {
    static const char *const names[] = {"pixel", "vertex", "compute", NULL};
    const struct node *node = value_of(settings->main.stage);
    unsigned index = 0;
    if (!node || !is_word(node, "fragment"))
        TRY(read_choice(node, names, &index, error));
    if (node || settings->is_for_picture || value_of(settings->main.vertex_shader))
        *stage = GCNSIM_STAGE_PIXEL + index;
    return settings->is_for_picture && index ? refuse_at(node, error, "only a pixel shader draws a picture")
                                             : GCNSIM_OK;
}

// A vertex shader with no code of its own is in the pixel shader's.
static gcnsim_status read_vertex_stage(const struct stage_setup *setup, struct code_store *store,
                                       gcnsim_error *error) {
    const gcnsim_code_object *object = setup->request->memory->object;
    bool is_inline;
    if (code_node(&setup->settings->code, &is_inline))
        TRY(find_code(store, &setup->settings->code, gcnsim_code_object_target(object), &object, error));
    TRY(set_up_shader(setup, object, GCNSIM_STAGE_VERTEX, error));
    TRY(read_vertices(setup, 0, error));
    return use_for_triangles(setup, error);
}

gcnsim_status use_for_triangles(const struct stage_setup *setup, gcnsim_error *error) {
    setup->stage->shader.shown_targets = 1U << GCNSIM_TARGET_POS0;
    if (setup->stage->vertices.count % PRIMITIVE_VERTICES)
        return refuse_at(value_of(setup->settings->vertices) ? value_of(setup->settings->vertices)
                                                             : setup->stage->place,
                         error, "%u vertices are no whole number of triangles", setup->stage->vertices.count);
    return GCNSIM_OK;
}

gcnsim_status read_shader_request(const struct shader_settings *settings, struct code_store *store,
                                  struct shader_request *request, gcnsim_error *error) {
    const struct stage_setup setup = {request, &settings->main, &request->main, settings->is_for_picture};
    gcnsim_stage stage = GCNSIM_STAGE_UNKNOWN;
    TRY(choose_stage(settings, &stage, error));
    if (!request->memory->object)
        return read_module_request(settings, stage, store, request, error);
    TRY(set_up_shader(&setup, request->memory->object, stage, error));
    stage = request->main.shader.stage;
    TRY(check_stage_settings(&settings->main, stage, error));
    if (stage != GCNSIM_STAGE_PIXEL)
        return stage == GCNSIM_STAGE_VERTEX ? read_vertices(&setup, 0, error) : read_grid(&setup, error);
    if (value_of(settings->main.vertex_shader))
        TRY(read_vertex_stage(&(struct stage_setup){request, &settings->vertex, &request->vertex, true},
                              store, error));
    return read_scene(&setup, settings, error);
}
