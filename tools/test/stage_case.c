// A case that runs a pixel, vertex or compute shader.
#include "host/base/failure.h"
#include "host/base/interruption.h"
#include "test/shading.h"

#define PIXEL_KEYS                                                                                         \
    "input_ena", "input_addr", "color_formats", "attributes", "flat", "front", "barycentrics", "coverage", \
        "primitives", "size", "triangles", "rectangle", "vertex_shader", "background", "show"
#define COMPUTE_KEYS "grid", "groups", "block", "workgroup_ids"

enum { MOST_VERTICES = 1 << 22 };

// A test has one thread unless it is given more, so that it repeats. A case that is only drawn gets all.
static gcnsim_launch_options host_options(const struct test_run *run) {
    unsigned threads = run->options->threads;
    return (gcnsim_launch_options){.threads = threads || run->test->kind != &stage_case ? threads : 1,
                                   .max_steps = run->max_steps};
}

// A count, or the ids themselves.
static gcnsim_status read_vertices(const struct shading *shading, gcnsim_vertices *vertices,
                                   gcnsim_error *error) {
    const struct node *node = setting(&shading->test, "vertices");
    uint64_t count = vertices->count, instances = 1;
    if (node && node->kind == NODE_LIST) {
        TRY(need_items(node, "'vertices'", error));
        void *ids;
        count = node->count;
        TRY(allocate_for_run(shading->run, count * sizeof *vertices->ids, &ids, error));
        for (size_t i = 0; i < count; i++) {
            uint64_t id = 0;
            TRY(read_count(node->items[i], 0, UINT32_MAX, &id, error));
            ((uint32_t *)ids)[i] = (uint32_t)id;
        }
        vertices->ids = ids;
    } else {
        TRY(read_count(node, 1, MOST_VERTICES, &count, error));
    }
    TRY(read_count(setting(&shading->test, "instances"), 1, count ? MOST_VERTICES / count : 1, &instances,
                   error));
    vertices->count = (uint32_t)count;
    vertices->instance_count = (uint32_t)instances;
    return GCNSIM_OK;
}

static gcnsim_status shade_vertices(struct shading *shading, gcnsim_error *error) {
    gcnsim_vertices vertices = {.count = shading->is_for_picture ? PRIMITIVE_VERTICES : GCNSIM_LANES};
    TRY(read_vertices(shading, &vertices, error));
    if (shading->is_for_picture && vertices.count % PRIMITIVE_VERTICES)
        return refuse_at(setting(&shading->test, "vertices"), error,
                         "%u vertices are no whole number of triangles", vertices.count);
    shading->shader.shown_targets = shading->is_for_picture ? 1U << GCNSIM_TARGET_POS0 : 0;
    shading->item_count = (size_t)vertices.count * vertices.instance_count;
    gcnsim_launch_options options = host_options(shading->run);
    begin_interruptible_run(shading->run->simulator);
    gcnsim_status status = gcnsim_run_vertices(shading->run->simulator, &shading->shader, &vertices, &options,
                                               &shading->exports, &shading->report, error);
    end_interruptible_run(shading->run->simulator);
    return status;
}

static gcnsim_status shade_pixels(struct shading *shading, const struct shading *vertices,
                                  gcnsim_error *error) {
    TRY(read_scene(shading, vertices, error));
    gcnsim_launch_options options = host_options(shading->run);
    begin_interruptible_run(shading->run->simulator);
    gcnsim_status status = gcnsim_run_pixels(shading->run->simulator, &shading->shader, &shading->draw,
                                             &options, &shading->exports, &shading->report, error);
    end_interruptible_run(shading->run->simulator);
    return status;
}

// By default there is one workgroup.
static gcnsim_status shade_grid(struct shading *shading, gcnsim_error *error) {
    const struct test_case *test = &shading->test;
    const struct node *level =
        lookup(test->node, "grid") || lookup(test->node, "groups") ? test->node : test->defaults;
    const struct node *items = lookup(level, "grid"), *groups = lookup(level, "groups");
    if (items && groups)
        return refuse_at(groups, error, "give 'grid', in work-items, or 'groups', but not both");
    uint64_t grid[3], block[3];
    unsigned grid_count, block_count;
    TRY(read_sizes(items ? items : groups, 1, UINT32_MAX, grid, &grid_count, error));
    TRY(read_sizes(setting(test, "block"), 1, UINT32_MAX, block, &block_count, error));
    gcnsim_launch_options options = host_options(shading->run);
    options.dimensions = 3;
    options.grid_counts_groups = !items;
    for (unsigned axis = 0; axis < 3; axis++) {
        options.grid[axis] = (uint32_t)grid[axis];
        if (block_count)
            shading->shader.block[axis] = (uint32_t)block[axis];
    }
    if (!shading->shader.block[0] && !items)
        add_assumption(&shading->run->result, "block = %d", GCNSIM_LANES);
    else if (!shading->shader.block[0] && grid[0] * grid[1] > GCNSIM_LANES / grid[2])
        add_assumption(&shading->run->result, "a block that divides the grid");
    begin_interruptible_run(shading->run->simulator);
    gcnsim_status status =
        gcnsim_run_compute(shading->run->simulator, &shading->shader, &options, &shading->report, error);
    end_interruptible_run(shading->run->simulator);
    return status;
}

// The file's keys may be meant for cases of another stage, unless the file decides the stage.
static gcnsim_status check_stage_keys(const struct test_case *test, gcnsim_stage stage, gcnsim_error *error) {
    const char *const *const keys[] = {[GCNSIM_STAGE_PIXEL] = (const char *const[]){PIXEL_KEYS, NULL},
                                       [GCNSIM_STAGE_VERTEX] = (const char *const[]){VERTEX_KEYS, NULL},
                                       [GCNSIM_STAGE_COMPUTE] = (const char *const[]){COMPUTE_KEYS, NULL}};
    for (gcnsim_stage other = GCNSIM_STAGE_PIXEL; other <= GCNSIM_STAGE_COMPUTE; other++) {
        for (const char *const *key = keys[other]; other != stage && *key; key++) {
            const struct node *stray =
                lookup(test->node, "stage") ? lookup(test->node, *key) : setting(test, *key);
            if (stray)
                return refuse_at(stray, error, "'%s' has no meaning for a %s shader", *key,
                                 gcnsim_stage_name(stage));
        }
    }
    return GCNSIM_OK;
}

static gcnsim_status set_up_own_shader(struct shading *shading, gcnsim_error *error) {
    static const char *const names[] = {"pixel", "vertex", "compute", NULL};
    const struct node *node = setting(&shading->test, "stage");
    unsigned index = 0;
    TRY(read_choice(node, names, &index, error));
    gcnsim_stage stage = node || shading->is_for_picture ? GCNSIM_STAGE_PIXEL + index : GCNSIM_STAGE_UNKNOWN;
    if (shading->is_for_picture && stage != GCNSIM_STAGE_PIXEL)
        return refuse_at(node, error, "only a pixel shader draws a picture");
    if (setting(&shading->test, "vertex_shader") && !stage)
        stage = GCNSIM_STAGE_PIXEL;
    TRY(set_up_shader(shading, stage, error));
    return check_stage_keys(&shading->test, shading->shader.stage, error);
}

static gcnsim_status shade_in_turn(struct shading *own, struct shading *vertices, shading_callback *ended,
                                   gcnsim_error *error) {
    static const char *const keys[] = {"asm", "file", "flags", "expect", SHADER_KEYS, VERTEX_KEYS, NULL};
    TRY(set_up_own_shader(own, error));
    gcnsim_stage stage = own->shader.stage;
    bool has_vertex_shader = stage == GCNSIM_STAGE_PIXEL && vertices->test.node;
    if (has_vertex_shader) {
        if (vertices->test.node->kind != NODE_MAPPING || vertices->test.node->count)
            TRY(CHECK_KEYS(vertices->test.node, "'vertex_shader'", error, keys));
        TRY(set_up_shader(vertices, GCNSIM_STAGE_VERTEX, error));
        gcnsim_status status = shade_vertices(vertices, error);
        TRY(vertices->report ? ended(vertices, status, error) : status);
        if (!has_ended(status))
            return GCNSIM_OK;
        own->launch = 1;
    }
    gcnsim_status status = stage == GCNSIM_STAGE_PIXEL
                               ? shade_pixels(own, has_vertex_shader ? vertices : NULL, error)
                           : stage == GCNSIM_STAGE_VERTEX ? shade_vertices(own, error)
                                                          : shade_grid(own, error);
    return own->report ? ended(own, status, error) : status;
}

gcnsim_status shade(struct test_run *run, bool is_for_picture, shading_callback *ended, gcnsim_error *error) {
    struct shading own = {.run = run, .test = *run->test, .is_for_picture = is_for_picture};
    struct shading vertices = {
        .run = run, .test.node = setting(run->test, "vertex_shader"), .is_for_picture = true};
    gcnsim_status status = shade_in_turn(&own, &vertices, ended, error);
    free_shading(&own);
    free_shading(&vertices);
    return status;
}

static gcnsim_status judge_shading(struct shading *shading, gcnsim_status status, gcnsim_error *error) {
    struct test_run *run = shading->run;
    const gcnsim_code_object *own = run->object;
    TRY(check_shader_names(shading, error));
    note_written_blocks(run);
    run->object = shading->shader.object; // findings are placed in it
    gcnsim_status judged = judge(run, lookup(shading->test.node, "expect"), status, shading->report,
                                 expect_shaded, shading, error);
    run->object = own;
    if (shading->test.node != run->test->node && !has_ended(status) && run->result.status == GCNSIM_OK)
        add_failure(&run->result, run->test->node, "the vertex shader stopped, so nothing was drawn");
    return judged;
}

static gcnsim_status run_stage_case(struct test_run *run, gcnsim_error *error) {
    return shade(run, false, judge_shading, error);
}

const struct case_kind stage_case = {
    .title = "a shader's case",
    .keys = (const char *const[]){"stage", SHADER_KEYS, PIXEL_KEYS, VERTEX_KEYS, COMPUTE_KEYS, NULL},
    .telltale = (const char *const[]){"stage", PIXEL_KEYS, VERTEX_KEYS, NULL},
    .run = run_stage_case,
};
